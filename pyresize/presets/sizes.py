"""The recipes' rules for sizes. Each formula keeps its source's order of float64 operations, which decides ties."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.sizes import SizeRule
from pyresize._base.symbols import Symbol, call

_ROUNDINGS: dict[str, Callable[[Any], Any]] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "half_even": round,
    "above": lambda count: math.floor(count) + 1,
}


def if_less(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """A choice that also works on symbols, where it is exact arithmetic, so that it can be exported."""
    if not isinstance(gap := b - a, Symbol):
        return then if gap > 0 else otherwise
    is_less = call("min", math.ceil(call("max", gap, 0)), 1)
    return is_less * then + (1 - is_less) * otherwise


def distance(a: Any, b: Any) -> Any:
    return call("max", a - b, b - a)


class CappedShortest(SizeRule):
    """DETR's rule: the short edge becomes `shortest`, unless the long one would then pass `longest`."""

    shortest: int
    longest: int

    def __init__(self, shortest: int, longest: int) -> None:
        self._set(
            shortest=checks.count("CappedShortest: shortest", shortest),
            longest=checks.count("CappedShortest: longest", longest),
        )

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        (height, width), short, long = source, call("min", *source), call("max", *source)
        exact = if_less(self.longest, long / short * self.shortest, self.longest * short / long, self.shortest)
        new_short, new_long = call("max", round(exact), 1), call("max", math.floor(exact * long / short), 1)
        change = self._change(source, distance(short, round(exact)))
        # A square's width counts as its long edge.
        sizes = if_less(width, height, new_long, new_short), if_less(width, height, new_short, new_long)
        return [if_less(0, change, size, old) for size, old in zip(sizes, source, strict=True)]

    def _change(self, source: Sequence[Any], of_short_edge: Any) -> Any:
        """Zero for an image that keeps its size."""
        return of_short_edge


class KeepRatio(SizeRule):
    """One scale for both axes, so that the result fits `size` or covers it, rounded as `rule`'s source does.

    The rules are "timm-fit", "timm-cover", "yolo", "yolo-shrink" (which never enlarges), "paddle-cover", "pixtral"
    (which never enlarges either) and "transformers".
    """

    size: tuple[int, ...]
    rule: str

    def __init__(self, size: Sequence[int], rule: str) -> None:
        rules = ("timm-fit", "timm-cover", "yolo", "yolo-shrink", "paddle-cover", "pixtral", "transformers")
        self._set(
            size=checks.each("KeepRatio: size", size, checks.count),
            rule=checks.choice("KeepRatio: rule", rule, rules),
        )
        self._derive(axis_count=len(self.size))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        pairs = list(zip(source, self.size, strict=True))
        if self.rule.startswith("timm"):
            step = call("max" if self.rule == "timm-fit" else "min", *[n / wanted for n, wanted in pairs])
            return [call("max", round(n / step), 1) for n in source]
        if self.rule == "pixtral":
            step = call("max", *[n / wanted for n, wanted in pairs], 1.0)
            return [call("max", math.floor(n / step), 1) for n in source]
        scales = [wanted / n for n, wanted in pairs] + [1.0] * (self.rule == "yolo-shrink")
        scale = call("max" if self.rule == "paddle-cover" else "min", *scales)
        return [call("max", (math.floor if self.rule == "transformers" else round)(n * scale), 1) for n in source]


