"""The figures on the organiser's dashboard, each in a fixed number of queries."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Avg, Count, F, Min, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.models import User
from curation.models import BANK_STATES, REVIEW_STATES, Campaign, Problem, State
from curation.models.campaign import label_of
from review.models import Assignment
from review.staffing import roster

RECENT_DAYS = 30
_MOST_DOMAINS = 30
_WAITS = [(1, _("Under a day")), (3, _("1 to 3 days")), (7, _("3 to 7 days")), (None, _("Over a week"))]


@dataclass
class Bar:
    label: StrOrPromise
    count: int
    # Of the longest bar beside it, from 0 to 100.
    length: int = 0
    key: str = ""


@dataclass
class Cell:
    domain: str
    difficulty: str | None
    in_bank: int
    under_review: int


@dataclass
class Load:
    user: User
    domains: list[str]
    capacity: int
    load: int
    oldest: datetime | None
    done: int
    expired: int
    mean_hours: float | None


class Census:
    """Every problem, counted by state, domain and difficulty."""

    def __init__(self) -> None:
        self.rows = list(
            Problem.objects.values_list("state", "domain", "difficulty").annotate(count=Count("*"))
        )
        self.by_state: Counter[str] = Counter()
        for state, _domain, _difficulty, count in self.rows:
            self.by_state[state] += count

    def funnel(self) -> list[Bar]:
        return _scaled([Bar(state.label, self.by_state[state], key=state.value) for state in State])

    def coverage(self, campaign: Campaign) -> dict[str, list]:
        """A row for each domain, with a cell for each difficulty and one for all."""
        bank: Counter[tuple[str, str | None]] = Counter()
        coming: Counter[tuple[str, str | None]] = Counter()
        for state, domain, difficulty, count in self.rows:
            if state in (*BANK_STATES, *REVIEW_STATES):
                (bank if state in BANK_STATES else coming).update(
                    {(domain, difficulty): count, (domain, None): count}
                )
        seen = [pair for pair, _count in (bank + coming).most_common()]
        domains = list(dict.fromkeys([*campaign.domains, *(domain for domain, _level in seen)]))
        levels = list(
            dict.fromkeys([*campaign.difficulties, *(level for _domain, level in seen if level is not None)])
        )
        # An import can bring any number of names of its own.
        domains, levels = (
            domains[: max(_MOST_DOMAINS, len(campaign.domains))],
            levels[: len(campaign.difficulties) + 3],
        )
        rows = [
            (
                label_of(domain),
                [
                    Cell(domain, level, bank[domain, level], coming[domain, level])
                    for level in [*levels, None]
                ],
            )
            for domain in domains
        ]
        return {"levels": [label_of(level) for level in levels], "rows": rows}


def waiting_times() -> tuple[list[Bar], datetime | None]:
    """How long the problems under review have waited, and since when the longest has."""
    now = timezone.now()
    within = {
        f"within_{days}": Count("pk", filter=days and Q(round_began_at__gt=now - timedelta(days=days)))
        for days, _label in _WAITS
    }
    found = Problem.objects.filter(state__in=REVIEW_STATES).aggregate(oldest=Min("round_began_at"), **within)
    totals = [0, *(found[name] for name in within)]
    bars = [Bar(label, totals[place + 1] - totals[place]) for place, (_days, label) in enumerate(_WAITS)]
    return _scaled(bars), found["oldest"]


def loads() -> list[Load]:
    """The busiest reviewer first. Finished and expired claims are those of the last `RECENT_DAYS`."""
    status = Assignment.Status
    is_recent = Q(ended_at__gte=timezone.now() - timedelta(days=RECENT_DAYS))
    rows = (
        Assignment.objects.to_read()
        .filter(Q(status=status.OPEN) | is_recent)
        .values("reviewer")
        .annotate(
            oldest=Min("assigned_at", filter=Q(status=status.OPEN)),
            done=Count("pk", filter=Q(status=status.DONE)),
            expired=Count("pk", filter=Q(status=status.EXPIRED)),
            mean=Avg(F("ended_at") - F("assigned_at"), filter=Q(status=status.DONE)),
        )
    )
    by_person: dict[int, Any] = {row["reviewer"]: row for row in rows}
    found = []
    for each in roster():
        row = by_person.get(each.user.pk) or {"oldest": None, "done": 0, "expired": 0, "mean": None}
        hours = None if row["mean"] is None else row["mean"].total_seconds() / 3600
        domains = [label_of(domain) for domain in each.domains]
        found.append(
            Load(
                each.user,
                domains,
                each.capacity,
                each.load,
                row["oldest"],
                row["done"],
                row["expired"],
                hours,
            )
        )
    return sorted(found, key=lambda each: (-each.load, str(each.user)))


def _scaled(bars: list[Bar]) -> list[Bar]:
    longest = max(bar.count for bar in bars) or 1
    for bar in bars:
        bar.length = round(100 * bar.count / longest)
    return bars
