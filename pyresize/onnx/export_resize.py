"""A Resize op as ONNX nodes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyresize._base.spec import Spec
from pyresize._base.symbols import lower
from pyresize.onnx.resize_rules import (
    Regions,
    check_ties,
    is_copied,
    is_fixed,
    node_attributes,
    ordered_passes,
    rounds_between_passes,
    runtime_may_copy,
)
from pyresize.onnx.writer import Inexpressible, Tensor, Writer
from pyresize.ops.conventions import LIBRARIES
from pyresize.ops.resize import Axis, Resize, Resized

_SPARE = -1  # the number of an axis that the input does not have


def _gather_nearest(writer: Writer, op: Resize, x: Tensor, axes: list[Axis]) -> str:
    """Each library breaks ties in its own way, so the indexes come from resizing a ramp."""
    name = x.name
    shape = tuple([size if isinstance(size, int) else 1 for size in x.shape])
    for axis, source, size, *_ in axes:
        along = [source if other == axis else 1 for other in range(len(shape))]
        indexes = np.zeros(size, np.int64)
        # The choice can depend on the dtype, so the ramp has it, and holds seven bits of each index at a time.
        for shift in range(0, source.bit_length(), 7):
            ramp = (np.arange(source) >> shift & 127).astype(x.dtype if x.dtype.kind in "iuf" else np.uint8)
            picked = np.moveaxis(op(np.broadcast_to(ramp.reshape(along), shape)), axis, -1)
            indexes += picked[(0,) * (len(shape) - 1)].astype(np.int64) << shift
        name = writer.node("Gather", name, writer.constant(indexes), axis=axis)
    return name


def _reaching_size(axis: Axis) -> float:
    """The runtime gets the size from a float32 product, but plans its memory by a float64 one, which can fall short."""
    scale = np.float32(axis.scale)
    falls_short = is_fixed(axis.source_size) and axis.source_size * float(scale) < axis.size
    return float(np.nextafter(scale, np.float32(np.inf)) if falls_short else scale)


class _Resizer:
    """Writes Resize nodes on a float32 copy of `x`, and keeps track of how its axes lie and how long they are."""

    def __init__(self, writer: Writer, op: Resize, x: Tensor, roi: Regions) -> None:
        self.writer, self.op, self.x, self.roi = writer, op, x, roi
        self.attributes = node_attributes(writer, op, x)
        self.name, self.order, self.shape = writer.cast(x.name, np.float32), list(range(len(x.shape))), list(x.shape)

    def arrange(self, order: list[int]) -> None:
        if order != self.order:
            self.name = self.writer.node("Transpose", self.name, perm=[self.order.index(number) for number in order])
            self.order = order

    def _reshape(self, sizes: list[Any]) -> None:
        self.name = self.writer.node("Reshape", self.name, self.writer.sizes(sizes, self.x), allowzero=1)

    def _scales(self, axes: list[Axis]) -> list[Any] | None:
        """None where the sizes say it all."""
        if any(axis.box for axis in axes):  # the region sets the coordinates, and a scale of 1 would be a copy
            return [(axis.size + 0.5) / axis.source_size for axis in axes]
        if all(isinstance(axis.scale, int | float) and axis.scale % 1 == 0 for axis in axes):
            return None
        # ONNX takes both the size and the coordinates from one float32 scale.
        if (not LIBRARIES[self.op.like].is_onnx or self.op.scale is None) and not all(
            is_fixed(axis.source_size) and LIBRARIES["onnx"].scaled_size(axis.source_size, axis.scale) == axis.size
            for axis in axes
            if axis.scale != 1
        ):
            raise Inexpressible("ONNX would not get the same sizes from this scale; give size instead")
        return [_reaching_size(axis) for axis in axes]

    def _write_node(self, axes: list[Axis], **changes: Any) -> None:
        """Runtimes have their kernels for a batch, channels, and then two or three resized axes."""
        writer, numbers = self.writer, [axis.number for axis in axes if axis.number != _SPARE]
        others = [number for number in range(len(self.shape)) if number not in numbers]
        lead = [math.prod([self.shape[number] for number in others]), 1]
        self.arrange([*others, *numbers])
        self._reshape([*lead, *[axis.source_size for axis in axes]])
        roi = ""
        if self.roi:
            ranges = [(0, 1), (0, 1), *[self.roi[axis.number] if axis.box else (0, 1) for axis in axes]]
            roi = writer.constant(np.transpose(ranges).ravel(), np.float32)
        if scales := self._scales(axes):
            sizes = [writer.sizes([1, 1, *scales], self.x, np.float32)]
        else:
            sizes = ["", writer.sizes([*lead, *[axis.size for axis in axes]], self.x)]
        self.name = writer.node("Resize", self.name, roi, *sizes, **self.attributes | changes)
        if axes[0].number == _SPARE:
            self.name = writer.node("Gather", self.name, writer.constant([0]), axis=2)
        for axis in axes[-len(numbers) :]:
            self.shape[axis.number] = axis.size
        self._reshape([self.shape[number] for number in self.order])

    def resize(self, axes: list[Axis]) -> None:
        if len(axes) > 1:
            self._write_node(axes)
        elif runtime_may_copy(self.op, axes[0]):
            # Doubling a spare axis changes the shape. Antialiasing has its own copy, and nothing shrinks here.
            excludes = int(self.attributes["exclude_outside"] and self.op.mode == "cubic")
            self._write_node([Axis(_SPARE, 1, 2, 2.0, None), *axes], antialias=0, exclude_outside=excludes)
        else:
            self._write_node([Axis(_SPARE, 1, 1, 1.0, None), *axes])

    def resize_in_turn(self, passes: list[Axis], plane: list[Axis]) -> None:
        """With the input's integers between the passes."""
        for position, changed in enumerate(passes):
            if position:
                self.name = self.writer.rounded(self.name, self.x.dtype)
            kept = [Axis(axis.number, self.shape[axis.number], self.shape[axis.number], 1.0, None) for axis in plane]
            both = [changed if axis.number == changed.number else axis for axis in kept]
            self.resize([changed] if runtime_may_copy(self.op, changed) else both)


