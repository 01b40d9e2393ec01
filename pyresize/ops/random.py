"""Ops that draw plain ops for each image, with torchvision's distributions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.dice import Dice, check_seed
from pyresize._base.forms import Form, Shape
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._core.native import FusedPass
from pyresize._inputs import read
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, lowered
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.frames import Framed
from pyresize.ops.identity import Identity
from pyresize.ops.pad import Pad, Pair, Widths, check_widths
from pyresize.ops.resize import Resize, Resized


class Step(NamedTuple):
    op: PlannedOp
    bound: Bound

    @property
    def told(self) -> PlannedOp:
        """The op with the layout that it has here, so that it does the same to a bare array."""
        guessed = None if self.op.rearranges else self.bound.result.facts.layout
        return self.op.for_layout(self.bound.source.facts.layout or guessed)


class RandomOp(Op):
    """It only chooses plain ops. In a graph, or called with no seed, it draws anew each time."""

    typical: PlannedOp  # it reads an input as the drawn ops do, and gives a result of the same form

    def _like(self, typical: PlannedOp) -> None:
        self._derive(typical=typical, colours=typical.colours)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """The plain ops for an input of this form."""
        raise NotImplementedError

    def again(self, bound: Any, fused: FusedPass, dice: Dice) -> FusedPass | None:
        """A short cut: that pass followed by what `draw` gives. `bound` is `typical` on an image of another size."""
        return None

    def __call__(
        self, x: Any, *, seed: int | None = None, out: Array | None = None, threads: int | None = None
    ) -> Array:
        """Run one draw. `out`, if given, is written and returned."""
        pixels, facts = read(x, f"{self._name}: x", self.colours)
        steps = drawn([self], Form(pixels.shape, pixels.dtype, facts), Dice(check_seed(self._name, seed)))
        return steps[-1].op.run_once(lowered([step.bound for step in steps]), pixels, out, threads)

    def infer(self, spec: Spec) -> Spec:
        """The spec of the result of any draw."""
        return self.typical.infer(spec)

    def infer_form(self, form: Form) -> Form:
        """That of the result of any draw."""
        return self.typical.infer_form(form)

    def infer_unknown(self, dtype: DType | None) -> Form | DType | None:
        """What is known of the result when nothing is known of the input, or only its dtype."""
        return self.typical.infer_unknown(dtype)

    def is_identity(self, spec: Spec) -> bool:
        """Never, for all draws."""
        return False

    def image_axes(self, form: Form) -> Sequence[int] | None:
        """The axes of this input that the op takes for its image, if it chooses any."""
        return self.typical.image_axes(form)


def drawn(ops: Sequence[PlannedOp | RandomOp], form: Form, dice: Dice | None) -> list[Step]:
    """Plain ops, each bound to the result of the one before."""
    steps = []
    for op in ops:
        if isinstance(op, RandomOp) and dice is None:
            raise ValueError(f"{op!r} draws anew for each image; give seed, or use the pipeline that draw() gives")
        for plain in op.draw(form, dice) if isinstance(op, RandomOp) and dice else [op]:
            assert isinstance(plain, PlannedOp)
            steps.append(Step(plain, plain.bind(form)))
            form = steps[-1].bound.result
    return steps


def _interval(where: str, values: Any, least: float = 0) -> tuple[float, ...]:
    interval = checks.each(where, values, checks.finite)
    if len(interval) != 2 or not least <= interval[0] <= interval[1] <= checks.MAX_LENGTH:
        raise ValueError(f"{where} is {values!r}, but must be (least, most), from {least:.2g} to 2**40")
    return interval


@public
class RandomResizedCrop(RandomOp):
    """A random part of an image, resized to `size`.

    Its share of the area is uniform in `scale`, and its width over its height log-uniform in `ratio`. If ten such parts
    do not fit, it is the largest one in the centre whose ratio is allowed.
    """

    _name = "random resized crop"
    size: tuple[int, ...]
    scale: tuple[float, ...]
    ratio: tuple[float, ...]

    def __init__(
        self,
        size: Sequence[int],
        *,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        mode: str = "linear",
        like: str = "pillow",
        antialias: bool | None = None,
        layout: str | None = None,
    ) -> None:
        if not checks.is_sequence(size) or len(size) != 2:
            raise TypeError(f"{self._name}: size is {size!r}, but must be (height, width)")
        resize = Resize(size, mode=mode, like=like, antialias=antialias, layout=layout)
        self._set(
            size=resize.size,
            scale=_interval(f"{self._name}: scale", scale),
            ratio=_interval(f"{self._name}: ratio", ratio, 2**-40),
            mode=resize.mode,
            like=resize.like,
            antialias=resize.antialias,
            layout=resize.layout,
        )
        self._like(resize)

    def _part(self, height: int, width: int, dice: Dice) -> tuple[tuple[int, int], tuple[int, int]]:
        """Its size and its offset."""
        least, most = self.ratio
        for _ in range(10):
            area = height * width * dice.uniform(*self.scale)
            ratio = math.exp(dice.uniform(math.log(least), math.log(most)))
            rows, columns = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
            if 0 < rows <= height and 0 < columns <= width:
                return (rows, columns), (dice.below(height - rows + 1), dice.below(width - columns + 1))
        rows = max(round(width / least), 1) if width < least * height else height
        columns = max(round(height * most), 1) if width > most * height else width
        return (rows, columns), ((height - rows) // 2, (width - columns) // 2)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """A Crop and a Resize."""
        axes = tuple(self.typical.image_axes(form) or ())
        size, offset = self._part(form.shape[axes[0]], form.shape[axes[1]], dice)
        return Crop.unchecked(size, offset, axes), self.typical

    def again(self, bound: Any, fused: FusedPass, dice: Dice) -> FusedPass | None:
        """That pass followed by a draw."""
        if not isinstance(bound, Resized):
            return None
        (y, x), shape = bound.numbers, fused.shape
        (rows, columns), (top, left) = self._part(shape[y], shape[x], dice)
        part = fused.framed([(y, top, 1, rows), (x, left, 1, columns)])
        return part and bound.again(part)


@public
class RandomCrop(RandomOp):
    """A part of `size` at a uniform offset, for any number of axes. They are chosen as in `resize`.

    The input is first padded by `padding`, with the widths, `mode` and `fill` of `pad`. An axis that is then too short
    is an error; with `pad_if_needed`, it gets what it lacks on both sides.
    """

    _name = "random crop"
    size: tuple[int, ...]
    padding: tuple[Pair, ...]
    pad_if_needed: bool
    _pad: Pad

    def __init__(
        self,
        size: Sequence[int],
        *,
        padding: Widths = 0,
        fill: Any = 0,
        mode: str = "constant",
        pad_if_needed: bool = False,
        layout: str | None = None,
        axes: int | Sequence[int] | None = None,
    ) -> None:
        crop = Crop(checks.each(f"{self._name}: size", size, checks.count), fill=fill, layout=layout, axes=axes)
        pad, widths = Pad(0, mode, fill=fill), check_widths(f"{self._name}: padding", padding)
        if len(widths) not in (1, len(size)):
            raise ValueError(f"{self._name}: padding has {len(widths)} pairs, but size is for {len(size)} axes")
        self._set(
            size=crop.size,
            padding=widths,
            fill=pad.fill,
            mode=pad.mode,
            pad_if_needed=checks.flag(f"{self._name}: pad_if_needed", pad_if_needed),
            layout=crop.layout,
            axes=crop.axes,
        )
        self._like(crop)
        self._derive(_pad=pad)

    def _window(self, shape: Shape, axes: Sequence[int], dice: Dice) -> tuple[list[Pair], list[int]]:
        """The padding, and the offset in what that gives."""
        widths, offset = [], []
        for axis, size, (before, after) in zip(axes, self.size, self.padding * len(axes), strict=False):
            spare = shape[axis] + before + after - size
            if spare < 0 and not self.pad_if_needed:
                raise ValueError(
                    f"{self._name}: size={self.size} does not fit in x of shape {shape} with its padding; "
                    "give pad_if_needed=True"
                )
            widths.append((before + max(-spare, 0), after + max(-spare, 0)))
            offset.append(dice.below(abs(spare) + 1))
        return widths, offset

    def again(self, bound: Framed, fused: FusedPass, dice: Dice) -> FusedPass | None:
        """That pass followed by a draw."""
        widths, offset = self._window(fused.shape, bound.axes, dice)
        if self._pad.mode != "constant" and any(map(any, widths)):
            return None
        places = zip(bound.axes, offset, widths, self.size, strict=True)
        spans = [(axis, first - before, 1, size) for axis, first, (before, _), size in places]
        return fused.framed(spans, bound.fill, bound.fill_axis)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """A Crop, after a Pad if there is padding."""
        axes = tuple(self.typical.image_axes(form) or ())
        widths, offset = self._window(form.shape, axes, dice)
        window = Crop.unchecked(self.size, tuple(offset), axes)
        if not any(map(any, widths)):
            if self._pad.fill != 0:
                self.typical.bind(form)  # a fill that it refuses must not pass for the larger images
            return [window]
        return self._pad.replace(widths=widths, layout=self.layout, axes=None if self.layout else axes), window


@public
class RandomFlip(RandomOp):
    """`Flip(axis)`, with the probability `p`."""

    _name = "random flip"
    p: float

    def __init__(self, p: float = 0.5, axis: int | str = "W", *, layout: str | None = None) -> None:
        if not 0 <= checks.finite(f"{self._name}: p", p) <= 1:
            raise ValueError(f"{self._name}: p is {p!r}, but must be from 0 to 1")
        flip = Flip(axis, layout=layout)
        self._set(p=float(p), axis=flip.axis, layout=layouts.check_layout(f"{self._name}: layout", layout))
        self._like(flip)

    def draw(self, form: Form, dice: Dice) -> Sequence[PlannedOp]:
        """A Flip, or an Identity."""
        if dice.uniform() < self.p:
            return [self.typical]
        if form.facts.layout is None:
            self.typical.bind(form)  # an input that it refuses must not pass half of the time
        return [_NO_FLIP]

    def again(self, bound: Framed, fused: FusedPass, dice: Dice) -> FusedPass | None:
        """That pass followed by a draw."""
        return bound.again(fused) if dice.uniform() < self.p else fused


_NO_FLIP = Identity()
