"""Ops that draw a warp for each image, with torchvision's distributions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.dice import Dice
from pyresize._base.forms import Form
from pyresize._base.spec import Spec
from pyresize._base.symbols import Symbol
from pyresize._base.value import public
from pyresize.ops.base import PlannedOp
from pyresize.ops.random import RandomOp
from pyresize.ops.warps.rotate import Point, Rotate, check_point
from pyresize.ops.warps.warp import Warp

Interval = tuple[float, ...]
_SAMPLING = ("like", "mode", "edge", "fill", "layout")


def _intervals(where: str, values: Any, counts: tuple[int, ...] = (2,)) -> Interval:
    """A single number n stands for (-n, n)."""
    ends = checks.each(
        where, values if checks.is_sequence(values) else (-checks.finite(where, values), values), checks.finite
    )
    if len(ends) not in counts or any(low > high for low, high in zip(ends[::2], ends[1::2], strict=True)):
        raise ValueError(f"{where} is {values!r}, but must be a number from 0 up, or (least, most)")
    if not math.isfinite(max(ends) - min(ends)):
        raise ValueError(f"{where} is {values!r}, a range too wide to compute with")
    return ends


def affine_matrix(centre: Point, degrees: float, shift: Point, scale: float, shears: Point) -> list[list[float]]:
    """Pillow's numbers for a shear, a clockwise turn and a scaling about `centre`, and then a shift."""
    turn, along_x, along_y = (math.radians(angle) for angle in (degrees, *shears))
    # From input to output it is ((a, b), (c, d)), whose determinant is 1. Each step is rounded as in torchvision.
    a, c = math.cos(turn - along_y) / math.cos(along_y), math.sin(turn - along_y) / math.cos(along_y)
    b, d = -(a * math.tan(along_x) + math.sin(turn)), math.cos(turn) - c * math.tan(along_x)
    x, y = centre[0] + shift[0], centre[1] + shift[1]
    rows = [(d / scale, -b / scale), (-c / scale, a / scale)]
    return [[p, q, middle - p * x - q * y] for (p, q), middle in zip(rows, centre, strict=True)]


@public
class RandomRotation(RandomOp):
    """`Rotate` by an angle that is uniform in `degrees`: (least, most), or n for (-n, n)."""

    _name = "random rotation"
    degrees: Interval
    expand: bool
    typical: Rotate

    def __init__(
        self,
        degrees: float | Sequence[float],
        *,
        expand: bool = False,
        center: Sequence[float] | None = None,
        like: str = "pillow",
        mode: str = "linear",
        edge: str = "constant",
        fill: Any = 0,
        layout: str | None = None,
    ) -> None:
        rotate = Rotate(0, expand, center=center, like=like, mode=mode, edge=edge, fill=fill, layout=layout)
        shared = {name: getattr(rotate, name) for name in ("expand", "center", *_SAMPLING)}
        self._set(degrees=_intervals(f"{self._name}: degrees", degrees), **shared)
        self._like(rotate)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """A Rotate."""
        return [self.typical.turned(dice.uniform(*self.degrees))]

    def infer_form(self, form: Form) -> Form:
        """That of the result of any draw."""
        if not self.expand:
            return self.typical.infer_form(form)
        axes = self.typical.image_axes(form)
        shape = tuple([Symbol() if axis in axes else size for axis, size in enumerate(form.shape)])
        return self.typical.infer_form(form.with_shape(shape))

    def infer(self, spec: Spec) -> Spec:
        """The spec of the result of any draw."""
        return self.infer_form(self._form_of(spec)).spec


@public
class RandomAffine(RandomOp):
    """A shear, a turn and a scaling about `center`, and then a shift by whole pixels. Each is uniform in its range.

    Args:
        degrees: (least, most), or n for (-n, n). As in torchvision, positive angles are clockwise.
        translate: The largest shifts, as (x, y) in fractions of the width and the height.
        scale: (least, most).
        shear: In degrees along x, given like `degrees`; or four numbers, of which the last two are along y.
        center: (x, y) in pixels; the image's middle by default.
    """

    _name = "random affine"
    degrees: Interval
    translate: Point | None
    scale: Interval | None
    shear: Interval | None
    center: Point | None
    typical: Rotate

    def __init__(
        self,
        degrees: float | Sequence[float],
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: float | Sequence[float] | None = None,
        *,
        center: Sequence[float] | None = None,
        like: str = "pillow",
        mode: str = "linear",
        edge: str = "constant",
        fill: Any = 0,
        layout: str | None = None,
    ) -> None:
        name = self._name
        rotate = Rotate(0, center=center, like=like, mode=mode, edge=edge, fill=fill, layout=layout)
        fractions = check_point(f"{name}: translate", translate)
        if fractions and not 0 <= min(fractions) <= max(fractions) <= 1:
            raise ValueError(f"{name}: translate is {translate!r}, but must be fractions from 0 to 1")
        self._set(
            degrees=_intervals(f"{name}: degrees", degrees),
            translate=fractions,
            scale=None
            if scale is None
            else _intervals(f"{name}: scale", checks.each(f"{name}: scale", scale, checks.positive)),
            shear=None if shear is None else _intervals(f"{name}: shear", shear, (2, 4)),
            **{name: getattr(rotate, name) for name in ("center", *_SAMPLING)},
        )
        self._like(rotate)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """A Warp."""
        options, shear = self.typical.options, (*(self.shear or ()), 0, 0, 0, 0)
        height, width = sizes = [form.shape[axis] for axis in self.typical.image_axes(form)]
        across, down = self.translate or (0, 0)
        numbers = affine_matrix(
            self.center or (width / 2, height / 2),
            dice.uniform(*self.degrees),
            (round(dice.uniform(-across * width, across * width)), round(dice.uniform(-down * height, down * height))),
            dice.uniform(*self.scale or (1, 1)),
            (dice.uniform(*shear[:2]), dice.uniform(*shear[2:4])),
        )
        return [Warp.unchecked(options.library.from_pillows(numbers, [size or 1 for size in sizes], sizes), options)]
