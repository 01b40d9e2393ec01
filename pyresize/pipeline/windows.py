"""Parts of the source that a call names: its `box` and `flip`, and the boxes of `crops`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._inputs import Known, as_array
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Fusible
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.identity import Identity
from pyresize.ops.pad import Pad
from pyresize.ops.random import drawn
from pyresize.pipeline.stages import OpStage
from pyresize.pipeline.trail import Leg, Trail
from pyresize.pipeline.workers import Workers

Box = Sequence[Sequence[int]]


def _ranges(box: Box | None, axes: Sequence[int], shape: Sequence[int]) -> Box:
    if box is None:
        return [(0, shape[axis]) for axis in axes]
    ranges = checks.each("Pipeline: box", box, lambda where, pair: checks.each(where, pair, checks.whole))
    for axis, pair in zip(axes, checks.per_axis("Pipeline: box", ranges, axes), strict=True):
        if len(pair) != 2 or not 0 <= pair[0] < pair[1] <= shape[axis]:
            raise ValueError(f"Pipeline: box has {pair}, but needs 0 <= start < stop <= {shape[axis]}")
    return ranges


def _view(image: Known, axes: Sequence[int], ranges: Box) -> Any:
    index = [slice(None)] * (max(axes) + 1)
    for axis, (start, stop) in zip(axes, ranges, strict=True):
        index[axis] = slice(start, stop)
    return image.pixels[tuple(index)]


def leg(reader: OpStage, form: Form, box: Box | None, flip: bool) -> Leg:
    """`box` and `flip` as ops."""
    axes = tuple(reader.image_axes(form))
    ranges = _ranges(box, axes, form.shape)
    crop = Crop.unchecked(tuple([stop - start for start, stop in ranges]), tuple([start for start, _ in ranges]), axes)
    mirror: PlannedOp = Flip(axes[-1]) if checks.flag("Pipeline: flip", flip) else Identity()
    return Leg(drawn([crop, mirror], form, None), axes)


def cut(reader: OpStage, image: Any, box: Box | None, flip: bool, trail: Trail | None) -> Known:
    """`box` and `flip` as a view."""
    known = Known(*reader.read(image))
    form = Form(known.pixels.shape, known.pixels.dtype, known.facts)
    if trail and trail.is_followed:
        trail.legs.append(leg(reader, form, box, flip))
    axes = reader.image_axes(form)
    view = _view(known, axes, _ranges(box, axes, form.shape))
    return Known(np.flip(view, axes[-1]) if checks.flag("Pipeline: flip", flip) else view, known.facts)


def parts(reader: OpStage, frame: Known, boxes: Any) -> list[Known]:
    """Views, but for the boxes that reach outside."""
    corners = as_array(boxes, "crops: boxes")
    corners = corners.reshape(0, 4) if corners.shape == (0,) else corners
    if corners.shape[1:] != (4,) or corners.dtype.kind not in "iuf" or not (np.abs(corners) <= checks.MAX_LENGTH).all():
        raise ValueError(
            f"crops: boxes is {corners.dtype} {corners.shape}, but must be (N, 4) finite numbers up to 2**40"
        )
    shape = frame.pixels.shape
    axes = reader.image_axes(Form(shape, frame.pixels.dtype, frame.facts))
    if len(axes) != 2:
        raise ValueError(f"crops: the pipeline changes {len(axes)} axes of shape {shape}, and this needs 2")
    height, width, found = shape[axes[0]], shape[axes[1]], []
    for index, (left, top, right, bottom) in enumerate(np.rint(corners).astype(np.int64).tolist()):
        if right <= left or bottom <= top:
            raise ValueError(f"crops: box {index} is {corners[index].tolist()}, which has no pixels once it is rounded")
        ranges = (top, bottom), (left, right)
        if left >= 0 and top >= 0 and right <= width and bottom <= height:
            found.append(Known(_view(frame, axes, ranges), frame.facts))
        else:
            outside = Pad([(-top, bottom - height), (-left, right - width)], axes=axes)
            found.append(Known(outside.apply(frame.pixels, frame.facts, None, 1), frame.facts))
    return found


def stacked_alike(op: PlannedOp, parts: Sequence[Known], workers: Workers) -> Array | None:
    """Where all are resized to one size, the op is bound once: that takes longer than a small part's pixels do."""
    first = parts[0]
    bound = op.bind(Form(first.pixels.shape, first.pixels.dtype, first.facts))
    if not (isinstance(bound, Fusible) and bound.takes_any_size() and bound.finish is None):
        return None
    model = bound.as_pass()
    passes = [fused for part in parts if (fused := model.with_source(part.pixels.shape))]
    if len(passes) < len(parts):
        return None
    batch = np.empty((len(parts), *bound.result.shape), bound.result.dtype)
    threads = max(workers.threads // len(parts), 1)

    def fill(slot: int) -> None:
        pixels, place = np.asarray(parts[slot].pixels), batch[slot]
        passes[slot].plan(pixels, place).run(pixels, place, threads)

    workers.map(fill, range(len(parts)))
    return batch
