"""Who must be kept away from a problem: its authors, and those who may yet meet it in an exam."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import Role, User
from curation.access import has_written, holds_access
from curation.models import Access, Problem
from plumbing.errors import Refused

# A former co-author still wrote it.
_IS_A_CONFLICT = Q(reason=Access.Reason.AUTHOR) | Q(reason=Access.Reason.EXAM, revoked_at=None)


def colleagues() -> QuerySet[User]:
    """Everyone who can be given review work by hand."""
    return User.objects.filter(Q(is_reviewer=True) | Q(is_organiser=True), is_active=True)


def authors_of(problem: Problem) -> QuerySet[User]:
    return User.objects.filter(accesses__problem=problem, accesses__reason=Access.Reason.AUTHOR)


def is_barred(user: User, problem: Problem) -> bool:
    return has_written(user, problem) or holds_access(user, problem, Access.Reason.EXAM)


def barred_from(problem_ids: Collection[int]) -> defaultdict[int, set[int]]:
    """The ids of the people with a conflict, for each problem."""
    barred = defaultdict(set)
    conflicts = Access.objects.filter(_IS_A_CONFLICT, problem__in=problem_ids)
    for problem_id, user_id in conflicts.values_list("problem", "user"):
        barred[problem_id].add(user_id)
    return barred


def conflicts_of(user: User) -> QuerySet[Access, Any]:
    """The ids of the problems that this person is barred from, as a subquery."""
    return Access.objects.filter(_IS_A_CONFLICT, user=user).values("problem")


def unbarred(people: QuerySet[User], problem: Problem) -> QuerySet[User]:
    conflicts = Access.objects.filter(_IS_A_CONFLICT, problem=problem)
    return people.exclude(pk__in=conflicts.values("user")).order_by("name", "email")


def refuse_conflict(user: User, problem: Problem) -> None:
    if is_barred(user, problem):
        raise Refused(
            _("%(person)s wrote problem %(problem)s, or has it in an unfinished exam.")
            % {"person": user, "problem": problem}
        )


def is_alone_with(user: User, problem: Problem) -> bool:
    """Whether an organiser has nobody to ask, and so may review even a problem of their own."""
    others = colleagues().exclude(pk__in=authors_of(problem)).exclude(pk=user.pk)
    return user.has_role(Role.ORGANISER) and not others.exists()
