"""nodata=: the valid samples alone, with their weights brought back to a sum of 1."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize._core import native
from pyresize.ops.resizing.modes import WITHOUT_LOBES
from pyresize.ops.resizing.tapped import Tapped

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Resized


def item_of(nodata: float, dtype: DType) -> Array:
    """An array of that one item, or the error that it does not fit."""
    try:
        return np.frombuffer(checks.fill_items("resize: nodata", nodata, dtype, 1) or bytes(dtype.itemsize), dtype)
    except ValueError as error:  # it is the dtype that is wrong, and a pipeline's geometry then tries floats
        raise TypeError(str(error)) from None


def is_nodata(x: Array, nodata: float) -> Array:
    found: Array = np.isnan(x) if math.isnan(nodata) else x == item_of(nodata, x.dtype)[0]
    return found


def work_dtype_of(given: DType, result: DType) -> DType:
    return np.dtype(np.float32 if native.sums_are_single(given) and native.sums_are_single(result) else np.float64)


class Reweighed(Tapped):
    """In one pass. It sums as the library would for floats, and integers round once, ties away from zero."""

    def __init__(self, plain: Resized, modes: dict[int, str]) -> None:
        super().__init__(plain, modes, work_dtype_of(plain.source.dtype, plain.result.dtype))
        self.given, self.marker = (item_of(plain.op.nodata, form.dtype) for form in (plain.source, plain.result))

    def plan_whole(self, x: Array, out: Array) -> Plan:
        has_lobes = not WITHOUT_LOBES.issuperset([self.modes[axis.number] for axis in self.plain.axes])
        return self.taps.plan_valid_sums(x, out, float(self.given[0]), float(self.marker[0]), has_lobes)
