import io
import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import torch.nn.functional as F
from onnx import helper
from onnx.backend.test.case.node import collect_testcases

import pyresize as pr
from pyresize.ops.conventions import COORDINATES, ONNX_NEAREST_MODES

from ..support import assert_same, cases, length
from .runtime import run_in_runtime

OPS = {"Resize", "Upsample", "Pad", "Identity", "CenterCropPad", "Col2Im", "GridSample", "AffineGrid"}
OPS |= {"Clip", "Greater", "Less", "ReduceMean", "ReduceProd", "ReduceSum", "Sum"}


def shipped_cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    names = {case.name for case in cases if {node.op_type for node in case.model.graph.node} <= OPS}
    expanded = {name for name in names if "affine_grid" not in name}  # that one's definition needs If and MatMul
    return [case for case in cases if case.name in names or case.name.partition("_expanded")[0] in expanded]


CASES = shipped_cases()


def test_every_op_has_shipped_cases():
    assert {node.op_type for case in CASES for node in case.model.graph.node} >= OPS
    assert sum("grid" in case.name for case in CASES) >= 22


@pytest.mark.parametrize("as_constants", [False, True], ids=["inputs", "initializers"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_onnxs_own_node_tests(case, as_constants):
    [(values, [expected])] = case.data_sets
    model = onnx.ModelProto.FromString(case.model.SerializeToString())
    inputs = {entry.name: value for entry, value in zip(model.graph.input, values, strict=True)}
    for name in list(inputs)[1:] if as_constants else ():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(inputs.pop(name)), name))
    [result] = pr.onnx.load(model).run(inputs).values()
    assert np.asarray(result).dtype == np.asarray(expected).dtype
    np.testing.assert_allclose(result, expected, rtol=case.rtol, atol=case.atol, strict=True)


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


