"""The one place where a problem's state changes. Only a person changes it."""

from collections.abc import Callable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Role, User
from curation.access import is_author, is_reviewer
from curation.events import log_event
from curation.freshness import mark_scores_changed
from curation.models import BANK_STATES, Problem, State
from plumbing.errors import Refused


def _is_organiser(user: User, problem: Problem) -> bool:
    return user.has_role(Role.ORGANISER)


# Who may make each legal move, besides an organiser.
MOVES: dict[tuple[str, str], Callable[[User, Problem], bool]] = {
    (State.DRAFT, State.SUBMITTED): is_author,
    (State.RETURNED, State.SUBMITTED): is_author,
    (State.SUBMITTED, State.IN_REVIEW): is_reviewer,
    (State.IN_REVIEW, State.RETURNED): is_reviewer,
    (State.IN_REVIEW, State.REJECTED): is_reviewer,
    (State.IN_REVIEW, State.APPROVED): is_reviewer,
    (State.APPROVED, State.FINALIZED): _is_organiser,
    (State.APPROVED, State.IN_REVIEW): _is_organiser,
    (State.FINALIZED, State.IN_REVIEW): _is_organiser,
}


def lock(problem: Problem) -> None:
    """Inside a transaction: wait for others who are changing the problem, then bring it up to date."""
    try:
        problem.refresh_from_db(from_queryset=Problem.objects.select_for_update(no_key=True))
    except Problem.DoesNotExist:
        raise Refused(_("This draft was discarded, and no longer exists.")) from None


@transaction.atomic
def move(problem: Problem, to: State, *, by: User, comment: str = "") -> None:
    lock(problem)
    origin = State(problem.state)
    is_allowed = MOVES.get((origin, to))
    if is_allowed is None:
        raise Refused(
            _("Problem %(problem)s is “%(state)s”, so it cannot become “%(target)s”.")
            % {"problem": problem, "state": origin.label, "target": to.label}
        )
    if not (_is_organiser(by, problem) or is_allowed(by, problem)):
        raise PermissionDenied
    problem.state = to
    problem.state_changed_at = timezone.now()
    is_reopened = origin in BANK_STATES and to == State.IN_REVIEW
    if is_reopened or to == State.SUBMITTED:
        problem.round_began_at = problem.state_changed_at
    problem.save(update_fields=["state", "state_changed_at", "round_began_at"])
    log_event(
        problem, "reopened" if is_reopened else to.value, actor=by, comment=comment, origin=origin.value
    )
    if origin in BANK_STATES or to in BANK_STATES:
        mark_scores_changed()
