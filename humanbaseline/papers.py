"""What a taker is shown of their problems. Nothing here reads a reference answer or a solution."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from curation.content import Content, image_digests
from humanbaseline.hot_queries import BuiltOnce
from humanbaseline.models import Announcement, Sheet, Sitting
from plumbing.markup import render_markdown


@dataclass(frozen=True)
class PaperSheet:
    position: int
    question: str
    answer_type: str
    letters: str
    is_withdrawn: bool
    text: str
    working: str
    number: int

    @property
    def html(self) -> SafeString:
        return _rendered(self.question)


@dataclass(frozen=True)
class Notice:
    text: str
    # The problem that it corrects, by its place on this paper.
    position: int | None
    created_at: datetime


def paper_of(sitting: Sitting) -> list[PaperSheet]:
    """Empty until the sitting has started."""
    return [] if sitting.started_at is None else _papers(_rows_of_sitting(sitting.pk))[sitting.pk]


def papers_of(sheets: QuerySet[Sheet]) -> defaultdict[int, list[PaperSheet]]:
    """By sitting, whether or not it has started."""
    return _papers(_rows(sheets))


def _rows(sheets: QuerySet[Sheet]) -> QuerySet[Sheet, Any]:
    return sheets.order_by("sitting", "position").values_list(
        "sitting", "position", "exam_problem__revision__statement", "exam_problem__revision__choices",
        "exam_problem__revision__answer_type", "exam_problem__void_reason", "text", "working", "number",
    )  # fmt: skip


_rows_of_sitting = BuiltOnce(lambda pk: _rows(Sheet.objects.filter(sitting=pk)))


def _papers(rows: Iterable[Any]) -> defaultdict[int, list[PaperSheet]]:
    papers = defaultdict(list)
    for sitting, position, statement, choices, answer_type, void_reason, text, working, number in rows:
        question = Content(statement=statement, choices=tuple(choices)).question
        letters = ascii_uppercase[: len(choices)] if answer_type == "choice" else ""
        papers[sitting].append(
            PaperSheet(position, question, answer_type, letters, bool(void_reason), text, working, number)
        )
    return papers


def shows_image(paper: Iterable[PaperSheet], digest: str) -> bool:
    return any(digest in image_digests(sheet.question) for sheet in paper)


def notices_for(sitting: Sitting) -> list[Notice]:
    if not sitting.exam.news_number:
        return []
    positions = dict(sitting.sheets.values_list("exam_problem", "position")) if sitting.started_at else {}
    return notices_among(sitting.exam.announcements.all(), positions)


def notices_among(announcements: Iterable[Announcement], positions: dict[int, int]) -> list[Notice]:
    """`positions` gives the place of each problem on one paper."""
    return [
        Notice(each.text, positions.get(each.exam_problem_id or 0), each.created_at)
        for each in announcements
        if each.exam_problem_id is None or each.exam_problem_id in positions
    ]


@lru_cache(maxsize=1024)
def _rendered(question: str) -> SafeString:
    # A relative address, so that the same HTML serves every taker. Each page that shows it has such a route.
    return render_markdown(question, image_url=lambda digest: f"images/{digest}/")
