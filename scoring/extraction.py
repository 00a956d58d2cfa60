"""Takes the final answer out of a whole response."""

import json
import re
from contextlib import suppress

from scoring import limits

_THINKING_OPENS = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]|<\|channel\|>analysis")
_THINKING_CLOSES = ("</think>", "</thinking>", "</reasoning>", "[/THINK]", "<|channel|>final<|message|>")

_BOX = re.compile(r"\\(?:boxed|fbox|framebox)\s{0,9}\{")
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_LAYOUT = r"(?:\\q?quad|\\[][(),;:! ]|\\text\{|[\s$,，.*{}~])"
_PLACEHOLDER = re.compile(
    rf"{_LAYOUT}*+(?:<?(?:your |final |the )*answer(?: here)?>?)?{_LAYOUT}*+", re.IGNORECASE
)
_OR = re.compile(
    rf"{_LAYOUT}*+(?:\(?(?:if|for|when) [^()\n]{{1,50}}?\)?{_LAYOUT}*+)?"
    rf"(?:or|或者?)(?: (?:maybe|perhaps|possibly))?{_LAYOUT}*+"
)
_MOST_BOXES = 50
_SIGN_OUTSIDE = re.compile(r"= ?(-|-?[0-9.]+) ?$")
_SCALE_OUTSIDE = re.compile(r" ?\\times ?10\^(?:\{-?[0-9]+\}|[0-9]+)|/[0-9]+")

_TAG = re.compile(r"<(?:final_)?answer>|<\|begin_of_box\|>")
_END_TAG = re.compile(r"</(?:final_)?answer>|<\|end_of_box\|>")
_JSON_FIELD = re.compile(
    r'"(?:final_?)?answer"\s{0,9}:\s{0,9}("(?:[^"\\]|\\.)*+"|[-+.0-9eE]+)', re.IGNORECASE
)
_STATED = re.compile(
    r"(?:\b(?:final|correct|exact) answer\b[*\s]{0,6}(?:is\b|[=:：—]|(?=\n))"
    r"|(?:^|(?<!if )\b(?:the|my|our|so) |[.#*] ?)answer[*]{0,2}\s{0,3}(?:is\b|[=:：])"
    r"|^[#* ]{1,9}(?:answer|(?:最终)?答案)[* ]{0,4}$"
    r"|(?:答案|最终结果)[*]{0,2}[是为:：】]|^答[:：])"
    r"[*\s:：]{0,12}",
    re.IGNORECASE | re.MULTILINE,
)
_DISPLAY = re.compile(r"\$\$(?:(?!\$\$).)+\$\$|\\\[(?:(?!\\\]).)+\\\]", re.DOTALL)
_FORMULA = re.compile(rf"{_DISPLAY.pattern}|\$[^$]+\$|\\\((?:(?!\\\)).)+\\\)", re.DOTALL)
_FENCED = re.compile(r"```[a-z]*\n(.+?)```", re.DOTALL)
_BULLET = re.compile(r"^ {0,3}[-•>] +(?=\$|\\\(|\*\*|[A-Za-z]{3,} )", re.MULTILINE)
_MASK = "\0"
# A line break ends an answer, unless the next line is nothing but a formula.
_ANSWER_END = re.compile(rf"\n(?!\s{{0,9}}{_MASK}+[. ]{{0,9}}(?:\n|$))|。|(?<!\\)\.\s+(?=[A-Z][a-z ])")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|but|however|actually|hmm|let me|alternatively|wrong|(?<!does )(?<!do )not)\b|不过|但是|不对",
    re.IGNORECASE,
)
_CLOSING_WORDS = 400  # characters that may follow a stated answer

_WORD = re.compile(
    r"(?<![\\A-Za-z{_])[A-Za-z][a-z]{2,}\s+[A-Za-z]{2,}|\bI\s[a-z]{2}|[\u4e00-\u9fff]{3}|^[A-Z][a-z]{3,}\b|n['’]t\b"
)
_ONE_CLAUSE = re.compile(r"(?:[^\W\d]|[ ,])+(?: is|为|是)[:：]?\s*")
_SHORT_REPLY = 300


def extract(response: str) -> str | None:
    """The last complete `\\boxed{}`, else a stated final answer, else a reply that is only a formula."""
    reply = _without_thinking(response[-limits.RESPONSE_CHARACTERS :])
    ending = reply[-2 * limits.ANSWER_CHARACTERS :]
    boxed, box_end = _boxed(reply)
    if boxed:
        return _correction(reply[box_end:][-len(ending) :]) or boxed
    return _tagged(ending) or _stated(ending) or (_bare(reply.strip()) if ending == reply else None)


