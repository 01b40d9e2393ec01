"""Arithmetic on dimensions that may be named or unknown, so that one shape rule serves data and specs alike."""

from __future__ import annotations

import ast
import functools
import keyword
import math
import operator
import struct
from collections.abc import Callable, Mapping
from typing import Any


def _float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", min(value, 3e38)))[0])


def _whole_part(value: float) -> int:
    """The floor, unless the value is a rounding error short of a whole number."""
    return round(value) if math.isclose(value, round(value), rel_tol=1e-15) else math.floor(value)


_ROUNDINGS: dict[str, Callable[..., Any]] = {"floor": math.floor, "ceil": math.ceil, "round": round}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_ROUNDINGS,
    "min": functools.partial(min, math.inf),
    "max": functools.partial(max, -math.inf),
    "float32": _float32,
    "whole": _whole_part,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "/"}
_LOOSENESS = {"*": 1, "/": 1, "+": 2, "-": 2}


class Symbol:
    """A dimension that is not a number: a `name`, a `function` of `operands`, or with neither, unknown."""

    def __init__(self, name: str | None = None, function: str = "", operands: tuple[Symbol | float, ...] = ()) -> None:
        self.name, self.function, self.operands = name, function, operands
        self.is_known = bool(name or function)
        self.is_whole: bool = function in (*_ROUNDINGS, "whole") or (
            function != "/" and all(x.is_whole if isinstance(x, Symbol) else isinstance(x, int) for x in operands)
        )

    def __repr__(self) -> str:
        return repr(lower(self))

    def __add__(self, other: Symbol | float) -> Symbol:
        if isinstance(other, int) and other <= 0:
            return _applied("-", self, -other) if other else self
        return _applied("+", self, other)

    def __sub__(self, other: Symbol | float) -> Symbol:
        return self + -other if isinstance(other, int) else _applied("-", self, other)

    def __rsub__(self, other: float) -> Symbol:
        return _applied("-", other, self)

    def __mul__(self, other: Symbol | float) -> Symbol:
        return self if other == 1 else _applied("*", self, other)

    def __rmul__(self, other: float) -> Symbol:
        return self if other == 1 else _applied("*", other, self)

    def __truediv__(self, other: Symbol | float) -> Symbol:
        return self if other == 1 else _applied("/", self, other)

    def __rtruediv__(self, other: float) -> Symbol:
        return _applied("/", other, self)

    def __floor__(self) -> Symbol:
        return self if self.is_whole else _applied("floor", self)

    def __ceil__(self) -> Symbol:
        return self if self.is_whole else _applied("ceil", self)

    def __round__(self) -> Symbol:
        return self if self.is_whole else _applied("round", self)

    __radd__ = __add__


def _applied(function: str, *operands: Symbol | float) -> Symbol:
    is_known = all(x.is_known for x in operands if isinstance(x, Symbol))
    return Symbol(None, function, operands) if is_known else Symbol()


def call(function: str, *arguments: Any) -> Any:
    """One of floor, ceil, round, min, max, float32 and whole, of numbers or symbols."""
    try:
        return _FUNCTIONS[function](*arguments)
    except TypeError:
        if Symbol not in map(type, arguments):
            raise
        return _applied(function, *arguments)


def _text(value: Symbol | float, loosest: int = 2) -> str:
    if not isinstance(value, Symbol):
        return repr(value)
    if value.name:
        return value.name if value.name.isidentifier() and not keyword.iskeyword(value.name) else repr(value.name)
    if value.function not in _LOOSENESS:
        return f"{value.function}({', '.join(map(_text, value.operands))})"
    looseness, (left, right) = _LOOSENESS[value.function], value.operands
    text = f"{_text(left, looseness)}{value.function}{_text(right, looseness - 1)}"
    return f"({text})" if looseness > loosest else text


def _from_tree(node: ast.expr) -> Any:
    match node:
        case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
            value = call(_SIGNS[type(sign)], _from_tree(left), _from_tree(right))
            return math.floor(value) if isinstance(sign, ast.FloorDiv) else value
        case ast.Call(ast.Name(function), arguments, []) if function in _FUNCTIONS:
            return call(function, *map(_from_tree, arguments))
        case ast.Name(name) | ast.Constant(str(name)):
            return Symbol(name)
        case ast.Constant(int(number) | float(number)):
            return number
    raise SyntaxError


def lift(dim: int | str | None) -> Any:
    """A dimension of a Spec, to compute with. Text that is no well-formed expression is just a name."""
    if not isinstance(dim, str):
        return Symbol() if dim is None else dim
    try:
        tree = ast.parse(dim, mode="eval").body
        return _from_tree(tree) if isinstance(tree, ast.BinOp | ast.Call) else Symbol(dim)
    except (SyntaxError, ArithmeticError, TypeError, ValueError, RecursionError, MemoryError):
        return Symbol(dim)


def lower(value: Symbol | float) -> int | str | None:
    """The reverse of `lift`."""
    if not isinstance(value, Symbol):
        return int(value)
    return (value.name or _text(value)) if value.is_known else None


def substituted(value: Any, sizes: Mapping[str, int]) -> Any:
    """With these names replaced; a number once all of its names are."""
    if not isinstance(value, Symbol):
        return value
    if not value.function:
        return sizes.get(value.name or "", value)
    return call(value.function, *[substituted(operand, sizes) for operand in value.operands])
