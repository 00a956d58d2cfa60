"""Grades one formula against one reference."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from scoring import nodes
from scoring.equality import letters
from scoring.equality.outcomes import UNKNOWN, Outcome, Setting
from scoring.equality.remarks import compare_remarks
from scoring.equality.statements import compare_statements
from scoring.errors import OutOfSteps, Unreadable
from scoring.keys import Rules
from scoring.notation import definitions
from scoring.notation.answers import Answer
from scoring.notation.names import fold_variants
from scoring.notation.shorthand import second_spelling
from scoring.notation.statements import Statement
from scoring.notation.unit_phrases import UnitStyle

_ANGLES_AND_SHARES = {"degree", "percent"}


class Comparison(NamedTuple):
    """An outcome, with the reading of each side that led to it."""

    outcome: Outcome
    gold: Statement
    answer: Statement
    setting: Setting
    rounding: float
    set_aside: tuple[str, ...]


def compare_formulas(
    gold_text: str, answer_text: str, rules: Rules, *, use_algebra: bool = True
) -> Comparison:
    """The first fair reading under which the two are equal; failing that, the most natural one."""
    comparisons = _comparisons(gold_text, answer_text, rules, Setting(use_algebra=use_algebra))
    natural = next(comparisons)
    if natural.outcome.is_equal:
        return natural
    return next((other for other in comparisons if other.outcome.is_equal), natural)


def _comparisons(gold_text: str, answer_text: str, rules: Rules, setting: Setting) -> Iterator[Comparison]:
    for gold, answer in _readings(gold_text, answer_text, rules):
        for golds, answers in _expansions(gold, answer, rules):
            is_number = rules.tolerance and (rules.is_numeric or not nodes.symbols_in(golds.value))
            setting.tolerance = rules.tolerance if is_number else 0.0
            setting.domain = rules.domain(gold.names | answer.names)
            try:
                outcome = compare_statements(golds, answers, setting)
                if outcome.is_equal and not (remarks := compare_remarks(gold, answer, setting)).is_equal:
                    outcome = remarks
            except OutOfSteps:
                outcome = UNKNOWN
            rounding = max(gold.rounding, answer.rounding)
            yield Comparison(outcome, golds, answers, replace(setting), rounding, answer.set_aside)
            setting.use_algebra = False


def _readings(gold_text: str, answer_text: str, rules: Rules) -> Iterator[tuple[Answer, Answer]]:
    gold, answer = _with_like_units(gold_text, answer_text, rules)
    yield from letters.readings(gold, answer, rules.declared)
    defined = {name.value for name, _ in answer.definitions}
    meant = {fold_variants(written): name for written, name in rules.aliases if name not in defined}
    renaming = {name: meant[plain] for name in answer.names if (plain := fold_variants(name)) in meant}
    if renaming:
        yield from letters.readings(gold, answer.renamed(renaming), rules.declared)
    if (respelled := second_spelling(answer_text, gold.names)) != answer_text:
        with suppress(Unreadable):
            yield from letters.readings(*_with_like_units(gold_text, respelled, rules), rules.declared)


def _with_like_units(gold_text: str, answer_text: str, rules: Rules) -> tuple[Answer, Answer]:
    """Where only one side has units, letters after a number are read the same way on both."""
    gold = rules.read(gold_text)
    if rules.unit and not gold.units and not nodes.symbols_in(gold.statement.value):
        with suppress(Unreadable):
            measured = rules.read(f"{gold_text} {rules.unit}", "typed"), rules.read(answer_text, "typed")
            if measured[0].units and measured[1].units:
                return measured
    try:
        answer = rules.read(answer_text)
    except Unreadable:
        if not gold.units:
            raise
        return gold, rules.read(answer_text, "typed")  # `m/sec^2` is no secant
    if not (gold.units | answer.units) - _ANGLES_AND_SHARES:
        return gold, answer
    typed = _reread(gold_text, rules, "typed"), _reread(answer_text, rules, "typed")
    names = [nodes.symbols_in(side.statement.value) for side in typed]
    if typed[0].units and typed[1].units and names[0] == names[1]:
        return typed
    return _as_letters(gold_text, answer, rules), _as_letters(answer_text, gold, rules)


def _as_letters(text: str, other: Answer, rules: Rules) -> Answer:
    """`2\\mathrm{mg}` holds no unit if the other side has none, and has an m and a g."""
    measured, lettered = rules.read(text), _reread(text, rules, "none")
    gained = lettered.names - measured.names
    is_product = gained and gained <= other.names | rules.declared and not other.units - _ANGLES_AND_SHARES
    return lettered if is_product else measured


def _reread(text: str, rules: Rules, unit_style: UnitStyle) -> Answer:
    try:
        return rules.read(text, unit_style)
    except Unreadable:
        return rules.read(text)


def _expansions(gold: Answer, answer: Answer, rules: Rules) -> Iterator[tuple[Statement, Statement]]:
    """With definitions substituted; then leaving alone those of symbols that the reference uses itself."""
    golds, answers = gold.expanded(), answer.expanded()
    if rules.is_numeric:
        golds, answers = _as_number(golds), _as_number(answers)
    if gold.definitions:
        borrowed = dict(gold.definitions)
        with suppress(Unreadable):
            definitions.check_size(answers, borrowed)
            answers = answers.map(lambda node: definitions.substitute(node, borrowed))
    yield golds, answers
    if answer.definitions:
        used = nodes.symbols_in(golds.value)
        if any(name.value in used for name, _ in answer.definitions):
            yield golds, answer.expanded(keep=used)


def _as_number(statement: Statement) -> Statement:
    """Where a number is asked for, `v = \\sqrt{2gh} \\approx 4.4` gives the number."""
    if statement.final is None or not nodes.symbols_in(statement.value):
        return statement
    return Statement(statement.final)
