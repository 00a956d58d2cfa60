"""What a problem says, apart from where it is stored. Imports no Django."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from string import ascii_uppercase
from typing import Any

from curation.numbers import spell_number
from scoring import DeclaredSymbol, Key

# An image is named by the SHA-256 of its bytes, so the question's hash covers its figures too.
IMAGE_REFERENCE = re.compile(r"\]\(image:([0-9a-f]{64})\)")

_OPENING_LENGTH = 90
_CUT_WORD = re.compile(r" \S{0,15}$")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_NOT_FOR_A_TITLE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)]*\)|\$+|\\[()\[\]]|[#*`\\{}]")


@dataclass(frozen=True)
class Symbol:
    """A symbol that the problem declares. `name` is LaTeX; `low` and `high` bound its values."""

    name: str
    meaning: str = ""
    unit: str = ""
    low: float | None = None
    high: float | None = None

    @property
    def range(self) -> str:
        if self.high is None:
            return "" if self.low is None else f"> {spell_number(self.low)}"
        high = spell_number(self.high)
        return f"< {high}" if self.low is None else f"{spell_number(self.low)} … {high}"


@dataclass(frozen=True)
class Content:
    title: str = ""
    statement: str = ""
    solution: str = ""
    answer: str = ""
    answer_type: str = "symbolic"
    choices: tuple[str, ...] = ()
    tolerance: float | None = None
    target: str = ""
    target_unit: str = ""
    symbols: tuple[Symbol, ...] = ()
    accepted: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    domain: str = ""
    difficulty: str = ""
    tags: tuple[str, ...] = ()
    source: str = ""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Content":
        """The inverse of `to_dict`, also after a trip through JSON."""
        known = {name: values[name] for name in CONTENT_FIELDS if name in values}
        known["symbols"] = tuple(Symbol(**symbol) for symbol in known.get("symbols", ()))
        known["aliases"] = tuple((written, meant) for written, meant in known.get("aliases", ()))
        for name in ("choices", "accepted", "tags"):
            known[name] = tuple(known.get(name, ()))
        return cls(**known)

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in CONTENT_FIELDS}
        return values | {"symbols": tuple(map(asdict, self.symbols))}

    @property
    def tolerance_text(self) -> str:
        return "" if self.tolerance is None else f"{self.tolerance * 100:.12g}%"

    @property
    def lettered_choices(self) -> list[tuple[str, str]]:
        return list(zip(ascii_uppercase, self.choices, strict=False))

    @property
    def question(self) -> str:
        """All that a solver is shown, as Markdown: the statement, then the lettered choices."""
        if not self.choices:
            return self.statement
        lettered = (f"({letter}) {text}" for letter, text in self.lettered_choices)
        return "\n\n".join([self.statement, *lettered])

    @property
    def question_images(self) -> list[str]:
        return image_digests(self.question)

    @property
    def images(self) -> list[str]:
        return image_digests(f"{self.question}\n{self.solution}")

    @property
    def key(self) -> Key:
        return Key(
            reference=self.answer,
            answer_type=self.answer_type,
            accepted=self.accepted,
            aliases=self.aliases,
            symbols=tuple(DeclaredSymbol(symbol.name, symbol.low, symbol.high) for symbol in self.symbols),
            tolerance=self.tolerance,
            unit=self.target_unit,
        )

    @property
    def question_hash(self) -> str:
        """Answers go stale when this changes. Spacing is left out, as a browser's form alters it."""
        return _digest(self.question.split())

    @property
    def key_hash(self) -> str:
        """Grades go stale when this changes."""
        ranges = [(symbol.name, _bound(symbol.low), _bound(symbol.high)) for symbol in self.symbols]
        rules = [
            self.answer_type,
            self.accepted,
            self.aliases,
            ranges,
            _bound(self.tolerance),
            self.target_unit,
        ]
        return _digest([self.answer.split(), *rules])


CONTENT_FIELDS = tuple(field.name for field in fields(Content))


def image_digests(markdown: str) -> list[str]:
    return list(dict.fromkeys(IMAGE_REFERENCE.findall(markdown)))


def opening_of(statement: str) -> str:
    """The first words as plain text, to stand for a problem that has no title."""
    plain = _COMMAND.sub(lambda found: _letter_named(found[1]), statement[:600])
    opening = " ".join(_NOT_FOR_A_TITLE.sub("", plain).split()).lstrip("-=> ")
    if len(opening) <= _OPENING_LENGTH:
        return opening
    return _CUT_WORD.sub("", opening[:_OPENING_LENGTH]) + "…"


def _letter_named(command: str) -> str:
    name = command.removeprefix("var").replace("ambda", "amda")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    except KeyError:
        return ""


def _bound(number: float | None) -> float | None:
    # 1 and 1.0 are one value, and must hash alike.
    return None if number is None else float(number)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
