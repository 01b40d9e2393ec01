"""The Rotate op."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.forms import Form
from pyresize._base.symbols import Symbol
from pyresize._base.value import public
from pyresize.ops.warps.coordinates import Matrices
from pyresize.ops.warps.options import Options
from pyresize.ops.warps.warp import MatrixOp
from pyresize.ops.warps.warped import Warped

Point = tuple[float, ...]


def check_point(where: str, point: Any) -> Point | None:
    if point is not None and not (checks.is_sequence(point) and len(point) == 2):
        raise ValueError(f"{where} is {point!r}, but must be (x, y)")
    return None if point is None else checks.each(where, point, checks.finite)


@public
class Rotate(MatrixOp):
    """Turns an image anticlockwise, as Pillow's `rotate` does. Another `like` samples the same points its own way.

    Args:
        expand: The result is large enough for the whole image.
        center, translate: The point to turn about, and a shift afterwards, as (x, y) in pixels.
    """

    _name = "rotate"
    degrees: float
    expand: bool
    center: Point | None
    translate: Point | None

    def __init__(
        self,
        degrees: float,
        expand: bool = False,
        *,
        center: Sequence[float] | None = None,
        translate: Sequence[float] | None = None,
        like: str = "pillow",
        mode: str = "linear",
        edge: str = "constant",
        fill: Any = 0,
        layout: str | None = None,
        axes: Sequence[int] | None = None,
        dtype: Any = None,
        alpha: bool = False,
    ) -> None:
        own = {
            "degrees": checks.finite("rotate: degrees", degrees),
            "expand": checks.flag("rotate: expand", expand),
            "center": check_point("rotate: center", center),
            "translate": check_point("rotate: translate", translate),
        }
        options = Options("rotate", like, mode, edge, fill, layout, axes, dtype, alpha)
        options.inverse = options.library.goes_forwards
        self._set_options(options, 2, own)

    def turned(self, degrees: float) -> Rotate:
        """`replace(degrees=degrees)` in a third of the time, for a float that is known to be finite."""
        rotate = Rotate.__new__(Rotate)
        rotate.__dict__.update(self.__dict__)
        rotate._set(**self._arguments | {"degrees": degrees})
        return rotate

    def _only_moves_pixels(self, height: Any, width: Any) -> bool:
        if self.center or self.translate:
            return False
        return self.degrees % 180 == 0 or (self.degrees % 90 == 0 and (self.expand or height == width))

    def _matrix_and_size(self, height: int, width: int) -> tuple[list[list[float]], tuple[int, int]]:
        """Each step is rounded as in Pillow."""
        angle = -math.radians(self.degrees % 360)
        cosine, sine = round(math.cos(angle), 15), round(math.sin(angle), 15)
        (x, y), (right, down) = self.center or (width / 2, height / 2), self.translate or (0, 0)
        rows = [[cosine, sine, 0.0], [-sine, cosine, 0.0]]
        for row, centre in zip(rows, (x, y), strict=True):
            row[2] = row[0] * (-x - right) + row[1] * (-y - down) + centre
        if not self.expand:
            return rows, (height, width)
        corners = [[p * x + q * y + r for x in (0, width) for y in (0, height)] for p, q, r in rows]
        if not all(math.isfinite(value) for values in corners for value in values):
            raise ValueError("rotate: center or translate is too large to compute with")
        new_width, new_height = (max(math.ceil(max(values)) - math.floor(min(values)), 1) for values in corners)
        if self._only_moves_pixels(height, width):
            new_height, new_width = (width, height) if self.degrees % 180 else (height, width)
        for row in rows:
            row[2] = row[0] * ((width - new_width) / 2) + row[1] * ((height - new_height) / 2) + row[2]
        return rows, (new_height, new_width)

    def bind(self, form: Form) -> Warped:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        options, axes = self.options, self.options.chosen_axes(form, 2)
        height, width = sizes = [form.shape[axis] for axis in axes.spatial]
        if Symbol in map(type, sizes) or 0 in sizes:
            return Warped(options, form, axes, [Symbol(), Symbol()] if self.expand else sizes, Matrices(np.eye(2, 3)))
        rows, size = self._matrix_and_size(height, width)
        if self._only_moves_pixels(height, width):
            options.result_dtype(form)
            options = options.changed(mode="nearest", edge="nearest", common_edge="nearest")
        return Warped(options, form, axes, size, Matrices(options.library.from_pillows(rows, sizes, size)))
