"""Resize against the exact oracle."""

import numpy as np
import pytest

import pyresize as pr

from .. import oracle
from ..support import NUMBERS, assert_same, cases, expect, noise, pick, resized_lengths

LONGEST = {1: 90, 2: 30, 3: 11, 4: 6}


def draw_array(rng, dtype):
    """An array of up to six axes, any one to four of which are resized."""
    rank = pick(rng, (1, 1, 2, 2, 2, 3, 4))
    lengths, size = resized_lengths(rng, rank, LONGEST[rank])
    shape = [pick(rng, (1, 2, 3, 4, 5, 17)) for _ in range(rank + pick(rng, (0, 1, 1, 2)))]
    axes = tuple(sorted(rng.choice(len(shape), rank, replace=False).tolist()))
    for axis, n in zip(axes, lengths, strict=True):
        shape[axis] = n
    return noise(rng, shape, dtype), axes, lengths, size


def expect_onnx(rng, dtype, **convention):
    __tracebackhide__ = True
    x, axes, lengths, size = draw_array(rng, dtype)
    scales = boxes = [None] * len(axes)
    options = {"size": size}
    if convention["coordinates"] == "tf_crop_and_resize":
        # Quarters are exact, so outputs land on the source's very edge and on ties.
        starts = [int(rng.integers(-6, 4 * n)) / 4 for n in lengths]
        boxes = [(start, start + int(rng.integers(4, 4 * n + 8)) / 4) for start, n in zip(starts, lengths, strict=True)]
        options |= {"box": boxes, "fill": 9}
    elif rng.random() < 0.4:
        scales = [(m + pick(rng, (0.5, rng.uniform(0.01, 0.99)))) / n for n, m in zip(lengths, size, strict=True)]
        scales = [pick(rng, (g, g, max(g, 1) // 0.5 * 0.5)) for g in scales]
        size, options = tuple(map(oracle.onnx_length, lengths, scales)), {"scale": scales}
    tables = [oracle.onnx_axis(*axis, **convention) for axis in zip(lengths, size, scales, boxes, strict=True)]
    expected, tolerance = oracle.rounded(x, [weights for weights, _ in tables], axes)
    for axis, (_, outside) in zip(axes, tables, strict=True):
        np.moveaxis(expected, axis, 0)[outside] = 9
    tolerance = 0 if convention["mode"] == "nearest" else tolerance
    expect(expected, pr.resize, x, like="onnx", axes=axes, **options, **convention, tolerance=tolerance)


def draw_filter(rng, mode):
    options = {"mode": mode, "antialias": rng.random() < 0.4, "exclude_outside": rng.random() < 0.4}
    return options | ({"cubic_a": pick(rng, (-0.75, -0.5, -1.0))} if mode == "cubic" else {})


@pytest.mark.parametrize("nearest_mode", oracle.NEAREST)
@pytest.mark.parametrize("coordinates", oracle.COORDINATES)
def test_onnx_nearest(coordinates, nearest_mode):
    for rng in cases((coordinates, nearest_mode), 40):
        expect_onnx(rng, pick(rng, NUMBERS), mode="nearest", coordinates=coordinates, nearest_mode=nearest_mode)


def test_onnx_nearest_mode_pytorch():
    for rng in cases("nearest pytorch", 150):
        expect_onnx(rng, "float32", mode="nearest", coordinates="asymmetric", nearest_mode="pytorch")


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("coordinates", oracle.COORDINATES)
def test_onnx_filters(coordinates, mode):
    for rng in cases((coordinates, mode), 80):
        expect_onnx(rng, pick(rng, ("float32", "float64")), coordinates=coordinates, **draw_filter(rng, mode))


@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
@pytest.mark.parametrize("dtype", NUMBERS)
def test_onnx_rounds_once_in_every_dtype(dtype, mode):
    for rng in cases((dtype, mode), 25):
        expect_onnx(rng, dtype, coordinates=pick(rng, oracle.COORDINATES), **draw_filter(rng, mode))


@pytest.mark.parametrize("nearest_mode", oracle.NEAREST)
@pytest.mark.parametrize("coordinates", ["half_pixel", "align_corners", "asymmetric"])
def test_the_tie_rule_decides_for_every_small_pair_of_lengths(coordinates, nearest_mode):
    convention = {"mode": "nearest", "coordinates": coordinates, "nearest_mode": nearest_mode}
    for n, m in np.ndindex(24, 24):
        chosen = oracle.onnx_axis(n + 1, m + 1, **convention)[0].argmax(1)
        assert_same(pr.resize(np.arange(n + 1), m + 1, like="onnx", **convention), chosen, f"{n + 1} to {m + 1}")


@pytest.mark.parametrize("like", ["pillow", "onnx", "scipy"])
def test_area_is_the_mean_over_each_outputs_extent_where_the_library_has_none(like):
    for rng in cases(("area", like), 60):
        x, axes, lengths, size = draw_array(rng, pick(rng, ("float32", "float64")))
        expected, tolerance = oracle.rounded(x, list(map(oracle.overlap_axis, lengths, size)), axes)
        expect(expected, pr.resize, x, size, mode="area", like=like, axes=axes, tolerance=tolerance)


@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
def test_uint8_like_pillow_is_its_fixed_point(mode):
    for rng in cases(("fixed point", mode), 60):
        shape, size = resized_lengths(rng, 2, 100)
        x = noise(rng, (*shape, pick(rng, (1, 2, 3, 4, 7))), "uint8")
        expect(oracle.pillow_bytes(x, size, mode), pr.resize, x, size, mode=mode, layout="HWC")


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "float64"])
def test_a_volume_like_pillow_has_its_weights_in_floating_point(rng, dtype):
    x, size = noise(rng, (9, 14, 11), dtype), (13, 6, 20)
    pillow = {"mode": "linear", "antialias": True, "exclude_outside": True}
    matrices = [oracle.onnx_axis(n, m, **pillow)[0] for n, m in zip(x.shape, size, strict=True)]
    expected, tolerance = oracle.rounded(x, matrices, (0, 1, 2))
    expect(expected, pr.resize, x, size, tolerance=tolerance)


@pytest.mark.parametrize("like", ["pillow", "torch", "onnx"])
def test_overriding_every_option_leaves_nothing_of_the_library(rng, like):
    x, size = noise(rng, (19, 12), "float64"), (7, 29)
    convention = {"mode": "cubic", "coordinates": "half_pixel", "cubic_a": -0.6}
    convention |= {"antialias": False, "exclude_outside": False}
    matrices = [oracle.onnx_axis(n, m, **convention)[0] for n, m in zip(x.shape, size, strict=True)]
    expected, tolerance = oracle.rounded(x, matrices, (0, 1))
    expect(expected, pr.resize, x, size, like=like, **convention, tolerance=tolerance)
