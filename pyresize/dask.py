"""`pyresize.resize`, `pyresize.pad` and `pyresize.warp` for Dask arrays."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import delayed
from dask.highlevelgraph import HighLevelGraph

from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.regions import Region, shape_of
from pyresize._inputs import as_array, has_mask
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound
from pyresize.ops.pad import Pad, Widths
from pyresize.ops.resize import Resize, Size
from pyresize.ops.resizing.clipped import Clipped, clip_in_place, range_of
from pyresize.ops.resizing.masked import marking
from pyresize.ops.warps.warp import Warp


class _Piece(NamedTuple):
    """Along one axis: what an output chunk takes from one source chunk, and where it puts that."""

    chunk: int
    taken: slice
    placed: slice


def resize(x: da.Array, size: Size | None = None, *, chunks: Any = None, threads: int = 1, **options: Any) -> da.Array:
    """`pyresize.resize` as a lazy Dask array, with the bytes of the unchunked call.

    Each output chunk reads only the source range that its weights reach. By default the result's `chunks` are as large
    as possible while neither they nor what they read are much larger than the source's. `threads` is for each task.
    Masked chunks give masked chunks.
    """
    op = Resize(size, **options)
    _check("resize", x)
    if not has_mask(x):
        return _resized(op, x, chunks, threads)
    marked, nothing = marking(op, x.shape, x._meta), np.empty((0,) * x.ndim)
    result = _resized(marked.op, x.map_blocks(marked.plain, meta=nothing.astype(marked.dtype)), chunks, threads)
    return result.map_blocks(marked.masked, meta=np.ma.MaskedArray(nothing, dtype=marked.result_dtype))  # type: ignore[no-any-return]


def _resized(op: Resize, x: da.Array, chunks: Any, threads: int) -> da.Array:
    """A clip needs the range of all of `x`, which is found once, beside the resize."""
    if not isinstance(op.bind(Form(x.shape, x.dtype)), Clipped) or not x.size:
        return _lazily("resize", op, x, chunks, threads)
    result, range_in = _lazily("resize", op.replace(clip=False), x, chunks, threads), delayed(_range_in, pure=True)
    limits = range_in([range_in([chunk], op.nodata) for chunk in x.to_delayed().flat], op.nodata)
    return result.map_blocks(functools.partial(_clipped, op), limits, meta=result._meta)  # type: ignore[no-any-return]


def _range_in(arrays: list[Array], nodata: float | None) -> Array:
    values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return (range_of(values, nodata) if values.size else values).ravel()


def _clipped(op: Resize, chunk: Array, limits: Array) -> Array:
    chunk = chunk.copy()
    clip_in_place(op, chunk, limits)
    return chunk


def pad(
    x: da.Array,
    widths: Widths | Mapping[int, int | Sequence[int]],
    mode: str = "constant",
    *,
    chunks: Any = None,
    threads: int = 1,
    **options: Any,
) -> da.Array:
    """`pyresize.pad` as a lazy Dask array. `chunks` and `threads` are as in `resize`."""
    _check("pad", x)
    if has_mask(x):
        raise TypeError("pad: x is a masked array, whose mask would be lost; pass dask.array.ma.filled(x, value)")
    return _lazily("pad", Pad(widths, mode, **options), x, chunks, threads)


def warp(
    x: da.Array, matrix: Any, size: Sequence[int] | None = None, *, chunks: Any = None, threads: int = 1, **options: Any
) -> da.Array:
    """`pyresize.warp` as a lazy Dask array. Each output chunk reads the box around the points that it samples."""
    _check("warp", x)
    if has_mask(x):
        raise TypeError("warp: x is a masked array, whose mask would be lost; pass dask.array.ma.filled(x, value)")
    return _lazily("warp", Warp(matrix, size, **options), x, chunks, threads)


def _default_chunks(bound: Bound, given: Sequence[Sequence[int]]) -> tuple[tuple[int, ...], ...]:
    """The source's chunks where the pixels go, in pieces that are no larger, with chunks of their own for padding."""
    mapping, chunks = bound.mapping(), []
    given = [(1,)] * (len(bound.result.shape) - len(given)) + list(given)  # for a stack of warps
    for axis, (sizes, length) in enumerate(zip(given, bound.result.shape, strict=True)):
        factor, shift = mapping.matrix[axis, [axis, -1]] if mapping else (0, 0)
        stretch = float(np.linalg.norm(mapping.matrix[axis, :-1] / (mapping.matrix[-1, -1] or 1))) if mapping else 1
        step = max(round(max(sizes) * min(stretch or 1, 1)), 1)
        edges = [0, *itertools.accumulate(sizes)] if factor == 1 else []
        ends = sorted({0, length, *[min(max(round(edge + shift), 0), length) for edge in edges]})
        chunks.append(tuple([min(step, b - start) for a, b in itertools.pairwise(ends) for start in range(a, b, step)]))
    return tuple(chunks)


