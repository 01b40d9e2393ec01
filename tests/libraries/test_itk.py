"""like="itk" against SimpleITK's Resample, and MONAI's Spacing."""

import numpy as np
import pytest
import SimpleITK as sitk

import pyresize as pr

from ..scenes.weights import blobs
from ..support import assert_close, assert_same, cases, expect, length, noise, pick, rounding_of

FILTERS = {"nearest": sitk.sitkNearestNeighbor, "linear": sitk.sitkLinear, "cubic": sitk.sitkBSpline}
FILTERS["label"] = sitk.sitkLabelLinear
# With these, and a last axis of 16, ITK's coordinates are exact, so that it breaks ties as true arithmetic does.
EXACT_SPACINGS = (1, 2, 4)


def resampled(x, old, new, mode):
    """The result, and where it is not ITK's default value."""
    image = sitk.GetImageFromArray(x)
    image.SetSpacing(old[::-1])
    size = [round(n * (a / b)) for n, a, b in zip(x.shape, old, new, strict=True)]
    result = sitk.Resample(image, size[::-1], sitk.Transform(), FILTERS[mode], image.GetOrigin(), new[::-1])
    inside = [slice(int(np.ceil((n - 0.5) * a / b - 1e-9))) for n, a, b in zip(x.shape, old, new, strict=True)]
    return sitk.GetArrayFromImage(result), tuple(inside)


@pytest.mark.parametrize("mode", FILTERS)
def test_random_spacings(mode):
    for rng in cases(("itk", mode), 60):
        rank = pick(rng, (2, 3))
        shape = [length(rng, {2: 50, 3: 14}[rank], 4) for _ in range(rank)]
        old, new = rng.uniform(0.6, 2.4, (2, rank)).tolist()
        if rng.random() < 0.3:
            shape[-1] = 16
            old, new = ([pick(rng, EXACT_SPACINGS) for _ in shape] for _ in "ab")
        x = blobs(rng, shape, 4, coarseness=2) if mode == "label" else noise(rng, shape, pick(rng, ("f4", "f8")))
        expected, inside = resampled(x, old, new, mode)
        result = pr.resize(x, spacing=(old, new), mode=mode, like="itk")
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        # ITK cuts its prefilter short at 1e-10.
        tolerance = {"linear": rounding_of(x.dtype), "cubic": max(rounding_of(x.dtype), 1e-8)}.get(mode, 0)
        assert_close(result[inside], expected[inside], tolerance, f"{shape} {old} {new}")


def test_a_tie_goes_to_the_later_sample_whatever_the_decimals():
    for old in (0.7, 0.3, 1.1, 2):
        expected = np.array([0, 1, 1, 2, 2, 3, 3, 4, 4, 4], np.uint8)
        expect(expected, pr.resize, np.arange(5, dtype=np.uint8), spacing=([old], old / 2), mode="nearest", like="itk")


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_integers_round_and_the_last_slice_is_not_blank(mode):
    x = np.full((6, 7, 8), 100, np.int16)
    assert (resampled(x, (2, 1, 1), (1, 0.7, 0.7), mode)[0][-1] == 0).all()
    assert (pr.resize(x, spacing=((2, 1, 1), (1, 0.7, 0.7)), mode=mode, like="itk") == 100).all()


def test_monai_has_the_same_values_where_it_has_any(rng):
    import torch
    from monai.data import MetaTensor
    from monai.transforms import Spacing

    x, old, new = noise(rng, (11, 20, 21), "float32"), (2.5, 0.7, 0.7), (1.0, 1.0, 0.5)
    expected = Spacing(new)(MetaTensor(x[None], torch.diag(torch.tensor([*old, 1], dtype=torch.float64))))[0].numpy()
    result = pr.resize(x, spacing=(old, new), like="itk")
    assert_close(result[tuple(map(slice, expected.shape))], expected, rounding_of("float32"))


def test_spacing_only_sets_the_size_for_other_libraries(rng):
    x = noise(rng, (11, 20, 3), "float32")
    for like in ("pillow", "opencv", "torch", "onnx", "skimage"):
        assert_same(pr.resize(x, spacing=((2.5, 0.7), 1), like=like), pr.resize(x, (28, 14), like=like))


@pytest.mark.parametrize("spacing", [(2, 1), ((1, 2),), ((1, 2), (1, 2, 3)), ((1, 0), 1), ((1, 1), 1e9), "ab"])
def test_a_bad_spacing_is_refused(spacing):
    with pytest.raises((ValueError, TypeError), match="resize: spacing"):
        pr.resize(np.zeros((5, 5)), spacing=spacing)


@pytest.mark.parametrize("mode", ["nearest", "linear", "label"])
def test_geometry_has_the_first_samples_meet(mode):
    geometry = pr.Pipeline([pr.Resize(spacing=((2, 3), 1), mode=mode, like="itk", layout="HW")]).geometry((10, 10))
    assert_close(geometry.forward([[0.5, 0.5], [1.5, 1.5]]), np.array([[0.5, 0.5], [3.5, 2.5]]), 1e-12)


def test_identify_knows_it(rng):
    x = noise(rng, (40, 50), "float64")
    best = pr.identify(x, resampled(x, (1, 1), (1.25, 2.5), "cubic")[0])[0]
    assert (best.arguments["like"], best.arguments["mode"]) == ("itk", "cubic") and best.difference < 1e-8


@pytest.mark.parametrize("like", ["pillow", "opencv", "torch", "onnx", "scipy", "itk"])
@pytest.mark.parametrize("same_size", [{"scale": 1}, {"spacing": ((2, 3), (2, 3))}], ids=["scale", "spacing"])
def test_a_box_at_its_own_size_is_a_crop(rng, like, same_size):
    x = noise(rng, (22, 9), "float32")
    assert_same(pr.resize(x, box=((8, 19), (1, 5)), like=like, layout="HW", **same_size), x[8:19, 1:5])
    assert pr.resize(x, box=((8, 19.25), (1, 5)), like=like, layout="HW", **same_size).shape == (11, 4)
