"""The Warp op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import PlannedOp
from pyresize.ops.warps.base import AnyCoordinates, WarpingOp
from pyresize.ops.warps.coordinates import Matrices, Outline
from pyresize.ops.warps.options import Options
from pyresize.ops.warps.warped import Warped


def _nested(numbers: Array) -> tuple[Any, ...]:
    return tuple(map(tuple, numbers.tolist()) if numbers.ndim == 2 else map(_nested, numbers))


def _check_size(size: Any, rank: int) -> tuple[int, ...] | None:
    if size is not None and not (checks.is_sequence(size) and len(size) == rank):
        raise ValueError(f"warp: size is {size!r}, but matrix is for {rank} axes; give one entry for each")
    return None if size is None else tuple([checks.count("warp: size", length) for length in size])


def _warped(options: Options, form: Form, size: Sequence[int] | None, matrices: Array | Outline) -> Warped:
    axes = options.chosen_axes(form, matrices.shape[-1] - 1)
    return Warped(options, form, axes, size or [form.shape[axis] for axis in axes.spatial], Matrices(matrices))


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
        options = Options("warp", like, mode, edge, fill, layout, axes, dtype, alpha, align_corners, prefilter, inverse)
        numbers = options.library.numbers(matrix).copy()
        options.library.check(numbers, options.inverse)
        self._keep(options, numbers, _check_size(size, numbers.shape[-1] - 1))

    def _keep(self, options: Options, numbers: Array, size: tuple[int, ...] | None) -> None:
        own = {"matrix": _nested(numbers) if numbers.size else numbers, "size": size}
        self._set_options(options, numbers.shape[-1] - 1, own, ("inverse", "align_corners", "prefilter"))
        self._derive(_numbers=numbers, rearranges=numbers.ndim == 3)
        if options.is_usual:
            self._derive(short_cut=native.warp_cut(options.codes, numbers, size, options.layout))

    @classmethod
    def unchecked(cls, numbers: Array, options: Options) -> Warp:
        """In a third of the time, from arguments that are known to be right."""
        warp = cls.__new__(cls)
        warp._keep(options, numbers, None)
        return warp

    def bind(self, form: Form) -> Warped:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        return _warped(self.options, form, self.size, self._numbers)


class AnyMatrices(AnyCoordinates):
    """For matrices of this shape. `options` are the arguments of `Options`."""

    _size: tuple[int, ...] | None

    def __init__(self, shape: tuple[int, ...], size: Sequence[int] | None, *options: Any) -> None:
        super().__init__(Options("warp", *options), shape[-1] - 1, Outline(shape))
        self.__dict__["_size"] = _check_size(size, self._rank)

    def bind_at(self, form: Form, coordinates: Array | Outline) -> Warped:
        """`bind`, with the matrices or their shape."""
        if not isinstance(coordinates, Outline):
            self.options.library.check(coordinates, self.options.inverse)
        return _warped(self.options, form, self._size, coordinates)
