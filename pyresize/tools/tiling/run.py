"""`tiled`: reading the tiles, calling the function, and checking what it gives."""

from __future__ import annotations

import contextlib
import itertools
import math
import operator
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._core import native
from pyresize._inputs import as_array, has_mask, is_tensor
from pyresize.tools.tiling.blender import Blender, Position, with_channels
from pyresize.tools.tiling.grid import TileAxis, checked_overlaps, window_of

QUICK_BYTES = 1 << 20


def _channel_axis(layout: str | None, tile: tuple[int, ...], shape: tuple[int, ...]) -> int:
    """-1 if there is none."""
    if layout is None and len(shape) == len(tile):
        return -1
    if layout is None and len(shape) == len(tile) + 1 and layouts.may_be_channels(shape[-1]):
        return len(tile)
    if layout is None or "N" in layout or (len(layout), len(layouts.spatial_axes(layout))) != (len(shape), len(tile)):
        raise ValueError(
            f"tiled: scene has shape {shape}, tile is {tile} and layout is {layout!r}; layout needs a letter for each "
            "axis of the scene, as in 'CHW' or 'DHWC', and tile a size for each of its D, H and W"
        )
    return layout.find("C")


class _Tiles:
    """Those of a scene, in C order of their positions."""

    def __init__(self, scene: Any, tile: tuple[int, ...], overlap: Any, layout: str | None, fill: Any) -> None:
        shape = tuple(scene.shape)
        self.scene, self.channel_axis = scene, _channel_axis(layout, tile, shape)
        if scene.dtype.hasobject:
            raise TypeError(f"tiled: scene has dtype {scene.dtype}, but must hold numbers")
        if 0 in shape:
            raise ValueError(f"tiled: scene has shape {shape}, with no pixels")
        sizes = [size for axis, size in enumerate(shape) if axis != self.channel_axis]
        self.axes = list(map(TileAxis.covering, sizes, tile, checked_overlaps(overlap, tile)))
        self.shape = with_channels(tile, self.channel_axis, shape[self.channel_axis])
        self.count = math.prod([len(axis.starts) for axis in self.axes])
        self.taken = [[axis.inside(index, axis.length)[0] for index in range(len(axis.starts))] for axis in self.axes]
        self.placed = with_channels([axis.inside(0, axis.length)[1] for axis in self.axes], self.channel_axis)
        self.copy = self._plan_copy() if type(scene) is np.ndarray and scene.dtype.isnative else None
        self.is_padded = any(axis.size < axis.length for axis in self.axes)
        items = checks.fill_items(
            "tiled: fill", fill, scene.dtype, shape[self.channel_axis] if self.channel_axis >= 0 else 1
        )
        values = np.frombuffer(items or bytes(scene.dtype.itemsize), scene.dtype)
        self.fill = values.reshape(with_channels([1] * len(tile), self.channel_axis, -1))

    def _plan_copy(self) -> native.NativePlan:
        """NumPy takes longer over each short row."""
        source = self.scene[with_channels([each[0] for each in self.taken], self.channel_axis)]
        return native.FusedPass(source.shape, source.dtype).plan(
            source, np.empty(self.shape, source.dtype)[self.placed]
        )

    def batches(self, size: int) -> Generator[tuple[list[Position], Array]]:
        """The next one is read while the caller works on this one, unless that is quicker than waking a thread."""
        blanks = self._blank_batches(size)
        if type(self.scene) is np.ndarray and size * math.prod(self.shape) * self.scene.itemsize < QUICK_BYTES:
            yield from itertools.starmap(self._read, blanks)
            return
        with ThreadPoolExecutor(1, "pyresize-tiles") as reader:
            coming = (reader.submit(self._read, *blank) for blank in blanks)
            for current, _ in itertools.pairwise(itertools.chain(coming, [None])):
                assert current
                yield current.result()

    def _blank_batches(self, size: int) -> Iterator[tuple[list[Position], Array]]:
        """Their memory is taken on the thread that frees it, so that the allocator uses it again."""
        every = itertools.product(*[range(len(axis.starts)) for axis in self.axes])
        while positions := list(itertools.islice(every, size)):
            yield positions, np.empty((len(positions), *self.shape), self.scene.dtype.newbyteorder("="))

    def _read(self, positions: list[Position], batch: Array) -> tuple[list[Position], Array]:
        if self.is_padded:
            batch[...] = self.fill
        for tile, position in zip(batch, positions, strict=True):
            taken = with_channels(list(map(operator.getitem, self.taken, position)), self.channel_axis)
            if self.copy:
                self.copy.run(self.scene[taken], tile[self.placed], 1)
            else:
                tile[self.placed] = as_array(self.scene[taken], "tiled: scene")
        return positions, batch

    def wrong_result(self, positions: Sequence[Position], result: Array, wanted: str) -> ValueError:
        starts = tuple([max(axis.starts[index], 0) for axis, index in zip(self.axes, positions[0], strict=True)])
        return ValueError(
            f"tiled: the function gave shape {result.shape} for the batch of shape {(len(positions), *self.shape)} "
            f"that begins with the tile at {starts}; it must give {wanted}"
        )

    def result_axes(self, positions: Sequence[Position], result: Array) -> list[TileAxis]:
        """The tiles in the function's own scale, as its first result shows it."""
        if result.ndim != 1 + len(self.shape) or len(result) != len(positions) or not result.size:
            raise self.wrong_result(positions, result, "a result for each tile, in the scene's layout")
        lengths = [size for axis, size in enumerate(result.shape[1:]) if axis != self.channel_axis]
        axes = list(filter(None, map(TileAxis.scaled, self.axes, lengths)))
        if len(axes) < len(lengths):
            wanted = "the tile's sizes times a whole factor, or over one that divides the scene's and the tiles' starts"
            raise self.wrong_result(positions, result, wanted)
        return axes


