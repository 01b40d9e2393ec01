"""Running on an image that Pillow keeps in several blocks.

A resize reads the rows where they lie. Anything else goes in pieces, and only thin strips across the edges are copied.
"""

from __future__ import annotations

import bisect
import itertools
import math

from pyresize._base.checks import Array
from pyresize._base.regions import Region, index_of, narrowed, shape_of, whole
from pyresize._core import native
from pyresize._inputs import Blocks
from pyresize.ops.bound import Bound, Fusible

FEW_BYTES = 1 << 20  # they are copied in less time than finding the pieces takes


def _pieces(bound: Bound, edges: list[int]) -> list[Region]:
    """Cuts the axis of the result that follows the image's rows, where its outputs begin and cease to cross an edge."""
    region = whole(bound.result.shape)

    def rows_read(index: int) -> tuple[int, int]:
        return bound.needs(narrowed(region, axis, index, index + 1))[0]

    for axis, size in enumerate(bound.result.shape):
        first, last = rows_read(0), rows_read(size - 1)
        if first[1] - first[0] > edges[0]:  # as for a turn: each piece would copy whole blocks
            break
        if first != last:
            rising = range(size) if first < last else range(size)[::-1]
            cuts = {0, size}
            for edge in edges:
                cuts.add(bisect.bisect_right(rising, edge, key=lambda index: rows_read(index)[1]))
                cuts.add(bisect.bisect_left(rising, edge, key=lambda index: rows_read(index)[0]))
            ordered = sorted(cuts if first < last else [size - cut for cut in cuts])
            return [narrowed(region, axis, *bounds) for bounds in itertools.pairwise(ordered)]
    return [region]


def run_on_blocks(bound: Bound, x: Blocks, out: Array, threads: int) -> None:
    if not out.size:
        return
    if isinstance(bound, Fusible) and native.run_on_scattered_rows(bound.as_pass(), x.blocks, out, threads):
        return
    everything = whole(bound.result.shape)
    is_small = math.prod(shape_of(bound.needs(everything))) * x.dtype.itemsize < FEW_BYTES
    for region in [everything] if is_small else _pieces(bound, x.edges[1:-1]):
        needs, part = bound.part(region)
        source, result = x[index_of(needs)], out[index_of(region)]
        part.plan_once(source, result).run(source, result, threads)
