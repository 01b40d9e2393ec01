"""Several ops as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyresize._base import layouts
from pyresize._base.forms import Form
from pyresize._core.native import FusedPass
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Fused, lowered


def bind_each(ops: Sequence[PlannedOp], form: Form) -> list[Bound]:
    bounds = []
    for op in ops:
        bounds.append(op.bind(form))
        form = bounds[-1].result
    return bounds


def _outline(form: Form) -> object:
    """All that ops go by when they choose their axes; None where they may go by any size."""
    shape, layout = form.shape, form.facts.layout
    if len(shape) != len(layout) if layout else len(shape) <= 2:
        return None
    channel = layouts.channel_axis(layout, len(shape))
    return form.facts, form.dtype, len(shape), channel >= 0 and shape[channel]


class _Precedent(NamedTuple):
    """The last input that made one pass. Datasets bring the same outline in a new size on every call."""

    outline: object
    bounds: list[Bound]
    channel: int  # the result's axis

    def repeated(self, form: Form) -> Bound | None:
        fused = FusedPass(form.shape, form.dtype)
        for bound in self.bounds:
            if (following := bound.again(fused)) is None:
                return None
            fused = following
        shape, before = fused.shape, bound.result
        if self.channel >= 0 and shape[self.channel] != before.shape[self.channel]:  # a size rule has changed them
            return None
        return Fused(form, Form(shape, before.dtype, before.facts), fused)


class Chain(PlannedOp):
    """Ops one after the other, in as few passes as keep their bytes."""

    ops: tuple[PlannedOp, ...]
    _precedent: _Precedent | None = None

    def __init__(self, ops: Sequence[PlannedOp]) -> None:
        self._set(ops=tuple([each for op in ops for each in (op.ops if isinstance(op, Chain) else [op])]))
        self._derive(_name=ops[-1]._name, colours=max(op.colours for op in ops), gives_array=ops[-1].gives_array)

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes are numbers, and work out all that follows from it."""
        outline, precedent = _outline(form), self._precedent
        if precedent and precedent.outline == outline and (bound := precedent.repeated(form)):
            return bound
        bounds = bind_each(self.ops, form)
        bound = lowered(bounds)
        if outline and type(bound) is Fused:
            channel = layouts.channel_axis(bound.result.facts.layout, len(bound.result.shape))
            self._derive(_precedent=_Precedent(outline, bounds, channel))
        return bound

    def __repr__(self) -> str:
        return f"fused[{', '.join(map(repr, self.ops))}]"
