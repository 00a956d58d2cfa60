"""Graded answers, held as arrays."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

METRICS = ("accuracy", "eed")
FULL_MARKS = 100.0


@dataclass(frozen=True)
class Sheets:
    """One entry per answer, by a person or a model. Solvers and problems are any whole numbers."""

    solver: Integers
    problem: Integers
    eed: Floats

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[Hashable, Hashable, float]]) -> Self:
        """From (solver, problem, EED) with any labels, which are numbered from 0 as they first appear."""
        solvers: dict[Hashable, int] = {}
        problems: dict[Hashable, int] = {}
        numbered = (
            (solvers.setdefault(solver, len(solvers)), problems.setdefault(problem, len(problems)), eed)
            for solver, problem, eed in rows
        )
        table = np.fromiter(numbered, dtype=[("solver", "i8"), ("problem", "i8"), ("eed", "f8")])
        if not np.all((table["eed"] >= 0) & (table["eed"] <= FULL_MARKS)):
            raise ValueError("EED must be a number from 0 to 100")
        return cls(table["solver"], table["problem"], table["eed"])

    def __len__(self) -> int:
        return len(self.eed)

    def __getitem__(self, chosen: NDArray) -> "Sheets":
        return Sheets(self.solver[chosen], self.problem[chosen], self.eed[chosen])

    def by_solver(self) -> dict[int, "Sheets"]:
        return {solver: self[rows] for solver, rows in group_rows(self.solver).items()}

    @property
    def correct(self) -> NDArray[np.bool_]:
        return self.eed == FULL_MARKS

    @cached_property
    def solver_count(self) -> int:
        return count_distinct(self.solver)

    @cached_property
    def problem_count(self) -> int:
        return count_distinct(self.problem)

    def values(self, metric: str) -> Floats:
        return np.where(self.correct, FULL_MARKS, 0.0) if metric == "accuracy" else self.eed

    def mean(self, metric: str) -> float | None:
        """A single solver's samples are averaged by problem first; in a group, each sheet counts once."""
        if not len(self):
            return None
        if self.solver_count == 1:
            return float(group_means(self.problem, self.values(metric))[1].mean())
        return float(self.values(metric).mean())


def count_distinct(labels: Integers) -> int:
    """By sorting, which is many times as fast here as the hashing of `np.unique`."""
    return int(np.count_nonzero(np.diff(np.sort(labels)))) + bool(len(labels))


def group_rows(groups: Integers) -> dict[int, Integers]:
    """The positions of each group's members."""
    order = np.argsort(groups, kind="stable")
    labels, starts = np.unique(groups[order], return_index=True)
    return dict(zip(labels.tolist(), np.split(order, starts)[1:], strict=True))


def group_totals(groups: Integers, values: NDArray) -> tuple[Integers, Floats, Integers]:
    """The distinct groups in order, with the sum and the number of each one's values."""
    labels, positions, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return labels, np.bincount(positions, weights=values, minlength=len(labels)).astype(np.float64), sizes


def group_means(groups: Integers, values: NDArray) -> tuple[Integers, Floats]:
    labels, totals, sizes = group_totals(groups, values)
    return labels, totals / sizes


def pair_labels(solver: Integers, problem: Integers) -> Integers:
    """One number for each distinct (solver, problem)."""
    solvers = np.unique(solver, return_inverse=True)[1]
    problems = np.unique(problem, return_inverse=True)[1]
    return solvers * len(problem) + problems
