"""Part of a resize's result from part of its input: what fusion and chunking are made of."""

from __future__ import annotations

from collections.abc import Sequence

from pyresize._checks import Array, DType
from pyresize._core import native
from pyresize.ops.base import NativeOp, Shape
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize, trailing_items

Region = tuple[tuple[int, int], ...]  # a (start, stop) for every axis of an array


def needed_range(
    resize: Resize, shape: Shape, dtype: DType, axis: int, start: int, stop: int
) -> tuple[int, int]:
    """The samples along `axis`, of an input with this shape and dtype, that the outputs from start to stop read."""
    axes = resize._resolve(shape)
    for position, entry in enumerate(axes):
        if entry[0] == axis:
            axes[position] = (*entry[:5], start, 0)
            resized_dtype = dtype if resize.dtype is None else resize.dtype
            channels = trailing_items(axes, shape)
            return native.needed_range(
                resize._options, axes, channels, dtype, resized_dtype, position, stop - start
            )
    return start, stop


class ResizeRegion(NativeOp):
    """`resize(x)[region]` for an `x` of `shape`, with the bytes of the whole, and optionally normalised as it is stored.

    It is given the piece of `x` that begins at `origin`, which must hold the needed range of each resized axis and
    exactly the region of every other. `normalize` keeps the order of the axes: a transposed `out` changes the layout.
    It cannot follow a resize that extrapolates.
    """

    _name = "resize"

    def __init__(
        self,
        resize: Resize,
        shape: Shape,
        region: Region,
        origin: Sequence[int] | None = None,
        normalize: Normalize | None = None,
    ) -> None:
        origin = (0,) * len(shape) if origin is None else tuple(origin)
        arguments = {
            "resize": resize,
            "shape": shape,
            "region": region,
            "origin": origin,
            "normalize": normalize,
        }
        key = (resize._key, shape, region, origin, normalize and normalize._key)
        self.__dict__.update(arguments, _arguments=arguments, _key=key)

    resize: Resize
    shape: Shape
    region: Region
    origin: tuple[int, ...]
    normalize: Normalize | None

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        dtype = dtype if self.resize.dtype is None else self.resize.dtype
        shape = tuple([stop - start for start, stop in self.region])
        return shape, dtype if self.normalize is None else self.normalize.dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        whole = self.resize._resolve(self.shape)
        resized_dtype = self.resize._result_of(whole, self.shape, x.dtype)[1]
        axes = [(*axis[:5], self.region[axis[0]][0], self.origin[axis[0]]) for axis in whole]
        if self.normalize is None:
            return self.resize._plan_axes(x, out, axes, self.shape)
        scaling = self.normalize._scaling(out.shape, resized_dtype)
        return self.resize._plan_axes(x, out, axes, self.shape, scaling=scaling, resized_dtype=resized_dtype)
