"""What a taker does: start, save and hand in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Role, User
from humanbaseline.closing import close_if_overdue, close_sittings
from humanbaseline.deadline import is_overdue
from humanbaseline.hot_queries import write_if_next
from humanbaseline.models import (
    MAX_ANSWER_LENGTH,
    MAX_PAPER_SIZE,
    MAX_WORKING_LENGTH,
    KeptSave,
    Sheet,
    Sitting,
    SittingState,
)
from plumbing.errors import Refused
from plumbing.surrogates import SURROGATE

MAX_SAVE_NUMBER = 2**53 - 1
BOXES = ("text", "working")
_KEPT_PER_SHEET = 20


@dataclass(frozen=True)
class Save:
    """Of two saves to a sheet, the one with the higher number stands. A box that is None stays as it is."""

    position: int
    number: int
    text: str | None
    working: str | None = ""
    # The sheet's number when the taker last saw it. What came since is kept apart if this replaces it.
    base: int = MAX_SAVE_NUMBER

    def __post_init__(self) -> None:
        boxes = {name: box for name in BOXES if (box := getattr(self, name)) is not None}
        numbers = (self.position, self.number, self.base)
        if {*map(type, numbers)} != {int} or {*map(type, boxes.values())} - {str}:
            raise Refused(_("A save needs a whole position and number, and text."))
        is_numbered = 1 <= self.number <= MAX_SAVE_NUMBER and 0 <= self.base <= MAX_SAVE_NUMBER
        if not (1 <= self.position <= MAX_PAPER_SIZE and is_numbered):
            raise Refused(_("The position or the number of this save is out of range."))
        if len(self.text or "") > MAX_ANSWER_LENGTH or len(self.working or "") > MAX_WORKING_LENGTH:
            limits = {"answer": MAX_ANSWER_LENGTH, "working": MAX_WORKING_LENGTH}
            raise Refused(
                _("An answer can have %(answer)s characters, and its working %(working)s.") % limits
            )
        # Half an emoji, as a browser can leave at a box's limit, is nothing that the taker meant.
        for name, box in boxes.items():
            object.__setattr__(self, name, SURROGATE.sub("\ufffd", box))


class Written(NamedTuple):
    number: int
    text: str
    working: str

    def after(self, save: Save) -> "Written":
        return Written(
            save.number,
            self.text if save.text is None else save.text,
            self.working if save.working is None else save.working,
        )

    def boxes_unlike(self, other: "Written") -> list[str]:
        return [name for name in BOXES if getattr(self, name) != getattr(other, name)]


class Outcome(StrEnum):
    SAVED = "saved"
    OVERTAKEN = "overtaken"
    LATE = "late"


@dataclass(frozen=True)
class Receipt:
    save: Save
    outcome: Outcome
    # What the sheet now holds, if the sender may not know it.
    standing: Written | None = None
    # The number of an unseen save, part of which this one replaced.
    replaced: int | None = None


def sittings_of(user: User) -> QuerySet[Sitting]:
    if not user.has_role(Role.TAKER):
        return Sitting.objects.none()
    return (
        user.sittings.exclude(exam__dealt_at=None)
        .select_related("exam", "user")
        .order_by("-exam__opens_at", "pk")
    )


def is_writing(sitting: Sitting) -> bool:
    return sitting.state == SittingState.RUNNING and not is_overdue(sitting.deadline, timezone.now())


def obstacle_to_starting(sitting: Sitting) -> str | None:
    if sitting.void_reason:
        return _("The organiser has voided this sitting.")
    if sitting.exam.is_draft or sitting.exam.is_upcoming:
        return _("This exam has not opened yet.")
    if sitting.state != SittingState.WAITING or timezone.now() >= sitting.deadline:
        return _("This exam has closed.")
    return None


def start(sitting: Sitting, *, consents: bool) -> None:
    """Start the clock. Starting again changes nothing."""
    _require_taker(sitting)
    if sitting.started_at:
        return
    if obstacle := obstacle_to_starting(sitting):
        raise Refused(obstacle)
    if sitting.exam.consent and not consents:
        raise Refused(_("The exam can start only once you have agreed to the consent text."))
    waiting = Sitting.objects.filter(pk=sitting.pk, state=SittingState.WAITING)
    now = timezone.now()
    if waiting.update(state=SittingState.RUNNING, started_at=now):
        sitting.state, sitting.started_at = SittingState.RUNNING, now
    else:
        sitting.refresh_from_db(fields=["state", "started_at", "void_reason"])


def save_sheets(sitting: Sitting, saves: Sequence[Save]) -> list[Receipt]:
    """Each save is committed when this returns. One that does not count is kept apart, never dropped."""
    _require_taker(sitting)
    if sitting.started_at is None:
        raise Refused(_("This sitting has not started."))
    positions = {save.position for save in saves}
    if len(positions) < len(saves) or max(positions, default=0) > sitting.exam.paper_size:
        raise Refused(_("Each save must be for another sheet of this paper."))
    close_if_overdue(sitting)
    return [_save(sitting, save) for save in saves]


def hand_in(sitting: Sitting, saves: Sequence[Save] = ()) -> list[Receipt]:
    """Write the last saves and close the sitting. Handing in again changes nothing."""
    receipts = save_sheets(sitting, saves)
    if sitting.state == SittingState.RUNNING:
        if close_sittings([sitting.pk], SittingState.HANDED_IN):
            sitting.state = SittingState.HANDED_IN
        else:
            sitting.refresh_from_db(fields=["state"])
    return receipts


def _require_taker(sitting: Sitting) -> None:
    if not sitting.user.has_role(Role.TAKER):
        raise PermissionDenied
    if sitting.user.is_organiser and sitting.is_unfinished:
        raise Refused(_("An organiser sees every reference answer, and so cannot sit an exam."))


def _save(sitting: Sitting, save: Save) -> Receipt:
    if write_if_next(sitting=sitting.pk, **vars(save)):
        return Receipt(save, Outcome.SAVED)
    return _reconcile(sitting, save)


@transaction.atomic
def _reconcile(sitting: Sitting, save: Save) -> Receipt:
    """The save is a repeat, is late, or has crossed with one from another device."""
    sheet = sitting.sheets.select_for_update().get(position=save.position)
    standing = Written(sheet.number, sheet.text, sheet.working)
    wanted = standing.after(save)
    changed = standing.boxes_unlike(wanted)
    if write_if_next(sitting=sitting.pk, **vars(replace(save, base=standing.number))):
        if any(getattr(standing, name) for name in changed):
            _keep(sheet, standing, cause=Outcome.OVERTAKEN)
        standing, changed = wanted, []
    if not changed:
        # Looked up, so that a repeat says it too: the first receipt may have been lost.
        unseen = sheet.kept_saves.filter(number__gt=save.base, number__lt=save.number)
        return Receipt(save, Outcome.SAVED, standing, unseen.values_list("number", flat=True).last())
    outcome = Outcome.LATE if save.number > standing.number else Outcome.OVERTAKEN
    _keep(sheet, wanted, cause=outcome)
    return Receipt(save, outcome, standing)


def _keep(sheet: Sheet, written: Written, *, cause: str) -> None:
    kept = KeptSave(sheet=sheet, cause=cause, **written._asdict())
    KeptSave.objects.bulk_create([kept], ignore_conflicts=True)
    # The first few and the last are what an organiser needs, and a stuck page must not fill the disk.
    of_this_cause = list(sheet.kept_saves.filter(cause=cause).values_list("pk", flat=True))
    KeptSave.objects.filter(pk__in=of_this_cause[_KEPT_PER_SHEET - 1 : -1]).delete()
