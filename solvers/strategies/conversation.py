"""An agent's transcript as the next request, and a reply as the next turns."""

import re
import textwrap
from typing import Any

from solvers.calls.replies import Outcome, Reply, Turn
from solvers.calls.requests import Body, Message, Prefill, user_message
from solvers.strategies.stages import Stage, Task

OPEN, CLOSE = "<code>", "</code>"
FENCE = re.compile(r"\A\s*```[a-z0-9]*[ \t]*\n(.*)```\s*\Z", re.DOTALL)


def next_request(task: Task, stage: Stage) -> Body:
    prompt, *turns = stage.turns
    messages = [user_message(prompt["text"], task.images)]
    extra: dict[str, Any] = {"stop": [CLOSE, *_own_stops(task)]} if task.model.takes_stop else {}
    match task.model.prefill:
        case Prefill.CHAT:
            messages += _chat_turns(turns)
        case Prefill.DEEPSEEK:
            thinking = _thinking(turns)
            messages.append(
                {"role": "assistant", "content": "", "reasoning_content": thinking, "prefix": True}
            )
        case Prefill.VLLM | Prefill.LLAMA_CPP:
            messages.append({"role": "assistant", "content": "<think>\n" + _thinking(turns)})
    if task.model.prefill == Prefill.VLLM:
        extra |= {"continue_final_message": True, "add_generation_prompt": False}
    return task.model.body(messages, tokens_left=task.limits.tokens - stage.tokens, **extra)


def new_turns(task: Task, stage: Stage, reply: Reply) -> list[Turn]:
    """What the model added, up to the end of its first code. Any results after that, it made up."""
    reasoning, text = reply.reasoning, reply.text
    if task.model.prefill != Prefill.CHAT:
        # llama.cpp sends the prefill back, in either field.
        prefill = _thinking(stage.turns[1:]).strip()
        reasoning, text = (part.lstrip().removeprefix(prefill) for part in (reasoning, text))
        if not text.strip() and reply.outcome == Outcome.EMPTY:
            # The model answered without closing the thinking that was opened for it.
            reasoning, text = "", reasoning
    thought: Turn = {"kind": "reasoning", "text": reasoning}
    if found := _first_code(text, reply):
        return [thought, {"kind": "text", "text": found[0]}, {"kind": "code", "text": found[1]}]
    # Thinking that only mentions the opening tag, and then answers, was not stopped at any code.
    if (CLOSE in reasoning or not text.strip()) and (found := _first_code(reasoning, reply)):
        return [{"kind": "reasoning", "text": found[0]}, {"kind": "code", "text": found[1]}]
    return [thought, {"kind": "text", "text": text}]


def _first_code(text: str, reply: Reply) -> tuple[str, str] | None:
    start = text.find(OPEN)
    if start < 0:
        return None
    end = text.find(CLOSE, start)
    if end < 0 and reply.outcome == Outcome.TRUNCATED:
        return None
    # Servers leave the stop string out, so code that is still open is code that has just ended.
    before, _, code = (text if end < 0 else text[:end]).rpartition(OPEN)
    return before, textwrap.dedent(FENCE.sub(r"\1", code)).strip()


def written(turn: Turn) -> str:
    if turn["kind"] == "code":
        return f"{OPEN}\n{turn['text']}\n{CLOSE}"
    if turn["kind"] == "result":
        return f"<execution_results>\n{turn['text'].rstrip()}\n</execution_results>"
    return turn["text"].strip()


def _thinking(turns: list[Turn]) -> str:
    """Everything so far counts as thinking, because chat templates drop thinking that has been closed."""
    return "\n".join(map(written, turns)) + "\n"


def _chat_turns(turns: list[Turn]) -> list[Message]:
    messages: list[Message] = []
    for turn in turns:
        role = "user" if turn["kind"] in ("result", "note") else "assistant"
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += "\n" + written(turn)
        else:
            messages.append({"role": role, "content": written(turn)})
        if turn["kind"] == "guidance":
            messages.append({"role": "user", "content": "Go ahead."})
    return messages


def _own_stops(task: Task) -> list[Any]:
    stops = task.model.parameters.get("stop") or []
    return stops if isinstance(stops, list) else [stops]
