"""Neighbouring ops as one pass. Each op is asked for just the region of its result that the next one keeps.

A region's work is planned once for each input shape, as a closure. It goes straight into the result wherever the core
can do that; elsewhere it goes through strips that stay in the cache.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array, DType
from pyresize._core import native
from pyresize.functions import pad
from pyresize.ops.base import Op, Shape
from pyresize.ops.identity import Identity
from pyresize.ops.normalize import Normalize, Scale
from pyresize.ops.pad import Padding
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize
from pyresize.ops.resize_region import Region, ResizeRegion, index_of, narrowed, needed_range, shape_of, whole

STRIP_BYTES = 1 << 20
Write = Callable[[Array, Array, Any], object]  # takes the pass's input, the region's memory, and threads
Read = Callable[[Array, Any], Array]


def can_follow(earlier: Op, later: Op) -> bool:
    return isinstance(earlier, Resize | Padding | Normalize) and isinstance(
        later, Resize | Padding | Normalize | Patches
    )


def _in_parts(parts: Sequence[tuple[Any, Write]]) -> Write:
    """Each part writes `out[index]`."""

    def write(x: Array, out: Array, threads: Any) -> None:
        for index, write_part in parts:
            write_part(x, out[index], threads)

    return write


class Scaled(NamedTuple):
    """A normalisation that is still to be applied, with `axis` holding its channels, or -1."""

    op: Normalize
    axis: int

    def of(self, region: Region) -> Scale:
        return Scale(self.op, self.axis, *(region[self.axis] if self.axis >= 0 else (0, 1)))


class Source:
    """The pass's input, and the base of the results of its ops."""

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.shape, self.dtype = shape, dtype

    def view(self, region: Region) -> tuple[Any, ...] | None:
        """The index into the pass's input that gives this region, if there is one."""
        return index_of(region)

    def reader(self, region: Region) -> Read:
        index = self.view(region)
        if index is not None:
            return lambda x, threads: x[index]
        shape, dtype, write = shape_of(region), self.dtype, self.writer(region, None)

        def read(x: Array, threads: Any) -> Array:
            strip = np.empty(shape, dtype)
            write(x, strip, threads)
            return strip

        return read

    def strips(self, region: Region, needed: Region, axis: int, least: int = 4) -> Iterator[tuple[int, int]]:
        """Ranges of `region` along an axis, if what it reads here, `needed`, must be made and is large."""
        start, stop = region[axis]
        size = 0 if self.view(needed) is not None else math.prod(shape_of(needed)) * self.dtype.itemsize
        rows = max((stop - start) * STRIP_BYTES // max(size, 1), least)
        return ((first, min(first + rows, stop)) for first in range(start, stop, rows))

    def writer(self, region: Region, scaled: Scaled | None) -> Write:
        return self.through_strips(region, scaled)

    def through_strips(self, region: Region, scaled: Scaled | None) -> Write:
        """Reads the region, and copies or normalises it."""
        axis = -1 if scaled is None else scaled.axis
        finish = scaled.of(region) if scaled else None
        longest = max(range(len(region)), key=lambda i: (i != axis, shape_of(region)[i] > 16, -i))
        ranges = self.strips(region, region, longest) if longest != axis else [region[axis]]
        origin = region[longest][0]

        def part(start: int, stop: int) -> tuple[Any, Write]:
            read = self.reader(narrowed(region, longest, start, stop))
            index = (*[slice(None)] * longest, slice(start - origin, stop - origin))
            if finish is None:
                return index, lambda x, out, threads: pad(read(x, threads), 0, out=out, threads=threads)
            return index, lambda x, out, threads: native.execute(finish, read(x, threads), out, threads)

        return _in_parts([part(*bounds) for bounds in ranges])


class Resized(Source):
    def __init__(self, op: Resize, source: Source) -> None:
        self.op, self.source, self.axes = op, source, op._resolve(source.shape)
        self.shape, self.dtype = op._result_of(self.axes, source.shape, source.dtype)

    def view(self, region: Region) -> None:
        return None

    def writer(self, region: Region, scaled: Scaled | None) -> Write:
        op, source = self.op, self.source
        resized = [axis[0] for axis in self.axes]
        uses_channels = op._uses_channels
        if scaled and (uses_channels or scaled.axis in resized):
            return self.through_strips(region, scaled)
        channel = layouts.channel_axis(op.layout, len(region))
        if uses_channels and channel not in resized and region[channel] != (0, self.shape[channel]):
            read = self.reader(narrowed(region, channel, 0, self.shape[channel]))
            kept = (*[slice(None)] * channel, slice(*region[channel]))
            return lambda x, out, threads: np.copyto(out, read(x, threads)[kept])

        needed = list(region)
        for axis in resized:
            needed[axis] = 0, source.shape[axis]
        if type(source) is Source or source.view(tuple(needed)) is not None:
            return self._part(region, tuple(needed), scaled)
        first = min(resized)
        parts = []
        for start, stop in source.strips(region, self._needed(region), first):
            strip = narrowed(region, first, start, stop)
            index = (*[slice(None)] * first, slice(start - region[first][0], stop - region[first][0]))
            parts.append((index, self._part(strip, self._needed(strip), scaled)))
        return _in_parts(parts)

    def _needed(self, region: Region) -> Region:
        shape, dtype = self.source.shape, self.source.dtype
        return tuple([needed_range(self.op, shape, dtype, axis, *bounds) for axis, bounds in enumerate(region)])

    def _part(self, region: Region, needed: Region, scaled: Scaled | None) -> Write:
        normalize = scaled and scaled.of(region)
        origin = [start for start, _ in needed]
        op = ResizeRegion(self.op, self.source.shape, region, origin, normalize, self.axes)
        if type(self.source) is Source and needed == whole(self.source.shape):
            return lambda x, out, threads: native.execute(op, x, out, threads)
        read = self.source.reader(needed)
        return lambda x, out, threads: native.execute(op, read(x, threads), out, threads)


class Run(NamedTuple):
    """Outputs from `start` to `stop` that are the fill, or source samples from `first` on, by `step`."""

    start: int
    stop: int
    first: int | None
    step: int


class Padded(Source):
    def __init__(self, op: Padding, source: Source) -> None:
        self.op, self.source, self.extents = op, source, op.extents(source.shape)
        self.shape, self.dtype = op._result_of(self.extents, source.shape, source.dtype)

    def _inner(self, region: Region) -> Region | None:
        """The source's region, if this one has no padding."""
        inner = []
        for (start, stop), (before, _), size in zip(region, self.extents, self.source.shape, strict=True):
            if start < before or stop - before > size:
                return None
            inner.append((start - before, stop - before))
        return tuple(inner)

    def view(self, region: Region) -> tuple[Any, ...] | None:
        inner = self._inner(region)
        return None if inner is None else self.source.view(inner)

    def _runs(self, axis: int, start: int, stop: int) -> list[Run]:
        before, size = self.extents[axis]
        low, high = (
            max(-before, 0),
            min(self.source.shape[axis], size - before),
        )  # a negative width crops first
        if self.op.mode == "constant":
            first, last = (min(max(edge + before, start), stop) for edge in (low, max(high, low)))
            runs = [Run(start, first, None, 0), Run(first, last, first - before, 1), Run(last, stop, None, 0)]
            return [run for run in runs if run.start < run.stop]
        widths = low + before, size - high - before
        samples = pad(np.arange(low, high), widths, self.op.mode)[start:stop].tolist()
        runs = []
        for offset, sample in enumerate(samples):
            step = sample - samples[offset - 1]
            if runs and abs(step) <= 1 and (runs[-1].stop - runs[-1].start == 1 or step == runs[-1].step):
                runs[-1] = runs[-1]._replace(stop=start + offset + 1, step=step)
            else:
                runs.append(Run(start + offset, start + offset + 1, sample, 1))
        return runs

    def _fill(self, region: Region, scaled: Scaled | None) -> Write:
        items, axis = self.op._fill(self.shape, self.dtype)
        values = np.zeros(1, self.dtype) if items is None else np.frombuffer(items, self.dtype)
        values = values.reshape([-1 if i == axis else 1 for i in range(len(region))])
        if axis >= 0:
            values = values[(*[slice(None)] * axis, slice(*region[axis]))]
        if scaled:
            varying = [size if i in (axis, scaled.axis) else 1 for i, size in enumerate(shape_of(region))]
            values = scaled.of(region)(np.broadcast_to(values, varying))
        filler = np.broadcast_to(values, shape_of(region))
        return lambda x, out, threads: pad(filler, 0, out=out, threads=threads)

    def _piece(self, runs: Sequence[Run], scaled: Scaled | None) -> Write:
        sources = []
        for start, stop, first, step in runs:
            if first is None:
                return self._fill(tuple([run[:2] for run in runs]), scaled)
            last = first + (stop - start - 1) * step
            sources.append((min(first, last), max(first, last) + 1))
        write = self.source.writer(tuple(sources), scaled)
        made = tuple([slice(None, None, run.step) if run.step else slice(1) for run in runs])

        def write_piece(x: Array, out: Array, threads: Any) -> None:
            write(x, out[made], threads)
            if not all(run.step for run in runs):
                out[...] = out[tuple([slice(None if run.step else 1) for run in runs])].copy()

        return write_piece

    def writer(self, region: Region, scaled: Scaled | None) -> Write:
        if scaled and scaled.axis >= 0 and self.extents[scaled.axis] != (0, self.source.shape[scaled.axis]):
            return self.through_strips(region, scaled)
        inner = self._inner(region)
        if inner is not None:
            return self.source.writer(inner, scaled)
        runs = [self._runs(axis, *bounds) for axis, bounds in enumerate(region)]
        if math.prod(map(len, runs)) > 125:  # padding many times wider than its axis
            read, kept = self.source.reader(whole(self.source.shape)), index_of(region)
            finish = scaled.of(region) if scaled else Identity()
            return lambda x, out, threads: finish(self.op(read(x, threads))[kept], out=out, threads=threads)
        parts = []
        for piece in itertools.product(*runs):
            index = [slice(run.start - start, run.stop - start) for run, (start, _) in zip(piece, region, strict=True)]
            parts.append((tuple(index), self._piece(piece, scaled)))
        return _in_parts(parts)


class Normalized(Source):
    def __init__(self, op: Normalize, source: Source) -> None:
        self.op, self.source = op, source
        self.shape, self.dtype = op._result(source.shape, source.dtype)

    def view(self, region: Region) -> None:
        return None

    def writer(self, region: Region, scaled: Scaled | None) -> Write:
        if scaled:
            return self.through_strips(region, scaled)
        op, source = self.op, self.source
        axes = op.result_axes(len(source.shape))
        order = [axes.index(axis) for axis in range(len(source.shape))]
        channel = op._scaling(source.shape, source.dtype)[0]
        write = source.writer(tuple([region[axis] for axis in order]), Scaled(op, channel))
        if None in axes:
            return lambda x, out, threads: write(x, op.in_input_order(out, len(order)), threads)
        return lambda x, out, threads: write(x, out.transpose(order), threads)


def _patches_writer(op: Patches, source: Source) -> Write:
    batch, spatial, _ = op.image_axes(len(source.shape))
    kernel, stride, dilation = (op._each(value, len(spatial)) for value in (op.kernel, op.stride, op.dilation))
    grid = op.grid([source.shape[axis] for axis in spatial], kernel)

    def needed_by(rows: tuple[int, int]) -> tuple[Region, list[tuple[int, int]]]:
        needed, widths = list(whole(source.shape)), []
        for i, (axis, (before, count)) in enumerate(zip(spatial, grid, strict=True)):
            start, stop = (0, count) if i else rows
            low = start * stride[i] - before
            high = (stop - 1) * stride[i] + (kernel[i] - 1) * dilation[i] + 1 - before
            first, last = (min(max(edge, 0), source.shape[axis]) for edge in (low, high))
            lead = min(max(-low, 0), high - low)
            needed[axis] = first, last
            widths.append((lead, high - low - lead - (last - first)))
        return tuple(needed), widths

    def part(start: int, stop: int) -> tuple[Any, Write]:
        needed, widths = needed_by((start, stop))
        read, strip = source.reader(needed), op.replace(padding=widths)
        index: Any = (*[slice(None)] * len(batch), slice(start, stop))
        if op.order == "unfold":
            row = math.prod([count for _, count in grid[1:]])
            index = ..., slice(start * row, stop * row)
        return index, lambda x, out, threads: native.execute(strip, read(x, threads), out, threads)

    rows = 0, grid[0][1]
    return _in_parts([part(*bounds) for bounds in source.strips((rows,), needed_by(rows)[0], 0, 1)])


class Program(NamedTuple):
    shape: Shape
    dtype: DType
    write: Write


def plan(ops: Sequence[Op], shape: Shape, dtype: DType) -> Program:
    """For an input of this shape and dtype, on which the ops are checked."""
    result = Source(shape, dtype)
    empty = 0 in shape
    for op in ops:
        if isinstance(op, Patches):
            shape, dtype = op._result(result.shape, result.dtype)
            break
        kind: Any = Resized if isinstance(op, Resize) else Padded if isinstance(op, Padding) else Normalized
        result = kind(op, result)
        shape, dtype = result.shape, result.dtype
        empty |= 0 in shape
    if len(ops) == 1 or empty or 0 in shape or not result.shape:

        def one_by_one(x: Array, out: Array, threads: Any) -> None:
            for op in ops[:-1]:
                x = op(x, threads=threads)
            ops[-1](x, out=out, threads=threads)

        return Program(shape, dtype, one_by_one)
    if isinstance(ops[-1], Patches):
        return Program(shape, dtype, _patches_writer(ops[-1], result))
    return Program(shape, dtype, result.writer(whole(shape), None))
