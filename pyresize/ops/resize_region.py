"""Part of a resize's result from part of its input: what fusion and chunking are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyresize._base.checks import Array, DType
from pyresize._core import native
from pyresize.ops.base import NativeOp, Shape
from pyresize.ops.normalize import Scale
from pyresize.ops.resize import Axis, Resize, trailing_items

Region = tuple[tuple[int, int], ...]  # a (start, stop) for every axis of an array


def whole(shape: Shape) -> Region:
    return tuple([(0, size) for size in shape])


def index_of(region: Region) -> tuple[Any, ...]:
    return (*[slice(*bounds) for bounds in region], ...)


def shape_of(region: Region) -> Shape:
    return tuple([stop - start for start, stop in region])


def narrowed(region: Region, axis: int, start: int, stop: int) -> Region:
    return (*region[:axis], (start, stop), *region[axis + 1 :])


def needed_range(resize: Resize, shape: Shape, dtype: DType, axis: int, start: int, stop: int) -> tuple[int, int]:
    """The samples along `axis`, of an input with this shape and dtype, that the outputs from start to stop read."""
    axes = resize._resolve(shape)
    for position, entry in enumerate(axes):
        if entry[0] == axis:
            axes[position] = (*entry[:5], start, 0)
            resized_dtype = dtype if resize.dtype is None else resize.dtype
            channels = trailing_items(axes, shape)
            return native.needed_range(resize._options, axes, channels, dtype, resized_dtype, position, stop - start)
    return start, stop


class ResizeRegion(NativeOp):
    """`resize(x)[region]` for an `x` of `shape`, with the bytes of the whole, and scaled as it is stored if asked.

    It is given the piece of `x` that begins at `origin`, which must hold the needed range of each resized axis and
    exactly the region of every other. `scale` cannot follow a resize that extrapolates or has alpha. `axes` saves
    resolving them again.
    """

    _name = "resize"

    resize: Resize
    shape: Shape
    region: Region
    origin: Sequence[int]
    scale: Scale | None
    axes: list[Axis]

    def __init__(
        self,
        resize: Resize,
        shape: Shape,
        region: Region,
        origin: Sequence[int],
        scale: Scale | None = None,
        axes: list[Axis] | None = None,
    ) -> None:
        axes = axes or resize._resolve(shape)
        self._derive(resize=resize, shape=shape, region=region, origin=origin, scale=scale, axes=axes, _key=object())

    def __reduce__(self) -> tuple[Any, ...]:
        return ResizeRegion, (self.resize, self.shape, self.region, self.origin)

    def _resized_dtype(self, dtype: DType) -> DType:
        return dtype if self.resize.dtype is None else self.resize.dtype

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return shape_of(self.region), self._resized_dtype(dtype) if self.scale is None else self.scale.dtype

    def _size_argument(self) -> str:
        return self.resize._size_argument()

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        axes = [(*axis[:5], self.region[axis[0]][0], self.origin[axis[0]]) for axis in self.axes]
        scaling, dtype = self.scale and self.scale.scaling, self._resized_dtype(x.dtype)
        return self.resize._plan_axes(axes, self.shape, scaling, dtype, x, out)
