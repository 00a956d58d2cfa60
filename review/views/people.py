"""The reviewers' load and preferences, and everyone's credit."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.models import Role
from accounts.permissions import SignedInRequest, role_required
from plumbing.forms import posted
from plumbing.paging import page_of, searched_for
from plumbing.queues import wake
from review import dashboard
from review.conflicts import colleagues
from review.credit import credits
from review.forms import PreferencesForm
from review.models import Preferences
from review.views.listing import reviewers_only


@require_safe
@role_required(Role.ORGANISER)
def reviewers(request: SignedInRequest) -> HttpResponse:
    words = searched_for(request).casefold()
    loads = [each for each in dashboard.loads() if words in f"{each.reviewer.user} {each.domains}".casefold()]
    context = {"page": page_of(request, loads), "days": dashboard.RECENT_DAYS}
    return render(request, "review/reviewers.html", context)


@reviewers_only
def preferences(request: SignedInRequest, pk: int) -> HttpResponse:
    if pk != request.user.pk and not request.user.is_organiser:
        raise PermissionDenied
    person = get_object_or_404(colleagues(), pk=pk)
    chosen = Preferences.objects.filter(user=person).first() or Preferences(user=person)
    form = PreferencesForm(posted(request), instance=chosen)
    if form.is_valid():
        form.save()
        wake("review.tasks.assign_waiting")
        messages.success(request, _("Saved. This holds for the problems that are assigned from now on."))
        return redirect("review:queue" if person == request.user else "review:reviewers")
    return render(request, "review/preferences.html", {"person": person, "form": form})


@require_safe
@role_required(Role.ORGANISER)
def credit(request: SignedInRequest) -> HttpResponse:
    words = searched_for(request).casefold()
    people = [each for each in credits() if words in f"{each.name} {each.affiliation}".casefold()]
    return render(request, "review/credit.html", {"page": page_of(request, people)})
