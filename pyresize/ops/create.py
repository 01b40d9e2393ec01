"""Ops from the attributes of ONNX and TensorFlow nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.sizes import Fit
from pyresize.ops import conventions
from pyresize.ops.base import Op
from pyresize.ops.identity import Identity, IdentityLoss
from pyresize.ops.pad import Pad
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize


class Attributes:
    """Hands out a node's attributes, and remembers the names asked for, which are the accepted ones."""

    def __init__(self, op_type: str, opset: int, given: dict[str, Any]) -> None:
        self.op_type, self.opset, self._given = op_type, opset, given
        self._accepted: list[str] = []

    def where(self, name: str) -> str:
        return f"{self.op_type}: {name}"

    def get(self, name: str, default: Any = None, since: int = 1) -> Any:
        if self.opset < since:
            return default
        self._accepted.append(name)
        value = self._given.get(name)
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return default if value is None else value

    def choice(self, name: str, accepted: tuple[str, ...], since: int = 1, default: str | None = None) -> str:
        """Without a `default`, it is the first accepted value."""
        value = self.get(name, default or accepted[0], since)
        return checks.choice(self.where(name), value, accepted, f" at opset {self.opset}")

    def numbers(
        self, name: str, check: Callable[[str, Any], Any], dtypes: tuple[str, ...], since: int = 1
    ) -> tuple[Any, ...] | None:
        """An empty tensor counts as absent, since exporters write one for each input that they skip."""
        values = self.get(name, since=since)
        if values is None or (checks.is_sequence(values) and len(values) == 0):
            return None
        if isinstance(values, np.ndarray) and values.dtype.name not in dtypes:
            raise TypeError(f"{self.where(name)} has dtype {values.dtype}, but must be {' or '.join(dtypes)}")
        return checks.each(self.where(name), values, check)

    def whole_numbers(self, name: str, since: int = 1) -> tuple[int, ...] | None:
        return self.numbers(name, checks.whole, ("int32", "int64"), since)

    def check_all_used(self) -> None:
        for name in self._given:
            checks.choice(self.where("an attribute"), name, self._accepted, f" at opset {self.opset}")


def _pairs(where: str, values: tuple[Any, ...], count: int) -> list[tuple[Any, Any]]:
    """ONNX lists all the starts, then all the ends."""
    if len(values) != 2 * count:
        raise ValueError(f"{where} has {len(values)} entries, but needs a start and an end for {count} axes")
    return list(zip(values[:count], values[count:], strict=True))


def _resize_convention(given: Attributes) -> dict[str, Any]:
    if given.opset < 11:
        return {
            "mode": given.choice("mode", ("nearest", "linear", "bilinear")),
            "coordinates": "asymmetric",
            "nearest_mode": given.choice("nearest_mode", conventions.NEAREST_MODES, default="pytorch"),
        }
    absent = {"half_pixel_symmetric": given.opset < 19, "tf_half_pixel_for_nn": given.opset >= 13}
    coordinates = tuple([name for name in conventions.COORDINATES if not absent.get(name)])
    return {
        "mode": given.choice("mode", ("nearest", "linear", "cubic")),
        "coordinates": given.choice("coordinate_transformation_mode", coordinates),
        "nearest_mode": given.choice("nearest_mode", conventions.NEAREST_MODES),
        "cubic_a": checks.finite(given.where("cubic_coeff_a"), given.get("cubic_coeff_a", -0.75)),
        "exclude_outside": given.get("exclude_outside", 0),
        "antialias": given.get("antialias", 0, since=18),
        "fill": given.get("extrapolation_value", 0),
    }


