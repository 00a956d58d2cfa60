from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from accounts.people import remove_person, set_roles
from curation.access import grant, revoke, visible_problems
from curation.authorship import Credit, store_credit
from curation.models import Access, State
from curation.states import move
from plumbing.errors import Refused
from review import claims
from review.models import Assignment
from review.needs import roster, unassigned_problems
from review.staffing import staff, sweep
from solvers.gate import waive
from tests.factories import drain, make_problem, make_user
from tests.review.factories import configure, decided, holders, make_reviewer, submitted
from tests.solvers.factories import make_model

pytestmark = pytest.mark.django_db


def expire_all():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    sweep()


def test_a_submission_is_assigned_shown_and_announced_but_keeps_its_state(reviewer):
    problem = submitted()
    problem.refresh_from_db()
    assert holders(problem) == {reviewer}
    assert list(visible_problems(reviewer)) == [problem]
    assert problem.state == State.SUBMITTED
    assert reviewer.notifications.get().path == f"/review/{problem.pk}/"
    sweep()
    assert Assignment.objects.count() == 1


def test_load_is_spread_evenly():
    reviewers = [make_reviewer() for _ in range(3)]
    for _ in range(7):
        submitted()
    assert sorted(each.assignments.count() for each in reviewers) == [2, 2, 3]


def test_reviewers_who_keep_an_empty_queue_take_turns():
    reviewers = [make_reviewer() for _ in range(2)]
    for _ in range(4):
        problem = submitted()
        decided(problem, *holders(problem))
    assert [each.decisions.count() for each in reviewers] == [2, 2]


def test_specialists_come_first_then_generalists_and_the_rest_waits():
    make_reviewer(domains=["modern"])
    generalist, specialist = make_reviewer(capacity=1), make_reviewer(domains=["optics"], capacity=1)
    first, second, third = (submitted(domain="optics") for _ in range(3))
    assert [holders(each) for each in (first, second, third)] == [{specialist}, {generalist}, set()]
    decided(first, specialist)
    sweep()
    assert holders(third) == {specialist}


def test_a_domain_that_nobody_covers_is_still_reviewed():
    make_reviewer(domains=["optics"], capacity=0)
    outsider = make_reviewer(domains=["modern"])
    assert holders(submitted(domain="optics")) == {outsider}


def test_never_to_an_author_or_coauthor(organiser):
    author, coauthor = make_reviewer(also=["contributor"]), make_reviewer(also=["contributor"])
    problem = make_problem(State.SUBMITTED, author=author)
    store_credit(problem, Credit((coauthor.email,)), by=author)
    drain()
    assert holders(problem) == set()
    for person in (author, coauthor):
        with pytest.raises(Refused, match="wrote"):
            claims.assign(problem, person, by=organiser)


def test_a_reviewer_who_becomes_a_coauthor_loses_the_problem(reviewer):
    problem = submitted()
    other = make_reviewer()
    grant(reviewer, problem, Access.Reason.AUTHOR)
    sweep()
    assert holders(problem) == {other}


def test_never_to_someone_who_has_it_in_an_unfinished_exam(organiser):
    sitter = make_reviewer(also=["taker"])
    problem = make_problem(State.APPROVED)
    grant(sitter, problem, Access.Reason.EXAM)
    move(problem, State.IN_REVIEW, by=organiser)
    drain()
    sweep()
    assert not visible_problems(sitter).exists()
    with pytest.raises(Refused, match="exam"):
        claims.assign(problem, sitter, by=organiser)
    revoke(sitter, problem, Access.Reason.EXAM)
    sweep()
    assert holders(problem) == {sitter}


def test_problems_wait_for_a_reviewer_who_joins_later_and_the_oldest_goes_first():
    older, newer = submitted(), submitted()
    assert unassigned_problems().count() == 2
    reviewer = make_reviewer(capacity=1)
    sweep()
    assert (holders(older), holders(newer)) == ({reviewer}, set())


