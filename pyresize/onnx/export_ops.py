"""Each kind of op as ONNX nodes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyresize._base import symbols
from pyresize.onnx.export_resize import write_resize
from pyresize.onnx.writer import Inexpressible, Tensor, Writer
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.fold import Fold
from pyresize.ops.frames import Extended
from pyresize.ops.identity import Add, IdentityLoss
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize
from pyresize.presets import Clip, ToRGB


def _pad_constant(writer: Writer, x: Tensor, pads: str, fill: bytes | None, channel: int) -> str:
    """ONNX's Pad has a single fill, and the runtime has none for 16-bit numbers."""
    wide = {"int16": np.int32, "uint16": np.int32, "float16": np.float32}.get(x.dtype.name, x.dtype)
    name, fills = writer.cast(x.name, wide), np.frombuffer(fill or bytes(x.dtype.itemsize), x.dtype)
    if fills.tobytes() == fills[:1].tobytes() * len(fills):
        return writer.cast(writer.node("Pad", name, pads, writer.constant(fills[0], wide)), x.dtype)
    planes = [writer.node("Gather", name, writer.constant([i]), axis=channel) for i in range(len(fills))]
    padded = [
        writer.node("Pad", plane, pads, writer.constant(each, wide)) for plane, each in zip(planes, fills, strict=True)
    ]
    return writer.cast(writer.node("Concat", *padded, axis=channel), x.dtype)


def _extended_indexes(writer: Writer, mode: str, before: int, after: int, size: Any, x: Tensor) -> str:
    """Runtimes limit the width of a reflection, and ONNX has no "symmetric", so the samples are gathered."""
    kept = size + (min(before, 0) + min(after, 0))

    def number(value: Any) -> str:
        return writer.node("Squeeze", writer.sizes([value], x))

    indexes = writer.node("Range", number(-max(before, 0)), number(kept + max(after, 0)), number(1))
    if mode == "edge":
        indexes = writer.node("Min", writer.node("Max", indexes, number(0)), number(kept - 1))
    else:
        period = {"wrap": kept, "symmetric": kept * 2, "reflect": symbols.call("max", kept * 2 - 2, 1)}[mode]
        indexes = writer.node("Mod", indexes, number(period))
        if mode != "wrap":
            indexes = writer.node(
                "Min", indexes, writer.node("Sub", number(period - int(mode == "symmetric")), indexes)
            )
    return writer.node("Add", indexes, number(max(-before, 0)))


def _write_padding(writer: Writer, op: Pad | Crop, x: Tensor) -> str:
    bound = op.bind(x.form)
    if isinstance(bound, Extended):
        name = x.name
        for axis, widths in bound.widths.items():
            if widths != (0, 0):
                indexes = _extended_indexes(writer, bound.mode, *widths, x.shape[axis], x)
                name = writer.node("Gather", name, indexes, axis=axis)
        return name
    before = [bound.befores.get(axis, 0) for axis in range(len(x.shape))]
    after = [size - n - width for size, n, width in zip(bound.result.shape, x.shape, before, strict=True)]
    if bound.fill_axis >= 0 and (before[bound.fill_axis], bound.result.shape[bound.fill_axis]) != (
        0,
        x.shape[bound.fill_axis],
    ):
        raise Inexpressible("ONNX cannot add channels that each have a fill")
    return _pad_constant(writer, x, writer.sizes([*before, *after], x), bound.fill, bound.fill_axis)


def _write_normalize(writer: Writer, op: Normalize, x: Tensor) -> str:
    bound = op.bind(x.form)
    shape = (-1,) + (1,) * (len(x.shape) - 1 - bound.axis) if bound.axis >= 0 else ()
    name = writer.node("Div", writer.cast(x.name, np.float32), writer.constant(bound.max_value, np.float32))
    for op_type, values in (("Sub", bound.mean), ("Div", bound.std)):
        name = writer.node(op_type, name, writer.constant(np.frombuffer(values, "f4").reshape(shape), "f4"))
    axes = bound.order or tuple(range(len(x.shape)))
    name = writer.node("Transpose", name, perm=[axis for axis in axes if axis is not None])
    if None in axes:
        name = writer.node("Unsqueeze", name, writer.constant([axes.index(None)]))
    return writer.cast(name, op.dtype)


