"""Where a warp's coordinates come from: matrices or a map."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import Shape
from pyresize._base.regions import Region
from pyresize._core import native

# Beyond a point's taps: room for Pillow's fixed point, and for the mirrored taps at an end.
_SPARE_SAMPLES = 4


class Outline(NamedTuple):
    """An array without its data."""

    shape: Shape
    strides: tuple[int, ...] = ()
    dtype: DType = np.dtype(np.float64)


class Matrices(NamedTuple):
    """`values` is the library's matrix, or a stack of them."""

    values: Array | Outline

    @property
    def is_stack(self) -> bool:
        return len(self.values.shape) == 3

    def plan(self, warp: native.WarpPass, x: Array, out: Array, axes: Sequence[int], back: bool) -> native.PairedPlan:
        return warp.plan_for_matrices(x, out, self.is_stack, back)


class Map(NamedTuple):
    """`values` has the result's spatial axes, after that of a stack if there is one, and the coordinates at `axis`."""

    values: Array | Outline
    axis: int
    is_stack: bool

    def plan(self, warp: native.WarpPass, x: Array, out: Array, axes: Sequence[int], back: bool) -> native.PairedPlan:
        strides, steps = list(self.values.strides), [0] * (x if back else out).ndim
        axis_step = strides.pop(self.axis)
        for axis, stride in zip([0] * self.is_stack + list(axes), strides, strict=True):
            steps[axis] = stride
        return warp.plan_for_map(x, out, self.values.dtype, steps, axis_step, back)


def _samples_read(low: float, high: float, size: int, edge: str) -> tuple[int, int]:
    if not -size < low <= high < 2 * size and edge not in ("constant", "grid-constant", "nearest"):
        return 0, size
    if edge in ("wrap", "short-wrap") and (low < 0 or high > size):
        return 0, size
    if edge in ("mirror", "reflect"):
        low, high = min(low, 2 * size - high - 2), max(high, 2 - low)
    start = int(min(max(low, 0), max(size - _SPARE_SAMPLES, 0)))
    return start, int(min(max(high + 1, _SPARE_SAMPLES), size))


def region_read(ours: Array, region: Region, sizes: Sequence[int], margin: int, edge: str) -> Region:
    """What a region of the result reads through these matrices, in an input of `sizes` that has a margin."""
    corners = np.array([(*corner, 1) for corner in itertools.product(*region)], np.float64).T
    with np.errstate(all="ignore"):
        moved, bulk = ours @ corners, np.abs(ours) @ corners
        depths = moved[..., -1:, :]
        # Coordinates may be worked out in float32, and as fractions of the input's size.
        doubt = 2e-6 * ((bulk[..., :-1, :] + np.abs(moved[..., :-1, :] / depths) * bulk[..., -1:, :]) + max(sizes))
        doubt = doubt.max(-1, keepdims=True) / np.abs(depths).min(-1, keepdims=True) + _SPARE_SAMPLES
        points = moved[..., :-1, :] / depths + margin
    crosses_horizon = (depths.min(-1) * depths.max(-1) <= 1e-5 * bulk[..., -1:, :].max(-1) ** 2).any()
    if crosses_horizon or not np.isfinite(doubt).all():
        return tuple([(0, size) for size in sizes])
    lows = np.moveaxis(points - doubt, -2, 0).reshape(len(sizes), -1).min(-1)
    highs = np.moveaxis(points + doubt, -2, 0).reshape(len(sizes), -1).max(-1)
    return tuple([_samples_read(*bounds, edge) for bounds in zip(lows, highs, sizes, strict=True)])
