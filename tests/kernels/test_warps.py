"""The sampler, with no library beside it."""

import functools

import numpy as np
import pytest

import pyresize as pr
from benchmarks.c_interface import Plan, PlanError, constant
from pyresize._base.forms import Form
from pyresize._base.regions import index_of

from ..memory import VIEWS, GuardedBuffer
from ..support import NUMBERS, OPAQUE, assert_close, assert_same, cases, expect, length, noise, on_all_targets, pick
from ..warp_cases import EDGES, LIKES, MODES, indexes_read, matrix_for, options_for, oracle
from .test_c_interface import through_c

every_like = pytest.mark.parametrize("like", LIKES)
CHANNELS = (1, 1, 2, 3, 3, 3, 4, 4, 5, 9)
DTYPES = ("uint8", "uint8", "uint8", "float32", "float32", *NUMBERS)


def drawn(rng, like, dtypes=DTYPES, modes=MODES, longest=70):
    """An input with its channels last, and a Warp's arguments."""
    rank = pick(rng, (2, 2, 3)) if like in ("torch", "scipy") else 2
    sizes, size = (
        [*[length(rng, 6 if rank == 3 else longest) for _ in range(rank - 1)], length(rng, longest)] for _ in "ab"
    )
    x = noise(rng, (*sizes, pick(rng, CHANNELS)), pick(rng, dtypes))
    options = {
        "matrix": matrix_for(rng, like, sizes, size, rng.random() < 0.3),
        "size": size,
        "mode": pick(rng, modes),
        "edge": pick(rng, ("constant", *EDGES)),
        "fill": pick(rng, (0, 1, tuple(range(x.shape[-1])))),
        "layout": "DHWC"[-x.ndim :],
    }
    return x, options | options_for(like)


@every_like
def test_every_dtype_and_edge_against_the_oracle(like):
    for rng in cases(("oracle", like), 100):
        x, options = drawn(rng, like, modes=MODES[1:], longest=40)
        edge = pick(rng, EDGES[1:4] if like in ("pillow", "scipy") else EDGES)  # their "constant" is not by taps
        points = indexes_read(like, options["matrix"], x.shape[:-1], options["size"])
        if (like, options["mode"]) == ("opencv", "cubic") and edge != "constant":
            points = np.array(
                [axis.clip(-max(n, 16), 2 * max(n, 16)) for axis, n in zip(points, x.shape, strict=False)]
            )
        options |= {"edge": edge, "fill": 1, "dtype": "float64"} | ({"prefilter": False} if like == "scipy" else {})
        largest = 1 if x.dtype.kind == "f" else np.iinfo(x.dtype).max
        # float32 coordinates below 128 are a few steps of 8e-6 off, and neighbours differ by up to twice `largest`.
        is_exact = like in ("pillow", "scipy") and x.dtype == np.float64
        tolerance = largest * (1e-12 if is_exact else 2e-6 if like in ("pillow", "scipy") else 1e-4)
        expect(oracle(x, points, like, options["mode"], edge, 1), pr.warp, x, tolerance=tolerance, **options)


@every_like
def test_an_integer_result_is_the_float_one_rounded_as_the_library_does(like):
    rounded = {"pillow": np.trunc, "scipy": lambda v: np.trunc(v + np.copysign(0.5, v))}.get(like, np.rint)
    for rng in cases(("rounding", like), 60):
        x, options = drawn(rng, like, NUMBERS[:6], ["linear"] if like == "scipy" else MODES)
        limits = np.iinfo(x.dtype)
        expected = rounded(pr.warp(x, dtype="float64", **options)).clip(limits.min, limits.max).astype(x.dtype)
        expect(expected, pr.warp, x, **options)


@pytest.mark.parametrize("dtype", OPAQUE)
def test_nearest_moves_any_dtype(dtype):
    for rng in cases(("opaque", dtype), 12):
        numbers, options = drawn(rng, pick(rng, LIKES), ["int32"], ["nearest"])
        x, options["fill"] = noise(rng, numbers.shape, dtype), 0
        places = pr.warp(np.arange(1, x.size + 1, dtype=np.int32).reshape(x.shape), **options)
        expected = np.concatenate([np.zeros(1, dtype), x.ravel()])[places]
        out = pick(rng, list(VIEWS.values()))(np.zeros_like(expected))
        expect(expected, pr.warp, x, **options)
        assert_same(pr.warp(pick(rng, list(VIEWS.values()))(x), out=out, **options), expected)


@pytest.fixture(scope="module")
def guarded():
    return GuardedBuffer(), GuardedBuffer(), GuardedBuffer()


@every_like
def test_any_view_has_the_same_bytes_and_touches_nothing_outside(like, target, guarded):
    for rng in cases(("views", like), 150):
        x, options = drawn(rng, like)
        expected = pr.warp(x, **options)
        views = [pick(rng, ["contiguous"] * 4 + list(VIEWS)) for _ in "ab"]
        order = pick(rng, "====S")
        given, blank = (each.astype(each.dtype.newbyteorder(order)) for each in (x, np.zeros_like(expected)))
        for side in ("start", "end"):
            out = guarded[1].holding(VIEWS[views[1]](blank), side)
            pr.warp(guarded[0].holding(VIEWS[views[0]](given), side), out=out, **options)
            assert_same(out.astype(x.dtype), expected, f"{views} {order} {x.shape} {options}")


