"""An image as rows of patches. The pass before it runs in bands, so that the whole image never exists."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Index, Region, index_of, narrowed, whole
from pyresize._core.native import FusedPass
from pyresize.ops.bound import Bound, Copied, Planned, lowered
from pyresize.ops.plans import InPieces, Piece
from pyresize.presets.families.tiles import ZEROS, part_of

if TYPE_CHECKING:
    from pyresize._core.native import Plan


def plan_copy(view: Array, out: Array) -> Plan:
    """The items of a view, in its order, to an array that holds as many."""
    return FusedPass(view.shape, view.dtype).plan(view, out.reshape(view.shape))


class PatchRows(Bound):
    """Subclasses say how a band of the image becomes rows. Any rows that are left over are zeros."""

    band_bytes = 2 << 20  # smaller ones cost more in planning than they save in the caches

    def __init__(self, image: Form, result: Form, height_axis: int, band_height: int, rows_per_band: int) -> None:
        self.source, self.result = image, result
        self.image: Bound = Copied(image, image)
        self.height_axis, self.band_height, self.rows_per_band = height_axis, band_height, rows_per_band

    def plan_rows(self, bands: Array, out: Array) -> Plan:
        """From some bands of one of `groups` to their rows."""
        raise NotImplementedError

    def groups(self) -> list[Region]:
        """The regions of the image that are cut into patches, one after the other."""
        return [whole(self.image.result.shape)]

    def completed(self, bands: Bound) -> Bound:
        """Some bands of one of `groups`, with whatever they lack."""
        return bands

    def after(self, earlier: Bound) -> Bound:
        fused = copy.copy(self)
        fused.source, fused.image = earlier.source, lowered([earlier, self.image])
        return fused

    def _as_rows(self, bands: Bound, count: int) -> Bound:
        bands, rows = self.completed(bands), self.result.with_shape((count, self.result.shape[-1]))
        return lowered([bands, Planned(bands.result, rows, self.plan_rows)])

    def plan(self, x: Array, out: Array) -> Plan:
        image, groups = self.image.result, self.groups()
        bands = image.shape[self.height_axis] // self.band_height
        runs = max(min(round(image.nbytes / len(groups) / self.band_bytes), bands), 1)
        if runs == len(groups) == 1 and out.shape == (bands * self.rows_per_band, out.shape[-1]):
            return self._as_rows(self.image, len(out)).plan(x, out)
        edges = [bands * run // runs for run in range(runs + 1)]
        first = (0,) * (out.ndim - 2)

        def planned(x: Array, out: Array) -> Iterator[Piece]:
            row = 0
            for group in groups:
                for start, stop in itertools.pairwise(edges):
                    region = narrowed(group, self.height_axis, start * self.band_height, stop * self.band_height)
                    (needs, part), count = part_of(self.image, region), (stop - start) * self.rows_per_band
                    rows = self._as_rows(part, count)
                    result: Index = (*first, slice(row, row + count))
                    yield Piece(index_of(needs), result, rows.plan(x[index_of(needs)], out[result]))
                    row += count
            yield Piece((...,), (*first, slice(row, None)), ZEROS)

        return InPieces(planned, len(groups) * runs + 1, x, out)


class FlatRows(PatchRows):
    """Each patch of a (height, width, channels) image is a row, of `count` in all. `leading` axes have one entry."""

    def __init__(self, image: Form, patch: int, count: int, leading: int = 0) -> None:
        height, width, channels = image.shape
        self.patch, self.grid = patch, (math.floor(height / patch), math.floor(width / patch))
        if isinstance(height, int) and (height % patch or width % patch or math.prod(self.grid) > count):
            raise ValueError(f"preset: {image.shape} is not whole patches of {patch}, up to max_num_patches={count}")
        result = Form((*[1] * leading, count, patch * patch * channels), image.dtype)
        super().__init__(image, result, 0, patch, self.grid[1])

    def plan_rows(self, bands: Array, out: Array) -> Plan:
        return plan_copy(bands.reshape(-1, self.patch, self.grid[1], self.patch, bands.shape[2]).swapaxes(1, 2), out)


def flat_keys(grids: list[tuple[int, int]], count: int) -> dict[str, Array]:
    """What tells a model the grid of each image whose patches were padded to `count`."""
    shapes = np.array(grids, np.int64)
    return {
        "pixel_attention_mask": (np.arange(count) < shapes.prod(1)[:, None]).astype(np.int32),
        "spatial_shapes": shapes,
    }