class Multiple(SizeRule):
    """Another rule's sizes, or with None the input's, rounded to multiples of `multiple`.

    `rounding` is "ceil", "floor", "half_even", or "above" for the next multiple even after an exact one.
    """

    size: tuple[int, ...] | SizeRule | None
    multiple: int | tuple[int, ...]
    rounding: str

    def __init__(
        self, size: Sequence[int] | SizeRule | None, multiple: int | Sequence[int], rounding: str = "ceil"
    ) -> None:
        is_fixed = size is not None and not isinstance(size, SizeRule)
        self._set(
            size=checks.each("Multiple: size", size, checks.count) if is_fixed else size,
            multiple=checks.one_or_each("Multiple: multiple", multiple, checks.count),
            rounding=checks.choice("Multiple: rounding", rounding, _ROUNDINGS),
        )
        self._derive(axis_count=len(self.size) if isinstance(self.size, tuple) else getattr(size, "axis_count", None))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        sizes = self.size.sizes(source) if isinstance(self.size, SizeRule) else self.size or source
        multiples = checks.per_axis("Multiple: multiple", self.multiple, range(len(sizes)))
        rounded = _ROUNDINGS[self.rounding]
        return [call("max", rounded(size / unit), 1) * unit for size, unit in zip(sizes, multiples, strict=True)]


class Square(SizeRule):
    """Every axis becomes as long as the longest."""

    def __init__(self) -> None:
        self._set()

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        return [call("max", *source)] * len(source)


class Padded(SizeRule):
    """`size`, for a Crop that must only pad. An axis that is `larger` is an "error", or is left as it is ("keep")."""

    size: tuple[int, ...]
    larger: str

    def __init__(self, size: Sequence[int], larger: str = "error") -> None:
        self._set(
            size=checks.each("Padded: size", size, checks.count),
            larger=checks.choice("Padded: larger", larger, ("error", "keep")),
        )
        self._derive(axis_count=len(self.size))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        pairs = list(zip(source, self.size, strict=True))
        if self.larger == "keep":
            return [call("max", n, wanted) for n, wanted in pairs]
        if any(isinstance(n, int) and n > wanted for n, wanted in pairs):
            raise ValueError(f"preset: an image of {tuple(source)} does not fit in pad_size={self.size}")
        return self.size


class StridePadded(SizeRule):
    """YOLO's least padding: up to `size`, less any whole multiples of `stride`."""

    size: tuple[int, ...]
    stride: int

    def __init__(self, size: Sequence[int], stride: int) -> None:
        self._set(
            size=checks.each("StridePadded: size", size, checks.count),
            stride=checks.count("StridePadded: stride", stride),
        )
        self._derive(axis_count=len(self.size))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        pairs = zip(source, self.size, strict=True)
        return [wanted - math.floor((wanted - n) / self.stride) * self.stride for n, wanted in pairs]


class AreaMultiple(SizeRule):
    """Qwen2-VL's rule: edges that are multiples of `multiple`, with an area from `min_pixels` to `max_pixels`."""

    multiple: int
    min_pixels: int
    max_pixels: int

    def __init__(self, multiple: int, min_pixels: int, max_pixels: int) -> None:
        self._set(
            multiple=checks.count("AreaMultiple: multiple", multiple),
            min_pixels=checks.count("AreaMultiple: min_pixels", min_pixels),
            max_pixels=checks.whole("AreaMultiple: max_pixels", max_pixels, min_pixels),
        )

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        check_aspect_ratio(source)
        return area_multiple(source, self.multiple, self.min_pixels, self.max_pixels)


def check_aspect_ratio(source: Sequence[int]) -> None:
    if max(source) / min(source) > 200:
        raise ValueError(f"resize: an image of {tuple(source)} is past this recipe's aspect ratio of 200")


def area_multiple(
    source: Sequence[int], unit: int, least: int, most: int, *, frames: int = 1, least_edge: int = 0
) -> list[int]:
    """Multiples of `unit` near the source's sizes, of which `frames` have from `least` to `most` pixels."""
    pixels, sizes = frames * math.prod(source), [max(round(n / unit) * unit, least_edge) for n in source]
    if frames * math.prod(sizes) > most:
        step = math.sqrt(pixels / most)
        return [max(math.floor(n / step / unit), 1) * unit for n in source]
    if frames * math.prod(sizes) < least:
        scale = math.sqrt(least / pixels)
        return [math.ceil(n * scale / unit) * unit for n in source]
    return sizes
