import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from benchsmith.backups.saving import save_backup
from benchsmith.data_folder import SECRET_KEY_FILE
from plumbing import commands


class Command(commands.Command):
    help = "Write the database and the stored files to one file. The server can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a zip file; an earlier backup of that name is replaced")
        parser.add_argument(
            "--with-secret-key",
            action="store_true",
            help="keep exam links and stored model keys working after a move. Whoever has such a backup "
            "can read those keys, and sign in to this installation",
        )

    def handle(self, *, file: Path, with_secret_key: bool, **options: Any) -> None:
        rows, files = save_backup(file, with_secret_key=with_secret_key)
        self.stdout.write(f"Saved {rows:,} rows and {files:,} files to {file}")
        if not with_secret_key:
            self.stdout.write(f"The secret key is left out. Keep a copy of {_home_of_the_key()} elsewhere.")


def _home_of_the_key() -> str:
    variable = "BENCHSMITH_SECRET_KEY"
    return variable if os.environ.get(variable) else str(settings.DATA_DIR / SECRET_KEY_FILE)
