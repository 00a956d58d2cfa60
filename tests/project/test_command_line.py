import re
import tomllib
from pathlib import Path

from django.conf import settings
from django.core.management import get_commands

from tests.stack import run, sqlite_in


def test_help_lists_our_commands_alone_and_leaves_nothing_behind(tmp_path):
    listed = re.findall(r"^  (\w+)", run(sqlite_in(tmp_path / "data"), "--help").stdout, re.MULTILINE)
    ours = [name for name, app in get_commands().items() if app in ("benchsmith", *settings.PROJECT_APPS)]
    assert sorted(listed) == sorted(ours)
    assert not (tmp_path / "data").exists()


def test_the_version_is_the_packages(tmp_path):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert run(sqlite_in(tmp_path), "--version").stdout == f"Benchsmith {project['version']}\n"


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    result = run(sqlite_in(tmp_path / "file"), "leaderboard")
    assert "data folder cannot be used" in result.stderr and "Traceback" not in result.stderr
