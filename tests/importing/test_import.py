import io
from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command

from curation.images import image_bytes
from curation.importing import services
from curation.importing.services import import_problems, preview_import
from curation.importing.surveying import Source
from curation.models import Event, Finding, Image, Problem, Revision, SimilarityKey, State
from curation.revisions import revise
from plumbing.errors import Refused, UnusableFile
from tests.checks import problems as texts
from tests.factories import drain, make_problem
from tests.importing.files import data_url, picture, table
from tests.shared_data import shared_file, shared_rows

pytestmark = pytest.mark.django_db

ROD = {"id": 1, "tag": "MECHANICS", "content": texts.ROD, "answer": r"\sqrt{3gL}"}
LENS = {"id": "b", "tag": "OPTICS", "content": texts.LENS, "answer": "4F"}


def run(*rows, by=None, id_prefix="", **options):
    return import_problems(Source(table(rows), "problems.jsonl", id_prefix), by=by, **options)


def row_counts():
    return [model.objects.count() for model in (Problem, Revision, Event, Finding, SimilarityKey, Image)]


def test_the_real_problems_go_into_the_bank_as_they_are():
    name = "problems/PHYBench-fullques_v1.json"
    output, warnings = io.StringIO(), io.StringIO()
    call_command("import_problems", shared_file(name), state="bank", stdout=output, stderr=warnings)

    assert "Added 100 problems." in output.getvalue()
    assert "121 (row " in warnings.getvalue()
    assert [
        {
            "id": p.public_id,
            **p.imported_as,
            "content": r.statement,
            "solution": r.solution,
            "answer": r.answer,
        }
        for p in Problem.objects.filter(state=State.APPROVED).select_related("current").order_by("pk")
        if (r := p.revision)
    ] == shared_rows(name)

    call_command(
        "import_problems", shared_file("problems/PHYBench-questions_v1.json"), stdout=output, stderr=warnings
    )
    assert "Added 400 problems, 100 already present." in output.getvalue()
    twins = Finding.objects.filter(kind="duplicate", severity="error")
    assert {(f.problem.public_id, f.related.public_id) for f in twins} == {(630, 643), (643, 630)}


@pytest.mark.parametrize(
    ("destination", "state"),
    [("bank", State.APPROVED), ("submitted", State.SUBMITTED), ("draft", State.DRAFT)],
)
def test_a_problem_that_fails_a_check_is_kept_and_reported(destination, state):
    report = run(ROD, LENS, destination=destination)
    drain()

    lens = Problem.objects.get(external_key="b", state=state, domain="optics")
    assert (report.added, report.flagged) == (2, 1)
    assert [(f.row, f.id, f.problem, f.note.check) for f in report.flags] == [
        (2, "b", lens.pk, "undefined-symbol")
    ]
    assert list(Finding.objects.values_list("problem", "kind", "status")) == [
        (lens.pk, "undefined-symbol", "open")
    ]
    assert lens.events.get(kind="imported").data["row"] == 2


def test_a_repeat_changes_nothing_even_after_an_edit(organiser):
    no_id = {"question": "Which?", "options": ["x", "y"], "answer": "A", "image": data_url(picture("JPEG"))}
    run(ROD, no_id)
    rod = Problem.objects.get(external_key="1")
    revise(rod, replace(rod.revision.content, answer="2g"), by=organiser, base=rod.revision)
    before = row_counts()

    report = run(no_id, ROD | {"id": "1", "content": texts.ROD + "\r\n", "solution": ""})
    assert (report.added, report.unchanged, row_counts()) == (0, 2, before)


@pytest.mark.parametrize("bad", [{"id": 1}, {"answer_type": "essay"}, {"image": data_url(b"not a picture")}])
def test_an_unusable_last_row_changes_nothing(monkeypatch, bad):
    monkeypatch.setattr(services, "BATCH_SIZE", 1)
    with pytest.raises(UnusableFile, match="Row 2"):
        run(ROD | {"image": data_url(picture())}, LENS | bad)
    assert not any(row_counts())


