"""Sends a request to an OpenAI-compatible endpoint, once, within a deadline."""

import asyncio
import contextlib
import functools
import json
import socket
import ssl
import time
from collections.abc import Iterator
from dataclasses import replace
from email.utils import parsedate_to_datetime

import httpx2

from plumbing.wording import gettext as _
from solvers.calls.replies import Fault, Outcome, Reply, read_reply
from solvers.calls.requests import Body
from solvers.calls.streams import StreamedCompletion

CONNECT_SECONDS = 20
MAX_REPLY_BYTES = 32 * 2**20
# A reply can take 20 silent minutes, and routers forget a connection that is silent for a few.
KEEP_ALIVE = [
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    *([(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)] if hasattr(socket, "TCP_KEEPIDLE") else []),
]


class Client:
    """Calls to one endpoint, from one event loop."""

    def __init__(self, base_url: str, key: str) -> None:
        self.base_url = base_url
        self._key = key
        self._idle: list[httpx2.AsyncClient] = []

    async def send(self, body: Body, *, deadline: float) -> Reply:
        started = time.monotonic()
        reply = await self._exchange("POST", "chat/completions", body, deadline)
        return replace(reply, seconds=time.monotonic() - started)

    async def model_ids(self, *, deadline: float) -> list[str] | Reply:
        """The models that the endpoint lists, or the failure."""
        reply = await self._exchange("GET", "models", None, deadline)
        if reply.status != 200:
            return reply
        try:
            return [str(model["id"]) for model in json.loads(reply.raw)["data"]]
        except (ValueError, KeyError, TypeError, RecursionError):
            return Reply(Outcome.FAILED, error=_("The reply is not a list of models."), fault=Fault.ACCOUNT)

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    async def _exchange(self, method: str, route: str, body: Body | None, deadline: float) -> Reply:
        try:
            with self._connection() as connection:
                # HTTP time-outs restart with every byte, so they would never end a reply that trickles.
                async with (
                    asyncio.timeout(deadline),
                    connection.stream(method, f"{self.base_url}/{route}", json=body) as response,
                ):
                    return await self._read(response)
        except TimeoutError:
            error = _("No reply within %(seconds)s s.") % {"seconds": f"{deadline:g}"}
            return Reply(Outcome.FAILED, error=error, fault=Fault.DEADLINE)
        except (httpx2.HTTPError, OSError) as error:
            cause = self._without_key(str(error) or type(error).__name__)
            return Reply(
                Outcome.FAILED,
                error=_("The connection failed: %(cause)s") % {"cause": cause},
                fault=Fault.PASSING,
                billable=not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout),
            )

    @contextlib.contextmanager
    def _connection(self) -> Iterator[httpx2.AsyncClient]:
        """One small client for each call in flight: a shared pool rescans all its connections per request."""
        connection = self._idle.pop() if self._idle else self._connect()
        try:
            yield connection
        finally:
            self._idle.append(connection)

    def _connect(self) -> httpx2.AsyncClient:
        authorization = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return httpx2.AsyncClient(
            headers={"Accept": "application/json", "User-Agent": "Benchsmith", **authorization},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            verify=_tls_context(),
            event_hooks={"request": [_keep_alive]},
        )

    async def _read(self, response: httpx2.Response) -> Reply:
        is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")
        raw = await (_streamed(response) if is_stream and response.is_success else _whole(response))
        if raw is None:
            return Reply(Outcome.FAILED, error=_("The reply is over 32 MB."), fault=Fault.REQUEST)
        reply = read_reply(response.status_code, raw)
        # Errors often quote the key. A short one is a placeholder such as "EMPTY", which an answer may use.
        if self._key and self._key in raw and (reply.fault or len(self._key) >= 16):
            reply = read_reply(response.status_code, self._without_key(raw))
        return replace(reply, retry_after=_retry_after(response.headers)) if reply.fault else reply

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= 4 else text


async def _whole(response: httpx2.Response) -> str | None:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            return None
    return content.decode(errors="replace")


async def _streamed(response: httpx2.Response) -> str | None:
    completion = StreamedCompletion()
    try:
        async for event in httpx2.EventSource(response, max_event_size=MAX_REPLY_BYTES):
            completion.add(event.data)
            if completion.characters > MAX_REPLY_BYTES:
                return None
    except httpx2.TransportError:
        # A reply that was whole before the connection broke must not be paid for again.
        if not completion.is_finished:
            raise
    return completion.as_json()


@functools.cache
def _tls_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _keep_alive(request: httpx2.Request) -> None:
    """Sets the options by tracing, because a transport of our own would turn off the proxy variables."""

    async def trace(event: str, details: dict) -> None:
        if event == "connection.connect_tcp.complete":
            for option in KEEP_ALIVE:
                details["return_value"].get_extra_info("socket").setsockopt(*option)

    request.extensions["trace"] = trace


def _retry_after(headers: httpx2.Headers) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