def test_an_organiser_is_told_of_a_submission_only_when_no_reviewer_can_take_it(organiser):
    submitted()
    submitted(author=organiser)
    make_reviewer(capacity=1)
    submitted(), submitted()
    assert "no reviewer" in organiser.notifications.get().message


@pytest.mark.parametrize("leave", [lambda person, by: set_roles(person, [], by=by), remove_person])
def test_the_problems_of_someone_who_leaves_move_on(organiser, reviewer, leave):
    problem = submitted()
    other = make_reviewer()
    leave(reviewer, by=organiser)
    sweep()
    assert holders(problem) == {other}


def test_an_expired_claim_goes_to_someone_else(reviewer):
    problem = submitted()
    other = make_reviewer()
    expire_all()
    assert holders(problem) == {other}
    assert not visible_problems(reviewer).exists()
    assert "ended" in reviewer.notifications.latest("pk").message


def test_an_expired_claim_returns_to_the_only_reviewer(reviewer):
    problem = submitted()
    expire_all()
    assert list(problem.assignments.order_by("pk").values_list("status", flat=True)) == ["expired", "open"]
    assert visible_problems(reviewer).exists()


def test_claiming_starts_the_review_and_renews_the_time(reviewer):
    configure(claim_hours=5)
    problem = submitted()
    Assignment.objects.update(expires_at=timezone.now())
    for _ in range(2):
        assignment = claims.claim(problem, by=reviewer)
    assert problem.state == State.IN_REVIEW
    assert timedelta(hours=4.9) < assignment.expires_at - timezone.now() <= timedelta(hours=5)
    with pytest.raises(PermissionDenied):
        claims.claim(problem, by=make_reviewer())


def test_a_problem_that_was_handed_back_does_not_return(reviewer):
    problem = submitted()
    with pytest.raises(PermissionDenied):
        claims.release(problem.assignments.get(), by=make_user("contributor"))
    claims.release(problem.assignments.get(), by=reviewer)
    sweep()
    assert holders(problem) == set()
    assert not visible_problems(reviewer).exists()


def test_an_organiser_reassigns(organiser, reviewer):
    problem = submitted()
    former, other = problem.assignments.get(), make_reviewer(capacity=0)
    with pytest.raises(PermissionDenied):
        claims.assign(problem, other, by=reviewer)
    with pytest.raises(Refused, match="not a reviewer"):
        claims.assign(problem, make_user("taker"), by=organiser)
    for _ in range(2):
        claims.assign(problem, other, by=organiser, instead_of=former)
    sweep()
    assert holders(problem) == {other}
    with pytest.raises(Refused, match="not waiting"):
        claims.assign(make_problem(State.DRAFT), other, by=organiser)


def test_a_resubmission_goes_back_to_who_returned_it(reviewer):
    problem = submitted()
    decided(problem, reviewer, "return")
    submitted()
    make_reviewer()
    move(problem, State.SUBMITTED, by=problem.author)
    drain()
    assert holders(problem) == {reviewer}


def test_the_difficulty_gate_holds_up_assignment(organiser, reviewer):
    make_model("http://127.0.0.1:9/v1", is_gate=True)
    problem = submitted()
    sweep()
    assert holders(problem) == set()
    assert claims.next_for(organiser) is None
    waive(problem, by=organiser)
    drain()
    assert holders(problem) == {reviewer}


@pytest.mark.parametrize("role", ["reviewer", "organiser"])
def test_next_goes_round_the_queue(role):
    person = make_user(role)
    first, second, third = (submitted() for _ in range(3))
    following = [claims.next_for(person, after=each) for each in (None, first, second, third)]
    assert following == [first.pk, second.pk, third.pk, first.pk]


def test_two_workers_do_not_fill_the_same_place():
    reviewer = make_reviewer(capacity=1)
    first, second = make_problem(State.SUBMITTED), make_problem(State.SUBMITTED)
    one_workers, the_others = roster(), roster()
    staff(first, one_workers)
    staff(second, the_others)
    assert (holders(first), holders(second)) == ({reviewer}, set())
