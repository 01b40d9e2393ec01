"""A masked array is resized as a plain one in which the masked items stand out."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import Form
from pyresize._core import native
from pyresize.ops.resizing.modes import NEAREST
from pyresize.ops.resizing.nodata import is_nodata, item_of, work_dtype_of

if TYPE_CHECKING:
    from pyresize.ops.resize import Resize

Masked = np.ma.MaskedArray[Any, Any]


@dataclasses.dataclass(frozen=True)
class Marked:
    """`op` takes items of `dtype`, with its `nodata` for the masked ones. The result has `result_dtype`."""

    op: Resize
    dtype: DType
    result_dtype: DType
    fill_value: Any

    def plain(self, x: Masked) -> Array:
        return np.where(np.ma.getmaskarray(x), item_of(self.op.nodata, self.dtype), np.ma.getdata(x)).astype(
            self.dtype, copy=False
        )

    def masked(self, y: Array) -> Masked:
        mask = is_nodata(y, self.op.nodata)
        if y.dtype.kind == "f" and self.result_dtype.kind in "iu":
            limits = np.iinfo(self.result_dtype)
            y = np.where(mask, 0, y * native.tie_nudge(y.itemsize))
            y = np.trunc(y + np.copysign(0.5, y)).clip(limits.min, limits.max)
        return np.ma.MaskedArray(y.astype(self.result_dtype, copy=False), mask, fill_value=self.fill_value)


class WithSpareLabel(Marked):
    """No dtype is wider than these labels, so one of their own values must do."""

    def plain(self, x: Masked) -> Array:
        if (x == self.op.nodata).any():
            raise ValueError(f"resize: x has the label {self.op.nodata}; give nodata, as a label that it lacks")
        return super().plain(x)


class InRecords(Marked):
    """Each item moves together with its flag."""

    def plain(self, x: Masked) -> Array:
        records = np.empty(x.shape, self.dtype)
        records["data"], records["mask"] = np.ma.getdata(x), np.ma.getmaskarray(x)
        return records

    def masked(self, y: Array) -> Masked:
        return np.ma.MaskedArray(y["data"].copy(), y["mask"].copy(), fill_value=self.fill_value)


def marking(op: Resize, shape: tuple[int, ...], x: Masked) -> Marked:
    """For an array of this shape whose items are like those of `x`."""
    dtype, result = x.dtype, op.bind(Form(shape, x.dtype)).result.dtype
    # NumPy's default does not fit the small dtypes, and Dask's workers cannot send each other such an array.
    with np.errstate(over="ignore"):
        fill = np.asarray(x.fill_value if result == dtype else np.ma.default_fill_value(result)).astype(result)
    if op.alpha or op.coordinates == "tf_crop_and_resize":
        raise ValueError("resize: a masked array takes neither alpha nor coordinates='tf_crop_and_resize'")
    if op.nodata is not None:
        return Marked(op, dtype, result, fill)
    if "label" in op.modes and dtype.itemsize == 8:
        return WithSpareLabel(op.replace(nodata=np.iinfo(dtype).max), dtype, result, fill)
    if "label" in op.modes:
        wider = np.dtype(f"i{2 * dtype.itemsize}")
        return Marked(op.replace(nodata=np.iinfo(wider).max, dtype=None), wider, result, fill)
    if op.modes <= NEAREST and not op.blurs_nearest(dtype):
        op = op.replace(antialias=False)
        if result == dtype:
            return InRecords(op.replace(dtype=None), np.dtype([("data", dtype), ("mask", bool)]), result, fill)
    work = work_dtype_of(dtype, result)
    return Marked(op.replace(nodata=np.nan, dtype=work if result.kind in "iu" else result), work, result, fill)


def resize_masked(op: Resize, x: Masked, out: Array | None, threads: int | None) -> Masked:
    marked = marking(op, x.shape, x)
    result = marked.masked(marked.op(marked.plain(x), threads=threads))
    if out is None:
        return result
    if not isinstance(out, np.ma.MaskedArray):
        raise TypeError(f"resize: x is a masked array, so out must be one too, not {type(out).__name__}")
    native.check_out("resize", out.data, result.shape, result.dtype)
    out.data[...] = result.data
    out.soften_mask().mask = result.mask
    return out
