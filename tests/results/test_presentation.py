import io
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from plumbing.tables import read_table
from results.formats.splits import Family, deal
from results.presentation import charts
from results.presentation.latex import to_latex
from results.presentation.table import Column, Link, Table
from scoring.statistics import Estimate

HOSTILE = '=1+1 </text><script>"\\input{x} 100% a_b & $#~^\n\0[模型]'
TABLE = Table(
    [Column("name", "Solver", "text"), Column("eed", "EED", "estimate"), Column("lead", "Lead, %", "signed")],
    [[Link(HOSTILE, "solver=1"), Estimate(46.66667, 1, 44.5, 48.84, 2), -3.21], ["[b]", Estimate(), -0.01]],
)


def test_csv_has_every_part_of_an_estimate_and_no_formula():
    written = TABLE.to_csv()
    first = next(read_table(io.BytesIO(written), name="table.csv")).values
    assert first == {"name": HOSTILE, "lead": "-3.21"} | {
        "eed": "46.6667",
        "eed_se": "1",
        "eed_low": "44.5",
        "eed_high": "48.84",
        "eed_se_sheets": "2",
    }
    assert not re.search(rb'\n"?=', written)


def test_names_stay_text_in_latex():
    lines = to_latex(TABLE, caption="50% & more", label="x").splitlines()
    assert r"\caption{50\% \& more}" in lines
    assert lines[10] == (
        r'=1+1 \textless{}/text\textgreater{}\textless{}script\textgreater{}"\textbackslash{}input\{x\} '
        r"100\% a\_b \& \$\#\textasciitilde{}\textasciicircum{}  {[}模型] "
        r"& 46.7 {\scriptsize [44.5, 48.8]} & $-$3.2 \\"
    )
    assert lines[11] == r"{[}b] & -- & +0.0 \\"


def test_a_name_takes_one_line_in_the_terminal():
    assert len(TABLE.to_text().splitlines()) == 3


@pytest.mark.parametrize("value", [0, -12.5, 100, 1e-9])
def test_every_figure_is_well_formed_and_finite(value):
    series = [(HOSTILE, [value, None, value])]
    figures = [
        charts.intervals(
            [(HOSTILE, [Estimate(value, 0, value, value), Estimate()])], ["a", HOSTILE], HOSTILE
        ),
        charts.shares([(HOSTILE, [1, 0]), ("none", [0, 0])], ["a", HOSTILE], HOSTILE),
        charts.columns(["a", "b", HOSTILE], series, HOSTILE),
        charts.radar(["a", "b", HOSTILE], series, HOSTILE),
        charts.curves([(HOSTILE, [(1, value)])], [1, 2], ("k", HOSTILE), logarithmic=True),
        charts.labelled_points([(HOSTILE, 10, value), ("free", 0, 5)], ("k", HOSTILE)),
    ]
    for figure in figures:
        for svg in (figure.inline(HOSTILE), figure.standalone(HOSTILE)):
            assert not any("script" in element.tag for element in ElementTree.fromstring(svg).iter())
            assert not re.search(r"\b(nan|inf)\b", svg)


def test_a_dot_stands_at_its_value():
    svg = ElementTree.fromstring(charts.intervals([("m", [Estimate(40, 1, 20, 50)])], ["EED"], "").inline(""))
    ticks = {text.text: text.get("x") for text in svg.findall("{*}text")}
    assert svg.find("{*}circle").get("cx") == ticks["40"]


def test_there_is_no_figure_without_data():
    assert charts.intervals([("m", [Estimate()])], ["EED"], "") is None
    assert charts.radar(["a", "b", "c"], [("m", [None] * 3)], "") is None


def test_splits_divide_every_stratum_alike():
    strata = {(domain, level): 7 + 9 * domain + level for domain in range(6) for level in range(3)}
    questions = [
        Family(str(d), str(v), f"{d}/{v}/{n}") for (d, v), size in strata.items() for n in range(size)
    ]
    percentages = {"public": 20, "questions": 55, "private": 25}
    dealt = deal(questions, percentages, "seed")
    assert dealt == deal(reversed(questions), percentages, "seed") != deal(questions, percentages, "other")
    for split, percent in percentages.items():
        assert Counter(dealt.values())[split] == pytest.approx(len(questions) * percent / 100, abs=1)
        for (domain, level), size in strata.items():
            found = sum(
                dealt[Family(str(domain), str(level), f"{domain}/{level}/{n}")] == split for n in range(size)
            )
            assert found == pytest.approx(size * percent / 100, abs=1.5)


def test_a_split_with_no_share_gets_nothing():
    dealt = deal(
        [Family("", "", str(n)) for n in range(99)], {"public": 0, "questions": 1, "private": 99}, ""
    )
    assert Counter(dealt.values()) == {"private": 98, "questions": 1}
