"""Django's templates, with output that can always be sent."""

from typing import Any

from django.template.backends import django
from django.utils.safestring import SafeString

from plumbing.surrogates import storable


class Template(django.Template):
    def render(self, context: Any = None, request: Any = None) -> SafeString:
        # Replies and answers are stored as they came, and UTF-8 cannot carry half a surrogate pair.
        return SafeString(storable(super().render(context, request)))


class Templates(django.DjangoTemplates):
    def get_template(self, template_name: str) -> Template:
        return Template(super().get_template(template_name).template, self)
