"""SigLIP 2 NaFlex: as many patches as a budget allows, at the image's own aspect ratio."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyresize._base import checks
from pyresize._base.forms import Form
from pyresize._base.sizes import SizeRule
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound
from pyresize.presets.families.patch_rows import FlatRows, flat_keys
from pyresize.presets.processors import steps
from pyresize.presets.processors.row import LINEAR, Row
from pyresize.presets.processors.settings import Settings


class PatchBudget(SizeRule):
    """SigLIP 2's rule: the largest scale at which the image, rounded up to whole patches, has at most `count`."""

    patch: int
    count: int

    def __init__(self, patch: int, count: int) -> None:
        self._set(patch=checks.count("PatchBudget: patch", patch), count=checks.count("PatchBudget: count", count))

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        (height, width), patch, low, high = source, self.patch, 1e-5 / 10, 100.0
        while high - low >= 1e-5:  # where this search stops decides some sizes
            scale = (low + high) / 2
            if math.ceil(height * scale / patch) * math.ceil(width * scale / patch) <= self.count:
                low = scale
            else:
                high = scale
        return [math.ceil(size * low / patch) * patch for size in source]


class FlatPatches(PlannedOp):
    """SigLIP 2's "pixel_values", "pixel_attention_mask" and "spatial_shapes", from a (height, width, channels) image.

    A row is one patch, and rows of zeros follow up to `count`.
    """

    _name = "preset"
    gives_array = False
    rearranges = True
    patch: int
    count: int

    def __init__(self, patch: int = 16, count: int = 256) -> None:
        self._set(patch=checks.count("FlatPatches: patch", patch), count=checks.count("FlatPatches: count", count))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        if len(form.shape) != 3:
            raise ValueError(f"preset: this recipe takes one image at a time, not {form.shape}")
        rows = FlatRows(form, self.patch, self.count, leading=1)
        grid = rows.grid
        rows.finish = lambda patches: {"pixel_values": patches, **flat_keys([grid], self.count)}
        return rows


def _ops(s: Settings) -> list[Op]:
    budget = s.count("patch_size"), s.count("max_num_patches")
    resize = steps.resize(lambda s: PatchBudget(*budget))
    return [*resize(s), steps.normalizer(s).replace(to=None), FlatPatches(*budget)]


ROWS = {"Siglip2": Row((_ops,), "concatenate").having(None, LINEAR, patch_size=16, max_num_patches=256)}
