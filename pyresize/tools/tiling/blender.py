"""The weighted mean of overlapping tiles. A tile hands the sums that later ones add to on, and the rest is finished."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize.functions import resize
from pyresize.ops.argmax import ArgMax
from pyresize.ops.gradients import sum_dtype
from pyresize.tools.tiling.grid import TileAxis

Position = tuple[int, ...]  # of a tile, along each axis


def with_channels(entries: Sequence[Any], channel_axis: int, channels: Any = slice(None)) -> tuple[Any, ...]:
    """A shape or an index of the spatial axes, as one of all axes. `channel_axis` is -1 if there is none."""
    return tuple(entries) if channel_axis < 0 else (*entries[:channel_axis], channels, *entries[channel_axis:])


class Blender:
    """It takes results like `first`, in C order of their positions, and writes `out`, or an array of its own."""

    def __init__(
        self, axes: Sequence[TileAxis], channel_axis: int, window: Array, first: Array, argmax: bool, out: Any
    ) -> None:
        self.axes, self.channel_axis = axes, channel_axis
        self.sums = np.empty(first.shape, sum_dtype(first.dtype))
        self.window = resize(window, [axis.length for axis in axes], mode="nearest-exact", like="torch")
        self.weights = self._spread(self.window)
        self.handed_on: dict[tuple[int, Position], Array] = {}  # by the axis, and the tile that adds it
        self.totals = functools.lru_cache(64)(self._totals)
        self.out_channel_axis = -1 if argmax else channel_axis
        shape = with_channels([axis.size for axis in axes], self.out_channel_axis, first.shape[channel_axis])
        dtype = np.min_scalar_type(first.shape[channel_axis] - 1) if argmax else first.dtype
        self.out = np.empty(shape, dtype) if out is None else out
        self.dtype = self._checked_dtype(shape, first.shape[channel_axis] if argmax else 0)
        self.argmax = ArgMax(channel_axis, dtype=self.dtype.newbyteorder("=")) if argmax else None
        self.band: Array

    def _checked_dtype(self, shape: tuple[int, ...], classes: int) -> DType:
        dtype: DType = np.dtype(self.out.dtype)
        if tuple(self.out.shape) != shape:
            raise ValueError(f"tiled: out has shape {tuple(self.out.shape)}, but the result has shape {shape}")
        if classes and (dtype.kind not in "iu" or classes - 1 > np.iinfo(dtype).max):
            raise TypeError(f"tiled: out has dtype {dtype}, but must hold the labels of {classes} classes")
        if dtype.kind not in "iuf":
            raise TypeError(f"tiled: out has dtype {dtype}, but must hold integers or floats")
        return dtype

    def _spread(self, weights: Array) -> Array:
        """For all channels. NumPy is slow to broadcast along a short last axis."""
        weights = weights.astype(self.sums.dtype).reshape(with_channels(weights.shape, self.channel_axis, 1))
        return weights.repeat(self.sums.shape[-1], -1) if self.channel_axis == len(self.axes) else weights

    def _totals(self, lags: tuple[tuple[int, ...], ...], finished: tuple[int, ...]) -> Array:
        """The sum of the weights in a tile's finished pixels. Most tiles have the same."""
        totals = np.zeros(finished)
        for lag in itertools.product(*lags):
            covering = self.window[tuple([slice(low, low + count) for low, count in zip(lag, finished, strict=True)])]
            totals[tuple(map(slice, covering.shape))] += covering
        return self._spread(totals)

    def _finished_sums(self, position: Position, result: Array) -> Array:
        sums = np.multiply(result, self.weights, out=self.sums, casting="unsafe")
        for number in reversed(range(len(self.axes))):
            earlier = self.handed_on.pop((number, position), None)
            if earlier is not None:
                sums[tuple(map(slice, earlier.shape))] += earlier
            axis, index = self.axes[number], position[number]
            if index + 1 < len(axis.starts):
                before = (slice(None),) * (number + (0 <= self.channel_axis <= number))
                following = (*position[:number], index + 1, *position[number + 1 :])
                rest = sums[(*before, slice(axis.finished(index), None))]
                if earlier is None or earlier.shape != rest.shape:  # else its memory serves, as fresh pages are slow
                    earlier = np.empty(rest.shape, rest.dtype)
                earlier[...] = rest
                self.handed_on[number, following] = earlier
                sums = sums[(*before, slice(axis.finished(index)))]
        return sums

    def add(self, position: Position, result: Array) -> None:
        sums = self._finished_sums(position, result)
        finished = tuple(map(TileAxis.finished, self.axes, position))
        placed, kept = zip(*map(TileAxis.inside, self.axes, position, finished), strict=True)
        rows = with_channels([placed[0], *[slice(None)] * len(placed[1:])], self.out_channel_axis)
        if not any(position[1:]):
            self.band = self._band(rows)
        target = self.band[with_channels([slice(None), *placed[1:]], self.out_channel_axis)]
        kept = with_channels(kept, self.channel_axis)
        if self.argmax:
            self.argmax(sums[kept], out=target)
        else:
            _divide(sums[kept], self.totals(tuple(map(TileAxis.lags, self.axes, position)), finished)[kept], target)
        is_last = all(index + 1 == len(axis.starts) for axis, index in zip(self.axes[1:], position[1:], strict=True))
        if is_last and not self._writes_in_place():
            self.out[rows] = self.band

    def _writes_in_place(self) -> bool:
        return isinstance(self.out, np.ndarray) and self.dtype.isnative

    def _band(self, rows: tuple[slice, ...]) -> Array:
        """A chunked store gets whole bands, as it would read and write a chunk again for each tile in it."""
        if self._writes_in_place():
            return np.asarray(self.out[rows])
        shape = [len(range(size)[span]) for size, span in zip(self.out.shape, rows, strict=True)]
        return np.empty(shape, self.dtype.newbyteorder("="))


def _divide(sums: Array, totals: Array, out: Array) -> None:
    if out.dtype.kind == "f":
        np.divide(sums, totals, out=out)
    else:
        limits = np.iinfo(out.dtype)
        out[...] = np.rint(np.divide(sums, totals, dtype=np.float64)).clip(limits.min, limits.max)
