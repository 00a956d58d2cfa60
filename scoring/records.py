"""The records that go into the scorer and come out of it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

# Stored with every grade. Raise it whenever the same input may get another result.
VERSION = "1"


class Verdict(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    NO_ANSWER = "no_answer"
    UNREADABLE = "unreadable"
    UNDECIDED = "undecided"
    BAD_GOLD = "bad_gold"


@dataclass(frozen=True, slots=True)
class DeclaredSymbol:
    """A symbol of a problem, named in LaTeX. Without a range it is a positive real."""

    name: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Key:
    """Everything about a problem that decides a grade."""

    reference: str
    answer_type: str = "symbolic"  # or "numeric", "choice" or "text"
    accepted: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()  # (symbol in an answer, symbol in the reference)
    symbols: tuple[DeclaredSymbol, ...] = ()
    tolerance: float | None = None  # relative
    unit: str = ""  # of a reference that is a bare number


@dataclass(frozen=True, slots=True)
class Reading:
    """How one text was read. `position` is the offset at which reading stopped."""

    ok: bool
    latex: str = ""
    symbols: tuple[str, ...] = ()
    error: str = ""
    position: int | None = None
    set_aside: tuple[str, ...] = ()
    several: bool = False  # alternatives or several parts, where one answer was expected


@dataclass(frozen=True, slots=True)
class Edit:
    """One step from the answer's tree to the reference's. Both parts are LaTeX."""

    operation: str  # "insert", "delete" or "relabel"
    answer: str
    gold: str
    cost: float


@dataclass(frozen=True, slots=True)
class Result:
    verdict: Verdict
    eed: float | None = None
    hint: str | None = None  # "sign", "factor", "renamed" or "rounded"
    reason: str = ""
    answer: str = ""
    gold_latex: str = ""
    answer_latex: str = ""
    edits: tuple[Edit, ...] = ()
    renamed: tuple[str, str] | None = None
    # The simplified trees behind a partial EED, as LaTeX with the edited parts coloured.
    gold_marked: str = ""
    answer_marked: str = ""
    gold_size: int | None = None
    distance: float | None = None
    version: str = VERSION

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "verdict": self.verdict.value,
            "edits": [asdict(edit) for edit in self.edits],
            "renamed": list(self.renamed) if self.renamed else None,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        renamed = stored.get("renamed")
        converted: dict[str, Any] = {
            "verdict": Verdict(stored["verdict"]),
            "edits": tuple(Edit(**edit) for edit in stored.get("edits", ())),
            "renamed": tuple(renamed) if renamed else None,
        }
        return cls(**{**stored, **converted})
