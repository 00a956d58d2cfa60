"""Simulated takers, each with a connection of their own, who make the requests that the exam page makes."""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

_REQUEST_SECONDS = 20
_GIVE_UP_SECONDS = 90
_CONTENT_LENGTH = re.compile(rb"(?i)\r\ncontent-length: (\d+)")
_SET_COOKIE = re.compile(rb"(?i)\r\nset-cookie: +(\w+)=([^;]*)")


class RequestFailed(Exception):
    pass


@dataclass
class Tally:
    start_ms: list[float] = field(default_factory=list)
    save_ms: list[float] = field(default_factory=list)
    hand_in_ms: list[float] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)
    gave_up: int = 0
    # (sitting, position, number, text, working), until they have been compared with the database.
    acknowledged: list[tuple[int, int, int, str, str]] = field(default_factory=list)


class Browser:
    """Just enough HTTP/1.1. A general client would take more of the two cores than the server does."""

    def __init__(self, port: int, tally: Tally) -> None:
        self.port, self.tally = port, tally
        self.cookies: dict[str, str] = {}
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def fetch(self, path: str, body: str | None = None, *, expect: int = 200) -> bytes:
        """Try until it works, as the page does. Every failure is counted."""
        give_up_at = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < give_up_at:
            try:
                async with asyncio.timeout(_REQUEST_SECONDS):
                    return await self._request(path, body, expect)
            except (OSError, EOFError, RequestFailed) as error:
                self.tally.failures[
                    str(error) if isinstance(error, RequestFailed) else type(error).__name__
                ] += 1
                self.close()
                await asyncio.sleep(1 + 2 * Random().random())
        raise RequestFailed("gave up")

    async def _request(self, path: str, body: str | None, expect: int) -> bytes:
        if self.streams is None or self.streams[0].at_eof():
            self.close()
            self.streams = await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        lines = [
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.1",
            f"Host: 127.0.0.1:{self.port}",
            "Accept-Language: en-US,en;q=0.9",
            "Cookie: time_zone=Asia%2FShanghai; " + "; ".join(map("=".join, self.cookies.items())),
        ]
        if body is not None:
            lines += [
                f"Origin: http://127.0.0.1:{self.port}",
                f"X-CSRFToken: {self.cookies['csrftoken']}",
                f"Content-Type: application/{'json' if body.startswith('{') else 'x-www-form-urlencoded'}",
                f"Content-Length: {len(body)}",
            ]
        writer.write("\r\n".join([*lines, "", body or ""]).encode("ascii"))
        head = await reader.readuntil(b"\r\n\r\n")
        length = _CONTENT_LENGTH.search(head)
        if int(head[9:12]) != expect or length is None:
            raise RequestFailed(f"status {head[9:12].decode()}")
        self.cookies |= {name.decode(): value.decode() for name, value in _SET_COOKIE.findall(head)}
        return await reader.readexactly(int(length[1]))

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


@dataclass
class Taker:
    sitting: int
    link: str
    paper_size: int
    answer: Callable[[Random], str]
    starts_at: float
    hands_in_at: float
    save_every: float
    static_files: Sequence[str]

    async def sit(self, port: int, tally: Tally) -> None:
        self.browser, self.tally, self.random = Browser(port, tally), tally, Random(self.sitting)
        self.page = f"/sit/{self.sitting}/"
        try:
            await self._at(self.starts_at, tally.start_ms, self._start)
            for path in self.static_files:
                await self.browser.fetch(path)
            self.number, due = 0, self.starts_at + self.save_every * self.random.uniform(0.1, 1.1)
            while due < self.hands_in_at:
                await self._at(due, tally.save_ms, self._save)
                due += self.save_every
            await self._at(self.hands_in_at, tally.hand_in_ms, self._hand_in)
        except RequestFailed:
            tally.gave_up += 1
        finally:
            self.browser.close()

    async def _at(self, due: float, times: list[float], action: Callable[[], Any]) -> None:
        # Timed from when it was due, so that a slow server cannot hide its queue by holding the taker up.
        await asyncio.sleep(due - time.monotonic())
        await action()
        times.append((time.monotonic() - due) * 1000)

    async def _start(self) -> None:
        await self.browser.fetch(self.link, expect=302)
        await self.browser.fetch(self.page)
        await self.browser.fetch(f"{self.page}start/", "consent=on", expect=302)
        if f'id="answer-{self.paper_size}"'.encode() not in await self.browser.fetch(self.page):
            raise RequestFailed("no paper")

    async def _save(self) -> None:
        position = self.number % self.paper_size + 1
        self.number += 1
        text = self.answer(self.random)
        working = (
            f"Draft {self.number}. "
            + "Energy is conserved, so the speed follows. " * self.random.randrange(20)
        )
        save = {
            "position": position,
            "number": self.number,
            "base": max(0, self.number - self.paper_size),
            "text": text,
            "working": working,
            "read_as": "symbolic",
        }
        message: dict[str, Any] = {"saves": [save], "hand_in": False, "news": 0}
        # The page asks every 20 seconds what its other tabs have saved.
        if self.number % 2 == 0:
            message["have"] = dict.fromkeys(range(1, self.paper_size + 1), self.number)
        if (await self._sync(message))["receipts"][0]["outcome"] != "saved":
            raise RequestFailed("not saved")
        self.tally.acknowledged.append((self.sitting, position, self.number, text, working))

    async def _hand_in(self) -> None:
        if (await self._sync({"saves": [], "hand_in": True, "news": 0}))["state"] != "handed_in":
            raise RequestFailed("not handed in")

    async def _sync(self, message: dict[str, Any]) -> dict[str, Any]:
        return json.loads(await self.browser.fetch(f"{self.page}sync/", json.dumps(message)))
