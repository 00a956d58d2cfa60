"""What the editor shows beside the fields while someone types."""

from typing import Any

from django.template.loader import render_to_string

from curation.checks.live import check_content, propose_symbols
from curation.checks.notes import SEVERITIES
from curation.diffs import FIELD_LABELS
from curation.editor.session import Editor
from curation.models import AnswerType
from curation.validation import lacking, require_within_limits
from scoring import read, symbol_name

_MOST_PROPOSALS = 40


def text_previews(editor: Editor) -> dict[str, str]:
    """HTML for each place that shows a text. Quick, so that it can follow every few keys."""
    content = editor.read()[0]
    require_within_limits(content)
    context: dict[str, Any] = {"content": content, "problem_id": editor.problem and editor.problem.pk}
    if content.answer.strip():
        reading = read(content.answer, content.key)
        is_choice = content.answer_type == AnswerType.CHOICE and reading.ok
        chosen = [choice for choice in content.lettered_choices if is_choice and choice[0] in reading.latex]
        context |= {"reading": reading, "chosen": chosen}
    context["accepted"] = [read(answer, content.key) for answer in content.accepted]
    return _rendered(("question", "reading", "accepted", "solution"), context)


def check_previews(editor: Editor) -> dict[str, str]:
    content, faults = editor.read()
    require_within_limits(content)
    problem = editor.problem
    notes = check_content(content, user=editor.user, problem=problem)
    # What is not written yet is listed calmly, not as an error.
    notes = [note for note in notes if note.check not in ("missing-statement", "missing-answer")]
    declared = {symbol_name(symbol.name) for symbol in content.symbols}
    proposals = [name for name in propose_symbols(content.statement) if symbol_name(name) not in declared]
    context = {
        "notes": notes,
        "counts": {severity: sum(note.severity == severity for note in notes) for severity in SEVERITIES},
        "missing": {name: FIELD_LABELS[name] for name in lacking(content, problem)},
        "faults": [(name, FIELD_LABELS[name], message) for name, message in faults.items()],
        "proposals": proposals[:_MOST_PROPOSALS],
        "overtaken_by": editor.overtaken_by(),
    }
    return _rendered(("notes", "tally", "proposals"), context)


def _rendered(places: tuple[str, ...], context: dict[str, Any]) -> dict[str, str]:
    return {place: render_to_string(f"curation/editor/{place}.html", context).strip() for place in places}
