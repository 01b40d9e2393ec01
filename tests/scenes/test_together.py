"""Each kind of resize with the rest of the product: regions, pipelines, graphs, Dask, pickles, gradients and ONNX."""

import pickle

import dask.array as da
import numpy as np
import onnxruntime
import pytest
from distributed import Client, LocalCluster

import pyresize as pr
import pyresize.dask
import pyresize.onnx

from ..memory import VIEWS, GuardedBuffer
from ..support import assert_close, assert_same, cases, expect, length, noise, pick
from .weights import blobs, summed

KINDS = {
    "skimage": {"like": "skimage"},
    "blurred nearest": {"like": "skimage", "mode": "nearest", "antialias": True},
    "clipped": {"like": "skimage", "mode": "cubic"},
    "clipped slices": {"like": "skimage", "mode": ("nearest", "cubic")},
    "clipped nodata": {"like": "skimage", "mode": "cubic", "nodata": 0},
    "itk": {"like": "itk", "mode": "cubic"},
    "two modes": {"mode": ("area", "cubic")},
    "nodata": {"mode": "area", "nodata": 0},
    "nodata with lobes": {"mode": ("lanczos", "linear"), "like": "opencv", "nodata": 0},
    "label": {"mode": "label", "like": "opencv"},
    "label with nodata": {"mode": "label", "nodata": 0},
    "gap": {"mode": "cubic", "reducing_gap": 1},
    "gap with alpha": {"reducing_gap": 1, "alpha": True},
    "gap with nodata": {"reducing_gap": 1, "nodata": 0},
}
LINEAR = ("skimage", "blurred nearest", "itk", "two modes")
every_kind = pytest.mark.parametrize("kind", KINDS)


