import numpy as np
import onnx
import onnxruntime
import pytest

import pyresize as pr

from .. import draw_ops
from ..support import assert_close, assert_same, cases, noise, pick
from .test_graph import branching


def run(model, **inputs):
    onnx.checker.check_model(model, full_check=True)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]


@pytest.mark.parametrize("draw", [draw_ops.resize, draw_ops.pad, draw_ops.crop, draw_ops.patches, draw_ops.normalize])
def test_an_op_is_exported_faithfully_or_refused(draw):
    exported = 0
    for rng in cases(("export", draw.__name__), 400 if draw is draw_ops.resize else 60):
        layout = pick(rng, ("NHWC", "NCHW", "HWC"))
        sizes = {"N": 2, "C": 3, "H": int(rng.integers(7, 20)), "W": int(rng.integers(7, 20))}
        x = noise(rng, [sizes[letter] for letter in layout], "float32")
        op = draw(rng, layout, x.shape)
        shape = x.shape if rng.random() < 0.5 else [3 if letter == "C" else letter for letter in layout]
        try:
            model = pr.onnx.export(pr.Pipeline([op]), spec=pr.Spec(shape, "float32"))
        except ValueError as error:
            assert "cannot express" in str(error)
            continue
        exported += 1
        assert_close(run(model, image=x), op(x), 2e-5 * (draw is draw_ops.resize), f"{op} on {shape}")
    assert exported >= 20


def test_a_graph_keeps_its_names(rng, tmp_path):
    graph, x = branching(pr.Spec(("n", 3, None, 8), "float32")), rng.random((2, 3, 7, 8), np.float32)
    pr.onnx.export(graph, tmp_path / "model.onnx")
    outputs = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["total", "loss"], {"image": x})
    for got, expected in zip(outputs, graph.run({"image": x}).values(), strict=True):
        assert_close(np.asarray(got), expected, 2e-6)


def test_fold_becomes_col2im(rng):
    op = pr.Fold((6, 7), 2, padding=((1, 0), (0, 2)), layout="NCHW", order="unfold", kernel=(2, 3))
    x = rng.integers(0, 9, (2, 12, 12)).astype(np.float32)
    assert_same(run(pr.onnx.export(pr.Pipeline([op]), spec=pr.Spec.of(x)), image=x), op(x))


@pytest.mark.parametrize(
    ("pipeline", "level"), [(pr.presets.imagenet(24, 28), 1 / 57), (pr.presets.letterbox(32), 1 / 255)]
)
def test_integer_arithmetic_needs_consent_and_is_then_within_a_level(rng, pipeline, level):
    spec = pr.Spec(("h", "w", 3), "uint8")
    with pytest.raises(ValueError, match=r"cannot express .*Resize.*exact=False"):
        pr.onnx.export(pipeline, spec=spec)
    model = pr.onnx.export(pipeline, spec=spec, exact=False)
    for shape in [(50, 71, 3), (93, 40, 3), (11, 17, 3)]:
        x = noise(rng, shape, "uint8")
        assert_close(run(model, image=x), pipeline(x), level + 1e-6)


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (pr.Resize((3, 3), mode="lanczos"), "no filter like mode='lanczos'"),
        (pr.Patches(2), "need fixed sizes"),
        (np.sqrt, r"stage 0 \(sqrt\)"),
    ],
)
def test_what_cannot_be_expressed_is_said(stage, message):
    with pytest.raises(ValueError, match=message):
        pr.onnx.export(pr.Pipeline([stage]), spec=pr.Spec(("h", "w"), "float32"))