FUNCTIONS = {
    "size": lambda x: F.interpolate(x, (9, 14), mode="bilinear"),
    "scale": lambda x: F.interpolate(x, scale_factor=2.0),
    "fraction": lambda x: F.interpolate(x, scale_factor=1.5, mode="bicubic"),
    "corners": lambda x: F.interpolate(x, (x.shape[2] * 2, x.shape[3] // 2), mode="bilinear", align_corners=True),
    "recomputed": lambda x: F.interpolate(x, scale_factor=0.7, mode="bilinear", recompute_scale_factor=True),
    "constant": lambda x: F.pad(x, (1, 2, -1, 3), value=0.5),
    "reflect": lambda x: F.pad(x, (2, 1, 0, 3), "reflect"),
    "to a multiple": lambda x: F.pad(x, (0, 7 - (x.shape[3] + 7) % 8, 0, 0), "replicate"),
}


def exported(function, opset, dynamo):
    example = (torch.rand(2, 3, 12, 17),)
    options = {"opset_version": opset, "input_names": ["x"], "output_names": ["y"], "dynamo": dynamo}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if dynamo:
            axes = {"x": dict.fromkeys((0, 2, 3), torch.export.Dim.DYNAMIC)}
            program = torch.onnx.export(Module(function).eval(), example, dynamic_shapes=axes, verbose=False, **options)
            return program.model_proto.SerializeToString()
        file = io.BytesIO()
        torch.onnx.export(Module(function), example, file, dynamic_axes={"x": {0: "n", 2: "h", 3: "w"}}, **options)
        return file.getvalue()


@pytest.mark.parametrize(("opset", "dynamo"), [(11, False), (13, False), (19, False), (18, True)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_models_from_torch_agree_with_the_runtime_and_with_autograd(rng, name, opset, dynamo):
    model = exported(FUNCTIONS[name], opset, dynamo)
    graph, session = pr.onnx.load(model), onnxruntime.InferenceSession(model)
    for shape in [(1, 3, 8, 11), (3, 3, 22, 10)]:
        x = rng.random(shape, np.float32)
        [expected] = session.run(None, {"x": x})
        np.testing.assert_allclose(graph.run({"x": x})["y"], expected, atol=2e-5, strict=True)
        tensor = torch.tensor(x, requires_grad=True)
        FUNCTIONS[name](tensor).backward(torch.tensor(expected))
        np.testing.assert_allclose(graph.grad("y").run({"x": x, "d_y": expected})["x"], tensor.grad, atol=2e-5)


def model_of(nodes, opset=13, **constants):
    ports = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)] for name in "xy"]
    initializers = [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "test", *ports, initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)


@pytest.mark.parametrize("scale", [0.6, 1.7])
def test_nearest_at_opset_10_agrees_with_the_runtime(rng, scale, tmp_path):
    model = model_of([helper.make_node("Resize", ["x", "s"], ["y"])], 10, s=np.float32([1, 1, scale, scale]))
    onnx.save(model, tmp_path / "model.onnx")
    inputs = {"x": rng.random((1, 1, 7, 8), np.float32)}
    [expected] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    np.testing.assert_array_equal(pr.onnx.load(tmp_path / "model.onnx").run(inputs)["y"], expected)


def assert_picks_the_runtimes_samples(model, shape):
    inputs = {"x": np.arange(np.prod(shape), dtype=np.float32).reshape(shape)}
    [expected] = run_in_runtime(model, inputs)
    assert_same(pr.onnx.load(model).run(inputs)["y"], expected, f"{shape} {onnx.printer.to_text(model)}")


@pytest.mark.parametrize("nearest_mode", ONNX_NEAREST_MODES)
@pytest.mark.parametrize("coordinates", COORDINATES)
def test_nearest_picks_the_runtimes_samples(coordinates, nearest_mode):
    attributes = {"coordinate_transformation_mode": coordinates, "nearest_mode": nearest_mode}
    for rng in cases(("load nearest", coordinates, nearest_mode), 25):
        # Small fractions put many outputs on ties, which float32 then moves to either side.
        scales = np.float32([1, 1, *rng.integers(1, 13, 2) / rng.integers(1, 13, 2)])
        shape = (2, 2, *[length(rng, 200, 13) for _ in "HW"])
        sizes = np.int64(shape * scales)
        constants = {"scales": scales} if rng.random() < 0.5 else {"sizes": sizes}
        if coordinates == "tf_crop_and_resize":
            sizes[2:] += sizes[2:] == shape[2:]  # the runtime ignores the region of an axis that keeps its size
            region = [0, 0, *rng.integers(-2, 5, 2) / 10, 1, 1, *rng.integers(6, 13, 2) / 10]
            constants = {"sizes": sizes, "roi": np.float32(region)}
        opset = 11 if coordinates == "tf_half_pixel_for_nn" else 19
        constants = dict.fromkeys(("roi", "scales") if opset == 11 else (), np.float32([])) | constants
        names = [name if name in constants else "" for name in ("roi", "scales", "sizes")]
        node = helper.make_node("Resize", ["x", *names], ["y"], extrapolation_value=-1.0, **attributes)
        assert_picks_the_runtimes_samples(model_of([node], opset, **constants), shape)


@pytest.mark.parametrize("shape", [(1, 1, 6, 7), (1, 1, 6, 30)])
def test_nearest_copies_only_when_the_whole_shape_stays(shape):
    node = helper.make_node("Resize", ["x", "", "s"], ["y"], nearest_mode="floor")
    assert_picks_the_runtimes_samples(model_of([node], s=np.float32([1, 1, 1.1, 1.1])), shape)


# torch multiplies by 1/scale and the runtime divides, so at the last three they differ from each other.
@pytest.mark.parametrize("scale", [1 / 3, 0.1, 0.3, 5 / 3, 1 / 7, 0.6, 1.2])
def test_nearest_from_torch_picks_torchs_samples_wherever_the_runtime_does(scale):
    def function(x):
        return F.interpolate(x, scale_factor=scale)

    x = torch.arange(3.0 * 12 * 30).reshape(1, 3, 12, 30)
    model = onnx.load_from_string(exported(function, 13, False))
    assert_picks_the_runtimes_samples(model, x.shape)
    agrees = np.array_equal(pr.onnx.load(model).run({"x": x.numpy()})["y"], function(x))
    assert agrees == (scale not in (1 / 7, 0.6, 1.2))


DOUBLE = helper.make_node("Resize", ["x", "", "s"], ["y"])


@pytest.mark.parametrize("missing", ["output shape", "output type", "input shape"])
def test_shapes_need_not_be_declared(missing):
    model = model_of([DOUBLE], s=np.float32([1, 1, 2, 2]))
    port = (model.graph.output if "output" in missing else model.graph.input)[0]
    port.ClearField("type") if "type" in missing else port.type.tensor_type.ClearField("shape")
    assert_picks_the_runtimes_samples(model, (1, 2, 3, 4))


@pytest.mark.parametrize("name", ["?", "*", "-1", "None", "dynamic", "size"])
def test_one_name_may_stand_for_several_sizes(name):
    model = model_of([DOUBLE], s=np.float32([1, 1, 2, 2]))
    for port in (*model.graph.input, *model.graph.output):
        for dim, text in zip(port.type.tensor_type.shape.dim, ["batch", name, name, name], strict=True):
            dim.dim_param = text
    assert pr.onnx.load(model).inputs["x"].shape == ("batch", None, None, None)
    assert_picks_the_runtimes_samples(model, (1, 2, 3, 4))


def test_other_ops_are_named():
    nodes = [helper.make_node("Relu", ["x"], ["a"]), helper.make_node("Pad", ["a"], ["y"], domain="custom")]
    with pytest.raises(ValueError, match=r"uses Relu, custom\.Pad"):
        pr.onnx.load(model_of(nodes))


def test_both_scales_and_sizes_are_an_error_that_names_them():
    node = helper.make_node("Resize", ["x", "", "s", "z"], ["y"], name="up")
    with pytest.raises(ValueError, match=r"'up'.*scales and sizes"):
        pr.onnx.load(model_of([node], s=np.ones(4, "f4"), z=np.ones(4, "i8")))
