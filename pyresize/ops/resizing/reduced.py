"""reducing_gap=: Pillow's way to shrink, first by the means of whole blocks and then by the filter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, narrowed, shape_of, whole
from pyresize._core import native
from pyresize.ops.bound import Bound, Copied, Mapping, Part, Passes
from pyresize.ops.conventions import LIBRARIES
from pyresize.ops.resizing.arguments import MODE_CODES
from pyresize.ops.resizing.nodata import Reweighed

if TYPE_CHECKING:
    from pyresize._core.native import Plan
    from pyresize.ops.resize import Axis, Resized


class Cut(NamedTuple):
    """The samples from `start` to `stop` of an axis, in blocks of `length`, of which the last may be shorter."""

    axis: int
    start: int
    stop: int
    length: int

    @property
    def size(self) -> int:
        return -((self.start - self.stop) // self.length)

    def of_blocks(self, first: int, stop: int) -> Cut:
        return self._replace(
            start=self.start + first * self.length, stop=min(self.start + stop * self.length, self.stop)
        )


class BlockMeans(Bound):
    """The last of `cuts` is the horizontal one. Alpha is premultiplied first, or else undone."""

    def __init__(self, source: Form, cuts: Sequence[Cut], alpha_axis: int, undoes_alpha: bool = False) -> None:
        sizes = {cut.axis: cut.size for cut in cuts}
        self.source, self.cuts, self.alpha_axis, self.undoes_alpha = source, cuts, alpha_axis, undoes_alpha
        shape = tuple([sizes.get(axis, size) for axis, size in enumerate(source.shape)])
        self.result = Form(shape, source.dtype, source.facts.without_alpha())

    def _read_by(self, region: Region) -> Region:
        for cut in self.cuts:
            region = narrowed(region, cut.axis, *cut.of_blocks(*region[cut.axis])[1:3])
        return region

    def plan(self, x: Array, out: Array) -> Plan:
        return native.block_means_plan(x, out, list(self.cuts), self.alpha_axis, self.undoes_alpha)

    def part(self, region: Region) -> Part:
        alpha = self.alpha_axis
        made = region if alpha < 0 else narrowed(region, alpha, 0, self.result.shape[alpha])
        needs = self._read_by(made)
        shape = shape_of(needs)
        cuts = [Cut(cut.axis, 0, shape[cut.axis], cut.length) for cut in self.cuts]
        part = BlockMeans(self.source.with_shape(shape), cuts, alpha, self.undoes_alpha)
        return Part(needs, part.cropped(made, region))


class Reduced(Passes):
    def __init__(self, plain: Resized, passes: Sequence[Bound]) -> None:
        super().__init__(passes)
        self.plain, self.result = plain, plain.result

    def mapping(self) -> Mapping:
        return self.plain.mapping()


def _valid_means(plain: Resized, axes: Sequence[Axis], cuts: Sequence[Cut]) -> list[Bound]:
    """A block is a cell of mode="area", whose weights are divided by their sum where the end cuts it."""
    region = whole(plain.source.shape)
    for cut in cuts:
        region = narrowed(region, cut.axis, cut.start, cut.stop)
    crop = Copied(plain.source, plain.source).cropped(whole(plain.source.shape), region)
    cells = [
        axis._replace(source_size=cut.stop - cut.start, size=cut.size, scale=1 / cut.length, box=None)
        for axis, cut in zip(axes, cuts, strict=True)
    ]
    means = plain.varied(crop.result, cells, plain.source.dtype, mode="area")
    return [crop, Reweighed(means, dict.fromkeys([cut.axis for cut in cuts], "area"))]


def reduced(plain: Resized, modes: dict[int, str], finish: Callable[[Resized], Bound]) -> Bound:
    """`finish` binds the resize that follows the reduction."""
    op, axes, alpha = plain.op, plain.changed_axes(), plain.alpha_axis
    if len(axes) > 2:
        raise ValueError(f"resize: reducing_gap is for one or two axes, but {len(axes)} are resized")
    is_bytes = plain.source.dtype == plain.result.dtype == np.uint8
    if any(type(size) is not int for size in plain.source.shape) or (
        alpha >= 0 and not (is_bytes and LIBRARIES[op.like].reduces_alpha)
    ):
        return finish(plain)
    cuts, boxed = [], []
    for axis in axes:
        cut, box = native.reduced_axis(axis, MODE_CODES[modes[axis.number]], op.reducing_gap)
        cuts.append(Cut(*cut))
        boxed.append(axis._replace(source_size=cuts[-1].size, box=box))
    if all(cut.length == 1 for cut in cuts):
        return finish(plain)
    passes: list[Bound]
    passes = [BlockMeans(plain.source, cuts, alpha)] if op.nodata is None else _valid_means(plain, axes, cuts)
    passes.append(finish(plain.varied(passes[-1].result, boxed, plain.result.dtype, alpha=False)))
    if alpha >= 0:
        pixels = [Cut(axis.number, 0, axis.size, 1) for axis in axes]
        passes.append(BlockMeans(passes[-1].result, pixels, alpha, undoes_alpha=True))
    return Reduced(plain, passes)