def write_resize(writer: Writer, op: Resize, x: Tensor) -> str:
    if not op.is_plain:
        raise Inexpressible("ONNX's Resize has no nodata, clip, reducing_gap, mode='label' or mode for each axis")
    if "nearest" in op.mode and op.blurs_nearest(x.dtype):
        raise Inexpressible(f"{op.like} blurs before it picks, and ONNX does not; give antialias=False")
    if not isinstance(bound := op.bind(x.form), Resized):
        raise Inexpressible("what it does to floats depends on their values")
    axes, dtype = bound.axes, op.dtype or x.dtype
    roi = dict(zip(op.image_axes(x.form), op.roi, strict=True)) if op.roi else {}
    if op.alpha:
        raise Inexpressible("ONNX's Resize does not premultiply alpha")
    fixed = is_fixed(*[axis.source_size for axis in axes], *x.shape[axes[-1].number + 1 :])
    if "nearest" in op.mode and fixed and op.coordinates != "tf_crop_and_resize":
        name = _gather_nearest(writer, op, x, axes)
        if dtype == x.dtype:
            return name
        return writer.converted(writer.cast(name, np.float64), dtype, np.float64)
    if op.box is not None or isinstance(op.fill, tuple):
        raise Inexpressible("ONNX's Resize has no box, and a single fill")
    if any(axis.scale for axis in axes) and not LIBRARIES[op.like].kept_scale(1.0):
        raise Inexpressible(f"{op.size} sets a scale, which {op.like} has no use for; give like='onnx', or sizes")
    resizer = _Resizer(writer, op, x, roi)
    check_ties(writer, op, axes, roi)
    for wide in {x.dtype, dtype}:
        if wide.itemsize > 2 and wide != np.float32:
            writer.approximate(f"runtimes resize {wide} in float32")

    rounds = rounds_between_passes(op, x.dtype)
    if rounds and op.mode == "cubic" and len(axes) > 2:
        raise Inexpressible(f"{op.like}'s integer cubic is for two axes, not {len(axes)}")
    axes = [axis for axis in axes if not is_copied(op, axis, x.dtype)]
    if op.replace(dtype=None).is_identity(Spec([lower(size) for size in x.shape], x.dtype)):
        axes = []
    if rounds and len(axes) == 2:
        is_width_first = (op.layout or "").find("W") == axes[0].number
        resizer.resize_in_turn(ordered_passes(op, *(axes[::-1] if is_width_first else axes)), axes)
    elif 0 < len(axes) <= (2 if op.mode == "cubic" else 3) and not any(runtime_may_copy(op, axis) for axis in axes):
        resizer.resize(axes)
    else:
        for axis in axes:
            resizer.resize([axis])
    resizer.arrange(sorted(resizer.order))
    return writer.converted(resizer.name, dtype)
