"""Several ops as one."""

from __future__ import annotations

from collections.abc import Sequence

from pyresize._base import layouts
from pyresize._base.dice import Dice
from pyresize._base.forms import Form
from pyresize._core.native import FusedPass
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Copied, Fused, lowered
from pyresize.ops.random import RandomOp, drawn

_NO_DICE = Dice(0)  # for ops that draw nothing


def bind_each(ops: Sequence[PlannedOp], form: Form) -> list[Bound]:
    return [step.bound for step in drawn(ops, form, None)]


def _outline(form: Form) -> object:
    """All that ops go by when they choose their axes; None where they may go by any size."""
    shape, facts = form.shape, form.facts
    if not facts.layout:
        return (facts, form.dtype, len(shape), shape[-1]) if len(shape) > 2 else None
    channel = facts.layout.find("C")
    return (facts, form.dtype, channel >= 0 and shape[channel]) if len(shape) == len(facts.layout) else None


class _Precedent:
    """An input that made one pass. Datasets bring the same outline in a new size on every call."""

    def __init__(self, ops: Sequence[PlannedOp | RandomOp], form: Form, whole: Fused) -> None:
        bounds = bind_each([op.typical if isinstance(op, RandomOp) else op for op in ops], form)
        self.outline, self.result = _outline(form), bounds[-1].result
        self.channel = layouts.channel_axis(self.result.facts.layout, len(self.result.shape))
        self.steps = [
            (op if isinstance(op, RandomOp) else None, bound)
            for op, bound in zip(ops, bounds, strict=True)
            if type(bound) is not Copied
        ]
        self.settled = whole.fused if whole.takes_any_size() and not any(random for random, _ in self.steps) else None

    def repeated(self, form: Form, dice: Dice) -> Bound | None:
        if self.settled and (same := self.settled.with_source(form.shape)):
            return Fused(form, self.result, same, takes_any_size=True)
        fused, before = FusedPass(form.shape, form.dtype), self.result
        for random, bound in self.steps:
            if (following := bound.again(fused) if random is None else random.again(bound, fused, dice)) is None:
                return None
            fused = following
        shape = fused.shape
        if self.channel >= 0 and shape[self.channel] != before.shape[self.channel]:  # a size rule has changed them
            return None
        return Fused(form, Form(shape, before.dtype, before.facts), fused)


class Binder:
    """Binds ops, drawn or plain, to one input after another."""

    def __init__(self, ops: Sequence[PlannedOp | RandomOp]) -> None:
        self._ops = ops
        self._precedent: _Precedent | None = None

    def bind(self, form: Form, dice: Dice = _NO_DICE) -> Bound:
        outline, precedent, state = _outline(form), self._precedent, dice.state
        is_alike = precedent is not None and precedent.outline == outline
        if precedent and is_alike and (bound := precedent.repeated(form, dice)):
            return bound
        dice.state = state
        bound = lowered([step.bound for step in drawn(self._ops, form, dice)])
        if outline and type(bound) is Fused and not is_alike:
            self._precedent = _Precedent(self._ops, form, bound)
        return bound


class Chain(PlannedOp):
    """Ops one after the other, in as few passes as keep their bytes."""

    ops: tuple[PlannedOp, ...]
    _binder: Binder

    def __init__(self, ops: Sequence[PlannedOp]) -> None:
        self._set(ops=tuple([each for op in ops for each in (op.ops if isinstance(op, Chain) else [op])]))
        self._derive(_name=ops[-1]._name, colours=max(op.colours for op in ops), gives_array=ops[-1].gives_array)
        self._derive(_binder=Binder(self.ops))
        if len(self.ops) == 2:
            self._derive(short_cut=self.ops[1].short_cut_after(self.ops[0]))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes are numbers, and work out all that follows from it."""
        return self._binder.bind(form)

    def __repr__(self) -> str:
        return f"fused[{', '.join(map(repr, self.ops))}]"
