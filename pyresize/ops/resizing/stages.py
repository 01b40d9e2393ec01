"""A resize in several passes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from pyresize._base.forms import Form
from pyresize.ops.bound import Bound, Mapping, Passes
from pyresize.ops.gradients import sum_dtype

if TYPE_CHECKING:
    from pyresize.ops.resize import Axis, Resized


class Staged(Passes):
    """Each stage resizes axes of its own."""

    def __init__(self, stages: Sequence[Bound]) -> None:
        super().__init__(stages)
        self.stages = stages

    def mapping(self) -> Mapping:
        whole = Mapping.along(len(self.source.shape), {})
        for stage in self.stages:
            mapping = stage.mapping()
            assert mapping
            whole = Mapping(mapping.matrix @ whole.matrix, whole.axes)
        return whole

    def transpose(self) -> Bound:
        """A gradient has one dtype throughout, whatever lay between the forward passes."""
        dtype, stages = self.source.dtype, cast("list[Resized]", self.bounds[::-1])
        return Passes([each.varied(Form(each.source.shape, dtype), each.axes, dtype).transpose() for each in stages])

    def is_identity(self) -> bool:
        return self.source.spec == self.result.spec and all(stage.is_identity() for stage in self.stages)


def _growth(axes: Sequence[Axis]) -> float:
    known = [axis for axis in axes if type(axis.source_size) is type(axis.size) is int]
    return float(math.prod([axis.size / axis.source_size for axis in known]))


def _by_mode(axes: Sequence[Axis], modes: dict[int, str]) -> list[tuple[str, list[Axis]]]:
    """Those that shrink most come first."""
    names = dict.fromkeys([modes[axis.number] for axis in axes])
    groups = [(name, [axis for axis in axes if modes[axis.number] == name]) for name in names]
    return sorted(groups, key=lambda group: _growth(group[1]))


def mode_by_mode(plain: Resized, modes: dict[int, str]) -> Bound:
    """One pass for each mode, with floats between them, so that integers round once."""
    if all(modes[number] == plain.op.mode for number in plain.numbers):
        return plain
    form, stages = plain.source, []
    between = np.promote_types(sum_dtype(form.dtype), sum_dtype(plain.result.dtype))
    groups = _by_mode(plain.axes, modes)
    for position, (mode, axes) in enumerate(groups, 1):
        stages.append(plain.varied(form, axes, plain.result.dtype if position == len(groups) else between, mode=mode))
        form = stages[-1].result
    return stages[0] if len(stages) == 1 else Staged(stages)


def slice_by_slice(
    plain: Resized, modes: dict[int, str], picked: Sequence[Axis], resize_slices: Callable[[Form], Bound]
) -> Bound:
    """The `picked` axes only choose slices, so they go first if that leaves fewer to resize, and else last."""
    stages: list[Bound] = []
    groups, form = _by_mode(picked, modes), plain.source
    early = [group for group in groups if _growth(group[1]) <= 1]
    for group in (*early, None, *groups[len(early) :]):
        if group is None:
            stages.append(resize_slices(form))
        else:
            stages.append(plain.varied(form, group[1], form.dtype, mode=group[0], antialias=False))
        form = stages[-1].result
    return Staged(stages)
