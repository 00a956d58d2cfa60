"""The import page. The browser keeps the file between preview and import, so no copy waits on the server."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from accounts.models import Role
from accounts.permissions import SignedInRequest, role_required
from curation.importing.services import MOST_ROWS_BY_UPLOAD, import_upload
from curation.importing.surveying import Destination, IfChanged
from plumbing.errors import Refused

FLAGS_SHOWN = 200


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        allow_empty_file=True,
        widget=forms.FileInput(attrs={"accept": ".json,.jsonl,.ndjson,.csv,.tsv,.xlsx"}),
    )
    state = forms.ChoiceField(
        label=_("New problems"),
        choices=Destination.choices,
        help_text=_("Each configured model is asked every problem that is submitted for review."),
    )
    if_changed = forms.ChoiceField(
        label=_("If a row differs from the stored problem with its id"), choices=IfChanged.choices
    )
    id_prefix = forms.CharField(
        label=_("Prefix for the ids"),
        required=False,
        help_text=_("Keeps two sets apart when both number their problems from 1."),
    )


@require_http_methods(["GET", "POST"])
@role_required(Role.ORGANISER)
def import_page(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    is_preview = request.POST.get("action") != "import"
    context: dict[str, Any] = {
        "form": form,
        "is_preview": is_preview,
        "most_rows": f"{MOST_ROWS_BY_UPLOAD:,}",
    }
    if form.is_valid():
        try:
            report = import_upload(by=request.user, dry_run=is_preview, **form.cleaned_data)
        except Refused as refusal:
            context["refusal"] = str(refusal)
        else:
            context |= {"report": report, "flags": report.flags[:FLAGS_SHOWN]}
    is_fragment = request.method == "POST" and "HX-Request" in request.headers
    return render(request, "curation/import_report.html" if is_fragment else "curation/import.html", context)
