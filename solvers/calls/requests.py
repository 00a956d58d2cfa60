"""The body of a chat completion request."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

Body = dict[str, Any]
Message = dict[str, Any]

TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
# Benchsmith sets these itself; `n` and its kin would multiply the bill behind the spending caps.
RESERVED_PARAMETERS = frozenset({"model", "messages", "stream", "n", "best_of", "n_predict", *TOKEN_FIELDS})
_STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


class Prefill(StrEnum):
    """How an endpoint is made to continue a text that has been started for it."""

    CHAT = "chat"
    DEEPSEEK = "deepseek"
    VLLM = "vllm"
    LLAMA_CPP = "llama.cpp"


@dataclass(frozen=True)
class ModelSettings:
    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    token_limit: int | None = None
    token_field: str = "max_tokens"
    prefill: Prefill = Prefill.CHAT
    takes_stop: bool = True
    streams: bool = False

    def body(self, messages: Sequence[Message], *, tokens_left: int | None = None, **extra: Any) -> Body:
        """A parameter that is not set is not sent, since endpoints reject those that they do not know."""
        limit = self.token_limit and min(self.token_limit, tokens_left or self.token_limit)
        body = {
            **(_STREAMING if self.streams else {}),
            **self.parameters,
            **extra,
            "model": self.name,
            "messages": list(messages),
            self.token_field: limit,
        }
        text = json.dumps(
            {name: value for name, value in body.items() if value is not None}, ensure_ascii=False
        )
        # An earlier reply can end in half a surrogate pair, which UTF-8 cannot carry back.
        return json.loads(text.encode(errors="replace"))


def user_message(text: str, images: Sequence[str] = ()) -> Message:
    """Each image is a data URL."""
    if not images:
        return {"role": "user", "content": text}
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in images]
    return {"role": "user", "content": [{"type": "text", "text": text}, *pictures]}
