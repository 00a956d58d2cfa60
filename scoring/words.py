"""Grades answers that are not formulas: a choice of letters, or a short text."""

import re
import unicodedata

from scoring.errors import SeveralAnswers, Unreadable
from scoring.messages import gettext_noop as _

_MARKUP = re.compile(
    r"\\(?:text[a-z]*|math[a-z]+|boxed|mbox|displaystyle|left|right|rm|bf)\b|\\[][(),;:! ]|\\q?quad|[{}$*`~]"
)
_LEAD_IN = re.compile(
    r"^(?:(?:the|my|final|correct|answers?|options?|choices?|is|are|I choose|"
    r"正确|答案|选项|故|选择?|是|为)[\s:]*)+(?![a-z]{2})",
    re.IGNORECASE,
)
_LEAD_OUT = re.compile(r"(?:(?: (?:is|are)(?: the)? correct(?: answer| option)?)|选?项?(?:正确)?)[.。]?$")
_LETTER = r"[(\[]?([A-Za-z])[)\]]?"
_JOINED = re.compile(rf"{_LETTER}(?:(?:\s*(?:,|;|、|&|\band\b|和)\s*|\s+)+{_LETTER})*+\.?")
_EXPLAINED = re.compile(
    r"(?:\(([A-Za-z])\)|([A-Za-z])[).:]|"
    r"([A-Z])(?:,?(?= (?:because|since|as|not|[-–—(]))|,(?= ?[0-9])))\s*(\S.*)",
    re.DOTALL,
)
_ANOTHER_OPTION = re.compile(
    r"(?:^|\s)(?:\([A-Za-z]\)|[A-Z]\))|^(?:or|and)\b|\bor [A-Z]\b|^[A-Z]\.?$"
    r"|[,;] ?[A-J][.:] |[0-9].* and [A-J]\.?$|(?i:\b(?:wait|actually)\b)"
)
_ALTERNATIVES = re.compile(rf"{_LETTER},?\s*(?:\bor\b|/|或)\s*{_LETTER}(?![a-z])")


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", unicodedata.normalize("NFKC", text).replace("\0", " ")).split())


def read_choice(text: str) -> str:
    """The chosen letters in order, such as "B" or "A, D"."""
    plain = re.sub(r"\( ([A-Za-z]) \)", r"(\1)", _plain(text)[:500])
    plain = _LEAD_OUT.sub("", _LEAD_IN.sub("", plain), count=1)
    if _ALTERNATIVES.match(plain):
        raise SeveralAnswers(_("There are alternatives"), 0)
    if re.fullmatch(r"[A-J]{2,6}", plain):
        letters = list(plain)
    elif _JOINED.fullmatch(plain):
        letters = re.findall(r"\b[A-Za-z]\b", plain)
    elif explained := _EXPLAINED.fullmatch(plain):
        if _ANOTHER_OPTION.search(explained[4]):
            raise SeveralAnswers(_("More than one option is named"), 0)
        letters = [explained[1] or explained[2] or explained[3]]
    else:
        raise Unreadable(_("No option's letter is given"), 0)
    return ", ".join(sorted({letter.upper() for letter in letters}))


def read_text(text: str) -> str:
    """The text without markup, letter case, a leading article or closing punctuation."""
    plain = re.sub(r"^(?:the|an?) (?=\w\w)", "", _plain(text).casefold().strip("\"'“”‘’ ").rstrip(".。 "))
    if not plain:
        raise Unreadable(_("There is no text"), 0)
    return re.sub(r"(?<=[^\W\d]{2})-(?=[^\W\d]{2})", " ", plain)


def as_latex(plain: str) -> str:
    return r"\text{" + re.sub(r"[\\{}$%#&_^~]", " ", plain[:300]) + "}"
