"""Ops that take the gradient of a result back to that of the input."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Form, Shape
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.symbols import Symbol
from pyresize._core import native
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, Planned
from pyresize.ops.plans import Routine

if TYPE_CHECKING:
    from pyresize._core.native import Plan

gradients: native.OpCache[Op] = native.OpCache(lambda op, spec: op.grad(spec))


def transposed(bound: Bound, plan: Callable[[Array, Array], Plan]) -> Bound:
    """`plan` goes from dy to dx."""
    return Planned(bound.source.with_shape(bound.result.shape), bound.source, plan)


def sum_dtype(dtype: DType) -> DType:
    """The float in which sums of this dtype are kept."""
    return np.dtype(np.float32 if dtype.itemsize <= 2 or dtype.newbyteorder("=") == np.float32 else np.float64)


def plan_sums(plan: Callable[[Array, Array], Plan], x: Array, out: Array) -> Plan:
    """`plan` adds up in place, which needs float32 or float64. Other dtypes go through a copy, and integers round."""
    dtype = sum_dtype(x.dtype)
    if dtype == x.dtype:
        return plan(x, out)

    def run(x: Array, out: Array, threads: int) -> None:
        terms, sums = x.astype(dtype), np.empty(out.shape, dtype)
        plan(terms, sums).run(terms, sums, threads)
        if out.dtype.kind in "iu":
            np.clip(np.rint(sums, out=sums), np.iinfo(out.dtype).min, np.iinfo(out.dtype).max, out=sums)
        out[...] = sums

    return Routine(f"sums in a {dtype} copy", run)


class LinearOp(PlannedOp):
    """A linear or affine op whose `Bound` has a transpose."""

    def grad(self, spec: Spec) -> Op:
        """The exact transpose, from the gradient of the result to that of an input with this spec."""
        return Gradient(self, spec)


class Gradient(PlannedOp):
    """The transpose of `op` on inputs with `spec`, as `op.grad(spec)` returns it."""

    op: Op
    spec: Spec
    _linear: Op
    _marked: Form  # naming each open axis of dx shows which of them the op passes on, so that dy gives their sizes
    _dy_shape: Shape

    def __init__(self, op: Op, spec: Spec) -> None:
        sizes = [
            size if isinstance(size, int) else Symbol(f"axis{i}") for i, size in enumerate(op._form_of(spec).shape)
        ]
        marked = Form(tuple(sizes), spec.dtype)
        self._set(op=op, spec=spec)
        self._derive(_name=f"the gradient of {op._name}", _marked=marked, _dy_shape=op.bind(marked).result.shape)
        self._derive(_linear=op._linear_part(spec))
        if isinstance(self._linear, PlannedOp):
            self._derive(short_cut=self._linear.short_cut.transposed(spec.shape))

    def __call__(
        self, x: Any, *, out: Array | None = None, threads: int | None = None, shape: tuple[int, ...] | None = None
    ) -> Array:
        """dx from dy, in dy's dtype. `shape` is dx's, where the spec and dy leave it open."""
        if shape is not None and shape != self.spec.shape:
            return gradients.get((self.op, Spec(shape, self.spec.dtype)))(x, out=out, threads=threads)
        return super().__call__(x, out=out, threads=threads)

    def _dx(self, dy: Form) -> Form:
        if not checks.is_float(dy.dtype):
            raise TypeError(f"{self._name}: dy has dtype {dy.dtype}, but must be float16, float32 or float64")
        if not shapes_match(dy.shape, self._dy_shape):
            raise ValueError(f"{self._name}: dy has shape {dy.shape}, but needs {self.op.infer(self.spec).shape}")
        passed = {id(mark): size for mark, size in zip(self._dy_shape, dy.shape, strict=True) if type(mark) is Symbol}
        sizes = zip(map(id, self._marked.shape), Form.of(self.spec).shape, strict=True)
        return Form(tuple([passed.get(*pair) for pair in sizes]), dy.dtype)

    def infer(self, spec: Spec) -> Spec:
        """The spec of dx."""
        return self._dx(self._form_of(spec)).spec

    def bind(self, form: Form) -> Bound:
        """Check dy, and work out all that follows from it."""
        dx = self._dx(form)
        if Symbol in map(type, dx.shape) and Symbol not in map(type, form.shape):
            raise ValueError(f"{self._name}: dy does not settle the shape {dx.shape} of dx; pass shape=")
        forward = self._linear.bind(dx)
        if not shapes_match(form.shape, forward.result.shape):
            raise ValueError(f"{self._name}: dy has shape {form.shape}, but needs {forward.result.shape}")
        return forward.transpose()

    def grad(self, spec: Spec) -> Op:
        """The forward op, without the constants that it adds."""
        self.infer(spec)
        return self._linear

    def is_identity(self, spec: Spec) -> bool:
        """Whether the forward op is an identity."""
        self.infer(spec)
        return self.op.is_identity(self.spec)

    def __repr__(self) -> str:
        return f"{self.op!r}.grad({self.spec!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.methodcaller("grad", self.spec), (self.op,)
