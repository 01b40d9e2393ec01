"""What ONNX and its runtime make of a resize, and where the libraries differ from them."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base.checks import DType
from pyresize._base.forms import Form
from pyresize._base.symbols import call
from pyresize.onnx.writer import Inexpressible, Tensor, Writer
from pyresize.ops.conventions import LIBRARIES
from pyresize.ops.resize import Axis, Resize, Resized

Regions = dict[int, tuple[float, float]]  # ONNX's roi, by axis


def node_attributes(writer: Writer, op: Resize, x: Tensor) -> dict[str, Any]:
    own, mode = op.convention(), str(op.mode).removesuffix("-exact")
    corners, library = own["coordinates"] == "align_corners", LIBRARIES[op.like]
    lacking, inexact = library.onnx_gaps(mode, own)
    if lacking:
        raise Inexpressible(lacking)
    if mode not in ("nearest", "linear", "cubic"):
        raise Inexpressible(f"ONNX has no filter like mode={op.mode!r} of {op.like}")
    if own["edge"] != "nearest" and mode != "nearest" and not (corners and mode == "linear" and not own["antialias"]):
        raise Inexpressible(f"ONNX has no edge={own['edge']!r}")
    if own["coordinates"] == "tf_half_pixel_for_nn" or (mode, own["nearest_mode"]) == ("nearest", "pytorch"):
        raise Inexpressible("ONNX has no such coordinates or nearest_mode at this opset")
    if own["antialias"] and mode != "nearest" and op.roi is not None:
        raise Inexpressible("runtimes disagree on antialias with a roi")
    if not library.is_onnx and mode != "nearest" and (op.dtype or x.dtype).kind != "f":
        writer.approximate(f"ONNX sums in floating point, so some values differ from {op.like}'s integers")
    elif inexact:
        writer.approximate(inexact)
    return {
        "mode": mode,
        "coordinate_transformation_mode": own["coordinates"],
        "nearest_mode": own["nearest_mode"].removesuffix("_float32") if mode == "nearest" else "floor",
        "extrapolation_value": float(op.fill),
        "cubic_coeff_a": own["cubic_a"],
        "antialias": int(own["antialias"] and mode != "nearest"),
        "exclude_outside": int(
            own["exclude_outside"] and (mode == "cubic" or (own["antialias"] and mode != "nearest"))
        ),
    }


def is_fixed(*sizes: Any) -> bool:
    return all(isinstance(size, int) for size in sizes)


def _picks_as_runtime(op: Resize) -> bool:
    return "nearest" in op.mode and (op.nearest_mode or "").endswith("_float32")


def is_copied(op: Resize, axis: Axis, dtype: DType) -> bool:
    if axis.box or not (axis.size is axis.source_size or (is_fixed(axis.size) and axis.size == axis.source_size)):
        return False
    if axis.scale in (0, 1):
        return True
    if op.scale is None or _picks_as_runtime(op):
        return False
    # Some libraries copy such an axis in some modes, so try it, beside another that grows.
    trial = op.replace(scale=(axis.scale, 2), axes=(0, 1), layout=None, rank=None, roi=None, dtype=None)
    stripes = (np.arange(axis.size)[:, None] % 2 * 100).astype(dtype)
    return np.allclose(trial(stripes), stripes, rtol=0, atol=1e-3)


def runtime_may_copy(op: Resize, axis: Axis) -> bool:
    """ONNX Runtime copies what keeps its size, although a scale or a region moves the samples."""
    if _picks_as_runtime(op) and not axis.box:
        return False
    if is_fixed(axis.source_size, axis.size):
        return bool(axis.size == axis.source_size)
    return axis.box is not None or (isinstance(axis.scale, float) and 1 < axis.scale < 2)


def check_ties(writer: Writer, op: Resize, axes: list[Axis], roi: Regions) -> None:
    """The runtime's coordinates are float32, so one that lies on a boundary can end up on either side of it."""
    if _picks_as_runtime(op):
        return
    for axis in axes:
        is_exact = LIBRARIES[op.like].is_onnx and op.scale is not None and axis.scale * 256 % 1 == 0 and not axis.box
        if "nearest" in op.mode and not is_exact:
            writer.approximate("where sizes are not fixed, nearest picks another sample at some ties")
        if axis.box and not (0 <= roi[axis.number][0] < 1 and 0 < roi[axis.number][1] < 1):
            places = np.linspace(*roi[axis.number], axis.size)[1:, None] if is_fixed(axis.size) else None
            if places is None or np.isclose(places, (0, 1), atol=1e-6).any():
                raise Inexpressible("a sample on the very edge of the input may get the fill")


def rounds_between_passes(op: Resize, dtype: DType) -> bool:
    """Pillow and torch keep integers between their passes, which also cuts off a cubic's overshoot."""
    if "nearest" in op.mode or (op.dtype or dtype) != dtype:
        return False
    trial = op.replace(
        size=(6, 6), scale=None, spacing=None, box=None, roi=None, axes=(0, 1), layout=None, rank=None, fill=0
    )
    bound = trial.bind(Form((8, 8), dtype))
    return dtype.kind != "f" and isinstance(bound, Resized) and bound.as_pass().rounds_each_pass()


def ordered_passes(op: Resize, y: Axis, x: Axis) -> list[Axis]:
    """In the library's order. Where that depends on the input, one of two vertical passes turns out to be a copy."""
    is_first = call("min", call("max", LIBRARIES[op.like].vertical_lead(y, x, call), 0), 1)
    if is_fixed(is_first):
        return [y, x] if is_first else [x, y]
    height = y.source_size + is_first * (y.size - y.source_size)
    return [y._replace(size=height), x, y._replace(source_size=height)]
