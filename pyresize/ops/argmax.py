"""The ArgMax op."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Facts, Form
from pyresize._base.regions import Region, shape_of, strips
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Fused, Fusible, Mapping, Part, lowered

if TYPE_CHECKING:
    from pyresize._core.native import Plan

MOST_CLASSES = 2**31
MOST_TILES = 512  # in one plan


@public
class ArgMax(PlannedOp):
    """`numpy.argmax` along `axis`, as integers of `dtype`. It has no gradient.

    After a resize in a pipeline or a graph, it takes the resized scores a tile at a time, so they never all exist.
    """

    _name = "argmax"
    rearranges = True
    axis: int
    dtype: DType
    _most_classes: int

    def __init__(self, axis: int, *, dtype: Any = "int64") -> None:
        self._set(axis=checks.whole("argmax: axis", axis), dtype=checks.dtype_of("argmax: dtype", dtype))
        if self.dtype.kind not in "iu" or not self.dtype.isnative:
            raise TypeError(f"argmax: dtype is {self.dtype}, but must be an integer in the machine's byte order")
        self._derive(_most_classes=min(np.iinfo(self.dtype).max + 1, MOST_CLASSES))

    def short_cut_after(self, earlier: PlannedOp) -> native.ShortCut:
        """That of both ops in turn."""
        return native.argmax_cut(earlier.short_cut, self.axis, self.dtype, self._most_classes)

    def bind(self, form: Form) -> Largest:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        self._check_items(form)
        if not checks.is_numeric(form.dtype):
            raise TypeError(f"argmax: x has dtype {form.dtype}, but must be {checks.NUMERIC_NAMES}")
        rank = len(form.shape)
        if not -rank <= self.axis < rank:
            raise ValueError(f"argmax: axis is {self.axis}, but x has shape {form.shape}")
        axis, most = self.axis % rank, self._most_classes
        if isinstance(form.shape[axis], int) and not 1 <= form.shape[axis] <= most:
            raise ValueError(f"argmax: x has {form.shape[axis]} classes, but dtype={self.dtype} takes from 1 to {most}")
        return Largest(form, axis, self.dtype)


class Largest(Bound):
    def __init__(self, source: Form, axis: int, dtype: DType) -> None:
        layout = layouts.known_layout("argmax", None, source) or ""
        layout = layout[:axis] + layout[axis + 1 :]
        facts = Facts(layout if layout.strip("NC") else None, False, source.facts.origin, source.facts.is_image)
        self.source, self.axis = source, axis
        self.result = Form(source.shape[:axis] + source.shape[axis + 1 :], dtype, facts)

    def plan(self, x: Array, out: Array) -> Plan:
        return native.argmax_plan(x, out, self.axis)

    def part(self, region: Region) -> Part:
        needs = (*region[: self.axis], (0, self.source.shape[self.axis]), *region[self.axis :])
        return Part(needs, Largest(self.source.with_shape(shape_of(needs)), self.axis, self.result.dtype))

    def after(self, earlier: Bound) -> Bound | None:
        if not isinstance(earlier, Fusible) or 0 in self.result.shape:
            return None
        scores = Fused(earlier.source, earlier.result, earlier.as_pass())
        return LargestAfter(scores, self) if native.score_tiles(scores.fused, self.axis) else None

    def mapping(self) -> Mapping:
        rank = len(self.source.shape)
        return Mapping(np.eye(rank + 1), [axis - (axis > self.axis) for axis in range(rank)])


class LargestAfter(Bound):
    """A resize and an argmax as one pass."""

    def __init__(self, scores: Fusible, largest: Largest) -> None:
        self.source, self.result, self.scores, self.largest = scores.source, largest.result, scores, largest

    def plan(self, x: Array, out: Array) -> Plan:
        fused, axis = self.scores.as_pass(), self.largest.axis
        plans = math.ceil(native.score_tiles(fused, axis) / MOST_TILES)
        if plans > 1:
            return self.plan_in_pieces(strips(out.shape, int(np.argmax(out.shape)), plans), x, out)
        return native.resized_argmax_plan(fused, axis, x, out)

    def part(self, region: Region) -> Part:
        scored, largest = self.largest.part(region)
        needs, scores = self.scores.part(scored)
        return Part(needs, lowered([scores, largest]))
