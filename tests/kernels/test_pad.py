import numpy as np
import pytest

import pyresize as pr

from .. import oracle
from ..support import NUMBERS, OPAQUE, PAD_MODES, cases, expect, length, noise, pick

every_mode = pytest.mark.parametrize("mode", PAD_MODES)


def draw(rng, dtypes):
    rank = pick(rng, (1, 2, 2, 3, 3, 4, 5))
    longest = {1: 300, 2: 50, 3: 14}.get(rank, 4)
    x = noise(rng, [length(rng, longest) for _ in range(rank)], pick(rng, dtypes))
    return x, [[pick(rng, (0, length(rng, longest))) for _ in range(2)] for _ in range(rank)]


@every_mode
def test_equals_numpy_pad(mode):
    for rng in cases(("pad", mode), 250):
        x, widths = draw(rng, NUMBERS)
        expect(np.pad(x, widths, mode), pr.pad, x, widths, mode)


@every_mode
def test_any_dtype(mode):
    for rng in cases(("pad opaque", mode), 60):
        x, widths = draw(rng, OPAQUE)
        expect(oracle.pad(x, widths, mode), pr.pad, x, widths, mode)


@every_mode
def test_negative_widths_crop_before_the_rest_is_padded(mode):
    for rng in cases(("pad crop", mode), 100):
        x, widths = draw(rng, ("uint8", "float32"))
        for n, pair in zip(x.shape, widths, strict=True):
            for side in (0, 1):
                if rng.random() < 0.4:
                    pair[side] = -int(rng.integers((n + 1) // 2))
        expect(oracle.pad(x, widths, mode), pr.pad, x, widths, mode)


@every_mode
@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_widths_of_many_times_the_axis(mode, n):
    x = np.arange(1, n + 1, dtype=np.int16)
    for widths in np.ndindex(14, 14):
        expect(np.pad(x, widths, mode), pr.pad, x, widths, mode)


@pytest.mark.parametrize("widths", [2, (2,), (1, 3), ((1, 3),), ((1,), (2,)), np.array([[0, 1], [2, 3]])], ids=str)
def test_widths_are_spelled_as_for_numpy(rng, widths):
    x = noise(rng, (4, 5), "uint8")
    expect(np.pad(x, widths), pr.pad, x, widths)


@pytest.mark.parametrize(
    ("options", "widths"),
    [
        ({"layout": "NCHW"}, [(0, 0), (0, 0), (1, 2), (3, 4)]),
        ({"layout": "NHWC"}, [(0, 0), (1, 2), (3, 4), (0, 0)]),
        ({"axes": (0, -1)}, [(1, 2), (0, 0), (0, 0), (3, 4)]),
        ({"axes": (2, 1)}, [(0, 0), (3, 4), (1, 2), (0, 0)]),
    ],
)
def test_layout_and_axes_say_what_the_widths_are_for(rng, options, widths):
    x = noise(rng, (2, 3, 4, 5), "float32")
    expect(np.pad(x, widths, "wrap"), pr.pad, x, ((1, 2), (3, 4)), "wrap", **options)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", ">f8"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7])
def test_a_fill_for_each_channel(rng, dtype, channels):
    x, fill = noise(rng, (5, 40, channels), dtype), list(range(10, 10 + channels))
    widths = [(2, 1), (30, 3)]
    expected = oracle.pad(x, [*widths, (0, 0)], "constant", fill)
    expect(expected, pr.pad, x, widths, fill=fill, layout="HWC")
    expect(expected, pr.pad, x, [*widths, (0, 0)], fill=fill)
    expect(expected.transpose(2, 0, 1), pr.pad, x.transpose(2, 0, 1).copy(), widths, fill=fill, layout="CHW")


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [
        ("uint8", 255),
        ("uint8", 7.0),
        ("int8", -128),
        ("int64", 2**53 + 1),
        ("uint64", 2**64 - 1),
        ("bool", True),
        ("float16", -np.inf),
        ("float32", np.nan),
        ("float32", 0.1),
        ("complex64", 1 + 2j),
    ],
)
def test_a_fill_keeps_its_value(dtype, fill):
    expect(np.array([fill, 0, fill], dtype), pr.pad, np.zeros(1, dtype), 1, fill=fill)


def test_the_sign_of_a_zero_fill_is_kept():
    for fill in (0.0, -0.0):  # Equal as keys of a cache.
        expect(np.array([fill, 1, fill]), pr.pad, np.ones(1), 1, fill=fill)


def test_an_empty_axis_can_be_filled_and_an_axis_can_be_cropped_to_nothing():
    expect(np.full((2, 5), 9, np.uint8), pr.pad, np.zeros((0, 3), np.uint8), 1, fill=9)
    expect(np.zeros((0, 3)), pr.pad, np.ones((4, 3)), ((-1, -3), (0, 0)))
