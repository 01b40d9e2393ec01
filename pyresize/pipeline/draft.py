"""Decoding a JPEG at a fraction of its size, where the resize after it would shrink it by much more."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyresize._base.forms import Facts, Form
from pyresize._inputs import Colours, Known
from pyresize._inputs.files import Header, Path, decode
from pyresize.ops.base import PlannedOp
from pyresize.ops.crop import Flip
from pyresize.ops.random import Step, drawn
from pyresize.pipeline.geometry import mapped_steps, traced
from pyresize.pipeline.stages import OpStage
from pyresize.pipeline.trail import Leg, Trail

SPARE = 2  # the decoded image keeps this many times the pixels that are needed, on each axis


def _reduced(steps: Sequence[Step], header: Header) -> tuple[int, Sequence[PlannedOp]]:
    """The factor, and the ops for the smaller image. Crops and flips before the resize become its box."""
    kept: list[PlannedOp] = []
    for count, (step, mapping, axes) in enumerate(mapped_steps([Leg(steps, (0, 1))]), 1):
        geometry = traced([Leg(steps[:count], (0, 1))])
        scales = geometry.matrix.diagonal()[:2]
        if (np.abs(scales) == 1).all():
            is_same_size = all(step.bound.source.shape[a] == step.bound.result.shape[mapping.axes[a]] for a in axes)
            kept += [step.op] * (is_same_size and np.array_equal(mapping.matrix, np.eye(len(mapping.matrix))))
            continue
        window = geometry.inverse([0, 0, *geometry.size], "yx").reshape(2, 2)
        factor = max([1, *[factor for factor in (2, 4, 8) if SPARE * factor * np.abs(scales).max() <= 1]])
        # The last pixel that is decoded stands for fewer than the others. On a reversed axis it comes first.
        box = (window.clip(0).round(6) + np.negative(header.shape) % factor * header.is_reversed) / factor
        resize = step.op.with_box(step.bound, dict(zip(axes, box.T.tolist(), strict=True)))
        if factor == 1 or resize is None or not np.allclose(window, geometry.visible):
            break
        flips = [Flip(axis) for axis, scale in zip(axes, scales, strict=True) if scale < 0]
        return factor, [*kept, resize, *flips, *[later.op for later in steps[count:]]]
    return 1, [step.op for step in steps]


def read_draft(path: Path, stage: OpStage, trail: Trail) -> Known:
    """The ops are drawn for the full image, which `trail` then tells of."""
    ops: list[PlannedOp] = []

    def reduction(header: Header) -> int:
        mode = header.mode
        channels = () if mode == "L" else (4,) if mode == "CMYK" and stage.colours < Colours.RGB else (3,)
        facts = Facts("HWC" if channels else "HW", False, "pillow", True)
        steps = drawn(stage.ops, Form((*header.shape, *channels), np.dtype(np.uint8), facts), trail.dice)
        trail.legs.append(Leg(steps, (0, 1)))
        factor, ops[:] = _reduced(steps, header)
        return factor

    pixels, facts = stage.read(decode(path, reduction))
    if ops:
        trail.drafted = drawn(ops, Form(pixels.shape, pixels.dtype, facts), None)
    return Known(pixels, facts)