def _resize(given: Attributes) -> Op:
    options = _resize_convention(given)
    scales = given.numbers("scales", checks.positive, ("float16", "float32"))
    sizes = given.whole_numbers("sizes", since=11)
    roi = given.numbers("roi", checks.finite, ("float16", "float32", "float64"), since=11)
    axes = given.whole_numbers("axes", since=18)
    policy = given.choice("keep_aspect_ratio_policy", ("stretch", "not_larger", "not_smaller"), since=18)
    given.check_all_used()
    if (scales is None) == (sizes is None):
        raise ValueError(
            f"{given.op_type}: give exactly one of scales and sizes, not scales={scales} and sizes={sizes}"
        )
    count = len(scales or sizes or ())
    if axes is None:
        axes, options["rank"] = tuple(range(count)), count
    if len(axes) != count:
        raise ValueError(f"{given.op_type}: scales or sizes has {count} entries, but axes={axes}")
    regions = [(0.0, 1.0)] * count
    if roi and options["coordinates"] == "tf_crop_and_resize":
        regions = _pairs(given.where("roi"), roi, count)

    # An axis that is left out may be empty, as a batch can be.
    changed = [i for i in range(count) if not scales or scales[i] != 1 or regions[i] != (0, 1)] or [count - 1]
    if set(regions) != {(0, 1)}:
        options["roi"] = [regions[i] for i in changed]
    if scales:
        options["scale"] = [scales[i] for i in changed]
    elif sizes:
        options["size"] = sizes if policy == "stretch" else Fit(sizes, policy)
    return Resize(like="onnx", axes=[axes[i] for i in changed], **options)


def _upsample(given: Attributes) -> Op:
    given.opset = min(given.opset, 9)  # its last version
    return _resize(given)


def _pad(given: Attributes) -> Op:
    mode = given.choice("mode", ("constant", "reflect", "edge", *["wrap"] * (given.opset >= 19)))
    pads = given.whole_numbers("pads" if given.opset > 1 else "paddings")
    fill = given.get("constant_value" if given.opset >= 11 else "value", 0)
    axes = given.whole_numbers("axes", since=18)
    given.check_all_used()
    if pads is None:
        raise ValueError("Pad: pads is missing; give the widths before each axis, then those after")
    if isinstance(fill, np.ndarray):
        fill = fill.reshape(-1) if fill.size else 0
    count = len(axes) if axes else (len(pads) + 1) // 2
    return Pad(_pairs("Pad: pads", pads, count), mode, fill=fill, axes=axes, rank=None if axes else count)


def _spatial_pair(given: Attributes, name: str) -> tuple[int, int] | None:
    values = given.whole_numbers(name)
    if values is not None and (len(values) != 4 or values[0] != 1 or values[3] != 1):
        raise ValueError(
            f"{given.where(name)} is {list(values)}, but must be [1, vertical, horizontal, 1] in either "
            "data_format: both the first and the last must be 1"
        )
    return None if values is None else (values[1], values[2])


def _patches(given: Attributes) -> Op:
    kernels: list[Any] = [_spatial_pair(given, "ksizes"), _spatial_pair(given, "sizes"), given.get("kernel")]
    strides, rates = _spatial_pair(given, "strides"), _spatial_pair(given, "rates")
    padding = given.choice("padding", ("VALID", "SAME")).lower()
    layout = given.choice("data_format", ("NHWC", "NCHW"))
    given.check_all_used()
    kernels = [kernel for kernel in kernels if kernel is not None]
    if len(kernels) != 1:
        raise ValueError(f"{given.op_type}: give exactly one of ksizes, sizes and kernel, not {len(kernels)}")
    return Patches(kernels[0], strides or 1, padding=padding, dilation=rates or 1, layout=layout)


_MAKERS: dict[str, Callable[[Attributes], Op]] = {
    "Resize": _resize,
    "Upsample": _upsample,
    "Pad": _pad,
    "Identity": lambda given: Identity(),
    "IdentityLoss": lambda given: IdentityLoss(given.get("reduction", "mean")),
    "Patches": _patches,
    "ExtractImagePatches": _patches,
}


def create_op(op_type: str, /, opset: int = 19, **attributes: Any) -> Op:
    """An op from a node's attributes and constant inputs, all given by name; text may be str or bytes.

    "Resize", "Upsample", "Pad" and "Identity" take ONNX's at that opset. "Patches", or "ExtractImagePatches",
    takes TensorFlow's `ksizes`, `strides`, `rates`, `padding` and `data_format`. "IdentityLoss" takes `reduction`.
    """
    op_type = checks.choice("create_op: op_type", op_type, _MAKERS)
    given = Attributes(op_type, checks.whole(f"{op_type}: opset", opset, 10 if op_type == "Resize" else 1), attributes)
    op = _MAKERS[op_type](given)
    given.check_all_used()
    return op
