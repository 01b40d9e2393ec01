"""Needs TensorFlow: python -m pytest tests/optional/test_tensorflow.py"""

import pytest
import tensorflow as tf

import pyresize as pr

from ..support import FLOAT32_SUMS, cases, expect, noise, pick, resized_lengths
from ..windows import draw_windows

METHODS = {"linear": "bilinear", "cubic": "bicubic", "lanczos": "lanczos3"}
MODES = ("nearest", "linear", "cubic", "area", "lanczos", "lanczos3", "lanczos5", "gaussian", "mitchellcubic")


def expect_tensorflow(rng, mode, reference, dtype="float32", **options):
    __tracebackhide__ = True
    shape, size = resized_lengths(rng, 2, 200)
    x = noise(rng, (pick(rng, (1, 2)), *shape, pick(rng, (1, 2, 3, 4, 5))), dtype)
    expected = reference(x, size).numpy()
    if mode != "nearest":
        options |= {"dtype": "float32", "tolerance": FLOAT32_SUMS * (255 if dtype == "uint8" else 1)}
    expect(expected, pr.resize, x, size, mode=mode, like="tensorflow", layout="NHWC", **options)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_version_2(mode, antialias, dtype):
    def reference(x, size):
        return tf.image.resize(x, size, METHODS.get(mode, mode), antialias=antialias)

    for rng in cases(("tensorflow", mode, antialias, dtype), 80 if dtype == "float32" else 20):
        expect_tensorflow(rng, mode, reference, dtype, antialias=antialias)


@pytest.mark.parametrize("coordinates", ["asymmetric", "align_corners"])
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic", "area"])
def test_version_1(mode, coordinates):
    def reference(x, size):
        method = METHODS.get(mode, mode)
        return tf.compat.v1.image.resize(x, size, method, align_corners=coordinates == "align_corners")

    for rng in cases(("tensorflow 1", mode, coordinates), 80):
        expect_tensorflow(rng, mode, reference, coordinates=coordinates)


def test_patches_are_extract_patches():
    for rng in cases("extract_patches", 300):
        windows = draw_windows(rng, 2, ["valid", "same"])
        x = noise(rng, (2, *windows.spatial, pick(rng, (1, 3, 8))), pick(rng, ("uint8", "float32")))
        steps = ([1, *pair, 1] for pair in (windows.kernel, windows.stride, windows.dilation))
        flat = tf.image.extract_patches(x, *steps, windows.options["padding"].upper()).numpy()
        expect(
            flat.reshape(*flat.shape[:3], *windows.kernel, -1),
            pr.patches,
            x,
            windows.kernel,
            **windows.options,
        )
