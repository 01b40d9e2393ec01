"""Gemma 3: the whole image, and with pan and scan a few crops along a long one."""

from __future__ import annotations

import math

from pyresize._base import checks
from pyresize._base.forms import Form
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.keys import WithKey
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, integers, tile_count
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import LINEAR, Row
from pyresize.presets.processors.settings import Settings


class PanAndScan(Tiling):
    """Gemma 3's "pixel_values" and "num_crops": the whole image, then its crops if its edges are `min_ratio` apart."""

    min_crop: int
    max_crops: int
    min_ratio: float

    def __init__(self, resize: Resize, normalize: Normalize, min_crop: int, max_crops: int, min_ratio: float) -> None:
        self._set_steps(
            resize,
            normalize,
            min_crop=checks.count("PanAndScan: min_crop", min_crop),
            max_crops=tile_count("PanAndScan: max_crops", max_crops),
            min_ratio=checks.finite("PanAndScan: min_ratio", min_ratio),
        )

    def _spans(self, short: int, long: int) -> list[Pair]:
        count = min(max(min(long // self.min_crop, math.floor(long / short + 0.5)), 2), self.max_crops)
        length = math.ceil(long / count)
        if long / short < self.min_ratio or min(length, short) < self.min_crop:
            return []
        return [(i * length, min((i + 1) * length, long)) for i in range(count)]

    def _tiled(self, form: Form, size: Pair) -> Bound:
        across, spans = (0, min(size)), self._spans(min(size), max(size))
        crops = [self._window(form, *((across, span) if size[1] >= size[0] else (span, across))) for span in spans]
        return Stacked(form, [self._overview(form), *crops], lambda pixels: {"num_crops": integers([len(crops)])})


def _ops(s: Settings) -> list[Op]:
    if not s.on("do_pan_and_scan"):
        return [*steps.resize()(s), steps.normalizer(s), WithKey("num_crops")]
    limits = s.count("pan_and_scan_min_crop_size"), s.checked("pan_and_scan_max_num_crops", tile_count)
    ratio = s.checked("pan_and_scan_min_ratio_to_activate", checks.finite)
    return [PanAndScan(steps.resize_to_tile(s), steps.normalizer(s), *limits, ratio)]


# The processor of the whole model brings these limits; the image processor has none of its own.
_LIMITS = {
    "pan_and_scan_min_crop_size": 256,
    "pan_and_scan_max_num_crops": 4,
    "pan_and_scan_min_ratio_to_activate": 1.2,
}
ROWS = {"Gemma3": Row((_ops,), "concatenate", needed=tuple(_LIMITS)).having(224, LINEAR, **_LIMITS)}