def test_a_changed_row_is_refused_skipped_revised_or_kept_apart(organiser):
    run(ROD | {"solution": "Use energy."}, destination="bank")
    changed = ROD | {"answer": r"\sqrt{6gL}"}
    with pytest.raises(UnusableFile, match=r"Row 2: The id 1 belongs to a stored problem"):
        run(LENS, changed)
    assert Problem.objects.count() == 1
    assert run(changed, if_changed="skip").skipped == 1
    with pytest.raises(Refused, match="--by"):
        run(changed, if_changed="revise")

    assert run(changed, if_changed="revise", by=organiser).revised == 1
    rod = Problem.objects.get()
    assert (rod.state, rod.revision.answer, rod.revision.solution) == (
        State.IN_REVIEW,
        r"\sqrt{6gL}",
        "Use energy.",
    )
    assert run(ROD, id_prefix="x-").flags[0].id == "x-1"


def test_our_own_ids_are_recognised():
    own = make_problem()
    assert run({"id": own.public_id, **own.revision.content.to_dict()}).unchanged == 1


def test_an_import_that_was_cut_short_is_finished_by_a_repeat(monkeypatch):
    def stop(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(services, "BATCH_SIZE", 1)
    with pytest.raises(KeyboardInterrupt):
        run(ROD, LENS, progress=stop)
    report = run(ROD, LENS)
    assert (report.added, report.unchanged) == (1, 1)


def test_a_rival_import_is_refused_without_harm(monkeypatch):
    monkeypatch.setattr(services, "BATCH_SIZE", 1)
    with pytest.raises(Refused, match="Another import"):
        run(ROD, LENS, progress=lambda done, total: run(LENS))
    assert Problem.objects.count() == 2


@pytest.mark.parametrize("batch_size", [1, 10])
def test_duplicates_within_a_file(monkeypatch, batch_size):
    monkeypatch.setattr(services, "BATCH_SIZE", batch_size)
    report = run(ROD, ROD | {"id": 2, "content": texts.ROD_REWORDED, "answer": "g"}, destination="bank")
    assert report.flags[0].note.message.endswith("(#1)")
    assert {(f.problem.public_id, f.related.public_id) for f in Finding.objects.all()} == {(1, 2), (2, 1)}


def test_an_image_is_stored_clean_and_survives_a_second_trip():
    run({"id": 1, "question": "What is this?", "answer": "red", "image": data_url(picture("JPEG"), "jpeg")})
    content = Problem.objects.get(has_image=True).revision.content
    [digest] = content.question_images
    assert image_bytes(digest).startswith(b"\x89PNG")

    run({"id": 2, **content.to_dict(), "images": {digest: data_url(image_bytes(digest))}})
    assert Problem.objects.get(external_key="2").revision.content == content


def test_an_image_that_the_file_lacks_is_reported():
    report = run({"id": 1, "statement": f"![](image:{'a' * 64})", "answer": "1"})
    assert [flag.note.check for flag in report.flags] == ["missing-figure"]


def test_a_nul_character_is_kept():
    run(ROD | {"content": "A\x00B"})
    assert Problem.objects.get().revision.statement == "A\x00B"


def test_a_preview_changes_nothing_and_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr(services, "PREVIEW_CHECKS", 1)
    report = preview_import(Source(table([LENS | {"tag": "Biology", "votes": 3}, ROD])), by=None)
    assert (report.added, report.checked, report.flagged, any(row_counts())) == (2, 1, 1, False)
    assert ["votes" in report.remarks[0], "biology" in report.remarks[1]] == [True, True]


def test_only_an_organiser_imports(reviewer):
    with pytest.raises(PermissionDenied):
        run(ROD, by=reviewer)


def test_the_command_gives_status_2_for_an_unusable_file(tmp_path):
    (tmp_path / "p.csv").write_text("id,content\n1,Q\n1,R\n")
    with pytest.raises(CommandError, match="Row 3") as caught:
        call_command("import_problems", tmp_path / "p.csv")
    assert caught.value.returncode == 2
