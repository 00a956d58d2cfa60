"""Problems read from a file in any layout that we know. Imports no Django."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from curation.content import CONTENT_FIELDS, Content
from curation.importing import cells
from curation.importing.answer_types import answer_type
from curation.importing.figures import Figures
from curation.limits import MAX_NAME_LENGTH, longest_text_in
from plumbing.errors import UnusableFile
from plumbing.tables import Row, read_table
from plumbing.wording import gettext as _

# What PHYBench, Humanity's Last Exam, TRQA and people call our fields. The first that is filled is used.
NAMES = {
    "id": ("id", "problem_id", "question_id", "编号"),
    "statement": ("statement", "content", "question", "problem", "题目"),
    "solution": ("solution", "rationale", "解答"),
    "answer": ("answer", "reference_answer", "final_answer", "答案"),
    "choices": ("choices", "options", "选项"),
    "domain": ("domain", "tag", "category"),
}
COLUMNS = {*CONTENT_FIELDS, "image", "images", *(name for names in NAMES.values() for name in names)}
# Known, and of no use in a problem.
PASSED_OVER = {"canary", "image_preview"}

WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0)?")
CHOICES_HEADING = re.compile(r"\n\s*Answer Choices:[ \t]*\r?\n", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    """`id` is made from the question when the file gives none, so that a repeat is still recognised."""

    row: int
    id: int | str
    id_is_given: bool
    content: Content
    images: dict[str, bytes] = field(default_factory=dict)
    imported_as: dict[str, str] = field(default_factory=dict)
    unused_columns: tuple[str, ...] = ()

    @property
    def label(self) -> int | str:
        """How a person finds the problem in their file."""
        return self.id if self.id_is_given else f"row {self.row}"


def read_problems(source: Path | BinaryIO, *, name: str = "") -> Iterator[Record]:
    """Yield a file's problems, or raise UnusableFile on the way. A faulty problem is for the checks."""
    # In CSV, the id 495 and the id "495" look alike. It is nearly always the number.
    typed = Path(name or str(getattr(source, "name", ""))).suffix.lower() not in (".csv", ".tsv")
    row_by_id: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for row in read_table(source, name=name, expect=COLUMNS | PASSED_OVER):
        figures = Figures(row)
        content = _content(row, figures)
        if not content.statement.strip():
            if content.answer.strip() or content.solution.strip():
                raise UnusableFile(
                    _("The problem has an answer or a solution, but no statement."), row=row.number
                )
            # A total, a footnote or an unfilled line of a form. With a domain it holds a problem's place.
            if not content.domain:
                continue
        given = _given_id(row, typed=typed)
        problem_id = _made_id(content, repeats) if given is None else given
        if str(problem_id) in row_by_id:
            cause = _("The id %(id)s is already used in row %(row)s.")
            raise UnusableFile(cause % {"id": problem_id, "row": row_by_id[str(problem_id)]}, row=row.number)
        row_by_id[str(problem_id)] = row.number
        yield Record(
            row=row.number,
            id=problem_id,
            id_is_given=given is not None,
            content=content,
            images=figures.images,
            imported_as={column: row.text(column) for column in ("tag", "category") if row.text(column)},
            unused_columns=tuple(
                column
                for column, value in row.values.items()
                if value and column not in COLUMNS and column not in PASSED_OVER
            ),
        )
    if not row_by_id:
        raise UnusableFile(_("The file holds no problems."))


def _column(row: Row, name: str) -> str:
    return next((column for column in NAMES[name] if row.values.get(column) not in (None, "")), name)


def _text(row: Row, column: str) -> str:
    value = row.values.get(column)
    if isinstance(value, list) and len(value) == 1:
        return _text(Row(row.number, {column: value[0]}), column)
    if isinstance(value, list | dict) and value:
        raise UnusableFile(
            _("“%(column)s” must be one text, not a list.") % {"column": column}, row=row.number
        )
    # Line ends depend on the program that saved the file, not on the problem.
    return "" if value in ([], {}) else row.text(column).replace("\r\n", "\n")


