"""Makes the pinned SymPy several times as fast at `simplify`, without changing what it returns."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.cache import cacheit

# `simplify` rewrites the same subexpressions again and again, with these functions, which have no effects.
_REMEMBERED = (
    "core.add:Add.as_content_primitive",
    "core.add:Add.primitive",
    "core.add:Add.as_numer_denom",
    "core.mul:Mul.as_content_primitive",
    "core.mul:Mul.as_numer_denom",
    "core.power:Pow.as_content_primitive",
    "core.power:Pow.as_numer_denom",
    "core.basic:Basic.count_ops",
    "core.expr:Expr.expand",
    "core.expr:Expr._expand_hint",
    "core.expr:Expr.could_extract_minus_sign",
    "core.add:Add.could_extract_minus_sign",
    "core.exprtools:decompose_power",
    "core.exprtools:gcd_terms",
    "core.exprtools:factor_terms",
    "core.function:count_ops",
    "core.sorting:_nodes",
    "core.traversal:bottom_up",
    "polys.polytools:cancel",
    "polys.polytools:factor",
    "polys.rationaltools:together",
    "simplify.cse_opts:sub_pre",
    "simplify.cse_opts:sub_post",
    "simplify.fu:trig_split",
    "simplify.powsimp:powsimp",
    "simplify.radsimp:fraction",
    "simplify.simplify:signsimp",
    "simplify.trigsimp:_futrig",
)


def install() -> None:
    # Assumptions are tried in a shuffled order only to expose inconsistent ones.
    importlib.import_module("sympy.core.assumptions").shuffle = lambda _: None  # type: ignore[attr-defined]
    sympy.Integer.__eq__ = _unequal_to_dicts(sympy.Integer.__eq__)
    sympy.Basic.atoms = _visiting_once(sympy.Basic.atoms)
    for name in _REMEMBERED:
        _remember("sympy." + name)


def _remember(path: str) -> None:
    module, _, name = path.partition(":")
    function = pkgutil.resolve_name(path)
    remembered = cacheit(function)
    if "." in name:
        class_name, method = name.split(".")
        owner = pkgutil.resolve_name(f"{module}:{class_name}")
        is_static = isinstance(vars(owner)[method], staticmethod)
        setattr(owner, method, staticmethod(remembered) if is_static else remembered)
        return
    for importer in [loaded for key, loaded in sys.modules.items() if key.startswith("sympy")]:
        if vars(importer).get(name) is function:
            setattr(importer, name, remembered)


def _unequal_to_dicts(equals: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Factoring compares dicts with 1, which would convert each whole dict to an expression first."""
    return lambda number, other: not isinstance(other, dict) and equals(number, other)


def _visiting_once(atoms: Callable[..., set[Any]]) -> Callable[..., set[Any]]:
    """SymPy's own search enters a shared subexpression each time that it occurs."""

    def search(root: Any, *types: Any) -> set[Any]:
        if not types or not all(isinstance(kind, type) for kind in types):
            return atoms(root, *types)
        found, seen, waiting = set(), set(), [root]
        while waiting:
            if id(part := waiting.pop()) not in seen:
                seen.add(id(part))
                if isinstance(part, types):
                    found.add(part)
                waiting += reversed(part.args)
        return found

    return search
