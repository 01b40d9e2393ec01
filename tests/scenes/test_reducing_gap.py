"""reducing_gap= against Pillow."""

import numpy as np
import pytest
from PIL import Image

import pyresize as pr

from ..support import ON_ARM, assert_close, cases, expect, length, noise, pick

FILTERS = {"linear": "BILINEAR", "cubic": "BICUBIC", "lanczos": "LANCZOS", "box": "BOX", "hamming": "HAMMING"}
FILTERS |= {"nearest": "NEAREST", "mks2013": "MKS2013", "mks2021": "MKS2021"}
KINDS = {
    "L": ("u1", ()),
    "RGB": ("u1", (3,)),
    "RGBA": ("u1", (4,)),
    "LA": ("u1", (2,)),
    "I": ("i4", ()),
    "F": ("f4", ()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_pillows_bytes(kind):
    for rng in cases(("gap", kind), 80):
        shape, mode, gap = (
            (length(rng, 300, 4), length(rng, 300, 4)),
            pick(rng, list(FILTERS)),
            pick(rng, (1, 1.5, 2, 3)),
        )
        size = [max(int(n / rng.uniform(0.8, pick(rng, (8, 40)))), 1) for n in shape]
        x = noise(rng, shape + KINDS[kind][1], KINDS[kind][0])
        x = x >> 12 if kind == "I" else x
        box = [(rng.uniform(0, n / 3), rng.uniform(n / 2, n)) for n in shape] if rng.random() < 0.4 else None
        corners = box and (box[1][0], box[0][0], box[1][1], box[0][1])
        image = Image.fromarray(x)
        expected = np.asarray(image.resize(size[::-1], Image.Resampling[FILTERS[mode]], corners, gap))
        # Pillow adds some of a block's floats in float32, and its Arm builds fuse operations.
        tolerance = {"F": 5e-7, "I": 2 if ON_ARM else None}.get(kind)
        expect(expected, pr.resize, image, size, mode=mode, box=box, reducing_gap=gap, tolerance=tolerance)


@pytest.mark.parametrize(
    ("shape", "size"), [((1300, 40, 3), (2, 3)), ((9, 20_000, 3), (2, 2500)), ((2100, 2100, 4), (500, 500))]
)
def test_tall_blocks_long_rows_and_strips(rng, shape, size):
    image = Image.fromarray(noise(rng, shape, "uint8"))
    expect(np.asarray(image.resize(size[::-1], reducing_gap=2)), pr.resize, image, size, mode="cubic", reducing_gap=2)


def test_planes_and_batches_are_images_too(rng):
    x = noise(rng, (2, 3, 90, 100), "uint8")
    expected = [[Image.fromarray(plane).resize((11, 9), reducing_gap=2) for plane in image] for image in x]
    expect(
        np.array([[np.asarray(plane) for plane in image] for image in expected]),
        pr.resize,
        x,
        (9, 11),
        mode="cubic",
        layout="NCHW",
        reducing_gap=2,
    )


def test_nodata_is_left_out_of_both_steps(rng):
    x = noise(rng, (101, 203), "float32")
    assert_close(pr.resize(x, (9, 11), reducing_gap=2, nodata=-1), pr.resize(x, (9, 11), reducing_gap=2), 1e-6)
    holes = np.where(rng.random(x.shape) < 0.5, np.nan, 3)
    assert_close(pr.resize(holes, (9, 11), reducing_gap=2, nodata=np.nan), np.full((9, 11), 3), 1e-12)


def test_a_pipeline_decides_anew_for_each_size(rng):
    resize = pr.Resize((10, 10), reducing_gap=2)
    pipeline = pr.Pipeline([resize, pr.Flip("W")])
    for side in (20, 100):
        x = noise(rng, (side, side, 3), "uint8")
        assert np.array_equal(pipeline(x), resize(x)[:, ::-1])


@pytest.mark.parametrize(
    "options", [{"reducing_gap": 0.5}, {"like": "opencv"}, {"size": (2, 2, 2)}, {"reducing_gap": "2"}]
)
def test_a_bad_gap_is_refused(options):
    with pytest.raises((TypeError, ValueError), match=r"resize: .*reducing_gap"):
        pr.resize(np.zeros((20, 20, 20), np.uint8), **{"size": (2, 2), "reducing_gap": 2} | options)
