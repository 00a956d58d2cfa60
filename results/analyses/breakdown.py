"""Scores and advantage by domain and by difficulty."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from django.utils.translation import gettext as _

from curation.models.campaign import label_of
from results.analyses.section import Section, behind, metric_names, solver_column
from results.presentation import charts
from results.presentation.drawing import Figure
from results.presentation.table import Column, Table
from results.study import Entrant, Study, sheets_of
from scoring import statistics

DIFFICULTY_BINS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")

Chart = Callable[[Sequence[str], Sequence[charts.Series], str], Figure | None]
Values = dict[str, Sequence[float | None]]


def groups(study: Study, kind: str) -> dict[str, list[int]]:
    """The problems in each domain, stated `difficulty` or measured `bin`, in the order they are shown."""
    members = defaultdict(list)
    if kind == "bin":
        items = statistics.item_statistics(sheets_of(study.answers.compress(~study.answers["person"])))
        for problem, item in items.items():
            members[DIFFICULTY_BINS[min(int(round(item.difficulty, 9) // 20), 4)]].append(problem)
    else:
        for facts in study.problems.values():
            members[getattr(facts, kind) or "-"].append(facts.id)
    order = {name: place for place, name in enumerate(study.evidence.order)}
    return {name: members[name] for name in sorted(members, key=lambda it: (order.get(it, len(order)), it))}


def group_heading(name: str) -> str:
    return _("Not set") if name == "-" else label_of(name)


def domain_sections(study: Study) -> list[Section]:
    return _Breakdown(study, "domain", _("domain")).sections(charts.radar)


def difficulty_sections(study: Study) -> list[Section]:
    note = _("A problem's measured difficulty is the share of models that got it wrong.")
    found = _Breakdown(study, "bin", _("measured difficulty"), note).sections(charts.columns)
    if any(problem.difficulty for problem in study.problems.values()):
        found = _Breakdown(study, "difficulty", _("stated difficulty")).sections(charts.columns) + found
    return found


class _Breakdown:
    def __init__(self, study: Study, kind: str, noun: str, note: str = "") -> None:
        self.study, self.kind, self.note = study, kind, note
        self.groups = groups(study, kind)
        self.headings = [group_heading(name) for name in self.groups]
        self.words = {"metric": metric_names()[study.choices.metric], "grouping": noun}

    def sections(self, advantage_chart: Chart) -> list[Section]:
        study = self.study
        entrants = study.entrants if self.groups else []
        scores: Values = {entrant.key: self._scores(entrant) for entrant in entrants}
        title = _("%(metric)s by %(grouping)s") % self.words
        found = [self._section(self.kind, title, self.note, scores, charts.columns, self.words["metric"])]
        if len(study.models) > 1 and self.groups:
            found += self._advantages(scores, advantage_chart)
        return found

    def _scores(self, entrant: Entrant) -> list[float | None]:
        sheets, metric = entrant.sheets, self.study.choices.metric
        return [sheets[np.isin(sheets.problem, members)].mean(metric) for members in self.groups.values()]

    def _advantages(self, scores: Values, chart: Chart) -> list[Section]:
        models = self.study.models
        complete = [model for model in models if not model.partial]
        peers = complete if len(complete) > 1 else models
        by_group = [
            statistics.advantage(
                [scores[it.key][group] for it in models], [scores[it.key][group] for it in peers]
            )
            for group in range(len(self.groups))
        ]
        among = (
            _("The mean is over complete runs.") if peers is complete else _("The mean is over all models.")
        )
        kinds = (
            (
                "absolute",
                _("Absolute advantage by %(grouping)s") % self.words,
                _("A model's score less the models' mean score."),
                _("%(metric)s above the mean, in points") % self.words,
            ),
            (
                "relative",
                _("Relative advantage by %(grouping)s") % self.words,
                _("The absolute advantage as a percentage of that mean."),
                _("%(metric)s above the mean, in percent") % self.words,
            ),
        )
        found = []
        for part, (name, title, note, axis) in enumerate(kinds):
            values: Values = {
                it.key: [group[row][part] for group in by_group] for row, it in enumerate(models)
            }
            found.append(self._section(f"{self.kind}-{name}", title, f"{note} {among}", values, chart, axis))
        return found

    def _section(self, name: str, title: str, note: str, values: Values, chart: Chart, axis: str) -> Section:
        entrants = [entrant for entrant in self.study.entrants if entrant.key in values]
        columns = [
            Column(
                f"{self.kind}:{group}",
                f"{heading} ({len(members):,})",
                "number" if name == self.kind else "signed",
            )
            for (group, members), heading in zip(self.groups.items(), self.headings, strict=True)
        ]
        rows = [
            [
                entrant.label,
                *(
                    behind(value, solver=entrant.key, **{self.kind: group})
                    for group, value in zip(self.groups, values[entrant.key], strict=True)
                ),
            ]
            for entrant in entrants
        ]
        # People come last, so that a model has one colour in all the figures of a page.
        drawn = sorted(self.study.drawn(self.study.entrants), key=lambda entrant: not entrant.is_model)
        series = [(entrant.label, values[entrant.key]) for entrant in drawn if entrant.key in values]
        table, empty = Table([solver_column(), *columns], rows), _("There are no answers to show here yet.")
        return Section(name, title, note, table, chart(self.headings, series, axis), empty)
