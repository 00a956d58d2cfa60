import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plumbing.markup import render_latex, render_markdown
from plumbing.mathspans import math_spans

DIGEST = "a" * 64


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$a_1*b_2*c$ and \(x\)", [("a_1*b_2*c", False), ("x", False)]),
        ("so $$a\n\n- b$$ then \\[c\\]", [("a\n\n- b", True), ("c", True)]),
        (r"\begin{align}a&=b\\[2pt]c\end{align}", [(r"\begin{align}a&=b\\[2pt]c\end{align}", True)]),
        (r"costs \$5 or `$x$`, $y$", [("y", False)]),
        ("a stray $ here\n\nand $x$", [("x", False)]),
        (r"$a$$b$ \( never closed", [("a", False), ("b", False)]),
    ],
)
def test_formulas_are_found(text, formulas):
    assert [(span.latex, span.display) for span in math_spans(text)] == formulas


def test_markdown_leaves_formulas_alone():
    assert render_markdown("*so* $a*b*c<d$") == '<p><em>so</em> <span class="math">a*b*c&lt;d</span></p>\n'


def test_only_stored_images_are_shown():
    html = render_markdown(
        f"![one](image:{DIGEST}) ![two](http://example.org/a.png)", image_url=lambda d: f"/i/{d}"
    )
    assert html == f'<p><img src="/i/{DIGEST}" alt="one"> [two]</p>\n'


PIECES = [
    "<script>",
    "<img src=x onerror=a>",
    "[a](javascript:b)",
    '"',
    "$",
    "$$",
    "`",
    "![",
    "](",
    ")",
    "&#xe000;",
]
PIECES += [
    "0",
    "&#xe001;",
    "\ue000",
    "\ud800",
    "\0",
    "\n",
    r"\(",
    r"\)",
    "[",
    "http://example.org/",
    " onclick=a ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_text_stays_text(text):
    for html in (render_markdown(text), render_latex(text)):
        for tag in re.findall("<[^>]*>", html):
            assert re.match(r"</?(p|span|code|pre|a|br)\b", tag)
            assert set(re.findall(r'(\w+)="[^"]*"', tag)) <= {"class", "href", "rel"}
            assert 'href="javascript' not in tag


def test_a_models_bare_box_is_a_formula_and_an_empty_or_unclosed_one_is_text():
    html = render_markdown(r"Use \boxed{}. So \boxed{\frac{a}{b}\}} it is, not \boxed{c or $d$")
    box, letter = r'<span class="math">\boxed{\frac{a}{b}\}}</span>', '<span class="math">d</span>'
    assert html.strip() == rf"<p>Use \boxed{{}}. So {box} it is, not \boxed{{c or {letter}</p>"
