"""Collects ONNX nodes, and writes the expressions of named dimensions as shape arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pyresize._base.checks import DType
from pyresize._base.forms import Form
from pyresize._base.symbols import Symbol

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "min": "Min", "max": "Max", "round": "Round"}


class Tensor(NamedTuple):
    name: str
    shape: tuple[Any, ...]  # ints, and a Symbol called axis<i> for each axis i of unknown size
    dtype: DType

    @property
    def form(self) -> Form:
        return Form(self.shape, self.dtype)


class Inexpressible(Exception):
    """Carries the reason."""


class Writer:
    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []

    def approximate(self, difference: str) -> None:
        if self.exact:
            raise Inexpressible(f"{difference}; pass exact=False to accept that")

    def _new_name(self) -> str:
        return f"pyresize/{len(self.nodes) + len(self.initializers)}"

    def constant(self, value: Any, dtype: Any = np.int64, name: str | None = None) -> str:
        name = name or self._new_name()
        self.initializers.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(self, op_type: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        output = output or self._new_name()
        self.nodes.append(helper.make_node(op_type, inputs, [output], **attributes))
        return output

    def cast(self, name: str, dtype: Any) -> str:
        return self.node("Cast", name, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def sizes(self, values: Sequence[Any], x: Tensor) -> str:
        """An int64 vector of numbers, or of expressions in the sizes of `x`."""
        if all(isinstance(value, int) for value in values):
            return self.constant(values)
        if not all(value.is_known for value in values if isinstance(value, Symbol)):
            raise Inexpressible("its sizes follow a rule that needs the input's size fixed in the spec")
        shape = self.cast(self.node("Shape", x.name), np.float64)
        parts = [self._expression(value, shape) for value in values]
        return self.cast(self.node("Concat", *parts, axis=0), np.int64)

    def _floor(self, name: str) -> str:
        """Runtimes have few kernels for float64, but Round is one of them."""
        rounded = self.node("Round", name)
        return self.node("Sub", rounded, self.cast(self.node("Less", name, rounded), np.float64))

    def _expression(self, value: Symbol | float, shape: str) -> str:
        if not isinstance(value, Symbol):
            return self.constant([value], np.float64)
        if value.name:
            return self.node("Gather", shape, self.constant([int(value.name.removeprefix("axis"))]))
        function, arguments = value.function, [self._expression(each, shape) for each in value.operands]
        if function == "float32":
            return self.cast(self.cast(arguments[0], np.float32), np.float64)
        if function == "whole":
            return self._floor(self.node("Mul", *arguments, self.constant(1 + 1e-15, np.float64)))
        if function == "ceil":
            return self.node("Neg", self._floor(self.node("Neg", *arguments)))
        return self._floor(*arguments) if function == "floor" else self.node(_OPERATORS[function], *arguments)
