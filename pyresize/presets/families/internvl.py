"""InternVL, GOT-OCR2 and Aya Vision: the tiles of the grid with the nearest aspect ratio, then an overview."""

from __future__ import annotations

import math

from pyresize._base.forms import Form
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.keys import WithKey
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, closest_grid, cut, grids, integers, tile_count
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import CUBIC, Row
from pyresize.presets.processors.settings import Settings
from pyresize.presets.steps import CLIP


class DynamicTiles(Tiling):
    """InternVL's "pixel_values" and "num_patches": from `least` to `most` tiles, and of several an overview."""

    least: int
    most: int
    _grids: list[Pair]

    def __init__(self, resize: Resize, normalize: Normalize, least: int = 1, most: int = 12) -> None:
        counts = {"least": tile_count("DynamicTiles: least", least), "most": tile_count("DynamicTiles: most", most)}
        self._set_steps(resize, normalize, **counts)
        self._derive(_grids=sorted(grids(self.least, self.most), key=math.prod))

    def _tiled(self, form: Form, size: Pair) -> Bound:
        grid = closest_grid(size, self._tile, self._grids)
        tiles = [] if grid == (1, 1) else cut(self._scaled(form, self._canvas(grid)), self._tile)
        return Stacked(form, [*tiles, self._overview(form)], lambda pixels: {"num_patches": integers([len(pixels)])})


def _ops(s: Settings) -> list[Op]:
    if not s.on("crop_to_patches"):
        return [*steps.resize()(s), steps.normalizer(s), WithKey("num_patches")]
    counts = [s.checked(key, tile_count) for key in ("min_patches", "max_patches")]
    return [DynamicTiles(steps.resize_to_tile(s), steps.normalizer(s), *counts)]


ROWS = {"GotOcr2": Row((_ops,), "concatenate").having(384, CUBIC, CLIP, min_patches=1, max_patches=12)}
