"""The Pad and Crop ops, which differ only in how they come by their widths."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.sizes import SizeRule
from pyresize._base.spec import Spec
from pyresize._base.symbols import Symbol, call
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import NativeOp, Op, Shape

MODES = ("constant", "edge", "reflect", "symmetric", "wrap")  # in the order of pyresize_pad_mode
Widths = int | Sequence[int] | Sequence[Sequence[int]]
Pair = tuple[int, int]


def check_widths(where: str, widths: Any, least: int = -checks.MAX_LENGTH) -> tuple[Pair, ...]:
    """A (before, after) for each axis, or a single one for all, from any of numpy.pad's spellings."""

    def pair(where: str, entry: Any) -> Pair:
        values = list(entry) if checks.is_sequence(entry) else [entry]
        if len(values) not in (1, 2):
            raise ValueError(f"{where} is {widths!r}; give a number, (before, after), or such a pair for each axis")
        return checks.whole(where, values[0], least), checks.whole(where, values[-1], least)

    is_nested = checks.is_sequence(widths) and any(checks.is_sequence(entry) for entry in widths)
    return checks.each(where, widths if is_nested else [widths], pair)


class Padding(NativeOp):
    """An op that cuts or extends each end of some axes."""

    mode: str
    fill: Any
    layout: str | None
    axes: tuple[int, ...] | None

    def extents(self, shape: Shape) -> list[tuple[Any, Any]]:
        """For every axis of an input: the width before it, which is negative for a crop, and its new size."""
        raise NotImplementedError

    def _fill(self, shape: Shape, dtype: DType) -> tuple[bytes | None, int]:
        if self.mode != "constant":
            return None, -1
        axis = layouts.channel_axis(self.layout, len(shape))
        items = checks.fill_items(f"{self._name}: fill", self.fill, dtype, shape[axis] if axis >= 0 else 1)
        return items, axis if items and len(items) > dtype.itemsize else -1

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return self._result_of(self.extents(shape), shape, dtype)

    def _result_of(self, extents: list[tuple[Any, Any]], shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        self._check_input(shape, dtype)
        result = tuple([size for _, size in extents])
        self._fill(result, dtype)
        return result, dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        fill, fill_axis = self._fill(out.shape, x.dtype)
        before = [width for width, _ in self.extents(x.shape)]
        return native.pad_plan(x, out, MODES.index(self.mode), before, fill=fill, fill_axis=fill_axis)

    def _gradient_plan(self, dy: Array, dx: Array, input_dtype: DType) -> native.NativePlan:
        before = [width for width, _ in self.extents(dx.shape)]
        return native.pad_plan(dx, dy, MODES.index(self.mode), before, adds=True)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0)

    def is_identity(self, spec: Spec) -> bool:
        """Whether every input with this spec comes out unchanged."""
        self.infer(spec)
        shape = self._lifted(spec)
        return self.extents(shape) == [(0, size) for size in shape]


@public
class Pad(Padding):
    """`pyresize.pad` with its options checked once. `rank`, if given, is the only one accepted."""

    _name = "pad"
    widths: tuple[Pair, ...]
    rank: int | None

    def __init__(
        self,
        widths: Widths | Mapping[int, int | Sequence[int]],
        mode: str = "constant",
        *,
        fill: Any = 0,
        layout: str | None = None,
        axes: int | Sequence[int] | None = None,
        rank: int | None = None,
    ) -> None:
        if isinstance(widths, Mapping) and layout is None and axes is None:
            pairs: list[Any] = [entry if checks.is_sequence(entry) else [entry] for entry in widths.values()]
            axes, widths = tuple(widths), pairs
        layout, axes = layouts.check_selection("pad", layout, axes)
        self._set(
            widths=check_widths("pad: widths", widths),
            mode=checks.choice("pad: mode", mode, MODES),
            fill=checks.fill_value("pad: fill", fill),
            layout=layout,
            axes=axes,
            rank=None if rank is None else checks.count("pad: rank", rank),
        )
        named = layouts.count_named(layout, axes)
        if named and len(self.widths) not in (1, named, len(layout or "")):
            raise ValueError(f"pad: widths has {len(self.widths)} pairs, but layout or axes names {named} axes")

    def _size_argument(self) -> str:
        return f"widths={self.widths}"

    def widths_by_axis(self, shape: Shape) -> Iterable[tuple[int, Pair]]:
        """Each padded axis of an input with this shape, and its (before, after)."""
        layouts.check_rank("pad", self.rank, "pads", shape)
        axes = layouts.named_axes("pad", self.layout, self.axes, len(shape))
        if axes is None or (self.layout and len(self.widths) == len(shape)):
            axes = tuple(range(len(shape)))
        widths = self.widths * len(axes) if len(self.widths) == 1 else checks.per_axis("pad: widths", self.widths, axes)
        return zip(axes, widths, strict=True)

    def extents(self, shape: Shape) -> list[tuple[Any, Any]]:
        """For every axis of an input: the width before it, which is negative for a crop, and its new size."""
        extents = [(0, size) for size in shape]
        for axis, (before, after) in self.widths_by_axis(shape):
            extents[axis] = before, shape[axis] + (before + after)
            kept = shape[axis] + (min(before, 0) + min(after, 0))
            if isinstance(kept, int) and (extents[axis][1] if self.mode == "constant" else kept) < 0:
                raise ValueError(
                    f"pad: widths ({before}, {after}) crop more than the {shape[axis]} samples of axis {axis}"
                )
            if kept == 0 and max(before, after) > 0 and self.mode != "constant":
                raise ValueError(f"pad: mode={self.mode!r} cannot extend axis {axis}, which is empty; use 'constant'")
        return extents


