import cv2
import numpy as np
import pytest

import pyresize as pr

from ..support import FLOAT32_SUMS, ON_ARM, cases, expect, noise, pick, resized_lengths

FLAGS = {
    "nearest": cv2.INTER_NEAREST,
    "nearest-exact": cv2.INTER_NEAREST_EXACT,
    "linear": cv2.INTER_LINEAR,
    "linear-exact": cv2.INTER_LINEAR_EXACT,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "lanczos": cv2.INTER_LANCZOS4,
}
every_mode = pytest.mark.parametrize("mode", FLAGS)


@pytest.fixture(autouse=True)
def without_ipp():
    """IPP is in some builds only, and has arithmetic of its own."""
    used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(used)


def is_arms_own(mode, dtype, channels):
    """Arm builds have other kernels for these, which cannot be switched off, and which ignore a given scale."""
    return ON_ARM and dtype == "uint8" and mode in ("linear", "area") and channels <= 4


def tolerance(mode, dtype, channels):
    if "nearest" in mode or (dtype == "uint8" and mode != "cubic" and not is_arms_own(mode, dtype, channels)):
        return None
    # OpenCV's vector and scalar loops sum in different orders, and its weights are float32 for float64 too.
    return FLOAT32_SUMS if np.dtype(dtype).kind == "f" else 1


def opencv_resize(x, mode, size=None, scale=(0, 0)):
    if is_arms_own(mode, x.dtype, np.atleast_3d(x).shape[2]):
        return opencv_resize(x.astype(np.int16), mode, size, scale).astype(np.uint8)
    resized = cv2.resize(x, size and size[::-1], fx=scale[1], fy=scale[0], interpolation=FLAGS[mode])
    return resized.reshape(*resized.shape[:2], *x.shape[2:])


def expect_opencv(x, mode, **target):
    __tracebackhide__ = True
    options = {"mode": mode, "like": "opencv", "layout": "HWC", "tolerance": tolerance(mode, x.dtype, x.shape[2])}
    expect(opencv_resize(x, mode, **target), pr.resize, x, **target, **options)


@every_mode
def test_uint8_to_a_size(mode):
    for rng in cases(("opencv", mode), 160):
        shape, size = resized_lengths(rng, 2, 400)
        expect_opencv(noise(rng, (*shape, pick(rng, (1, 2, 3, 4))), "uint8"), mode, size=size)


@every_mode
def test_uint8_by_a_scale_which_is_kept(mode):
    for rng in cases(("opencv scale", mode), 60):
        x = noise(rng, (*rng.integers(6, 90, 2), pick(rng, (1, 2, 3, 4))), "uint8")
        scale = tuple(pick(rng, (0.25, 1 / 3, 0.5, 1, 1.5, 2, rng.uniform(0.15, 3))) for _ in range(2))
        expect_opencv(x, mode, scale=pick(rng, (scale, scale[:1] * 2)))


@every_mode
@pytest.mark.parametrize("dtype", ["uint16", "int16", "float32", "float64"])
def test_wider_types(mode, dtype):
    for rng in cases(("opencv", mode, dtype), 25):
        shape, size = resized_lengths(rng, 2, 120)
        expect_opencv(noise(rng, (*shape, pick(rng, (1, 2, 3, 4))), dtype), mode, size=size)


@pytest.mark.parametrize("mode", [mode for mode in FLAGS if mode != "area"])  # Its area stops at 4 channels.
def test_many_channels(mode):
    for rng in cases(("opencv channels", mode), 20):
        shape, size = resized_lengths(rng, 2, 60)
        expect_opencv(noise(rng, (*shape, pick(rng, (5, 16, 67))), "uint8"), mode, size=size)


@every_mode
def test_each_plane_of_a_batch_is_what_opencv_gives_it(mode):
    for rng in cases(("opencv planes", mode), 20):
        shape, size = resized_lengths(rng, 2, 80)
        x = noise(rng, (2, 3, *shape), "uint8")
        expected = np.array([[opencv_resize(plane, mode, size) for plane in image] for image in x])
        options = {"mode": mode, "like": "opencv", "layout": "NCHW", "tolerance": tolerance(mode, "uint8", 1)}
        expect(expected, pr.resize, x, size, **options)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("mode", ["linear", "linear-exact", "area"])
def test_halving_takes_opencvs_shortcut(rng, mode, channels):
    expect_opencv(noise(rng, (40, 70, channels), "uint8"), mode, size=(20, 35))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((40, 15), (13, 50)),  # One axis shrinks and one grows: neither is averaged.
        ((49, 98), (1, 2)),  # 1 / (1 / 49) is not 49, so these are not whole steps.
        ((300, 400), (3, 2)),
        ((1080, 1920), (224, 224)),
        ((2001, 30), (2000, 30)),  # Slivers below 1e-3 are dropped.
    ],
)
def test_area_follows_opencvs_choice_of_method(rng, shape, size):
    expect_opencv(noise(rng, (*shape, 3), "uint8"), "area", size=size)


@every_mode
@pytest.mark.parametrize("value", [1, 128, 254, 255])
def test_a_constant_drifts_only_as_in_opencv(mode, value):
    for size in ((31, 53), (7, 11)):
        expect_opencv(np.full((19, 23, 3), value, np.uint8), mode, size=size)
