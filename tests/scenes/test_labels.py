"""mode="label"."""

import numpy as np
import pytest
from PIL import Image

import pyresize as pr

from ..support import assert_same, cases, expect, noise, pick, resized_lengths
from .weights import blobs, voted

DTYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">u2", ">i4", "?")


@pytest.mark.parametrize("dtype", DTYPES)
def test_random_cases_against_one_resize_for_each_class(dtype):
    for rng in cases(("labels", dtype), 40):
        rank, like = pick(rng, (1, 2, 2, 3)), pick(rng, ("pillow", "torch", "onnx", "scipy", "skimage", "itk"))
        shape, size = resized_lengths(rng, rank, {1: 300, 2: 70, 3: 14}[rank])
        classes = noise(rng, (pick(rng, (2, 3, 9)),), dtype)
        x = classes[blobs(rng, shape + pick(rng, ((), (), (2,))), len(classes), coarseness=pick(rng, (1, 4)))]
        nodata = classes[0].item() if rng.random() < 0.3 else None
        expected = voted(x, size, nodata, like=like).astype(dtype)
        expect(expected, pr.resize, x, size, mode="label", like=like, axes=tuple(range(rank)), nodata=nodata)


@pytest.mark.parametrize("dtype", DTYPES[:8])
@pytest.mark.parametrize(("shape", "step"), [((8, 1300), 2), ((8, 280), 4), ((6, 420), 6), ((4, 6, 150), 2)])
def test_equal_weights(rng, dtype, shape, step):
    classes, size = noise(rng, (4,), dtype), [n // step for n in shape]
    x = classes[rng.integers(0, 4, shape)]
    for nodata in (None, classes[1].item()):
        expected = voted(x, size, nodata, like="torch")
        expect(expected, pr.resize, x, size, mode="label", like="opencv" if len(shape) == 2 else "torch", nodata=nodata)


def test_a_tie_goes_to_the_lowest():
    assert pr.resize(np.array([[5, -3], [-3, 5]], np.int8), (1, 1), mode="label").item() == -3
    assert pr.resize(np.array([[256, 1], [1, 256]], ">u2"), (1, 1), mode="label").item() == 1
    assert pr.resize(np.array([7, 7, 7, 2, 2, 2], np.uint8), 1, mode="label").item() == 2


def test_a_window_may_hold_very_many_classes():
    x = np.arange(360_000, dtype=np.int64).reshape(600, 600) << 32
    x[300, 300:303] = -1
    assert pr.resize(x, (1, 1), mode="label").item() == -1


def test_a_nearest_axis_picks_slices(rng):
    x = blobs(rng, (7, 30, 30), 5)
    expected = pr.resize(np.stack([voted(each, (41, 17)) for each in x]), 12, axes=0, mode="nearest")
    expect(expected, pr.resize, x, (12, 41, 17), mode=("nearest", "label", "label"))


def test_a_palette_image_keeps_its_indexes(rng):
    x = blobs(rng, (30, 40), 5)
    image = Image.fromarray(x).convert("P")
    image.putpalette(rng.bytes(768))
    assert_same(pr.resize(image, (11, 13), mode="label"), voted(x, (11, 13)))


def test_restore_can_vote(rng):
    geometry = pr.Pipeline([pr.Resize((32, 48), like="opencv")]).geometry((50, 70, 3))
    labels = blobs(rng, (32, 48), 5)
    assert_same(geometry.restore(labels, mode="label"), voted(labels, (50, 70), like="onnx"))


@pytest.mark.parametrize(
    ("dtype", "options"), [("f4", {}), ("u1", {"dtype": "i4"}), ("u1", {"mode": ("label", "cubic")})]
)
def test_what_is_not_a_label_is_refused(dtype, options):
    with pytest.raises((TypeError, ValueError), match=r"resize: .*label"):
        pr.resize(np.zeros((8, 8), dtype), (4, 4), **{"mode": "label"} | options)
