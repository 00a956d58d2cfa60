import pytest
import sympy
import zss
from hypothesis import given
from hypothesis import strategies as st

from scoring import Edit, limits, score
from scoring.algebra import client
from scoring.algebra.conversion import Converter
from scoring.eed.tree_distance import UNIT, Distance, Tree
from scoring.nodes import Node
from scoring.notation.answers import read_answer

trees = st.recursive(
    st.sampled_from("abc").map(lambda label: Node("symbol", label)),
    lambda inner: st.builds(
        Node, st.just("call"), st.sampled_from("fg"), st.lists(inner, min_size=1, max_size=4).map(tuple)
    ),
    max_leaves=12,
)


def distance(a, b, *, discount=True):
    return Distance(Tree(a, discount=discount), Tree(b, discount=discount))


@given(trees, trees)
def test_without_the_discount_the_distance_is_that_of_zss(a, b):
    expected = zss.simple_distance(a, b, lambda node: node.args, lambda node: node.value, lambda x, y: x != y)
    assert distance(a, b, discount=False).cost == UNIT * expected


@given(trees, trees)
def test_the_edits_add_up_to_the_distance(a, b):
    found = distance(a, b)
    assert sum(step.cost for step in found.steps()) == found.cost <= distance(a, b, discount=False).cost
    assert distance(b, a).cost == found.cost


def test_a_large_subtree_is_discounted():
    leaf = Node("symbol", "a")
    ten_nodes = Node("call", "g", (Node("symbol", "b"),) * 9)
    assert distance(Node("call", "f", (leaf,)), Node("call", "f", (leaf, ten_nodes))).cost / UNIT == 8


def test_the_example_of_the_paper():
    result = score(r"2mg+4\frac{mv_0^2}{l}", "2mg+2mv_0^2/l")
    assert result.eed == pytest.approx(60 - 100 * 2 / 15)
    assert (result.distance, result.gold_size) == (2, 15)
    assert Edit("insert", "", "2", 1) in result.edits
    assert r"{\color{#d9480f}{2}} v_{0}^{2}" in result.gold_marked
    assert "color" not in result.answer_marked


@pytest.mark.parametrize(
    ("gold", "answer", "eed"),
    [
        ("a+b", "b+a", 100),
        ("abcd", "2abcd", 40),
        ("abcd", r"2abcd(\sin^2x+\cos^2x)", 40),
        ("abcd", "x", 0),
        (r"abc\,\Delta x", r"2abc\,\Delta x", 60 - 100 / 6),
        (r"5\,\text{m}", r"6\,\text{m}", 0),
        ("abcd", "(", 0),
    ],
)
def test_eed(gold, answer, eed):
    assert score(gold, answer).eed == pytest.approx(eed)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (r"v>\sqrt{5gR}", r"v\ge\sqrt{5gR}"),
        ("pV=nRT", "pV=2nRT"),
        (r"(a+b,\ cd)", r"(a+b,\ 2cd)"),
        (r"q\vec v\times\vec B", r"2q\vec v\times\vec B"),
        (r"a\pm bc", r"a\pm 2bc"),
        (r"a\int_0^1e^{-t^2}dt", r"2a\int_0^1e^{-t^2}dt"),
    ],
)
def test_every_kind_of_answer_earns_partial_credit(gold, answer):
    result = score(gold, answer)
    assert 30 < result.eed < 60
    assert "unsimplified" not in result.reason


def test_the_verdict_alone_has_no_eed():
    assert score("a", "a", eed=False).eed is None


def test_past_the_step_budget_the_tree_is_unsimplified_and_the_reason_says_so(monkeypatch):
    monkeypatch.setattr(limits, "SIMPLIFY_STEPS", 300)
    result = score("p_1", r"q_1(\sin^2y+\cos^2y)")
    assert "The answer could not be simplified within the budget" in result.reason
    assert "clock" not in result.reason
    assert r"\sin" in result.answer_marked


def test_both_sides_share_one_budget(monkeypatch):
    monkeypatch.setattr(limits, "PAIR_SIMPLIFY_STEPS", 50_000)
    assert "unsimplified" not in score("p_4", r"q_4(\sin^2y+\cos^2y)").reason
    assert "The answer could not be simplified" in score("p_4+r_4", r"q_4(\sin^2y+\cos^2y)").reason


def test_the_clock_is_a_backstop_that_owns_up():
    takes_no_counted_step = r"\frac{e^{10^6x}-1}{e^x-1}"
    assert "The clock cut it short." in score("p_2", takes_no_counted_step).reason
    assert score("p_3q_3r_3s_3", "2p_3q_3r_3s_3").eed == 40


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{a^2-b^2}{2a+2b}\sqrt{\frac{8gr}{5}}",
        r"\frac{1+\tan^2(2x)}{\sin x}\cos^2(2x)",
        r"R\left(\frac{1}{\sqrt{k(1+q)-q}}-1\right)\exp(-\ln2-t)",
    ],
)
def test_the_childs_shortcuts_leave_what_simplify_returns(text):
    node, converter = read_answer(text).statement.value, Converter()
    positive, originals = sympy.posify(converter.to_sympy(node))
    expected = converter.from_sympy(sympy.simplify(positive).subs(originals))
    assert client.ask("simplified", limits.SIMPLIFY_STEPS, node).found[-1] == expected
