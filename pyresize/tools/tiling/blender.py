"""The weighted mean of overlapping tiles. A tile hands on the sums that later ones add to, and the rest is finished."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._core import native
from pyresize.functions import resize
from pyresize.ops.argmax import ArgMax
from pyresize.ops.gradients import sum_dtype
from pyresize.tools.tiling.grid import Span, TileAxis

Position = tuple[int, ...]  # of a tile, along each axis
MOST_TOTALS = 32


def with_channels(entries: Sequence[Any], channel_axis: int, channels: Any = slice(None)) -> tuple[Any, ...]:
    """A shape or an index of the spatial axes, as one of all axes. `channel_axis` is -1 if there is none."""
    return tuple(entries) if channel_axis < 0 else (*entries[:channel_axis], channels, *entries[channel_axis:])


class Sums:
    """It takes tiles of `shape`, in C order of their positions."""

    def __init__(self, shape: tuple[int, ...], channel_axis: int, window: Array) -> None:
        self.shape, self.channel_axis, self.window = shape, channel_axis, window
        self.channels_last = channel_axis == window.ndim
        self.numbers = [number for number in range(len(shape)) if number != channel_axis]
        self.weights = self._spread(window)
        self.handed_on: dict[tuple[int, Position], Array] = {}  # by the axis, and the tile that adds it
        self.known_totals: dict[object, Array] = {}

    def _spread(self, weights: Array) -> Array:
        """For all channels, in rows like a tile's."""
        weights = weights.reshape(with_channels(weights.shape, self.channel_axis, 1))
        return weights.repeat(self.shape[-1], -1) if self.channels_last else weights

    def totals(self, spans: Sequence[Span]) -> Array:
        """The sum of the weights in a tile's finished pixels. Most tiles have the same."""
        key = tuple([(span.lags, span.finished) for span in spans])
        if key not in self.known_totals:
            totals = np.zeros([span.finished for span in spans], self.window.dtype)
            parts = [[slice(lag, lag + span.finished) for lag in span.lags] for span in spans]
            for covering in map(self.window.__getitem__, itertools.product(*parts)):
                totals[tuple(map(slice, covering.shape))] += covering
            if len(self.known_totals) == MOST_TOTALS:
                self.known_totals.clear()
            self.known_totals[key] = self._spread(totals)
        return self.known_totals[key]

    def add(self, position: Position, spans: Sequence[Span], tile: Array, totals: Array | None, out: Array) -> None:
        """`out` gets the finished pixels, divided by any `totals`."""
        earlier: list[Array | None] = [None] * len(self.shape)
        later, shape = earlier.copy(), list(self.shape)
        for axis in reversed(range(len(spans))):
            number, finished = self.numbers[axis], spans[axis].finished
            earlier[number] = rest = self.handed_on.pop((axis, position), None)
            shape[number] -= finished
            if shape[number]:
                if rest is None or rest.shape != tuple(shape):  # else its memory serves, as fresh pages are slow
                    rest = np.empty(shape, self.window.dtype)
                following = (*position[:axis], position[axis] + 1, *position[axis + 1 :])
                self.handed_on[axis, following] = later[number] = rest
            shape[number] = finished
        values = np.ascontiguousarray(tile, self.window.dtype)
        native.blend_tile(values, self.weights, earlier, later, totals, out, self.channels_last)


class Blender:
    """It takes results like `first`, in C order of their positions, and writes `out`, or an array of its own."""

    def __init__(
        self, axes: Sequence[TileAxis], channel_axis: int, window: Array, first: Array, argmax: bool, out: Any
    ) -> None:
        self.spans, self.channel_axis = [axis.spans() for axis in axes], channel_axis
        self.spare = np.empty(first.shape, sum_dtype(first.dtype))
        window, lengths = window.astype(self.spare.dtype), tuple([axis.length for axis in axes])
        if lengths != window.shape:
            window = resize(window, lengths, mode="nearest-exact", like="torch")
        self.sums = Sums(first.shape, channel_axis, np.ascontiguousarray(window))
        self.out_channel_axis, channels = -1 if argmax else channel_axis, first.shape[channel_axis]
        shape = with_channels([axis.size for axis in axes], self.out_channel_axis, channels)
        self.out = np.empty(shape, np.min_scalar_type(channels - 1) if argmax else first.dtype) if out is None else out
        self.dtype = self._checked_dtype(shape, channels if argmax else 0).newbyteorder("=")
        self.argmax = ArgMax(channel_axis, dtype=self.dtype) if argmax else None
        self.writes_in_place = isinstance(self.out, np.ndarray) and self.out.dtype.isnative
        is_padded = any(axis.size < axis.length for axis in axes)
        is_dense = not self.writes_in_place or self.out.flags.c_contiguous
        self.needs_spare = argmax or is_padded or not is_dense or self.dtype != self.spare.dtype
        self.band: Array

    def _checked_dtype(self, shape: tuple[int, ...], classes: int) -> DType:
        dtype: DType = np.dtype(self.out.dtype)
        if tuple(self.out.shape) != shape:
            raise ValueError(f"tiled: out has shape {tuple(self.out.shape)}, but the result has shape {shape}")
        if isinstance(self.out, np.ndarray) and not self.out.flags.writeable:
            raise ValueError("tiled: out is read-only; give a writable array")
        if classes and (dtype.kind not in "iu" or classes - 1 > np.iinfo(dtype).max):
            raise TypeError(f"tiled: out has dtype {dtype}, but must hold the labels of {classes} classes")
        if dtype.kind not in "iuf":
            raise TypeError(f"tiled: out has dtype {dtype}, but must hold integers or floats")
        return dtype

    def add(self, position: Position, result: Array) -> None:
        spans = [each[index] for each, index in zip(self.spans, position, strict=True)]
        if not any(position[1:]):
            self._begin_band(spans[0].placed)
        target = self.band[with_channels([slice(None), *[span.placed for span in spans[1:]]], self.out_channel_axis)]
        totals = None if self.argmax else self.sums.totals(spans)
        if self.needs_spare:
            finished = self.spare[with_channels([slice(span.finished) for span in spans], self.channel_axis)]
            self.sums.add(position, spans, result, totals, finished)
            self._store(finished[with_channels([span.kept for span in spans], self.channel_axis)], target)
        else:
            self.sums.add(position, spans, result, totals, target)
        if not self.writes_in_place and all(span.is_last for span in spans[1:]):
            self.out[self.rows] = self.band

    def _begin_band(self, rows: slice) -> None:
        """A chunked store gets whole bands, as it would read and write a chunk again for each tile in it."""
        self.rows = with_channels([rows, *[slice(None)] * (len(self.spans) - 1)], self.out_channel_axis)
        shape = [len(range(size)[span]) for size, span in zip(self.out.shape, self.rows, strict=True)]
        self.band = np.asarray(self.out)[self.rows] if self.writes_in_place else np.empty(shape, self.dtype)

    def _store(self, values: Array, target: Array) -> None:
        if self.argmax:
            self.argmax(values, out=target)
        elif target.dtype.kind == "f":
            target[...] = values
        else:
            limits = np.iinfo(target.dtype)
            target[...] = np.rint(values, dtype=np.float64).clip(limits.min, limits.max)