def _content(row: Row, figures: Figures) -> Content:
    statement_column = _column(row, "statement")
    statement = figures.taken_from(_text(row, statement_column))
    if all(row.values.get(column) is None for column in NAMES["statement"]):
        raise UnusableFile(_no_statement(row), row=row.number)
    choices = cells.choices(row, _column(row, "choices"))
    answer = _text(row, _column(row, "answer"))
    tolerance = cells.tolerance(row, "tolerance")
    kind = answer_type(
        row,
        answer,
        has_choices=bool(choices),
        has_tolerance=tolerance is not None,
        open_ended=statement_column == "question",
    )
    if kind == "choice" and not choices:
        statement, choices = _split_off_choices(statement)
    content = Content(
        title=_text(row, "title").strip(),
        statement=figures.below(statement),
        solution=figures.taken_from(_text(row, _column(row, "solution"))),
        answer=answer.strip() if kind == "choice" else answer,
        answer_type=kind,
        choices=tuple(figures.taken_from(choice) for choice in choices),
        tolerance=tolerance,
        target=_text(row, "target").strip(),
        target_unit=_text(row, "target_unit").strip(),
        symbols=cells.symbols(row, "symbols"),
        accepted=cells.texts(row, "accepted", r"\n"),
        aliases=cells.aliases(row, "aliases"),
        domain=_label(_text(row, _column(row, "domain"))),
        difficulty=_label(_text(row, "difficulty")),
        tags=cells.texts(row, "tags", r"[\n,;，；、]"),
        source=_text(row, "source").strip(),
    )
    _refuse_oversized(content, row)
    return content


def _refuse_oversized(content: Content, row: Row) -> None:
    for name in CONTENT_FIELDS:
        limit = longest_text_in(name)
        value = getattr(content, name)
        if any(len(str(part)) > limit for part in (value if isinstance(value, tuple) else [value])):
            cause = _("“%(column)s” is longer than %(limit)s characters.")
            raise UnusableFile(cause % {"column": name, "limit": f"{limit:,}"}, row=row.number)
    if any(
        len(name) > MAX_NAME_LENGTH or not name.isprintable()
        for name in (content.domain, content.difficulty, *content.tags)
    ):
        cause = _("A domain, difficulty or tag must be one line of at most %(limit)s characters.")
        raise UnusableFile(cause % {"limit": MAX_NAME_LENGTH}, row=row.number)


def _no_statement(row: Row) -> str:
    present = [column for column, value in row.values.items() if value is not None]
    cause = _("There is no statement, content or question. The row has: %(columns)s.")
    return cause % {"columns": ", ".join(column[:30] for column in present[:12])}


def _label(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).lower().removesuffix(".")


def _split_off_choices(question: str) -> tuple[str, tuple[str, ...]]:
    """Humanity's Last Exam writes the choices at the end of the question."""
    heading = CHOICES_HEADING.search(question)
    choices = cells.lettered_choices(question[heading.end() :], before=r"^|\n") if heading else ()
    return (question[: heading.start()].rstrip(), choices) if heading and choices else (question, ())


def _given_id(row: Row, *, typed: bool) -> int | str | None:
    column = _column(row, "id")
    value, text = row.values.get(column), row.text(column).strip()
    if not text:
        return None
    if isinstance(value, bool | list | dict) or len(text) > MAX_NAME_LENGTH or not text.isprintable():
        cause = _("An id must be a number, or one line of at most %(limit)s characters.")
        raise UnusableFile(cause % {"limit": MAX_NAME_LENGTH}, row=row.number)
    number = WHOLE_NUMBER.fullmatch(text)
    return int(number[1]) if number and not (typed and isinstance(value, str)) else text


def _made_id(content: Content, repeats: Counter[str]) -> str:
    made = f"q-{content.question_hash[:12]}"
    repeats[made] += 1
    return made if repeats[made] == 1 else f"{made}-{repeats[made]}"
