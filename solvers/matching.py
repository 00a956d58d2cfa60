"""Finding the problem that an imported answer belongs to."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from curation.models import Problem, Revision
from plumbing.errors import UnusableFile
from solvers.formats import ForeignAnswer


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
        if by_id is None and required:
            cause = _("No problem has the id “%(id)s”. Import the problems first, or skip unknown ids.")
            raise UnusableFile(cause % {"id": row.ids[0][:50]}, row=row.row)
        self.other_wording += by_id is not None
        return by_id
