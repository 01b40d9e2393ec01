"""What the families that tile an image share. Every tile is computed straight into its place in the result."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Index, Region, index_of, shape_of, whole
from pyresize._base.symbols import Symbol
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Fused, Fusible, Part, Planned, lowered
from pyresize.ops.chain import bind_each
from pyresize.ops.normalize import Normalize
from pyresize.ops.plans import InPieces, Piece, Routine
from pyresize.ops.resize import Resize

if TYPE_CHECKING:
    from pyresize._core.native import Plan

Pair = tuple[int, int]
Keys = Callable[[Array], dict[str, Array]]  # from the pixel values to what goes with them
MOST_TILES = 4096
ZEROS = Routine("zeros", lambda x, out, threads: out.fill(0))


def integers(values: Any) -> Array:
    return np.array(values, np.int64)


def tile_count(where: str, value: Any) -> int:
    if checks.count(where, value) > MOST_TILES:
        raise ValueError(f"{where} is {value}, and the limit is {MOST_TILES}")
    return checks.count(where, value)


def grids(least: int, most: int) -> list[Pair]:
    """Every (rows, columns) with this many tiles, from the fewest columns up."""
    spans = {columns: range(math.ceil(least / columns), most // columns + 1) for columns in range(1, most + 1)}
    return [(rows, columns) for columns, span in spans.items() for rows in span]


def closest_grid(size: Pair, tile: Pair, candidates: Iterable[Pair]) -> Pair:
    """InternVL's choice: the nearest aspect ratio; of equals, the last that the image fills more than half of."""
    best, least = (1, 1), math.inf
    for rows, columns in candidates:
        distance = abs(size[1] / size[0] - columns / rows)
        if distance < least or (distance == least and math.prod(size) > 0.5 * math.prod(tile) * rows * columns):
            best, least = (rows, columns), distance
    return best


def cells(size: Pair, tile: Pair) -> list[tuple[Pair, Pair]]:
    """The rows and the columns that each tile of an image spans, in reading order. The last may be cut short."""
    rows, columns = ([(i, min(i + step, n)) for i in range(0, n, step)] for n, step in zip(size, tile, strict=True))
    return [(row, column) for row in rows for column in columns]


def uncut(bound: Bound) -> Part:
    return Part(whole(bound.source.shape), bound)


def part_of(bound: Bound, region: Region) -> Part:
    """`bound.part`; but a pass that can crop is left the whole image, as finding what it needs takes longer."""
    if region == whole(bound.result.shape):
        return uncut(bound)
    spans = [(axis, start, 1, stop - start) for axis, (start, stop) in enumerate(region)]
    if isinstance(bound, Fusible) and (fused := bound.as_pass().framed(spans)):
        return uncut(Fused(bound.source, bound.result.with_shape(shape_of(region)), fused))
    return bound.part(region)


def cut(planes: Bound, tile: Pair) -> list[Part]:
    """The tiles of a result that has its channels first."""
    channels, height, width = planes.result.shape
    return [part_of(planes, ((0, channels), *cell)) for cell in cells((height, width), tile)]


class Stacked(Bound):
    """The results of `tiles` along a new axis, after `leading` axes of one entry. Zeros follow up to `slots`."""

    def __init__(
        self,
        source: Form,
        tiles: Sequence[Part],
        keys: Keys,
        leading: int = 0,
        slots: int = 0,
        name: str = "pixel_values",
    ) -> None:
        self.source, self.tiles, self.first = source, tiles, (0,) * leading
        each = tiles[0].bound.result
        if other := next((tile.bound.result for tile in tiles[1:] if tile.bound.result.shape != each.shape), None):
            raise ValueError(f"preset: these settings give tiles of both {each.shape} and {other.shape}")
        self.result = Form((*[1] * leading, slots or len(tiles), *each.shape), each.dtype)
        self.finish = lambda pixels: {name: pixels, **keys(pixels)}

    def plan(self, x: Array, out: Array) -> Plan:
        def planned(x: Array, out: Array) -> Iterator[Piece]:
            for number, (needs, bound) in enumerate(self.tiles):
                result: Index = (*self.first, number)
                yield Piece(index_of(needs), result, bound.plan(x[index_of(needs)], out[result]))
            yield Piece((...,), (*self.first, slice(len(self.tiles), None)), ZEROS)

        return InPieces(planned, len(self.tiles) + 1, x, out)


class ImageToDict(PlannedOp):
    """From one image with its channels last to a dict, by way of `resize` and `normalize`."""

    _name = "preset"
    _rank = 4  # of the pixel values
    gives_array = False
    resize: Resize
    normalize: Normalize

    def _set_steps(self, resize: Resize, normalize: Normalize, **others: Any) -> None:
        if not (isinstance(resize, Resize) and isinstance(normalize, Normalize)):
            raise TypeError(f"{type(self).__name__}: give a Resize and a Normalize, not {resize!r} and {normalize!r}")
        self._set(resize=resize, normalize=normalize, **others)

    def _tiled(self, form: Form, size: Pair) -> Bound:
        raise NotImplementedError

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        if len(form.shape) != 3 or 0 in form.shape:
            raise ValueError(f"preset: this recipe takes one image at a time, with pixels in it, not {form.shape}")
        if any(isinstance(size, Symbol) for size in form.shape):
            return Planned(form, Form((Symbol(None),) * self._rank, self.normalize.dtype), lambda x, out: ZEROS)
        return self._tiled(form, (form.shape[0], form.shape[1]))


class Tiling(ImageToDict):
    """`resize` is to the size of a tile."""

    _tile: Pair

    def _set_steps(self, resize: Resize, normalize: Normalize, **others: Any) -> None:
        super()._set_steps(resize, normalize, **others)
        if not (isinstance(resize.size, tuple) and len(resize.size) == 2):
            raise ValueError(f"{type(self).__name__}: resize must be to a tile's (height, width), not {resize!r}")
        self._derive(_tile=resize.size)

    def _scaled(self, form: Form, size: Pair, *padding: PlannedOp) -> Bound:
        """The image at this size, normalised."""
        resize = self.resize if size == self._tile else self.resize.replace(size=size)
        return lowered(bind_each([resize, *padding, self.normalize], form))

    def _window(self, form: Form, rows: Pair, columns: Pair) -> Part:
        """A window of the image as one tile."""
        needs: Region = (rows, columns, (0, form.shape[2]))
        return Part(needs, self._scaled(form.with_shape(shape_of(needs)), self._tile))

    def _overview(self, form: Form) -> Part:
        return uncut(self._scaled(form, self._tile))

    def _canvas(self, grid: Pair) -> Pair:
        return grid[0] * self._tile[0], grid[1] * self._tile[1]
