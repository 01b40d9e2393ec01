"""Fuyu: the image shrunk to fit a canvas and padded to it, with the sizes that say where it ends."""

from __future__ import annotations

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.bound import Bound
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.tiles import Pair, Stacked, Tiling, integers, uncut
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import LINEAR, Row
from pyresize.presets.processors.settings import Settings, whole_or_same
from pyresize.presets.sizes import KeepRatio
from pyresize.presets.steps import crop


class OnCanvas(Tiling):
    """Fuyu's "images", padded with the level `fill` to the size of `resize`, and the keys for their sizes and scale."""

    _rank = 5
    fill: int

    def __init__(self, resize: Resize, normalize: Normalize, fill: int = 1) -> None:
        self._set_steps(resize, normalize, fill=checks.whole("OnCanvas: fill", fill, 0))

    def _tiled(self, form: Form, size: Pair) -> Bound:
        fits = size[0] <= self._tile[0] and size[1] <= self._tile[1]
        height, width = size if fits else KeepRatio(self._tile, "transformers").sizes(size)

        def keys(pixels: Array) -> dict[str, Array]:
            return {
                "image_unpadded_heights": integers([[height]]),
                "image_unpadded_widths": integers([[width]]),
                "image_scale_factors": np.array([[height / size[0]]]),
                "image_sizes": integers([size]),
            }

        image = self._scaled(form, (height, width), crop(self._tile, offset=(0, 0), fill=self.fill))
        return Stacked(form, [uncut(image)], keys, leading=1, name="images")


def _ops(s: Settings) -> list[OnCanvas]:
    if not s.on("do_pad"):
        s.refuse("do_pad")
    if s["padding_mode"] != "constant":
        s.refuse("padding_mode")
    if (fill := whole_or_same(s["padding_value"])) not in range(256) or isinstance(fill, bool):
        s.refuse("padding_value", "; it must be a level from 0 to 255")
    return [OnCanvas(steps.resize_to_tile(s), steps.normalizer(s), fill)]


_PADDING = {"do_pad": True, "padding_mode": "constant", "padding_value": 1}
ROWS = {"Fuyu": Row((_ops,), "concatenate").having((1080, 1920), LINEAR, **_PADDING)}
