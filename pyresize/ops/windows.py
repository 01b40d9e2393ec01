"""What Patches and Fold share: where the windows lie, and the order of the axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, shape_of, whole
from pyresize._base.symbols import call
from pyresize._core import native
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Part
from pyresize.ops.gradients import plan_sums, transposed
from pyresize.ops.pad import Pair, check_widths

if TYPE_CHECKING:
    from pyresize._core.native import Plan

PADDINGS = ("valid", "same", "same_lower")
ORDERS = ("hwc", "chw", "unfold")
Ints = int | Sequence[int]


def window_arguments(name: str, stride: Any, padding: Any, dilation: Any, layout: Any, order: Any) -> dict[str, Any]:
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


def each_axis(value: int | tuple[int, ...], count: int) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,) * count


class Window(NamedTuple):
    """Along one axis of the image. The last two may be symbols."""

    axis: int
    kernel: int
    stride: int
    dilation: int
    before: Any  # the padding
    positions: Any

    @property
    def reach(self) -> int:
        return (self.kernel - 1) * self.dilation + 1


class WindowOp(PlannedOp):
    rearranges = True
    stride: int | tuple[int, ...]
    padding: str | tuple[Pair, ...]
    dilation: int | tuple[int, ...]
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

    def _placed(self, i: int, size: Any, stride: int, reach: int) -> tuple[Any, Any]:
        """The padding before spatial axis i, and the number of windows."""
        if self.padding in ("same", "same_lower"):
            count = math.ceil(size / stride)
            total = call("max", (count - 1) * stride + reach - size, 0)
            return (math.floor if self.padding == "same" else math.ceil)(total / 2), count
        before, after = (0, 0) if isinstance(self.padding, str) else self.padding[i % len(self.padding)]
        count = math.floor((size + (before + after - reach + stride)) / stride)
        return before, count if before + after + stride >= reach else call("max", count, 0)

    def _windowed(self, image: Form, layout: str, kernel: int | tuple[int, ...]) -> Windowed:
        axes, windows = layouts.spatial_axes(layout), []
        steps = zip(axes, *[each_axis(value, len(axes)) for value in (kernel, self.stride, self.dilation)], strict=True)
        for i, (axis, size, stride, dilation) in enumerate(steps):
            placed = self._placed(i, image.shape[axis], stride, (size - 1) * dilation + 1)
            windows.append(Window(axis, size, stride, dilation, *placed))
        return Windowed(image, layout, windows, self.order)


class Windowed(Bound):
    """From an image to its patches."""

    def __init__(
        self, image: Form, layout: str, windows: Sequence[Window], order: str, fill: bytes | None = None
    ) -> None:
        self.source, self.layout, self.windows, self.order, self.fill = image, layout, windows, order, fill
        self.batch, self.channel = [axis for axis, letter in enumerate(layout) if letter == "N"], layout.find("C")
        channels = image.shape[self.channel] if self.channel >= 0 else 1
        kernel, counts = [window.kernel for window in windows], [window.positions for window in windows]
        if order == "unfold":
            rest = [channels * math.prod(kernel), math.prod(counts)]
        else:
            rest = [*counts, *kernel, channels] if order == "hwc" else [*counts, channels, *kernel]
        self.result = Form((*[image.shape[axis] for axis in self.batch], *rest), image.dtype)

    def plan_between(self, image: Array, patches: Array, adds: bool = False, weights: bytes | None = None) -> Plan:
        """The core sees both arrays with their channels last. With `adds`, it runs from the patches to the image."""
        axes, kernel, stride, dilation, before, counts = zip(*self.windows, strict=True)
        image = image if self.channel >= 0 else image[..., None]
        image = image.transpose([*self.batch, *axes, self.channel])
        lead, count = len(self.batch), len(axes)
        if self.order == "unfold":
            patches = patches.reshape(*patches.shape[:lead], image.shape[-1], *kernel, *counts)
            rest = list(range(lead + 1, patches.ndim))
            patches = patches.transpose([*range(lead), *rest[count:], *rest[:count], lead])
        elif self.order == "chw":
            patches = patches.transpose([*range(lead + count), *range(lead + count + 1, patches.ndim), lead + count])
        each = len(self.fill or b"") > image.itemsize
        return native.patches_plan(
            image, patches, stride, dilation, before, adds=adds, window=weights, fill=self.fill, fill_per_channel=each
        )

    def plan(self, x: Array, out: Array) -> Plan:
        return self.plan_between(x, out)

    def at(self, batch: Region, positions: Region) -> Part:
        """The patches at these positions on each spatial axis, in this region of the batch axes."""
        needs, windows = list(whole(self.source.shape)), []
        for axis, bounds in zip(self.batch, batch, strict=True):
            needs[axis] = bounds
        for window, (start, stop) in zip(self.windows, positions, strict=True):
            low = start * window.stride - window.before
            high = low + (stop - start - 1) * window.stride + window.reach if start < stop else low
            first, last = (min(max(edge, 0), self.source.shape[window.axis]) for edge in (low, high))
            needs[window.axis] = first, last
            windows.append(window._replace(before=max(-low, 0), positions=stop - start))
        source = self.source.with_shape(shape_of(tuple(needs)))
        return Part(tuple(needs), Windowed(source, self.layout, windows, self.order, self.fill))

    def part(self, region: Region) -> Part:
        lead, count, made = len(self.batch), len(self.windows), list(whole(self.result.shape))
        made[:lead] = region[:lead]
        if self.order == "unfold":  # whole rows of patches
            others = whole(tuple([window.positions for window in self.windows[1:]]))
            row = math.prod(shape_of(others))
            positions = ((region[-1][0] // row, -(-region[-1][1] // row)), *others)
            made[-1] = positions[0][0] * row, positions[0][1] * row
        else:
            positions = made[lead : lead + count] = region[lead : lead + count]
        needs, bound = self.at(region[:lead], positions)
        return Part(needs, bound.cropped(tuple(made), region))

    def transpose(self) -> Bound:
        return transposed(self, lambda dy, dx: plan_sums(lambda dy, dx: self.plan_between(dx, dy, True), dy, dx))
