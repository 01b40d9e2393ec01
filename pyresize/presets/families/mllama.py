"""Llama 3.2 Vision: the tiles of the canvas that needs the least enlarging, padded to a fixed count."""

from __future__ import annotations

import math

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.bound import Bound
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, cut, grids, integers, tile_count
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import LINEAR, Row
from pyresize.presets.processors.settings import Settings
from pyresize.presets.steps import crop


class PaddedTiles(Tiling):
    """Llama 3.2's "pixel_values", "aspect_ratio_ids", "aspect_ratio_mask" and "num_tiles", with room for `most`."""

    _rank = 6
    most: int
    _grids: list[Pair]

    def __init__(self, resize: Resize, normalize: Normalize, most: int = 4) -> None:
        self._set_steps(resize, normalize, most=tile_count("PaddedTiles: most", most))
        self._derive(_grids=sorted(grids(1, self.most)))

    def _tiled(self, form: Form, size: Pair) -> Bound:
        height, width = size

        def cost(grid: Pair) -> tuple[bool, float, int]:
            scale = min(edge / n for edge, n in zip(self._canvas(grid), size, strict=True))
            return scale < 1, -scale if scale < 1 else scale, math.prod(grid)

        def keys(pixels: Array) -> dict[str, Array]:
            return {
                "aspect_ratio_ids": integers([[self._grids.index(grid) + 1]]),
                "aspect_ratio_mask": integers([[[slot < math.prod(grid) for slot in range(self.most)]]]),
                "num_tiles": integers([[math.prod(grid)]]),
            }

        grid = min(self._grids, key=cost)
        canvas = self._canvas(grid)
        tall, wide = (min(max(n, least), most) for n, least, most in zip(size, self._tile, canvas, strict=True))
        if wide / width < tall / height:
            tall = min(math.floor(height * (wide / width)) or 1, tall)
        else:
            wide = min(math.floor(width * (tall / height)) or 1, wide)
        tiles = cut(self._scaled(form, (tall, wide), crop(canvas, offset=(0, 0))), self._tile)
        return Stacked(form, tiles, keys, leading=2, slots=self.most)


def _ops(s: Settings) -> list[PaddedTiles]:
    return [PaddedTiles(steps.resize_to_tile(s), steps.normalizer(s), s.checked("max_image_tiles", tile_count))]


ROWS = {"Mllama": Row((_ops,), "concatenate").having(224, LINEAR, max_image_tiles=4)}
