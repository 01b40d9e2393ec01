"""The Patches op, and Fold, which puts patches back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.symbols import call
from pyresize._base.value import public
from pyresize._core import native
from pyresize._inputs import as_array
from pyresize.ops.base import SUM_DTYPES, NativeOp, Op, Shape, deliver, sum_dtype
from pyresize.ops.pad import Pair, Widths, check_widths

PADDINGS = ("valid", "same", "same_lower")
ORDERS = ("hwc", "chw", "unfold")
Ints = int | Sequence[int]


def _window_arguments(name: str, stride: Any, padding: Any, dilation: Any, layout: Any, order: Any) -> dict[str, Any]:
    where = f"{name}: padding"
    return {
        "stride": checks.one_or_each(f"{name}: stride", stride, checks.count),
        "padding": checks.choice(where, padding, PADDINGS)
        if isinstance(padding, str)
        else check_widths(where, padding, 0),
        "dilation": checks.one_or_each(f"{name}: dilation", dilation, checks.count),
        "layout": layouts.check_layout(f"{name}: layout", layout),
        "order": checks.choice(f"{name}: order", order, ORDERS),
    }


class Windows(NativeOp):
    """What Patches and Fold share: where the windows lie, and the order of the axes."""

    stride: int | tuple[int, ...]
    padding: str | tuple[Pair, ...]
    dilation: int | tuple[int, ...]
    layout: str | None
    order: str
    _spatial_rank: int | None  # None if only the input can tell

    def _settle_rank(self, **given: object) -> None:
        given.update(stride=self.stride, dilation=self.dilation)
        counts = {name: len(value) for name, value in given.items() if isinstance(value, tuple)}
        if isinstance(self.padding, tuple) and len(self.padding) > 1:
            counts["padding"] = len(self.padding)
        if self.layout:
            counts["layout"] = len(layouts.spatial_axes(self.layout))
        if len(set(counts.values())) > 1 or max(counts.values(), default=1) > 3:
            said = ", ".join(f"{name} is for {count}" for name, count in counts.items())
            raise ValueError(f"{self._name}: the arguments must agree on 1 to 3 spatial axes, but {said}")
        self._derive(_spatial_rank=next(iter(counts.values()), None))

    def image_axes(self, rank: int) -> tuple[list[int], list[int], int]:
        """The batch axes, the spatial axes and the channel axis (-1 if there is none) of an image of this rank."""
        if self.layout:
            spatial = layouts.named_axes(self._name, self.layout, None, rank) or ()
            return (
                [axis for axis in range(rank) if self.layout[axis] == "N"],
                list(spatial),
                self.layout.find("C"),
            )
        count = self._spatial_rank or (1 if rank == 1 else 2)
        if rank < count:
            raise ValueError(f"{self._name}: kernel is for {count} axes, but x has only {rank}")
        batch = max(rank - count - 1, 0)
        return list(range(batch)), list(range(batch, batch + count)), rank - 1 if rank > count else -1

    def _each(self, value: int | tuple[int, ...], count: int) -> tuple[int, ...]:
        return value if isinstance(value, tuple) else (value,) * count

    def grid(self, sizes: Sequence[Any], kernel: Sequence[int]) -> list[tuple[Any, Any]]:
        """For each spatial axis: the padding before it, and the number of patches."""
        count = len(sizes)
        grid = []
        for i, (size, stride) in enumerate(zip(sizes, self._each(self.stride, count), strict=True)):
            reach = (kernel[i] - 1) * self._each(self.dilation, count)[i] + 1
            if self.padding in ("same", "same_lower"):
                patches = math.ceil(size / stride)
                total = call("max", (patches - 1) * stride + reach - size, 0)
                grid.append(((math.floor if self.padding == "same" else math.ceil)(total / 2), patches))
            else:
                before, after = (0, 0) if isinstance(self.padding, str) else self.padding[i % len(self.padding)]
                patches = math.floor((size + (before + after - reach + stride)) / stride)
                grid.append((before, patches if before + after + stride >= reach else call("max", patches, 0)))
        return grid

    def _patches_shape(self, image: Shape, kernel: int | tuple[int, ...]) -> Shape:
        batch, spatial, channel = self.image_axes(len(image))
        kernel = self._each(kernel, len(spatial))
        channels = image[channel] if channel >= 0 else 1
        counts = [count for _, count in self.grid([image[axis] for axis in spatial], kernel)]
        leading = [image[axis] for axis in batch]
        if self.order == "unfold":
            return (*leading, channels * math.prod(kernel), math.prod(counts))
        return (*leading, *counts, *kernel, channels) if self.order == "hwc" else (*leading, *counts, channels, *kernel)

    def _plan_between(
        self, image: Array, patches: Array, kernel: int | tuple[int, ...], **rest: Any
    ) -> native.NativePlan:
        """The core sees both arrays with their channels last."""
        batch, spatial, channel = self.image_axes(image.ndim)
        image = (
            image.transpose([*batch, *spatial, channel])
            if channel >= 0
            else image.transpose([*batch, *spatial])[..., None]
        )
        lead, count = len(batch), len(spatial)
        kernel = self._each(kernel, count)
        before, counts = zip(*self.grid(image.shape[lead:-1], kernel), strict=True)
        leading = list(range(lead))
        if self.order == "unfold":
            patches = patches.reshape(*patches.shape[:lead], image.shape[-1], *kernel, *counts)
            rest_axes = list(range(lead + 1, patches.ndim))
            patches = patches.transpose([*leading, *rest_axes[count:], *rest_axes[:count], lead])
        elif self.order == "chw":
            patches = patches.transpose([*range(lead + count), *range(lead + count + 1, patches.ndim), lead + count])
        stride, dilation = self._each(self.stride, count), self._each(self.dilation, count)
        return native.patches_plan(image, patches, stride, dilation, before, **rest)


@public
class Patches(Windows):
    """`pyresize.patches` with its options checked once."""

    _name = "patches"
    kernel: int | tuple[int, ...]
    fill: Any

    def __init__(
        self,
        kernel: Ints,
        stride: Ints = 1,
        *,
        padding: str | Widths = "valid",
        dilation: Ints = 1,
        fill: Any = 0,
        layout: str | None = None,
        order: str = "hwc",
    ) -> None:
        self._set(
            kernel=checks.one_or_each("patches: kernel", kernel, checks.count),
            **_window_arguments("patches", stride, padding, dilation, layout, order),
            fill=checks.fill_value("patches: fill", fill),
        )
        self._settle_rank(kernel=self.kernel)

    def _size_argument(self) -> str:
        return f"kernel={self.kernel} with stride={self.stride} and padding={self.padding!r}"

    def _fill(self, shape: Shape, dtype: DType) -> bytes | None:
        channel = self.image_axes(len(shape))[2]
        return checks.fill_items("patches: fill", self.fill, dtype, shape[channel] if channel >= 0 else 1)

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        self._check_input(shape, dtype)
        self._fill(shape, dtype)
        return self._patches_shape(shape, self.kernel), dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        fill = self._fill(x.shape, x.dtype)
        return self._plan_between(x, out, self.kernel, fill=fill, fill_per_channel=len(fill or b"") > x.itemsize)

    def _gradient_plan(self, dy: Array, dx: Array, input_dtype: DType) -> native.NativePlan:
        return self._plan_between(dx, dy, self.kernel, adds=True)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0)


@public
class Fold(Windows):
    """`pyresize.fold` with its options checked once."""

    _name = "fold"
    size: tuple[int, ...]
    reduce: str | Array
    kernel: int | tuple[int, ...] | None

    def __init__(
        self,
        size: Ints,
        stride: Ints = 1,
        *,
        padding: str | Widths = "valid",
        dilation: Ints = 1,
        reduce: Any = "sum",
        layout: str | None = None,
        order: str = "hwc",
        kernel: Ints | None = None,
    ) -> None:
        size = checks.each("fold: size", size if checks.is_sequence(size) else [size], checks.count)
        self._set(
            size=size,
            **_window_arguments("fold", stride, padding, dilation, layout, order),
            reduce=checks.choice("fold: reduce", reduce, ("sum", "mean"))
            if isinstance(reduce, str)
            else _window(reduce),
            kernel=None if kernel is None else checks.one_or_each("fold: kernel", kernel, checks.count),
        )
        self._settle_rank(size=size, kernel=self.kernel)
        if order == "unfold" and kernel is None and isinstance(self.reduce, str):
            raise ValueError("fold: order='unfold' hides the kernel's size, so give kernel")

    def _size_argument(self) -> str:
        return f"size={self.size}"

    def _kernel_of(self, shape: Shape) -> tuple[int, ...]:
        count = len(self.size)
        if self.kernel is not None:
            return self._each(self.kernel, count)
        if self.order == "unfold":
            return np.shape(self.reduce)
        kernel = shape[-count - 1 : -1] if self.order == "hwc" else shape[-count:]
        if not all(isinstance(size, int) and size > 0 for size in kernel):
            raise ValueError(f"fold: patches of shape {shape} have no known, non-empty kernel")
        return kernel

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        if not checks.is_numeric(dtype):
            raise TypeError(f"fold: patches has dtype {dtype}, but must be {checks.NUMERIC_NAMES}")
        count = len(self.size)
        lead = len(shape) - (2 if self.order == "unfold" else 2 * count + 1)
        layout = self.layout or "N" * lead + "DHW"[-count:] + "C"
        if lead != layout.count("N"):
            raise ValueError(
                f"fold: patches has shape {shape}, which does not suit size={self.size}, order={self.order!r} "
                f"and layout={self.layout!r}"
            )
        kernel = self._kernel_of(shape)
        if not isinstance(self.reduce, str) and self.reduce.shape != kernel:
            raise ValueError(f"fold: reduce is a window of shape {self.reduce.shape}, but the kernel is {kernel}")
        if self.order == "unfold":
            channels = math.floor(shape[lead] / math.prod(kernel))
        else:
            channels = shape[-1 if self.order == "hwc" else lead + count]
        batch, sizes = iter(shape), iter(self.size)
        image = tuple([channels if letter == "C" else next(batch if letter == "N" else sizes) for letter in layout])
        expected = self._patches_shape(image, kernel)
        if not shapes_match(shape, expected):
            raise ValueError(f"fold: patches has shape {shape}, but {self._size_argument()} has patches of {expected}")
        self._check_input(image, dtype)
        return image, dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        window = None if isinstance(self.reduce, str) else self.reduce.astype(x.dtype).tobytes()
        return self._plan_between(out, x, self._kernel_of(x.shape), adds=True, window=window)

    def _divide_by_coverage(self, image: Array, kernel: tuple[int, ...], threads: int | None) -> None:
        """Between its first and last rows the total weight repeats, so a shorter image's stands for it."""
        spatial = self.image_axes(image.ndim)[1]
        stride, dilation = (self._each(value, len(spatial))[0] for value in (self.stride, self.dilation))
        margin = kernel[0] * dilation + stride
        band = math.ceil(_BAND_ITEMS / math.prod(self.size[1:]) / stride) * stride
        skipped = max(self.size[0] - 2 * margin - band, 0) // stride * stride
        op = _resized_folds.get((self, (self.size[0] - skipped, *self.size[1:]))) if skipped else self
        plane = tuple([op.size[spatial.index(axis)] if axis in spatial else 1 for axis in range(image.ndim)])
        ones = np.broadcast_to(image.dtype.type(1), op._patches_shape(plane, kernel))
        coverage = native.execute(op, ones, None, threads).swapaxes(0, spatial[0])
        coverage[coverage == 0] = 1
        rows = image.swapaxes(0, spatial[0])
        rows[:margin] /= coverage[:margin]
        for start in range(margin, margin + skipped, band):
            count = min(band, margin + skipped - start)
            rows[start : start + count] /= coverage[margin : margin + count]
        rows[margin + skipped :] /= coverage[margin:]

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """Fold the patches `x`. `out`, if given, is written and returned."""
        patches = as_array(x, "fold: patches")
        dtype = patches.dtype
        is_sum = isinstance(self.reduce, str) and self.reduce == "sum"
        if (is_sum and dtype in SUM_DTYPES) or not checks.is_numeric(dtype):
            return native.execute(self, patches, out, threads)
        sums = patches.astype(sum_dtype(dtype), copy=False)
        image = native.execute(self, sums, out if sums is patches else None, threads)
        if not is_sum:
            self._divide_by_coverage(image, self._kernel_of(patches.shape), threads)
        return image if sums is patches else deliver(self, image, dtype, out)

    def grad(self, spec: Spec) -> Op:
        """The patches of the result's gradient. Only a sum has one."""
        if not isinstance(self.reduce, str) or self.reduce != "sum":
            raise ValueError("fold: only reduce='sum' has a gradient; divide by the coverage in a step of its own")
        self.infer(spec)
        kernel = self._kernel_of(self._lifted(spec))
        return Patches(
            kernel,
            self.stride,
            padding=self.padding,
            dilation=self.dilation,
            layout=self.layout,
            order=self.order,
        )


_BAND_ITEMS = 1 << 16
_resized_folds: native.OpCache[Fold] = native.OpCache(lambda op, size: op.replace(size=size))


def _window(window: Any) -> Array:
    array = np.array(window)
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3 or not np.isfinite(array).all():
        raise ValueError(f"fold: reduce must be 'sum', 'mean' or finite weights in the kernel's shape, not {window!r}")
    array = array.astype(np.float64)
    array.flags.writeable = False
    return array
