"""Idefics 3 and SmolVLM: the tiles of an image that was stretched to whole ones, then an overview of that image."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.sizes import SizeRule
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, cut, integers, tile_count
from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import LANCZOS, Row, concatenated_and_padded
from pyresize.presets.processors.settings import Settings

_LONGEST_EDGE = 4096


def with_long_edge(size: Sequence[int], edge: int) -> tuple[int, int]:
    ratio = size[1] / size[0]
    return (int(edge / ratio), edge) if size[1] >= size[0] else (edge, int(edge * ratio))


class EvenLongest(SizeRule):
    """Idefics 3's first rule: the long edge becomes `n`, and the short one even. No edge passes 4096."""

    n: int

    def __init__(self, n: int) -> None:
        self._set(n=checks.count("EvenLongest: n", n))

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        sizes, short = list(with_long_edge(source, self.n)), 0 if source[1] >= source[0] else 1
        sizes[short] = max(sizes[short] + sizes[short] % 2, 1)
        return [max(size, 1) for size in with_long_edge(sizes, _LONGEST_EDGE)] if max(sizes) > _LONGEST_EDGE else sizes


class WholeTiles(SizeRule):
    """Idefics 3's second rule: the long edge grows to a multiple of `tile`, and the short one follows and does too."""

    tile: int

    def __init__(self, tile: int) -> None:
        self._set(tile=checks.count("WholeTiles: tile", tile))

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        sizes = with_long_edge(source, math.ceil(max(source) / self.tile) * self.tile)
        return [math.ceil(size / self.tile) * self.tile for size in sizes]


class SplitImage(Tiling):
    """Idefics 3's "pixel_values" from an image of whole tiles: those tiles, if there are several, then an overview.

    With `mask` comes "pixel_attention_mask", and with `grid` come "rows" and "cols".
    """

    _rank = 5
    mask: bool
    grid: bool

    def __init__(self, resize: Resize, normalize: Normalize, mask: bool = True, grid: bool = False) -> None:
        flags = {"mask": checks.flag("SplitImage: mask", mask), "grid": checks.flag("SplitImage: grid", grid)}
        self._set_steps(resize, normalize, **flags)

    def _tiled(self, form: Form, size: Pair) -> Bound:
        rows, columns = (0, 0) if size == self._tile else (size[0] // self._tile[0], size[1] // self._tile[1])
        if size != self._tile and size != self._canvas((rows, columns)):
            raise ValueError(f"preset: an image of {size} is not a whole number of tiles of {self._tile}")
        tile_count("preset: the count of tiles", rows * columns or 1)

        def keys(pixels: Array) -> dict[str, Array]:
            mask = {"pixel_attention_mask": np.ones((*pixels.shape[:2], *self._tile), np.int64)} if self.mask else {}
            return mask | ({"rows": integers([[rows]]), "cols": integers([[columns]])} if self.grid else {})

        tiles = cut(self.normalize.bind(form), self._tile) if rows else []
        return Stacked(form, [*tiles, self._overview(form)], keys, leading=1)


def _first_size(s: Settings) -> rules.Size:
    sizes = s.sizes("size", square=s.on("default_to_square"))
    return EvenLongest(sizes["longest_edge"]) if "longest_edge" in sizes else s.height_width("size")


def _split(s: Settings) -> list[Op]:
    edge = s.entry("max_image_size", "longest_edge")
    to_tile = steps.resize_to(s, (edge, edge))
    split = SplitImage(to_tile, steps.normalizer(s), s.on("do_pad"), s.on("return_row_col_info"))
    return [steps.resize_to(s, WholeTiles(edge)) if s.on("do_image_splitting") else to_tile, split]


_ROW = Row((steps.resize(_first_size), _split), concatenated_and_padded).having(
    {"longest_edge": 4 * 364}, LANCZOS, max_image_size={"longest_edge": 364}, do_image_splitting=True, do_pad=True
)
ROWS = {"Idefics3": _ROW, "SmolVLM": _ROW}
