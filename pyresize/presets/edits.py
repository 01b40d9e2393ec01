"""Steps on whole images that only some processors have."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.sizes import SizeRule
from pyresize._base.spec import Spec
from pyresize._base.symbols import Symbol
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, Copied, Mapping, Planned
from pyresize.ops.crop import Flip
from pyresize.ops.frames import MODES, Extended
from pyresize.ops.pad import Pad
from pyresize.ops.plans import Routine
from pyresize.ops.resize import Resize

if TYPE_CHECKING:
    from pyresize._core.native import Plan


class ByteResize(Resize):
    """A Resize that takes floats as the Pillow backend of transformers does: through uint8.

    Floats from 0 to 1 are cut down to 256 levels, and come back in that range. Whole numbers up to 255 are kept.
    """

    def _run_on_floats(self, x: Array, out: Array, threads: int) -> None:
        low, high = x.min(), x.max()
        scale = 1 if 0 <= low <= high <= 255 and np.allclose(x, x.astype(np.uint8)) else 255
        if scale == 255 and not 0 <= low <= high <= 1:
            raise ValueError(
                f"preset: the floats run from {low} to {high}; like='pillow' needs 0 to 1, or whole levels"
            )
        levels = self((x.astype(np.float64) * scale).astype(np.float32).astype(np.uint8), threads=threads or None)
        np.multiply(levels, 1 / scale, out=out, casting="same_kind")

    def grad(self, spec: Spec) -> Op:
        """It has none, as it rounds floats to levels."""
        raise NotImplementedError(f"{self!r} has no gradient; make the preset with like='torch'")

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        if form.dtype.kind != "f":
            return super().bind(form)
        on_bytes = super().bind(Form(form.shape, np.dtype(np.uint8), form.facts))
        return _ThroughBytes(form, on_bytes, Routine(repr(self), self._run_on_floats))

    def for_labels(self, bound: Bound, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """As on uint8."""
        return super().for_labels(bound.on_bytes if isinstance(bound, _ThroughBytes) else bound, axes, fill)


class _ThroughBytes(Planned):
    def __init__(self, source: Form, on_bytes: Bound, routine: Routine) -> None:
        result = Form(on_bytes.result.shape, np.dtype(np.float32), on_bytes.result.facts)
        super().__init__(source, result, lambda x, out: routine)
        self.on_bytes = on_bytes

    def mapping(self) -> Mapping | None:
        return self.on_bytes.mapping()


class ExtendTo(PlannedOp):
    """Pads an image with its channels last to the size that a rule gives, with its own pixels, as `pad`'s `mode` does.

    The padding goes after it, or with `centre` around it.
    """

    _name = "preset"
    size: SizeRule
    mode: str
    centre: bool

    def __init__(self, size: SizeRule, mode: str, centre: bool = False) -> None:
        if not isinstance(size, SizeRule):
            raise TypeError(f"ExtendTo: size must be a size rule, not {size!r}")
        mode, centre = checks.choice("ExtendTo: mode", mode, MODES[1:]), checks.flag("ExtendTo: centre", centre)
        self._set(size=size, mode=mode, centre=centre)

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        shape, widths = list(_checked(form).shape), {}
        for axis, size in enumerate(self.size.sizes(shape[-3:-1]), len(shape) - 3):
            added = size - shape[axis]
            if isinstance(added, int) and added < 0:
                raise ValueError(f"preset: {self.size!r} would crop an image of {form.shape}")
            before = math.floor(added / 2) if self.centre else 0
            shape[axis], widths[axis] = size, (before, added - before)
        return Extended(form, form.with_shape(tuple(shape)), self.mode, widths)

    def for_labels(self, bound: Extended, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The same widths."""
        return [Pad([bound.widths[axis] for axis in axes], self.mode, axes=list(axes.values()))]


class AlignLongAxis(PlannedOp):
    """Donut's quarter turn, clockwise, of an image whose long axis is not that of `size`. Its channels are last."""

    _name = "preset"
    size: tuple[int, ...]

    def __init__(self, size: Sequence[int]) -> None:
        self._set(
            size=checks.per_axis("AlignLongAxis: size", checks.each("AlignLongAxis: size", size, checks.count), (0, 1))
        )

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        *batch, height, width, channels = _checked(form).shape
        if isinstance(height, Symbol) or isinstance(width, Symbol):
            return _Turned(form, form.with_shape((*batch, Symbol(None), Symbol(None), channels)))
        if (width - height) * (self.size[1] - self.size[0]) >= 0:
            return Copied(form, form)
        return _Turned(form, form.with_shape((*batch, width, height, channels)))


class _Turned(Bound):
    def __init__(self, source: Form, result: Form) -> None:
        self.source, self.result = source, result

    def plan(self, x: Array, out: Array) -> Plan:
        turned = x.swapaxes(-3, -2)
        return Flip(-2).bind(Form(turned.shape, x.dtype)).plan(turned, out)

    def mapping(self) -> Mapping:
        rank = len(self.source.shape)
        flipped = Mapping.along(rank, {rank - 3: (-1, self.source.shape[-3])})
        return Mapping(flipped.matrix[[*range(rank - 3), rank - 2, rank - 3, rank - 1, rank]], range(rank))


def _checked(form: Form) -> Form:
    if len(form.shape) < 3 or 0 in form.shape:
        raise ValueError(f"preset: the image has shape {form.shape}, but needs rows, columns and channels")
    return form
