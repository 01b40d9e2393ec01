"""LFM2-VL: a small image at its own aspect ratio; a large one as tiles, and then so. Each becomes rows of patches."""

from __future__ import annotations

import math

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound, Part
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.patch_rows import FlatRows, flat_keys
from pyresize.presets.families.tiles import (
    Pair,
    Stacked,
    Tiling,
    cells,
    closest_grid,
    grids,
    integers,
    part_of,
    tile_count,
    uncut,
)
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import LINEAR, Row
from pyresize.presets.processors.settings import Settings
from pyresize.presets.sizes import area_multiple


def ordered_grids(least: int, most: int) -> list[Pair]:
    """Grids with as many tiles are in the order of a set, in transformers, and that order decides ties."""
    found = sorted(
        ((columns, rows) for rows, columns in grids(least, most)), key=lambda grid: (max(*grid, least), grid)
    )
    return [(rows, columns) for columns, rows in sorted(set(found), key=math.prod)]


class PatchedTiles(Tiling):
    """LFM2-VL's "pixel_values", "pixel_attention_mask" and "spatial_shapes".

    A token is `merge` by `merge` patches, and `tokens` has the least and the most for an overview. An image of more
    than `tolerance` times the most is split: `tiles` has the least and the most tiles, or is None to split nothing.
    With `grid` come "image_rows", "image_cols" and "image_sizes".
    """

    _rank = 3
    patch: int
    merge: int
    tokens: tuple[int, ...]
    tiles: tuple[int, ...] | None
    tolerance: float
    overview: bool
    grid: bool
    _grids: list[Pair]

    def __init__(
        self,
        resize: Resize,
        normalize: Normalize,
        *,
        patch: int = 16,
        merge: int = 2,
        tokens: Pair = (64, 256),
        tiles: Pair | None = (2, 10),
        tolerance: float = 2.0,
        overview: bool = True,
        grid: bool = False,
    ) -> None:
        self._set_steps(
            resize,
            normalize,
            patch=checks.count("PatchedTiles: patch", patch),
            merge=checks.count("PatchedTiles: merge", merge),
            tokens=checks.each("PatchedTiles: tokens", tokens, checks.count),
            tiles=tiles and checks.each("PatchedTiles: tiles", tiles, tile_count),
            tolerance=checks.positive("PatchedTiles: tolerance", tolerance),
            overview=checks.flag("PatchedTiles: overview", overview),
            grid=checks.flag("PatchedTiles: grid", grid),
        )
        self._derive(_grids=ordered_grids(*self.tiles) if self.tiles and self.tiles != (1, 1) else [])

    def _tiled(self, form: Form, size: Pair) -> Bound:
        patch, unit = self.patch, self.patch * self.merge
        least, most = (tokens * unit**2 for tokens in self.tokens)
        height, width = area_multiple(size, unit, least, most, least_edge=unit)
        is_large = math.prod(max(round(n / unit) * unit, patch) for n in size) > most * self.tolerance
        is_split = is_large and bool(self._grids)
        grid = closest_grid(size, self._tile, self._grids) if is_split else (1, 1)
        images = []
        if is_split:
            canvas = self._scaled(form, self._canvas(grid))
            images = [part_of(canvas, (*cell, (0, form.shape[2]))) for cell in cells(self._canvas(grid), self._tile)]
        if not is_split or (self.overview and grid != (1, 1)):
            images.append(uncut(self._scaled(form, (height, width))))
        count = max(most // patch**2, (self._tile[0] // patch) * (self._tile[1] // patch) if self.tiles else 0)
        rows = [FlatRows(image.bound.result, patch, count) for image in images]

        def keys(pixels: Array) -> dict[str, Array]:
            layout = {"image_rows": grid[0], "image_cols": grid[1], "image_sizes": (height, width)} if self.grid else {}
            return flat_keys([each.grid for each in rows], count) | {key: integers([layout[key]]) for key in layout}

        parts = [Part(image.needs, each.after(image.bound)) for image, each in zip(images, rows, strict=True)]
        return Stacked(form, parts, keys)


def _ops(s: Settings) -> list[Op]:
    tile, patch, splits = s.count("tile_size"), s.count("encoder_patch_size"), s.on("do_image_splitting")
    if not s.on("do_pad"):
        s.refuse("do_pad")
    if splits and tile % patch:
        s.refuse("tile_size", f"; it must be a multiple of encoder_patch_size={patch}")
    op = PatchedTiles(
        steps.resize_to(s, (tile, tile)),
        steps.normalizer(s).replace(to=None),
        patch=patch,
        merge=s.count("downsample_factor"),
        tokens=(s.count("min_image_tokens"), s.count("max_image_tokens")),
        tiles=(s.checked("min_tiles", tile_count), s.checked("max_tiles", tile_count)) if splits else None,
        tolerance=s.positive("max_pixels_tolerance"),
        overview=s.on("use_thumbnail"),
        grid=s.on("return_row_col_info"),
    )
    return [op]


_TILES = {"do_image_splitting": True, "min_tiles": 2, "max_tiles": 10, "tile_size": 512, "use_thumbnail": True}
_TOKENS = {"encoder_patch_size": 16, "downsample_factor": 2, "min_image_tokens": 64, "max_image_tokens": 256}
ROWS = {
    "Lfm2Vl": Row((_ops,), "concatenate", "torch").having(
        None, LINEAR, **_TILES, **_TOKENS, max_pixels_tolerance=2.0, do_pad=True
    )
}