WILD = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 2.0**31, -(2.0**31), 2.0**22, 1e9, 0, 0.5, 1])


@pytest.mark.parametrize("like", ["opencv", "torch", "scipy"])
@pytest.mark.parametrize("mode", MODES)
def test_wild_coordinates_read_the_fill_or_the_image(like, mode, guarded):
    for rng in cases(("wild", like, mode), 30):
        shape = (length(rng, 20), length(rng, 40), pick(rng, CHANNELS))
        x = guarded[0].holding(np.full(shape, 9, pick(rng, DTYPES)), pick(rng, ("start", "end")))
        points = rng.choice(WILD, (3, length(rng, 70), 2)).astype(pick(rng, ("float32", "float64")))
        given = guarded[2].holding(
            np.moveaxis(points, -1, 0) if like == "scipy" else points, pick(rng, ("start", "end"))
        )
        edge = pick(rng, EDGES)
        options = {"like": like, "mode": mode, "edge": edge, "fill": 5, "layout": "HWC", "dtype": "float32"}
        result = on_all_targets(pr.sample, x, given, **options)
        is_nan, is_far = np.isnan(points).any(-1), (np.abs(points) > 1e6).any(-1)
        assert (result[is_nan | (is_far & (edge == "constant"))] == 5).all()
        if edge != "constant":
            is_known = np.abs(points).max(-1) < 1e30 if edge != "nearest" else ~is_nan
            assert np.allclose(result[is_known], 9, atol=0.1)  # SciPy's reflecting spline is that far off on 2 samples
            assert (np.isclose(result, 9, atol=0.1) | (result == 5)).all()


@every_like
def test_wild_matrices_and_horizons_give_one_result_on_every_target(like, guarded):
    for rng in cases(("wild matrices", like), 80):
        x, options = drawn(rng, like)
        matrix, x = options["matrix"], guarded[0].holding(x, pick(rng, ("start", "end")))
        rows = len(matrix) - (like == "scipy")
        for _ in range(rng.integers(1, 4)):
            matrix[rng.integers(rows), rng.integers(matrix.shape[1])] = pick(rng, (0, -0.25, 1e-40, 1e9, -1e38, 1e308))
        assert on_all_targets(pr.warp, x, **options).shape == (*options["size"], x.shape[-1])


def test_beyond_the_horizon_coordinates_are_still_divided_and_on_it_they_are_the_fill():
    x = np.arange(1, 26, dtype=np.uint8).reshape(5, 5)
    matrix = [[2, 0, -4], [1, 0, -2], [1, 0, -2]]  # (2, 1) everywhere, but 0 / 0 in column 2
    result = pr.warp(x, matrix, (1, 5), like="opencv", inverse=True, edge="nearest", fill=99)
    assert result.tolist() == [[8, 8, 99, 8, 8]]


@every_like
def test_a_part_has_the_bytes_of_the_whole(like):
    for rng in cases(("parts", like), 100):
        x, options = drawn(rng, like, longest=200)
        ops = [
            pr.Warp(**options),
            *[pr.Normalize(0.5, 2, max_value=9, to="C" + options["layout"][:-1])] * rng.integers(2),
        ]
        bound = ops[0].bind(Form(x.shape, x.dtype))
        bound = bound.then(ops[1].bind(bound.result)) if ops[1:] else bound
        expected = functools.reduce(
            lambda value, op: op(value), (ops[1:] and [ops[0], ops[1].replace(layout=options["layout"])]) or ops, x
        )
        for _ in range(2):
            region = tuple([(start := int(rng.integers(n)), int(rng.integers(start, n)) + 1) for n in expected.shape])
            needs, bound = bound.part(region)
            x, expected = x[index_of(needs)].copy(), expected[index_of(region)]
            assert_same(ops[0].run_once(bound, x, None, None), expected, str(options))


@every_like
def test_strips_and_threads_keep_the_bytes(like, rng):
    for mode in MODES:
        x = noise(rng, (150, 700, 3), "uint8")
        for matrix in (matrix_for(rng, like, (150, 700), (90, 1100)), np.diag([0.7, 0.9, 1])[: 2 + (like == "scipy")]):
            op = pr.Warp(matrix, (90, 1100), mode=mode, layout="HWC", **options_for(like))
            needs, part = op.bind(Form(x.shape, x.dtype)).part(((0, 90), (300, 800), (0, 3)))
            assert_same(op(x, threads=5), op(x, threads=1))
            assert_same(op.run_once(part, x[index_of(needs)], None, 1), op(x)[:, 300:800])


