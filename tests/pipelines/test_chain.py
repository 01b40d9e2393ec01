import os
import pickle
import threading

import numpy as np
import onnxruntime
import pytest
import torch

import pyresize as pr

from ..support import assert_same, noise

NORMALIZE = pr.Normalize(0.5, 0.25, to="CHW")


def adder(shape=("n", 3, 4, 4), dtype="float32"):
    g = pr.Graph()
    a, b = (g.input(name, pr.Spec(shape, dtype)) for name in "ab")
    g.output("sum", g.add(pr.Add(), a, a, b))
    g.output("first", a)
    return g


def offset_session():
    g = pr.Graph()
    x = g.input("pixels", pr.Spec((2, 3, 4, 4), "float32"))
    g.output("shifted", g.add(pr.Add(), x, g.constant("bias", np.ones((2, 3, 4, 4), "f4"))))
    return session_of(g)


def session_of(graph):
    return onnxruntime.InferenceSession(pr.onnx.export(graph).SerializeToString())


def test_a_session_gets_a_normalised_batch(rng):
    x, pipeline = noise(rng, (2, 4, 4, 3), "uint8"), pr.Pipeline([NORMALIZE, offset_session()])
    assert_same(pipeline(x), NORMALIZE(x) + 1)
    assert_same(pipeline.batch(list(x)), NORMALIZE(x) + 1)
    assert pipeline.outputs == {"shifted": pr.Spec((2, 3, 4, 4), "float32")}
    assert list(pipeline.run({"image": x})) == ["shifted"]
    assert pipeline.weights()["1.bias"].shape == (2, 3, 4, 4)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_torch_module_gets_tensors_of_its_precision(rng, dtype):
    x, module = noise(rng, (2, 4, 4, 3), "uint8"), torch.nn.Conv2d(3, 2, 1).to(getattr(torch, dtype))
    normalize = NORMALIZE.replace(dtype=dtype)
    pipeline = pr.Pipeline([normalize, module])
    assert_same(pipeline(x), module(torch.from_numpy(normalize(x))).detach().numpy())
    assert list(pipeline.weights()) == ["1.weight", "1.bias"]


@pytest.mark.parametrize("wrap", [lambda graph: graph, session_of], ids=["graph", "session"])
def test_several_inputs_and_outputs_go_by_order_or_by_name(rng, wrap):
    a, b = noise(rng, (2, 1, 3, 4, 4), "float32")
    pipeline = pr.Pipeline([wrap(adder())])
    assert pipeline.inputs == dict.fromkeys("ab", pr.Spec(("n", 3, 4, 4), "float32"))
    assert list(pipeline.outputs) == ["sum", "first"]
    for result in (pipeline(a, b), pipeline(b=b, a=a), pipeline({"b": b, "a": a}), pipeline.run({"a": a, "b": b})):
        assert_same(result["sum"], a + a + b)
    assert_same(pr.Pipeline([pipeline, lambda first, sum: sum - first])(a, b), a + a + b - a)
    assert_same(pr.Pipeline([lambda x: ((x,), {"y": b}), pipeline])(a)["sum"], a + a + b)


def test_nested_values_pass_between_functions():
    pipeline = pr.Pipeline([lambda x: (x, {"twice": (x, x)}), lambda x, more: more, lambda whole: whole["twice"], max])
    assert pipeline(3) == 3


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (lambda: [], "stages is empty"),
        (lambda: [pr.Resize], "stage 0 is .*but must be an op"),
        (lambda: [NORMALIZE, adder()], r"stage 0 \(Normalize.*gives 1 tensors.*stage 1 \(Graph.*takes 2 \(a, b\)"),
        (lambda: [adder(), adder(("n", 3, 4))], r"stage 1 .* takes 'a' as .* stage 0 .* has rank 4"),
        (lambda: [adder(), adder((None, 3, 4, 5))], r"stage 1 .* takes 'a' as .* stage 0 .* has shape"),
        (lambda: [NORMALIZE.replace(dtype="f2"), offset_session()], r"stage 1 .*'pixels'.*stage 0 .*dtype float16"),
        (lambda: [pr.presets.imagenet(), offset_session()], r"'pixels'.*has shape \(None, 3, 224, 224\)"),
    ],
)
def test_neighbours_are_checked_when_the_chain_is_built(stages, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pr.Pipeline(stages())


def test_unknown_dimensions_match_any():
    assert pr.Pipeline([adder((None,) * 4), adder((1, 3, "h", 4))]).outputs["sum"].shape == (1, 3, "h", 4)


def test_neighbours_are_checked_again_when_it_runs():
    def first(x):
        return x

    with pytest.raises(ValueError, match=r"stage 1 \(InferenceSession.*'pixels'.*stage 0 \(first\).*rank 3.*batch"):
        pr.Pipeline([first, offset_session()])(np.zeros((3, 4, 4), "f4"))
    with pytest.raises(ValueError, match=r"stage 1 \(Normalize.*stage 0 \(first\).*max_value"):
        pr.Pipeline([first, NORMALIZE])(np.zeros((4, 4, 3)))
    with pytest.raises(ValueError, match=r"'image' as Spec.*the caller gives has dtype float64"):
        pr.Pipeline([first], spec=pr.Spec((2,), "uint8"))(np.zeros(2))


def test_the_thread_count_reaches_the_stages():
    class Counter(torch.nn.Module):
        def forward(self, x):
            return x, torch.get_num_threads()

    before = torch.get_num_threads()
    pipeline = pr.Pipeline([pr.Pipeline([lambda x, threads=None: threads]), Counter()], threads=3)
    assert (pipeline(0), pipeline(0, threads=1)) == ((3, 3), (1, 1))
    assert torch.get_num_threads() == before


def helpers_cpus():
    both, cpus = threading.Barrier(2), {}

    def record(x):
        both.wait(60)
        cpus[threading.current_thread() is threading.main_thread()] = getattr(os, "sched_getaffinity", str)(0)
        return x

    pr.set_thread_affinity(True)
    try:
        pr.Pipeline([record, pr.Pad(0)]).batch([np.zeros(1)] * 2, threads=2)
    finally:
        pr.set_thread_affinity(False)
    return cpus


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_affinity_binds_only_our_threads(monkeypatch):
    allowed = os.sched_getaffinity(0)
    assert helpers_cpus() == {True: allowed, False: {max(allowed)}}
    monkeypatch.delattr(os, "sched_setaffinity")
    assert helpers_cpus() == {True: allowed, False: allowed}


def test_a_pipeline_survives_pickling(rng):
    x = noise(rng, (30, 40, 3), "uint8")
    pipeline = pr.Pipeline([pr.presets.letterbox(32, stride=8), np.sqrt], threads=1)
    pipeline(x)
    twin = pickle.loads(pickle.dumps(pipeline))
    assert twin == pipeline
    assert_same(twin(x), pipeline(x))


def test_a_model_after_a_preset_takes_one_image_as_a_batch_of_one(rng):
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 2, 3), torch.nn.BatchNorm2d(2), torch.nn.Flatten()).eval()
    pipeline, image = pr.Pipeline([pr.presets.imagenet(4, 4), model]), noise(rng, (9, 9, 3), "uint8")
    assert_same(pipeline(image), pipeline.batch([image])[0])
