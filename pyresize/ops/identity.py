"""Identity, IdentityLoss and Add: the ops that tie a graph together."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.value import public
from pyresize._inputs import as_array
from pyresize.ops.base import Op, PlannedOp, store
from pyresize.ops.bound import Bound, Copied
from pyresize.ops.gradients import Gradient, transposed
from pyresize.ops.plans import Routine

if TYPE_CHECKING:
    from pyresize._core.native import Plan


@public
class Identity(PlannedOp):
    """A copy of an array of any dtype; with `inplace`, the array itself."""

    _name = "identity"
    passes_gradient = True
    inplace: bool

    def __init__(self, *, inplace: bool = False) -> None:
        self._set(inplace=checks.flag("identity: inplace", inplace))

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """`x` or its copy. `out`, if given, is written and returned."""
        x = as_array(x, "identity: x")
        return x.copy() if out is None and not self.inplace else store(self._name, x, out)

    def bind(self, form: Form) -> Bound:
        """It takes any input."""
        return Copied(form, form)

    def grad(self, spec: Spec) -> Op:
        """The op itself."""
        self.infer(spec)
        return self


class Reduced(Bound):
    """The sum of all items, times `weight`."""

    def __init__(self, source: Form, is_mean: bool) -> None:
        self.source, self.result, self.is_mean = source, Form((), source.dtype), is_mean

    @property
    def weight(self) -> float:
        return 1 / math.prod(self.source.shape) if self.is_mean else 1.0

    def plan(self, x: Array, out: Array) -> Plan:
        return Routine("a sum", lambda x, out, threads: out.fill(np.add.reduce(x, None, np.float64) * self.weight))

    def transpose(self) -> Bound:
        spread = Routine("a fill", lambda dy, dx, threads: dx.fill(float(dy) * self.weight))
        return transposed(self, lambda dy, dx: spread)


@public
class IdentityLoss(PlannedOp):
    """The "sum" or the "mean" of all elements, added up in float64; or with "none", the input as it is."""

    _name = "identity loss"
    rearranges = True
    reduction: str

    def __init__(self, reduction: str = "mean") -> None:
        self._set(reduction=checks.choice("identity loss: reduction", reduction, ("sum", "mean", "none")))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        if self.reduction == "none" or form.shape == ():
            return Copied(form, form)
        if form.dtype.kind != "f" and not checks.is_float(form.dtype):
            raise TypeError(
                f"identity loss: x has dtype {form.dtype}, but a {self.reduction} needs float16, float32 or float64"
            )
        if self.reduction == "mean" and 0 in form.shape:
            raise ValueError(f"identity loss: x has shape {form.shape}, and an empty array has no mean")
        return Reduced(form, self.reduction == "mean")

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
        return Identity() if self.is_identity(spec) else Gradient(self, spec)


@public
class Add(Op):
    """The sum of floating-point arrays of one shape."""

    _name = "add"
    input_count = None
    passes_gradient = True

    def __init__(self) -> None:
        self._set()

    def __call__(self, x: Any, *others: Any, out: Array | None = None, threads: int | None = None) -> Array:
        """Add the arrays, first to last. `out`, if given, is written and returned."""
        terms = [as_array(term, "add: x") for term in (x, *others)]
        spec = self.infer(*map(Spec.of, terms))
        total = terms[0].astype(spec.dtype)
        for term in terms[1:]:
            total += term
        return store(self._name, total, out)

    def infer(self, spec: Spec, *others: Spec) -> Spec:
        """The spec of the sum."""
        for term in (spec, *others):
            self._form_of(term)
            if term.dtype.kind != "f" or not shapes_match(spec.shape, term.shape):
                raise ValueError(f"add: the inputs must be floats of one shape, not {(spec, *others)}")
        dtype = functools.reduce(np.promote_types, [term.dtype for term in others], spec.dtype)
        return Spec(spec.shape, dtype)

    def grad(self, spec: Spec) -> Op:
        """Each input gets the gradient of the sum."""
        return Identity()