@public
class Crop(Padding):
    """Cut out `size`, from the centre or from `offset`. What lies outside the input is `fill`.

    `rounding` places a centred crop when the slack is odd: "half_even" as torchvision, "floor" as transformers and
    ONNX, or "ceil". `pad_rounding` does so for the padding of an axis that is too short: with "floor" the odd sample
    goes last. The axes are chosen as in `resize`.
    """

    _name = "crop"
    mode = "constant"
    size: tuple[int, ...] | SizeRule
    offset: tuple[int, ...] | None
    rounding: str
    pad_rounding: str

    def __init__(
        self,
        size: Sequence[int] | SizeRule,
        *,
        offset: Sequence[int] | None = None,
        rounding: str = "half_even",
        pad_rounding: str = "floor",
        fill: Any = 0,
        layout: str | None = None,
        axes: int | Sequence[int] | None = None,
    ) -> None:
        layout, axes = layouts.check_selection("crop", layout, axes)
        if isinstance(size, int):
            raise TypeError(f"crop: size={size} needs an entry for each axis, such as ({size}, {size})")
        self._set(
            size=size if isinstance(size, SizeRule) else checks.each("crop: size", size, checks.count),
            offset=None if offset is None else checks.each("crop: offset", offset, checks.whole),
            rounding=checks.choice("crop: rounding", rounding, _ROUNDINGS),
            pad_rounding=checks.choice("crop: pad_rounding", pad_rounding, _ROUNDINGS),
            fill=checks.fill_value("crop: fill", fill),
            layout=layout,
            axes=axes,
        )
        counts = {layouts.count_named(layout, axes), self._entries, self.offset and len(self.offset)} - {None}
        if len(counts) > 1:
            raise ValueError(
                f"crop: size={size}, offset={offset} and layout or axes must be for the same number of axes"
            )

    @property
    def _entries(self) -> int | None:
        return self.size.axis_count if isinstance(self.size, SizeRule) else len(self.size)

    def _size_argument(self) -> str:
        return f"size={self.size}"

    def cropped_axes(self, shape: Shape) -> tuple[int, ...]:
        """The axes of an input with this shape that `size` applies to, in their order."""
        named = layouts.named_axes("crop", self.layout, self.axes, len(shape))
        return named or layouts.implied_axes("crop", self._entries or min(len(shape), 2) or 1, shape)

    def _centred_before(self, source: Any, size: Any) -> Any:
        slack = source - size
        rounding, pad_rounding = _ROUNDINGS[self.rounding], _ROUNDINGS[self.pad_rounding]
        if isinstance(slack, Symbol):
            return pad_rounding(call("max", size - source, 0) / 2) - rounding(call("max", slack, 0) / 2)
        return -rounding(slack / 2) if slack >= 0 else pad_rounding(-slack / 2)

    def extents(self, shape: Shape) -> list[tuple[Any, Any]]:
        """For every axis of an input: the width before it, which is negative for a crop, and its new size."""
        axes = self.cropped_axes(shape)
        sizes = self.size.sizes([shape[axis] for axis in axes]) if isinstance(self.size, SizeRule) else self.size
        offsets = self.offset and checks.per_axis("crop: offset", self.offset, axes)
        extents = [(0, size) for size in shape]
        for i, (axis, size) in enumerate(zip(axes, sizes, strict=True)):
            source = shape[axis]
            if offsets and isinstance(source, int) and isinstance(size, int) and not -size <= offsets[i] <= source:
                raise ValueError(f"crop: offset={self.offset} lies outside x, which has shape {shape}")
            extents[axis] = -offsets[i] if offsets else self._centred_before(source, size), size
        return extents


_ROUNDINGS: dict[str, Any] = {"half_even": round, "floor": math.floor, "ceil": math.ceil}