@every_like
def test_the_gradient_is_the_transpose_with_one_result_everywhere(like):
    for rng in cases(("gradient", like), 80):
        x, options = drawn(rng, like, ["float64"], longest=40)
        if like == "scipy" and rng.random() < 0.3:
            options["edge"] = pick(rng, ("grid-constant", "grid-wrap"))
        if rng.random() < 0.2:
            options["matrix"] = np.stack([options["matrix"], options["matrix"].round(1)])
        op = pr.Warp(**options)
        y, gradient = op.replace(fill=0)(x), op.grad(pr.Spec.of(x))
        dy = noise(rng, y.shape, "float64")
        dx = on_all_targets(gradient.__call__, dy)
        assert np.vdot(dx, x) == pytest.approx(np.vdot(y, dy), rel=1e-11, abs=1e-11), options
        assert_same(gradient(dy, threads=3), dx)
        if like != "torch":  # whose coordinates have the precision of dy
            assert_close(gradient(dy.astype(np.float32)), dx, 1e-4 * max(np.abs(dx).max(), 1))


@pytest.mark.large
def test_offsets_past_32_bits():
    x = np.zeros((50_000, 50_000), np.uint8)
    x[-40:, -40:] = corner = noise(np.random.default_rng(0), (40, 40), "uint8")
    near, far = ([[0.5, 0.25, shift + 2], [-0.25, 0.5, shift + 20]] for shift in (0, 50_000 - 40))
    for mode in MODES:
        expected = pr.warp(corner, near, (30, 70), like="pillow", mode=mode)[:, :60]
        assert_same(pr.warp(x, far, (30, 70), like="pillow", mode=mode)[:, :60], expected)


@pytest.mark.parametrize(
    ("dtype", "shape", "mode", "words"),
    [
        ("uint8", (9, 40, 3), "linear", "a word for each tap"),
        ("float32", (9, 40, 3), "linear", "a lane for each tap"),
        ("uint16", (9, 40, 3), "cubic", "a lane for each tap"),
        ("uint8", (9, 40, 3), "cubic", "fetched in pieces"),
        ("float32", (9, 40, 3), "nearest", "cell by cell"),
        ("uint8", (9, 2, 1), "linear", "item by item"),
    ],
)
def test_each_path_is_reached(dtype, shape, mode, words, capsys):
    pr.explain(pr.Rotate(10, like="opencv", mode=mode), np.zeros(shape, dtype))
    has_fewer = pr.cpu_target() == "plain" and "for each tap" in words
    assert ("fetched in pieces" if has_fewer else words) in capsys.readouterr().out


def c_options(like, matrices, axes, **options):
    return {
        "like": constant("like", like), "axis_count": len(axes), "axes": axes, "matrix_rows": matrices.shape[-2],
        "matrices": matrices.ravel().tolist(), **options,
    }  # fmt: skip


@every_like
@pytest.mark.parametrize("mode", MODES)
def test_the_c_interface_has_pythons_bytes(like, mode, rng):
    x = noise(rng, (20, 31, 3), "float32")
    stack = np.stack([matrix_for(rng, like, (20, 31), (9, 40)) for _ in range(3)])
    shared = {"mode": constant("mode", mode), "has_channels": 1, "prefiltered": 1}
    op = pr.Warp(stack, (9, 40), like=like, mode=mode, layout="HWC", fill=(1, 2, 3), prefilter=like != "scipy")
    options = c_options(like, stack, [1, 2], stacked=1, channel_axis=3, **shared)
    fill = {"fill": np.float32([1, 2, 3]).tobytes(), "fill_per_channel": 1}
    assert_same(through_c("warp", x, op(x), 5, **options, **fill), op(x))
    op = op.replace(matrix=stack[0], edge="mirror")
    options = c_options(like, stack[0], [0, 1], channel_axis=2, edge=constant("warp_edge", "warp_mirror"), **shared)
    assert_same(through_c("warp", x, op(x), 2, **options), op(x))
    dy, dx = noise(rng, (9, 40, 3), "float32"), np.zeros_like(x)
    Plan("warp", dy, dx, gradient=1, **options).run(dy, dx)
    assert_same(dx, op.grad(pr.Spec.of(x))(dy))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"like": 0}, "no library with warps"),
        ({"like": constant("like", "tensorflow")}, "no library with warps"),
        ({"matrices": [0] * 6}, "singular"),
        ({"matrices": [np.nan] * 6}, "finite"),
        ({"axes": [1, 0]}, "ascend"),
        ({"axis_count": 3}, "axis_count"),
        ({"matrix_rows": 4}, "matrix_rows"),
        ({"stacked": 1}, "after a stack's"),
        ({"has_channels": 1, "channel_axis": 5}, "channel_axis"),
        ({"alpha": 1}, "alpha"),
        ({"align_corners": 1}, "align_corners"),
        ({"edge": constant("warp_edge", "warp_short_wrap")}, "edge"),
        ({"like": constant("like", "scipy"), "mode": constant("mode", "cubic")}, "prefiltered"),
    ],
)
def test_the_c_interface_refuses(options, words):
    x = np.zeros((4, 4), np.uint8)
    with pytest.raises(PlanError, match=words):
        Plan("warp", x, x.copy(), **c_options("opencv", np.eye(2, 3), [0, 1]) | options)
