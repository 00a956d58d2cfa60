"""The base class of every `benchsmith` command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from plumbing.errors import Refused


class Command(BaseCommand):
    """Reports a refusal as one line on standard error, with exit status 2."""

    requires_system_checks: list[str] = []
    # Django's own options would bury the command's in its help.
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal), returncode=2) from refusal
