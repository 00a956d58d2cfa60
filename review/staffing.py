"""Keeping assignments in step with what problems need. Every function can run twice without harm."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Role, User
from curation.models import BANK_STATES, REVIEW_STATES, Campaign, Finding, Problem, State
from curation.states import lock
from plumbing.batches import batched
from review.assignments import end_assignment, open_assignment, tell_organisers
from review.conflicts import barred_from, colleagues, unbarred
from review.doubts import doubts_without_advice
from review.matching import Case, Reviewer, choose
from review.models import Assignment, Decision, Preferences
from solvers.gate import held_back

_BATCH = 500


def waiting_problems() -> QuerySet[Problem]:
    """Those that wait for a review or a second look."""
    # As a union, each half has an index.
    under_review = Problem.objects.filter(state__in=REVIEW_STATES).values("pk")
    return Problem.objects.filter(
        pk__in=under_review.union(_doubts_in_the_bank().values("problem"), all=True)
    )


def _doubts_in_the_bank() -> QuerySet[Finding]:
    return doubts_without_advice().filter(problem__state__in=BANK_STATES)


def work_needed(problem: Problem) -> Assignment.Kind | None:
    if problem.state in REVIEW_STATES:
        return Assignment.Kind.REVIEW
    return Assignment.Kind.SECOND_LOOK if _doubts_in_the_bank().filter(problem=problem).exists() else None


def unassigned_problems() -> QuerySet[Problem]:
    held = Assignment.objects.open().to_read().filter(problem=OuterRef("pk"))
    return waiting_problems().filter(~Exists(held))


def roster() -> list[Reviewer]:
    """Every reviewer. Whoever was given a problem longest ago comes first, and so wins a tie."""
    preferences = Preferences.objects.in_bulk()
    held = Assignment.objects.open().to_read().values_list("reviewer").annotate(Count("pk"))
    loads = dict(held)
    latest = dict(reversed(Assignment.objects.order_by("-pk").values_list("reviewer", "pk")[:_BATCH]))
    reviewers = []
    for user in sorted(
        User.objects.with_role(Role.REVIEWER), key=lambda user: (latest.get(user.pk, 0), user.pk)
    ):
        chosen = preferences.get(user.pk) or Preferences()
        reviewers.append(Reviewer(user, chosen.domains, chosen.capacity, loads.get(user.pk, 0)))
    return reviewers


def staff(problem: Problem, reviewers: list[Reviewer] | None = None) -> None:
    """Take the problem from those who should not have it, and give it to as many as it lacks."""
    with transaction.atomic():
        lock(problem)
        case = _cases([problem.pk])[problem.pk]
        for assignment in list(case.open):
            is_unfit = assignment.reviewer_id in case.conflicted or not assignment.reviewer.has_role(
                Role.REVIEWER, Role.ORGANISER
            )
            if is_unfit or assignment.kind != case.kind:
                end_assignment(assignment, Assignment.Status.WITHDRAWN, keep_access=not is_unfit)
                case.open.remove(assignment)
        while case.kind and len(case.open) < case.places:
            reviewers = roster() if reviewers is None else reviewers
            if (chosen := choose(case, reviewers)) is None:
                break
            # Another worker may have given them some since the roster was read.
            load = Assignment.objects.open().to_read().filter(reviewer=chosen.user).count()
            if load > chosen.load:
                chosen.load = load
                continue
            case.open.append(open_assignment(problem, chosen.user, case.kind))
            chosen.load += 1


def staff_after_event(problem: Problem) -> None:
    """A large import announces thousands of problems, most of which can only wait for the sweep."""
    reviewers = roster()
    if any(each.has_room for each in reviewers) or problem.assignments.exists():
        staff(problem, reviewers)


def report_if_nobody_can_review(problem: Problem) -> None:
    """An imported problem has no author, and the organiser who imported it knows of it."""
    if problem.author_id and problem.state == State.SUBMITTED:
        able = User.objects.with_role(Role.REVIEWER).exclude(review_preferences__capacity=0)
        if not unbarred(able, problem).exists():
            notice = _("Problem %(problem)s was submitted, and no reviewer can take it.")
            tell_organisers(problem, notice, but=problem.author)


def sweep() -> None:
    """Catch what no event announces: the passing of time, and people joining, leaving or falling free."""
    for assignment in (
        Assignment.objects.open().filter(expires_at__lt=timezone.now()).select_related("problem")
    ):
        _expire(assignment)
    unfit = Assignment.objects.open().exclude(reviewer__in=colleagues())
    for assignment in unfit.select_related("problem", "reviewer"):
        end_assignment(assignment, Assignment.Status.WITHDRAWN)

    reviewers = roster()
    held = Problem.objects.filter(pk__in=Assignment.objects.open().to_read().values("problem"))
    for batch in _batches(held):
        for pk, case in _cases(batch).items():
            if case.holders & case.conflicted or any(each.kind != case.kind for each in case.open):
                staff(Problem.objects.get(pk=pk), reviewers)
    for batch in _batches(waiting_problems()):
        if not any(each.has_room for each in reviewers):
            return
        for pk, case in _cases(batch).items():
            if len(case.open) < case.places and choose(case, reviewers):
                staff(Problem.objects.get(pk=pk), reviewers)


def _batches(problems: QuerySet[Problem]) -> Iterator[list[int]]:
    return batched(list(problems.order_by("round_began_at").values_list("pk", flat=True)), _BATCH)


@transaction.atomic
def _expire(assignment: Assignment) -> None:
    lock(assignment.problem)
    assignment.refresh_from_db()
    if assignment.expires_at < timezone.now():
        end_assignment(assignment, Assignment.Status.EXPIRED)


def _cases(problem_ids: Collection[int]) -> dict[int, Case]:
    """Longest waiting first, in a fixed number of queries."""
    problems = Problem.objects.filter(pk__in=problem_ids).order_by("round_began_at")
    rows = list(problems.values_list("pk", "state", "domain"))
    cases = {pk: Case(domain) for pk, _state, domain in rows}
    for pk, people in barred_from(problem_ids).items():
        cases[pk].conflicted = people

    decisions = Decision.objects.filter(problem__in=problem_ids)
    for pk, reviewer in decisions.values_list("problem", "reviewer"):
        cases[pk].decided_before.add(reviewer)
    approvers = defaultdict(set)
    for pk, reviewer in decisions.standing_approvals().values_list("problem", "reviewer"):
        approvers[pk].add(reviewer)

    needed = Campaign.load().approvals_needed
    for pk, state, _domain in rows:
        if state in REVIEW_STATES:
            missing = needed - len(approvers[pk])
            cases[pk].kind = Assignment.Kind.REVIEW
            # With none missing, the number was lowered since. Only a person can move the problem on.
            cases[pk].places = max(missing, 1)
            cases[pk].passed_over |= approvers[pk] if missing > 0 else set()
    for pk in held_back(problems).values_list("pk", flat=True):
        cases[pk].places = 0
    doubts = _doubts_in_the_bank().filter(problem__in=problem_ids)
    for pk, raised_by in doubts.values_list("problem", "raised_by"):
        cases[pk].kind, cases[pk].places = Assignment.Kind.SECOND_LOOK, 1
        cases[pk].passed_over |= {raised_by} if raised_by else set()

    history = Assignment.objects.to_read().filter(problem__in=problem_ids)
    for assignment in history.open().select_related("reviewer"):
        cases[assignment.problem_id].open.append(assignment)
    lost = history.filter(status__in=(Assignment.Status.EXPIRED, Assignment.Status.RELEASED))
    for pk, reviewer, status in lost.values_list("problem", "reviewer", "status"):
        (cases[pk].let_expire if status == Assignment.Status.EXPIRED else cases[pk].passed_over).add(reviewer)
    return cases
