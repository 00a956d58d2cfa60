"""Whose a problem is, and on what terms. Unlike its text, this has no revisions."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Role, User
from accounts.notifications import notify
from curation import access
from curation.limits import MAX_ITEMS
from curation.models import Access, Licence, Problem
from curation.validation import InvalidFields

_NAMED_AS_COAUTHOR = gettext_lazy("You were named as a co-author of problem %(problem)s.")


@dataclass(frozen=True)
class Credit:
    """`coauthors` are e-mail addresses."""

    coauthors: tuple[str, ...] = ()
    is_declared_original: bool = False
    licence: str = ""

    @classmethod
    def of(cls, problem: Problem) -> "Credit":
        addresses = problem.coauthors.filter(is_active=True).order_by("email").values_list("email", flat=True)
        return cls(tuple(addresses), problem.is_declared_original, problem.licence)


def store_credit(problem: Problem, credit: Credit, *, by: User) -> bool:
    """Say whether anything changed. The caller has checked that `by` may."""
    if credit.licence not in ("", problem.licence, *Licence.values):
        message = _("Choose one of: %(options)s.") % {"options": ", ".join(Licence.values)}
        raise InvalidFields({"licence": message})
    before = Credit.of(problem)
    wanted = {person for person in _members(credit.coauthors) if person.pk != problem.author_id}
    present = set(problem.coauthors.filter(is_active=True))
    for person in present - wanted:
        problem.coauthors.remove(person)
        access.revoke(person, problem, Access.Reason.AUTHOR)
    for person in wanted - present:
        problem.coauthors.add(person)
        access.grant(person, problem, Access.Reason.AUTHOR)
    able = [person for person in wanted - present - {by} if person.has_role(Role.CONTRIBUTOR, Role.ORGANISER)]
    notify(able, _NAMED_AS_COAUTHOR, {"problem": problem}, path=problem.get_absolute_url())
    problem.is_declared_original = credit.is_declared_original
    problem.licence = credit.licence
    problem.save(update_fields=["is_declared_original", "licence"])
    return Credit.of(problem) != before


def _members(addresses: Sequence[str]) -> list[User]:
    if len(addresses) > MAX_ITEMS:
        raise InvalidFields({"coauthors": _("Give at most %(limit)s.") % {"limit": MAX_ITEMS}})
    wanted = {address.strip().lower() for address in addresses}
    members = list(User.objects.filter(email__in=filter(str.isprintable, wanted), is_active=True))
    if unknown := sorted(wanted - {member.email for member in members}):
        message = _("Nobody here has the address %(address)s. Ask an organiser to invite them.")
        raise InvalidFields({"coauthors": message % {"address": unknown[0][:100]}})
    return members
