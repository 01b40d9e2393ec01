"""Sizes, axes and coordinates of resize."""

import numpy as np
import pytest

import pyresize as pr

from .. import oracle
from ..support import CONVENTIONS, FLOAT64_SUMS, MODES, assert_close, assert_same, expect, noise

every_like = pytest.mark.parametrize("like", MODES)


@every_like
def test_a_size_never_passes_through_a_scale(like):
    # For each of these, floor(n * (m / n)) is m - 1 in float64 or in float32.
    for n, m in [(49, 1), (49, 2), (100, 29), (100, 57), (41, 1), (47, 3), (55, 7), (98, 16)]:
        assert pr.resize(np.zeros(n), m, like=like).shape == (m,)


@pytest.mark.parametrize(
    ("like", "n", "scale", "m"),
    [
        ("pillow", 100, 0.29, 29),
        ("opencv", 100, 0.29, 29),
        ("torch", 100, 0.29, 28),
        ("scipy", 100, 0.29, 29),
        ("opencv", 5, 0.5, 2),
        ("opencv", 7, 0.5, 4),
        ("scipy", 5, 0.5, 2),
        ("scipy", 7, 0.5, 4),
        ("onnx", 10, 0.7, 7),
        ("onnx", 3, 2.5, 7),
        ("torch", 3, 2.5, 7),
        ("pillow", 3, 2.5, 7),
    ],
)
def test_a_scale_gives_the_librarys_size(like, n, scale, m):
    assert pr.resize(np.zeros(n), scale=scale, like=like).shape == (m,)


def test_a_scale_that_keeps_the_size_still_sets_the_coordinates():
    expected = ((np.arange(4) + 0.5) / float(np.float32(1.2)) - 0.5).clip(0)
    expect(expected, pr.resize, np.arange(4.0), scale=1.2, like="onnx", tolerance=FLOAT64_SUMS)


def test_a_region_of_the_same_size_is_used_and_filled_outside():
    options = {"like": "onnx", "coordinates": "tf_crop_and_resize", "box": [(-2, 7)], "fill": -1}
    expect(np.array([-1, 10, 12, 14, -1.0]), pr.resize, np.arange(10.0, 15), 5, **options)


@pytest.mark.parametrize("coordinates", oracle.COORDINATES)
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_an_axis_of_one_divides_by_nothing(coordinates, mode):
    options = {"mode": mode, "like": "onnx", "coordinates": coordinates, "tolerance": FLOAT64_SUMS}
    expect(np.full(6, 3.0), pr.resize, np.array([3.0]), 6, **options)
    expect(np.full(1, 3.0), pr.resize, np.array([3.0]), 1, **options)
    first = coordinates in ("pytorch_half_pixel", "align_corners", "asymmetric")
    expect(np.array([10.0 if first else 12.0]), pr.resize, np.arange(10.0, 15), 1, **options)


def test_a_long_ramp_does_not_drift():
    n, m = 480_000, 441_000
    expected = ((np.arange(m) + 0.5) * n / m - 0.5).clip(0, n - 1)
    # The weights, the products and the sum each round to float32, by up to 2**-24 of the value.
    expect(expected, pr.resize, np.arange(n, dtype=np.float32), m, like="onnx", tolerance=3 * n / 2**24)
    # A sawtooth is small, so the same float32 shows a coordinate that is off by a thousandth.
    teeth = (np.arange(n) % 2).astype(np.float32)
    expect(np.interp(expected, np.arange(n), teeth), pr.resize, teeth, m, like="onnx", tolerance=1e-6)


@pytest.mark.parametrize(
    ("shape", "size", "expected"),
    [
        ((2, 3000), pr.Longest(224), (1, 224)),
        ((3000, 2, 3), pr.Longest(224), (224, 1, 3)),
        ((300, 600, 3), pr.Longest(100), (50, 100, 3)),
        ((375, 500, 3), pr.Shortest(256), (256, 341, 3)),
        ((500, 375), pr.Shortest(256), (341, 256)),
        ((7, 7, 1), pr.Shortest(20), (20, 20, 1)),
        ((30,), pr.Shortest(12), (12,)),
    ],
)
def test_shortest_and_longest_keep_the_aspect_ratio(rng, shape, size, expected):
    x = noise(rng, shape, "uint8")
    assert_same(pr.resize(x, size), pr.resize(x, expected[:2]))


def test_area_treats_a_shrinking_and_a_growing_axis_each_by_its_own_rule():
    x = np.array([[0.0, 6], [3, 9], [9, 12]])
    expect(np.array([[4, 6.5, 9]]), pr.resize, x, (1, 3), mode="area", like="onnx", tolerance=FLOAT64_SUMS)


