"""The contributor's part of the home page."""

from django.db.models import Count
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from accounts.models import Role
from accounts.permissions import SignedInRequest
from curation.access import visible_problems, written_by
from curation.models import BANK_STATES, REVIEW_STATES, WRITING_STATES, State
from curation.unsaved import unfinished

_LISTED = 8


def panels(request: SignedInRequest) -> list[SafeString]:
    user = request.user
    if not user.has_role(Role.CONTRIBUTOR):
        return []
    own = visible_problems(user).filter(written_by(user))
    counts = dict(own.values_list("state").annotate(count=Count("*")))
    # "returned" sorts after "draft", and is the more urgent.
    to_do = own.filter(state__in=WRITING_STATES).order_by("-state", "-state_changed_at")
    sent = own.exclude(state__in=WRITING_STATES).order_by("-state_changed_at")
    context = {
        "has_problems": bool(counts),
        "drafts": counts.get(State.DRAFT, 0),
        "returned": counts.get(State.RETURNED, 0),
        "waiting": sum(counts.get(state, 0) for state in REVIEW_STATES),
        "accepted": sum(counts.get(state, 0) for state in BANK_STATES),
        "lists": [(_("Waiting for you"), to_do[:_LISTED]), (_("Latest submissions"), sent[:_LISTED])],
        "unfinished": unfinished(user),
    }
    return [render_to_string("curation/home_panel.html", context, request)]
