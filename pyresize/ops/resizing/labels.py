"""mode="label": the class with the most weight under the library's linear taps."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyresize._base.checks import Array
from pyresize.ops.bound import Copied
from pyresize.ops.resizing.nodata import item_of
from pyresize.ops.resizing.tapped import Tapped

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Resized


class Voted(Tapped):
    """No-data has no vote."""

    def __init__(self, plain: Resized, modes: dict[int, str]) -> None:
        super().__init__(plain, modes, np.dtype(np.float64))
        nodata = plain.op.nodata
        self.nodata = None if nodata is None else item_of(nodata, plain.source.dtype).tobytes()

    def plan_whole(self, x: Array, out: Array) -> Plan:
        return self.taps.plan_votes(x, out, self.nodata) if self.taps.moves_any() else Copied.routine
