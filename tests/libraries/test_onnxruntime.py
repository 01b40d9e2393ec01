"""The oracle states ONNX's conventions exactly; this shows that it reads them as the runtime does."""

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper

import pyresize as pr

from ..oracle import COORDINATES
from ..support import cases, expect, noise, pick

# The runtime's float32 coordinates are off by about 1e-6 on these axes, and a cubic's slope can be 3.
RUNTIME_ROUNDING = 2e-5


def run_resize(feeds, **attributes):
    names = [name if name in feeds else "" for name in ("x", "roi", "scales", "sizes")]
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        for name, value in feeds.items()
    ]
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    graph = helper.make_graph([helper.make_node("Resize", names, ["y"], **attributes)], "g", inputs, [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)[0]


@pytest.mark.parametrize("coordinates", COORDINATES)
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_agrees_with_the_runtime(mode, coordinates):
    for rng in cases(("onnxruntime", mode, coordinates), 25):
        # No axis keeps its length: the runtime would copy it, whatever the scale or the region.
        shape, size = rng.choice(np.arange(2, 25), (2, 2), replace=False).tolist()
        feeds = {"x": noise(rng, (1, 2, *shape), "float32")}
        options = {"antialias": rng.random() < 0.4, "exclude_outside": mode == "cubic" and rng.random() < 0.4}
        attributes = {name: int(value) for name, value in options.items()}
        if mode == "cubic":
            options["cubic_a"] = attributes["cubic_coeff_a"] = pick(rng, (-0.5, -0.75))
        if coordinates == "tf_crop_and_resize":
            starts, stops = np.float32(rng.uniform(-0.2, 0.4, 2)), np.float32(rng.uniform(0.6, 1.2, 2))
            feeds["roi"] = np.float32([0, 0, *starts, 1, 1, *stops])
            ends = zip(starts.tolist(), stops.tolist(), shape, strict=True)
            options["box"] = [(start * (n - 1), stop * (n - 1) + 1) for start, stop, n in ends]
            options["fill"] = attributes["extrapolation_value"] = 7.0
        if coordinates == "tf_crop_and_resize" or rng.random() < 0.5:
            feeds["sizes"], options["size"] = np.array([1, 2, *size]), size
        else:
            options["scale"] = ((np.array(size) + rng.uniform(0.1, 0.9, 2)) / shape).tolist()
            feeds["scales"] = np.float32([1, 1, *options["scale"]])
        expected = run_resize(feeds, mode=mode, coordinate_transformation_mode=coordinates, **attributes)
        options |= {"mode": mode, "like": "onnx", "layout": "NCHW", "coordinates": coordinates}
        expect(expected, pr.resize, feeds["x"], **options, tolerance=RUNTIME_ROUNDING)
