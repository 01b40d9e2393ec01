"""From a graph or a pipeline to an ONNX model."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import helper

from pyresize._base import symbols
from pyresize._base.spec import Spec
from pyresize.graph import Graph
from pyresize.graph.nodes import Node
from pyresize.onnx.export_resize import write_resize
from pyresize.onnx.writer import Inexpressible, Tensor, Writer
from pyresize.ops.crop import Crop
from pyresize.ops.fold import Fold
from pyresize.ops.frames import Extended
from pyresize.ops.identity import Add, IdentityLoss
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize
from pyresize.pipeline import Pipeline

OPSET, IR_VERSION = 19, 9


def _pad_constant(writer: Writer, x: Tensor, pads: str, fill: bytes | None) -> str:
    values = np.frombuffer(fill or bytes(x.dtype.itemsize), x.dtype)
    if values.tobytes() != values[:1].tobytes() * len(values):
        raise Inexpressible("ONNX's Pad has a single fill")
    return writer.node("Pad", x.name, pads, writer.constant(values[0], x.dtype))


def _extended_indexes(writer: Writer, mode: str, before: int, after: int, size: Any, x: Tensor) -> str:
    """Runtimes limit the width of a reflection, and ONNX has no "symmetric", so the samples are gathered."""
    kept = size + (min(before, 0) + min(after, 0))

    def number(value: Any) -> str:
        return writer.node("Squeeze", writer.sizes([value], x))

    indexes = writer.node("Range", number(-max(before, 0)), number(kept + max(after, 0)), number(1))
    if mode == "edge":
        indexes = writer.node("Min", writer.node("Max", indexes, number(0)), number(kept - 1))
    else:
        period = {"wrap": kept, "symmetric": kept * 2, "reflect": symbols.call("max", kept * 2 - 2, 1)}[mode]
        indexes = writer.node("Mod", indexes, number(period))
        if mode != "wrap":
            indexes = writer.node(
                "Min", indexes, writer.node("Sub", number(period - int(mode == "symmetric")), indexes)
            )
    return writer.node("Add", indexes, number(max(-before, 0)))


def _write_padding(writer: Writer, op: Pad | Crop, x: Tensor) -> str:
    bound = op.bind(x.form)
    if isinstance(bound, Extended):
        name = x.name
        for axis, widths in bound.widths.items():
            if widths != (0, 0):
                indexes = _extended_indexes(writer, bound.mode, *widths, x.shape[axis], x)
                name = writer.node("Gather", name, indexes, axis=axis)
        return name
    before = [bound.befores.get(axis, 0) for axis in range(len(x.shape))]
    after = [size - n - width for size, n, width in zip(bound.result.shape, x.shape, before, strict=True)]
    return _pad_constant(writer, x, writer.sizes([*before, *after], x), bound.fill)


def _write_normalize(writer: Writer, op: Normalize, x: Tensor) -> str:
    bound = op.bind(x.form)
    shape = (-1,) + (1,) * (len(x.shape) - 1 - bound.axis) if bound.axis >= 0 else ()
    name = writer.node("Div", writer.cast(x.name, np.float32), writer.constant(bound.max_value, np.float32))
    for op_type, values in (("Sub", bound.mean), ("Div", bound.std)):
        name = writer.node(op_type, name, writer.constant(np.frombuffer(values, "f4").reshape(shape), "f4"))
    axes = bound.order or tuple(range(len(x.shape)))
    name = writer.node("Transpose", name, perm=[axis for axis in axes if axis is not None])
    if None in axes:
        name = writer.node("Unsqueeze", name, writer.constant([axes.index(None)]))
    return writer.cast(name, op.dtype)


def _write_patches(writer: Writer, op: Patches, x: Tensor) -> str:
    bound = op.bind(x.form)
    batch, spatial, channel = bound.batch, [window.axis for window in bound.windows], bound.channel
    if not all(isinstance(x.shape[axis], int) for axis in spatial):
        raise Inexpressible("ONNX has no such op, so the spatial axes need fixed sizes")
    lead, count, rank = len(batch), len(spatial), len(x.shape)
    pads, indexes = [0] * (2 * rank), []
    for axis, kernel, stride, dilation, before, positions in bound.windows:
        indexes.append(np.add.outer(np.arange(positions) * stride, np.arange(kernel) * dilation))
        pads[axis], pads[rank + axis] = before, max(indexes[-1].max(initial=0) + 1 - before - x.shape[axis], 0)
    name = _pad_constant(writer, x, writer.constant(pads), bound.fill)
    name = writer.node("Transpose", name, perm=[*batch, *spatial, *[channel] * (channel >= 0)])
    if channel < 0:
        name = writer.node("Unsqueeze", name, writer.constant([-1]))
    for i in range(count):
        name = writer.node("Gather", name, writer.constant(indexes[i]), axis=lead + 2 * i)
    places, cells, last = (
        range(lead, lead + 2 * count, 2),
        range(lead + 1, lead + 2 * count, 2),
        lead + 2 * count,
    )
    orders = {
        "hwc": [*places, *cells, last],
        "chw": [*places, last, *cells],
        "unfold": [last, *cells, *places],
    }
    name = writer.node("Transpose", name, perm=[*range(lead), *orders[op.order]])
    return writer.node("Reshape", name, writer.sizes(bound.result.shape, x), allowzero=1)


def _write_fold(writer: Writer, op: Fold, x: Tensor) -> str:
    count = len(op.size)
    if op.order != "unfold" or op.layout != "NC" + "DHW"[-count:] or str(op.reduce) != "sum":
        raise Inexpressible("ONNX's Col2Im needs order='unfold', reduce='sum' and channels first")
    if op.padding in ("same", "same_lower"):
        raise Inexpressible("ONNX's Col2Im needs the padding as widths")
    widths = [(0, 0)] if isinstance(op.padding, str) else op.padding
    _, kernel, stride, dilation, _, _ = zip(*op.bind(x.form).patches.windows, strict=True)
    return writer.node(
        "Col2Im",
        x.name,
        writer.constant(op.size),
        writer.constant(kernel),
        strides=stride,
        dilations=dilation,
        pads=[widths[i % len(widths)][end] for end in (0, 1) for i in range(count)],
    )


def _write_loss(writer: Writer, op: IdentityLoss, x: Tensor) -> str:
    op_type = "ReduceSum" if op.reduction == "sum" else "ReduceMean"
    return writer.cast(writer.node(op_type, writer.cast(x.name, np.float64), keepdims=0), x.dtype)


def _write_add(writer: Writer, op: Add, *terms: Tensor) -> str:
    dtype = np.result_type(*[term.dtype for term in terms])
    return writer.node("Sum", *[writer.cast(term.name, dtype) for term in terms])


_WRITERS: dict[type, Callable[..., str]] = {
    Resize: write_resize,
    Pad: _write_padding,
    Crop: _write_padding,
    Normalize: _write_normalize,
    Patches: _write_patches,
    Fold: _write_fold,
    IdentityLoss: _write_loss,
    Add: _write_add,
}


def _write(writer: Writer, node: Node, tensors: dict[Node, Tensor]) -> str:
    if node.spec is None:
        raise Inexpressible("its spec is unknown")
    if node.op is None:
        return node.label if node.is_input else writer.constant(node.constant, None, node.label)
    for kind, write in _WRITERS.items():
        if isinstance(node.op, kind):
            return write(writer, node.op, *[tensors[source] for source in node.inputs])
    raise Inexpressible("ONNX has no counterpart")


def _value_info(name: str, spec: Any) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(spec.dtype), spec.shape)


def export(
    graph_or_pipeline: Graph | Pipeline,
    path: str | os.PathLike[str] | None = None,
    *,
    spec: Spec | None = None,
    exact: bool = True,
) -> onnx.ModelProto:
    """A model at opset 19 that ONNX Runtime runs; it is also saved if there is a `path`.

    A pipeline must consist of ops and graphs, and `spec` describes its input. What ONNX cannot express is an error
    that says why. `exact=False` accepts a resize whose values differ a little, such as Pillow's on uint8.
    """
    graph = graph_or_pipeline
    if not isinstance(graph, Graph | Pipeline):
        raise TypeError(f"export: give a Graph or a Pipeline, not a {type(graph).__name__}")
    graph = (graph.to_graph(spec) if isinstance(graph, Pipeline) else graph).simplify()
    writer, tensors = Writer(exact), dict[Node, Tensor]()
    for node in graph.nodes:
        try:
            name = _write(writer, node, tensors)
        except Inexpressible as reason:
            raise ValueError(f"export: cannot express {node!r}: {reason}") from None
        assert node.spec is not None
        shape = [n if isinstance(n, int) else symbols.Symbol(f"axis{i}") for i, n in enumerate(node.spec.shape)]
        tensors[node] = Tensor(name, tuple(shape), node.spec.dtype)
    for name, node in graph.output_nodes.items():
        if name in graph.inputs or name in graph.constants:
            raise ValueError(f"export: {name!r} names both an input and an output, and ONNX needs two names")
        writer.node("Identity", tensors[node].name, output=name)
    inputs, outputs = ([_value_info(*port) for port in ports.items()] for ports in (graph.inputs, graph.outputs))
    model = helper.make_model(
        helper.make_graph(writer.nodes, "pyresize", inputs, outputs, writer.initializers),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="pyresize",
    )
    if path is not None:
        onnx.save(model, path)
    return model