def drawn(rng, kind, width=None):
    dtype = pick(rng, ("u1", "i2", "i8") if "label" in kind else ("u1", "u1", "i2", "f4", "f4", "f8"))
    shape = (
        2,
        length(rng, 40, 2),
        width or length(rng, 90, 2),
        pick(rng, (2, 4) if "alpha" in kind else (1, 1, 3, 17)),
    )
    size = [max(n // 2, 1) for n in shape[1:3]] if rng.random() < 0.3 else [length(rng, 50), length(rng, 50)]
    return pr.Resize(size, layout="NHWC", **KINDS[kind]), (blobs(rng, shape, 5, coarseness=3) * 50).astype(dtype)


@every_kind
def test_any_strides_next_to_guard_pages(target, kind):
    for_input, for_output = GuardedBuffer(), GuardedBuffer()
    for width, rng in zip((*range(1, 19), 31, 32, 33, 63, 64, 65, 129, 257), cases(("guarded", kind), 26), strict=True):
        op, x = drawn(rng, kind, width)
        for op, x in ((op, x), (pr.ArgMax(width % 4), x.astype("f4" if width % 3 else "u1"))):  # noqa: B020
            expected = op(x, threads=1)
            for side in ("start", "end"):
                source, result = (VIEWS[pick(rng, ["contiguous"] * 8 + list(VIEWS))] for _ in "ab")
                out = for_output.holding(result(np.zeros_like(expected)), side)
                assert_same(op(for_input.holding(source(x), side), out=out), expected, f"{op} {x.shape} {x.dtype}")


@every_kind
def test_any_number_of_threads(rng, kind):
    x = blobs(rng, (500, 600, 2), 5, coarseness=3) * 50
    op = pr.Resize((170, 210), **KINDS[kind])
    expect(op(x, threads=1), lambda x: op(x, threads=3), x)


@every_kind
def test_pipelines_graphs_and_pickles(kind):
    for rng in cases(("together", kind), 6):
        op, x = drawn(rng, kind)
        expected = op(x)
        assert op.infer(pr.Spec(("n", None, None, x.shape[3]), x.dtype)) == pr.Spec(("n", *expected.shape[1:]), x.dtype)
        assert pickle.loads(pickle.dumps(op)) == op
        assert_same(pickle.loads(pickle.dumps(op))(x), expected)
        graph = pr.Graph()
        graph.output("y", graph.add(op, graph.input("x", pr.Spec.of(x))))
        assert_same(graph.run({"x": x})["y"], expected)
        flip, crop = pr.Flip("W", layout="NHWC"), pr.Crop((9, 12), layout="NHWC")
        assert_same(pr.Pipeline([flip, op, crop])(flip(x)), crop(expected))


@every_kind
def test_geometry(kind):
    geometry = pr.Pipeline([pr.Resize((10, 20), **KINDS[kind])]).geometry((100, 100, 4))
    assert_close(np.diff(geometry.forward([[0, 0], [100, 100]]), axis=0), np.array([[20, 10]]), 1e-9)


@every_kind
def test_dask_has_no_seams(kind):
    for rng in cases(("seams", kind), 5):
        op, x = drawn(rng, kind)
        lazy = da.from_array(x, (1, length(rng, 40, 10), length(rng, 90, 25), 9))
        result = pr.dask.resize(lazy, op.size, layout="NHWC", chunks=(2, 17, 20, 9), **KINDS[kind])
        assert_same(result.compute(scheduler="synchronous"), op(x), f"{op} {x.shape} {x.dtype}")


def test_a_cluster_of_two_workers_has_no_seams(rng):
    labels = blobs(rng, (200, 230), 6)
    raster = np.where(labels == 0, np.nan, noise(rng, labels.shape, "float32"))
    masked = np.ma.masked_equal(labels, 0)
    calls = [
        (raster, {"mode": "area", "nodata": np.nan}),
        (raster, {"mode": "cubic", "like": "skimage", "nodata": np.nan}),
        (labels, {"mode": "label"}),
        *[(masked, {"mode": mode}) for mode in ("label", "linear", "nearest")],
    ]
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        for x, options in calls:
            result, expected = (
                pr.dask.resize(da.from_array(x, (64, 90)), (77, 61), **options),
                pr.resize(x, (77, 61), **options),
            )
            assert type(result._meta) is type(x) and result.npartitions > 4
            result = result.compute()
            assert_same(np.ma.filled(result, 0), np.ma.filled(expected, 0), str(options))
            assert_same(np.ma.getmaskarray(result), np.ma.getmaskarray(expected))


def test_a_mode_for_each_axis_rounds_once():
    for rng in cases("modes", 40):
        shape, size = ([length(rng, 20, 2) for _ in range(3)] for _ in "ab")
        modes, like = (
            [pick(rng, ("nearest", "linear", "cubic", "area")) for _ in size],
            pick(rng, ("onnx", "scipy", "itk")),
        )
        x = noise(rng, shape, "uint8")
        expected = summed(x, size, modes, like=like).clip(0, 255)
        expect(expected, pr.resize, x, size, mode=modes, like=like, tolerance=0.501)
        expect(expected.T, pr.resize, x.T, size, mode=modes, like=like, axes=(2, 1, 0), tolerance=0.501)
    with pytest.raises(ValueError, match="resize: mode has 2 entries"):
        pr.resize(x, size, mode=("linear", "cubic"))


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize("kind", [*LINEAR, "clipped", "clipped slices"])
def test_gradients_are_transposes(rng, kind, dtype):
    x, dy = noise(rng, (30, 21, 2), "float64"), noise(rng, (9, 40, 2), dtype)
    op = pr.Resize((9, 40), clip=False, **KINDS[kind])
    dx = op.grad(pr.Spec(x.shape, dtype))(dy)
    assert dx.dtype == dtype
    assert np.vdot(x, dx) == pytest.approx(np.vdot(op(x), dy), rel=1e-3 if dtype == "float16" else 1e-12)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in LINEAR and "alpha" not in kind])
def test_the_others_say_that_they_have_no_gradient(kind):
    with pytest.raises(ValueError, match="has no gradient"):
        pr.Resize((9, 40), **KINDS[kind]).grad(pr.Spec((30, 21), "uint8"))


@every_kind
def test_onnx_refuses_what_it_cannot_express(kind, tmp_path):
    pipeline = pr.Pipeline([pr.Resize((9, 40), **KINDS[kind])])
    with pytest.raises(ValueError, match="cannot express"):
        pr.onnx.export(pipeline, tmp_path / "model.onnx", spec=pr.Spec((30, 21, 4), "uint8"), exact=False)


@pytest.mark.parametrize(
    "options",
    [
        {"spacing": ((2, 1), (1, 0.5)), "like": "itk"},
        {"spacing": ((2, 1), (1.3, 1.7)), "like": "itk", "mode": "nearest"},
        {"spacing": ((2, 1), (1.3, 1.7)), "like": "torch"},
        {"size": (9, 40), "like": "itk"},
        {"size": (9, 40), "like": "skimage", "antialias": False, "edge": "nearest"},
    ],
)
def test_onnx_has_the_rest(rng, options, tmp_path):
    x, op = noise(rng, (30, 21), "float32"), pr.Resize(**options)
    pr.onnx.export(pr.Pipeline([op]), tmp_path / "model.onnx", spec=pr.Spec.of(x))
    [result] = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"image": x})
    assert_close(result, op(x), 1e-5)
