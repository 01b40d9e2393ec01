"""Ops whose attributes arrive with the data, as further inputs of their node."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import Shape
from pyresize._base.spec import Spec
from pyresize._base.value import public_in
from pyresize._inputs import as_array
from pyresize.ops.base import Op
from pyresize.ops.gradients import gradients


class Late(Op):
    """Makes an ordinary op for each call."""

    input_count: int | None = None
    gradient_inputs = 1
    infers_from_nothing = True
    result: Spec | None  # as far as it is known beforehand

    def op_for(self, spec: Spec, *values: Any) -> Op:
        """The op for an input with this spec and these further inputs."""
        raise NotImplementedError

    def __call__(self, x: Any, *values: Any, out: Array | None = None, threads: int | None = None) -> Array:
        return self.op_for(Spec.of(as_array(x)), *values)(x, out=out, threads=threads)

    def infer(self, *specs: Spec | None) -> Any:
        return self.result


@public_in("pyresize.graph")
class Describe(Op):
    """The spec of an array, which is all that a gradient needs to keep of it."""

    _name = "describe"
    gradient_inputs = 0

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Any:
        return Spec.of(as_array(x))

    def infer(self, spec: Spec | None) -> Any:
        """None, since it gives no array."""
        return None

    def is_identity(self, spec: Spec) -> bool:
        """Never."""
        return False


@public_in("pyresize.graph")
class LateGradient(Late):
    """The gradient of `op`. Its inputs are dy, the spec of the op's input, and the op's further inputs."""

    op: Op

    def __init__(self, op: Op, result: Spec | None) -> None:
        self._set(op=op, result=result)
        self._derive(_name=f"the gradient of {op._name}")

    def op_for(self, spec: Spec, *values: Any) -> Op:
        source, *rest = values
        op = self.op.op_for(source, *rest) if isinstance(self.op, Late) else self.op
        return gradients.get((op, source))

    def __repr__(self) -> str:
        return f"{self.op!r}.grad"


@public_in("pyresize.graph")
class Zeros(Op):
    """Zeros in the shape of the input: the gradient of an output that does not depend on it."""

    _name = "zeros"
    gradient_inputs = 0

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        x = as_array(x)
        return np.zeros(*self._result(x.shape, x.dtype))

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return shape, dtype if dtype.kind == "f" else np.dtype(np.float32)
