"""What a matrix means in each library that has warps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._core import native
from pyresize._inputs import as_array
from pyresize.ops.conventions import LIBRARIES

EDGES = ("constant", "nearest", "mirror", "reflect", "wrap", "grid-constant", "short-wrap")  # as pyresize_warp_edge
_COMMON_EDGES = {edge: edge for edge in EDGES[:5]}
_FLOAT64 = np.dtype(np.float64)


def inverted(matrices: Array) -> Array:
    with np.errstate(all="ignore"):
        inverse = np.linalg.inv(matrices) if np.all(np.linalg.det(matrices)) else np.array(np.nan)
    if not np.isfinite(inverse).all():
        raise ValueError("warp: matrix is singular, so it cannot be inverted")
    return inverse


class WarpLibrary(native.WarpLibraryRow):
    """A row of the core's table. Our own matrices are homogeneous and in array order, and take a point of the result
    to one of the input, where the sample at index i spans the coordinates from i to i + 1.
    """

    def __init__(self, code: int) -> None:
        self.row = list(LIBRARIES.values())[code]
        self.shapes = [(rows, rank + 1) for rank in range(2, self.most_rank + 1) for rows in (rank, rank + 1)]
        # Without and with align_corners: the words that it takes, each with its entry of EDGES.
        self.edge_names = [_COMMON_EDGES | self.edges(align_corners) for align_corners in (False, True)]
        self.context = f" with like={self.row.name!r}"

    def numbers(self, matrix: Any) -> Array:
        """A matrix, or a stack of them, as a float64 array."""
        numbers = matrix if type(matrix) is np.ndarray else as_array(matrix, "warp: matrix")
        if numbers.dtype != _FLOAT64:
            if numbers.dtype.kind not in "iuf":
                raise TypeError(f"warp: matrix has dtype {numbers.dtype}, but must hold real numbers")
            numbers = numbers.astype(_FLOAT64)
        if numbers.shape[-2:] in self.shapes and numbers.ndim <= 3:
            return numbers
        if self.has_perspective and numbers.shape[-1:] in ((6,), (8,)) and numbers.ndim <= 2:
            if numbers.shape[-1] == 8:
                numbers = np.insert(numbers, 8, 1, axis=-1)
            return numbers.reshape(*numbers.shape[:-1], numbers.shape[-1] // 3, 3)
        raise ValueError(
            f"warp: matrix has shape {numbers.shape}, but like={self.row.name!r} takes "
            f"{' or '.join(map(str, self.shapes))}{', 6 or 8 numbers' * self.has_perspective}, or a stack of those"
        )

    def _line(self, size: int, align_corners: bool = False) -> tuple[float, float]:
        """The factor and the shift from the library's coordinate along an axis of this size to ours."""
        return ((size - align_corners) / 2, size / 2) if self.has_corners else (1, 0.5 - self.centre)

    def _frame(self, sizes: Sequence[int], align_corners: bool) -> Array:
        frame = np.eye(len(sizes) + 1)
        for axis, size in enumerate(sizes):
            frame[axis, [axis, -1]] = self._line(size, align_corners)
        return frame if self.array_order else frame[:, [*range(len(sizes))[::-1], -1]]

    def to_ours(
        self, numbers: Array, sizes: Sequence[int], result_sizes: Sequence[int], align_corners: bool, inverse: bool
    ) -> Array:
        square = np.broadcast_to(np.eye(len(sizes) + 1), (*numbers.shape[:-2], len(sizes) + 1, len(sizes) + 1)).copy()
        square[..., : numbers.shape[-2], :] = numbers
        if self.goes_forwards and not inverse:
            square = inverted(square)
        # An axis of one sample has no length between its corners. Its one point is the middle either way.
        spanned = [2 if size == 1 and align_corners else size for size in result_sizes]
        result_frame = self._frame(spanned, align_corners)
        result_frame[:-1, -1] -= np.subtract(spanned, result_sizes) / 2
        ours: Array = self._frame(sizes, align_corners) @ square @ np.linalg.inv(result_frame)
        return ours

    def from_pillows(self, rows: list[list[float]], sizes: Sequence[int], result_sizes: Sequence[int]) -> Array:
        """The affine (2, 3) that does here, with `inverse` if there is one, what these rows do in Pillow."""
        if self.centre == 0.5:
            return np.array(rows)
        (right, across), (down, along) = (self._line(size) for size in result_sizes[::-1])
        own = [
            [p * right / unit, q * down / unit, (p * across + q * along + r - origin) / unit]
            for (p, q, r), (unit, origin) in zip(rows, map(self._line, sizes[::-1]), strict=True)
        ]
        return np.array([[q, p, r] for p, q, r in own[::-1]] if self.array_order else own)


WARP_LIBRARIES = {
    library.row.name: library for library in map(WarpLibrary, range(native.LIBRARY_COUNT)) if library.most_rank
}


def library_named(name: str, like: object) -> WarpLibrary:
    """`name` is what the error starts with."""
    found = WARP_LIBRARIES.get(like) if type(like) is str else None
    return found or WARP_LIBRARIES[checks.choice(f"{name}: like", like, WARP_LIBRARIES)]