@pytest.mark.parametrize(("like", "mode"), CONVENTIONS)
def test_the_whole_axis_as_a_box_is_no_box(rng, like, mode):
    x, options = noise(rng, (11, 23), "float32"), {"like": like, "mode": mode}
    expect(pr.resize(x, (17, 9), **options), pr.resize, x, (17, 9), box=((0, 11), (0, 23)), **options)


@every_like
@pytest.mark.parametrize("mode", ["nearest", "linear", "area"])
def test_a_box_of_whole_pixels_at_its_own_size_is_a_crop(rng, like, mode):
    x = noise(rng, (11, 23, 3), "uint8")
    expect(x[2:9, 5:21], pr.resize, x, (7, 16), box=((2, 9), (5, 21)), like=like, mode=mode)


@pytest.mark.parametrize("coordinates", ["half_pixel", "asymmetric", "align_corners"])
def test_a_box_may_start_between_pixels(coordinates):
    got = pr.resize(np.arange(10.0), 3, box=[(2.5, 5.5)], like="onnx", coordinates=coordinates)
    assert_close(got, np.array([2.5, 3.5, 4.5]), FLOAT64_SUMS)


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        ((8,), {"size": 5}, (5,)),
        ((8,), {"scale": 2}, (16,)),
        ((8, 3), {"size": (5, 6)}, (5, 6)),
        ((8, 3), {"size": 5}, (5, 3)),
        ((8, 9), {"scale": 2}, (16, 18)),
        ((8, 9, 3), {"scale": 2}, (16, 18, 3)),
        ((8, 9, 4), {"size": (5, 6)}, (5, 6, 4)),
        ((8, 9, 3), {"size": (5, 6, 7)}, (5, 6, 7)),
        ((2, 8, 9, 1), {"size": (5, 6)}, (2, 5, 6, 1)),
        ((2, 7, 8, 9), {"size": (5, 6), "layout": "NCHW"}, (2, 7, 5, 6)),
        ((2, 7, 8, 9), {"size": (5, 6), "layout": "HWCN"}, (5, 6, 8, 9)),
        ((2, 7, 8, 9), {"scale": 2, "layout": "CDHW"}, (2, 14, 16, 18)),
        ((2, 7, 8, 9), {"size": (5, 6), "axes": (1, -1)}, (2, 5, 8, 6)),
        ((2, 7, 8, 9), {"size": (5, 6), "axes": (3, 0)}, (6, 7, 8, 5)),
        ((2, 7, 8, 9), {"size": 5, "axes": (2,)}, (2, 7, 5, 9)),
        ((8, 9), {"size": np.array([5, 6])}, (5, 6)),
        ((8, 9), {"size": [np.int32(5), np.uint8(6)]}, (5, 6)),
    ],
)
def test_which_axes_change(shape, options, expected):
    assert pr.resize(np.zeros(shape, np.float32), **options).shape == expected


@pytest.mark.parametrize(("alias", "mode"), [("bilinear", "linear"), ("trilinear", "linear"), ("bicubic", "cubic")])
def test_aliases(rng, alias, mode):
    x = noise(rng, (6, 7, 8), "float32")
    assert_same(pr.resize(x, (9, 4, 5), mode=alias), pr.resize(x, (9, 4, 5), mode=mode))


def test_calls_that_differ_in_one_argument_do_not_share_a_plan(rng):
    x = noise(rng, (12, 12, 4), "uint8")
    base = {"size": (7, 9), "mode": "cubic", "like": "onnx"}
    crop = {"coordinates": "tf_crop_and_resize", "box": ((-3, 12), (0, 12))}
    changes = [
        {},
        {"like": "pillow"},
        {"mode": "linear"},
        {"antialias": True},
        {"coordinates": "asymmetric"},
        {"cubic_a": -1.0},
        {"cubic_a": -2.0},  # Python hashes -1.0 and -2.0 alike.
        {"exclude_outside": True, "antialias": True},
        {"box": ((0, 11), (0, 12))},
        {"alpha": True, "like": "pillow"},
        {"dtype": "float32"},
        {"axes": (1, 0)},
        {"size": None, "scale": (0.6, 0.8)},
        {"mode": "nearest"},
        {"mode": "nearest", "nearest_mode": "ceil"},
        crop | {"fill": 1},
        crop | {"fill": 2},
    ]
    assert len({pr.resize(x, **base | change).tobytes() for change in changes}) == len(changes)


def test_a_list_that_changes_between_calls_is_read_again():
    x, size = np.zeros((8, 8)), [3, 4]
    pr.resize(x, size)
    size[0] = 5
    assert pr.resize(x, size).shape == (5, 4)
