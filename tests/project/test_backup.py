import json
import os
import threading
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from PIL import Image

from accounts.mail import queue_email
from benchsmith.demo import populate
from curation.images import store_image
from tests.factories import drain, make_answer, make_problem
from tests.stack import database_url, run, sqlite_in

pytestmark = pytest.mark.stack


def contents(backup):
    with ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}
    # PostgreSQL orders the keys of a JSON column in its own way.
    return {
        name: sorted(json.dumps(json.loads(line), sort_keys=True) for line in data.splitlines())
        if name.startswith("tables/")
        else data
        for name, data in members.items()
    }


@pytest.fixture
def empty_installation(transactional_db, tmp_path):
    """On the kind of database that the tests run on."""
    env = sqlite_in(tmp_path / "second")
    if connection.vendor == "sqlite":
        yield env
        return
    name = f"restored_{os.getpid()}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
        yield env | {"DATABASE_URL": database_url(name)}
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_everything_survives_a_move_through_sqlite_and_back(empty_installation, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    populate()
    picture = BytesIO()
    Image.new("RGB", (4, 4), "red").save(picture, "PNG")
    figure = store_image(picture.getvalue(), by=None)
    make_answer(make_problem(statement=f"中文 ![figure](image:{figure.digest})"), "a\0b\ud800")
    drain()
    call_command("backup", tmp_path / "0.zip", "--with-secret-key")

    for step, env in enumerate([sqlite_in(tmp_path / "first"), empty_installation]):
        restored = run(env, "restore", tmp_path / f"{step}.zip")
        assert (restored.returncode, restored.stderr) == (0, "")
        assert run(env, "backup", tmp_path / f"{step + 1}.zip", "--with-secret-key").returncode == 0

    original = contents(tmp_path / "0.zip")
    assert f"files/{figure.file.name}" in original and len(original["tables/curation_problem.jsonl"]) == 14
    assert contents(tmp_path / "2.zip") == original
    assert (tmp_path / "2.zip").stat().st_mode & 0o077 == 0

    (tmp_path / "new.json").write_text('[{"id": 1, "content": "Find $x$.", "answer": "x"}]')
    assert run(empty_installation, "import_problems", tmp_path / "new.json").returncode == 0
    again = run(empty_installation, "restore", tmp_path / "0.zip")
    assert again.returncode == 2 and "never overwrites" in again.stderr


def test_a_backup_is_of_one_moment_while_others_write(transactional_db, tmp_path, monkeypatch):
    from benchsmith.backups import saving

    make_problem()
    write_table = saving._write_table

    def add_a_problem():
        make_problem()
        connection.close()

    def write_table_during_edits(archive, model):
        if model._meta.db_table in ("curation_problem", "curation_revision"):
            writer = threading.Thread(target=add_a_problem)
            writer.start()
            writer.join()
        return write_table(archive, model)

    monkeypatch.setattr(saving, "_write_table", write_table_during_edits)
    call_command("backup", tmp_path / "backup.zip")
    saved = contents(tmp_path / "backup.zip")
    # One line names the columns.
    assert len(saved["tables/curation_problem.jsonl"]) == len(saved["tables/curation_revision.jsonl"]) == 2


def test_a_damaged_or_newer_backup_is_refused(transactional_db, tmp_path):
    call_command("backup", tmp_path / "whole.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "whole.zip").read_bytes()[:-200])
    with ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr("manifest.json", json.dumps({"format": 1, "migrations": [["curation", "9999_later"]]}))
    for name, cause in [("cut.zip", "not a whole"), ("newer.zip", "later version")]:
        result = run(sqlite_in(tmp_path / "new"), "restore", tmp_path / name)
        assert result.returncode == 2 and cause in result.stderr


def test_by_default_a_backup_holds_no_way_into_the_site(organiser, transactional_db, tmp_path, settings):
    queue_email(recipient=organiser.email, subject="Your link", body="planted-link")
    call_command("backup", tmp_path / "backup.zip")
    saved = str(contents(tmp_path / "backup.zip"))
    assert organiser.email in saved and settings.SECRET_KEY not in saved and "planted-link" not in saved
    restored = run(sqlite_in(tmp_path / "new"), "restore", tmp_path / "backup.zip")
    assert restored.returncode == 0 and "need the earlier secret key" in restored.stderr


def test_a_backup_replaces_only_a_backup_and_never_with_an_empty_one(transactional_db, tmp_path):
    backup, problems = tmp_path / "backup.zip", tmp_path / "problems.json"
    problems.write_text("[]")
    call_command("backup", backup)
    with pytest.raises(CommandError, match="holds no data"):
        call_command("backup", backup)
    make_problem()
    call_command("backup", backup)
    with pytest.raises(CommandError, match="is not a backup"):
        call_command("backup", problems)
    assert problems.read_text() == "[]" and len(contents(backup)["tables/curation_problem.jsonl"]) == 2
