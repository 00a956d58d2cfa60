from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchsmith.backups.restoring import restore_backup
from benchsmith.data_folder import SECRET_KEY_FILE
from plumbing import commands


class Command(commands.Command):
    help = "Load a backup into an empty installation, on SQLite or PostgreSQL. It never overwrites data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        has_its_key = restore_backup(file)
        self.stdout.write(f"Restored {file}")
        if not has_its_key:
            self.stderr.write(
                "Exam links and stored model keys need the earlier secret key. Before you start the server, "
                f"copy it to {settings.DATA_DIR / SECRET_KEY_FILE}, or set BENCHSMITH_SECRET_KEY to it. "
                "If it is lost, send the links and enter the model keys again."
            )
