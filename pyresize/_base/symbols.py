"""Arithmetic on dimensions that may be named or unknown, so that one shape rule serves data and specs alike."""

from __future__ import annotations

import ast
import keyword
import math
import operator
import struct
from collections.abc import Callable, Mapping
from typing import Any

_ATOM, _PRODUCT, _SUM = range(3)  # how loosely an expression binds


class Symbol:
    """A dimension that is not a number. Its text is None if nothing is known of it."""

    def __init__(self, text: str | None, binding: int = _ATOM, name: str | None = None) -> None:
        self.text, self.binding, self.name = text, binding, name

    def __repr__(self) -> str:
        return repr(lower(self))

    def __add__(self, other: Any) -> Symbol:
        if isinstance(other, int) and other <= 0:
            return _combine(self, "-", -other) if other else self
        return _combine(self, "+", other)

    def __sub__(self, other: Any) -> Symbol:
        return self + -other if isinstance(other, int) else _combine(self, "-", other)

    def __rsub__(self, other: Any) -> Symbol:
        return _combine(other, "-", self)

    def __mul__(self, other: Any) -> Symbol:
        return self if other == 1 else _combine(self, "*", other)

    def __rmul__(self, other: Any) -> Symbol:
        return self if other == 1 else _combine(other, "*", self)

    def __truediv__(self, other: Any) -> Symbol:
        return self if other == 1 else _combine(self, "/", other)

    def __rtruediv__(self, other: Any) -> Symbol:
        return _combine(other, "/", self)

    def _rounded(self, function: str) -> Symbol:
        is_whole = self.text is None or not set(self.text) & set("/.")
        return self if is_whole else call(function, self)

    def __floor__(self) -> Symbol:
        return self._rounded("floor")

    def __ceil__(self) -> Symbol:
        return self._rounded("ceil")

    def __round__(self) -> Symbol:
        return self._rounded("round")

    __radd__ = __add__


def _float32(value: float) -> float:
    return struct.unpack("f", struct.pack("f", min(value, 3e38)))[0]  # type: ignore[no-any-return]


def _whole_part(value: float) -> int:
    """The floor, unless the value is a rounding error short of a whole number."""
    return round(value) if math.isclose(value, round(value), rel_tol=1e-15) else math.floor(value)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "float32": _float32,
    "whole": _whole_part,
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


def _operand(value: Any, loosest: int) -> str | None:
    if not isinstance(value, Symbol):
        return repr(value)
    return f"({value.text})" if value.text and value.binding > loosest else value.text


def _combine(left: Any, sign: str, right: Any) -> Symbol:
    binding = _SUM if sign in "+-" else _PRODUCT
    first, second = _operand(left, binding), _operand(right, binding - 1)
    return Symbol(first and second and f"{first}{sign}{second}", binding)


def call(function: str, *arguments: Any) -> Any:
    """One of floor, ceil, round, min, max, float32 and whole, of numbers or symbols."""
    if Symbol not in map(type, arguments):
        return _FUNCTIONS[function](*arguments)
    texts = [_operand(argument, _SUM) for argument in arguments]
    return Symbol(None if None in texts else f"{function}({', '.join(map(str, texts))})")


def _parse(text: str) -> ast.expr | None:
    """The tree of a well-formed expression; None for any other text, which is then just a name."""
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            if getattr(node.func, "id", None) not in _FUNCTIONS:
                return None
        elif not isinstance(node, (ast.BinOp, ast.Name, ast.Constant, ast.Load, *_OPERATORS)):
            return None
    return tree


def lift(dim: int | str | None) -> Any:
    if not isinstance(dim, str):
        return Symbol(None) if dim is None else dim
    if dim.isidentifier() and not keyword.iskeyword(dim):
        return Symbol(dim)
    tree = _parse(dim)
    if isinstance(tree, ast.BinOp):
        return Symbol(dim, _SUM if isinstance(tree.op, ast.Add | ast.Sub) else _PRODUCT)
    return Symbol(dim) if isinstance(tree, ast.Call) else Symbol(repr(dim), name=dim)


def lower(value: Any) -> int | str | None:
    return (value.name or value.text) if isinstance(value, Symbol) else int(value)


def evaluate(dim: int | str | None, sizes: Mapping[str, int]) -> int | str | None:
    """The dimension with these names replaced; a number once all of its names are."""

    def value_of(node: ast.expr) -> Any:
        if isinstance(node, ast.BinOp):
            left, right = value_of(node.left), value_of(node.right)
            if isinstance(node.op, ast.FloorDiv):
                return math.floor(left / right)
            return _OPERATORS[type(node.op)](left, right)
        if isinstance(node, ast.Call):
            return call(node.func.id, *map(value_of, node.args))  # type: ignore[attr-defined]
        name = node.id if isinstance(node, ast.Name) else node.value  # type: ignore[attr-defined]
        return sizes.get(name, lift(name)) if isinstance(name, str) else name

    if not isinstance(dim, str):
        return dim
    tree = None if dim in sizes else _parse(dim)
    return lower(value_of(tree)) if isinstance(tree, ast.BinOp | ast.Call) else sizes.get(dim, dim)
