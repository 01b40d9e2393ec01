"""LLaVA-NeXT and OneVision: an overview, then the tiles of the canvas that wastes the least."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, Part, lowered
from pyresize.ops.chain import bind_each
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, cells, integers, part_of, tile_count, uncut
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import CUBIC, Row, concatenated_and_padded
from pyresize.presets.processors.settings import Settings
from pyresize.presets.steps import CLIP, crop, pair


def _canvases(where: str, sizes: Any, step: int) -> tuple[tuple[int, ...], ...]:
    canvases = checks.each(where, sizes, pair)
    tile_count(f"{where}: the count of tiles", max(math.ceil(h / step) * math.ceil(w / step) for h, w in canvases))
    return canvases


class AnyResolution(Tiling):
    """LLaVA-NeXT's "pixel_values" and "image_sizes": the whole image, then its tiles on the best of `canvases`.

    Tiles are cut every `step` pixels, and the ops in `fitting` bring them and the whole image to one size.
    With `counts_images`, OneVision's "batch_num_images" comes too.
    """

    _rank = 5
    canvases: tuple[Pair, ...]
    step: int
    fitting: tuple[PlannedOp, ...]
    counts_images: bool

    def __init__(
        self,
        resize: Resize,
        normalize: Normalize,
        canvases: Sequence[Sequence[int]],
        step: int,
        fitting: Sequence[Op] = (),
        counts_images: bool = False,
    ) -> None:
        self._set_steps(
            resize,
            normalize,
            canvases=_canvases("AnyResolution: canvases", canvases, checks.count("AnyResolution: step", step)),
            step=int(step),
            fitting=tuple(fitting),
            counts_images=checks.flag("AnyResolution: counts_images", counts_images),
        )

    def _fitted(self, piece: Part) -> Part:
        bounds = [piece.bound]
        for op in self.fitting:
            if (bound := op.bind(bounds[-1].result)).result.shape != bound.source.shape:
                bounds.append(bound)
        return Part(piece.needs, lowered([*bounds, self.normalize.bind(bounds[-1].result)]))

    def _tiled(self, form: Form, size: Pair) -> Bound:
        height, width = size

        def kept_and_saved(canvas: Pair) -> Pair:
            scale = min(canvas[1] / width, canvas[0] / height)
            kept = min(int(width * scale) * int(height * scale), width * height)
            return kept, kept - canvas[0] * canvas[1]

        def keys(pixels: Array) -> dict[str, Array]:
            return {"image_sizes": integers([size])} | (
                {"batch_num_images": integers([1])} if self.counts_images else {}
            )

        canvas = max(self.canvases, key=kept_and_saved)
        down, across = canvas[0] / height, canvas[1] / width
        if across < down:
            fitted = min(math.ceil(height * across), canvas[0]), canvas[1]
        else:
            fitted = canvas[0], min(math.ceil(width * down), canvas[1])
        padded = lowered(bind_each([self.resize.replace(size=fitted), crop(canvas)], form))
        tiles = [part_of(padded, (*cell, (0, form.shape[2]))) for cell in cells(canvas, (self.step, self.step))]
        return Stacked(form, list(map(self._fitted, [uncut(self.resize.bind(form)), *tiles])), keys, leading=1)


def _row(counts_images: bool) -> Row:
    def ops(s: Settings) -> list[Op]:
        sizes = s.sizes("size", square=s.on("default_to_square"))
        whole = (sizes["shortest_edge"],) * 2 if "shortest_edge" in sizes else s.height_width("size")
        step = whole[0] if s["crop_size"] is None else s.height_width("crop_size")[0]
        canvases = s.checked("image_grid_pinpoints", lambda where, sizes: _canvases(where, sizes, step))
        fitting = [*steps.resize()(s), *steps.center_crop(s)]
        return [AnyResolution(steps.resize_to(s, whole), steps.normalizer(s), canvases, step, fitting, counts_images)]

    return Row((ops,), concatenated_and_padded).having(None, CUBIC, CLIP, default_to_square=False, do_pad=True)


_NEXT = [(336, 672), (672, 336), (672, 672), (1008, 336), (336, 1008)]
_ONEVISION = [(384 * rows, 384 * columns) for rows in range(1, 7) for columns in range(1, 7)]
ROWS = {
    "LlavaNext": _row(False).having(224, CUBIC, CLIP, do_center_crop=True, crop_size=224, image_grid_pinpoints=_NEXT),
    "LlavaOnevision": _row(True).having((384, 384), CUBIC, CLIP, image_grid_pinpoints=_ONEVISION),
}
