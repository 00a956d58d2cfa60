"""What differs between two texts, or two revisions, word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from diff_match_patch import diff_match_patch
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from curation.content import CONTENT_FIELDS, Content, Symbol
from curation.models import AnswerType
from curation.models.campaign import label_of

FIELD_LABELS = {
    "title": _("Title"),
    "statement": _("Statement"),
    "solution": _("Solution"),
    "answer": _("Answer"),
    "answer_type": _("Answer type"),
    "choices": _("Choices"),
    "tolerance": _("Tolerance"),
    "target": _("Target quantity"),
    "target_unit": _("Unit of the answer"),
    "symbols": _("Symbols"),
    "accepted": _("Other accepted answers"),
    "aliases": _("Aliases"),
    "domain": _("Domain"),
    "difficulty": _("Difficulty"),
    "tags": _("Tags"),
    "source": _("Source"),
    "coauthors": _("Co-authors"),
    "licence": _("Licence"),
    "is_declared_original": _("Originality"),
}

# A LaTeX command, a word or a number is one unit. So is each Chinese character.
_UNIT = re.compile(r"\\?[A-Za-zÀ-ž]+|\d+(?:\.\d+)?|.", re.DOTALL)


@dataclass(frozen=True)
class Change:
    field: str
    old: str
    new: str

    @property
    def label(self) -> str:
        return str(FIELD_LABELS[self.field])

    @property
    def html(self) -> SafeString:
        return diff_text(self.old, self.new)


def diff_text(old: str, new: str) -> SafeString:
    """Both texts as one, with `del` and `ins`. Where they share little, the pieces are coarser."""
    return _marked(_pieces(old, new), {-1: "<del>{}</del>", 0: "{}", 1: "<ins>{}</ins>"})


def diff_sides(left: str, right: str) -> tuple[SafeString, SafeString]:
    """Each text whole, with what the other lacks marked."""
    pieces = _pieces(left, right)
    marked = "<mark>{}</mark>"
    return _marked(pieces, {-1: marked, 0: "{}", 1: ""}), _marked(pieces, {-1: "", 0: "{}", 1: marked})


def _pieces(old: str, new: str) -> list[tuple[int, str]]:
    # The library compares characters, so each distinct unit is spelled as one.
    letters: dict[str, str] = {}
    old_letters, new_letters = (
        "".join(letters.setdefault(unit, chr(0x10000 + len(letters))) for unit in _UNIT.findall(text))
        for text in (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"))
    )
    differ = diff_match_patch()
    differ.Diff_Timeout = 0.1
    pieces = differ.diff_main(old_letters, new_letters, checklines=False)
    differ.diff_cleanupSemantic(pieces)
    units = {ord(letter): unit for unit, letter in letters.items()}
    return [(side, piece.translate(units)) for side, piece in pieces]


def _marked(pieces: list[tuple[int, str]], markup: dict[int, str]) -> SafeString:
    return mark_safe("".join(markup[side].format(escape(piece)) for side, piece in pieces))


def changes_between(old: Content, new: Content) -> list[Change]:
    return [Change(name, _as_text(old, name), _as_text(new, name)) for name in changed_fields(old, new)]


def changed_fields(old: Content, new: Content) -> Iterator[str]:
    return (name for name in CONTENT_FIELDS if getattr(old, name) != getattr(new, name))


def _as_text(content: Content, field: str) -> str:
    value = getattr(content, field)
    match field:
        case "symbols":
            return "\n".join(_symbol_as_text(symbol) for symbol in value)
        case "aliases":
            return "\n".join(f"{written} → {meant}" for written, meant in value)
        case "choices":
            return "\n".join(f"({letter}) {text}" for letter, text in content.lettered_choices)
        case "accepted" | "tags":
            return "\n".join(value)
        case "tolerance":
            return content.tolerance_text
    return choice_label(field, value)


def choice_label(field: str, value: str) -> str:
    """How a value that is picked from a list is shown. Any other text is left as it is."""
    if field == "answer_type" and value in AnswerType.values:
        return str(AnswerType(value).label)
    return label_of(value) if field in ("domain", "difficulty") else value


def _symbol_as_text(symbol: Symbol) -> str:
    return " · ".join(part for part in (symbol.name, symbol.meaning, symbol.unit, symbol.range) if part)
