"""How answers go wrong."""

import numpy as np
from django.utils.translation import gettext as _

from results.analyses.section import Section, behind, outcome_names, solver_column
from results.evidence import BAD_GOLD, CORRECT, ERROR_TYPES, OUTCOMES
from results.presentation import charts
from results.presentation.table import Column, Table
from results.study import Entrant, Study

OUTCOME_COLOURS = ("#2fa37a", "#dc5555", "#98a1ab", "#e0a12b", "#8a72dd")


def error_type_names() -> dict[str, str]:
    return {
        "perception": _("Physical perception"),
        "semantic": _("Semantic reasoning"),
        "symbolic": _("Symbolic reasoning"),
    }


def sections(study: Study) -> list[Section]:
    marked = []
    for model in study.models:
        # A mark is void once a ruling or a new key has made its answer right.
        marks = model.answers["error_type"][model.answers["outcome"] != CORRECT]
        if marks.any():
            marked.append((model, np.bincount(marks, minlength=len(ERROR_TYPES)).tolist()[1:]))
    outcomes = [
        (entrant, np.bincount(entrant.answers["outcome"], minlength=len(OUTCOMES)).tolist()[:BAD_GOLD])
        for entrant in study.entrants
    ]
    return [
        Section(
            "error-types",
            _("Types of error"),
            _("The first wrong step in each wrong answer that a reviewer has marked."),
            _table(marked, error_type_names(), "error_type"),
            charts.shares(_bars(marked), [*error_type_names().values()], _("Marked answers, %")),
            empty=_("No reviewer has marked the first wrong step of a counted answer yet."),
        ),
        Section(
            "outcomes",
            _("Verdicts"),
            _("Every counted answer by its verdict."),
            _table(outcomes, outcome_names(), "outcome"),
            charts.shares(_bars(outcomes), [*outcome_names().values()], _("Answers, %"), OUTCOME_COLOURS),
            empty=_("There are no answers to show here yet."),
        ),
    ]


def _bars(counted: list[tuple[Entrant, list[int]]]) -> list[tuple[str, list[int]]]:
    return [(entrant.label, counts) for entrant, counts in counted]


def _table(counted: list[tuple[Entrant, list[int]]], names: dict[str, str], selector: str) -> Table:
    rows = [
        [
            entrant.label,
            *(
                behind(count, solver=entrant.key, **{selector: key})
                for key, count in zip(names, counts, strict=True)
            ),
        ]
        for entrant, counts in counted
    ]
    return Table([solver_column(), *(Column(key, name, "count") for key, name in names.items())], rows)
