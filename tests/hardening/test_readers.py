"""Damaged attributes, settings and models give a clear error or a working result. ROUNDS=50 runs many more."""

import contextlib
import copy
import json
import os
import random

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

import pyresize as pr

from ..random_arguments import NONSENSE
from ..support import noise

ROUNDS = int(os.environ.get("ROUNDS", "1"))
MOST_ITEMS = 10**7  # A result may rightly be huge; such a one is only inferred.
REFUSALS = (ValueError, TypeError, MemoryError)
JSON_VALUES = [
    None,
    True,
    False,
    -1,
    0,
    1,
    2,
    5,
    31,
    2**62,
    10**30,
    0.5,
    1e-300,
    1e300,
    float("nan"),
    "",
    "224",
    [],
    {},
]
JSON_VALUES += [[1], [9, 7], [0, 0, 0], [0.5] * 3, [1] * 4, [[1]], ["a"], {"height": 9}, {"shortest_edge": [1]}]
JSON_VALUES += [{"height": 9, "width": 7}, {"shortest_edge": 9}, {"longest_edge": 9}, {"max_height": 9, "max_width": 1}]


def damaged(rng, settings, values):
    settings = copy.deepcopy(settings)
    for _ in range(rng.randint(1, 2)):
        name = rng.choice(list(settings))
        inner = settings[name]
        if isinstance(inner, list | dict) and inner and rng.random() < 0.5:
            inner[rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))] = rng.choice(values)
        elif rng.random() < 0.15:
            settings[rng.choice([name[1:], "unheard_of"])] = settings.pop(name)
        else:
            settings[name] = copy.deepcopy(rng.choice(values))
    return settings


class Outcomes:
    """Counts the attempts that worked, and requires each refusal to be ours: those start with what was called."""

    def __init__(self):
        self.worked = self.refused = 0

    @contextlib.contextmanager
    def attempt(self, given):
        try:
            yield
            self.worked += 1
        except REFUSALS as error:
            caller, colon, _ = str(error).partition(": ")
            assert colon and len(caller) < 60, f"{error!r} for {given}"
            self.refused += 1
        except Exception as error:
            error.add_note(f"for {given}")
            raise

    def assert_both_happened(self):
        assert min(self.worked, self.refused) > (self.worked + self.refused) / 50


RESIZE = {"mode": "cubic", "coordinate_transformation_mode": "tf_crop_and_resize", "nearest_mode": "floor"}
RESIZE |= {"cubic_coeff_a": -0.5, "exclude_outside": 1, "extrapolation_value": 2.0, "antialias": 1, "axes": [2, 3]}
NODES = [
    ("Resize", 19, RESIZE | {"roi": [0.1, 0, 1.2, 0.9], "sizes": [5, 9], "keep_aspect_ratio_policy": "not_larger"}),
    ("Resize", 13, {"mode": b"linear", "scales": [1, 1, 1.5, 0.7]}),
    ("Upsample", 9, {"mode": "nearest", "scales": [1, 1, 2, 2]}),
    ("Pad", 19, {"mode": "constant", "pads": [1, -1, 2, 0], "constant_value": 3, "axes": [-1, 2]}),
    ("Pad", 2, {"mode": "reflect", "pads": [0, 0, 1, 1, 0, 0, 2, 2], "value": 0.0}),
    ("Patches", 1, {"ksizes": [1, 2, 3, 1], "strides": [1, 2, 1, 1], "padding": b"SAME", "data_format": "NCHW"}),
]


@pytest.mark.parametrize(("op_type", "opset", "attributes"), NODES)
def test_attributes(rng, op_type, opset, attributes):
    x, outcomes = noise(rng, (1, 2, 6, 7), "float32"), Outcomes()
    values = [*NONSENSE, 1, 2, 3, 0.5, np.float64([1, 1, 2, 2]), np.int64([1, 2, 3, 4]), np.zeros(0), np.array(2)]
    for seed in range(400 * ROUNDS):
        given = damaged(random.Random(seed), attributes | {"opset": opset}, values)
        with outcomes.attempt(given):
            op = pr.create_op(op_type, **given)
            spec = op.infer(pr.Spec.of(x))
            assert np.prod(spec.shape, dtype=float) > MOST_ITEMS or pr.Spec.of(op(x)) == spec
    outcomes.assert_both_happened()


