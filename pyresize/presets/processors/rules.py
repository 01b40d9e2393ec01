"""The size that each kind of processor resizes to, from its settings."""

from __future__ import annotations

from collections.abc import Callable

from pyresize._base import checks
from pyresize._base.sizes import Longest, Shortest, SizeRule
from pyresize.presets.model_sizes import (
    LeastChange,
    LimitedSide,
    LongestAtLeast,
    TruncatedLongest,
    ViltShortest,
    YolosShortest,
)
from pyresize.presets.processors.settings import Settings
from pyresize.presets.sizes import CappedShortest, KeepRatio, Multiple

Size = tuple[int, int] | SizeRule
Rule = Callable[[Settings], Size]


def enlarged(size: int, share: float) -> int:
    return int(min(size / share, 2.0**41))  # past the largest size, but not infinite


def _named(s: Settings, sizes: dict[str, int]) -> Size:
    match sorted(sizes):
        case ["height", "width"]:
            return sizes["height"], sizes["width"]
        case ["shortest_edge"]:
            return Shortest(sizes["shortest_edge"])
        case ["longest_edge", "shortest_edge"]:
            return CappedShortest(sizes["shortest_edge"], sizes["longest_edge"])
        case ["max_height", "max_width"]:
            return KeepRatio((sizes["max_height"], sizes["max_width"]), "transformers")
    s.refuse("size")


def usual(s: Settings) -> Size:
    return _named(s, s.sizes("size", square=s.on("default_to_square")))


def fixed(s: Settings) -> Size:
    return s.height_width("size")


def shortest_first(s: Settings) -> Size:
    sizes = s.sizes("size", square=False)
    return Shortest(sizes["shortest_edge"]) if "shortest_edge" in sizes else s.height_width("size")


def clip(s: Settings) -> Size:
    return (224, 224) if s.on("use_square_size") else usual(s)  # transformers takes the class's size here


def detr(s: Settings) -> Size:
    """Early files have a bare size, and its cap beside it."""
    sizes = s.sizes("size", square=False)
    if not isinstance(s["size"], dict | list | tuple) and s["max_size"] is not None:
        sizes["longest_edge"] = s.count("max_size")
    return _named(s, sizes)


def yolos(s: Settings) -> Size:
    rule = detr(s)
    return Multiple(YolosShortest(rule.shortest, rule.longest), 16, "floor") if type(rule) is CappedShortest else rule


def maskformer(s: Settings) -> Size:
    return detr(s) if s["size_divisor"] == 0 else Multiple(detr(s), s.count("size_divisor"))


def sam(s: Settings) -> Size:
    return Longest(s.entry("size", "longest_edge"))


def levit(s: Settings) -> Size:
    sizes = s.sizes("size", square=s.on("default_to_square"))
    return Shortest(int(256 / 224 * sizes["shortest_edge"])) if "shortest_edge" in sizes else s.height_width("size")


def poolformer(s: Settings) -> Size:
    if s["crop_pct"] is None:
        return usual(s)
    sizes = s.sizes("size", square=s.on("default_to_square"))
    height, width = [sizes["shortest_edge"]] * 2 if "shortest_edge" in sizes else s.height_width("size")
    size = enlarged(height, s.positive("crop_pct")), enlarged(width, s.positive("crop_pct"))
    return Shortest(size[0]) if height == width else size


def textnet(s: Settings) -> Size:
    return Multiple(Shortest(s.entry("size", "shortest_edge")), s.count("size_divisor"))


def glpn(s: Settings) -> Size:
    return Multiple(None, s.count("size_divisor"), "floor")


def vilt(s: Settings) -> Size:
    return Multiple(ViltShortest(s.entry("size", "shortest_edge")), s.count("size_divisor"), "floor")


def dpt(s: Settings) -> Size:
    if s.positive("ensure_multiple_of") > checks.MAX_LENGTH:
        s.refuse("ensure_multiple_of")
    return LeastChange(s.height_width("size"), s.positive("ensure_multiple_of"), s.on("keep_aspect_ratio"))


def donut(s: Settings) -> Size:
    return Shortest(min(s.height_width("size")))


def janus(s: Settings) -> Size:
    height, width = s.height_width("size")
    return LongestAtLeast(height, s.count("min_size")) if height == width else s.refuse("size", "; it must be square")


def idefics(s: Settings) -> Size:
    return usual(s) if s["image_size"] is None else (s.count("image_size"),) * 2


def tvp(s: Settings) -> Size:
    sizes = s.sizes("size", square=s.on("default_to_square"))
    return TruncatedLongest(sizes["longest_edge"]) if "longest_edge" in sizes else usual(s)


def lcnet(s: Settings) -> Size:
    if s["resize_short"] is None:
        return usual(s)
    rule = KeepRatio((s.count("resize_short"),) * 2, "paddle-cover")
    return rule if s["size_divisor"] is None else Multiple(rule, s.count("size_divisor"))


def text_detection(s: Settings) -> Size:
    side = s.checked("limit_type", lambda where, value: checks.choice(where, value, LimitedSide.KINDS))
    cap = None if s["max_side_limit"] is None else s.count("max_side_limit")
    return Multiple(LimitedSide(s.count("limit_side_len"), side, cap), 32, "half_even")
