"""What may be saved, and what a submission needs. Faults in the physics are for `curation.checks`."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext as _

from accounts.models import User
from curation import limits
from curation.access import may_see_image
from curation.content import CONTENT_FIELDS, Content, Symbol
from curation.diffs import changed_fields
from curation.models import WRITING_STATES, AnswerType, Campaign, Problem
from plumbing.errors import Refused

_NEEDED = ("statement", "answer", "solution", "domain", "difficulty")


class InvalidFields(Refused):
    """`faults` has a message for each field, by its name."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {message}" for name, message in faults.items()))
        self.faults = dict(faults)


def validate_content(content: Content, *, by: User, problem: Problem | None = None) -> None:
    """Only what changed is judged, so a problem that was imported, or predates a setting, can be edited."""
    before = problem.revision.content if problem else Content()
    changed = set(changed_fields(before, content)) | (set() if problem else {"answer_type"})
    found = [*_size_faults(content), *_value_faults(content)]
    faults = {name: message for name, message in reversed(found) if name in changed}
    for name in changed & {"statement", "solution", "choices"}:
        digests = set(Content(**{name: getattr(content, name)}).images) - set(before.images)
        if not all(may_see_image(by, digest, problem) for digest in digests):
            faults[name] = _("This names an image that you have not uploaded. Paste the image itself.")
    if faults:
        raise InvalidFields(faults)


def missing_fields(content: Content) -> dict[str, str]:
    """What a problem still needs before it can be reviewed."""
    missing = {name: _("This is needed.") for name in _NEEDED if not getattr(content, name).strip()}
    if content.answer_type == AnswerType.CHOICE and len(content.choices) < 2:
        missing["choices"] = _("Give at least two choices.")
    return {name: missing[name] for name in CONTENT_FIELDS if name in missing}


def lacking(content: Content, problem: Problem | None) -> dict[str, str]:
    """The same for an edit. Past its writing, a problem may go on without what its import left out."""
    if problem is None or problem.state in WRITING_STATES:
        return missing_fields(content)
    already = missing_fields(problem.revision.content)
    return {name: fault for name, fault in missing_fields(content).items() if name not in already}


def require_within_limits(content: Content) -> None:
    if faults := dict(_size_faults(content)):
        raise InvalidFields(faults)


def _size_faults(content: Content) -> Iterator[tuple[str, str]]:
    for name in CONTENT_FIELDS:
        value = getattr(content, name)
        most = limits.MAX_CHOICES if name == "choices" else limits.MAX_ITEMS
        longest = limits.longest_text_in(name)
        if isinstance(value, tuple) and len(value) > most:
            yield name, _("Give at most %(limit)s.") % {"limit": most}
        elif any(len(text) > longest for text in _texts_in(value)):
            yield name, _("Use at most %(limit)s characters.") % {"limit": longest}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Symbol):
        yield from (value.name, value.meaning, value.unit)
    elif isinstance(value, tuple):
        for part in value:
            yield from _texts_in(part)


def _value_faults(content: Content) -> Iterator[tuple[str, str]]:
    campaign = Campaign.load()
    offered = {
        "domain": campaign.domains,
        "difficulty": campaign.difficulties,
        "answer_type": campaign.answer_types,
    }
    for name, options in offered.items():
        if getattr(content, name) not in ("", *options):
            yield name, _("Choose one of: %(options)s.") % {"options": ", ".join(options)}
    if content.tolerance is not None and not 0 <= content.tolerance < 1:
        yield "tolerance", _("A tolerance is at least 0 and less than the whole value.")
    if content.choices and content.answer_type != AnswerType.CHOICE:
        for name in ("choices", "answer_type"):
            yield name, _("Only a multiple-choice problem has choices.")
    if not all(tag.strip() and tag.isprintable() for tag in content.tags):
        yield "tags", _("A tag is a few words on one line.")
    if not all(written.strip() and meant.strip() for written, meant in content.aliases):
        yield "aliases", _("An alias needs both symbols.")
    yield from (("symbols", fault) for fault in _symbol_faults(content.symbols))


def _symbol_faults(symbols: tuple[Symbol, ...]) -> Iterator[str]:
    seen = set()
    for symbol in symbols:
        bounds = [bound for bound in (symbol.low, symbol.high) if bound is not None]
        if not symbol.name.strip():
            yield _("Each row needs a symbol.")
        elif symbol.name in seen:
            yield _("%(symbol)s is declared twice.") % {"symbol": symbol.name}
        elif not all(map(math.isfinite, bounds)) or (len(bounds) == 2 and bounds[0] >= bounds[1]):
            yield _("The range of %(symbol)s must go from a lower number to a higher one.") % {
                "symbol": symbol.name
            }
        seen.add(symbol.name)
