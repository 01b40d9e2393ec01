"""clip=: no result lies outside the range of the input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, index_of, shape_of, whole
from pyresize.ops.bound import Bound, Mapping, Part
from pyresize.ops.plans import Routine
from pyresize.ops.resizing.nodata import is_nodata

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Resize


def range_of(x: Array, nodata: float | None, kept: Sequence[int] = ()) -> Array:
    """The least and the greatest valid value, on a new first axis, for each index of the `kept` axes.

    Where none is valid, both are NaN or `nodata`. So the range of several ranges is that of all their values.
    """
    axes = tuple([axis for axis in range(x.ndim) if axis not in kept])
    if nodata is None or nodata != nodata:
        return np.stack([np.fmin.reduce(x, axes, keepdims=True), np.fmax.reduce(x, axes, keepdims=True)])
    valid = np.ma.masked_array(x, is_nodata(x, nodata))
    return np.stack([end(axes, keepdims=True).filled(nodata) for end in (valid.min, valid.max)])


def clip_in_place(op: Resize, result: Array, limits: Array) -> None:
    """`limits` is the range of the input."""
    if limits.dtype != result.dtype:  # they round as every other value does
        limits = type(op)(2, axes=0, like=op.like, dtype=result.dtype, nodata=op.nodata)(limits)
    is_valid = True if op.nodata is None or op.nodata != op.nodata else ~is_nodata(result, op.nodata)
    np.clip(result, limits[0], limits[1], out=result, where=is_valid)


class Clipped(Bound):
    """`inner` takes the region `taken` of the input. Each index of the `sliced` axes has a range of its own."""

    def __init__(self, op: Resize, source: Form, taken: Region, inner: Bound, sliced: Sequence[int]) -> None:
        self.source, self.result = source, inner.result
        self.op, self.taken, self.inner, self.sliced = op, taken, inner, sliced

    def plan(self, x: Array, out: Array) -> Plan:
        taken = index_of(self.taken)
        inner = self.inner.plan(x[taken], out)

        def run(x: Array, out: Array, threads: int) -> None:
            inner.run(x[taken], out, threads)
            if out.size:
                clip_in_place(self.op, out, range_of(x, self.op.nodata, self.sliced))

        return Routine("a resize, then a clip to the input's range", run, inner.nbytes)

    def part(self, region: Region) -> Part:
        """The range needs all of a slice, so a part of one saves nothing."""
        needs, made = (
            tuple([region[axis] if axis in self.sliced else span for axis, span in enumerate(whole(form.shape))])
            for form in (self.source, self.result)
        )
        read, inner = self.inner.part(made)
        shifts = [taken[0] - needed[0] for taken, needed in zip(self.taken, needs, strict=True)]
        taken = tuple([(start + shift, stop + shift) for (start, stop), shift in zip(read, shifts, strict=True)])
        part = Clipped(self.op, self.source.with_shape(shape_of(needs)), taken, inner, self.sliced)
        return Part(needs, part.cropped(made, region))

    def mapping(self) -> Mapping | None:
        return self.inner.mapping()

    def is_identity(self) -> bool:
        return self.inner.is_identity()
