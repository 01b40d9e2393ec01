"""What all ops share."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import NO_FACTS, Facts, Form, Shape
from pyresize._base.spec import Spec
from pyresize._base.value import Value
from pyresize._core import native
from pyresize._inputs import Blocks, Colours, Known, Pixels, bare, read
from pyresize.ops.blocks import run_on_blocks
from pyresize.ops.bound import Bound, Planned
from pyresize.ops.plans import Routine


class Op(Value):
    """An immutable operation on arrays."""

    _name: str  # what its errors start with
    input_count: int | None = 1  # None for any number
    gradient_inputs: int | None = None  # how many of its first inputs have a gradient; None for all
    lacks_gradients = False  # its result varies with its other inputs too, so asking for theirs is an error
    passes_gradient = False  # the gradient of each input is that of the result
    infers_from_nothing = False  # `infer` takes None for a spec
    colours = Colours.STORED  # what it needs the numbers of a PIL image to mean
    layout: str | None = None  # of its input, if it states one
    rearranges = False  # its result may have other axes than its input

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Run the op. `out`, if given, is written and returned."""
        raise NotImplementedError

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        """For an op that has no `bind` of its own: check an input, and give the result's shape and dtype."""
        raise NotImplementedError

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""

        def run(x: Array, out: Array, threads: int) -> None:
            self(x, out=out, threads=threads or None)

        return Planned(form, Form(*self._result(form.shape, form.dtype)), lambda x, out: Routine(repr(self), run))

    def follow(self, x: object, threads: int | None = None) -> object:
        """The call, for a caller that hands the result to another op: as `Known`, if anything is known of it."""
        return self(bare(x), threads=threads)

    def _form_of(self, spec: Spec) -> Form:
        if not isinstance(spec, Spec):
            raise TypeError(f"{self._name}: spec must be a pyresize.Spec, not {type(spec).__name__}")
        return Form.of(spec)

    def infer(self, spec: Spec) -> Spec:
        """The spec of the result, or the error that such an input would raise."""
        return self.bind(self._form_of(spec)).result.spec

    def infer_form(self, form: Form) -> Form:
        """The same, with what is known of the input and of the result."""
        return self.bind(form).result

    def infer_unknown(self, dtype: DType | None) -> Form | DType | None:
        """What is known of the result when nothing is known of the input, or only its dtype."""
        return None

    def is_identity(self, spec: Spec) -> bool:
        """Whether every input with this spec comes out unchanged."""
        return self.input_count == 1 and self.bind(self._form_of(spec)).is_identity()

    def grad(self, spec: Spec) -> Op:
        """The op that takes the gradient of the result to that of an input with this spec."""
        raise NotImplementedError(f"{self!r} has no gradient")

    def _linear_part(self, spec: Spec) -> Op:
        """The op without the constants that it adds: the transpose of its transpose."""
        return self

    def image_axes(self, form: Form) -> Sequence[int] | None:
        """The axes of this input that the op takes for its image, if it chooses any."""
        return None

    def for_layout(self, layout: str | None) -> Self:
        """The op that does to a bare array what this one does to one that is known to have `layout`."""
        if layout and self._arguments.get("layout", "") is None and not self._arguments.get("axes"):
            with contextlib.suppress(ValueError):  # its arguments are for other axes, so it would not use the layout
                return self.replace(layout=layout)
        return self