def _check(name: str, x: da.Array) -> None:
    if not isinstance(x, da.Array):
        raise TypeError(f"{name}: x must be a Dask array, not {type(x).__name__}; other arrays go to pyresize.{name}")
    if np.isnan(x.shape).any():
        raise ValueError(f"{name}: x has shape {x.shape}; call x.compute_chunk_sizes() to make it known")


def _lazily(name: str, op: PlannedOp, x: da.Array, chunks: Any, threads: int) -> da.Array:
    bound = op.bind(Form(x.shape, x.dtype))
    shape, dtype = bound.result.shape, bound.result.dtype
    if 0 in shape:
        return da.empty(shape, dtype=dtype)  # type: ignore[no-any-return]
    chunks = (
        _default_chunks(bound, x.chunks) if chunks is None else tuple(chunks) if isinstance(chunks, list) else chunks
    )
    chunks = tuple([tuple(filter(None, sizes)) for sizes in da.core.normalize_chunks(chunks, shape, dtype=dtype)])

    name, edges = f"{name}-{tokenize(x, repr(op), chunks, threads)}", [_edges(sizes) for sizes in x.chunks]
    tasks: dict[Any, Any] = {}
    for numbered in itertools.product(*[enumerate(itertools.pairwise(_edges(sizes))) for sizes in chunks]):
        index, region = tuple([number for number, _ in numbered]), tuple([bounds for _, bounds in numbered])
        keys: list[tuple[Any, ...]] = []
        places = []
        for pieces in itertools.product(*map(_pieces, edges, bound.needs(region))):
            keys.append((f"piece-{name}", *index, len(keys)))
            taken = tuple([piece.taken for piece in pieces])
            tasks[keys[-1]] = functools.partial(_take, taken), (x.name, *[piece.chunk for piece in pieces])
            places.append(tuple([piece.placed for piece in pieces]))
        tasks[name, *index] = functools.partial(_make_chunk, op, x.shape, x.dtype, region, places, threads), keys
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[x])  # type: ignore[list-item]
    return da.Array(graph, name, chunks, meta=np.empty((0,) * len(shape), dtype))


def _edges(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def _pieces(edges: list[int], needed: tuple[int, int]) -> list[_Piece]:
    (low, high), pieces = needed, []
    for chunk in range(bisect.bisect_right(edges, low) - 1, bisect.bisect_left(edges, high)):
        start, stop = max(low, edges[chunk]), min(high, edges[chunk + 1])
        pieces.append(_Piece(chunk, slice(start - edges[chunk], stop - edges[chunk]), slice(start - low, stop - low)))
    return pieces


def _take(where: tuple[slice, ...], chunk: Any) -> Array:
    piece = as_array(chunk, "a chunk of x")[where]
    return piece.copy() if 2 * piece.size < chunk.size else piece  # a small view would keep the whole chunk alive


def _make_chunk(
    op: PlannedOp,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    region: Region,
    places: list[tuple[slice, ...]],
    threads: int,
    pieces: list[Array],
) -> Array:
    needs, part = op.bind(Form(shape, dtype)).part(region)
    source = pieces[0] if len(pieces) == 1 and pieces[0].dtype == dtype else np.empty(shape_of(needs), dtype)
    for place, piece in zip(places, pieces, strict=True):
        if piece is not source:
            source[place] = piece
    return op.run_once(part, source, None, threads)
