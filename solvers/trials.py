"""Testing an endpoint or a model while the organiser waits."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from django.utils.translation import gettext as _

from accounts.models import Role, User
from accounts.permissions import require_role
from solvers.calls.replies import Reply
from solvers.calls.requests import user_message
from solvers.keys import key_of
from solvers.loops import run_apart
from solvers.models import Endpoint, LanguageModel

if TYPE_CHECKING:
    from solvers.calls.client import Client

SECONDS = 45
TOKENS = 64
IDS_SHOWN = 30

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    works: bool
    message: str


def try_endpoint(endpoint: Endpoint, *, by: User) -> Trial:
    """Lists its models, which costs nothing."""
    found = _with_client(endpoint, by, lambda client: client.model_ids(deadline=SECONDS))
    if isinstance(found, Reply):
        return Trial(False, found.error)
    ids = ", ".join([*sorted(found)[:IDS_SHOWN], *["…"] * (len(found) > IDS_SHOWN)])
    return Trial(True, _("The endpoint answers, and lists these models: %(ids)s") % {"ids": ids})


def try_model(model: LanguageModel, *, by: User) -> Trial:
    """One short call with the model's own parameters, which shows a wrong key, id or parameter."""
    settings = model.request_settings()
    settings = replace(settings, token_limit=settings.token_limit and min(settings.token_limit, TOKENS))
    body = settings.body([user_message("Reply with OK.")])
    reply = _with_client(model.endpoint, by, lambda client: client.send(body, deadline=SECONDS))
    if reply.fault:
        return Trial(False, reply.error)
    message = _("%(model)s replied in %(seconds).1f s.") % {"model": model, "seconds": reply.seconds}
    if reply.completion_tokens is None:
        message += " " + _(
            "It reports no token usage, so each call will count at the most that it could cost."
        )
    return Trial(True, message)


def _with_client(endpoint: Endpoint, by: User, use: Callable[["Client"], Awaitable[T]]) -> T:
    # The HTTP library is slow to import, which the server should not wait for at its start.
    from solvers.calls.client import Client

    require_role(by, Role.ORGANISER)
    key = key_of(endpoint)

    async def run() -> T:
        async with contextlib.aclosing(Client(endpoint.base_url, key)) as client:
            return await use(client)

    return run_apart(run())
