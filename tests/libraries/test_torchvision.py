"""like="torchvision" against v2.Resize on tensors."""

import importlib

import numpy as np
import pytest
import torch

import pyresize as pr

from ..support import FLOAT32_SUMS, FLOAT64_SUMS, cases, expect, noise, pick, resized_lengths

importlib.import_module("benchmarks.peers.torchvision_ops")
v1 = importlib.import_module("torchvision.transforms")
v2 = importlib.import_module("torchvision.transforms.v2")

NAMES = {"linear": "bilinear", "cubic": "bicubic"}
# Other integers are rounded from float32 sums.
TOLERANCES = {"uint8": None, "float32": FLOAT32_SUMS, "float64": FLOAT64_SUMS, "int16": 1, "float16": 1e-3}


def torchvisions(x, size, mode="linear", **options):
    resize = v2.Resize(size, v2.InterpolationMode(NAMES.get(mode, mode)), **options)
    return resize(torch.from_numpy(x)).numpy()


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "linear", "cubic", "lanczos"])
def test_it_has_torchvisions_result(mode, dtype):
    for rng in cases(("torchvision", mode, dtype), 25):
        shape, (height, width) = resized_lengths(rng, 2, 200)
        size = (height, max(width, 2))  # torch is wrong at a width of 1
        x = noise(rng, (pick(rng, (1, 3)), *shape), dtype)
        if dtype == "int16":
            x //= 4  # room for overshoot, which torchvision wraps
        options = {"antialias": False} if mode != "lanczos" and rng.random() < 0.2 else {}
        tolerance = None if "nearest" in mode else TOLERANCES[dtype]
        expected = torchvisions(x, size, mode, **options)
        expect(
            expected, pr.resize, x, size, mode=mode, like="torchvision", layout="CHW", tolerance=tolerance, **options
        )


@pytest.mark.parametrize("shape", [(3, 37, 100), (3, 101, 33), (3, 20, 20)])
def test_a_bare_size_of_torchvisions_is_the_shortest_edge(rng, shape):
    x = noise(rng, shape, "uint8")
    np.testing.assert_array_equal(pr.resize(x, pr.Shortest(29), like="torchvision", layout="CHW"), torchvisions(x, 29))


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "linear", "cubic"])
def test_v1_resizes_bytes_as_floats(mode):
    differing = total = 0
    for rng in cases(("torchvision-v1", mode), 40):
        shape, (height, width) = resized_lengths(rng, 2, 200)
        size, x = (height, max(width, 2)), noise(rng, (3, *shape), "uint8")
        options = {} if "nearest" in mode else {"antialias": rng.random() < 0.7}
        expected = v1.Resize(size, v2.InterpolationMode(NAMES.get(mode, mode)), **options)(torch.from_numpy(x)).numpy()
        got = pr.resize(x, size, mode=mode, like="torchvision-v1", layout="CHW", **options)
        assert np.abs(got.astype(int) - expected).max() <= ("nearest" not in mode)
        differing, total = differing + np.count_nonzero(got != expected), total + got.size
    assert differing / total < 2e-4  # sums within a rounding error of a half
