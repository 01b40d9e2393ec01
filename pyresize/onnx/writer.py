"""Collects ONNX nodes, and writes the expressions of named dimensions as shape arithmetic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pyresize._base.checks import DType
from pyresize._base.forms import Form
from pyresize._base.spec import Spec
from pyresize._base.symbols import Symbol

OPSET, IR_VERSION = 19, 9
_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "min": "Min", "max": "Max", "round": "Round"}


class Tensor(NamedTuple):
    name: str
    shape: tuple[Any, ...]  # ints, and a Symbol called axis<i> for each axis i of unknown size
    dtype: DType

    @property
    def form(self) -> Form:
        return Form(self.shape, self.dtype)


class Value(NamedTuple):
    """What a part of the model gives. Where not even the rank is known, `spec` is None."""

    name: str
    spec: Spec | None
    type: onnx.TypeProto

    @classmethod
    def of(cls, name: str, spec: Spec) -> Value:
        return cls(name, spec, helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(spec.dtype), spec.shape))


class Inexpressible(Exception):
    """Carries the reason."""


class Writer:
    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []
        self.functions: list[onnx.FunctionProto] = []
        self.opsets, self.ir_version = {"": OPSET}, IR_VERSION
        self._written: dict[bytes, str] = {}  # sizes repeat the same few terms many times

    def model(self, inputs: Mapping[str, Value], outputs: Mapping[str, Value]) -> onnx.ModelProto:
        taken = {*inputs, *[tensor.name for tensor in self.initializers]}
        for name, value in outputs.items():
            if name in taken:
                raise ValueError(f"export: {name!r} names both an input and an output, and ONNX needs two names")
            self.node("Identity", value.name, output=name)
        sources, results = (
            [helper.make_value_info(name, value.type) for name, value in ports.items()] for ports in (inputs, outputs)
        )
        return helper.make_model(
            helper.make_graph(self.nodes, "pyresize", sources, results, self.initializers),
            opset_imports=[helper.make_opsetid(*entry) for entry in self.opsets.items()],
            functions=self.functions,
            ir_version=self.ir_version,
            producer_name="pyresize",
        )

    def approximate(self, difference: str) -> None:
        if self.exact:
            raise Inexpressible(f"{difference}; pass exact=False to accept that")

    def _new_name(self) -> str:
        return f"pyresize/{len(self._written)}"

    def constant(self, value: Any, dtype: Any = np.int64, name: str | None = None) -> str:
        tensor = numpy_helper.from_array(np.asarray(value, dtype), name)
        key = tensor.SerializeToString()
        if key not in self._written:
            tensor.name = self._written[key] = name or self._new_name()
            self.initializers.append(tensor)
        return self._written[key]

    def node(self, op_type: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        node = helper.make_node(op_type, inputs, [output or ""], **attributes)
        key = node.SerializeToString()
        if key not in self._written:
            node.output[0] = self._written[key] = output or self._new_name()
            self.nodes.append(node)
        return self._written[key]

    def cast(self, name: str, dtype: Any) -> str:
        return self.node("Cast", name, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def rounded(self, name: str, dtype: DType, held_in: Any = np.float32) -> str:
        """Floats, as the nearest values that this integer dtype has."""
        limits = [self.constant(limit, held_in) for limit in (np.iinfo(dtype).min, np.iinfo(dtype).max)]
        return self.node("Clip", self.node("Round", name), *limits)

    def converted(self, name: str, dtype: DType, held_in: Any = np.float32) -> str:
        """Floats as `dtype`. Integers round and saturate."""
        if dtype.kind in "iu" and dtype.itemsize > 2:  # float32 would round their limit up, and the cast would wrap
            name, held_in = self.cast(name, np.float64), np.float64
        return self.cast(self.rounded(name, dtype, held_in) if dtype.kind in "iu" else name, dtype)

    def sizes(self, values: Sequence[Any], x: Tensor, dtype: Any = np.int64) -> str:
        """A vector of numbers, or of expressions in the sizes of `x`."""
        if all(isinstance(value, int | float) for value in values):
            return self.constant(values, dtype)
        if not all(value.is_known for value in values if isinstance(value, Symbol)):
            raise Inexpressible("its sizes follow a rule that needs the input's size fixed in the spec")
        shape = self.cast(self.node("Shape", x.name), np.float64)
        parts = [self._expression(value, shape) for value in values]
        return self.cast(self.node("Concat", *parts, axis=0), dtype)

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
