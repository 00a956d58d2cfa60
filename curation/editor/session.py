"""One person's editor on one problem: what it holds, and how it is shown."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User
from curation import access
from curation.authorship import Credit
from curation.blindness import Names
from curation.content import Content
from curation.editor.collisions import collide
from curation.editor.form import EditorForm
from curation.editor.values import (
    Values,
    content_from,
    credit_from,
    credit_values,
    opened_credit,
    posted_values,
    values_of,
)
from curation.limits import MAX_UNSAVED_LENGTH
from curation.models import Campaign, Licence, Problem, Revision, State
from curation.revisions import revision_numbered
from curation.unsaved import drop_edit, keep_edit, unsaved_edit
from curation.validation import InvalidFields
from curation.writing import edit_problem, is_too_late, write_problem
from plumbing.errors import Refused


@dataclass
class Editor:
    user: User
    # Both are None for a new problem.
    problem: Problem | None
    base: Revision | None
    values: Values = field(default_factory=dict)
    ticket: str = ""
    restored_at: datetime | None = None

    @classmethod
    def opened(cls, user: User, problem: Problem | None, *, unsaved: str = "") -> "Editor":
        """With what the person left unsaved. A new problem starts empty, unless `unsaved` names an edit."""
        editor = cls(user, problem, problem.revision if problem else None)
        editor.values = editor.stored
        named = unsaved_edit(user, problem, pk=unsaved) if unsaved else None
        edit = named or (unsaved_edit(user, problem) if problem else None)
        if edit:
            editor.ticket = edit.ticket
            typed = {name: edit.values.get(name, value) for name, value in editor.stored.items()}
            if typed != editor.stored:
                editor.values, editor.base, editor.restored_at = typed, edit.base, edit.kept_at
        return editor

    @classmethod
    def posted(cls, user: User, problem: Problem | None, posted: QueryDict) -> "Editor":
        base = revision_numbered(problem, posted.get("base", "")) if problem else None
        editor = cls(user, problem, base, ticket=posted.get("ticket", ""))
        editor.values = posted_values(posted, with_credit=editor.sets_credit)
        return editor

    @cached_property
    def campaign(self) -> Campaign:
        return Campaign.load()

    @cached_property
    def sets_credit(self) -> bool:
        return self.problem is None or access.may_set_credit(self.user, self.problem)

    @cached_property
    def stored(self) -> Values:
        """What the fields would hold with nothing typed."""
        if self.problem is None:
            blank = Content(answer_type=self.campaign.answer_types[0])
            return values_of(blank) | credit_values(Credit(licence=Licence.CC_BY.value))
        credit = credit_values(Credit.of(self.problem)) if self.sets_credit else {}
        return values_of(self.problem.revision.content) | credit

    @property
    def is_behind(self) -> bool:
        """Whether someone has saved since this editor was opened."""
        if self.problem is None:
            return False
        has_new_credit = any(self.stored[name] != text for name, text in opened_credit(self.values).items())
        return has_new_credit or self.base != self.problem.revision

    def overtaken_by(self) -> str:
        """Who saved, if anyone has."""
        problem = self.problem
        if problem is None or not self.is_behind:
            return ""
        saves = problem.events.filter(kind__in=("revised", "credited")).select_related("actor")
        latest = saves.order_by("pk").last()
        return Names(self.user, problem)(latest.actor if latest else None)

    def read(self) -> tuple[Content, dict[str, str]]:
        return content_from(self.values, self.base.content if self.base else Content())

    def save(self, *, comment: str = "") -> Problem:
        """Raises as `edit_problem` does, and then changes nothing."""
        problem, (content, faults) = self.problem, self.read()
        if problem and not access.may_edit(self.user, problem):
            raise PermissionDenied
        if faults:
            raise InvalidFields(faults)
        if problem is None or self.base is None:
            return write_problem(content, by=self.user, credit=credit_from(self.values))
        opened = opened_credit(self.values)
        # A page that left the credit alone must not put back what someone has since changed.
        is_touched = any(self.values[name] != text for name, text in opened.items())
        credit, base_credit = (credit_from(self.values), credit_from(opened)) if is_touched else (None, None)
        edit_problem(
            problem,
            content,
            by=self.user,
            base=self.base,
            credit=credit,
            base_credit=base_credit,
            comment=comment,
        )
        return problem

    def keep(self) -> None:
        if self.values == self.stored:
            self.drop()
        elif len(json.dumps(self.values, ensure_ascii=False)) > MAX_UNSAVED_LENGTH:
            raise Refused(_("Use at most %(limit)s characters.") % {"limit": MAX_UNSAVED_LENGTH})
        else:
            self.ticket = keep_edit(
                self.user, self.problem, self.values, base=self.base, ticket=self.ticket
            ).ticket

    def drop(self) -> None:
        drop_edit(self.user, self.problem, ticket=self.ticket)
        self.ticket = ""

    def url(self, name: str) -> str:
        return reverse(f"curation:{name}", args=[self.problem.pk] if self.problem else [])

    def context(self, *, next_url: str = "", faults: dict[str, str] | None = None) -> dict[str, Any]:
        """For `curation/editor/editor.html`."""
        problem, values, collision = self.problem, self.values, None
        if problem and self.base and self.is_behind:
            before = values_of(self.base.content) | opened_credit(values)
            collision = collide(values, before=before, theirs=self.stored)
            values = collision.values
        is_late = is_too_late(self.user, problem, self.campaign)
        return {
            "problem": problem,
            "form": EditorForm(values, stored=self.stored, faults=faults or {}, campaign=self.campaign),
            "ticket": self.ticket,
            "restored_at": self.restored_at,
            "collision": collision,
            "their_name": self.overtaken_by(),
            "is_new_revision": problem is not None and self.base != problem.revision,
            "next": next_url,
            "urls": {name: self.url(name) for name in ("preview", "checks", "keep", "upload")},
            "save_url": self.url("edit" if problem else "new"),
            "is_draft": problem is None or problem.state == State.DRAFT,
            "may_submit": not is_late and (problem is None or access.may_submit(self.user, problem)),
            "is_late": is_late,
            "guidelines": self.campaign.guidelines,
        }
