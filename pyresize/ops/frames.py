"""What pads, crops and flips are, once they are bound."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, shape_of
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound, Fusible, Mapping, Part
from pyresize.ops.gradients import LinearOp, plan_sums, transposed

if TYPE_CHECKING:
    from pyresize._core.native import Plan

MODES = ("constant", "edge", "reflect", "symmetric", "wrap")  # in the order of pyresize_pad_mode


class FillingOp(LinearOp):
    """An op that may put `fill` beyond the ends of some axes."""

    fill: Any
    axes: tuple[int, ...] | None

    def _result_form(self, form: Form, shape: list[Any], layout: str | None, befores: dict[int, Any]) -> Form:
        self._check_items(form)
        facts = form.facts.with_layout(layout)
        if facts.alpha and (channel := layouts.channel_axis(layout, len(shape))) in befores:
            is_kept = befores[channel] == 0 and shape[channel] == form.shape[channel]
            facts = facts if is_kept else facts.without_alpha()
        return Form(tuple(shape), form.dtype, facts)

    def _framed(self, form: Form, shape: list[Any], layout: str | None, befores: dict[int, Any], fill: Any) -> Framed:
        framed = Framed(form, self._result_form(form, shape, layout, befores), befores)
        if type(fill) is not int or fill:
            channel = layouts.channel_axis(layout, len(shape))
            framed.fill, framed.fill_axis = checks.fill_along(f"{self._name}: fill", fill, form.dtype, shape, channel)
        return framed

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0)


def _pad_transposed(bound: Bound, mode: str, befores: dict[int, int]) -> Bound:
    before = [befores.get(axis, 0) for axis in range(len(bound.source.shape))]

    def plan(dy: Array, dx: Array) -> Plan:
        return native.pad_plan(dx, dy, MODES.index(mode), before, adds=True)

    return transposed(bound, lambda dy, dx: plan_sums(plan, dy, dx))


def _shifts(bound: Bound, befores: dict[int, int]) -> Mapping:
    return Mapping.along(len(bound.source.shape), {axis: (1, before) for axis, before in befores.items()})


class Framed(Fusible):
    """`befores` has the width of the fill before some axes, which is negative for a crop."""

    fill: bytes | None = None
    fill_axis = -1

    def __init__(self, source: Form, result: Form, befores: dict[int, Any]) -> None:
        self.source, self.result, self.befores = source, result, befores

    def onto(self, fused: native.FusedPass) -> native.FusedPass | None:
        spans = [(axis, -before, 1, self.result.shape[axis]) for axis, before in self.befores.items()]
        return fused.framed(spans, self.fill, self.fill_axis)

    def mapping(self) -> Mapping:
        return _shifts(self, self.befores)

    def transpose(self) -> Bound:
        return _pad_transposed(self, "constant", self.befores)

    def is_identity(self) -> bool:
        return self.result.shape == self.source.shape and all(before == 0 for before in self.befores.values())


class Extended(Bound):
    """Padding by the input's own samples. `widths` has a (before, after) for some axes; a negative one crops first."""

    def __init__(self, source: Form, result: Form, mode: str, widths: dict[int, tuple[int, int]]) -> None:
        self.source, self.result, self.mode, self.widths = source, result, mode, widths
        self.befores = {axis: before for axis, (before, _) in widths.items()}

    def plan(self, x: Array, out: Array) -> Plan:
        return native.pad_plan(x, out, MODES.index(self.mode), [self.befores.get(axis, 0) for axis in range(x.ndim)])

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
        return _shifts(self, self.befores)

    def transpose(self) -> Bound:
        return _pad_transposed(self, self.mode, self.befores)