def _without_thinking(response: str) -> str:
    closed = max((response.rfind(tag) + len(tag) for tag in _THINKING_CLOSES if tag in response), default=0)
    return _THINKING_OPENS.split(response[closed:], maxsplit=1)[0]


def _boxed(reply: str) -> tuple[str, int]:
    """What the last box holds, or nothing, and where that box ends."""
    found: list[str] = []
    next_start, last_end = len(reply), 0
    for opening in list(_BOX.finditer(reply))[: -_MOST_BOXES - 1 : -1]:
        end = _closing_brace(reply, opening.end())
        content = reply[opening.end() : end].strip() if end is not None else ""
        if end is None or end > next_start or _PLACEHOLDER.fullmatch(content):
            continue
        # `\boxed{a} or \boxed{b}` is one hedged answer.
        if found and not (next_start - end < 80 and _OR.fullmatch(reply, end + 1, next_start)):
            break
        found.insert(0, _with_factors(content, reply, opening.start(), end + 1))
        next_start, last_end = opening.start(), max(last_end, end)
    return r" \text{ or } ".join(found), last_end


def _with_factors(content: str, reply: str, start: int, end: int) -> str:
    """A sign or power of ten that was left outside the box is part of the value."""
    before, after = _SIGN_OUTSIDE.search(reply, max(0, start - 20), start), _SCALE_OUTSIDE.match(reply, end)
    return (
        f"{before[1] if before else ''}({content}){after[0] if after else ''}" if before or after else content
    )


def _closing_brace(text: str, start: int) -> int | None:
    """Looks a little past the longest readable answer, so that a longer one is refused by its length."""
    depth, horizon = 1, start + 2 * limits.ANSWER_CHARACTERS
    for brace in _BRACES.finditer(text, start, horizon):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return brace.start()
    return len(text) if text.find("}", horizon) >= 0 else None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return [None, *pattern.finditer(text)][-1]


def _correction(after_box: str) -> str | None:
    """A formula stated as the answer after second thoughts about the boxed one."""
    statement = _last(_STATED, after_box)
    if not statement or not _SECOND_THOUGHTS.search(after_box, 0, statement.start()):
        return None
    stated = _stated(after_box)
    return stated if stated and _FORMULA.fullmatch(stated) else None


def _tagged(reply: str) -> str | None:
    """An answer between tags, or in a field of JSON."""
    if (opening := _last(_TAG, reply)) and (closing := _END_TAG.search(reply, opening.end())):
        return reply[opening.end() : closing.start()].strip()
    if field := _last(_JSON_FIELD, reply):
        with suppress(ValueError):
            return json.loads(field[1], parse_float=str, parse_int=str).strip()
        return field[1].strip('"')  # its backslashes were not escaped
    return None


def _stated(reply: str) -> str | None:
    statement = _last(_STATED, reply)
    if not statement:
        return None
    rest = _FENCED.sub(r"\1", reply[statement.end() :].strip(), count=1)
    if _BOX.search(rest) or rest.count("{") > rest.count("}"):  # cut off within the answer
        return None
    if _BULLET.match(rest):  # the items of a list are one answer in several parts
        rest = _BULLET.sub("\0", rest).replace("\n\0", "; ").replace("\0", "")
    head = rest[:2000]
    end = _ANSWER_END.search(_FORMULA.sub(lambda formula: _MASK * len(formula[0]), head))
    cut = end.start() if end else len(rest)
    answer, after = rest[:cut], rest[cut:]
    if len(after) > _CLOSING_WORDS or _SECOND_THOUGHTS.search(after):
        return None
    if re.match(r"[\s.]*or\b", after, re.IGNORECASE):
        answer = rest
    lead_in, _, below = answer.partition("\n")
    if _DISPLAY.match(below.lstrip()) and _WORD.search(lead_in) and not _FORMULA.search(lead_in):
        answer = below
    return answer.strip().rstrip("*").removesuffix(".").strip("* ") or None


def _bare(reply: str) -> str | None:
    """A reply that is a formula, or one clause such as "The speed is" and a formula."""
    if len(reply) > limits.ANSWER_CHARACTERS or not reply or reply.count("{") != reply.count("}"):
        return None
    clause = _ONE_CLAUSE.match(reply[:_SHORT_REPLY])
    formula = _FORMULA.match(reply, clause.end() if clause else 0)
    if formula and not reply[formula.end() :].strip(" .。\n"):
        return reply[: formula.end()]
    is_one_line = "\n" not in reply and len(reply) < _SHORT_REPLY
    return reply if is_one_line and not _WORD.search(reply) and any(map(str.isalnum, reply)) else None
