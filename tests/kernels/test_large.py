"""Offsets past 2**31, and scratch memory."""

import math
import mmap
import sys

import numpy as np
import pytest

import pyresize as pr
from benchmarks.memory import peak_growth

from ..calls import every_call
from ..support import assert_same, noise

pytestmark = [
    pytest.mark.large,
    pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's memory"),
]

SIDE = 46_400  # Its square is just over 2**31.
MEBIBYTE = 1 << 20


def untouched(size):
    """Zeros that take memory only where they are written."""
    return np.frombuffer(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE), np.uint8)


def spread(x, axis):
    """A copy whose ends along this axis are more than 2**32 bytes apart."""
    strides = list(x.strides)
    strides[axis] = (2**32 // (x.shape[axis] - 1) // 64 + 1) * 64
    view = np.ndarray(x.shape, x.dtype, untouched(2**32 + 2 * x.nbytes + MEBIBYTE), 0, strides)
    view[...] = x
    return view


@every_call
@pytest.mark.parametrize("axis", [0, 1])
def test_strides_that_reach_past_32_bits(rng, target, call, axis):
    x = call.input(rng, batch=1 + (axis == 0))
    expected = call.run(x)
    assert_same(call.run(spread(x, axis), out=spread(np.zeros_like(expected), axis)), expected)


@pytest.fixture
def corner(rng):
    return noise(rng, (400, 400), "uint8")


@pytest.fixture
def huge(corner):
    x = untouched(SIDE * SIDE).reshape(SIDE, SIDE)
    x[-400:, -400:] = corner
    return x


@pytest.mark.parametrize(("like", "mode"), [("pillow", "nearest"), ("pillow", "box"), ("onnx", "linear")])
def test_resize_reads_the_far_end(huge, corner, like, mode):
    got = pr.resize(huge, (SIDE // 16, SIDE // 16), like=like, mode=mode)
    assert_same(got[-25:, -25:], pr.resize(corner, (25, 25), like=like, mode=mode))


def test_pad_and_patches_read_the_far_end(huge, corner):
    assert_same(pr.pad(huge, (400 - SIDE, 3), "edge"), np.pad(corner, (0, 3), "edge"))
    assert_same(pr.patches(huge, 400, SIDE - 400)[1, 1, :, :, 0], corner)


def test_resize_writes_the_far_end(rng):
    x = noise(rng, (SIDE // 32, SIDE // 32), "uint8")
    assert_same(pr.resize(x, (SIDE, SIDE))[-64:, -64:], pr.resize(x[-4:, -4:], (128, 128))[-64:, -64:])


def test_pad_writes_the_far_end(corner):
    assert_same(pr.pad(corner, (SIDE - 400, 0), fill=7)[-401:, -401:], np.pad(corner, (1, 0), constant_values=7))


def test_the_measure_sees_a_temporary():
    assert peak_growth(lambda: np.ones(20 * MEBIBYTE, np.uint8)) > 15 * MEBIBYTE


def assert_little_scratch(run, x):
    __tracebackhide__ = True
    out = run(x, threads=2)
    growth = peak_growth(lambda: run(x, out=out, threads=2))
    assert growth < min(x.nbytes, out.nbytes) / 2, f"{growth / MEBIBYTE:.1f} MiB"


@every_call
@pytest.mark.parametrize("view", [np.s_[...], np.s_[:, ::-1, ..., ::-1]], ids=["contiguous", "flipped bgr"])
def test_scratch_is_never_a_second_image(rng, call, view):
    row = call.input(rng, batch=1, height=1, width=1000)
    assert_little_scratch(call.run, row.repeat(math.ceil(32 * MEBIBYTE / row.nbytes), 1)[view])


@pytest.mark.parametrize(
    ("shape", "dtype", "size", "options"),
    [
        ((3000, 3000, 3), "uint8", (1500, 1500), {"dtype": "float32"}),
        ((3000, 2000, 4), "uint8", (2500, 1800), {"alpha": True}),
        ((3000, 2000), ">f4", (2500, 1800), {}),
        ((400, 128, 128), "float32", (300, 150, 150), {"like": "torch"}),
    ],
    ids=["to float32", "alpha", "big-endian", "volume"],
)
def test_conversions_and_volumes_make_no_copy(shape, dtype, size, options):
    assert_little_scratch(lambda x, **more: pr.resize(x, size, **options, **more), np.ones(shape, dtype))


def test_plans_for_new_shapes_do_not_pile_up():
    x = np.zeros(3000, np.float32)

    def run(sizes):
        for m in sizes:
            pr.resize(x, m, mode="lanczos", like="onnx")

    run(range(2000, 3200))
    # Kept for ever, these tables would take 100 MiB.
    assert peak_growth(lambda: run(range(3200, 4400))) < 40 * MEBIBYTE


@pytest.mark.parametrize("spare", [0, 1, 12345])
def test_a_dense_copy_of_many_megabytes_is_cut_into_rows(spare, capsys):
    pixels = 2 * ((32 << 20) // 3) + spare + ((32 << 20) // 3) * (spare < 2)
    x = np.resize(np.arange(251, dtype=np.uint8), (pixels, 3))[:, ::-1]
    pad = pr.Pad(((1, 1), (0, 0), (0, 0)), fill=7)
    result = pad(x[None], threads=2)
    assert np.array_equal(result[1], x)
    assert result[0].min() == result[0].max() == result[2].min() == result[2].max() == 7
    pr.explain(pad, x[None])
    assert f"copy {3 * (pixels // ((32 << 20) // 3))} rows" in capsys.readouterr().out


def test_a_large_sum_starts_from_zeros():
    out = np.full((4200, 4200, 1), np.nan, np.float32)
    pr.fold(np.ones((2, 2, 1, 1, 1), np.float32), (4200, 4200), stride=2100, layout="HWC", out=out)
    assert out.sum() == 4
