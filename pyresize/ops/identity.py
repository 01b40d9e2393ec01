"""Identity, IdentityLoss and Add: the ops that tie a graph together."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks, symbols
from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.value import public
from pyresize._inputs import as_array
from pyresize.ops.base import Op, Shape, Transpose, store


@public
class Identity(Op):
    """A copy of an array of any dtype; with `inplace`, the array itself."""

    _name = "identity"
    inplace: bool

    def __init__(self, *, inplace: bool = False) -> None:
        self._set(inplace=checks.flag("identity: inplace", inplace))

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """`x` or its copy. `out`, if given, is written and returned."""
        x = as_array(x, "identity: x")
        return x.copy() if out is None and not self.inplace else store(self, x, out)

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return shape, dtype

    def grad(self, spec: Spec) -> Op:
        """The op itself."""
        self.infer(spec)
        return self

    def is_identity(self, spec: Spec) -> bool:
        """Always true."""
        return self.infer(spec) == spec


@public
class IdentityLoss(Op):
    """The "sum" or the "mean" of all elements, added up in float64; or with "none", the input as it is."""

    _name = "identity loss"
    reduction: str

    def __init__(self, reduction: str = "mean") -> None:
        self._set(reduction=checks.choice("identity loss: reduction", reduction, ("sum", "mean", "none")))

    def _reduces(self, shape: Shape) -> bool:
        return self.reduction != "none" and shape != ()

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        if not self._reduces(shape):
            return shape, dtype
        if dtype.kind != "f":
            raise TypeError(
                f"identity loss: x has dtype {dtype}, but a {self.reduction} needs float16, float32 or float64"
            )
        if self.reduction == "mean" and 0 in shape:
            raise ValueError(f"identity loss: x has shape {shape}, and an empty array has no mean")
        return (), dtype

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """The loss, in the dtype of `x`. `out`, if given, is written and returned."""
        x = as_array(x, "identity loss: x")
        self._result(x.shape, x.dtype)
        if not self._reduces(x.shape):
            return Identity()(x, out=out)
        total = np.add.reduce(x, None, np.float64)
        return store(self, np.array(total * self._weight(x.shape), x.dtype), out)

    def _weight(self, shape: Shape) -> float:
        return 1 / math.prod(shape) if self.reduction == "mean" else 1.0

    def shard_factors(self, shards: Sequence[Any]) -> tuple[float, ...]:
        """What to multiply each shard's loss and gradient by, so that together they are the whole batch's.

        A shard is an array, a Spec or a shape. For "mean" the factor is its share of the elements; else 1.
        """

        def elements(where: str, shard: Any) -> int:
            sizes = getattr(shard, "shape", shard)
            if not checks.is_sequence(sizes):
                raise TypeError(f"{where} takes arrays, specs or shapes, not {shard!r}")
            return math.prod([checks.whole(where, size, 0) for size in sizes])

        counts = checks.each("identity loss: shards", shards, elements)
        total = sum(counts) or 1
        return tuple([count / total if self.reduction == "mean" else 1.0 for count in counts])

    def grad(self, spec: Spec) -> Op:
        """The op that spreads the loss's gradient over an input with this spec."""
        return Identity() if self.is_identity(spec) else LossGradient(self, spec)

    def is_identity(self, spec: Spec) -> bool:
        """Whether there is no reduction, or the input is a scalar."""
        self.infer(spec)
        return not self._reduces(spec.shape)


class LossGradient(Transpose):
    """The transpose of a sum or a mean."""

    op: IdentityLoss

    def _dx_shape(self, dy_shape: Shape) -> Shape:
        if dy_shape != ():
            raise ValueError(f"{self._name}: dy has shape {dy_shape}, but must be a scalar")
        return self._lifted(self.spec)

    def _run(self, dy: Array, out: Array | None, threads: int | None) -> Array:
        shape, dtype = self._result(dy.shape, dy.dtype)
        return store(self, np.full(shape, float(dy) * self.op._weight(shape), dtype), out)


@public
class Add(Op):
    """The sum of floating-point arrays of one shape."""

    _name = "add"
    input_count = None

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *others: Any, out: Array | None = None, threads: int | None = None) -> Array:
        """Add the arrays, first to last. `out`, if given, is written and returned."""
        terms = [as_array(term, "add: x") for term in (x, *others)]
        spec = self.infer(*map(Spec.of, terms))
        total = terms[0].astype(spec.dtype)
        for term in terms[1:]:
            total += term
        return store(self, total, out)

    def infer(self, spec: Spec, *others: Spec) -> Spec:
        """The spec of the sum."""
        for term in (spec, *others):
            self._lifted(term)
            if term.dtype.kind != "f" or not shapes_match(spec.shape, term.shape):
                raise ValueError(f"add: the inputs must be floats of one shape, not {(spec, *others)}")
        dtype = functools.reduce(np.promote_types, [term.dtype for term in others], spec.dtype)
        return Spec([symbols.lower(size) for size in self._lifted(spec)], dtype)

    def grad(self, spec: Spec) -> Op:
        """Each input gets the gradient of the sum."""
        return Identity()
