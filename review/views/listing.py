"""What the lists of review share."""

from typing import Any

from django.core.paginator import Page
from django.db.models import QuerySet

from accounts.models import Role
from accounts.permissions import SignedInRequest, role_required
from curation.access import visible_problems
from curation.filters import ProblemFilter
from plumbing.paging import page_of, searched_for

reviewers_only = role_required(Role.REVIEWER, Role.ORGANISER)


def is_filtered(request: SignedInRequest) -> bool:
    return any(value for name, value in request.GET.items() if name not in ("show", "page"))


def page_of_matches(request: SignedInRequest, matches: QuerySet, rows: QuerySet) -> Page:
    """A page of `rows`, in the order of `matches`. Only keys are sorted and skipped."""
    keys = matches.values_list("pk", flat=True)
    # A search costs as much to count as to list, so it is run once for both.
    page = page_of(request, list(keys) if searched_for(request) else keys)
    shown = list(page)
    found = rows.in_bulk(shown)
    page.object_list = [found[pk] for pk in shown if pk in found]
    return page


def narrowed_by_problem(request: SignedInRequest, rows: QuerySet[Any]) -> tuple[QuerySet[Any], ProblemFilter]:
    """A filter finds only problems that the viewer may see, or it would tell what the others say."""
    problem_filter = ProblemFilter(request.GET, queryset=visible_problems(request.user), user=request.user)
    if any(request.GET.get(name) for name in problem_filter.filters):
        rows = rows.filter(problem__in=problem_filter.qs)
    return rows, problem_filter
