"""The bank's actions, and translations."""

import pytest
from django.core.exceptions import PermissionDenied

from curation.access import grant, visible_problems
from curation.content import Content
from curation.models import Access, Problem, State
from plumbing.errors import Refused
from review import bank, translations
from review.models import Translation
from review.translation_checks import differences
from review.translations import Text, TranslationConflict
from tests.factories import drain, make_problem
from tests.review.factories import NEAR_MISS, RIGHT, answered, edit, flag, holders, make_reviewer

pytestmark = pytest.mark.django_db

ORIGINAL = r"A ball falls through a height $h$ under gravity $g$. Find its speed $v$."
CHINESE = Text(r"小球在重力加速度 \(g\) 下下落高度 $h$。求速度 $v$。", (), r"由能量守恒，$v = \sqrt{2gh}$。")


def states():
    return list(Problem.objects.order_by("pk").values_list("state", flat=True))


def test_finalizing_holds_back_doubted_problems_and_passes_over_the_rest(organiser, reviewer):
    make_problem()
    flagged = make_problem()
    make_problem(State.SUBMITTED)
    flag(flagged)
    with pytest.raises(PermissionDenied):
        bank.finalize(Problem.objects.all(), by=reviewer)
    assert bank.finalize(Problem.objects.all(), by=organiser) == bank.Tally(1, 1, [flagged])
    assert states() == ["finalized", "approved", "submitted"]
    assert bank.finalize(Problem.objects.all(), by=organiser, despite_findings=True) == bank.Tally(1, 2)
    assert flagged.events.get(kind="finalized").comment == "Despite open findings."


def test_too_many_at_once_changes_nothing(organiser, monkeypatch):
    monkeypatch.setattr(bank, "MAX_AT_ONCE", 1)
    make_problem(), make_problem()
    with pytest.raises(Refused, match="at most 1 "):
        bank.finalize(Problem.objects.all(), by=organiser)
    assert states() == ["approved"] * 2


def test_reopening_needs_a_reason_and_finds_a_reviewer(organiser, reviewer):
    problem = make_problem(State.FINALIZED)
    with pytest.raises(Refused, match="reason"):
        bank.reopen(Problem.objects.all(), by=organiser, comment=" ")
    assert [bank.reopen(Problem.objects.all(), by=organiser, comment="Sign?").changed for _ in range(2)] == [
        1,
        0,
    ]
    drain()
    assert (states(), holders(problem)) == (["in_review"], {reviewer})


def test_readiness(organiser):
    problem, bare = make_problem(), make_problem()
    answered(problem, RIGHT, NEAR_MISS, "", r"\frac{")
    flag(problem)
    ready = bank.readiness_of([problem.pk, bare.pk])
    found = ready[problem.pk]
    assert (found.compliance.readable, found.compliance.total) == (2, 4)
    assert (found.exam_feedback, found.awaiting_ruling, found.errors) == (1, 2, 0)
    assert ready[bare.pk].compliance is None


@pytest.fixture
def translation(organiser, reviewer):
    make_problem(statement=ORIGINAL)
    for expected in (1, 0):
        assert (
            translations.request_translations(Problem.objects.all(), "zh-hans", by=organiser).changed
            == expected
        )
    wanted = Translation.objects.get()
    translations.set_translator(wanted, reviewer, by=reviewer)
    return wanted


def saved(by, text=CHINESE, **options):
    translation = Translation.objects.get()
    options = {
        "version": translation.version,
        "source": translation.problem.revision,
        "is_done": True,
    } | options
    translations.save_translation(translation, text, by=by, **options)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("$a + b$ and $c$", r"\(c\) 与 $$a+b$$", []),
        ("$a+b$", "$a-b$", [(["a+b"], ["a-b"], False)]),
        ("It takes 12 s.", "用时 21 秒。", [(["12"], ["21"], False)]),
        (f"See ![it](image:{'a' * 64})", "见图", [([], [], True)]),
    ],
)
def test_differences(before, after, expected):
    found = differences(Content(statement=before), Content(statement=after))
    assert [(each.lost, each.added, each.has_other_figures) for each in found] == expected


