"""The Patches op."""

from __future__ import annotations

from typing import Any

from pyresize._base import checks, layouts
from pyresize._base.forms import Form
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._core import native
from pyresize.ops.base import Op, colours_to_move
from pyresize.ops.gradients import LinearOp
from pyresize.ops.pad import Widths
from pyresize.ops.windows import Ints, Windowed, WindowOp, window_arguments


@public
class Patches(WindowOp, LinearOp):
    """`pyresize.patches` with its options checked once."""

    _name = "patches"
    kernel: int | tuple[int, ...]
    fill: Any

    def __init__(
        self,
        kernel: Ints,
        stride: Ints = 1,
        *,
        padding: str | Widths = "valid",
        dilation: Ints = 1,
        fill: Any = 0,
        layout: str | None = None,
        order: str = "hwc",
    ) -> None:
        self._set(
            kernel=checks.one_or_each("patches: kernel", kernel, checks.count),
            **window_arguments("patches", stride, padding, dilation, layout, order),
            fill=checks.fill_value("patches: fill", fill),
        )
        self._settle_rank(kernel=self.kernel)
        self._derive(colours=colours_to_move(self.layout, self.fill))
        if self.dilation == 1 and type(self.fill) is int and self.fill == 0:
            self._derive(short_cut=native.patches_cut(self.kernel, self.stride, self.padding, self.layout, self.order))

    def _layout_of(self, form: Form) -> str:
        known, shape = layouts.known_layout("patches", self.layout, form), form.shape
        if known and self._spatial_rank in (None, len(layouts.spatial_axes(known))):
            return known
        count = self._spatial_rank or (1 if len(shape) == 1 else 2)
        if len(shape) < count or (known and "C" in known[:-1]):
            raise ValueError(f"patches: kernel is for {count} axes, but x has shape {shape}; give layout")
        if len(shape) == count:
            return layouts.SPATIAL[-count:]
        if count > 1 or layouts.may_be_channels_of_signal(*shape[-2:]) or len(shape) > 2:
            return layouts.guessed_layout("patches", count, form)
        return "WC".rjust(len(shape), "N")  # frames of features, of which there are often many

    def bind(self, form: Form) -> Windowed:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        self._check_items(form)
        bound = self._windowed(form, self._layout_of(form), self.kernel)
        bound.fill = checks.fill_along("patches: fill", self.fill, form.dtype, form.shape, bound.channel)[0]
        return bound

    def _linear_part(self, spec: Spec) -> Op:
        return self.replace(fill=0)
