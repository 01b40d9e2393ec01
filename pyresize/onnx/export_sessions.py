"""The model of an ONNX Runtime session, as a part of another."""

from __future__ import annotations

import onnx
from onnx import compose, inliner, version_converter

from pyresize.onnx.loader import OWN_DOMAINS, spec_of
from pyresize.onnx.writer import Inexpressible, Value, Writer


def opset_of(model: onnx.ModelProto) -> int | None:
    return max([entry.version for entry in model.opset_import if entry.domain in OWN_DOMAINS], default=None)


def _converted(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    own = opset_of(model) or opset
    if own == opset:
        return model
    for node in model.graph.node:
        is_nearest = all(attribute.s == b"nearest" for attribute in node.attribute if attribute.name == "mode")
        if own == 10 and node.op_type == "Resize" and is_nearest:
            raise Inexpressible("its nearest Resize would pick other samples; export that model at opset 11 or later")
    try:
        # The converter would drop the functions.
        return version_converter.convert_version(inliner.inline_local_functions(model), opset)
    except (RuntimeError, version_converter.ConvertError) as error:
        raise Inexpressible(f"ONNX cannot convert it from opset {own} to {opset}: {error}") from error


def write_model(writer: Writer, model: onnx.ModelProto, inputs: dict[str, str], prefix: str) -> dict[str, Value]:
    """Adds its nodes, with `prefix` before all their names. `inputs` has the writer's name for each of the model's."""
    model = compose.add_prefix(_converted(model, writer.opsets[""]), prefix, rename_functions=False)
    if model.graph.sparse_initializer:
        raise Inexpressible("it has sparse weights")
    for entry in model.opset_import:
        if entry.domain not in OWN_DOMAINS and writer.opsets.setdefault(entry.domain, entry.version) != entry.version:
            raise Inexpressible(f"another stage needs another version of the ops of {entry.domain}")
    for name, source in inputs.items():
        writer.node("Identity", source, output=prefix + name)
    writer.nodes += model.graph.node
    writer.initializers += model.graph.initializer
    writer.functions += model.functions
    writer.ir_version = max(writer.ir_version, model.ir_version)
    for output in model.graph.output:
        for dim in output.type.tensor_type.shape.dim:
            dim.ClearField("dim_param")  # its "height" is not that of the image
    return {port.name.removeprefix(prefix): Value(port.name, spec_of(port), port.type) for port in model.graph.output}
