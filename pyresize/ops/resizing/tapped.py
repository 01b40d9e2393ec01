"""A resize that takes a library's taps, and does something else with them than a sum."""

from __future__ import annotations

import copy
import functools
import math
from typing import TYPE_CHECKING

from pyresize._base.checks import Array, DType
from pyresize._base.regions import Region, shape_of, strips
from pyresize._core import native
from pyresize.ops.bound import Bound, Mapping, Part

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Resized

LONGEST_AXIS = 1 << 17  # a longer one goes in pieces, so that its whole table never exists


class Tapped(Bound):
    """`modes` has that of each axis of `plain`. The taps are those that the library gives floats of `work_dtype`."""

    def __init__(self, plain: Resized, modes: dict[int, str], work_dtype: DType) -> None:
        self.source, self.result = plain.source, plain.result
        self.plain, self.modes, self.work_dtype = plain, modes, work_dtype

    @functools.cached_property
    def taps(self) -> native.AxisTaps:
        axes = self.plain.changed_axes()
        options = [self.plain.op.options_for(self.modes[axis.number]) for axis in axes]
        channels = math.prod(self.source.shape[axes[-1].number + 1 :])
        return native.AxisTaps(options, axes, channels, self.work_dtype, self.plain.fill)

    def plan_whole(self, x: Array, out: Array) -> Plan:
        raise NotImplementedError

    def plan(self, x: Array, out: Array) -> Plan:
        for axis in self.plain.axes:
            length = max(x.shape[axis.number], out.shape[axis.number])
            if length > LONGEST_AXIS and out.shape[axis.number] > 1 and out.size:
                return self.plan_in_pieces(strips(out.shape, axis.number, 2 * length // LONGEST_AXIS), x, out)
        return self.plan_whole(x, out)

    def part(self, region: Region) -> Part:
        part = copy.copy(self)
        needs, part.taps = self.taps.narrowed(region)
        part.source, part.result = self.source.with_shape(shape_of(needs)), self.result.with_shape(shape_of(region))
        return Part(needs, part)

    def mapping(self) -> Mapping:
        return self.plain.mapping()
