"""ONNX nodes as ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.spec import Spec
from pyresize._base.value import public_in
from pyresize._core.native import OpCache
from pyresize.onnx.arithmetic import ARITHMETIC
from pyresize.ops.base import Op
from pyresize.ops.conventions import ONNX_NEAREST_MODES
from pyresize.ops.create import create_op
from pyresize.ops.crop import Crop
from pyresize.ops.fold import Fold
from pyresize.ops.late import Late

Attributes = tuple[tuple[str, Any], ...]
IMAGE_OPS = ("Resize", "Upsample", "Pad", "Identity", "CenterCropPad", "Col2Im")


def input_names(op_type: str, opset: int) -> Sequence[str]:
    """Of the inputs after the first."""
    return {
        "Resize": ["roi", "scales", "sizes"] if opset >= 11 else ["scales"],
        "Upsample": ["scales"],
        "Pad": ["pads", "constant_value", "axes"],
        "Identity": [],
        "CenterCropPad": ["shape"],
        "Col2Im": ["image_shape", "block_shape"],
    }[op_type]


def _col2im(image_shape: Any, block_shape: Any, strides: Any = 1, dilations: Any = 1, pads: Any = None) -> Op:
    count = len(checks.each("Col2Im: image_shape", image_shape, checks.count))
    padding = "valid" if pads is None else list(zip(pads[:count], pads[count:], strict=True))
    layout = "NC" + "DHW"[-count:]
    options = {"padding": padding, "dilation": dilations, "layout": layout, "order": "unfold"}
    return Fold(image_shape, strides, kernel=block_shape, **options)


def _runtime_nearest_mode(scales: Any) -> str:
    """Before opset 11 no attribute chose it; ONNX Runtime and ONNX's own tests round up when shrinking."""
    shrinks, grows = np.any(np.less(scales, 1)), np.any(np.greater(scales, 1))
    if shrinks and grows:
        raise ValueError(f"scales={scales} both shrinks and enlarges, which nearest needs opset 11 for")
    return "ceil" if shrinks else "floor"


def make_op(op_type: str, opset: int, attributes: Attributes) -> Op:
    """`attributes` includes the inputs after the first, by name."""
    given = dict(attributes)
    if op_type == "Col2Im":
        return _col2im(**given)
    if op_type == "CenterCropPad":
        shape = given["shape"]
        return Crop(shape, rounding="floor", axes=given.get("axes", range(len(shape))))
    if op_type in ("Resize", "Upsample") and given.get("mode", b"nearest") == b"nearest":
        rule = given.get("nearest_mode", b"round_prefer_floor").decode(errors="replace")
        if op_type == "Upsample" or opset < 11:
            rule = _runtime_nearest_mode(given["scales"])
        given["nearest_mode"] = f"{rule}_float32" if rule in ONNX_NEAREST_MODES else rule
    return create_op(op_type, opset, **given)


_made_ops = OpCache(make_op)


@public_in("pyresize.onnx")
class LateNode(Late):
    """An image op of which the inputs called `names` are known only when it runs."""

    op_type: str
    opset: int
    attributes: Attributes
    names: tuple[str, ...]

    def __init__(
        self, op_type: str, opset: int, attributes: Attributes, names: tuple[str, ...], result: Spec | None
    ) -> None:
        self._set(op_type=op_type, opset=opset, attributes=attributes, names=names, result=result)
        self._derive(_name=op_type)

    def op_for(self, spec: Spec, *values: Any) -> Op:
        """The op for these further inputs."""
        attributes = (*self.attributes, *zip(self.names, values, strict=True))
        return _made_ops.get((self.op_type, self.opset, attributes))

    def __repr__(self) -> str:
        return f"onnx.{self.op_type}"


@public_in("pyresize.onnx")
class Arithmetic(Op):
    """A node of shape arithmetic. `absent` lists the optional inputs that it skips."""

    input_count = None
    infers_from_nothing = True
    op_type: str
    attributes: Attributes
    absent: tuple[int, ...]
    result: Spec | None

    def __init__(self, op_type: str, attributes: Attributes, absent: tuple[int, ...], result: Spec | None) -> None:
        self._set(op_type=op_type, attributes=attributes, absent=absent, result=result)
        self._derive(_name=op_type, gradient_inputs=0 if op_type in ("Shape", "Size") else None)

    def __call__(self, x: Any, *others: Any, out: Array | None = None, threads: int | None = None) -> Array:
        inputs = [x, *others]
        for position in self.absent:
            inputs.insert(position, None)
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(ARITHMETIC[self.op_type](dict(self.attributes), *inputs))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"{self.op_type}: {error}") from error
        return result.copy()  # some of these give views, and no op's result may share its input's memory

    def infer(self, *specs: Spec | None) -> Any:
        return self.result

    def __repr__(self) -> str:
        return f"onnx.{self.op_type}"