class PlannedOp(Op):
    """An op on one array that runs as its `bind` says. Neighbours of this kind can be fused."""

    gives_array = True  # false if its Bound has a `finish`
    short_cut = native.NO_SHORT_CUT

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Run the op. `out`, if given, is written and returned."""
        if type(x) is np.ndarray:
            return self.apply(x, NO_FACTS, out, threads)
        return self._apply_to_other(x, out, threads)

    def _apply_to_other(self, x: object, out: Array | None, threads: int | None) -> Array:
        pixels, facts = read(x, f"{self._name}: x", self.colours)
        return self.apply(pixels, facts, out, threads)

    def apply(self, x: Pixels, facts: Facts, out: Array | None, threads: int | None) -> Array:
        """The call, for an input that has been read."""
        if (result := self.short_cut.run(x, facts, out, threads)) is not None:
            return result
        if not isinstance(x, np.ndarray):
            return self.run_once(self.bind(Form(x.shape, x.dtype, facts)), x, out, threads)
        if native.may_overlap(x, out):
            x = x.copy()
        return self.prepared(x, facts, out).run(x, out, threads)

    def short_cut_after(self, earlier: PlannedOp) -> native.ShortCut:
        """That of both ops in turn."""
        return native.NO_SHORT_CUT

    def follow(self, x: object, threads: int | None = None) -> object:
        """The call, for a caller that hands the result to another op: as `Known`, if anything is known of it."""
        pixels, facts = read(x, f"{self._name}: x", self.colours)
        if isinstance(pixels, np.ndarray):
            prepared = self.prepared(pixels, facts, None)
            result, form = prepared.run(pixels, None, threads), prepared.result
        else:
            bound = self.bind(Form(pixels.shape, pixels.dtype, facts))
            result, form = self.run_once(bound, pixels, None, threads), bound.result
        return Known(result, form.facts) if type(result) is np.ndarray else result

    def prepared(self, x: Array, facts: Facts, out: Array | None) -> native.Prepared[Form]:
        """The plan of a call. A native one is kept from the second such call on; one made in Python, at once."""
        key = native.call_key(self._key, x, facts, out)
        if kept := native.find_prepared(key):
            return kept
        bound, is_new = self.bind(Form(x.shape, x.dtype, facts)), native.is_new(hash(key))
        plan = (bound.plan_once if is_new else bound.plan)(x, self._memory(bound, out))
        prepared = native.Prepared(self._name, plan, bound.result, bound.finish)
        if not (is_new and type(plan) is native.NativePlan):
            prepared.keep(key)
        return prepared

    def run_once(self, bound: Bound, x: Pixels, out: Array | None, threads: int | None) -> Array:
        """Run what `bind` gave, and keep no plan."""
        count, out = native.thread_count(self._name, threads), self._memory(bound, out)
        if isinstance(x, Blocks):
            run_on_blocks(bound, x, out, count)
        else:
            x = x.copy() if native.may_overlap(x, out) else x
            bound.plan_once(x, out).run(x, out, count)
        return out if bound.finish is None else bound.finish(out)  # type: ignore[return-value]

    def for_labels(self, bound: Any, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """Ops that move labels as `bound`, from `bind`, moves an image. `axes` has theirs for each of the image's."""
        if not np.array_equal(bound.mapping().matrix, np.eye(len(bound.source.shape) + 1)):
            raise ValueError(f"a mask cannot follow {self!r}")
        return []

    def with_box(self, bound: Any, box: dict[int, Sequence[float]]) -> PlannedOp | None:
        """For a resize: one that makes the size of `bound` from these ranges of its axes, in an image of any size."""
        return None

    def _memory(self, bound: Bound, out: Array | None) -> Array:
        shape, dtype = bound.result.shape, bound.result.dtype
        if out is not None:
            native.check_out(self._name, out, shape, dtype)
            return out
        try:
            return np.empty(shape, dtype)
        except (MemoryError, ValueError, OverflowError) as error:
            raise MemoryError(f"{self._name}: {self!r} gives a result of {shape}, which cannot be allocated") from error

    def _check_items(self, form: Form) -> None:
        if form.dtype.hasobject:
            raise TypeError(f"{self._name}: x has dtype {form.dtype}, but must hold numbers or other fixed-size items")
        if len(form.shape) > native.MAX_RANK:
            raise ValueError(f"{self._name}: x has {len(form.shape)} axes, and the limit is {native.MAX_RANK}")

    def infer_unknown(self, dtype: DType | None) -> Form | DType | None:
        """What is known of the result when nothing is known of the input, or only its dtype."""
        known: DType | None = dtype if self._arguments.get("dtype") is None else self._arguments["dtype"]
        if known is None or self.layout is None:
            return known
        spec = Spec([None] * len(self.layout), np.uint8 if dtype is None else dtype)
        return self.infer_form(Form.of(spec, Facts(is_image=True)))


def colours_to_move(layout: str | None, fill: object = 0) -> Colours:
    """For an op that only moves pixels: a palette's indexes, unless its arguments speak of channels."""
    return Colours.VALUES if "C" in (layout or "") or (type(fill) is tuple and len(fill) > 1) else Colours.STORED


def store(name: str, result: Array, out: Array | None) -> Array:
    """The result, or `out` once it is checked and written."""
    if out is None:
        return result
    native.check_out(name, out, result.shape, result.dtype)
    out[...] = result
    return out
