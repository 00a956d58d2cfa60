"""Planning the papers of an exam, saying what stands in the way, and storing them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.models import User
from curation.models import Access
from humanbaseline.dealing import deal
from humanbaseline.models import Exam, Sheet, Sitting
from humanbaseline.pool import Pool, problems_seen
from plumbing.errors import Refused

_OBSTACLES_LISTED = 10


@dataclass
class Plan:
    exam: Exam
    pool: Pool
    # By sitting.
    seen: dict[int, set[int]] = field(default_factory=dict)
    takers: dict[int, int] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)

    @cached_property
    def papers(self) -> dict[int, list[int]]:
        if self.obstacles:
            raise Refused(" ".join(self.obstacles))
        domains = {candidate.problem: candidate.domain for candidate in self.pool.candidates}
        earlier = self.exam.problems.annotate(count=Count("sheets")).values_list("problem", "count")
        return deal(
            self.seen, domains, size=self.exam.paper_size, seed=self.exam.seed, already_dealt=dict(earlier)
        )

    @cached_property
    def _counts(self) -> list[int]:
        """How often each problem of the pool is dealt."""
        if not any(self.seen.values()):
            problems = len(self.pool.candidates)
            least, remainder = divmod(len(self.seen) * self.exam.paper_size, problems)
            return [least + 1] * remainder + [least] * (problems - remainder)
        dealt = Counter(problem for paper in self.papers.values() for problem in paper)
        return [dealt[candidate.problem] for candidate in self.pool.candidates]

    @property
    def times_dealt(self) -> tuple[int, int]:
        return min(self._counts), max(self._counts)

    @property
    def notes(self) -> list[str]:
        """What does not stop the exam, but its organiser should know."""
        counts = [1] if self.obstacles else self._counts
        pool = self.pool
        tallies = {
            _("Left out of the pool, as they have no reference answer: %(count)s."): pool.without_reference,
            _("Left out of the pool, as they repeat another problem: %(count)s."): pool.repeats,
            _("Problems of the pool that will be dealt to nobody: %(count)s."): counts.count(0),
        }
        notes = [message % {"count": count} for message, count in tallies.items() if count]
        if max(counts) - min(counts) > 1:
            notes.append(_("Takers have seen some problems too often for all to be dealt equally."))
        return notes


def plan_papers(exam: Exam, pool: Pool, sittings: QuerySet[Sitting]) -> Plan:
    plan = Plan(exam, pool)
    people = User.objects.filter(pk__in=sittings.values("user"))
    seen = problems_seen(people, pool.candidates)
    sizes = {"size": exam.paper_size, "pool": len(pool.candidates)}
    hindered = []
    for pk, user, email, is_organiser in sittings.values_list(
        "pk", "user", "user__email", "user__is_organiser"
    ):
        plan.seen[pk], plan.takers[pk] = seen[user], user
        if is_organiser:
            hindered.append(_("%(person)s is an organiser, and so sees every problem.") % {"person": email})
        elif len(pool.candidates) - len(seen[user]) < exam.paper_size <= len(pool.candidates):
            message = _(
                "%(person)s has written, reviewed, translated or seen %(seen)s of the pool's "
                "%(pool)s problems, which leaves fewer than %(size)s."
            )
            hindered.append(message % (sizes | {"person": email, "seen": len(seen[user])}))
    if len(pool.candidates) < exam.paper_size:
        plan.obstacles.append(_("A paper needs %(size)s problems, and the pool has %(pool)s.") % sizes)
    if not plan.seen:
        plan.obstacles.append(_("The exam has no takers yet."))
    if exam.is_draft and exam.closes_at <= timezone.now():
        plan.obstacles.append(_("The window has already closed."))
    plan.obstacles += sorted(hindered)[:_OBSTACLES_LISTED]
    if (more := len(hindered) - _OBSTACLES_LISTED) > 0:
        message = ngettext(
            "%(count)s more taker cannot be dealt a paper.",
            "%(count)s more takers cannot be dealt a paper.",
            more,
        )
        plan.obstacles.append(message % {"count": more})
    return plan


def deal_papers(exam: Exam, pool: Pool, sittings: QuerySet[Sitting]) -> None:
    """Inside a transaction that has locked the exam and pinned the pool."""
    # Or two exams that open at once could give one person the same problem.
    people = User.objects.filter(pk__in=sittings.values("user")).order_by("pk")
    list(people.select_for_update(no_key=True).values_list("pk"))
    plan = plan_papers(exam, pool, sittings)
    pins = dict(exam.problems.values_list("problem", "pk"))
    sheets, accesses = [], []
    for sitting, paper in plan.papers.items():
        for position, problem in enumerate(paper, start=1):
            sheets.append(Sheet(sitting_id=sitting, position=position, exam_problem_id=pins[problem]))
            # While this stands, no other role of the taker's opens the problem.
            accesses.append(
                Access(user_id=plan.takers[sitting], problem_id=problem, reason=Access.Reason.EXAM)
            )
    Sheet.objects.bulk_create(sheets, batch_size=1000)
    Access.objects.bulk_create(accesses, batch_size=1000)
