"""The editor's fields, for showing. `values` reads them, and `curation.validation` judges them."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from curation.diffs import FIELD_LABELS
from curation.editor.values import CREDIT_FIELDS, OPENED_CREDIT, ROW_COLUMNS, Values
from curation.limits import MAX_TITLE_LENGTH
from curation.models import AnswerType, Campaign, Licence
from curation.models.campaign import label_of

_COLUMN_LABELS = {
    "text": _("Choice"),
    "answer": _("Another accepted answer"),
    "written": _("If a solver writes"),
    "meant": _("Read it as"),
    "name": _("Symbol"),
    "meaning": _("Meaning"),
    "unit": _("Unit"),
    "low": _("Lowest"),
    "high": _("Highest"),
}
_SOURCE = {"class": "source", "autocapitalize": "off"}
_FORMULA = _SOURCE | {"spellcheck": "false"}


class Rows(forms.Widget):
    """Rows of boxes, with an empty one at the end for the next."""

    template_name = "curation/editor/rows.html"
    use_fieldset = True

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        columns = ROW_COLUMNS[name]
        rows = [
            [(column, _COLUMN_LABELS[column], text) for column, text in zip(columns, row, strict=True)]
            for row in [*value, [""] * len(columns)]
        ]
        return {"name": name, "rows": rows}


def _field(widget: forms.Widget | type[forms.Widget], help_text: Any = "", label: Any = None) -> forms.Field:
    return forms.Field(widget=widget, required=False, help_text=help_text, label=label)


class EditorForm(forms.Form):
    title = _field(forms.TextInput({"maxlength": MAX_TITLE_LENGTH}), _("Optional. Solvers never see it."))
    statement = _field(forms.Textarea(_SOURCE | {"rows": 9, "data-markdown": True}))
    answer_type = _field(forms.RadioSelect)
    choices = _field(Rows)
    answer = _field(forms.Textarea(_FORMULA | {"rows": 2}))
    tolerance = _field(
        forms.TextInput({"inputmode": "decimal"}),
        _("How far an answer may be from yours, in per cent."),
        _("Tolerance (%)"),
    )
    target = _field(forms.TextInput, _("What is asked for, such as “the period $T$”."))
    target_unit = _field(
        forms.TextInput(_FORMULA),
        _("Optional. For a reference that is a bare number, and the check of dimensions."),
    )
    symbols = _field(
        Rows,
        _("Units and ranges are optional. A symbol without a range is positive. A bound can be like π/2."),
    )
    accepted = _field(Rows, _("Only forms that are not equal to yours, such as another sign convention."))
    aliases = _field(Rows, _("Another name that a solver may fairly use for one of your symbols."))
    solution = _field(forms.Textarea(_SOURCE | {"rows": 9, "data-markdown": True}))
    domain = _field(forms.Select)
    difficulty = _field(forms.Select)
    tags = _field(forms.TextInput, _("Separated by commas."))
    source = _field(forms.TextInput, _("Your own idea, or the work that it grew from."))
    coauthors = _field(
        forms.TextInput,
        _("Their e-mail addresses here. They share the credit, can edit the draft, and never review it."),
    )
    licence = _field(forms.Select, _("The terms on which the benchmark may publish it."))
    credit_as_opened = _field(forms.HiddenInput)
    is_declared_original = _field(
        forms.CheckboxInput,
        label=_("This problem is our own work, has not been published, and is ours to license."),
    )

    def __init__(
        self, values: Values, *, stored: Values, faults: Mapping[str, str], campaign: Campaign
    ) -> None:
        """A `stored` value stays on offer even if the campaign no longer lists it."""
        super().__init__(values, auto_id="editor-%s")
        for name, field in self.fields.items():
            field.label = field.label or FIELD_LABELS.get(name)
        types = [kind for kind in AnswerType if kind in (*campaign.answer_types, stored["answer_type"])]
        self._offer("answer_type", [(kind.value, kind.label) for kind in types])
        for name, listed in (("domain", campaign.domains), ("difficulty", campaign.difficulties)):
            names = dict.fromkeys(["", *listed, stored[name]])
            self._offer(name, [(each, label_of(each) or _("Choose…")) for each in names])
        if "licence" in stored:
            unlisted = [] if stored["licence"] in Licence.values else [stored["licence"]]
            self._offer("licence", [*((each, each or _("Choose…")) for each in unlisted), *Licence.choices])
        else:
            for name in (*CREDIT_FIELDS, OPENED_CREDIT):
                del self.fields[name]
        for name, message in faults.items():
            self.add_error(name if name in self.fields else None, message)

    def _offer(self, name: str, options: Iterable[tuple[str, Any]]) -> None:
        self.fields[name].widget.choices = list(options)
