"""The functions `warp` and `sample`. Their plans serve any coordinates, so new ones cost no planning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyresize._base.checks import Array
from pyresize._core.native import OpCache, sample_cut, warp_cut
from pyresize.ops.short_cuts import read_plainly
from pyresize.ops.warps.libraries import library_named
from pyresize.ops.warps.options import usual_codes
from pyresize.ops.warps.sample import run_sample
from pyresize.ops.warps.warp import AnyMatrices

_any_matrices = OpCache(AnyMatrices).get


def warp(
    x: Any,
    matrix: Any,
    size: Sequence[int] | None = None,
    *,
    like: str,
    mode: str = "linear",
    edge: str = "constant",
    fill: Any = 0,
    layout: str | None = None,
    axes: Sequence[int] | None = None,
    dtype: Any = None,
    inverse: bool = False,
    align_corners: bool = False,
    prefilter: bool = True,
    alpha: bool = False,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Sample an array, a CPU tensor or a PIL image through a matrix, with the result of the library that `like` names.

    Args:
        matrix: As that library takes it. A stack of N gives N results: from one image, or from a batch of N.
        size: The result's, in array order; the input's by default.
        like: "opencv" (warpAffine and warpPerspective), "pillow" (Image.transform), "torch" (affine_grid, then
            grid_sample) or "scipy" (affine_transform, with a homogeneous matrix).
        mode: "nearest", "linear" or "cubic".
        edge: What lies outside: "constant", "nearest", "mirror", "reflect", "wrap", or the library's own word.
        fill: The constant: a number that fits x's dtype, or one for each channel.
        layout, axes: Which axes are warped, as in `resize`.
        dtype: The result's; the input's by default.
        inverse: OpenCV's WARP_INVERSE_MAP: the matrix maps output to input.
        align_corners: torch's option.
        prefilter: SciPy's option.
        alpha: The last channel is straight alpha, so premultiply. A PIL image says so itself.
        out: Write here and return it.
        threads: At most this many; `get_num_threads()` by default.
    """
    numbers = library_named("warp", like).numbers(matrix)
    if axes is dtype is None and alpha is False and prefilter is True and type(fill) is int and fill == 0:
        pixels, facts = read_plainly(x, "warp: x")
        short_cut = warp_cut(usual_codes(like, mode, edge, align_corners, inverse), numbers, size, layout)
        if (result := short_cut.run(pixels, facts, out, threads)) is not None:
            return result
    op = _any_matrices(
        (numbers.shape, size, like, mode, edge, fill, layout, axes, dtype, alpha, align_corners, prefilter, inverse)
    )
    return op.run_with(x, numbers, out, threads)


def sample(
    x: Any,
    coordinates: Any,
    *,
    like: str,
    mode: str = "linear",
    edge: str = "constant",
    fill: Any = 0,
    layout: str | None = None,
    axes: Sequence[int] | None = None,
    dtype: Any = None,
    align_corners: bool = False,
    prefilter: bool = True,
    alpha: bool = False,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Sample x at given coordinates, with the result of the library that `like` names. The options are those of `warp`.

    Args:
        coordinates: For "opencv" (remap), (H, W, 2) of x and y in pixels. For "torch" (grid_sample), (N, H, W, 2) or
            (N, D, H, W, 3) of x, y and z from -1 to 1. For "scipy" (map_coordinates), (2, ...) or (3, ...) of indexes.
    """
    if axes is dtype is out is None and alpha is False and prefilter is True and type(fill) is int and fill == 0:
        pixels, facts = read_plainly(x, "sample: x")
        short_cut = sample_cut(usual_codes(like, mode, edge, align_corners, False), coordinates, layout)
        if (result := short_cut.run(pixels, facts, None, threads)) is not None:
            return result
    options = like, mode, edge, fill, layout, axes, dtype, alpha, align_corners, prefilter
    return run_sample(x, coordinates, options, out, threads)
