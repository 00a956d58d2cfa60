"""Respells accidents of transport, program code and informal typing as notation that the tokenizer knows.

Positions in the text stay as they were, or nearly.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from scoring.notation.unit_names import SIUNITX
from scoring.notation.vocabulary import MEANINGS

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NOTHING = "\u200b"
_SUBSCRIPTS = "合总浮拉阻安洛水液物排初末"  # typed on the line, as in F合
_ESCAPE_LETTERS = {"\f": "f", "\x08": "b", "\t": "t", "\r": "r"}


class _Repair(NamedTuple):
    signs: tuple[str, ...]  # one of these is in any text that matches, and is much quicker to look for
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]

    def respelled(self, match: re.Match[str]) -> str:
        text = self.replacement(match) if callable(self.replacement) else match.expand(self.replacement)
        return text.ljust(len(match[0]), _NOTHING)


def _unescaped(match: re.Match[str]) -> str:
    """JSON turns the backslash and first letter of \\frac, \\beta or \\theta into one control character."""
    command = "\\" + _ESCAPE_LETTERS[match[0][0]] + match[0][1:]
    return command if command in MEANINGS else match[0]


def _unit_as_word(match: re.Match[str]) -> str:
    return match[0] if match[0] in MEANINGS else " " + match[0].replace("\\", "")


_REPAIRS = [
    _Repair(tuple(_ESCAPE_LETTERS), r"[\f\x08\t\r][a-z]{2,}", _unescaped),
    _Repair(("**",), r"\A\s{0,9}\*\*|\*\*(?=\.?\s{0,9}\Z)", ""),
    _Repair(("quad",), r"\\q?quad ?\([0-9]{1,2}\)(?=\s{0,9}(?:\Z|\\\]|\$))", ""),  # an equation's number
    _Repair(("i.e.",), r"\bi\.e\.", " ie "),
    _Repair((".E", "c.m"), r"\b([KP])\.(E)\b\.?|\b(c)\.(m)\b\.?", r"\1\2\3\4"),
    _Repair((".",), r"\b(?:np|numpy|c?math|Math|sp|sympy|mpmath|torch|jnp)\.(?=[A-Za-z])", ""),
    _Repair(("'s", "’s"), r"(?<=[A-Za-z][a-z]{3})['’]s\b", ""),  # Gauss's law
    _Repair(("PI()",), r"PI\(\)", "π"),
    _Repair(("+-",), r"(?:\A|(?<==)|(?<== ))\+-|(?<= )\+-(?= )", "±"),
    _Repair(("nabla",), r"\\(?:vec|overrightarrow)(?:\{\\nabla\}| ?\\nabla\b)", r"\\nabla "),
    _Repair(("ot", "line"), r"(?<=[0-9.])\\(dot|overline) ?([0-9])", r"\\\1{\2}"),
    _Repair(("h-bar",), "h-bar", "ħ"),
    _Repair(("x", "X"), r"(?<=[0-9]) ?[xX] ?(?=10(?:\^|\*\*|[⁻⁰¹²³⁴-⁹]))", "×"),
    _Repair(
        ("{e", "{E", " E"),
        r"(?<=[0-9])(?:(?:\\,| )?\\(?:text|mathrm)\{[eE]([-+]?)\}| E(?=[-+][0-9]{2}))"
        r"(?:([-+]?[0-9]+)|\{([-+]?[0-9]+)\})",
        r"e\1\2\3",
    ),
    _Repair(("o",), r"(?<=[0-9])\^(?:\{o\}|o\b|\\(?:text|mathrm)\{o\}|\{\\(?:text|mathrm)\{o\}\})", "°"),
    _Repair(
        ("{A}",),
        r"\\(?:overset|stackrel)\{\\circ\}\{(?:A|\\(?:text|mathrm)\{A\})\}|\\mathring\{A\}",
        "Å",
    ),
    _Repair(("overset",), r"\\overset\{\\(?:rightharpoonup|rightarrow|to)\}", r"\\vec"),
    _Repair(("circ",), r"_(?:\{\\circ\}|\\circ\b)", "_{0}"),
    _Repair(("underline",), r"\\underline(?=\{(?!\\?[A-Za-z]\}|\\[A-Za-z]+\}))", r"\\boxed"),
    _Repair(("³√",), r"(?<![\w)}])³√", "∛"),
    _Repair((">",), r"\|([\w↑↓+-]{1,4})>(?=\s?(?:[-+)/]|\Z))", r"|\1⟩"),
    _Repair((r"\SI", r"\si{", r"\qty", r"\unit", r"\ohm"), SIUNITX, _unit_as_word),
    _Repair(('"',), r'\A\s*"([^"]*)"\s*\Z', r" \1"),
    _Repair(('"',), '(?<=[0-9])"', "″"),
    _Repair(tuple(_SUBSCRIPTS), rf"(?<=[A-Za-zα-ω])([{_SUBSCRIPTS}])(?![\u4e00-\u9fff])", r"_\1"),
    _Repair(("根号",), "根号下?", "√"),
    _Repair(("比",), "(?<=[0-9])比(?=[0-9])", ":"),
    _Repair(("于",), "大于或?等于|不小于", "≥"),
    _Repair(("于",), "小于或?等于|不大于", "≤"),
    _Repair(("于",), "大于", ">"),
    _Repair(("于",), "小于", "<"),
]
_BY_SIGN = [(sign, repair) for repair in _REPAIRS for sign in repair.signs]


def repaired(text: str) -> str:
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    if "\\\\" in text and re.search(r"\\\\[a-z]{2}", text) and "\\" not in text.replace("\\\\", ""):
        text = text.replace("\\\\", _NOTHING + "\\")  # escaped twice
    for repair in dict.fromkeys([repair for sign, repair in _BY_SIGN if sign in text]):
        text = re.sub(repair.pattern, repair.respelled, text)
    return text
