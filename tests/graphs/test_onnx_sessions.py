"""A preset and a model as one ONNX file."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

import pyresize as pr

from ..support import assert_close, noise
from .runtime import run_in_runtime, session_of

IMAGE = pr.Spec(("height", "width", 3), "uint8")
PRESETS = {
    "imagenet": pr.presets.imagenet(16, 20),
    "clip": pr.presets.clip(16),
    "vit": pr.presets.vit(16),
    "timm": pr.presets.timm(16),
    "letterbox": pr.presets.letterbox(16),
}


def model_of(nodes, inputs, outputs, opset, **weights):
    ports = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in named.items()]
        for named in (inputs, outputs)
    ]
    initializers = [numpy_helper.from_array(value, name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "test", *ports, initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def classifier(opset, batch="batch"):
    """It uses the exporter's own names, and a Softmax whose meaning changed at opset 13."""
    nodes = [
        helper.make_node("Conv", ["image", "pyresize/0"], ["output"], strides=[4, 4]),
        helper.make_node("Softmax", ["output"], ["pyresize/1"], axis=1),
        helper.make_node("Flatten", ["pyresize/1"], ["scores"]),
    ]
    weights = {"pyresize/0": np.random.default_rng(0).normal(0, 0.2, (5, 3, 4, 4)).astype(np.float32)}
    outputs = {"scores": [batch, 80], "output": [batch, 5, "height", "width"]}
    return model_of(nodes, {"image": [batch, 3, 16, 16]}, outputs, opset, **weights)


@pytest.mark.parametrize(("name", "opset"), list(zip(PRESETS, (9, 11, 17, 19, 21), strict=True)))
def test_a_preset_and_a_session_become_one_model(rng, name, opset, tmp_path):
    session = session_of(classifier(opset))
    pr.onnx.export(pr.Pipeline([PRESETS[name], session]), tmp_path / "whole.onnx", spec=IMAGE, exact=False)
    onnx.checker.check_model(tmp_path / "whole.onnx", full_check=True)
    whole, alone = (
        onnxruntime.InferenceSession(tmp_path / "whole.onnx"),
        pr.onnx.export(PRESETS[name], spec=IMAGE, exact=False),
    )
    for shape in [(40, 31, 3), (9, 50, 3)]:
        x = noise(rng, shape, "uint8")
        [pixels] = run_in_runtime(alone, {"image": x})
        assert_close(pixels, PRESETS[name](x), 2 / 255 / 0.224)  # two levels
        results = whole.run(["scores", "output"], {"image": x})
        for got, expected in zip(results, session.run(None, {"image": pixels[None]}), strict=True):
            assert_close(got, expected, 1e-5)


def test_a_batch_of_images_keeps_its_axis(rng, tmp_path):
    onnx.save(classifier(13), tmp_path / "model.onnx", save_as_external_data=True, size_threshold=0)
    ops = pr.Pipeline([pr.Crop((16, 16), layout="NHWC"), pr.Normalize(0.5, 0.5, layout="NHWC", to="NCHW")])
    pipeline = pr.Pipeline([ops, onnxruntime.InferenceSession(tmp_path / "model.onnx")])
    model = pr.onnx.export(pipeline, spec=pr.Spec(("n", "h", "w", 3), "uint8"))
    x = noise(rng, (3, 20, 25, 3), "uint8")
    assert_close(run_in_runtime(model, {"image": x})[0], pipeline(x)["scores"], 1e-6)


def test_ops_and_sessions_follow_each_other_in_any_order(rng):
    def session(opset):
        ports = ({name: ["n", 3, "h", "w"]} for name in "xy")
        return session_of(model_of([helper.make_node("Sin", ["x"], ["y"])], *ports, opset))

    resize = pr.Resize((7, 9), like="torch", layout="NCHW")
    pipeline = pr.Pipeline([session(11), resize, session(21), session(13), pr.Pad(1, layout="NCHW")])
    x = noise(rng, (2, 3, 5, 12), "float32")
    assert_close(run_in_runtime(pr.onnx.export(pipeline), {"image": x})[0], pipeline(x), 2e-6)


def test_what_cannot_be_joined_is_said():
    node = helper.make_node("Resize", ["x", "s"], ["y"])
    old = model_of([node], {"x": [1, 3, 16, 16]}, {"y": [None] * 4}, 10, s=np.float32([1, 1, 0.6, 0.6]))
    with pytest.raises(ValueError, match="opset 11 or later"):
        pr.onnx.export(pr.Pipeline([PRESETS["vit"], session_of(old)]), spec=IMAGE, exact=False)
    with pytest.raises(ValueError, match=r"\(1, 3, 16, 16\), not \(8, 3, 16, 16\)"):
        pr.onnx.export(pr.Pipeline([PRESETS["vit"], session_of(classifier(13, 8))]), spec=IMAGE, exact=False)
    with pytest.raises(ValueError, match="gives scores, output, so it must be the last"):
        pr.onnx.export(pr.Pipeline([session_of(classifier(13)), pr.Add()]))
