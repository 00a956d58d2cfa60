"""Finding the problem that an imported answer belongs to."""

import re
from itertools import pairwise

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from curation.models import Problem, Revision
from plumbing.errors import UnusableFile
from solvers.formats import ForeignAnswer

_WORD = re.compile(r"[a-z0-9]+|\w")
# Of a statement's pairs of neighbouring words.
_LEAST_SHARED = 0.5


class Matcher:
    def __init__(self, problems: QuerySet[Problem], *, by_question: bool) -> None:
        self.by_id: dict[str, Revision] = {}
        self.by_statement: dict[str, Revision] = {}
        self.statements: dict[int, str] = {}
        self.other_wording = 0
        columns = ["pk", "external_key", "current", "question_hash", *["current__statement"] * by_question]
        for pk, key, current, question_hash, *statement in problems.order_by("pk").values_list(*columns):
            revision = self.by_id[key or f"P{pk}"] = Revision(
                pk=current, problem_id=pk, question_hash=question_hash
            )
            if statement:
                self.statements[pk] = " ".join(statement[0].split())
                self.by_statement.setdefault(self.statements[pk], revision)

    def find(self, row: ForeignAnswer, *, required: bool) -> Revision | None:
        # A column with a gap makes pandas write its ids as 12.0.
        spellings = [*row.ids, row.ids[0].removesuffix(".0")]
        by_id = next((self.by_id[key] for key in spellings if key in self.by_id), None)
        questions = [" ".join(question.split()) for question in row.questions if question.strip()]
        if by_id and (not questions or any(self.statements[by_id.problem_id] in text for text in questions)):
            return by_id
        if by_question := next(
            (self.by_statement[text] for text in questions if text in self.by_statement), None
        ):
            return by_question
        if by_id and any(_rewords(self.statements[by_id.problem_id], text) for text in questions):
            self.other_wording += 1
            return by_id
        if not required:
            return None
        cause = _("No problem has the id “%(id)s”. Import the problems first, or skip unknown ids.")
        if by_id:
            cause = _(
                "The question in this row is not that of problem %(id)s. Is this another benchmark's log?"
            )
        raise UnusableFile(cause % {"id": row.ids[0][:50]}, row=row.row)


def _rewords(statement: str, question: str) -> bool:
    """Only the statement's side is counted, as a prompt adds words of its own."""
    ours, theirs = (set(pairwise(_WORD.findall(text.casefold()))) for text in (statement, question))
    return len(ours & theirs) >= _LEAST_SHARED * len(ours)
