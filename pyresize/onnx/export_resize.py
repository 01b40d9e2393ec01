"""A Resize op as ONNX nodes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyresize.onnx.writer import Inexpressible, Tensor, Writer
from pyresize.ops.conventions import LIBRARIES
from pyresize.ops.resize import Axis, Resize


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


def _attributes(writer: Writer, op: Resize, x: Tensor) -> dict[str, Any]:
    own, mode = op.convention(), op.mode.removesuffix("-exact")
    corners, library = own["coordinates"] == "align_corners", LIBRARIES[op.like]
    lacking, inexact = library.onnx_gaps(mode, own)
    if lacking:
        raise Inexpressible(lacking)
    if mode not in ("nearest", "linear", "cubic"):
        raise Inexpressible(f"ONNX has no filter like mode={op.mode!r} of {op.like}")
    if own["edge"] != "nearest" and mode != "nearest" and not (corners and mode == "linear"):
        raise Inexpressible(f"ONNX has no edge={own['edge']!r}")
    if own["coordinates"] == "tf_half_pixel_for_nn" or (mode, own["nearest_mode"]) == ("nearest", "pytorch"):
        raise Inexpressible("ONNX has no such coordinates or nearest_mode at this opset")
    if own["antialias"] and mode != "nearest" and op.roi is not None:
        raise Inexpressible("runtimes disagree on antialias with a roi")
    if not library.is_onnx and mode == "nearest":
        writer.approximate("with sizes that are not fixed, nearest picks another sample at some ties")
    elif not library.is_onnx and (op.dtype or x.dtype).kind != "f":
        writer.approximate(f"ONNX sums in floating point, so some values differ from {op.like}'s integers")
    elif inexact:
        writer.approximate(inexact)
    return {
        "mode": mode,
        "coordinate_transformation_mode": own["coordinates"],
        "nearest_mode": own["nearest_mode"].removesuffix("_float32") if mode == "nearest" else "floor",
        "cubic_coeff_a": own["cubic_a"],
        "antialias": int(own["antialias"] and mode != "nearest"),
        "exclude_outside": int(
            own["exclude_outside"] and (mode == "cubic" or (own["antialias"] and mode != "nearest"))
        ),
    }


def _size_inputs(writer: Writer, op: Resize, x: Tensor, axes: list[Axis], lead: list[Any]) -> list[str]:
    """roi, scales and sizes, for the axes in `lead` followed by the resized ones."""
    order = [op.image_axes(x.form).index(axis.number) for axis in axes]
    roi = ""
    if op.roi is not None:
        starts, stops = zip(*[(0, 1)] * len(lead), *[op.roi[i] for i in order], strict=True)
        roi = writer.constant([*starts, *stops], np.float32)
    sizes, scales = [axis.size for axis in axes], [axis.scale for axis in axes]
    if not any(scales) or all(isinstance(scale, float) and scale.is_integer() for scale in scales):
        return [roi, "", writer.sizes([*lead, *sizes], x)]
    # ONNX takes both the size and the coordinates from one float32 scale.
    if (not LIBRARIES[op.like].is_onnx or op.scale is None) and not all(
        isinstance(source, int) and LIBRARIES["onnx"].scaled_size(source, scale) == size
        for _, source, size, scale, *_ in axes
    ):
        raise Inexpressible("ONNX would not get the same sizes from this scale; give size instead")
    return [roi, writer.constant([1] * len(lead) + scales, np.float32)]


def _changed_axes(op: Resize, x: Tensor) -> list[Axis]:
    """Runtimes take few axes, so those beyond two that stay as they are go."""
    axes = op.bind(x.form).axes
    for axis in [axes[-1], *axes[:-1]]:
        if len(axes) > 2 and axis.size == axis.source_size and axis.scale in (0, 1) and axis.box is None:
            axes.remove(axis)
    return axes


def write_resize(writer: Writer, op: Resize, x: Tensor) -> str:
    axes, dtype = _changed_axes(op, x), op.dtype or x.dtype
    if op.alpha:
        raise Inexpressible("ONNX's Resize does not premultiply alpha")
    fixed = all(
        isinstance(size, int) for size in (*[axis.source_size for axis in axes], *x.shape[axes[-1].number + 1 :])
    )
    if "nearest" in op.mode and fixed and dtype == x.dtype and op.coordinates != "tf_crop_and_resize":
        return _gather_nearest(writer, op, x, axes)
    if op.box is not None or isinstance(op.fill, tuple):
        raise Inexpressible("ONNX's Resize has no box, and a single fill")
    attributes: dict[str, Any] = _attributes(writer, op, x) | {"extrapolation_value": float(op.fill)}
    if x.dtype.itemsize > 2 and x.dtype != np.float32:
        writer.approximate(f"runtimes resize {x.dtype} in float32")

    # Runtimes have their kernels for a batch, channels, and then two or three resized axes.
    resized = [axis.number for axis in axes]
    others = [axis for axis in range(len(x.shape)) if axis not in resized]
    if len(resized) > (2 if op.mode == "cubic" else 3):
        raise Inexpressible(f"ONNX Runtime cannot resize {len(resized)} axes at once in this mode")
    order, kept = [*others, *resized], [x.shape[axis] for axis in others]
    lead = [math.prod(kept), *[1] * max(3 - len(resized), 1)]

    def reshaped(name: str, sizes: list[Any]) -> str:
        return writer.node("Reshape", name, writer.sizes(sizes, x), allowzero=1)

    name = writer.node("Transpose", writer.cast(x.name, np.float32), perm=order)
    name = reshaped(name, [*lead, *[axis.source_size for axis in axes]])
    name = writer.node("Resize", name, *_size_inputs(writer, op, x, axes, lead), **attributes)
    name = reshaped(name, [*kept, *[axis.size for axis in axes]])
    name = writer.node("Transpose", name, perm=np.argsort(order).tolist())
    if dtype.kind in "iu":
        limits = [writer.constant(limit, np.float32) for limit in (np.iinfo(dtype).min, np.iinfo(dtype).max)]
        name = writer.node("Clip", writer.node("Round", name), *limits)
    return writer.cast(name, dtype)
