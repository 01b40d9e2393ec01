"""What the table of libraries promises, beside the comparisons with each library."""

import numpy as np
import pytest

import pyresize as pr

from ..support import noise


@pytest.mark.parametrize(
    ("like", "shape", "size", "first_axis"),
    [
        ("pillow", (90, 30), (20, 25), 0),
        ("pillow-12", (501, 5), (40, 9), 1),
        ("pillow-12.2", (501, 5), (40, 9), 0),
        ("pillow-12.2", (500, 5), (40, 9), 1),
        ("pillow-12.2", (501, 5), (600, 9), 1),
    ],
)
def test_each_version_of_pillow_has_its_order_of_passes(rng, like, shape, size, first_axis):
    x = noise(rng, shape, "uint8")

    def in_turn(*axes):
        once = pr.resize(x, size[axes[0]], axes=axes[0], mode="cubic")
        return pr.resize(once, size[axes[1]], axes=axes[1], mode="cubic")

    result = pr.resize(x, size, mode="cubic", like=like, layout="HW")
    assert np.array_equal(result, in_turn(first_axis, 1 - first_axis))
    assert not np.array_equal(result, in_turn(1 - first_axis, first_axis))


@pytest.mark.parametrize(
    ("shape", "size", "first_axis"), [((200, 200), (50, 50), 0), ((50, 50), (200, 200), 1), ((100, 300), (110, 40), 1)]
)
def test_the_order_of_float_passes_is_fixed(rng, shape, size, first_axis):
    x = noise(rng, shape, "float32")
    once = pr.resize(x, size[first_axis], axes=first_axis, like="onnx")
    twice = pr.resize(once, size[1 - first_axis], axes=1 - first_axis, like="onnx")
    assert np.array_equal(pr.resize(x, size, like="onnx", layout="HW"), twice)


@pytest.mark.parametrize(
    "options", [{"mode": "area"}, {"exclude_outside": False}, {"like": "torch", "antialias": True, "edge": "mirror"}]
)
def test_options_that_a_library_lacks_keep_a_constant_at_any_step(options):
    options = {"exclude_outside": False} | options
    assert pr.resize(np.full(3_000_000, 200, np.uint8), 2, axes=0, **options).tolist() == [200, 200]
