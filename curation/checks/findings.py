"""Keeping a problem's stored findings in step with its checks."""

from collections.abc import Iterable, Mapping, Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation

from curation.checks import index
from curation.checks.notes import NOTE, Note
from curation.checks.suite import examine
from curation.events import subscribe
from curation.models import Finding, Problem, SimilarityKey, State
from curation.states import lock


def in_stored_language() -> translation.override:
    """A finding is recognised by its message, so that must not depend on who caused it."""
    return translation.override(settings.LANGUAGE_CODE)


def build_finding(problem: Problem, note: Note) -> Finding:
    return Finding(
        problem_id=problem.pk,
        revision_id=problem.current_id,
        origin=Finding.Origin.CHECK,
        kind=note.check,
        severity=note.severity,
        message=note.message,
        related_id=note.related,
    )


@subscribe("submitted", "revised")
def store_findings(problem: Problem) -> None:
    if problem.state == State.DRAFT and problem.external_key is None:
        return  # Its author sees the checks live, and nobody else needs them yet.
    revision = problem.revision
    with in_stored_language():
        examination = examine(revision.content)
        placing = index.place({problem.pk: examination})[problem.pk]
        duplicates = [match.note(related=match.other) for match in placing.matches]
        notes = [*examination.notes, *duplicates]
    with transaction.atomic():
        lock(problem)
        if problem.current_id != revision.pk:
            return  # That edit has its own call.
        SimilarityKey.objects.filter(problem=problem).delete()
        index.add_keys({problem.pk: placing.keys})
        _replace_findings(problem, notes)
        twins = [note.related for note in duplicates if note.severity != NOTE]
        _resolve(
            _checks()
            .filter(kind="duplicate", related=problem)
            .exclude(problem__in=twins)
            .exclude(severity=NOTE)
        )
        mark_originals({problem.pk: duplicates})


def mark_originals(notes_by_problem: Mapping[int, Iterable[Note]]) -> None:
    """Give the other problem of each pair the finding too, unless it has had one of this kind."""
    mirrored: dict[int, Note] = {}
    for pk, notes in notes_by_problem.items():
        for note in notes:
            if note.related and note.severity != NOTE:
                mirrored.setdefault(note.related, Note(note.check, note.severity, note.message, related=pk))
    marked = _checks().filter(problem__in=mirrored, kind="duplicate").exclude(severity=NOTE)
    unmarked = mirrored.keys() - set(
        marked.exclude(status=Finding.Status.RESOLVED).values_list("problem", flat=True)
    )
    originals = Problem.objects.filter(pk__in=unmarked).only("current")
    Finding.objects.bulk_create(build_finding(problem, mirrored[problem.pk]) for problem in originals)


def _checks() -> QuerySet[Finding]:
    return Finding.objects.filter(origin=Finding.Origin.CHECK)


def _replace_findings(problem: Problem, notes: Sequence[Note]) -> None:
    standing, gone = set(), []
    for finding in _checks().filter(problem=problem):
        note = Note(finding.kind, finding.severity, finding.message, finding.related_id)
        # A dismissal holds for good. What a person resolved returns if a later revision still has it.
        is_settled = finding.closed_by_id is not None and finding.revision_id == problem.current_id
        if finding.status != Finding.Status.RESOLVED or is_settled:
            standing.add(note)
        if note not in notes:
            gone.append(finding.pk)
    _resolve(_checks().filter(pk__in=gone))
    Finding.objects.bulk_create(build_finding(problem, note) for note in notes if note not in standing)


def _resolve(findings: QuerySet[Finding]) -> None:
    findings.filter(status=Finding.Status.OPEN).update(
        status=Finding.Status.RESOLVED, closed_at=timezone.now()
    )
