"""The Pad op, which cuts or extends each end of some axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyresize._base import checks, layouts
from pyresize._base.forms import Form, Shape
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import PlannedOp, colours_to_move
from pyresize.ops.frames import MODE_CODES, MODES, Extended, Framed, FramingOp, Span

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


@public
class Pad(FramingOp):
    """`pyresize.pad` with its options checked once. `rank`, if given, is the only one accepted."""

    _name = "pad"
    widths: tuple[Pair, ...]
    mode: str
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
        self._derive(colours=colours_to_move(self.layout, self.fill))
        named = layouts.count_named(layout, axes)
        if named and len(self.widths) not in (1, named, len(layout or "")):
            raise ValueError(f"pad: widths has {len(self.widths)} pairs, but layout or axes names {named} axes")
        if axes is None and rank is None and type(self.fill) is int and self.fill == 0:
            self._derive(short_cut=native.pad_cut(MODE_CODES, self.widths, self.mode, layout))

    def _chosen_axes(self, form: Form) -> tuple[Sequence[int], str | None]:
        """All, as in numpy.pad, unless the input is known to be an image."""
        rank, layout = len(form.shape), layouts.known_layout("pad", self.layout, form)
        if self.axes:
            return layouts.counted_from_start("pad", self.axes, rank), layout
        if len(self.widths) == rank or self.widths == ((0, 0),):
            return range(rank), layout
        if layout is None and form.facts.is_image and rank > 2:
            layout = layouts.guessed_layout("pad", max(len(self.widths), 2), form)
        return layouts.spatial_axes(layout) if layout else range(rank), layout

    def _widths(self, axes: Sequence[int]) -> dict[int, Pair]:
        widths = self.widths * len(axes) if len(self.widths) == 1 else checks.per_axis("pad: widths", self.widths, axes)
        return dict(zip(axes, widths, strict=True))

    def _spans(self, axes: Sequence[int], shape: Shape) -> list[Span]:
        spans = []
        for axis, (before, after) in self._widths(axes).items():
            size = shape[axis]
            kept, padded = size + (min(before, 0) + min(after, 0)), size + (before + after)
            if isinstance(size, int) and (padded if self.mode == "constant" else kept) < 0:
                raise ValueError(f"pad: widths ({before}, {after}) crop more than the {size} samples of axis {axis}")
            if kept == 0 and max(before, after) > 0 and self.mode != "constant":
                raise ValueError(f"pad: mode={self.mode!r} cannot extend axis {axis}, which is empty; use 'constant'")
            spans.append((axis, -before, 1, padded))
        return spans

    def for_labels(self, bound: Framed | Extended, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The same widths."""
        widths = self._widths(self._chosen_axes(bound.source)[0])
        return [Pad([widths.get(axis, (0, 0)) for axis in axes], self.mode, fill=fill, axes=list(axes.values()))]

    def bind(self, form: Form) -> Framed | Extended:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        layouts.check_rank("pad", self.rank, "pads", form.shape)
        axes, layout = self._chosen_axes(form)
        if self.mode == "constant" or max(map(max, self.widths)) <= 0:
            return self._framed(form, axes, layout, self.fill if self.mode == "constant" else 0)
        return Extended(
            form, self._result_form(form, layout, self._spans(axes, form.shape)), self.mode, self._widths(axes)
        )
