"""The Crop and Flip ops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks, layouts
from pyresize._base.forms import Form, Shape
from pyresize._base.sizes import SizeRule
from pyresize._base.symbols import Symbol, call
from pyresize._base.value import public
from pyresize.ops.base import PlannedOp, colours_to_move
from pyresize.ops.frames import Framed, FramingOp, Span

_ROUNDINGS: dict[str, Any] = {"half_even": round, "floor": math.floor, "ceil": math.ceil}


@public
class Crop(FramingOp):
    """Cut out `size`, from the centre or from `offset`. What lies outside the input is `fill`.

    `rounding` places a centred crop when the slack is odd: "half_even" as torchvision, "floor" as transformers and
    ONNX, or "ceil". `pad_rounding` does so for the padding of an axis that is too short: with "floor" the odd sample
    goes last. The axes are chosen as in `resize`.
    """

    _name = "crop"
    size: tuple[int, ...] | SizeRule
    offset: tuple[int, ...] | None
    rounding: str
    pad_rounding: str
    _entries: int | None  # how many axes `size` is for, if it says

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
        entries = self.size.axis_count if isinstance(self.size, SizeRule) else len(self.size)
        self._derive(_entries=entries, colours=colours_to_move(self.layout, self.fill))
        counts = {layouts.count_named(layout, axes), self._entries, self.offset and len(self.offset)} - {None}
        if len(counts) > 1:
            raise ValueError(
                f"crop: size={size}, offset={offset} and layout or axes must be for the same number of axes"
            )

    @classmethod
    def unchecked(cls, size: tuple[int, ...], offset: tuple[int, ...], axes: tuple[int, ...]) -> Crop:
        """`Crop(size, offset=offset, axes=axes)` in a third of the time, for numbers that are known to be right."""
        crop = cls.__new__(cls)
        crop._set(size=size, offset=offset, rounding="half_even", pad_rounding="floor", fill=0, layout=None, axes=axes)
        crop._derive(_entries=len(size))
        return crop

    def image_axes(self, form: Form) -> Sequence[int]:
        """The axes of this input that `size` applies to."""
        return layouts.chosen_axes("crop", self.layout, self.axes, self._entries, form)[0]

    def _centred_first(self, source: Any, size: Any) -> Any:
        slack = source - size
        rounding, pad_rounding = _ROUNDINGS[self.rounding], _ROUNDINGS[self.pad_rounding]
        if type(slack) is Symbol:
            return rounding(call("max", slack, 0) / 2) - pad_rounding(call("max", size - source, 0) / 2)
        return rounding(slack / 2) if slack >= 0 else -pad_rounding(-slack / 2)

    def _spans(self, axes: Sequence[int], shape: Shape) -> list[Span]:
        sizes = self.size if isinstance(self.size, tuple) else self.size.sizes([shape[axis] for axis in axes])
        offsets, spans = self.offset and checks.per_axis("crop: offset", self.offset, axes), []
        for i, axis in enumerate(axes):
            source, size = shape[axis], sizes[i]
            if offsets and isinstance(source, int) and isinstance(size, int) and not -size <= offsets[i] <= source:
                raise ValueError(f"crop: offset={self.offset} lies outside x, which has shape {shape}")
            spans.append((axis, offsets[i] if offsets else self._centred_first(source, size), 1, size))
        return spans

    def for_labels(self, bound: Framed, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The same window."""
        offset, size = [-bound.befores.get(axis, 0) for axis in axes], [bound.result.shape[axis] for axis in axes]
        return [Crop(size, offset=offset, fill=fill, axes=list(axes.values()))]

    def bind(self, form: Form) -> Framed:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        return self._framed(form, *layouts.chosen_axes("crop", self.layout, self.axes, self._entries, form), self.fill)


@public
class Flip(FramingOp):
    """Reverse an axis: "W", "H" or "D" of an image, or the one with this number."""

    _name = "flip"
    axis: int | str

    def __init__(self, axis: int | str = "W", *, layout: str | None = None) -> None:
        self._set(
            axis=checks.choice("flip: axis", axis, tuple(layouts.SPATIAL))
            if isinstance(axis, str)
            else checks.whole("flip: axis", axis),
            layout=layouts.check_layout("flip: layout", layout),
        )
        self._derive(colours=colours_to_move(self.layout))

    def _spans(self, axes: Sequence[int], shape: Shape) -> list[Span]:
        return [(axis, shape[axis] - 1, -1, shape[axis]) for axis in axes]

    def for_labels(self, bound: Framed, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The same flip, unless it is of the channels."""
        return [Flip(axes[axis]) for axis in bound.axes if axis in axes]

    def bind(self, form: Form) -> Framed:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        rank, layout = len(form.shape), layouts.known_layout("flip", self.layout, form)
        if isinstance(self.axis, int):
            [axis] = layouts.counted_from_start("flip", (self.axis,), rank)
        else:
            count = 3 if self.axis == "D" else min(rank, 2)
            if layout is None:
                layout = layouts.SPATIAL[3 - rank :] if rank <= count else layouts.guessed_layout("flip", count, form)
            if self.axis not in layout:
                raise ValueError(f"flip: axis is {self.axis!r}, which x of shape {form.shape} does not have")
            axis = layout.index(self.axis)
        return self._framed(form, [axis], layout, 0)
