"""The steps that only recipes have."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Facts, Form
from pyresize._base.regions import Region, shape_of
from pyresize._base.spec import Spec
from pyresize._core.native import FusedPass
from pyresize._inputs import Colours
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Copied, Fusible, Mapping, Part, Pointwise
from pyresize.ops.plans import Routine

if TYPE_CHECKING:
    from pyresize._core.native import Plan


class ToRGB(PlannedOp):
    """A uint8 image with its channels last, or a batch of them, as RGB.

    `alpha` is "drop", as Pillow's `convert("RGB")`, or "white" to composite on white. `bgr` says that an array's
    channels are in OpenCV's order; a PIL image knows its own. With `channels=1` the result is gray, as Pillow's
    `convert("L")`, and with None it keeps the input's channels. `has_alpha` then says whether a second or fourth
    channel is alpha, in place of what the input says. `floats` lets floats in as well.
    """

    _name = "preset"
    rearranges = True
    alpha: str
    bgr: bool
    channels: int | None
    has_alpha: bool | None
    floats: bool

    def __init__(
        self,
        *,
        alpha: str = "drop",
        bgr: bool = False,
        channels: int | None = 3,
        has_alpha: bool | None = None,
        floats: bool = False,
    ) -> None:
        if channels not in (1, 3, None):
            raise ValueError(f"preset: channels is {channels!r}, but must be 1, 3 or None")
        self._set(
            alpha=checks.choice("preset: alpha", alpha, ("drop", "white")),
            bgr=checks.flag("preset: bgr", bgr),
            channels=channels and int(channels),
            has_alpha=None if has_alpha is None else checks.flag("preset: has_alpha", has_alpha),
            floats=checks.flag("preset: floats", floats),
        )
        self._derive(colours=Colours.RGB if channels else Colours.BYTES)

    def _check(self, form: Form) -> None:
        shape = form.shape
        if len(shape) == 1:
            raise ValueError(f"preset: the image has shape {shape}; decode a file's bytes with pyresize.read_image")
        if form.dtype != np.uint8 and not (self.floats and form.dtype.kind == "f"):
            raise TypeError(f"preset: the image has dtype {form.dtype}, but the recipe starts from uint8 pixels")
        is_channels_first = "C" in (form.facts.layout or "")[:-1]
        if len(shape) == 4 and form.facts.origin == "tensor" and not form.facts.layout:
            raise ValueError(f"preset: a tensor of shape {shape} may have its channels first; pass an NHWC array")
        if len(shape) != 2 and (
            len(shape) not in (3, 4) or is_channels_first or (isinstance(shape[-1], int) and not 1 <= shape[-1] <= 4)
        ):
            raise ValueError(
                f"preset: the image has shape {shape}, but must be (height, width) or have 1 to 4 channels last; "
                "for channels first, pass np.moveaxis(image, -3, -1)"
            )

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        self._check(form)
        shape = form.shape if len(form.shape) > 2 else (*form.shape, 1)
        given, wanted = shape[-1], self.channels or shape[-1]
        has_alpha = form.facts.alpha if self.has_alpha is None else self.has_alpha and given in (2, 4)
        facts = Facts("HWC" if len(shape) == 3 else "NHWC", has_alpha and not self.channels, "array", True)
        result = Form((*shape[:-1], wanted), form.dtype, facts)
        swaps = self.bgr and form.facts.origin != "pillow" and given in (3, 4)
        if form.shape == result.shape and not swaps:
            return Copied(form, result)
        on_white = self.alpha == "white" and given in (2, 4) and self.channels is not None
        mixes = on_white or (wanted == 1 and given in (3, 4)) or (swaps and wanted == 4)
        if mixes and form.dtype != np.uint8:
            raise TypeError(f"preset: the image has dtype {form.dtype}, but mixing its channels needs uint8 pixels")
        return Mixed(form, result, swaps, on_white) if mixes else Picked(form, result, swaps)

    def infer_unknown(self, dtype: DType | None) -> Form | None:
        """That of one image, if its channels are known."""
        return (
            Form.of(Spec((None, None, self.channels), np.uint8), Facts("HWC", is_image=True)) if self.channels else None
        )


def _same_places(bound: Bound) -> Mapping:
    return Mapping.along(len(bound.source.shape), {})


class Picked(Fusible):
    """The first channels, in either order; or the first, repeated."""

    mapping = _same_places

    def __init__(self, source: Form, result: Form, swaps: bool) -> None:
        self.source, self.result, self.swaps = source, result, swaps

    def onto(self, fused: FusedPass) -> FusedPass | None:
        is_flat = len(self.source.shape) == 2
        first, step = (0, 0) if is_flat or self.source.shape[-1] < 3 else (2, -1) if self.swaps else (0, 1)
        with_channels = fused.with_last_axis() if is_flat else fused
        return with_channels and with_channels.framed(
            [(len(self.result.shape) - 1, first, step, self.result.shape[-1])]
        )

    again = onto


class Mixed(Bound):
    """Channels that must be computed, with Pillow's rounding."""

    mapping = _same_places

    def __init__(self, source: Form, result: Form, swaps: bool, on_white: bool) -> None:
        self.source, self.result, self.swaps, self.on_white = source, result, swaps, on_white

    def _run(self, x: Array, out: Array, threads: int) -> None:
        colours = x[..., :1] if x.shape[-1] < 3 else x[..., 2::-1] if self.swaps else x[..., :3]
        if self.on_white:
            colours = 255 - ((255 - colours) * x[..., -1:].astype(np.uint16) + 127) // 255
        if out.shape[-1] == 1 < colours.shape[-1]:
            colours = (colours @ np.array([[19595], [38470], [7471]], np.uint32) + 0x8000) >> 16
        out[..., :3] = colours
        if out.shape[-1] == 4:
            out[..., 3] = x[..., 3]

    def plan(self, x: Array, out: Array) -> Plan:
        return Routine("a mix of the channels", self._run)

    def part(self, region: Region) -> Part:
        needs, made = ((*region[:-1], (0, form.shape[-1])) for form in (self.source, self.result))
        source, result = self.source.with_shape(shape_of(needs)), self.result.with_shape(shape_of(made))
        return Part(needs, Mixed(source, result, self.swaps, self.on_white).cropped(made, region))


class Clip(PlannedOp):
    """Limits floats to the range from `low` to `high`."""

    _name = "clip"
    colours = Colours.VALUES
    low: float
    high: float

    def __init__(self, low: float, high: float) -> None:
        self._set(low=checks.finite("clip: low", low), high=checks.finite("clip: high", high))

    def _run(self, x: Array, out: Array, threads: int) -> None:
        np.clip(x, self.low, self.high, out=out)

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        if form.dtype.kind != "f":
            raise TypeError(f"clip: x has dtype {form.dtype}, but must be floating-point")
        return Pointwise(form, form, Routine(repr(self), self._run))
