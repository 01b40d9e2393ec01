"""The Normalize op."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import NativeOp, Op, Shape

_NO_RESIZE = (0, 0, 0, 0, 0, 0, 0, math.nan)


def _single(where: str, value: Any) -> float:
    if not abs(checks.finite(where, value)) < 3e38:
        raise ValueError(f"{where} has {value!r}, which does not fit float32")
    return float(value)


def _divisor(where: str, value: Any) -> float:
    if abs(_single(where, value)) < 1e-37:
        raise ValueError(f"{where} has {value!r}, which cannot be divided by")
    return float(value)


def _input_layout(layout: str | None, to: str | None, rank: int) -> str | None:
    if layout or not to:
        layouts.named_axes("normalize", layout, None, rank)
        return layout
    letters = "".join(sorted(to, key="NDHWC".index))
    if rank == len(letters) - 1 and "C" in letters and "N" not in letters:  # a gray image
        return letters[:-1]
    if rank < len(letters):
        raise ValueError(f"normalize: to={to!r} has {len(letters)} axes, but x has {rank}; give layout")
    return letters.rjust(rank, "N")


@functools.lru_cache(256)
def _arrangement(layout: str | None, to: str | None, rank: int) -> tuple[tuple[int | None, ...], int]:
    """The input's axis for each of the result's, and the input's channel axis."""
    layout = _input_layout(layout, to, rank)
    channel = layouts.channel_axis(layout, rank)
    if not (layout and to):
        return tuple(range(rank)), channel
    batch = iter([axis for axis, letter in enumerate(layout) if letter == "N"])
    axes = [
        next(batch) if letter == "N" else layout.index(letter) if letter in layout else None
        for letter in to.rjust(rank, "N")
    ]
    return tuple(axes), channel


@public
class Normalize(NativeOp):
    """`pyresize.normalize` with its options checked once."""

    _name = "normalize"
    _gradient_adds = False
    mean: float | tuple[float, ...]
    std: float | tuple[float, ...]
    max_value: float | None
    layout: str | None
    to: str | None
    dtype: DType
    _constants: tuple[bytes, bytes]  # float32, with one entry or one for each channel

    def __init__(
        self,
        mean: float | Sequence[float],
        std: float | Sequence[float],
        *,
        max_value: float | None = None,
        layout: str | None = None,
        to: str | None = None,
        dtype: Any = "float32",
    ) -> None:
        if max_value is not None:
            max_value = _divisor("normalize: max_value", checks.positive("normalize: max_value", max_value))
        self._set(
            mean=checks.one_or_each("normalize: mean", mean, _single),
            std=checks.one_or_each("normalize: std", std, _divisor),
            max_value=max_value,
            layout=layouts.check_layout("normalize: layout", layout),
            to=layouts.check_layout("normalize: to", to),
            dtype=checks.dtype_of("normalize: dtype", dtype),
        )
        if self.dtype not in (np.float32, np.float16):
            raise TypeError(f"normalize: dtype is {self.dtype}, but must be float32 or float16")
        if layout and to and sorted(layout.replace("C", "") if "C" in to else layout) != sorted(to.replace("C", "")):
            raise ValueError(f"normalize: to={to!r} must have the letters of layout={layout!r}")
        means, stds = np.array(self.mean, np.float32, ndmin=1), np.array(self.std, np.float32, ndmin=1)
        if 1 not in (len(means), len(stds)) and len(means) != len(stds):
            raise ValueError(f"normalize: mean has {len(means)} entries but std has {len(stds)}; give one per channel")
        self._derive(_constants=tuple(values.tobytes() for values in np.broadcast_arrays(means, stds)))

    def result_axes(self, rank: int) -> tuple[int | None, ...]:
        """For each axis of the result, the input's axis; None for a channel axis that a gray image gains."""
        return _arrangement(self.layout, self.to, rank)[0]

    def in_input_order(self, result: Array, rank: int) -> Array:
        """A view of a result with its axes as an input of this rank has them."""
        axes = self.result_axes(rank)
        if None in axes:
            result = result.squeeze(axes.index(None))
        kept = [axis for axis in axes if axis is not None]
        return result.transpose([kept.index(axis) for axis in range(rank)])

    def _scaling(self, shape: Shape, dtype: DType) -> tuple[int, float, bytes, bytes]:
        """The core's arguments for an input of this kind, which is checked. The axis is -1 for a single mean."""
        if not checks.is_numeric(dtype):
            raise TypeError(f"normalize: x has dtype {dtype}, but must be {checks.NUMERIC_NAMES}")
        if self.max_value is None and dtype.char != "B":
            raise ValueError(
                f"normalize: max_value must be given for {dtype}, as 1 for values in 0..1 or 255 for 0..255; "
                "only uint8 implies it"
            )
        mean, std = self._constants
        axis = -1
        if len(mean) > 4:
            axis = _arrangement(self.layout, self.to, len(shape))[1]
            channels = shape[axis] if axis >= 0 else 1
            if isinstance(channels, int) and channels != len(mean) // 4:
                raise ValueError(
                    f"normalize: mean and std have {len(mean) // 4} entries, but x of shape {shape} has {channels} "
                    "channels; give one for each, and layout if the channels are not last"
                )
        return axis, self.max_value or 255, mean, std

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        self._check_input(shape, dtype)
        self._scaling(shape, dtype)
        return tuple([1 if axis is None else shape[axis] for axis in self.result_axes(len(shape))]), self.dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        return _plan_scaling(x, self.in_input_order(out, x.ndim), self._scaling(x.shape, x.dtype))

    def _gradient_plan(self, dy: Array, dx: Array, input_dtype: DType) -> native.NativePlan:
        axis, max_value, mean, std = self._scaling(dx.shape, input_dtype)
        return _plan_scaling(self.in_input_order(dy, dx.ndim), dx, (axis, max_value, bytes(len(mean)), std))

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(mean=0.0, max_value=self.max_value or 255)

    def is_identity(self, spec: Spec) -> bool:
        """Whether every input with this spec comes out unchanged."""
        rank = len(spec.shape)
        keeps_axes = self.infer(spec) == spec and self.result_axes(rank) == tuple(range(rank))
        return keeps_axes and self.max_value == 1 and not np.any(self.mean) and bool(np.all(np.equal(self.std, 1)))


class Scale(NativeOp):
    """The arithmetic of `op` without its change of layout, for the channels from `start` to `stop` along `axis`."""

    _name = "normalize"

    def __init__(self, op: Normalize, axis: int, start: int, stop: int) -> None:
        mean, std = op._constants
        scaling = axis, op.max_value or 255, mean[4 * start : 4 * stop], std[4 * start : 4 * stop]
        self._derive(scaling=scaling, dtype=op.dtype, _key=(op._key, axis, start, stop))

    scaling: tuple[int, float, bytes, bytes]
    dtype: DType

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        return shape, self.dtype

    def _plan(self, x: Array, out: Array) -> native.NativePlan:
        return _plan_scaling(x, out, self.scaling)


def _plan_scaling(x: Array, out: Array, scaling: tuple[int, float, bytes, bytes]) -> native.NativePlan:
    return native.resize_plan(x, out, _NO_RESIZE, (), 1, scaling, x.dtype)
