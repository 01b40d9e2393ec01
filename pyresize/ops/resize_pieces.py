"""A very long axis is resized a piece at a time, so that its whole table of weights never exists."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pyresize._base.checks import Array
from pyresize.ops.base import Piece
from pyresize.ops.conventions import LIBRARIES
from pyresize.ops.resize import Axis, Resize
from pyresize.ops.resize_region import ResizeRegion, index_of, narrowed, needed_range, whole

MOST_TABLE_BYTES = 32 << 20  # what the cache of plans can keep
PIECE_TABLE_BYTES = 1 << 20


def in_pieces(resize: Resize, axes: list[Axis], x: Array, out: Array) -> Iterator[Piece] | None:
    """The calls that together write `out`, or None where one plan should."""
    if not LIBRARIES[resize.like].plans_in_pieces(resize.mode, x.dtype == out.dtype == "uint8") or not out.size:
        return None
    axis, _, size, *_ = max(axes, key=lambda axis: max(axis[1:3]))
    middle = range(size // 2, min(size // 2 + 3, size))
    width = max(high - low for low, high in [needed_range(resize, x.shape, x.dtype, axis, d, d + 1) for d in middle])
    channels = math.prod(x.shape[axis + 1 :])  # a few of them each get their own copy of the weights
    bytes_per_output = (width + 1) * (channels if channels < 8 else 3) * max(x.itemsize, 4)
    if size * bytes_per_output <= MOST_TABLE_BYTES:
        return None
    length = max(PIECE_TABLE_BYTES // bytes_per_output, 1)

    def piece(start: int) -> Piece:
        region = narrowed(whole(out.shape), axis, start, min(start + length, size))
        return ResizeRegion(resize, x.shape, region, [0] * x.ndim, axes=axes), out[index_of(region)]

    return map(piece, range(0, size, length))
