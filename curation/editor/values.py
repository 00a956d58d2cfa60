"""Between a problem and what stands in the editor's fields: a text for each, or rows of texts."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.http import QueryDict
from django.utils.translation import gettext as _

from curation.authorship import Credit
from curation.content import CONTENT_FIELDS, Content, Symbol
from curation.models import AnswerType
from curation.numbers import read_number, spell_number
from plumbing.surrogates import storable

Values = dict[str, Any]

ROW_COLUMNS = {
    "choices": ("text",),
    "accepted": ("answer",),
    "aliases": ("written", "meant"),
    "symbols": ("name", "meaning", "unit", "low", "high"),
}
CREDIT_FIELDS = ("coauthors", "is_declared_original", "licence")
# Credit has no revisions, so a page carries what it was when the page was opened.
OPENED_CREDIT = "credit_as_opened"

_SHOWN_ONLY_FOR = {"choices": AnswerType.CHOICE, "tolerance": AnswerType.NUMERIC}
_MANY_LINES = ("statement", "solution", "answer", "choices")
_TAG_SEPARATOR = re.compile(r"[,;，；、]")
_ADDRESS = re.compile(r"[^\s,;，；、<>]+")


def values_of(content: Content) -> Values:
    percent = None if content.tolerance is None else float(Decimal(repr(content.tolerance)) * 100)
    symbols = [
        [symbol.name, symbol.meaning, symbol.unit, spell_number(symbol.low), spell_number(symbol.high)]
        for symbol in content.symbols
    ]
    values = content.to_dict() | {
        "choices": [[choice] for choice in content.choices],
        "accepted": [[answer] for answer in content.accepted],
        "symbols": symbols,
        "tolerance": spell_number(percent),
        "tags": ", ".join(content.tags),
    }
    return {name: _tidied(name, value) for name, value in values.items()}


def credit_values(credit: Credit) -> Values:
    values = {
        "coauthors": ", ".join(credit.coauthors),
        "is_declared_original": "on" if credit.is_declared_original else "",
        "licence": credit.licence,
    }
    return values | {OPENED_CREDIT: urlencode(values)}


def opened_credit(values: Values) -> Values:
    """The credit's fields before anything was typed. None of them for someone who cannot set it."""
    opened = dict(parse_qsl(values.get(OPENED_CREDIT, "")))
    return {name: opened.get(name, "") for name in CREDIT_FIELDS if name in values}


def posted_values(posted: QueryDict, *, with_credit: bool) -> Values:
    values: Values = {}
    for name in (*CONTENT_FIELDS, *((*CREDIT_FIELDS, OPENED_CREDIT) if with_credit else ())):
        if name in ROW_COLUMNS:
            columns = [posted.getlist(f"{name}.{column}") for column in ROW_COLUMNS[name]]
            values[name] = _tidied(name, list(zip(*columns, strict=False)))
        else:
            values[name] = _tidied(name, posted.get(name, ""))
    return values


def content_from(values: Mapping[str, Any], base: Content) -> tuple[Content, dict[str, str]]:
    """`base` with what was changed, and a message for each field that cannot be read.

    A field that was not touched keeps its stored value exactly, whatever a browser does to line ends.
    """
    shown = values_of(base)
    changes, faults = {}, {}
    for name in CONTENT_FIELDS:
        if name in _SHOWN_ONLY_FOR and values["answer_type"] != _SHOWN_ONLY_FOR[name]:
            if values["answer_type"] != base.answer_type:
                changes[name] = getattr(Content(), name)
        elif values[name] != shown[name]:
            try:
                changes[name] = _read(name, values[name])
            except ValueError as error:
                faults[name] = str(error)
    return replace(base, **changes), faults


def credit_from(values: Mapping[str, Any]) -> Credit:
    words = _ADDRESS.findall(values["coauthors"])
    # Mail programs copy a person as "Name <address>".
    addresses = [word for word in words if "@" in word] if "<" in values["coauthors"] else words
    return Credit(tuple(addresses), bool(values["is_declared_original"]), values["licence"])


def _read(name: str, value: Any) -> Any:
    match name:
        case "choices" | "accepted":
            return tuple(row[0] for row in value)
        case "aliases":
            return tuple((_bare(written), _bare(meant)) for written, meant in value)
        case "symbols":
            return tuple(
                Symbol(_bare(symbol), meaning, unit, _number(low), _number(high))
                for symbol, meaning, unit, low, high in value
            )
        case "tags":
            return tuple(
                dict.fromkeys(filter(None, (" ".join(t.split()) for t in _TAG_SEPARATOR.split(value))))
            )
        case "tolerance":
            percent = _number(value.rstrip("%％"))
            return None if percent is None else float(Decimal(repr(percent)) / 100)
        case "answer_type" if value not in AnswerType.values:
            raise ValueError(_("Choose a type of answer."))
    return value


def _number(text: str) -> float | None:
    try:
        return read_number(text)
    except ValueError:
        raise ValueError(
            _("“%(text)s” is not a number, such as 0.5, 1e-3 or π/2.") % {"text": text[:40]}
        ) from None


def _bare(symbol: str) -> str:
    return symbol.strip("$ ")


def _tidied(name: str, value: Any) -> Any:
    """As it comes back from a browser, without outer spaces and empty rows."""
    if not isinstance(value, str):
        rows = ([_tidied(name, cell) for cell in row] for row in value)
        return [row for row in rows if any(row)]
    line_end = "\n" if name in _MANY_LINES else " "
    return re.sub(r"\r\n?|\n", line_end, storable(value)).strip()
