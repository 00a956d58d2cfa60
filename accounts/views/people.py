"""The organiser's pages for people and invitations."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts import invitations, people
from accounts.forms import InviteForm, RolesForm
from accounts.models import Invitation, Role, User
from accounts.permissions import SignedInRequest, role_required
from plumbing.forms import posted
from plumbing.paging import page_of, searched_for


@require_safe
@role_required(Role.ORGANISER)
def everyone(request: SignedInRequest) -> HttpResponse:
    role = request.GET.get("role", "")
    members = User.objects.with_role(role) if role in Role.values else User.objects.filter(is_active=True)
    invited = invitations.open_invitations().exclude(email="")
    if words := searched_for(request):
        members = members.filter(
            Q(name__icontains=words) | Q(email__icontains=words) | Q(affiliation__icontains=words)
        )
        invited = invited.filter(email__icontains=words)
    context = {
        "page": page_of(request, members.order_by("name", "email")),
        "invited": invited.order_by("-pk")[:100],
        "invited_count": invited.count(),
        "roles": Role,
    }
    return render(request, "accounts/people.html", context)


@role_required(Role.ORGANISER)
def invite(request: SignedInRequest) -> HttpResponse:
    form = InviteForm(posted(request))
    links = {}
    if form.is_valid():
        for email in form.cleaned_data["emails"]:
            links[email] = invitations.invite(email=email, roles=form.cleaned_data["roles"], by=request.user)
    context = {"form": form, "links": links, "days": invitations.VALID_DAYS}
    return render(request, "accounts/invite.html", context)


@require_POST
@role_required(Role.ORGANISER)
def withdraw_invitation(request: SignedInRequest, pk: int) -> HttpResponse:
    Invitation.objects.filter(pk=pk).delete()
    messages.success(request, _("The invitation no longer works."))
    return redirect("accounts:people")


@role_required(Role.ORGANISER)
def person(request: SignedInRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk, is_active=True)
    form = RolesForm(posted(request), initial={"roles": member.roles})
    if form.is_valid():
        people.set_roles(member, form.cleaned_data["roles"], by=request.user)
        messages.success(request, _("The roles are saved, and hold from now."))
        return redirect("accounts:people" if member != request.user or member.is_organiser else "home")
    return render(request, "accounts/person.html", {"person": member, "form": form})


@require_POST
@role_required(Role.ORGANISER)
def password_link(request: SignedInRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk, is_active=True)
    links = {member.email: invitations.password_link(member, by=request.user)}
    context = {"links": links, "days": invitations.VALID_DAYS, "person": member}
    return render(request, "accounts/invite.html", context)


@require_POST
@role_required(Role.ORGANISER)
def remove(request: SignedInRequest, pk: int) -> HttpResponse:
    people.remove_person(get_object_or_404(User, pk=pk, is_active=True), by=request.user)
    messages.success(
        request, _("The person is removed. Their problems stay, and their answer sheets are anonymous.")
    )
    return redirect("accounts:people")
