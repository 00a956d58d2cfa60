"""When someone else saved first: take in what only they changed, and show what both did."""

import json
from dataclasses import dataclass

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from curation.diffs import FIELD_LABELS, Change, choice_label, diff_sides
from curation.editor.values import Values


@dataclass(frozen=True)
class Clash:
    """A field that both changed, differently."""

    field: str
    theirs: str | list[list[str]]
    mine: str | list[list[str]]

    @property
    def label(self) -> str:
        return str(FIELD_LABELS[self.field])

    @property
    def theirs_as_json(self) -> str:
        return json.dumps(self.theirs)

    @property
    def mine_as_json(self) -> str:
        return json.dumps(self.mine)

    @property
    def sides(self) -> tuple[SafeString, SafeString]:
        return diff_sides(_shown(self.field, self.theirs), _shown(self.field, self.mine))


@dataclass(frozen=True)
class Collision:
    # What the editor now holds: the person's own text wherever they changed it.
    values: Values
    clashes: list[Clash]
    taken_in: list[Change]


def collide(mine: Values, *, before: Values, theirs: Values) -> Collision:
    """Both began with the fields in `before`."""
    changed = [name for name in before if theirs[name] != before[name]]
    untouched = [name for name in changed if mine[name] == before[name]]
    return Collision(
        values=theirs | {name: mine[name] for name in before if name not in untouched},
        clashes=[
            Clash(name, theirs[name], mine[name])
            for name in changed
            if name not in untouched and theirs[name] != mine[name]
        ],
        taken_in=[Change(name, _shown(name, before[name]), _shown(name, theirs[name])) for name in untouched],
    )


def _shown(field: str, value: str | list[list[str]]) -> str:
    if not isinstance(value, str):
        return "\n".join(" · ".join(filter(None, row)) for row in value)
    if field == "is_declared_original":
        return _("Declared original") if value else _("Not declared")
    return choice_label(field, value)
