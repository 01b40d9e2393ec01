"""Arrays of other libraries, and of NumPy's other kinds."""

import dask.array as da
import ml_dtypes
import numpy as np
import onnxruntime
import pytest
import torch

import pyresize as pr
import pyresize.dask
import pyresize.onnx

from ..support import assert_same, noise


class OnlyDLPack:
    def __init__(self, x):
        self.__dlpack__, self.__dlpack_device__ = x.__dlpack__, x.__dlpack_device__


def test_an_object_with_only_dlpack(rng):
    x = noise(rng, (9, 8, 3), "uint8")
    for op in (pr.Resize((4, 5)), pr.Pad(1), pr.presets.vit(4)):
        assert_same(op(OnlyDLPack(x)), op(x))


def test_bfloat16_stays_in_an_array_and_is_float32_from_a_tensor(rng):
    half = noise(rng, (9, 8), "float32").astype(ml_dtypes.bfloat16)
    x, resize, normalize = half.astype(np.float32), pr.Resize((4, 5)), pr.Normalize(0, 1, max_value=1)
    assert_same(resize(torch.from_numpy(x).bfloat16()), resize(x))
    assert_same(resize(half), resize(x).astype(half.dtype))
    assert_same(normalize(half), x)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: pr.resize(x, (4, 4)),
        lambda x: pr.pad(x, 1),
        lambda x: pr.dask.pad(x, 1).compute(),
    ],
)
def test_the_mask_of_a_dask_array_is_never_dropped(call):
    with pytest.raises(TypeError, match="mask"):
        call(da.ma.masked_greater(da.arange(64.0, chunks=32).reshape(8, 8), 30))


def test_a_model_gets_numbers_in_its_own_byte_order(rng):
    x, graph = noise(rng, (1, 6, 7), "float32"), pr.Graph()
    graph.output("y", graph.add(pr.Pad(1), graph.input("x", pr.Spec.of(x))))
    session = onnxruntime.InferenceSession(pr.onnx.export(graph).SerializeToString())
    assert_same(pr.Pipeline([session])(x.astype(">f4")), np.pad(x, 1))
    assert_same(pr.Pipeline([torch.nn.Identity()])(x.astype(">f4")), x)


def test_a_models_tensors_come_back_as_arrays_wherever_they_are():
    class Model(torch.nn.Module):
        def forward(self, x):
            return {"half": x.bfloat16(), "levels": [x, {"deep": x}]}

    x = np.ones((2, 3), np.float32)
    result = pr.Pipeline([Model()])(x)
    for array in (result["half"], result["levels"][0], result["levels"][1]["deep"]):
        assert type(array) is np.ndarray
        assert_same(array, x)


@pytest.mark.parametrize(
    "ops",
    [[pr.presets.ToRGB(bgr=True)], [pr.presets.ToRGB()], [pr.Identity()], [pr.Flip()], [pr.Crop((2, 2))]],
    ids=repr,
)
def test_a_result_never_shares_its_inputs_memory(rng, ops):
    x, pipeline = noise(rng, (4, 4, 3), "uint8"), pr.Pipeline(ops)
    results = [pipeline(x), pipeline.batch([x]), pipeline.to_graph(pr.Spec.of(x)).run({"image": x})["output"]]
    assert not any(np.shares_memory(result, x) for result in results)
