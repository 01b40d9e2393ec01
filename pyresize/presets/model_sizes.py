"""Rules for sizes that one family of models has. Each keeps its source's order of operations, which decides ties."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.sizes import SizeRule
from pyresize._base.symbols import call
from pyresize.presets.sizes import CappedShortest, distance, if_less


class YolosShortest(CappedShortest):
    """YOLOS's rule: DETR's, but an upright image is resized even if its width is right already."""

    def _change(self, source: Sequence[Any], of_short_edge: Any) -> Any:
        return if_less(source[1], source[0], 1, of_short_edge)


class ViltShortest(SizeRule):
    """ViLT's rule: the short edge becomes `n`, unless the long one would pass 1333/800 of that; rounded half up."""

    n: int

    def __init__(self, n: int) -> None:
        self._set(n=checks.count("ViltShortest: n", n))

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        height, width = source
        scale, longest = self.n / min(source), int(1333 / 800 * self.n)
        exact = [self.n, scale * width] if height < width else [scale * height, self.n]
        if max(exact) > longest:
            exact = [longest / max(exact) * size for size in exact]
        return [int(size + 0.5) for size in exact]


class LeastChange(SizeRule):
    """DPT's rule: `size`, or with `keep_ratio` the one of its two scales that is nearer 1; rounded to `multiple`."""

    size: tuple[int, ...]
    multiple: float
    keep_ratio: bool

    def __init__(self, size: Sequence[int], multiple: float = 1.0, keep_ratio: bool = True) -> None:
        self._set(
            size=checks.per_axis("LeastChange: size", checks.each("LeastChange: size", size, checks.count), (0, 1)),
            multiple=checks.positive("LeastChange: multiple", multiple),
            keep_ratio=checks.flag("LeastChange: keep_ratio", keep_ratio),
        )

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        down, across = (wanted / size for wanted, size in zip(self.size, source, strict=True))
        if self.keep_ratio:
            down = across = if_less(distance(1, across), distance(1, down), across, down)
        elif all(size / self.multiple % 1 != 0.5 for size in self.size):  # the source cancels, unless there is a tie
            down, across, source = 1, 1, self.size
        steps = [round(scale * size / self.multiple) for scale, size in zip((down, across), source, strict=True)]
        return [call("max", math.floor(call("max", count, 1) * self.multiple), 1) for count in steps]


class Thumbnail(SizeRule):
    """Donut's rule: the long edge is cut down to its entry of `size`, and the other follows. Nothing grows."""

    size: tuple[int, ...]

    def __init__(self, size: Sequence[int]) -> None:
        self._set(size=checks.per_axis("Thumbnail: size", checks.each("Thumbnail: size", size, checks.count), (0, 1)))

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        sizes = [min(pair) for pair in zip(source, self.size, strict=True)]
        if sizes != list(source) and source[0] != source[1]:
            long, short = (0, 1) if source[0] > source[1] else (1, 0)
            sizes[short] = max(int(source[short] * sizes[long] / source[long]), 1)
        return sizes


class ShareOfShortest(SizeRule):
    """Perceiver's crop: each axis becomes its share of the shortest."""

    shares: tuple[float, ...]

    def __init__(self, shares: Sequence[float]) -> None:
        self._set(shares=checks.each("ShareOfShortest: shares", shares, checks.positive))
        self._derive(axis_count=len(self.shares))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        return [call("max", math.floor(share * call("min", *source)), 1) for share in self.shares]


class LongestAtLeast(SizeRule):
    """Janus's rule: the longest axis becomes `n`, and the others keep the aspect ratio but reach `least`."""

    n: int
    least: int

    def __init__(self, n: int, least: int) -> None:
        self._set(n=checks.count("LongestAtLeast: n", n), least=checks.count("LongestAtLeast: least", least))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        scale = self.n / call("max", *source)
        return [call("max", round(size * scale), self.least) for size in source]


class TruncatedLongest(SizeRule):
    """TVP's rule: the longest axis becomes `n`, and the others keep the aspect ratio, rounded down."""

    n: int

    def __init__(self, n: int) -> None:
        self._set(n=checks.count("TruncatedLongest: n", n))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        return [call("max", math.floor(self.n * (size / call("max", *source))), 1) for size in source]


class LimitedSide(SizeRule):
    """PaddleOCR's rule: the long edge is at most `n` ("max") or is `n` ("resize_long"), or the short edge is at least
    `n` ("min"). No edge then passes `cap`.
    """

    KINDS = ("max", "min", "resize_long")
    n: int
    kind: str
    cap: int | None

    def __init__(self, n: int, kind: str = "max", cap: int | None = None) -> None:
        self._set(
            n=checks.count("LimitedSide: n", n),
            kind=checks.choice("LimitedSide: kind", kind, self.KINDS),
            cap=None if cap is None else checks.count("LimitedSide: cap", cap),
        )

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        to_long, to_short = self.n / max(source), self.n / min(source)
        scale = {"max": min(to_long, 1), "min": max(to_short, 1), "resize_long": to_long}[self.kind]
        sizes = [int(size * scale) for size in source]
        if self.cap and max(sizes) > self.cap:
            sizes = [int(size * (self.cap / max(sizes))) for size in sizes]
        return [max(size, 1) for size in sizes]


class ZoeBorder(SizeRule):
    """ZoeDepth's padding: each end of an axis of n gains 3 * sqrt(n / 2), rounded down."""

    def __init__(self) -> None:
        self._set()

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        return [size + 2 * int(math.sqrt(size / 2) * 3) for size in source]
