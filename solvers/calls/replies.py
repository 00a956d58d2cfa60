"""What an endpoint sent back, read into one of five outcomes."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, TypedDict


class Outcome(StrEnum):
    ANSWERED = "answered"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"
    # The only outcome that says nothing about the model, and so is never graded.
    FAILED = "failed"


class Fault(StrEnum):
    """Why a call failed, which decides what happens next."""

    PASSING = "passing"  # overload or a broken connection: try again
    REQUEST = "request"  # this request will never work
    ACCOUNT = "account"  # no request will work: the key, the credit, the address or the model's name
    DEADLINE = "deadline"  # another try would probably be paid for and lost as well


class Turn(TypedDict):
    """A piece of a transcript."""

    kind: Literal["prompt", "guidance", "reasoning", "text", "code", "result", "note"]
    text: str


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str = ""
    reasoning: str = ""
    finish_reason: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0
    status: int | None = None
    raw: str = ""
    error: str = ""
    fault: Fault | None = None
    retry_after: float | None = None
    # False where the endpoint certainly did no work: it was not reached, or it answered with an error.
    billable: bool = True

    @property
    def turns(self) -> list[Turn]:
        both: list[Turn] = [
            {"kind": "reasoning", "text": self.reasoning},
            {"kind": "text", "text": self.text},
        ]
        return [turn for turn in both if turn["text"].strip()]


TRUNCATED = {"length", "max_tokens", "model_length"}
REFUSED = {"content_filter", "refusal"}
# OpenRouter and DeepSeek report a generation that broke off inside a 200; vLLM reports an aborted one.
BROKEN_OFF = {"error", "insufficient_system_resource", "abort"}
ERROR_LENGTH = 500


def read_reply(status: int, raw: str) -> Reply:
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        fault = Fault.PASSING if status == 200 else _fault(status, {})
        error = f"HTTP {status}, and the reply is not a JSON object: {raw.strip()[:ERROR_LENGTH]}"
        return Reply(Outcome.FAILED, status=status, raw=raw, error=error, fault=fault, billable=False)
    return replace(read_completion(status, body), raw=raw)


def read_completion(status: int, body: dict[str, Any]) -> Reply:
    prompt_tokens, completion_tokens = _tokens(as_object(body.get("usage")))
    choice = next(iter(objects(body.get("choices"))), {})
    finish = str(choice.get("finish_reason") or "")
    reply = Reply(
        Outcome.FAILED,
        finish_reason=finish,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        status=status,
    )
    error = body.get("error") or choice.get("error")
    has_message = isinstance(choice.get("message"), dict) or "text" in choice or finish in REFUSED
    if status != 200 or error or not has_message or finish in BROKEN_OFF:
        details = as_object(error) or body
        cause = (
            details.get("message") or details.get("detail") or error or finish or "the reply has no choices"
        )
        return replace(
            reply,
            error=f"HTTP {status}: {str(cause)[:ERROR_LENGTH]}",
            fault=_fault(status, details),
            billable=bool(choice) or completion_tokens is not None,
        )

    message = as_object(choice.get("message")) or {"content": choice.get("text")}
    text, reasoning = read_message(message)
    if refusal := message.get("refusal"):
        return replace(reply, outcome=Outcome.REFUSED, text=text or str(refusal), reasoning=reasoning)
    return replace(reply, outcome=outcome_of(text, finish), text=text, reasoning=reasoning)


def outcome_of(text: str, finish_reason: str) -> Outcome:
    if finish_reason in REFUSED:
        return Outcome.REFUSED
    if finish_reason in TRUNCATED:
        return Outcome.TRUNCATED
    return Outcome.ANSWERED if text.strip() else Outcome.EMPTY


def read_message(message: dict[str, Any]) -> tuple[str, str]:
    """The visible text and the reasoning, wherever the server put it."""
    content = message.get("content")
    text, tagged = split_thinking(joined_parts(content, "text"))
    field = message.get("reasoning") or message.get("reasoning_content")
    in_parts = (
        joined_parts(content, "thinking") + joined_parts(content, "reasoning")
        if isinstance(content, list)
        else ""
    )
    return text, "\n".join(filter(None, [joined_parts(field, "text"), in_parts, tagged]))


def split_thinking(content: str) -> tuple[str, str]:
    """Either tag may be missing: a chat template can hold the first, and a token limit cut the second."""
    thinking, closed, text = content.rpartition("</think>")
    if not closed:
        if not content.lstrip().startswith("<think>"):
            return content, ""
        thinking, text = content, ""
    return text.lstrip(), thinking.lstrip().removeprefix("<think>").lstrip()


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_parts(content: Any, kind: str) -> str:
    if isinstance(content, list):
        parts = (part for part in objects(content) if part.get("type") == kind and not part.get("redacted"))
        return "".join(joined_parts(part.get(kind), "text") for part in parts)
    return "" if content is None else str(content)


def _tokens(usage: dict[str, Any]) -> tuple[int | None, int | None]:
    prompt, completion, total = (
        token_count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    if prompt is not None and completion is not None and total is not None:
        # Some providers bill reasoning as output, yet count it in the total alone.
        completion = max(completion, total - prompt)
    return prompt, completion


def token_count(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else None


def _fault(status: int, error: dict[str, Any]) -> Fault:
    code = error.get("code")
    if status == 200:
        # A gateway that has already sent its 200 puts the real status in the body.
        status = code if isinstance(code, int) and 400 <= code < 600 else 500
    if "insufficient_quota" in (code, error.get("type")) or status in (401, 402, 404, 405) or status < 400:
        return Fault.ACCOUNT
    return Fault.PASSING if status in (408, 409, 429) or status >= 500 else Fault.REQUEST