def _write_patches(writer: Writer, op: Patches, x: Tensor) -> str:
    bound = op.bind(x.form)
    batch, spatial, channel = bound.batch, [window.axis for window in bound.windows], bound.channel
    if not all(isinstance(x.shape[axis], int) for axis in spatial):
        raise Inexpressible("ONNX has no such op, so the spatial axes need fixed sizes")
    lead, count, rank = len(batch), len(spatial), len(x.shape)
    pads, indexes = [0] * (2 * rank), []
    for axis, kernel, stride, dilation, before, positions in bound.windows:
        indexes.append(np.add.outer(np.arange(positions) * stride, np.arange(kernel) * dilation))
        pads[axis], pads[rank + axis] = before, max(indexes[-1].max(initial=0) + 1 - before - x.shape[axis], 0)
    name = _pad_constant(writer, x, writer.constant(pads), bound.fill, channel)
    name = writer.node("Transpose", name, perm=[*batch, *spatial, *[channel] * (channel >= 0)])
    if channel < 0:
        name = writer.node("Unsqueeze", name, writer.constant([-1]))
    for i in range(count):
        name = writer.node("Gather", name, writer.constant(indexes[i]), axis=lead + 2 * i)
    places, cells, last = (
        range(lead, lead + 2 * count, 2),
        range(lead + 1, lead + 2 * count, 2),
        lead + 2 * count,
    )
    orders = {
        "hwc": [*places, *cells, last],
        "chw": [*places, last, *cells],
        "unfold": [last, *cells, *places],
    }
    name = writer.node("Transpose", name, perm=[*range(lead), *orders[op.order]])
    return writer.node("Reshape", name, writer.sizes(bound.result.shape, x), allowzero=1)


def _write_fold(writer: Writer, op: Fold, x: Tensor) -> str:
    count = len(op.size)
    if op.order != "unfold" or op.layout != "NC" + "DHW"[-count:] or str(op.reduce) != "sum":
        raise Inexpressible("ONNX's Col2Im needs order='unfold', reduce='sum' and channels first")
    if op.padding in ("same", "same_lower"):
        raise Inexpressible("ONNX's Col2Im needs the padding as widths")
    widths = [(0, 0)] if isinstance(op.padding, str) else op.padding
    _, kernel, stride, dilation, _, _ = zip(*op.bind(x.form).patches.windows, strict=True)
    if x.dtype == np.float64 or (x.dtype.kind != "f" and math.prod(kernel) * 256**x.dtype.itemsize > 2**24):
        writer.approximate(f"runtimes fold {x.dtype} in float32")
    sums = writer.node(
        "Col2Im",
        writer.cast(x.name, np.float32),
        writer.constant(op.size),
        writer.constant(kernel),
        strides=stride,
        dilations=dilation,
        pads=[widths[i % len(widths)][end] for end in (0, 1) for i in range(count)],
    )
    return writer.converted(sums, x.dtype)


def _write_rgb(writer: Writer, op: ToRGB, x: Tensor) -> str:
    name, channels = x.name, x.shape[-1]
    if len(x.shape) == 2:
        name, channels = writer.node("Unsqueeze", name, writer.constant([2])), 1
    if not isinstance(channels, int):
        raise Inexpressible("the number of channels must be fixed in the spec")

    def picked(*indexes: int) -> str:
        return writer.node("Gather", name, writer.constant(indexes), axis=-1)

    order = (2, 1, 0, 3) if op.bgr and channels > 2 else (0, 1, 2, 3)
    if op.channels is None:
        return picked(*order[:channels])
    colours = picked(*order[:3] if channels > 2 else [0] * op.channels)
    if op.alpha == "white" and channels in (2, 4):
        white, alpha = writer.constant(255, np.float32), writer.cast(picked(-1), np.float32)
        ink = writer.node("Mul", writer.node("Sub", white, writer.cast(colours, np.float32)), alpha)
        colours = writer.converted(writer.node("Sub", white, writer.node("Div", ink, white)), x.dtype)
    if op.channels == 1 and channels > 2:
        raise Inexpressible("colours are not turned to gray in ONNX; give a spec with one channel")
    return colours


def _write_flip(writer: Writer, op: Flip, x: Tensor) -> str:
    start, stop, step = (writer.constant([value]) for value in (-1, -(2**63), -1))
    return writer.node("Slice", x.name, start, stop, writer.constant(list(op.bind(x.form).axes)), step)


def _write_clip(writer: Writer, op: Clip, x: Tensor) -> str:
    return writer.node("Clip", x.name, writer.constant(op.low, x.dtype), writer.constant(op.high, x.dtype))


def _write_loss(writer: Writer, op: IdentityLoss, x: Tensor) -> str:
    op_type = "ReduceSum" if op.reduction == "sum" else "ReduceMean"
    return writer.cast(writer.node(op_type, writer.cast(x.name, np.float64), keepdims=0), x.dtype)


def _write_add(writer: Writer, op: Add, *terms: Tensor) -> str:
    dtype = np.result_type(*[term.dtype for term in terms])
    return writer.node("Sum", *[writer.cast(term.name, dtype) for term in terms])


WRITERS: dict[type, Callable[..., str]] = {
    Resize: write_resize,
    Pad: _write_padding,
    Crop: _write_padding,
    Flip: _write_flip,
    Normalize: _write_normalize,
    Patches: _write_patches,
    Fold: _write_fold,
    IdentityLoss: _write_loss,
    Add: _write_add,
    ToRGB: _write_rgb,
    Clip: _write_clip,
}
