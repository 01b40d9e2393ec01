"""From samples to the coefficients of the cubic B-spline through them, which SciPy's cubic mode reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, shape_of
from pyresize._core import native
from pyresize.ops.bound import Bound, Part, Passes
from pyresize.ops.frames import MODES
from pyresize.ops.gradients import sum_dtype, transposed
from pyresize.ops.pad import Pad
from pyresize.ops.plans import Routine

if TYPE_CHECKING:
    from pyresize._core.native import Plan

MARGIN = 12  # what SciPy pads by, for the edges that its filter lacks
REACH = 48  # a sample this far away weighs 1e-27
_PADS = {"nearest": "edge", "grid-constant": "constant"}
_BORDERS = {"nearest": "symmetric", "reflect": "symmetric", "wrap": "wrap"}


class Filtered(Bound):
    """Along `axes`, with the ends of the pad mode `border`. Its result must be an array of our own."""

    def __init__(self, source: Form, axes: Sequence[int], border: str, is_transposed: bool = False) -> None:
        self.source, self.result = source, Form(source.shape, sum_dtype(source.dtype), source.facts)
        self.axes, self.border, self.is_transposed = axes, border, is_transposed

    def plan(self, x: Array, out: Array) -> Plan:
        plans = [native.spline_plan(out, axis, MODES.index(self.border), self.is_transposed) for axis in self.axes]
        is_bfloat16 = x.dtype == native.BFLOAT16

        def run(x: Array, out: Array, threads: int) -> None:
            np.copyto(out, (x.view(np.uint16).astype(np.uint32) << 16).view(np.float32) if is_bfloat16 else x)
            for plan in plans:
                plan.run(out, out, threads)

        return Routine(f"a spline's coefficients in {out.dtype}", run, sum(plan.nbytes for plan in plans))

    def part(self, region: Region) -> Part:
        made = list(region)
        for axis in self.axes:
            start, stop, size = region[axis][0] - REACH, region[axis][1] + REACH, self.source.shape[axis]
            meets_an_end = start < 0 or stop > size
            made[axis] = (0, size) if meets_an_end and self.border == "wrap" else (max(start, 0), min(stop, size))
        bound = Filtered(self.source.with_shape(shape_of(tuple(made))), self.axes, self.border)
        return Part(tuple(made), bound.cropped(tuple(made), region))

    def transpose(self) -> Bound:
        filtered = Filtered(self.result, self.axes, self.border, True)

        def plan(dy: Array, dx: Array) -> Plan:
            sums = filtered.plan(dy, np.empty(dy.shape, dy.dtype))

            def run(dy: Array, dx: Array, threads: int) -> None:
                sums.run(dy, terms := np.empty(dy.shape, dy.dtype), threads)
                dx[...] = terms

            return Routine("the transpose of a spline's filter", run, sums.nbytes)

        return transposed(self, plan)


def margin_for(edge: str) -> int:
    return MARGIN if edge in _PADS else 0


def spline_steps(form: Form, axes: Sequence[int], edge: str, fill: Any) -> list[Bound]:
    """The last one's result has the coefficients, with the edge's margin on each side."""
    pads = [Pad(MARGIN, _PADS[edge], fill=fill, axes=axes).bind(form)] if edge in _PADS else []
    return [*pads, Filtered(pads[0].result if pads else form, axes, _BORDERS.get(edge, "reflect"))]


def joined(steps: Sequence[Bound]) -> Bound:
    return steps[0] if len(steps) == 1 else Passes(steps)
