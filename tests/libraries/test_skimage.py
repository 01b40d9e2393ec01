"""like="skimage" against skimage.transform, and nnU-Net's use of it."""

import numpy as np
import pytest
from skimage import transform

import pyresize as pr

from ..support import assert_close, assert_same, cases, expect, noise, pick, resized_lengths, rounding_of

ORDERS = {"nearest": 0, "linear": 1, "cubic": 3}
EDGES = {None: "reflect", "nearest": "edge", "reflect": "symmetric"}


@pytest.mark.parametrize("mode", ORDERS)
def test_random_cases(mode):
    for rng in cases(("skimage", mode), 120):
        rank, dtype = pick(rng, (1, 2, 2, 3)), pick(rng, ("float32", "float64"))
        edge, antialias, clip = pick(rng, (None, *EDGES)), pick(rng, (None, None, False)), pick(rng, (None, False))
        is_fussy = edge and mode == "cubic"  # SciPy's prefilter is then itself inexact on a short axis
        shape, size = resized_lengths(rng, rank, {1: 300, 2: 70, 3: 20}[rank], 16 if is_fussy else 1)
        x = noise(rng, shape + pick(rng, ((), () if is_fussy else (3,))), dtype)
        expected = transform.resize(x, size, ORDERS[mode], EDGES[edge], anti_aliasing=antialias, clip=clip is None)
        options = {"mode": mode, "like": "skimage", "edge": edge, "antialias": antialias, "clip": clip}
        expect(expected, pr.resize, x, size, axes=tuple(range(rank)), tolerance=rounding_of(dtype), **options)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32"])
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_integers_keep_their_range_and_round(rng, dtype, mode):
    x = rng.integers(20, 200, (50, 61)).astype(dtype)
    for size in ((17, 23), (80, 90)):
        expected = transform.resize(x, size, ORDERS[mode], preserve_range=True)
        expect(expected, pr.resize, x, size, mode=mode, like="skimage", tolerance=0.501)


def test_nearest_blurs_integers_only_if_asked(rng):
    x = noise(rng, (60, 70), "uint8")
    expect(transform.resize(x, (13, 20), 0), pr.resize, x, (13, 20), mode="nearest", like="skimage")
    expect(transform.resize(x > 99, (13, 20)), pr.resize, x > 99, (13, 20), mode="nearest", like="skimage")
    blurred = transform.resize(x.astype(float), (13, 20), 0)
    expect(blurred, pr.resize, x, (13, 20), mode="nearest", like="skimage", antialias=True, tolerance=0.501)


def test_a_scale_only_sets_the_size(rng):
    x = noise(rng, (25, 31, 3), "float64")
    expected = transform.rescale(x, 0.5, channel_axis=-1)
    expect(expected, pr.resize, x, scale=0.5, like="skimage", layout="HWC", tolerance=1e-12)


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("shape", [(3000, 4), (40_000, 3)])
def test_a_very_wide_blur(rng, edge, shape):
    x = noise(rng, shape[0], "float64")
    x = np.sort(x)
    positions = (np.arange(shape[1]) + 0.5) * shape[0] / shape[1] - 0.5
    sigma = (shape[0] / shape[1] - 1) / 2
    reach = np.arange(-int(4 * sigma + 0.5), int(4 * sigma + 0.5) + 1)
    bell, padded = np.exp(-0.5 * (reach / sigma) ** 2), np.pad(x, len(reach) // 2, EDGES[edge])
    samples = np.concatenate([np.floor(positions), np.floor(positions) + 1]).astype(int)
    samples.sort()
    expected = np.interp(positions, samples, [padded[i : i + len(bell)] @ bell / bell.sum() for i in samples])
    assert_close(pr.resize(x, shape[1], like="skimage", edge=edge), expected, 1e-11)


def test_the_clip_leaves_nan_and_ignores_it(rng):
    x = (noise(rng, (90, 90), "float32") > 0.5).astype(np.float32)
    x[0, 0] = np.nan
    result = pr.resize(x, (150, 150), mode="cubic", like="skimage")
    assert np.isnan(result[0, 0]) and (np.nanmin(result), np.nanmax(result)) == (0, 1)


@pytest.mark.parametrize("depth", [4, 23])
def test_a_nearest_axis_picks_slices_that_are_clipped_on_their_own(rng, depth):
    x = noise(rng, (9, 30, 31), "float64") * np.arange(1, 10)[:, None, None]
    slices = np.stack([transform.resize(each, (41, 22), 3, "edge", anti_aliasing=False) for each in x])
    expected = transform.resize(slices, (depth, 41, 22), 0, "edge", anti_aliasing=False)
    options = {"mode": ("nearest", "cubic", "cubic"), "like": "skimage", "edge": "nearest", "antialias": False}
    expect(expected, pr.resize, x, (depth, 41, 22), tolerance=1e-11, **options)


def test_identify_knows_it(rng):
    x = noise(rng, (40, 50), "float64")
    best = pr.identify(x, transform.resize(x, (17, 19), 3))[0]
    assert (best.arguments["like"], best.arguments["mode"]) == ("skimage", "cubic") and best.difference < 1e-12


def test_a_mask_follows_without_the_blur(rng):
    labels = rng.integers(0, 3, (40, 50)).astype(np.float32)
    pipeline = pr.Pipeline([pr.Resize((13, 17), mode="cubic", like="skimage")])
    _, mask = pipeline(noise(rng, (40, 50, 3), "float32"), pr.Mask(labels))
    assert_same(mask, transform.resize(labels, (13, 17), 0, anti_aliasing=False))
