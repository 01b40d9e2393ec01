"""What resize does with extreme and special values."""

import numpy as np
import pytest

import pyresize as pr

from .. import oracle
from ..support import (
    CONVENTIONS,
    FLOATS,
    INTEGERS,
    MODES,
    NUMBERS,
    OPAQUE,
    assert_same,
    expect,
    noise,
    on_all_targets,
)

every_convention = pytest.mark.parametrize(("like", "mode"), CONVENTIONS)
CONSTANT_SHAPES = [((9, 14), (20, 37)), ((23, 41), (7, 10)), ((1, 12), (5, 1)), ((5, 6, 7), (8, 3, 11))]


@every_convention
def test_an_integer_constant_is_kept(like, mode):
    for dtype in INTEGERS:
        if (like, dtype) == ("opencv", "uint8"):
            continue  # Its fixed-point weights do not sum to one; the comparison with OpenCV covers that.
        limits = np.iinfo(dtype)
        for value in (limits.min, limits.min + 1, limits.max // 3, limits.max - 1, limits.max):
            for shape, size in CONSTANT_SHAPES:
                x = np.full(shape, value, dtype)
                expect(np.full(size, value, dtype), pr.resize, x, size, like=like, mode=mode)


@every_convention
def test_a_float_constant_is_kept_to_rounding_and_stays_finite(like, mode):
    for dtype in FLOATS:
        limits = np.finfo(dtype)
        # Some weights are float32 in these libraries, whatever the samples are.
        narrow_weights = dtype != "float64" or like in ("opencv", "tensorflow")
        rounding = 16 * float(np.finfo(np.float32 if narrow_weights else np.float64).eps)
        for value in (limits.min, 0, limits.dtype.type(0.1), limits.max):
            for shape, size in CONSTANT_SHAPES:
                x, options = np.full(shape, value, dtype), {"like": like, "mode": mode}
                expected, tolerance = np.full(size, float(value)), abs(float(value)) * rounding
                expect(expected, pr.resize, x, size, **options, tolerance=tolerance)


@pytest.mark.parametrize("like", MODES)
@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("axis", [0, 1])
def test_overshoot_saturates(like, dtype, axis):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    step = np.moveaxis(np.tile(np.arange(40) // 5 % 2, (40, 1)), 1, axis)
    options = {"size": (130,), "axes": (axis,), "mode": "cubic", "like": like}
    unit = pr.resize(step.astype(np.float64), **options)
    got = on_all_targets(pr.resize, np.where(step, high, low).astype(dtype), **options)
    assert set(got[unit > 1.01].tolist()) == {high}
    assert set(got[unit < -0.01].tolist()) == {low}


@pytest.mark.parametrize("like", ["pillow", "torch", "onnx", "scipy"])
@pytest.mark.parametrize("dtype", ["int32", "uint32"])
def test_32_bit_integers_keep_their_last_bits(rng, like, dtype):
    small = rng.integers(0, 100, (12, 33))
    offset = np.iinfo(dtype).max - 1000
    expected = pr.resize(small.astype(np.float64), (19, 20), like=like) + offset
    # Pillow rounds after each of two passes.
    expect(expected, pr.resize, (small + offset).astype(dtype), (19, 20), like=like, tolerance=1)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_onnx_rounds_ties_to_even(dtype):
    first = -20 if np.dtype(dtype).kind == "i" else 0
    x = np.arange(first, first + 101).astype(dtype)
    expected = np.rint(first + np.arange(201) / 2).astype(dtype)
    expect(expected, pr.resize, x, 201, like="onnx", coordinates="align_corners")


# A spline's prefilter gives every sample some weight in every output.
@pytest.mark.parametrize(("like", "mode"), [pair for pair in CONVENTIONS if pair != ("scipy", "cubic")])
def test_nan_and_infinity_reach_only_the_outputs_that_weigh_them(rng, target, like, mode):
    for size in ((45, 63), (5, 7), (15, 30), (8, 21), (22, 13)):
        for dtype, bad, channels in (("float32", np.nan, 1), ("float64", np.inf, 3), ("float16", np.nan, 17)):
            x = noise(rng, (15, 21, channels), dtype)
            column = rng.choice([0, 20, rng.integers(21)])  # Often at an end, where padded taps point.
            where = (rng.integers(15), column, rng.integers(channels))
            impulse = np.zeros(x.shape, np.promote_types(dtype, np.float32))
            x[where], impulse[where] = bad, 1
            options = {"size": size, "like": like, "mode": mode, "layout": "HWC"}
            reached = ~np.isfinite(pr.resize(x, **options))
            assert_same(reached, pr.resize(impulse, **options) != 0, f"{dtype} at {where} to {size}")


@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("m", [7, 21, 63])  # Each puts outputs exactly on samples, where neighbours weigh 0.
def test_nan_does_not_pass_through_a_weight_that_is_exactly_zero(target, mode, antialias, m):
    weights, _ = oracle.onnx_axis(21, m, mode=mode, antialias=antialias)
    x = np.where(np.eye(21), np.float32(np.nan), np.float32(1))
    options = {"mode": mode, "like": "onnx", "antialias": antialias}
    assert_same(np.isnan(pr.resize(x, (m, 21), **options)), weights != 0)
    assert_same(np.isnan(pr.resize(x, (21, m), **options)), weights.T != 0)


@pytest.mark.parametrize("like", MODES)
@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
def test_nan_stays_in_its_row_when_the_height_is_unchanged(target, like, mode):
    x = np.ones((9, 40), np.float32)
    x[4, 17] = np.nan
    rows = np.isnan(pr.resize(x, (9, 55), like=like, mode=mode)).any(1)
    assert np.flatnonzero(rows).tolist() == [4]


@pytest.mark.parametrize("like", MODES)
@pytest.mark.parametrize("dtype", OPAQUE)
def test_nearest_copies_any_dtype(rng, like, dtype):
    x = noise(rng, (6, 35, 3), dtype)
    options = {"like": like, "mode": "nearest", "layout": "HWC"}
    for size in ((12, 70), (5, 16)):
        chosen = pr.resize(np.arange(x.size, dtype=np.int32).reshape(x.shape), size, **options)
        expect(x.ravel()[chosen], pr.resize, x, size, **options)


@pytest.mark.parametrize("dtype", FLOATS)
def test_nearest_keeps_every_bit_of_a_float(rng, dtype):
    bits = noise(rng, (40, 50), f"u{np.dtype(dtype).itemsize}")
    bits[::3] |= np.array(np.inf, dtype).view(bits.dtype)  # NaNs with payloads, signalling ones among them.
    expect(bits.repeat(2, 0).repeat(2, 1).view(dtype), pr.resize, bits.view(dtype), scale=2, mode="nearest")


@pytest.mark.parametrize("axis", [0, 1])
def test_float16_is_summed_in_float32(rng, axis):
    x = np.moveaxis(noise(rng, (8000, 20), "float16"), 0, axis).copy()
    expected, tolerance = oracle.rounded(x, [oracle.overlap_axis(8000, 2)], [axis])
    # A float32 sum of 4000 terms adds its own rounding; one in float16 would stall near 0.25.
    expect(expected, pr.resize, x, 2, axes=(axis,), mode="area", like="onnx", tolerance=tolerance + 1e-5)


def test_every_float16_survives_the_trip_through_float32():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    x = x[np.isfinite(x)]
    expect(x[None].astype(np.float64), pr.resize, np.stack([x, x]), (1, len(x)), like="onnx", tolerance=0)


@pytest.mark.parametrize("like", MODES)
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_fourth_channel_is_not_alpha(rng, like, dtype):
    x = noise(rng, (15, 22, 4), dtype)
    x[::2, :, 3] = 0
    planes = [pr.resize(x[..., channel].copy(), (9, 31), like=like) for channel in range(4)]
    expect(np.stack(planes, -1), pr.resize, x, (9, 31), like=like)


@pytest.mark.parametrize(("dtype", "opaque"), [("uint8", 255), ("uint16", 65535), ("float32", 1)])
def test_alpha_keeps_hidden_colour_from_bleeding(dtype, opaque):
    x = np.zeros((4, 6, 4), dtype)
    x[:, ::2] = (opaque, 0, 0, opaque)
    x[:, 1::2] = (0, opaque, 0, 0)
    got = on_all_targets(pr.resize, x, (2, 3), mode="box", alpha=True)
    assert (got[..., :3] == (opaque, 0, 0)).all()
    assert (got[..., 3] == (0.5 if opaque == 1 else (opaque + 1) // 2)).all()


@every_convention
def test_dtype_float32_is_the_resize_of_a_float32_copy(rng, like, mode):
    for dtype in NUMBERS:
        x, options = noise(rng, (2, 37, 3), dtype), {"size": (7, 22), "like": like, "mode": mode}
        expect(pr.resize(x.astype(np.float32), **options), pr.resize, x, dtype="float32", **options)


@pytest.mark.parametrize(("like", "mode"), [pair for pair in CONVENTIONS if pair[1] in ("linear", "cubic")])
def test_a_falling_region_mirrors_the_rising_one(rng, like, mode):
    x = noise(rng, (23, 31, 3), "uint8")
    options = {"size": (9, 40), "like": like, "mode": mode, "coordinates": "tf_crop_and_resize", "antialias": False}
    rising = pr.resize(x, box=((2.3, 19.4), (1.7, 27.1)), **options)
    expect(rising[::-1, ::-1], pr.resize, x, box=((18.4, 3.3), (26.1, 2.7)), tolerance=1, **options)
