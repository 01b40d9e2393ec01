"""Idefics 2: the image within two limits on its edges, perhaps after its quarters, with a mask of what is padding."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import shape_of, whole
from pyresize._base.sizes import SizeRule
from pyresize.ops.bound import Bound, Part, lowered
from pyresize.ops.chain import bind_each
from pyresize.ops.crop import Crop
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize
from pyresize.presets.families.idefics3 import with_long_edge
from pyresize.presets.families.tiles import ImageToDict, Pair, Stacked
from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import LINEAR, Row, concatenated_and_padded
from pyresize.presets.processors.settings import Settings
from pyresize.presets.steps import SPATIAL


class EdgeLimits(SizeRule):
    """Idefics 2's rule: the image shrinks until no edge passes `longest`, and each is then stretched to `shortest`."""

    shortest: int
    longest: int

    def __init__(self, shortest: int, longest: int) -> None:
        self._set(
            shortest=checks.count("EdgeLimits: shortest", shortest),
            longest=checks.count("EdgeLimits: longest", longest),
        )

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        sizes = with_long_edge(source, self.longest) if max(source) > self.longest else source
        return [max(size, self.shortest) for size in sizes]


class Quarters(ImageToDict):
    """Idefics 2's "pixel_values": with `split` the image's quarters, and then all of it, each padded to the largest.

    With `mask` comes "pixel_attention_mask".
    """

    _rank = 5
    split: bool
    mask: bool

    def __init__(self, resize: Resize, normalize: Normalize, split: bool = False, mask: bool = True) -> None:
        flags = {"split": checks.flag("Quarters: split", split), "mask": checks.flag("Quarters: mask", mask)}
        self._set_steps(resize, normalize, **flags)

    def _tiled(self, form: Form, size: Pair) -> Bound:
        rows, columns = ([(0, n // 2), (n // 2, n)] * self.split for n in size)
        windows = [*[(row, column, (0, form.shape[2])) for row in rows for column in columns], whole(form.shape)]
        bounds = [bind_each([self.resize, self.normalize], form.with_shape(shape_of(each))) for each in windows]
        sizes = [each[-1].result.shape[1:] for each in bounds]
        pad = Crop([max(edges) for edges in zip(*sizes, strict=True)], offset=(0, 0), axes=steps.PLANES)

        def keys(pixels: Array) -> dict[str, Array]:
            mask = np.zeros((1, len(sizes), *pixels.shape[-2:]), np.int64)
            for plane, (height, width) in zip(mask[0], sizes, strict=True):
                plane[:height, :width] = 1
            return {"pixel_attention_mask": mask}

        padded = [lowered([*each, pad.bind(each[-1].result)]) for each in bounds]
        return Stacked(form, list(map(Part, windows, padded)), keys if self.mask else lambda pixels: {}, leading=1)


def _size(s: Settings) -> rules.Size:
    sizes = s.sizes("size", square=s.on("default_to_square"))
    has_limits = sizes.keys() == {"shortest_edge", "longest_edge"}
    return EdgeLimits(sizes["shortest_edge"], sizes["longest_edge"]) if has_limits else s.height_width("size")


def _ops(s: Settings) -> list[Quarters]:
    resize = steps.resize_to(s, _size(s)) if s.on("do_resize") else Resize(scale=1, axes=SPATIAL)
    return [Quarters(resize, steps.normalizer(s), s.on("do_image_splitting"), s.on("do_pad"))]


ROWS = {
    "Idefics2": Row((_ops,), concatenated_and_padded).having(
        {"shortest_edge": 378, "longest_edge": 980}, LINEAR, default_to_square=False, do_pad=True
    )
}
