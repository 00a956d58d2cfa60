"""A streamed reply, put together as the one completion that it stands for."""

import io
import json
from collections import defaultdict
from typing import Any

from solvers.calls.replies import as_object, joined_parts, objects

_TEXT_FIELDS = ("content", "reasoning", "reasoning_content", "refusal")


class StreamedCompletion:
    """The chunks themselves are not kept: they take about fifty times the room of their text."""

    def __init__(self) -> None:
        self.characters = 0
        self.is_finished = False
        self._fields: dict[str, Any] = {}
        self._choice: dict[str, Any] = {}
        self._texts: defaultdict[str, io.StringIO] = defaultdict(io.StringIO)

    def add(self, data: str) -> None:
        """Takes the data of one server-sent event."""
        if data.strip() == "[DONE]":
            self.is_finished = True
            return
        try:
            chunk = as_object(json.loads(data or "{}"))
        except (ValueError, RecursionError):
            chunk = {"error": {"message": "a part of the stream is not JSON"}}
        choice = next(iter(objects(chunk.get("choices"))), {})
        self._fields |= {name: chunk[name] for name in ("id", "model", "usage", "error") if chunk.get(name)}
        self._choice |= {name: choice[name] for name in ("finish_reason", "error") if choice.get(name)}
        self.is_finished |= bool(self._choice or chunk.get("error"))
        delta = as_object(choice.get("delta"))
        for name in _TEXT_FIELDS:
            if delta.get(name) is not None:
                self.characters += self._texts[name].write(joined_parts(delta[name], "text"))
        if isinstance(delta.get("content"), list):
            self.characters += self._texts["reasoning"].write(joined_parts(delta["content"], "thinking"))

    def as_json(self) -> str:
        choice = dict(self._choice)
        if self._texts or choice:
            choice["message"] = {name: text.getvalue() for name, text in self._texts.items()}
        body = self._fields | {"choices": [choice] if choice else []}
        if not self.is_finished:
            # Half a solution is not the model's answer, and a running count of tokens is not the bill.
            body |= {"usage": None, "error": {"message": "the stream ended before the reply did"}}
        return json.dumps(body, ensure_ascii=False)
