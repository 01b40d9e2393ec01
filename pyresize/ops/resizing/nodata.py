"""nodata=: the valid samples alone, with their weights brought back to a sum of 1."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize.ops.resizing.modes import WITHOUT_LOBES
from pyresize.ops.resizing.tapped import Tapped

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Resized

ANY_WEIGHT = 1e-12  # above what rounding leaves of a weight of 0
# With negative lobes, a small sum of weights would amplify the samples without bound. An edge can put it on 0.5.
HALF_THE_WEIGHT = 0.5 - 1e-6
# A mean of integers that is a true tie comes out within this factor of it, and few others do.
TIE_NUDGES = {4: 1 + 1e-6, 8: 1 + 1e-14}


def item_of(nodata: float, dtype: DType) -> Array:
    """An array of that one item, or the error that it does not fit."""
    try:
        return np.frombuffer(checks.fill_items("resize: nodata", nodata, dtype, 1) or bytes(dtype.itemsize), dtype)
    except ValueError as error:  # it is the dtype that is wrong, and a pipeline's geometry then tries floats
        raise TypeError(str(error)) from None


def is_nodata(x: Array, nodata: float) -> Array:
    found: Array = np.isnan(x) if math.isnan(nodata) else x == item_of(nodata, x.dtype)[0]
    return found


def work_dtype_of(*dtypes: DType) -> DType:
    """float32 sums could not tell a tie of 16-bit integers from its neighbours."""
    is_single = all(dtype.itemsize <= (1 if dtype.kind in "biu" else 4) for dtype in dtypes)
    return np.dtype(np.float32 if is_single else np.float64)


def _collision(marker: Array, work: DType) -> tuple[Any, Any, Any]:
    """The range of results that would be stored as the marker, and the value next to it that they become instead."""
    value, toward = work.type(marker[0]), work.type(np.inf)
    if marker.dtype.kind in "iu":  # ties round away from zero
        limits = np.iinfo(marker.dtype)
        low = value - 0.5 if value > 0 else np.nextafter(value - 0.5, toward)
        high = value + 0.5 if value < 0 else np.nextafter(value + 0.5, -toward)
        is_top = value == limits.max
        return -toward if value == limits.min else low, toward if is_top else high, value + (-1 if is_top else 1)
    with np.errstate(over="ignore", invalid="ignore"):
        below, above = (float(np.nextafter(marker, np.array(end, marker.dtype))[0]) for end in (-np.inf, np.inf))
    substitute = above if above < np.inf else below
    if marker.itemsize == work.itemsize:
        return value, value, substitute
    if math.isinf(value):  # whatever is past the largest number
        return (substitute, value, substitute) if value > 0 else (value, substitute, substitute)
    return (below + float(value)) / 2, (above + float(value)) / 2, substitute


class Reweighed(Tapped):
    """In one pass. It sums as the library would for floats, and integers round once, ties away from zero."""

    def __init__(self, plain: Resized, modes: dict[int, str]) -> None:
        super().__init__(plain, modes, work_dtype_of(plain.source.dtype, plain.result.dtype))
        self.given, self.marker = (item_of(plain.op.nodata, form.dtype) for form in (plain.source, plain.result))

    def plan_whole(self, x: Array, out: Array) -> Plan:
        marker = float(self.marker[0])
        low, high, substitute = (marker,) * 3 if math.isnan(marker) else _collision(self.marker, self.work_dtype)
        has_lobes = not WITHOUT_LOBES.issuperset([self.modes[axis.number] for axis in self.plain.axes])
        nodata = {
            "given": float(self.given[0]),
            "marker": marker,
            "least_weight": HALF_THE_WEIGHT if has_lobes else ANY_WEIGHT,
            "low": low,
            "high": high,
            "substitute": substitute,
            "nudge": TIE_NUDGES[self.work_dtype.itemsize] if out.dtype.kind in "iu" else 1,
        }
        return self.taps.plan_valid_sums(x, out, nodata)
