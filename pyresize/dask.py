"""`pyresize.resize` for Dask arrays."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from pyresize._base import layouts
from pyresize._base.checks import Array
from pyresize._base.spec import Spec
from pyresize._inputs import as_array
from pyresize.ops.base import Shape
from pyresize.ops.resize import Resize, Size
from pyresize.ops.resize_region import ResizeRegion, needed_range


class _Piece(NamedTuple):
    """Along one axis: what an output chunk takes from one source chunk, and where it puts that."""

    chunk: int
    taken: slice
    placed: slice


class _Span(NamedTuple):
    """Along one axis: an output chunk, and the source range that it reads."""

    outputs: tuple[int, int]
    samples: tuple[int, int]
    pieces: list[_Piece]


def resize(x: da.Array, size: Size | None = None, *, chunks: Any = None, threads: int = 1, **options: Any) -> da.Array:
    """`pyresize.resize` as a lazy Dask array, with the bytes of the unchunked call.

    Each output chunk reads only the source range that its weights reach. By default the result's `chunks` are as large
    as possible while neither they nor what they read are much larger than the source's. `threads` is for each task.
    """
    if not isinstance(x, da.Array):
        raise TypeError(f"resize: x must be a Dask array, not {type(x).__name__}; other arrays go to pyresize.resize")
    if np.isnan(x.shape).any():
        raise ValueError(f"resize: x has shape {x.shape}; call x.compute_chunk_sizes() to make it known")
    op = Resize(size, **options)
    result = op.infer(Spec.of(x))
    shape: Shape = result.shape
    if 0 in shape:
        return da.empty(shape, dtype=result.dtype)  # type: ignore[no-any-return]
    if chunks is None:
        chunks = [
            given if m == n else max(max(given) * min(m, n) // n, 1)
            for given, n, m in zip(x.chunks, x.shape, shape, strict=True)
        ]
    chunks = list(
        da.core.normalize_chunks(tuple(chunks) if isinstance(chunks, list) else chunks, shape, dtype=result.dtype)
    )
    channel = layouts.channel_axis(op.layout, x.ndim)
    if channel >= 0 and (op.alpha or isinstance(op.fill, tuple)):  # these need all the channels together
        chunks[channel] = (shape[channel],)
    chunks = [tuple(size for size in sizes if size) for sizes in chunks]

    name = f"resize-{tokenize(x, repr(op), chunks, threads)}"
    spans = [list(enumerate(_spans(op, x, axis, sizes))) for axis, sizes in enumerate(chunks)]
    tasks: dict[Any, Any] = {}
    for numbered in itertools.product(*spans):
        index, chunk = zip(*numbered, strict=True)
        keys: list[tuple[Any, ...]] = []
        places = []
        for pieces in itertools.product(*[span.pieces for span in chunk]):
            sources, taken, placed = zip(*pieces, strict=True)
            keys.append((f"piece-{name}", *index, len(keys)))
            tasks[keys[-1]] = functools.partial(_take, taken), (x.name, *sources)
            places.append(placed)
        region = ResizeRegion(op, x.shape, tuple(span.outputs for span in chunk), [span.samples[0] for span in chunk])
        tasks[name, *index] = functools.partial(_resize_chunk, region, places, threads), keys
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[x])  # type: ignore[list-item]
    return da.Array(graph, name, tuple(chunks), meta=np.empty((0,) * x.ndim, result.dtype))


def _spans(op: Resize, x: da.Array, axis: int, sizes: Sequence[int]) -> list[_Span]:
    edges = [0, *itertools.accumulate(x.chunks[axis])]
    spans = []
    for outputs in itertools.pairwise([0, *itertools.accumulate(sizes)]):
        low, high = needed_range(op, x.shape, x.dtype, axis, *outputs)
        pieces = []
        for chunk in range(bisect.bisect_right(edges, low) - 1, bisect.bisect_left(edges, high)):
            start, stop = max(low, edges[chunk]), min(high, edges[chunk + 1])
            pieces.append(
                _Piece(chunk, slice(start - edges[chunk], stop - edges[chunk]), slice(start - low, stop - low))
            )
        spans.append(_Span(outputs, (low, high), pieces))
    return spans


def _take(where: tuple[slice, ...], chunk: Any) -> Array:
    piece = as_array(chunk, "resize: a chunk of x")[where]
    return piece.copy() if 2 * piece.size < chunk.size else piece  # a small view would keep the whole chunk alive


def _resize_chunk(region: ResizeRegion, places: list[tuple[slice, ...]], threads: int, pieces: list[Array]) -> Array:
    source = pieces[0]
    if len(pieces) > 1:
        source = np.empty([edge.stop for edge in places[-1]], source.dtype)
        for place, piece in zip(places, pieces, strict=True):
            source[place] = piece
    return region(source, threads=threads)
