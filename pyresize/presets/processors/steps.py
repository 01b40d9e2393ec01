"""The steps of the processors. Each turns the settings into its ops, or into none where it is switched off."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pyresize._base import checks
from pyresize._base.sizes import Shortest
from pyresize.ops.base import Op
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets import steps
from pyresize.presets.edits import AlignLongAxis, ByteResize, ExtendTo
from pyresize.presets.families.keys import WithMask
from pyresize.presets.model_sizes import ShareOfShortest, Thumbnail, ZoeBorder
from pyresize.presets.processors import rules
from pyresize.presets.processors.rules import Rule, Size
from pyresize.presets.processors.settings import Settings
from pyresize.presets.sizes import KeepRatio, Multiple, Padded, Square

Step = Callable[[Settings], Sequence[Op]]
PLANES = (-2, -1)  # the height and width of a normalised image


def when(key: str, step: Step) -> Step:
    return lambda s: step(s) if s.on(key) else []


def unless(*keys: str) -> Step:
    """Settings that switch on work which is not ours."""
    return lambda s: [s.refuse(key) for key in keys if s.on(key)]


def resize_to(s: Settings, size: Size, mode: str | None = None) -> Resize:
    if s.like == "torch" or s.on("do_rescale"):
        return steps.resize(size, mode or s.mode, s.like)
    return ByteResize(size, mode=mode or s.mode, like=s.like, axes=steps.SPATIAL)


def resize_to_tile(s: Settings) -> Resize:
    size = rules.usual(s)
    if not s.on("do_resize"):
        s.refuse("do_resize", " with tiles")
    return resize_to(s, size if isinstance(size, tuple) else s.refuse("size", "; a tile needs a height and a width"))


def crop_to(s: Settings, size: Size) -> Crop:
    return steps.crop(size, rounding="floor", pad_rounding="floor" if s.like == "torch" else "ceil")


def resize(rule: Rule = rules.usual) -> Step:
    return when("do_resize", lambda s: [resize_to(s, rule(s))])


def interpolate(
    rule: Rule = rules.usual,
    *,
    antialias: bool = False,
    corners: bool = False,
    floats_if: Sequence[str] = ("do_rescale",),
) -> Step:
    """torch's resize, whichever the backend, of pixels that one of the settings `floats_if` has made floats.

    Scaling commutes with it, so here it is left for the normalisation that follows.
    """

    def step(s: Settings) -> list[Op]:
        if s.mode not in ("linear", "cubic") and not (antialias or (s.mode == "nearest" and not corners)):
            s.refuse("resample")
        op = steps.resize(rule(s), s.mode, "torch").replace(dtype="float32" if any(map(s.on, floats_if)) else None)
        if s.mode != "nearest":
            op = op.replace(antialias=antialias, coordinates="align_corners" if corners else None)
        return [op]

    return when("do_resize", step)


center_crop = when("do_center_crop", lambda s: [crop_to(s, s.height_width("crop_size"))])


def _max_value(s: Settings) -> float:
    return 1 / s.positive("rescale_factor") if s.on("do_rescale") else 1


def _constants(s: Settings) -> tuple[tuple[float, ...], tuple[float, ...]]:
    if not s.on("do_normalize"):
        return (0.0,), (1.0,)
    mean, std = s.per_channel("image_mean"), s.per_channel("image_std")
    if not all(std) or (len(mean) != len(std) and 1 not in (len(mean), len(std))):
        s.refuse("image_std", f" with image_mean={s['image_mean']!r}")
    return mean, std


def normalizer(s: Settings) -> Normalize:
    if not s.on("do_normalize"):
        return steps.normalize(0, 1, s.dtype, _max_value(s))
    return steps.normalize(*_constants(s), s.dtype, _max_value(s), folded=s.like == "torch")


def normalize(s: Settings) -> list[Op]:
    return [normalizer(s)]


def rescale(s: Settings) -> list[Op]:
    return [steps.normalize(0, 1, s.dtype, _max_value(s))]


def offset_normalize(offset_key: str, twice_key: str | None = None) -> Step:
    """One setting subtracts 1 from the rescaled pixels, and another divides by the deviation a second time."""

    def step(s: Settings) -> list[Op]:
        mean, std = map(np.array, _constants(s))
        if s.on(offset_key) and s.on("do_rescale"):
            mean = mean + 1
        if twice_key and s.on(twice_key):
            std = std * s.per_channel("image_std")
        return [steps.normalize(mean, std, s.dtype, _max_value(s))]

    return step


def pad_to_size(s: Settings) -> list[Op]:
    """With no pad_size, it is the batch that pads."""
    if s["pad_size"] is None:
        return []
    return [Crop(Padded(s.height_width("pad_size")), offset=(0, 0), axes=PLANES)]


pad = when("do_pad", pad_to_size)


def pad_with_mask(s: Settings) -> list[Op]:
    return [] if s["pad_size"] is None else [WithMask(s.height_width("pad_size"))]


def mean_colour(s: Settings) -> list[int]:
    colour = [int(value * 255) for value in s.per_channel("image_mean")]
    return colour if all(0 <= value <= 255 for value in colour) else s.refuse("image_mean", " as a colour to pad with")


pad_to_square = when("do_pad", lambda s: [steps.crop(Square(), fill=mean_colour(s))])


def pad_to_multiple(s: Settings) -> list[Op]:
    if not s.on("do_pad") or s["size_divisor"] is None:
        return []
    return [Crop(Multiple(None, s.count("size_divisor")), axes=PLANES)]


def convnext_resize(s: Settings) -> list[Op]:
    edge = s.entry("size", "shortest_edge")
    if edge >= 384:
        return [resize_to(s, (edge, edge))]
    share = 224 / 256 if s["crop_pct"] is None else s.positive("crop_pct")
    return [resize_to(s, Shortest(rules.enlarged(edge, share))), crop_to(s, (edge, edge))]


def perceiver_crop(s: Settings) -> list[Op]:
    shares = [n / whole for n, whole in zip(s.height_width("size"), s.height_width("crop_size"), strict=True)]
    return [crop_to(s, ShareOfShortest(shares))]


def bridgetower_crop(s: Settings) -> list[Op]:
    edge = s.entry("crop_size", "shortest_edge")
    return [crop_to(s, (edge, edge))]


def sapiens_resize(s: Settings) -> list[Op]:
    if not s.on("do_pad"):
        return [resize_to(s, rules.usual(s))]
    size = s.height_width("size")
    return [resize_to(s, KeepRatio(size, "transformers")), crop_to(s, size)]


def donut_thumbnail(s: Settings) -> list[Op]:
    mode = "cubic" if s.mode == "nearest" and s.like != "torch" else s.mode  # the Pillow path takes 0 for no setting
    return [resize_to(s, Thumbnail(s.height_width("size")), mode)]


def donut_pad(s: Settings) -> list[Op]:
    return [steps.crop(s.height_width("size"), rounding="ceil")]


def eomt_pad(s: Settings) -> list[Op]:
    height = s.entry("size", "shortest_edge")
    return [steps.crop(Padded((height, s.sizes("size").get("longest_edge", height)), larger="keep"), offset=(0, 0))]


def swin2sr_pad(s: Settings) -> list[Op]:
    return [ExtendTo(Multiple(None, s.count("size_divisor"), "above"), "symmetric")]


def zoedepth_pad(s: Settings) -> list[Op]:
    return [ExtendTo(ZoeBorder(), "reflect", centre=True)]


def align_long_axis(s: Settings) -> list[Op]:
    return [AlignLongAxis(s.height_width("size"))]


def tvp_pad(s: Settings) -> list[Op]:
    if s["pad_mode"] != "constant":
        s.refuse("pad_mode")
    fill = s.checked("constant_values", checks.finite)
    return [Crop(Padded(s.height_width("pad_size")), offset=(0, 0), fill=fill, axes=PLANES)]


def to_bgr(s: Settings) -> list[Op]:
    return [Flip(-3)]


def levels(s: Settings) -> list[Op]:
    return [steps.normalize(0, 1, s.dtype, 1)]


def center_crop_on_torch(s: Settings) -> Sequence[Op]:
    """The class's Pillow path forgets to crop."""
    return center_crop(s) if s.like == "torch" else []
