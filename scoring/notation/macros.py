"""Commands of the physics, braket and siunitx packages, written out in plain LaTeX."""

import re

_MACROS = {
    r"\ket": r"|#1\rangle ",
    r"\bra": r"\langle #1|",
    r"\braket": r"\langle #1\rangle ",
    r"\expval": r"\langle #1\rangle ",
    r"\norm": r"\left|#1\right|",
    r"\dv": r"\frac{\mathrm{d}#0 #1}{\mathrm{d} #2#0}",
    r"\pdv": r"\frac{\partial#0 #1}{\partial #2#0}",
    r"\dd": r"\,\mathrm{d}",
    r"\ang": "#1°",
}
_ORDER = re.compile(r"\[([0-9])\]")
_ARGUMENT = re.compile(r"\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\[A-Za-z]+|[A-Za-z0-9]))")


def expanded(command: str, text: str, at: int) -> tuple[str, int] | None:
    """What the command stands for, given the arguments that start at `at`, and where they end."""
    template = _MACROS.get(command)
    if template is None:
        return None
    order = _ORDER.match(text, at) if "#0" in template else None
    template, at = template.replace("#0", f"^{order[1]}" if order else ""), order.end() if order else at
    arguments: list[str] = []
    while f"#{len(arguments) + 1}" in template:
        if not (argument := _ARGUMENT.match(text, at)):
            return None
        arguments.append(argument[1] or argument[2] or "")
        at = argument.end()
    return re.sub("#([12])", lambda place: arguments[int(place[1]) - 1], template), at
