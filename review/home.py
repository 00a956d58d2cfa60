"""The reviewer's and the organiser's panels on the home page."""

from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from accounts.models import Invitation, Role, User
from accounts.permissions import SignedInRequest
from curation.models import BANK_STATES, Campaign, State
from review import dashboard
from review.adjudication import waiting_for
from review.claims import queue_of
from review.doubts import open_doubts, standing_advice
from review.models import Decision, Translation
from review.needs import unassigned_problems
from review.translations import visible_translations
from solvers.models import LanguageModel

_LISTED = 6


@dataclass(frozen=True)
class Step:
    label: str
    why: str
    url: str
    is_done: bool


def panels(request: SignedInRequest) -> list[SafeString]:
    user, found = request.user, []
    if user.has_role(Role.REVIEWER) or (user.has_role(Role.ORGANISER) and queue_of(user).exists()):
        found.append(render_to_string("review/home/reviewer.html", _reviewer(user), request))
    if user.has_role(Role.ORGANISER):
        found.append(render_to_string("review/home/organiser.html", _organiser(user), request))
    return found


def _reviewer(user: User) -> dict[str, Any]:
    queue = queue_of(user)
    return {
        "assignments": queue.select_related("problem")[:_LISTED],
        "count": queue.count(),
        "rulings": waiting_for(user).count(),
        "translations": visible_translations(user)
        .filter(translator=user)
        .exclude(status=Translation.Status.DONE)
        .count(),
        "reviewed": Decision.objects.filter(reviewer=user, is_own_problem=False)
        .values("problem")
        .distinct()
        .count(),
    }


def _organiser(user: User) -> dict[str, Any]:
    census = dashboard.Census()
    # The steps have served once something is finalized, also in a lab that skipped some.
    context = {"steps": [] if census.by_state[State.FINALIZED] else _first_steps(user, census)}
    if not census.rows:
        return context
    waits, oldest = dashboard.waiting_times()
    loads = dashboard.loads()
    return context | {
        "funnel": census.funnel(),
        "coverage": census.coverage(Campaign.load()),
        "waits": waits,
        "oldest": oldest,
        "loads": loads[:_LISTED],
        "reviewer_count": len(loads),
        "unassigned": unassigned_problems().count(),
        "rulings": waiting_for(user).count(),
        "doubted": open_doubts().filter(problem__state__in=BANK_STATES).values("problem").distinct().count(),
        "advised": standing_advice().filter(problem__state__in=BANK_STATES).count(),
        "approved": census.by_state[State.APPROVED],
    }


def _first_steps(user: User, census: dashboard.Census) -> list[Step]:
    has_people = User.objects.exclude(pk=user.pk).exists() or Invitation.objects.exclude(email="").exists()
    return [
        Step(
            _("Set up the benchmark"),
            _("Its name, domains, guidelines, and how many approvals a problem needs."),
            reverse("curation:settings"),
            Campaign.objects.exists(),
        ),
        Step(
            _("Invite people"),
            _("Contributors, reviewers and exam takers. You can also work alone."),
            reverse("accounts:invite"),
            has_people,
        ),
        Step(
            _("Add a model"),
            _("Its attempts show reviewers where a problem is ambiguous. This step is optional."),
            reverse("solvers:models"),
            LanguageModel.objects.exists(),
        ),
        Step(
            _("Add problems"),
            _("Write one, or import a file."),
            reverse("curation:problems"),
            bool(census.rows),
        ),
        Step(
            _("Review them into the bank"),
            _("Submitted problems go to reviewers by themselves, or wait for you."),
            reverse("review:queue"),
            bool(census.by_state[State.APPROVED]),
        ),
        Step(
            _("Finalize"),
            _("Finalized problems make a release, which you can download."),
            reverse("review:bank"),
            False,
        ),
    ]
