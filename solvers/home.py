"""What the organiser's home page says about runs."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from accounts.models import Role
from accounts.permissions import SignedInRequest
from solvers.models import Run, RunState


def panels(request: SignedInRequest) -> list[SafeString]:
    if not request.user.has_role(Role.ORGANISER):
        return []
    unfinished = Run.objects.exclude(state__in=[RunState.COMPLETE, RunState.CANCELLED, RunState.WITHDRAWN])
    runs = list(unfinished.prefetch_related("entries").order_by("-pk")[:5])
    return [render_to_string("solvers/home.html", {"runs": runs}, request)] if runs else []
