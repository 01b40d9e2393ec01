"""ArgMax, alone and after a resize."""

import tracemalloc

import numpy as np
import pytest

import pyresize as pr

from ..memory import VIEWS
from ..support import NUMBERS, assert_same, cases, length, noise, pick


@pytest.mark.parametrize("dtype", [*NUMBERS, ">f4"])
def test_it_is_numpys(target, dtype):
    for rng in cases(("argmax", dtype), 25):
        shape = rng.permutation([2, length(rng, 5), length(rng, 40), length(rng, 700)])
        x = rng.integers(0, pick(rng, (3, 100)), shape).astype(dtype)
        if x.dtype.kind == "f":
            x[rng.random(shape) < 0.1] = pick(rng, (np.nan, -np.inf, np.inf, -0.0))
        axis, result = int(rng.integers(-4, 4)), pick(rng, ("i8", "u2", "i4"))
        assert_same(pr.ArgMax(axis, dtype=result)(VIEWS[pick(rng, list(VIEWS))](x)), x.argmax(axis).astype(result))


def test_the_edge_cases():
    assert pr.ArgMax(0)(np.full(5, -np.inf)) == 0
    assert pr.ArgMax(0)(np.array([2**31 - 2, 2**31 - 1], np.int32)) == 1
    assert pr.ArgMax(0, dtype="u1")(np.arange(256.0)) == 255
    assert pr.ArgMax(1)(np.zeros((0, 3))).shape == (0,)
    assert pr.ArgMax(1).infer(pr.Spec(("n", "c", 5), "f4")) == pr.Spec(("n", 5), "i8")
    for op, x in [(pr.ArgMax(0, dtype="u1"), np.zeros(257)), (pr.ArgMax(0), np.zeros(0)), (pr.ArgMax(1), np.zeros(3))]:
        with pytest.raises(ValueError, match="argmax: "):
            op(x)
    with pytest.raises(TypeError, match="argmax: dtype"):
        pr.ArgMax(0, dtype="f4")


def test_the_fused_pass_has_the_labels_of_its_steps(target):
    for rng in cases("fused argmax", 30):
        layout = pick(rng, ("CHW", "HWC", "NCHW", "DHWC", "CW"))
        spatial = [letter for letter in layout if letter in "DHW"]
        sizes = {"N": 2, "C": pick(rng, (1, 2, 3, 16, 21, 70))}
        x = noise(rng, [sizes.get(letter) or length(rng, 20) for letter in layout], pick(rng, ("f4", "f4", "f8", "u1")))
        x = x * np.float32(3e38) if x.dtype == np.float32 and rng.random() < 0.3 else x  # sums overflow on the way
        size = [length(rng, {1: 5000, 2: 150, 3: 25}[len(spatial)], 10) for _ in spatial]
        ops = [pr.Resize(size, mode=pick(rng, ("linear", "cubic", "nearest")), like="torch", layout=layout)]
        ops += pick(rng, ([], [pr.Flip("W", layout=layout)], [pr.Pad([(3, -4)] * len(size), layout=layout)]))
        expected = pr.Pipeline(ops)(x).argmax(layout.index("C"))
        pipeline, crop = pr.Pipeline([*ops, pr.ArgMax(layout.index("C"))]), pr.Crop((5,), axes=-1, offset=(2,))
        assert_same(pipeline(x, threads=pick(rng, (1, 3))), expected, f"{ops} {x.shape}")
        assert_same(pr.Pipeline([pipeline, crop])(x), expected[..., 2:7], f"{ops} {x.shape}")


def test_very_many_tiles_are_planned_in_pieces(rng):
    x, resize = noise(rng, (60, 8, 8), "float32"), pr.Resize((1400, 1400), like="torch", layout="CHW")
    labels = pr.Pipeline([resize, pr.ArgMax(0, dtype="u1")])(x)
    for top in (0, 690, 1380):
        scores = pr.Pipeline([resize, pr.Crop((20, 1400), offset=(top, 0))])(x)
        assert_same(labels[top : top + 20], scores.argmax(0).astype("u1"))


def peak_bytes(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", ["CHW", "HWC", "NCHW"])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_the_large_scores_never_exist(rng, layout, dtype):
    x = noise(rng, [{"N": 2, "C": 40, "H": 32, "W": 33}[letter] for letter in layout], dtype)
    resize, axis = pr.Resize((400, 450), like="torch", layout=layout), layout.index("C")
    graph, scores = pr.Graph(), resize(x)
    graph.output("y", graph.add(pr.ArgMax(axis, dtype="u1"), graph.add(resize, graph.input("x", pr.Spec.of(x)))))
    for call in (lambda: pr.Pipeline([resize, pr.ArgMax(axis, dtype="u1")])(x), lambda: graph.run({"x": x})["y"]):
        labels, peak = peak_bytes(call)
        assert_same(labels, scores.argmax(axis).astype("u1"))
        assert peak < scores.nbytes / 5


def test_restore_takes_logits(rng):
    geometry = pr.Pipeline([pr.Resize(pr.Shortest(64)), pr.Crop((64, 80))]).geometry((500, 400, 3))
    logits = noise(rng, (50, 16, 20), "float32")
    scores = geometry.restore(logits, fill=np.nan)
    labels, peak = peak_bytes(lambda: geometry.restore(logits, argmax=True, fill=-1))
    assert_same(labels, np.where(np.isnan(scores[0]), -1, scores.argmax(0)))
    assert (labels == -1).any() and peak < scores.nbytes / 5


def test_geometry_and_later_ops_follow_the_axes(rng):
    x = noise(rng, (5, 20, 30), "float32")
    pipeline = pr.Pipeline([pr.Resize((40, 90), layout="CHW"), pr.ArgMax(0), pr.Crop((10, 20), offset=(1, 2))])
    assert_same(pipeline(x), pr.resize(x, (40, 90), layout="CHW").argmax(0)[1:11, 2:22])
    assert pipeline.geometry(x).forward([1, 1]).tolist() == [1, 1]
