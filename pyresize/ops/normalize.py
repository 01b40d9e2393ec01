"""The Normalize op."""

from __future__ import annotations

import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Facts, Form
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._core.native import FusedPass, normalize_cut
from pyresize._inputs import Colours
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound, Fusible, Mapping
from pyresize.ops.gradients import LinearOp, transposed

if TYPE_CHECKING:
    from pyresize._core.native import Plan


def _single(where: str, value: Any) -> float:
    if not abs(checks.finite(where, value)) < 3e38:
        raise ValueError(f"{where} has {value!r}, which does not fit float32")
    return float(value)


def _divisor(where: str, value: Any) -> float:
    if abs(_single(where, value)) < 1e-37:
        raise ValueError(f"{where} has {value!r}, which cannot be divided by")
    return float(value)


def _check_letters(layout: str, to: str) -> None:
    if sorted(layout.replace("C", "") if "C" in to else layout) != sorted(to.replace("C", "")):
        raise ValueError(f"normalize: to={to!r} must have the letters of layout={layout!r}")


@public
class Normalize(LinearOp):
    """`pyresize.normalize` with its options checked once."""

    _name = "normalize"
    colours = Colours.VALUES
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
        if self.dtype.char not in "fe" or not self.dtype.isnative:
            raise TypeError(f"normalize: dtype is {self.dtype}, but must be float32 or float16")
        if layout and to:
            _check_letters(layout, to)
        means, stds = (array.array("f", x if isinstance(x, tuple) else [x]) for x in (self.mean, self.std))
        if 1 not in (len(means), len(stds)) and len(means) != len(stds):
            raise ValueError(f"normalize: mean has {len(means)} entries but std has {len(stds)}; give one per channel")
        count = max(len(means), len(stds))
        constants = means.tobytes() * (count // len(means)), stds.tobytes() * (count // len(stds))
        short_cut = normalize_cut(self.mean, self.std, max_value, self.layout, self.to, self.dtype)
        self._derive(_constants=constants, rearranges=to is not None, short_cut=short_cut)

    def _guessed_layout(self, form: Form, known: str | None) -> str:
        """`to` gives the letters, and the channels are last, or absent from a gray image."""
        assert self.to
        letters, rank = "".join(sorted(self.to, key="NDHWC".index)), len(form.shape)
        if rank == len(letters) - 1 and "C" in letters and "N" not in letters and not known:
            return letters[:-1]
        if rank < len(letters):
            raise ValueError(f"normalize: to={self.to!r} has {len(letters)} axes, but x has {rank}; give layout")
        if "C" in letters and not known:
            layouts.check_not_a_tensor_batch("normalize", form)
            if len(self._constants[0]) == 4 and not layouts.may_be_channels(form.shape[-1]):
                raise ValueError(
                    f"normalize: cannot tell which axis of shape {form.shape} has the channels; give layout"
                )
        return letters.rjust(rank, "N")

    def _layouts(self, form: Form) -> tuple[str | None, str | None]:
        """The input's and the result's."""
        layout = layouts.known_layout("normalize", self.layout, form)
        if self.to is None or self.layout:
            return layout, self.to or layout
        if layout is None or layout.endswith("C"):
            layout = self._guessed_layout(form, layout)
        to = "N" * (layout.count("N") - self.to.count("N")) + self.to
        _check_letters(layout, to)
        return layout, to

    def _channel_axis(self, form: Form, layout: str | None) -> int:
        """-1 where one constant serves all."""
        count, shape = len(self._constants[0]) // 4, form.shape
        if count == 1:
            return -1
        if layout is None:
            layouts.check_not_a_tensor_batch("normalize", form)
        axis = layouts.channel_axis(layout, len(shape))
        channels = shape[axis] if axis >= 0 else 1
        if isinstance(channels, int) and channels != count:
            raise ValueError(
                f"normalize: mean and std have {count} entries, but x of shape {shape} has {channels} "
                "channels; give one for each, and layout if the channels are not last"
            )
        return axis

    def bind(self, form: Form) -> Normalized:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        self._check_items(form)
        if not checks.is_numeric(form.dtype):
            raise TypeError(f"normalize: x has dtype {form.dtype}, but must be {checks.NUMERIC_NAMES}")
        if self.max_value is None and form.dtype.char != "B":
            raise ValueError(
                f"normalize: max_value must be given for {form.dtype}, as 1 for values in 0..1 or 255 for 0..255; "
                "only uint8 implies it"
            )
        layout, to = self._layouts(form)
        order = layouts.order(layout, to) if layout and to and layout != to else None
        shape = form.shape if order is None else tuple([1 if axis is None else form.shape[axis] for axis in order])
        result = Form(shape, self.dtype, Facts(to, False, form.facts.origin, form.facts.is_image))
        return Normalized(self, form, result, self._channel_axis(form, layout), order)

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(
            mean=[0.0] * len(self.mean) if isinstance(self.mean, tuple) else 0.0, max_value=self.max_value or 255
        )


class Normalized(Fusible):
    """`mean` and `std` are float32, one for each index of `axis`, or single if that is -1."""

    def __init__(self, op: Normalize, source: Form, result: Form, axis: int, order: layouts.Order | None) -> None:
        self.source, self.result, self.axis, self.order = source, result, axis, order
        self.max_value, (self.mean, self.std) = op.max_value or 255, op._constants

    def onto(self, fused: FusedPass) -> FusedPass | None:
        return fused.scaled(self.axis, self.max_value, self.mean, self.std, self.order)

    again = onto

    def mapping(self) -> Mapping:
        rank = len(self.source.shape)
        return Mapping(np.eye(rank + 1), [self.order.index(axis) if self.order else axis for axis in range(rank)])

    def transpose(self) -> Bound:
        def plan(dy: Array, dx: Array) -> Plan:
            in_order = layouts.in_input_order(dy, self.mapping().axes)
            fused = FusedPass(dx.shape, dx.dtype).scaled(self.axis, self.max_value, self.mean, self.std, None)
            assert fused
            return fused.plan(in_order, dx)

        return transposed(self, plan)

    def is_identity(self) -> bool:
        mean, std = (np.frombuffer(values, np.float32) for values in (self.mean, self.std))
        keeps_form = self.order is None and self.result.dtype == self.source.dtype
        return keeps_form and self.max_value == 1 and not mean.any() and bool((std == 1).all())
