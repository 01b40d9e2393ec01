"""What the warping ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import NO_FACTS, Form
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize._inputs import Blocks, Known, read
from pyresize.ops.base import Op, store
from pyresize.ops.bound import Bound
from pyresize.ops.gradients import LinearOp
from pyresize.ops.warps.coordinates import Outline
from pyresize.ops.warps.options import Options
from pyresize.ops.warps.warped import WarpPlan


class WarpingOp(LinearOp):
    """An op whose `bind` gives a `Warped`."""

    options: Options
    _rank: int  # how many axes it warps

    def _set_options(self, options: Options, rank: int, own: dict[str, Any], names: tuple[str, ...] = ()) -> None:
        """`own` has the arguments before the options, and `names` the options that not every op has."""
        self._set(**own, **options.arguments(*names))
        self._derive(options=options, _rank=rank, colours=options.colours)

    def image_axes(self, form: Form) -> Sequence[int]:
        """The axes of this input that are warped."""
        return self.options.chosen_axes(form, self._rank).spatial

    def grad(self, spec: Spec) -> Op:
        """The exact transpose of the warp's weights, from the gradient of the result to that of an input."""
        if self.options.alpha:
            raise ValueError(f"{self._name}: alpha=True is not linear, so it has no transpose; premultiply beforehand")
        return super().grad(spec)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0, dtype=None)


class AnyCoordinates(WarpingOp):
    """For all coordinates of some layout, which come with each call. It is quick to make, and is no value."""

    _outline: Outline

    def __init__(self, options: Options, rank: int, outline: Outline) -> None:
        key = native.Key(object(), ())
        self.__dict__.update(options=options, _rank=rank, _outline=outline, _name=options.name, _key=key)

    def __repr__(self) -> str:
        return "the call"

    def bind_at(self, form: Form, coordinates: Array | Outline) -> Bound:
        """`bind`, with the coordinates or their layout."""
        raise NotImplementedError

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        return self.bind_at(form, self._outline)

    def run_with(self, x: Any, coordinates: Array, out: Array | None, threads: int | None) -> Array:
        """The call. Other coordinates need no new plan."""
        facts = NO_FACTS
        if type(x) is not np.ndarray:
            pixels, facts = read(x, f"{self._name}: x", self.options.colours)
            if type(pixels) is Blocks:  # only what is read of them is copied
                return self.run_once(
                    self.bind_at(Form(pixels.shape, pixels.dtype, facts), coordinates), pixels, out, threads
                )
            x = pixels
        if isinstance(out, np.ndarray):
            if native.may_overlap(coordinates, out):
                return store(self._name, self.run_with(Known(x, facts), coordinates, None, threads), out)
            x = x.copy() if native.may_overlap(x, out) else x
        prepared = self.prepared(x, facts, out)
        plan, result = prepared.plan, prepared.result
        assert type(plan) is WarpPlan
        if out is None:
            out = np.empty(result.shape, result.dtype)
        else:
            native.check_out(self._name, out, result.shape, result.dtype)
        plan.run_with(x, coordinates, out, native.thread_count(self._name, threads))
        return out
