"""Asking for translations, writing them, and noticing when the original moves on."""

from dataclasses import dataclass, replace

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from accounts.models import Role, User
from accounts.notifications import notify
from accounts.permissions import require_role
from curation.access import grant, revoke, visible_problems
from curation.content import Content
from curation.events import EVENT_LABELS, build_event, log_event, log_events
from curation.models import BANK_STATES, Access, Problem, Revision
from curation.states import lock
from curation.validation import require_within_limits
from curation.writing import edit_problem
from plumbing.errors import Refused
from review.bank import Tally, in_batches
from review.conflicts import colleagues, conflicts_of, refuse_conflict
from review.models import Translation
from review.models.translations import LANGUAGE_NAMES
from review.translation_checks import differences

Status = Translation.Status

EVENT_LABELS.update(
    translation_requested=gettext_lazy("Translation asked for"),
    translation_assigned=gettext_lazy("Assigned to a translator"),
    translated=gettext_lazy("Translation finished"),
)
_IS_FRESH = Q(
    source__question_hash=F("problem__question_hash"), source__solution=F("problem__current__solution")
)


@dataclass(frozen=True)
class Text:
    statement: str
    choices: tuple[str, ...]
    solution: str

    @classmethod
    def of(cls, holder: Translation | Content) -> "Text":
        return cls(holder.statement, tuple(holder.choices), holder.solution)

    def within(self, content: Content) -> Content:
        return replace(content, statement=self.statement, choices=self.choices, solution=self.solution)


class TranslationConflict(Refused):
    """Someone else saved first. The translation has been brought up to date with their text."""


def visible_translations(user: User) -> QuerySet[Translation]:
    if user.has_role(Role.ORGANISER):
        return Translation.objects.all()
    own = Translation.objects.filter(translator=user, problem__in=visible_problems(user))
    return own if user.has_role(Role.REVIEWER) else own.none()


def free_translations(user: User) -> QuerySet[Translation]:
    """Those that this person could take. A reviewer sees a problem only after taking it."""
    free = Translation.objects.exclude(translator__in=colleagues()).exclude(status=Status.DONE)
    return free if user.has_role(Role.ORGANISER) else free.exclude(problem__in=conflicts_of(user))


def translations_in_reach(user: User) -> QuerySet[Translation]:
    if user.has_role(Role.ORGANISER):
        return Translation.objects.all()
    return visible_translations(user) | free_translations(user)


def finished(problems: QuerySet[Problem]) -> QuerySet[Translation]:
    """Those that are done, and of the text as it now stands."""
    return Translation.objects.filter(_IS_FRESH, problem__in=problems, status=Status.DONE)


def is_outdated(translation: Translation) -> bool:
    then, now = translation.source, translation.problem.revision
    has_changed = (then.question_hash, then.solution) != (now.question_hash, now.solution)
    return has_changed and translation.status != Status.WANTED


def request_translations(problems: QuerySet[Problem], language: str, *, by: User) -> Tally:
    def act(batch: list[Problem], tally: Tally) -> None:
        asked = Translation.objects.filter(problem__in=batch, language=language)
        present = set(asked.values_list("problem", flat=True))
        wanting = [problem for problem in batch if problem.pk not in present]
        Translation.objects.bulk_create(
            Translation(problem=problem, language=language, source_id=problem.current_id)
            for problem in wanting
        )
        kind = "translation_requested"
        log_events(
            [
                build_event(each, kind, actor=by, comment=LANGUAGE_NAMES[language], private=True)
                for each in wanting
            ]
        )
        tally.changed += len(wanting)
        tally.unaffected += len(present)

    if language not in LANGUAGE_NAMES:
        raise Refused(_("Choose the language to translate into."))
    return in_batches(problems, act, states=BANK_STATES, by=by)


