"""Who sits an exam."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import Role, User
from accounts.permissions import require_role
from humanbaseline.assignment import deal_papers
from humanbaseline.columns import EMAIL, NAME, address_in, first_text
from humanbaseline.exams import tell_takers
from humanbaseline.feedback import require_references_unseen
from humanbaseline.models import MAX_MINUTES, Exam, Sitting
from humanbaseline.pool import pinned_pool
from plumbing.errors import Refused, UnusableFile
from plumbing.surrogates import storable
from plumbing.tables import Row, read_table

MAX_TAKERS = 20_000

_GIVEN_NAME = ("first name", "given name")
_FAMILY_NAME = ("last name", "family name", "surname")
_EXTRA_MINUTES = "extra minutes"


@dataclass(frozen=True)
class Entry:
    email: str
    name: str = ""
    extra_minutes: int = 0


def read_roster(file: BinaryIO, *, name: str) -> list[Entry]:
    entries = []
    rows = read_table(file, name=name, expect=[*EMAIL, *NAME, *_GIVEN_NAME, *_FAMILY_NAME, _EXTRA_MINUTES])
    for row in islice(rows, MAX_TAKERS + 1):
        if not any(column in row.values for column in EMAIL):
            raise UnusableFile(_("There is no column named “email”."), row=row.number)
        entry = Entry(address_in(first_text(row, EMAIL)), _name(row), _extra_minutes(row))
        if fault := _fault(entry):
            raise UnusableFile(fault, row=row.number)
        entries.append(entry)
    if not entries:
        raise UnusableFile(_("The file lists nobody. It needs a header row with a column named “email”."))
    return entries


def everyone_with_the_role() -> list[Entry]:
    takers = User.objects.with_role(Role.TAKER).filter(is_organiser=False).order_by("pk")
    return [Entry(email) for email in takers.values_list("email", flat=True)]


@transaction.atomic
def add_takers(exam: Exam, entries: Iterable[Entry], *, by: User) -> int:
    """Give these people the taker's role and a place, and count the new places. A repeat changes nothing.

    Someone with no account gets one that has no password. In an open exam they are dealt a paper at once.
    """
    require_role(by, Role.ORGANISER)
    exam.lock()
    listed = set(exam.sittings.values_list("user__email", flat=True))
    new: dict[str, Entry] = {}
    for entry in entries:
        if fault := _fault(entry):
            raise Refused(fault)
        if entry.email.lower() not in listed:
            new.setdefault(entry.email.lower(), entry)
    if len(listed) + len(new) > MAX_TAKERS:
        raise Refused(_("An exam can have at most %(count)s takers.") % {"count": MAX_TAKERS})
    if not new:
        return 0
    require_references_unseen(exam)
    people = _takers(list(new.values()))
    added = Sitting.objects.bulk_create(
        [
            Sitting(exam=exam, user=people[email], extra_minutes=entry.extra_minutes)
            for email, entry in new.items()
        ],
        batch_size=1000,
    )
    if not exam.is_draft:
        latecomers = exam.sittings.filter(pk__gte=added[0].pk)
        deal_papers(exam, pinned_pool(exam), latecomers)
        tell_takers(exam, latecomers)
    return len(added)


@transaction.atomic
def remove_taker(sitting: Sitting, *, by: User) -> None:
    require_role(by, Role.ORGANISER)
    sitting.exam.lock()
    if not sitting.exam.is_draft:
        raise Refused(_("The papers have been dealt. Void this sitting instead."))
    sitting.delete()


def _takers(entries: Sequence[Entry]) -> dict[str, User]:
    # In bulk, as a roster of thousands must not hold up the saves of another exam.
    strangers = [User(email=entry.email.lower(), name=entry.name, password="!") for entry in entries]
    User.objects.bulk_create(strangers, batch_size=1000, ignore_conflicts=True)
    people = User.objects.filter(email__in=[stranger.email for stranger in strangers])
    people.filter(is_taker=False).update(is_taker=True)
    return {person.email: person for person in people}


def _fault(entry: Entry) -> str | None:
    if not entry.email:
        return _("The e-mail address is missing.")
    try:
        validate_email(entry.email if len(entry.email) <= 254 and entry.email.isprintable() else "")
    except ValidationError:
        return _("“%(text)s” is not an e-mail address.") % {"text": entry.email[:80]}
    if len(entry.name) > 150 or storable(entry.name) != entry.name:
        return _("A name must be plain text of at most 150 characters.")
    if not 0 <= entry.extra_minutes <= MAX_MINUTES:
        return _("Extra minutes must be a whole number from 0 to %(most)s.") % {"most": MAX_MINUTES}
    return None


def _name(row: Row) -> str:
    name = first_text(row, NAME) or f"{first_text(row, _GIVEN_NAME)} {first_text(row, _FAMILY_NAME)}"
    return " ".join(name.split())


def _extra_minutes(row: Row) -> int:
    minutes = row.decimal(_EXTRA_MINUTES) or 0.0
    return int(minutes) if minutes.is_integer() else -1