def _sliceable(array: Any, where: str) -> Any:
    """What is not in memory stays where it is."""
    is_lazy = isinstance(getattr(array, "dtype", None), np.dtype) and hasattr(array, "__getitem__")
    return array if is_lazy and not has_mask(array) else as_array(array, where)


def tiled(
    function: Callable[[Array], Any],
    scene: Any,
    tile: Sequence[int],
    *,
    overlap: float | Sequence[float] = 0.25,
    blend: Any = "gaussian",
    batch_size: int = 1,
    layout: str | None = None,
    argmax: bool = False,
    fill: Any = 0,
    out: Any = None,
    progress: Callable[[Iterable[Any]], Iterable[Any]] | None = None,
) -> Any:
    """Run `function` over overlapping tiles of `scene`, and blend its results. Only the overlaps' sums are held.

    Args:
        function: Takes a batch of tiles in the scene's layout, and gives one. It may change the channels, and scale
            the size by a whole factor. The next batch is read on another thread while it runs.
        scene: An array, or anything that slices like one: a memory map, a Zarr or an HDF5 array.
        tile: The size of each spatial axis. The last tile along an axis ends with the scene.
        overlap: An int is in pixels, and a float a fraction of the tile; or one for each axis.
        blend: MONAI's "gaussian" or "constant", or an array of weights in the tile's shape.
        layout: The scene's, such as "CHW". Without it, any channels come last and are at most 4.
        argmax: Give the channel with the largest blend, in the smallest unsigned dtype unless there is an `out`.
        fill: What pads a scene that is smaller than a tile, evenly on both sides.
        out: Write here and return it. It may be of any kind that `scene` may; integers are rounded.
        progress: Wraps the iterable of batches, which has a length, as `tqdm` does.
    """
    if not callable(function):
        raise TypeError(f"tiled: function must be callable, not {type(function).__name__}")
    if not (progress is None or callable(progress)):
        raise TypeError(f"tiled: progress must be None or a function such as tqdm, not {progress!r}")
    tile, batch_size = checks.each("tiled: tile", tile, checks.count), checks.count("tiled: batch_size", batch_size)
    if len(tile) > 3:
        raise ValueError(f"tiled: tile is {tile}, but may have at most 3 axes")
    layout, fill = layouts.check_layout("tiled: layout", layout), checks.fill_value("tiled: fill", fill)
    tiles = _Tiles(_sliceable(scene, "tiled: scene"), tile, overlap, layout, fill)
    if checks.flag("tiled: argmax", argmax) and tiles.channel_axis < 0:
        raise ValueError("tiled: argmax=True needs an axis of channels; give scene[None] with a layout such as 'CHW'")
    if not (out is None or is_tensor(out) or (_sliceable(out, "tiled: out") is out and hasattr(out, "__setitem__"))):
        raise TypeError(f"tiled: out must be an array that slices can be assigned to, not {type(out).__name__}")
    window, blender = window_of(blend, tile), None
    turns = range(math.ceil(tiles.count / batch_size))
    with contextlib.closing(tiles.batches(batch_size)) as batches:
        for _, (positions, batch) in zip(turns if progress is None else progress(turns), batches, strict=False):
            results = as_array(function(batch), "tiled: the function's result")
            if results.dtype.kind not in "biuf":
                raise TypeError(f"tiled: the function gave dtype {results.dtype}, but must give an array of numbers")
            if blender is None:
                axes, target = (
                    tiles.result_axes(positions, results),
                    None if out is None else _sliceable(out, "tiled: out"),
                )
                first = results[0].astype(np.float32) if results.dtype == bool else results[0]
                blender = Blender(axes, tiles.channel_axis, window, first, bool(argmax), target)
            if results.shape != (len(positions), *blender.sums.shape):
                raise tiles.wrong_result(positions, results, f"{blender.sums.shape} for each tile, as it did before")
            for position, result in zip(positions, results, strict=True):
                blender.add(position, result)
        is_cut_short = next(batches, None)
    if blender is None or is_cut_short:
        raise ValueError("tiled: progress must yield every item of the iterable that it is given")
    return blender.out if out is None else out
