"""What every page with a form shares."""

import re
from collections.abc import Callable
from typing import Any

from django.forms import BaseForm, CharField
from django.http import HttpRequest, QueryDict

from plumbing.errors import Refused


class IdListField(CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        ids = re.split(r"[\s,;，；、]+", super().clean(self.prepare_value(value)))
        return list(dict.fromkeys(each.removeprefix("#") for each in ids if each))


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to. Unlike `request.POST or None`, it binds one with no box ticked."""
    return request.POST if request.method == "POST" else None


def succeeds(form: BaseForm, action: Callable[[], object]) -> bool:
    """Run the action if the form is valid. A refusal is shown on the form, so what was typed is kept."""
    if not form.is_valid():
        return False
    try:
        action()
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return not form.errors
