import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image, ImageDraw

import pyresize as pr

from .. import draw_ops
from ..support import NUMBERS, assert_close, assert_same, cases, noise, pick
from .runtime import run_in_runtime
from .test_graph import branching

# The runtime's float32 coordinates are off by about 1e-6 on these axes, and a cubic's slope can be 3.
RUNTIME_ROUNDING = 2e-5


def run(model, **inputs):
    """In the runtime, once the model has passed ONNX's checker."""
    onnx.checker.check_model(model, full_check=True)
    return run_in_runtime(model, inputs)[0]


def export_op(op, shape, dtype, exact=True):
    return pr.onnx.export(pr.Pipeline([op]), spec=pr.Spec(shape, dtype), exact=exact)


def draw_input(rng, dtype):
    """An array, its layout, and a shape for its spec, which is fixed or free."""
    layout = pick(rng, ("NHWC", "NCHW", "HWC"))
    sizes = {"N": 2, "C": 3, "H": int(rng.integers(5, 20)), "W": int(rng.integers(5, 20))}
    x = noise(rng, [sizes[letter] for letter in layout], dtype)
    return x, layout, x.shape if rng.random() < 0.5 else [3 if letter == "C" else letter for letter in layout]


def assert_agrees(model, op, x, tolerance, shape):
    """In the runtime, and when loaded again."""
    expected, context = op(x), f"{op} on {x.dtype} {x.shape} as {shape}"
    for result in (run(model, image=x), pr.onnx.load(model).run({"image": x})["output"]):
        assert result.dtype == expected.dtype, context
        assert_close(result, expected, tolerance, context)


def resize_rounding(dtype, levels=1):
    if np.dtype(dtype).kind == "f":
        return 2**-10 if dtype == "float16" else RUNTIME_ROUNDING
    return levels + RUNTIME_ROUNDING * 256 ** np.dtype(dtype).itemsize


@pytest.mark.parametrize("draw", [draw_ops.pad, draw_ops.crop, draw_ops.patches, draw_ops.normalize])
def test_an_op_that_moves_or_scales_values_is_exported_exactly(draw):
    for rng in cases(("export", draw.__name__), 60):
        x, layout, shape = draw_input(rng, pick(rng, NUMBERS))
        shape = x.shape if draw is draw_ops.patches else shape
        op = draw(rng, layout, x.shape)
        assert_agrees(export_op(op, shape, x.dtype), op, x, 0, shape)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("like", ["onnx", "torch", "pillow", "pillow-12", "opencv"])
def test_every_resize_with_a_filter_of_onnx_is_exported(like, mode):
    for rng in cases(("export filters", like, mode), 30):
        x, layout, shape = draw_input(rng, pick(rng, ("float32", "uint8", *NUMBERS)))
        options = {"size": rng.integers(2, 30, 2)}
        if like == "onnx" or (like == "torch" and shape == x.shape):
            scales = [pick(rng, (1, 1.0625, 1.125, 0.625, 0.75, 1.5, 2)) for _ in "HW"]
            options = pick(rng, (options, {"scale": scales})) | {"antialias": bool(rng.integers(2))}
        op = pr.Resize(mode=mode, like=like, layout=layout, **options)
        model = export_op(op, shape, x.dtype, exact=x.dtype == np.float32)
        assert_agrees(model, op, x, resize_rounding(x.dtype, 1 + (mode == "cubic")), shape)


def test_any_other_resize_is_exported_faithfully_or_refused_for_a_known_reason():
    exported = 0
    for rng in cases("export resizes", 300):
        x, layout, shape = draw_input(rng, pick(rng, ("float32", "float32", "float32", "uint8", "float16")))
        like, mode = (
            pick(rng, ("onnx", "onnx", "torch", "pillow", "opencv", "tensorflow", "scipy")),
            pick(rng, ("nearest", "linear", "cubic")),
        )
        op = draw_ops.resize(rng, layout, x.shape, (like, mode))
        is_plain = op.box is None and op.roi is None
        try:
            model = export_op(op, shape, x.dtype)
        except ValueError as error:
            assert "cannot express" in str(error)
            assert not (is_plain and (shape == x.shape if mode == "nearest" else like == "onnx")), error
            continue
        exported += 1
        assert_agrees(model, op, x, 0 if mode == "nearest" else resize_rounding(x.dtype), shape)
    assert exported >= 160


@pytest.mark.parametrize("shape", [(1, 2, 6, 7), ("n", 2, "h", "w")])
@pytest.mark.parametrize(
    "options",
    [
        {"scale": 1.1},
        {"scale": 1.1, "mode": "cubic", "exclude_outside": True},
        {"scale": (1.1, 0.5), "antialias": True},
        {"scale": 1.125, "mode": "nearest", "coordinates": "asymmetric", "nearest_mode": "floor"},
        {"size": (6, 7), "coordinates": "tf_crop_and_resize", "roi": ((0.2, 0.7), (0, 0.5))},
    ],
    ids=str,
)
def test_a_resize_that_keeps_the_shape_still_moves_the_samples(rng, options, shape):
    op, x = pr.Resize(like="onnx", layout="NCHW", **options), noise(rng, (1, 2, 6, 7), "float32")
    assert not np.array_equal(op(x), x)
    assert_agrees(export_op(op, shape, "float32"), op, x, RUNTIME_ROUNDING, shape)


