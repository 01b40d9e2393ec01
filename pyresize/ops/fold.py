"""The Fold op, which puts patches back."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Facts, Form, Shape
from pyresize._base.spec import Spec, shapes_match
from pyresize._base.value import public
from pyresize._core.native import fold_cut
from pyresize.ops.base import Op
from pyresize.ops.bound import Bound
from pyresize.ops.gradients import plan_sums
from pyresize.ops.pad import Widths
from pyresize.ops.patches import Patches
from pyresize.ops.plans import Routine
from pyresize.ops.windows import Ints, Windowed, WindowOp, each_axis, window_arguments

if TYPE_CHECKING:
    from pyresize._core.native import Plan

_BAND_ITEMS = 1 << 16


def _window(window: Any) -> Array:
    array = np.array(window)
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3 or not np.isfinite(array).all():
        raise ValueError(f"fold: reduce must be 'sum', 'mean' or finite weights in the kernel's shape, not {window!r}")
    array = array.astype(np.float64)
    array.flags.writeable = False
    return array


@public
class Fold(WindowOp):
    """`pyresize.fold` with its options checked once."""

    _name = "fold"
    size: tuple[int, ...]
    reduce: str | Array
    kernel: int | tuple[int, ...] | None

    def __init__(
        self,
        size: Ints,
        stride: Ints = 1,
        *,
        padding: str | Widths = "valid",
        dilation: Ints = 1,
        reduce: Any = "sum",
        layout: str | None = None,
        order: str = "hwc",
        kernel: Ints | None = None,
    ) -> None:
        size = checks.each("fold: size", size if checks.is_sequence(size) else [size], checks.count)
        self._set(
            size=size,
            **window_arguments("fold", stride, padding, dilation, layout, order),
            reduce=checks.choice("fold: reduce", reduce, ("sum", "mean"))
            if isinstance(reduce, str)
            else _window(reduce),
            kernel=None if kernel is None else checks.one_or_each("fold: kernel", kernel, checks.count),
        )
        self._settle_rank(size=size, kernel=self.kernel)
        if order == "unfold" and kernel is None and isinstance(self.reduce, str):
            raise ValueError("fold: order='unfold' hides the kernel's size, so give kernel")
        if self.dilation == 1 and type(self.reduce) is str and self.reduce == "sum":
            self._derive(short_cut=fold_cut(size, self.kernel, self.stride, self.padding, self.layout, self.order))

    def _kernel_of(self, shape: Shape) -> tuple[int, ...]:
        count = len(self.size)
        if self.kernel is not None:
            return each_axis(self.kernel, count)
        if self.order == "unfold":
            return np.shape(self.reduce)
        kernel = shape[-count - 1 : -1] if self.order == "hwc" else shape[-count:]
        if not all(isinstance(size, int) and size > 0 for size in kernel):
            raise ValueError(f"fold: patches of shape {shape} have no known, non-empty kernel")
        return kernel

    def bind(self, form: Form) -> Folded:
        """Check the patches, whose sizes may be symbols, and work out all that follows from them."""
        shape, count = form.shape, len(self.size)
        if not checks.is_numeric(form.dtype):
            raise TypeError(f"fold: patches has dtype {form.dtype}, but must be {checks.NUMERIC_NAMES}")
        lead = len(shape) - (2 if self.order == "unfold" else 2 * count + 1)
        layout = self.layout or "N" * lead + "DHW"[-count:] + "C"
        if lead != layout.count("N"):
            raise ValueError(
                f"fold: patches has shape {shape}, which does not suit size={self.size}, order={self.order!r} "
                f"and layout={self.layout!r}"
            )
        kernel = self._kernel_of(shape)
        if not isinstance(self.reduce, str) and self.reduce.shape != kernel:
            raise ValueError(f"fold: reduce is a window of shape {self.reduce.shape}, but the kernel is {kernel}")
        if self.order == "unfold":
            channels = math.floor(shape[lead] / math.prod(kernel))
        else:
            channels = shape[-1 if self.order == "hwc" else lead + count]
        batch, sizes = iter(shape), iter(self.size)
        image = [channels if letter == "C" else next(batch if letter == "N" else sizes) for letter in layout]
        patches = self._windowed(Form(tuple(image), form.dtype, Facts(layout)), layout, kernel)
        if not shapes_match(shape, patches.result.shape):
            raise ValueError(f"fold: patches has shape {shape}, but size={self.size} has {patches.result.shape}")
        self._check_items(patches.source)
        return Folded(form, patches, self.reduce)

    def infer_unknown(self, dtype: DType | None) -> DType | None:
        """The dtype stays."""
        return dtype

    def for_layout(self, layout: str | None) -> Self:
        """Itself, since its `layout` is the result's."""
        return self

    def grad(self, spec: Spec) -> Op:
        """The patches of the result's gradient. Only a sum has one."""
        if not isinstance(self.reduce, str) or self.reduce != "sum":
            raise ValueError("fold: only reduce='sum' has a gradient; divide by the coverage in a step of its own")
        patches = self.bind(self._form_of(spec)).patches
        options: dict[str, Any] = {
            "padding": self.padding,
            "dilation": self.dilation,
            "layout": patches.layout,
            "order": self.order,
        }
        return Patches([window.kernel for window in patches.windows], self.stride, **options)


class Folded(Bound):
    """The transpose of `patches`; unless `reduce` is "sum", it is weighed, and divided by the total weight."""

    def __init__(self, source: Form, patches: Windowed, reduce: str | Array) -> None:
        self.source, self.result, self.patches, self.reduce = source, patches.source, patches, reduce

    def plan(self, x: Array, out: Array) -> Plan:
        return plan_sums(self._plan_floats, x, out)

    def _plan_floats(self, x: Array, out: Array) -> Plan:
        weights = None if isinstance(self.reduce, str) else self.reduce.astype(x.dtype).tobytes()
        sums = self.patches.plan_between(out, x, True, weights)
        if isinstance(self.reduce, str) and self.reduce == "sum":
            return sums
        # Between its first and last rows the total weight repeats, so a shorter plane's stands for it.
        first, *others = windows = self.patches.windows
        shape = [size if axis in [window.axis for window in windows] else 1 for axis, size in enumerate(out.shape)]
        margin, height = first.kernel * first.dilation + first.stride, shape[first.axis]
        band = math.ceil(_BAND_ITEMS * height / math.prod(shape) / first.stride) * first.stride
        skipped = max(height - 2 * margin - band, 0) // first.stride * first.stride
        shape[first.axis] -= skipped
        shorter = first._replace(positions=max(first.positions - skipped // first.stride, 0))
        plane = Windowed(Form(tuple(shape), x.dtype), self.patches.layout, [shorter, *others], self.patches.order)
        ones = np.broadcast_to(x.dtype.type(1), plane.result.shape)
        covering = plane.plan_between(np.empty(shape, x.dtype), ones, True, weights)

        def run(x: Array, out: Array, threads: int) -> None:
            sums.run(x, out, threads)
            covering.run(ones, coverage := np.empty(shape, x.dtype), threads)
            coverage[coverage == 0] = 1
            rows, coverage = out.swapaxes(0, first.axis), coverage.swapaxes(0, first.axis)
            rows[:margin] /= coverage[:margin]
            for start in range(margin, margin + skipped, band):
                count = min(band, margin + skipped - start)
                rows[start : start + count] /= coverage[margin : margin + count]
            rows[margin + skipped :] /= coverage[margin:]

        return Routine("sums, divided by their total weight", run, sums.nbytes + covering.nbytes)