def test_swapped_choices_are_noticed():
    assert len(differences(Content(choices=("$a$", "$b$")), Content(choices=("$b$", "$a$")))) == 2


def test_a_translation_is_done_only_when_whole_and_faithful(translation, reviewer):
    unfaithful = Text("求 $v$。", (), CHINESE.solution)
    for text, message in [(unfaithful, "formulas"), (Text(CHINESE.statement, (), ""), "every part")]:
        with pytest.raises(Refused, match=message):
            saved(reviewer, text)
    assert Translation.objects.get().status == "wanted"
    saved(reviewer, unfaithful, is_done=False)
    assert not translations.finished(Problem.objects.all()).exists()
    saved(reviewer, unfaithful, despite_differences=True)
    assert translations.finished(Problem.objects.all()).exists()


def test_a_save_from_an_outdated_page_overwrites_nothing(translation, reviewer, organiser):
    saved(organiser)
    with pytest.raises(TranslationConflict):
        saved(reviewer, Text("别的", (), ""), version=0, is_done=False)
    assert Text.of(Translation.objects.get()) == CHINESE


def test_a_translation_goes_stale_with_the_text_and_not_with_the_key(translation, reviewer, organiser):
    problem, read = translation.problem, translation.source
    saved(reviewer)
    edit(problem, organiser, accepted=("g+h",))
    assert Translation.objects.get().status == "done"
    edit(problem, organiser, statement=f"{ORIGINAL} Neglect drag.")
    assert Translation.objects.get().status == "stale"
    assert any("stale" in each.message for each in reviewer.notifications.all())
    assert not translations.finished(Problem.objects.all()).exists()
    with pytest.raises(Refused, match="original was edited"):
        saved(reviewer, source=read)
    edit(problem, organiser, statement=ORIGINAL)
    assert Translation.objects.get().status == "done"


def test_who_may_translate(translation, reviewer, organiser):
    other, sitter = make_reviewer(), make_reviewer()
    grant(sitter, translation.problem, Access.Reason.EXAM)
    with pytest.raises(Refused, match="Someone else"):
        translations.set_translator(translation, other, by=other)
    with pytest.raises(PermissionDenied):
        translations.set_translator(translation, None, by=other)
    with pytest.raises(PermissionDenied):
        saved(other)
    with pytest.raises(Refused, match="exam"):
        translations.set_translator(translation, sitter, by=organiser)
    translations.set_translator(translation, None, by=reviewer)
    assert not visible_problems(reviewer).exists()
    assert not translations.free_translations(sitter).exists()


def test_adopting_a_translation_asks_for_review_again(translation, reviewer, organiser):
    with pytest.raises(Refused, match="finished"):
        translations.adopt(translation, by=organiser)
    saved(reviewer)
    translations.adopt(translation, by=organiser)
    drain()
    problem = Problem.objects.get()
    assert (problem.state, problem.revision.statement) == (State.IN_REVIEW, CHINESE.statement)
    assert Translation.objects.get().status == "done"


def test_an_organiser_can_undo_a_rejection(organiser, reviewer):
    problem = make_problem(State.REJECTED)
    assert bank.reopen(Problem.objects.all(), by=organiser, comment="By mistake.").changed == 1
    drain()
    assert (states(), holders(problem)) == (["in_review"], {reviewer})
    assert Problem.objects.get().round_began_at > problem.round_began_at


def test_a_translator_does_not_see_a_problem_of_their_exam_listed(organiser, reviewer, client_of):
    problem = make_problem(title="A secret title")
    translations.request_translations(Problem.objects.all(), "zh-hans", by=organiser)
    translations.set_translator(Translation.objects.get(), reviewer, by=organiser)
    assert "A secret title" in client_of(reviewer).get("/translations/").text
    grant(reviewer, problem, Access.Reason.EXAM)
    assert "A secret title" not in client_of(reviewer).get("/translations/").text
