"""The first pass of an import, which reads the whole file and changes nothing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from curation.access import with_public_ids
from curation.content import CONTENT_FIELDS, IMAGE_REFERENCE, Content
from curation.images import clean_image
from curation.importing.records import Record, read_problems
from curation.models import Campaign, Problem, Revision
from plumbing.batches import batched
from plumbing.errors import Refused, UnusableFile

BATCH_SIZE = 200


class Destination(models.TextChoices):
    SUBMITTED = "submitted", gettext_lazy("Submit them for review")
    BANK = "bank", gettext_lazy("Put them straight into the bank")
    DRAFT = "draft", gettext_lazy("Keep them as drafts")


class IfChanged(models.TextChoices):
    """What to do with a row whose id is taken by a problem that says something else."""

    REFUSE = "refuse", gettext_lazy("Stop, and import nothing")
    SKIP = "skip", gettext_lazy("Keep the stored problem")
    REVISE = "revise", gettext_lazy("Save the row as a new revision")


@dataclass
class Source:
    """A file of problems that can be read more than once."""

    file: Path | BinaryIO
    name: str = ""
    id_prefix: str = ""
    most_rows: int | None = None
    # An image is stored re-encoded, and so under another digest than the file's.
    stored_digests: dict[bytes, str] = field(default_factory=dict)

    def rows(self, numbers: Collection[int] | None = None) -> Iterator[Record]:
        """The problems in these rows, or all."""
        records = read_problems(self.file, name=self.name)
        if numbers is not None:
            records = islice((record for record in records if record.row in numbers), len(numbers))
        return map(self._prepared, records)

    def _prepared(self, record: Record) -> Record:
        if self.id_prefix:
            record = replace(record, id=f"{self.id_prefix}{record.id}")
        content = record.content
        named = content.images
        if not named:
            return replace(record, images={}) if record.images else record
        stored = {name: self._stored_digest(record, name) for name in named if name in record.images}

        def renamed(text: str) -> str:
            # A reference without its image is spoilt: it would open any stored image of that name.
            return IMAGE_REFERENCE.sub(
                lambda found: (
                    f"](image:{stored[found[1]]})" if found[1] in stored else f"](missing:{found[1]})"
                ),
                text,
            )

        content = replace(
            content,
            statement=renamed(content.statement),
            solution=renamed(content.solution),
            choices=tuple(map(renamed, content.choices)),
        )
        return replace(record, content=content, images={stored[name]: record.images[name] for name in stored})

    def _stored_digest(self, record: Record, name: str) -> str:
        given = hashlib.sha256(record.images[name]).digest()
        if given not in self.stored_digests:
            try:
                self.stored_digests[given] = hashlib.sha256(clean_image(record.images[name])).hexdigest()
            except Refused as refusal:
                raise UnusableFile(str(refusal), row=record.row) from refusal
        return self.stored_digests[given]


@dataclass
class Survey:
    """Rows are known by their numbers in the file."""

    new_rows: set[int] = field(default_factory=set)
    changed_rows: dict[int, int] = field(default_factory=dict)  # to the stored problem's primary key
    unchanged: int = 0
    domains: Counter[str] = field(default_factory=Counter)
    unused_columns: set[str] = field(default_factory=set)

    @property
    def total(self) -> int:
        return len(self.new_rows) + len(self.changed_rows) + self.unchanged

    def remarks(self) -> list[str]:
        """What the person should know, though it stops nothing."""
        remarks = []
        if self.unused_columns:
            names = ", ".join(sorted(self.unused_columns)[:20])
            remarks.append(_("These columns are not imported: %(names)s.") % {"names": names})
        if unlisted := sorted(self.domains.keys() - {"", *Campaign.load().domains}):
            remark = _("These domains are kept, but are not among the benchmark's: %(names)s.")
            remarks.append(remark % {"names": ", ".join(unlisted[:20])})
        return remarks


def survey(source: Source, *, if_changed: str) -> Survey:
    found = Survey()
    for batch in batched(source.rows(), BATCH_SIZE):
        stored = _stored(batch)
        for record in batch:
            found.unused_columns.update(record.unused_columns)
            revisions = stored.get(str(record.id))
            if not revisions:
                found.new_rows.add(record.row)
                found.domains[record.content.domain] += 1
            # Any revision will do, or a repeat would undo the edits made since.
            elif any(merged(revision.content, record.content) == revision.content for revision in revisions):
                found.unchanged += 1
            elif if_changed == IfChanged.REFUSE:
                cause = _(
                    "The id %(id)s belongs to a stored problem that differs from this one. "
                    "Choose to skip or revise changed problems, or give the file's ids a prefix."
                )
                raise UnusableFile(cause % {"id": record.id}, row=record.row)
            else:
                found.changed_rows[record.row] = revisions[0].problem_id
        if source.most_rows and found.total > source.most_rows:
            cause = _(
                "The file has more than %(limit)s problems. Split it, or use the import_problems command."
            )
            raise UnusableFile(cause % {"limit": f"{source.most_rows:,}"})
    return found


def merged(stored: Content, given: Content) -> Content:
    """The stored problem with what a row says of it. An empty cell says nothing, nor does spacing."""
    said: dict[str, Any] = {name: getattr(given, name) for name in CONTENT_FIELDS}
    if not given.answer.strip():
        del said["answer_type"]
    changes = {
        name: value
        for name, value in said.items()
        if _unspaced(value) not in (None, [], (), _unspaced(getattr(stored, name)))
    }
    return replace(stored, **changes)


def _unspaced(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _stored(batch: Sequence[Record]) -> dict[str, list[Revision]]:
    problems = with_public_ids(Problem.objects.only("external_id", "external_key"), [r.id for r in batch])
    public_ids = {problem.pk: str(problem.public_id) for problem in problems}
    stored = defaultdict(list)
    for revision in Revision.objects.filter(problem__in=public_ids):
        stored[public_ids[revision.problem_id]].append(revision)
    return stored
