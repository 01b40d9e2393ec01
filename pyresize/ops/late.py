"""Ops whose attributes arrive with the data, as further inputs of their node."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.spec import Spec
from pyresize.ops.base import Op, gradients


class Late(Op):
    """Binds an ordinary op for each call. Only its first input has a gradient."""

    input_count = None
    infers_from_nothing = True
    result: Spec | None  # as far as it is known beforehand

    def _bound(self, spec: Spec, *values: Any) -> Op:
        raise NotImplementedError

    def __call__(self, x: Any, *values: Any, out: Array | None = None, threads: int | None = None) -> Array:
        return self._bound(Spec.of(x), *values)(x, out=out, threads=threads)

    def infer(self, *specs: Spec | None) -> Any:
        return self.result

    def is_identity(self, spec: Spec) -> bool:
        return False


class Describe(Op):
    """The spec of an array, which is all that a gradient needs to keep of it."""

    _name = "describe"
    has_gradient = False

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Any:
        return Spec.of(x)

    def infer(self, spec: Spec | None) -> Any:
        return None


class LateGradient(Late):
    """The gradient of `op`. Its inputs are dy, the spec of the op's input, and the op's further inputs."""

    op: Op

    def __init__(self, op: Op, result: Spec | None) -> None:
        self._set(op=op, result=result)
        self._derive(_name=f"the gradient of {op._name}")

    def _bound(self, spec: Spec, *values: Any) -> Op:
        source, *rest = values
        op = self.op._bound(source, *rest) if isinstance(self.op, Late) else self.op
        return gradients.get((op, source))

    def __repr__(self) -> str:
        return f"{self.op!r}.grad"


class Zeros(Op):
    """Zeros in the shape of the input: the gradient of an output that does not depend on it."""

    _name = "zeros"
    has_gradient = False

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        return np.zeros(x.shape, x.dtype if x.dtype.kind == "f" else np.float32)

    def infer(self, spec: Spec) -> Spec:
        return Spec(spec.shape, spec.dtype if spec.dtype.kind == "f" else np.float32)
