"""From a graph or a pipeline to an ONNX model."""

from __future__ import annotations

import itertools
import os
from typing import Any

import onnx

from pyresize._base import symbols
from pyresize._base.spec import Spec, mismatch
from pyresize.graph import Graph
from pyresize.graph.nodes import Node
from pyresize.onnx.export_ops import WRITERS
from pyresize.onnx.export_sessions import opset_of, write_model
from pyresize.onnx.writer import Inexpressible, Tensor, Value, Writer
from pyresize.ops.base import Op
from pyresize.pipeline import Pipeline
from pyresize.pipeline.stages import is_session, model_of


def _write(writer: Writer, node: Node, tensors: dict[Node, Tensor], prefix: str) -> str:
    if node.op is None:
        return writer.constant(node.constant, None, prefix + node.label)
    for kind, write in WRITERS.items():
        if isinstance(node.op, kind):
            return write(writer, node.op, *[tensors[source] for source in node.inputs])
    raise Inexpressible("ONNX has no counterpart")


def _write_graph(writer: Writer, graph: Graph, inputs: dict[str, str], prefix: str = "") -> dict[str, Value]:
    """`inputs` has the model's name for each of the graph's."""
    graph, tensors = graph.simplify(), dict[Node, Tensor]()
    for node in graph.nodes:
        try:
            if node.spec is None:
                raise Inexpressible("its spec is unknown")
            name = inputs[node.label] if node.is_input else _write(writer, node, tensors, prefix)
        except Inexpressible as reason:
            raise ValueError(f"export: cannot express {node!r}: {reason}") from None
        shape = [n if isinstance(n, int) else symbols.Symbol(f"axis{i}") for i, n in enumerate(node.spec.shape)]
        tensors[node] = Tensor(name, tuple(shape), node.spec.dtype)
    return {name: Value.of(tensors[node].name, node.spec) for name, node in graph.output_nodes.items() if node.spec}


def _write_session(
    writer: Writer, session: Any, model: onnx.ModelProto, given: Value, position: int
) -> dict[str, Value]:
    stage = Pipeline([session])
    if len(stage.inputs) != 1:
        raise ValueError(f"export: a session takes {', '.join(stage.inputs)}, but only one tensor can be passed on")
    [(name, wanted)] = stage.inputs.items()
    if wanted and given.spec and len(given.spec.shape) + 1 == len(wanted.shape):
        batch = writer.node("Unsqueeze", given.name, writer.constant([0]))
        given = Value.of(batch, Spec((1, *given.spec.shape), given.spec.dtype))
    if wanted and given.spec and (problem := mismatch(given.spec, wanted)):
        raise ValueError(f"export: a session takes {name!r} as {wanted}, but what it is given {problem}")
    try:
        return write_model(writer, model, {name: given.name}, f"{position}.")
    except Inexpressible as reason:
        raise ValueError(f"export: cannot express a session: {reason}") from None


def _flattened(stage: Any) -> list[Any]:
    return [each for inner in stage.stages for each in _flattened(inner)] if isinstance(stage, Pipeline) else [stage]


def _write_stages(writer: Writer, stages: list[Any], values: dict[str, Value]) -> dict[str, Value]:
    for stage in stages:
        if not (isinstance(stage, Op | Graph) or is_session(stage)):
            label = getattr(stage, "__name__", type(stage).__name__)
            raise ValueError(f"export: the stage {label} is not an op, a graph or an ONNX Runtime session")
    models = {position: model_of(part) for position, part in enumerate(stages) if is_session(part)}
    writer.opsets[""] = max([writer.opsets[""], *[opset_of(model) or 0 for model in models.values()]])
    position = 0
    for are_sessions, group in itertools.groupby(stages, is_session):
        for parts in [[session] for session in group] if are_sessions else [list(group)]:
            if len(values) != 1:
                raise ValueError(f"export: a session gives {', '.join(values)}, so it must be the last")
            [value] = values.values()
            if are_sessions:
                values = _write_session(writer, parts[0], models[position], value, position)
            else:
                graph = Pipeline(parts).to_graph(value.spec)
                values = _write_graph(writer, graph, {"image": value.name}, f"{position}." if position else "")
            position += len(parts)
    return values


def export(
    graph_or_pipeline: Graph | Pipeline,
    path: str | os.PathLike[str] | None = None,
    *,
    spec: Spec | None = None,
    exact: bool = True,
) -> onnx.ModelProto:
    """A model that ONNX Runtime runs, at opset 19 or that of a newer session; it is also saved if there is a `path`.

    A pipeline must consist of ops, graphs and ONNX Runtime sessions, and `spec` describes its input. What ONNX cannot
    express is an error that says why. `exact=False` accepts values that differ a little, such as Pillow's on uint8.
    """
    source, writer = graph_or_pipeline, Writer(exact)
    if isinstance(source, Graph):
        outputs = _write_graph(writer, source, {name: name for name in source.inputs})
        inputs = {name: Value.of(name, known) for name, known in source.inputs.items() if known}
    elif isinstance(source, Pipeline):
        spec = spec or next(iter(source.inputs.values()))
        if not isinstance(spec, Spec):
            raise ValueError("export: give the input's spec, as in spec=pr.Spec(('h', 'w', 3), 'uint8')")
        inputs = {"image": Value.of("image", spec)}
        outputs = _write_stages(writer, _flattened(source), inputs)
    else:
        raise TypeError(f"export: give a Graph or a Pipeline, not a {type(source).__name__}")
    model = writer.model(inputs, outputs)
    if path is not None:
        onnx.save(model, path)
    return model
