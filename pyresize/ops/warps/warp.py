"""The Warp op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.value import public
from pyresize.ops.base import PlannedOp
from pyresize.ops.warps.base import WarpingOp
from pyresize.ops.warps.coordinates import Matrices
from pyresize.ops.warps.libraries import inverted
from pyresize.ops.warps.options import Options
from pyresize.ops.warps.warped import Warped


def _nested(values: Any) -> Any:
    return tuple(map(_nested, values)) if isinstance(values, list) else values


class MatrixOp(WarpingOp):
    """A warp by matrices, which masks can follow."""

    def for_labels(self, bound: Warped, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The nearest sample to each of this op's coordinates."""
        options, own = bound.options, [axes[axis] for axis in bound.axes.spatial]
        shared = {name: getattr(options, name) for name in ("like", "edge", "align_corners", "inverse")}
        return [Warp(bound.coordinates.values, bound.size, mode="nearest", fill=fill, axes=own, **shared)]


@public
class Warp(MatrixOp):
    """`pyresize.warp` with its matrix and its options checked once."""

    _name = "warp"
    matrix: tuple[Any, ...]
    size: tuple[int, ...] | None
    _numbers: Array

    def __init__(
        self,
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
    ) -> None:
        options = Options.checked(
            "warp", like, mode, edge, fill, layout, axes, dtype, align_corners, inverse, prefilter, alpha
        )
        numbers = options.library.numbers(matrix).copy()
        rank = numbers.shape[-1] - 1
        if not np.isfinite(numbers).all():
            raise ValueError("warp: matrix has a NaN or an infinity, but must be finite")
        if options.library.goes_forwards and not options.inverse:
            inverted(numbers[..., : numbers.shape[-2]])
        if size is not None:
            if not checks.is_sequence(size) or len(size) != rank:
                raise ValueError(f"warp: size is {size!r}, but matrix is for {rank} axes; give one entry for each")
            size = checks.each("warp: size", size, checks.count)
        own = {"matrix": _nested(numbers.tolist()) if numbers.size else numbers, "size": size}
        self._set_options(options, rank, own, "inverse align_corners prefilter")
        self._derive(_numbers=numbers, rearranges=numbers.ndim == 3)

    def bind(self, form: Form) -> Warped:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        axes = self.options.chosen_axes(form, self._rank)
        size = self.size or [form.shape[axis] for axis in axes.spatial]
        return Warped(self.options, form, axes, size, Matrices(self._numbers))


def any_warp(shape: tuple[int, ...], size: Sequence[int] | None, **options: Any) -> Warp:
    """One to `run_with` any matrices of this shape."""
    return Warp(np.broadcast_to(np.eye(shape[-2], shape[-1]), shape), size, **options)
