"""What pads, crops and flips are, once they are bound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form, Shape
from pyresize._base.regions import Region, shape_of
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound, Fusible, Mapping, Part
from pyresize.ops.gradients import LinearOp, plan_sums, transposed

if TYPE_CHECKING:
    from pyresize._core.native import Plan

# (axis, first, step, size): index i of the result reads first + i * step of the input, or else is the fill.
Span = tuple[int, Any, int, Any]
MODES = ("constant", "edge", "reflect", "symmetric", "wrap")  # in the order of pyresize_pad_mode
MODE_CODES = {mode: code for code, mode in enumerate(MODES)}


class FramingOp(LinearOp):
    """An op that cuts, extends or reverses some axes."""

    fill: Any = 0
    axes: tuple[int, ...] | None

    def _spans(self, axes: Sequence[int], shape: Shape) -> list[Span]:
        """For these axes of an input with this shape, which is checked."""
        raise NotImplementedError

    def _result_form(self, form: Form, layout: str | None, spans: list[Span]) -> Form:
        self._check_items(form)
        shape, facts = list(form.shape), form.facts.with_layout(layout)
        for axis, first, step, size in spans:
            shape[axis] = size
            is_kept = (first, step, size) == (0, 1, form.shape[axis])
            if facts.alpha and axis == layouts.channel_axis(layout, len(shape)) and not is_kept:
                facts = facts.without_alpha()
        return Form(tuple(shape), form.dtype, facts)

    def _framed(self, form: Form, axes: Sequence[int], layout: str | None, fill: Any) -> Framed:
        spans = self._spans(axes, form.shape)
        framed = Framed(self, form, self._result_form(form, layout, spans), axes, spans)
        if type(fill) is not int or fill:
            shape, channel = framed.result.shape, layouts.channel_axis(layout, len(form.shape))
            framed.fill, framed.fill_axis = checks.fill_along(f"{self._name}: fill", fill, form.dtype, shape, channel)
        return framed

    def _linear_part(self, spec: Spec) -> Op:
        return self if self.fill == 0 else self.replace(fill=0)


def _pad_transposed(bound: Bound, mode: str, befores: dict[int, int]) -> Bound:
    before = [befores.get(axis, 0) for axis in range(len(bound.source.shape))]

    def plan(dy: Array, dx: Array) -> Plan:
        return native.pad_plan(dx, dy, MODE_CODES[mode], before, adds=True)

    return transposed(bound, lambda dy, dx: plan_sums(plan, dy, dx))


class Framed(Fusible):
    fill: bytes | None = None
    fill_axis = -1

    def __init__(self, op: FramingOp, source: Form, result: Form, axes: Sequence[int], spans: list[Span]) -> None:
        self.op, self.source, self.result, self.axes, self.spans = op, source, result, axes, spans

    @property
    def befores(self) -> dict[int, Any]:
        """The width of the fill before some axes, which is negative for a crop."""
        return {axis: 0 - first for axis, first, _, _ in self.spans}

    def onto(self, fused: native.FusedPass) -> native.FusedPass | None:
        return fused.framed(self.spans, self.fill, self.fill_axis)

    def again(self, fused: native.FusedPass) -> native.FusedPass | None:
        return fused.framed(self.op._spans(self.axes, fused.shape), self.fill, self.fill_axis)

    def mapping(self) -> Mapping:
        lines: dict[int, Any] = {axis: (step, -first if step > 0 else first + 1) for axis, first, step, _ in self.spans}
        return Mapping.along(len(self.source.shape), lines)

    def transpose(self) -> Bound:
        is_flip = any(step < 0 for _, _, step, _ in self.spans)
        return self if is_flip else _pad_transposed(self, "constant", self.befores)

    def is_identity(self) -> bool:
        return self.result.shape == self.source.shape and all(span[1:3] == (0, 1) for span in self.spans)


class Extended(Bound):
    """Padding by the input's own samples. `widths` has a (before, after) for some axes; a negative one crops first."""

    def __init__(self, source: Form, result: Form, mode: str, widths: dict[int, tuple[int, int]]) -> None:
        self.source, self.result, self.mode, self.widths = source, result, mode, widths
        self.befores = {axis: before for axis, (before, _) in widths.items()}

    def plan(self, x: Array, out: Array) -> Plan:
        return native.pad_plan(x, out, MODE_CODES[self.mode], [self.befores.get(axis, 0) for axis in range(x.ndim)])

    def _samples(self, start: int, stop: int, size: int) -> tuple[int, int]:
        """The least of `size` samples whose padding has the same items from `start` to `stop` as that of all."""
        if self.mode == "wrap":
            return (start, stop) if stop <= size else (0, size)
        if self.mode == "edge":
            return min(max(start, 0), size - 1), min(max(stop, 1), size)
        low = min(start, 2 * size - stop - 1) if stop > size else start
        high = max(stop, 1 - start) if start < 0 else stop
        return max(low, 0), min(high, size)

    def part(self, region: Region) -> Part:
        needs, made, widths = list(region), list(region), {}
        for axis, (before, after) in self.widths.items():
            first, size = max(-before, 0), self.source.shape[axis] + min(before, 0) + min(after, 0)
            origin = max(before, 0)  # where the first sample that is kept lies in the result
            if self.mode == "wrap":
                origin += (region[axis][0] - origin) // size * size
            start, stop = (edge - origin for edge in region[axis])
            low, high = self._samples(start, stop, size)
            needs[axis], widths[axis] = (first + low, first + high), (max(low - start, 0), max(stop - high, 0))
            made[axis] = origin + min(start, low), origin + max(stop, high)
        source, result = (self.source.with_shape(shape_of(tuple(each))) for each in (needs, made))
        return Part(tuple(needs), Extended(source, result, self.mode, widths).cropped(tuple(made), region))

    def mapping(self) -> Mapping:
        return Mapping.along(len(self.source.shape), {axis: (1, before) for axis, before in self.befores.items()})

    def transpose(self) -> Bound:
        return _pad_transposed(self, self.mode, self.befores)