def test_a_size_that_only_float32_reaches(rng):
    op, x = pr.Resize(scale=7 / 6, like="onnx", layout="HW"), noise(rng, (1, 6), "float32")
    assert_agrees(export_op(op, x.shape, x.dtype), op, x, RUNTIME_ROUNDING, x.shape)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int16", "uint8"])
def test_integers_saturate_at_their_limits(dtype):
    limits = np.iinfo(dtype)
    x = np.array([[limits.max] * 6 + [limits.min] * 6] * 2, dtype)
    result = run(export_op(pr.Resize((2, 30), mode="cubic", like="onnx", layout="HW"), x.shape, dtype, False), image=x)
    # The cubic overshoots on both sides of the edge.
    assert (result[0, 13], result[0, 16]) == (limits.max, limits.min)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_fold_becomes_col2im(rng, dtype):
    op = pr.Fold((6, 7), 2, padding=((1, 0), (0, 2)), layout="NCHW", order="unfold", kernel=(2, 3))
    x = rng.integers(0, 128, (2, 12, 12)).astype(dtype) * np.dtype(dtype).type(1 + (dtype == "uint8"))
    fits_float32 = dtype not in ("int32", "uint32", "float64")
    assert_agrees(export_op(op, x.shape, dtype, fits_float32), op, x, 0, x.shape)
    if not fits_float32:
        with pytest.raises(ValueError, match="in float32; pass exact=False"):
            export_op(op, x.shape, dtype)


def test_a_graph_keeps_its_names(rng, tmp_path):
    graph, x = branching(pr.Spec(("n", 3, None, 8), "float32")), rng.random((2, 3, 7, 8), np.float32)
    pr.onnx.export(graph, tmp_path / "model.onnx")
    outputs = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["total", "loss"], {"image": x})
    loaded = pr.onnx.load(tmp_path / "model.onnx").run({"image": x})
    for got, (name, expected) in zip(outputs, graph.run({"image": x}).items(), strict=True):
        assert_close(np.asarray(got), expected, 2e-6)
        assert_close(loaded[name], expected, 2e-6)


def text_page(height, width):
    """Hard edges, where a cubic overshoots most."""
    page = Image.new("1", (width, height), 1)
    for top in range(0, height, 11):
        ImageDraw.Draw(page).text((-top % 7, top), "Sphinx of black quartz, judge my vow! " * 3, fill=0)
    return np.asarray(page.convert("RGB"))


@pytest.mark.parametrize(
    ("pipeline", "levels"),
    [
        (pr.presets.imagenet(24, 28), 1),
        (pr.presets.letterbox(32), 1),
        (pr.presets.letterbox(64, stride=16, bgr=True), 1),
        (pr.presets.timm(40, crop_mode="border"), 2),
        (pr.presets.siglip(48), 2),
        *[(pr.presets.clip(56, like=like), 2) for like in ("pillow", "pillow-12", "pillow-12.2", "torch")],
    ],
)
def test_integer_arithmetic_needs_consent_and_is_then_within_a_level_or_two(rng, pipeline, levels):
    spec = pr.Spec(("h", "w", 3), "uint8")
    with pytest.raises(ValueError, match=r"cannot express .*Resize.*exact=False"):
        pr.onnx.export(pipeline, spec=spec)
    model = pr.onnx.export(pipeline, spec=spec, exact=False)
    level = np.ptp([pipeline(np.full((99, 99, 3), value, np.uint8)) for value in (0, 255)], axis=0).max() / 255
    for shape in [(50, 71), (93, 40), (11, 17), (200, 60), (56, 56), (420, 4)]:
        for x in (noise(rng, (*shape, 3), "uint8"), text_page(*shape)):
            assert_close(run(model, image=x), pipeline(x), levels * level + 1e-6, str(shape))


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 1), (5, 6, 2), (2, 5, 6, 3), (50, 60, 4)])
@pytest.mark.parametrize(
    "op",
    [pr.presets.ToRGB(bgr=True), pr.presets.ToRGB(alpha="white"), pr.presets.ToRGB(bgr=True, channels=None)],
    ids=repr,
)
def test_any_channels_become_rgb(rng, op, shape):
    x = noise(rng, shape, "uint8")
    assert_same(run(export_op(op, shape, "uint8"), image=x), op(x))


def test_floats_are_clipped(rng):
    op, x = pr.presets.Clip(0.2, 0.7), noise(rng, (5, 6), "float32")
    assert_agrees(export_op(op, x.shape, x.dtype), op, x, 0, x.shape)


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (pr.Resize((3, 3), mode="lanczos"), "no filter like mode='lanczos'"),
        (pr.Resize(scale=1 / 3, mode="nearest", like="onnx"), "another sample at some ties"),
        (pr.Resize((5, 5), coordinates="tf_crop_and_resize", roi=((0.1, 1), (0, 1)), like="onnx"), "very edge"),
        (pr.Patches(2), "need fixed sizes"),
        (np.sqrt, "the stage sqrt is not an op"),
    ],
)
def test_what_cannot_be_expressed_is_said(stage, message):
    with pytest.raises(ValueError, match=message):
        pr.onnx.export(pr.Pipeline([stage]), spec=pr.Spec(("h", "w"), "float32"))
