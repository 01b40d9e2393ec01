"""Sizes that depend on the input's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.symbols import Symbol, call
from pyresize._base.value import Value, public


class SizeRule(Value):
    """A `size` that is worked out from the sizes of the axes that it changes."""

    axis_count: int | None = None  # None: two, unless layout or axes says otherwise

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        """The new sizes. A rule that branches on them overrides `known_sizes` instead."""
        if Symbol in map(type, source):
            return [Symbol()] * len(source)
        return self.known_sizes(source)

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        """The new sizes, from sizes that are all numbers."""
        raise NotImplementedError

    def kept_scale(self, source: Sequence[int]) -> float:
        """The scale that sets the coordinates, or 0 if the sizes do."""
        return 0.0


@public
class Shortest(SizeRule):
    """The shortest axis becomes `n`, and the others keep the aspect ratio, rounded down as in torchvision.

    If the longest would then pass `max_size`, it becomes that, and the others shrink with it.
    """

    n: int
    max_size: int | None

    def __init__(self, n: int, max_size: int | None = None) -> None:
        n = checks.count("Shortest: n", n)
        self._set(n=n, max_size=None if max_size is None else checks.whole("Shortest: max_size", max_size, n))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        """The new sizes."""
        n, shortest = self.n, call("min", *source)
        sizes = [math.floor(n * size / shortest) for size in source]
        if self.max_size is None:
            return sizes
        longest = call("max", self.max_size, *sizes)
        return [call("max", math.floor(self.max_size * size / longest), 1) for size in sizes]


@public
class Longest(SizeRule):
    """The longest axis becomes `n`, and the others keep the aspect ratio, rounded half up and at least 1."""

    n: int

    def __init__(self, n: int) -> None:
        self._set(n=checks.count("Longest: n", n))

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        longest = call("max", *source)
        return [call("max", 1, math.floor(size * (self.n / longest) + 0.5)) for size in source]


@public
class Fit(SizeRule):
    """ONNX's keep_aspect_ratio_policy: one scale for all axes, so that none is larger, or smaller, than `size`."""

    size: tuple[int, ...]
    policy: str

    def __init__(self, size: Sequence[int], policy: str = "not_larger") -> None:
        self._set(
            size=checks.each("Fit: size", size, checks.count),
            policy=checks.choice("Fit: policy", policy, ("not_larger", "not_smaller")),
        )
        self._derive(axis_count=len(self.size))

    def kept_scale(self, source: Sequence[Any]) -> Any:
        ratios = [wanted / size for wanted, size in zip(self.size, source, strict=True)]
        return call("min" if self.policy == "not_larger" else "max", *ratios)

    def sizes(self, source: Sequence[Any]) -> Sequence[Any]:
        return [call("max", 1, math.floor(self.kept_scale(source) * size + 0.5)) for size in source]