COMMON = {"do_resize": True, "resample": 3, "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True}
COMMON |= {"image_mean": [0.5, 0.4, 0.3], "image_std": [0.2, 0.3, 0.4], "do_pad": False, "do_center_crop": False}
PROCESSORS = {
    "CLIP": {"size": {"shortest_edge": 20}, "do_center_crop": True, "crop_size": {"height": 16, "width": 16}},
    "ConvNext": {"size": 16, "crop_pct": 0.875},
    "Detr": {"size": 20, "max_size": 30, "do_pad": True},
    "Qwen2VL": {"min_pixels": 64, "max_pixels": 900, "patch_size": 2, "merge_size": 2, "temporal_patch_size": 2},
    "Sam": {"size": {"longest_edge": 20}, "do_pad": True, "pad_size": {"height": 20, "width": 20}},
}


@pytest.mark.parametrize("name", PROCESSORS)
def test_image_processor_settings(rng, name, tmp_path):
    x, outcomes = noise(rng, (23, 31, 3), "uint8"), Outcomes()
    settings = COMMON | PROCESSORS[name] | {"image_processor_type": f"{name}ImageProcessor"}
    for seed in range(300 * ROUNDS):
        chance = random.Random(seed)
        text = json.dumps(damaged(chance, settings, JSON_VALUES))
        text = text[: chance.randrange(len(text))] if seed % 20 == 0 else text
        (tmp_path / "preprocessor_config.json").write_text(text)
        with outcomes.attempt(text):
            pipeline = pr.presets.from_huggingface(tmp_path, like=chance.choice(["pillow", "torch"]))
            result = pipeline.batch([x], threads=1)
            assert (result["pixel_values"] if isinstance(result, dict) else result).dtype == np.float32
    outcomes.assert_both_happened()


def exported_model():
    """As exporters write them: sizes worked out from a shape, and an empty tensor for what is skipped."""
    node = helper.make_node
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Slice", ["shape", "zero", "two"], ["leading"]),
        node("Gather", ["shape", "spatial"], ["old"]),
        node("Mul", ["old", "two"], ["new"]),
        node("Concat", ["leading", "new"], ["sizes"], axis=0),
        node("Resize", ["x", "empty", "empty", "sizes"], ["large"], mode="linear"),
        node("Pad", ["large", "pads"], ["padded"], mode="edge"),
        node("Constant", [], ["crop"], value_ints=[9, 20]),
        node("CenterCropPad", ["padded", "crop"], ["y"], axes=[2, 3]),
    ]
    constants = {"zero": [0], "two": [2], "spatial": [2, 3], "pads": [0, 0, 1, 2] * 2}
    ports = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)] for name in "xy"]
    # These take one byte a number, so that a changed byte cannot ask for a result of gigabytes.
    initializers = [helper.make_tensor(name, onnx.TensorProto.INT64, [len(n)], n) for name, n in constants.items()]
    initializers.append(numpy_helper.from_array(np.float32([]), "empty"))
    graph = helper.make_graph(nodes, "test", *ports, initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def with_changed_bytes(rng, model):
    content = bytearray(model.SerializeToString())
    for _ in range(rng.randint(1, 2)):
        content[rng.randrange(len(content))] = rng.choice([0, 1, 2, 3, 255, rng.randrange(256)])
    return bytes(content)


def with_changed_part(rng, model):
    graph = model.graph
    node, tensor = rng.choice(graph.node), rng.choice(graph.initializer)
    if rng.random() < 0.5:
        values = np.array([rng.choice([-(2**63), -3, -1, 0, 1, 2, 3, 2**62]) for _ in range(rng.choice([0, 1, 2, 8]))])
        tensor.CopyFrom(numpy_helper.from_array(values.astype(rng.choice(["i8", "i8", "f4", "?"])), tensor.name))
    elif rng.random() < 0.5 and node.input:
        node.input[rng.randrange(len(node.input))] = rng.choice(["", "x", "shape", tensor.name])
    else:
        node.op_type = rng.choice([*pr.onnx.nodes.IMAGE_OPS, *pr.onnx.arithmetic.ARITHMETIC])
    return model.SerializeToString()


def runtimes_result(content, inputs):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    with contextlib.suppress(Exception):  # It has an exception of its own for each refusal.
        return onnxruntime.InferenceSession(content, options).run(None, inputs)[0]


@pytest.mark.parametrize("damage", [with_changed_bytes, with_changed_part])
def test_models(rng, damage):
    inputs, outcomes, compared = {"x": noise(rng, (1, 2, 6, 7), "float32")}, Outcomes(), 0
    for seed in range(1000 * ROUNDS):
        content = damage(random.Random(seed), exported_model())
        with outcomes.attempt(f"seed {seed}"):
            results = list(pr.onnx.load(content).run(inputs).values())
            if results and (expected := runtimes_result(content, inputs)) is not None:
                np.testing.assert_allclose(results[0], expected, atol=1e-5, err_msg=f"seed {seed}")
                compared += 1
    outcomes.assert_both_happened()
    assert compared > outcomes.worked / 2
