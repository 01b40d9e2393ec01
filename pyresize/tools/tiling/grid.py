"""Where the tiles lie, and how much each of their pixels weighs."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array

LEAST_GAUSSIAN_WEIGHT = 1e-3  # as in MONAI


class Span(NamedTuple):
    """One tile along one axis."""

    finished: int  # how many of its pixels no later tile covers
    placed: slice  # where those of them that are not padding lie in the scene
    kept: slice  # and in the tile
    lags: tuple[int, ...]  # how much earlier each tile starts that reaches into it, itself included
    is_last: bool


class TileAxis(NamedTuple):
    """Tiles of `length` along an axis of `size`. If that is shorter than a tile, the one start is negative."""

    size: int
    length: int
    starts: tuple[int, ...]

    @classmethod
    def covering(cls, size: int, length: int, overlap: float) -> TileAxis:
        """An int `overlap` is in pixels, and a float is a fraction of the tile."""
        if size <= length:
            return cls(size, length, (-((length - size) // 2),))
        step = length - overlap if isinstance(overlap, int) else max(int(length * (1 - overlap)), 1)
        return cls(size, length, (*range(0, size - length, step), size - length))

    def scaled(self, length: int) -> TileAxis | None:
        """The same tiles where they have this length, unless that is no whole factor or puts one between pixels."""
        places = [place * length for place in (self.size, *self.starts)]
        if not length or max(length, self.length) % min(length, self.length) or any(p % self.length for p in places):
            return None
        return TileAxis(places[0] // self.length, length, tuple([place // self.length for place in places[1:]]))

    def inside(self, index: int, stop: int) -> tuple[slice, slice]:
        """What the scene has of a tile's first `stop` pixels: in the scene, and in the tile."""
        start = self.starts[index]
        low, high = max(start, 0), min(start + stop, self.size)
        return slice(low, high), slice(low - start, high - start)

    def spans(self) -> list[Span]:
        spans = []
        for index, start in enumerate(self.starts):
            is_last = index + 1 == len(self.starts)
            finished = self.length if is_last else self.starts[index + 1] - start
            reaching = self.starts[bisect.bisect(self.starts, start - self.length) : index + 1]
            lags = tuple([start - other for other in reaching])
            spans.append(Span(finished, *self.inside(index, finished), lags, is_last))
        return spans


def checked_overlaps(overlap: Any, tile: Sequence[int]) -> list[float]:
    def one(where: str, value: Any) -> float:
        return checks.whole(where, value, 0) if hasattr(value, "__index__") else checks.finite(where, value)

    overlaps = checks.per_axis("tiled: overlap", checks.one_or_each("tiled: overlap", overlap, one), range(len(tile)))
    for value, length in zip(overlaps, tile, strict=True):
        if not 0 <= value < (length if isinstance(value, int) else 1):
            raise ValueError(
                f"tiled: overlap is {overlap!r}, but must be fewer pixels than {length}, or a fraction below 1"
            )
    return list(overlaps)


def window_of(blend: Any, tile: tuple[int, ...]) -> Array:
    """The weight of each pixel of a tile."""
    if isinstance(blend, str) or not checks.is_sequence(blend):
        if checks.choice("tiled: blend", blend, ("gaussian", "constant"), ", or an array of weights") == "constant":
            return np.ones(tile)
        bells = [np.exp(-0.5 * ((np.arange(length) - (length - 1) / 2) / (length / 8)) ** 2) for length in tile]
        return np.maximum(functools.reduce(np.multiply.outer, bells), LEAST_GAUSSIAN_WEIGHT)  # type: ignore[no-any-return]
    window = np.asarray(blend, np.float64)
    if window.shape != tile or not (np.isfinite(window) & (window > 0)).all():
        raise ValueError(f"tiled: blend has shape {window.shape}; it needs the tile's {tile}, and weights above 0")
    return window / window.max()  # type: ignore[no-any-return]
