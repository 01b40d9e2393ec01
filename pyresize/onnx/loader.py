"""From an ONNX model to a graph. What is constant is worked out now, and the rest when the graph runs."""

from __future__ import annotations

import copy
import os
import re
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from pyresize._base import checks
from pyresize._base.spec import Spec
from pyresize.graph import Graph, Node
from pyresize.onnx.arithmetic import ARITHMETIC
from pyresize.onnx.nodes import IMAGE_OPS, Arithmetic, LateNode, input_names, make_op
from pyresize.onnx.warps import WARP_OPS

OWN_DOMAINS = ("", "ai.onnx")
_PLACEHOLDER = re.compile(r"[^a-z]*|unk__.*|none|unknown|dynamic", re.IGNORECASE)
_UNREADABLE = (DecodeError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError)


def _dim_of(dim: onnx.TensorShapeProto.Dimension, names: list[str]) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    # Runtimes tie no sizes together by name, so exporters use one, such as "?" or "dynamic", for all that is unknown.
    name = dim.dim_param
    return None if _PLACEHOLDER.fullmatch(name) or names.count(name) > 1 else name


def spec_of(value: onnx.ValueInfoProto) -> Spec | None:
    tensor = value.type.tensor_type
    if not (tensor.elem_type and tensor.HasField("shape")):
        return None
    names = [dim.dim_param for dim in tensor.shape.dim]
    return Spec([_dim_of(dim, names) for dim in tensor.shape.dim], helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def _attribute(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return tuple(value) if isinstance(value, list) else value


def _constant(attributes: dict[str, Any]) -> Any:
    [(name, value)] = attributes.items()
    kind = checks.choice("the value", name.removesuffix("s"), ("value", "value_float", "value_int"))
    return np.asarray(value, {"value": None, "value_float": np.float32, "value_int": np.int64}[kind])


class _Loader:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.graph = Graph()
        self.opset = max(entry.version for entry in model.opset_import if entry.domain in OWN_DOMAINS)
        self.specs = {value.name: spec_of(value) for value in (*model.graph.value_info, *model.graph.output)}
        self.nodes: dict[str, Node] = {}
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        for value in model.graph.input:
            if value.name not in self.constants:
                self.nodes[value.name] = self.graph.input(value.name, spec_of(value))

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            self.nodes[name] = self.graph.constant(name, self.constants[name])
        return self.nodes[name]

    def add(self, proto: onnx.NodeProto) -> None:
        attributes = {attribute.name: _attribute(attribute) for attribute in proto.attribute}
        [output] = proto.output
        if proto.op_type == "Constant":
            self.constants[output] = _constant(attributes)
        elif proto.op_type == "Identity" and proto.input[0] in self.constants:
            self.constants[output] = self.constants[proto.input[0]]
        elif proto.op_type in WARP_OPS:
            op = WARP_OPS[proto.op_type](tuple(attributes.items()), self.specs.get(output))
            self.nodes[output] = self.graph.add(op, *map(self.node, proto.input))
        elif proto.op_type in IMAGE_OPS:
            self.add_image_op(proto, attributes, output)
        else:
            self.add_arithmetic(proto, attributes, output)

    def add_image_op(self, proto: onnx.NodeProto, attributes: dict[str, Any], output: str) -> None:
        late = {}
        for role, name in zip(input_names(proto.op_type, self.opset), proto.input[1:], strict=False):
            if name in self.constants:
                attributes[role] = self.constants[name]
            elif name:
                late[role] = self.nodes[name]
        arguments = proto.op_type, self.opset, tuple(attributes.items())
        op = LateNode(*arguments, tuple(late), self.specs.get(output)) if late else make_op(*arguments)
        self.nodes[output] = self.graph.add(op, self.node(proto.input[0]), *late.values())

    def add_arithmetic(self, proto: onnx.NodeProto, attributes: dict[str, Any], output: str) -> None:
        names = [name for name in proto.input if name]
        absent = tuple([position for position, name in enumerate(proto.input) if not name])
        op = Arithmetic(proto.op_type, tuple(attributes.items()), absent, self.specs.get(output))
        if all(name in self.constants for name in names):
            self.constants[output] = op(*[self.constants[name] for name in names])
            return
        inputs = [self.node(name) for name in names]
        if proto.op_type == "Shape" and inputs[0].spec:
            sizes = inputs[0].spec.shape[attributes.get("start") : attributes.get("end")]
            if all(isinstance(size, int) for size in sizes):
                self.constants[output] = np.array(sizes, np.int64)
                return
        self.nodes[output] = self.graph.add(op, *inputs)


def _check_ops(model: onnx.ModelProto) -> None:
    known = {*IMAGE_OPS, *WARP_OPS, "Constant", *ARITHMETIC}
    names = {f"{node.domain}.{node.op_type}".removeprefix("ai.onnx").lstrip(".") for node in model.graph.node}
    if names - known:
        raise ValueError(
            f"load: the model uses {', '.join(sorted(names - known))}; pyresize runs "
            f"{', '.join([*IMAGE_OPS, *WARP_OPS])} and shape arithmetic. Put an ONNX Runtime session in a Pipeline "
            "for the rest"
        )


def _check_structure(model: onnx.ModelProto) -> None:
    """The checker wants a type and a shape on every input and output, which runtimes do without."""
    declared = copy.deepcopy(model)
    for port in (*declared.graph.input, *declared.graph.output):
        if port.type.WhichOneof("value") in (None, "tensor_type"):
            port.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
            port.type.tensor_type.shape.SetInParent()
    onnx.checker.check_model(declared)


def load(path_or_model: str | os.PathLike[str] | bytes | onnx.ModelProto) -> Graph:
    """The graph of a model, given as a path, its bytes or a ModelProto.

    It may use Resize, Upsample, Pad, Identity, CenterCropPad, Col2Im, GridSample and AffineGrid, and shape arithmetic;
    any other op is an error that names it.
    """
    model = path_or_model
    if not isinstance(model, str | os.PathLike | bytes | onnx.ModelProto):
        raise TypeError(f"load: give a path, bytes or an onnx.ModelProto, not a {type(model).__name__}")
    place = "the model"
    try:
        if not isinstance(model, onnx.ModelProto):
            model = onnx.load_from_string(model) if isinstance(model, bytes) else onnx.load(model)
        _check_ops(model)
        _check_structure(model)
        loader = _Loader(onnx.shape_inference.infer_shapes(model))
        for node in model.graph.node:
            place = f"the {node.op_type} node {node.name or ', '.join(node.output)!r}"
            loader.add(node)
        for value in model.graph.output:
            loader.graph.output(value.name, loader.node(value.name))
    except (*_UNREADABLE, LookupError, TypeError, ValueError) as error:
        if str(error).startswith("load: "):
            raise
        raise ValueError(f"load: {place} is not valid: {error}") from error
    return loader.graph