@transaction.atomic
def set_translator(translation: Translation, person: User | None, *, by: User) -> None:
    """An organiser gives it to anyone. A reviewer takes a free one, or hands back their own."""
    require_role(by, Role.REVIEWER, Role.ORGANISER)
    problem = translation.problem
    lock(problem)
    translation.refresh_from_db()
    if not by.has_role(Role.ORGANISER):
        if person not in (by, None) or (person is None and translation.translator != by):
            raise PermissionDenied
        if person and translation.translator != by and not free_translations(by).contains(translation):
            raise Refused(_("Someone else has taken this translation."))
    if person and not person.has_role(Role.ORGANISER):
        if not person.has_role(Role.REVIEWER):
            raise Refused(_("%(person)s is not a reviewer.") % {"person": person})
        refuse_conflict(person, problem)
    former, translation.translator = translation.translator, person
    if former == person:
        return
    translation.save(update_fields=["translator"])
    if former and not problem.translations.filter(translator=former).exists():
        revoke(former, problem, Access.Reason.TRANSLATION)
    if person:
        grant(person, problem, Access.Reason.TRANSLATION)
        log_event(problem, "translation_assigned", actor=by, person=person.pk, private=True)
        if person != by:
            _tell(translation, gettext_lazy("Problem %(problem)s is yours to translate."))


@transaction.atomic
def save_translation(
    translation: Translation,
    text: Text,
    *,
    by: User,
    version: int,
    source: Revision,
    is_done: bool = False,
    despite_differences: bool = False,
) -> None:
    """`version` and `source` are the translation's and the original's, as the translator saw them."""
    problem = translation.problem
    lock(problem)
    translation.refresh_from_db()
    if not visible_translations(by).contains(translation) or source.problem_id != problem.pk:
        raise PermissionDenied
    if version != translation.version:
        raise TranslationConflict(
            _("Someone else saved this translation while you were writing. Both texts are shown.")
        )
    require_within_limits(text.within(Content()))
    translation.statement = text.statement
    translation.choices = list(text.choices)
    translation.solution = text.solution
    # A draft of a stale translation keeps its old source, so the changes still to be made stay in view.
    if is_done or translation.status == Status.WANTED:
        translation.source = source
    translation.status = Status.DONE if is_done else Status.DRAFT
    if is_done:
        _require_finished(translation, despite_differences)
        log_event(problem, "translated", actor=by, comment=LANGUAGE_NAMES[translation.language])
    translation.translator = translation.translator or by
    translation.version += 1
    translation.updated_at = timezone.now()
    translation.save()


def _require_finished(translation: Translation, despite_differences: bool) -> None:
    original, text = translation.problem.revision.content, Text.of(translation)
    if is_outdated(translation):
        raise Refused(_("The original was edited while you were translating. Read the changes first."))
    is_whole = text.statement.strip() and (text.solution.strip() or not original.solution.strip())
    if not is_whole or len([choice for choice in text.choices if choice.strip()]) != len(original.choices):
        raise Refused(_("Translate every part before you mark it as done."))
    if differences(original, text.within(original)) and not despite_differences:
        raise Refused(_("The formulas or figures differ. Correct them, or confirm that this is meant."))


@transaction.atomic
def adopt(translation: Translation, *, by: User) -> None:
    """Make the translation the problem's own text. As with any new question, it is reviewed again."""
    require_role(by, Role.ORGANISER)
    problem = translation.problem
    lock(problem)
    translation.refresh_from_db()
    if not finished(Problem.objects.filter(pk=problem.pk)).contains(translation):
        raise Refused(_("Only a finished translation of the current text can be adopted."))
    content = Text.of(translation).within(problem.revision.content)
    comment = _("Adopted the translation.")
    translation.source = edit_problem(problem, content, by=by, base=problem.revision, comment=comment)
    translation.save(update_fields=["source"])


@transaction.atomic
def mark_stale(problem: Problem) -> None:
    lock(problem)
    problem.translations.filter(_IS_FRESH, status=Status.STALE).update(status=Status.DONE)
    for translation in problem.translations.filter(status=Status.DONE).exclude(_IS_FRESH):
        translation.status = Status.STALE
        translation.save(update_fields=["status"])
        _tell(
            translation, gettext_lazy("Problem %(problem)s has changed, so your translation of it is stale.")
        )


def _tell(translation: Translation, notice: StrOrPromise) -> None:
    if translation.translator:
        page = reverse("review:translation", args=[translation.pk])
        notify([translation.translator], notice, {"problem": translation.problem}, path=page)
