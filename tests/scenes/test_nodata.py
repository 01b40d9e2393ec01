"""nodata= and masked arrays."""

import numpy as np
import pytest
import rasterio

import pyresize as pr

from ..support import (
    FLOAT32_SUMS,
    NUMBERS,
    assert_close,
    assert_same,
    cases,
    expect,
    noise,
    on_all_targets,
    pick,
    resized_lengths,
)
from .weights import blobs, summed, voted

LIKES = ("pillow", "torch", "tensorflow", "onnx", "scipy", "skimage", "itk")


def with_holes(rng, x, nodata):
    holes = (blobs(rng, x.shape, 4, coarseness=pick(rng, (1, 6))) == 0) | (x == nodata)
    return np.where(holes, np.array(nodata, x.dtype), x).astype(x.dtype), holes


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize(
    ("dtype", "nodata"), [("f4", np.nan), ("f4", -9999), ("f8", 0), ("u1", 0), ("u1", 100), ("u2", 65535)]
)
def test_area_is_gdals_average(dtype, nodata):
    for rng in cases(("gdal", dtype), 25):
        shape, size = resized_lengths(rng, 2, 90, 2)
        x, _ = with_holes(rng, noise(rng, shape, dtype), nodata)
        with rasterio.MemoryFile() as file, file.open("MEM", *shape[::-1], 1, dtype=x.dtype, nodata=nodata) as raster:
            raster.write(x, 1)
            expected = raster.read(1, out_shape=size, resampling=rasterio.enums.Resampling.average)
        result = on_all_targets(pr.resize, x, size, mode="area", nodata=nodata)
        if x.dtype.kind == "f":
            np.testing.assert_allclose(result, expected, rtol=0, atol=1e-6 if dtype == "f4" else 1e-12)
        elif shape[0] % size[0] == shape[1] % size[1] == 0:
            assert_same(result, expected)
        else:  # rounding noise decides GDAL's ties
            is_tie = np.abs(pr.resize(x, size, mode="area", nodata=nodata, dtype="f8") % 1 - 0.5) < 1e-3
            assert_same(result[~is_tie], expected[~is_tie])
            assert_close(result, expected, 2 if nodata == 100 else 1)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_random_cases_against_two_plain_resizes(dtype):
    for rng in cases(("nodata", dtype), 40):
        rank, like = pick(rng, (1, 2, 2, 3)), pick(rng, LIKES)
        shape, size = resized_lengths(rng, rank, {1: 300, 2: 80, 3: 14}[rank])
        modes = [pick(rng, ("linear", "area", "cubic", "lanczos")) for _ in size]
        modes = modes if rng.random() < 0.3 else modes[:1] * rank
        nodata = pick(rng, (np.nan, -9999.5, np.inf)) if dtype[0] == "f" else np.iinfo(dtype).max
        x, holes = with_holes(rng, rng.uniform(40, 80, shape + pick(rng, ((), (), (3,), (40,)))).astype(dtype), nodata)
        weight, least = summed(~holes, size, modes, like=like), 0.5 if {"cubic", "lanczos"} & set(modes) else 0
        options = {"axes": tuple(range(rank)), "mode": modes, "like": like, "nodata": nodata, "clip": False}
        result = on_all_targets(pr.resize, x, size, **options)
        missing = np.isnan(result) if nodata != nodata else result == np.array(nodata, dtype)
        valid = weight > least + 0.01  # some libraries' weights are float32 for float32
        assert not missing[valid].any() and missing[(weight < least - 0.01) | (weight == 0)].all(), options
        expected = summed(np.where(holes, 0, x), size, modes, like=like)[valid] / weight[valid]
        tolerance = {"float16": 0.1, "float32": 0.05, "float64": 1e-9}.get(dtype, 0.55)
        assert_close(
            result[valid],
            expected.clip(0 if dtype[0] == "u" else None, 126 if dtype == "int8" else None),
            tolerance,
            str(options),
        )


def test_a_few_holes_do_not_spread(rng):
    x = np.where(rng.random((400, 400)) < 0.01, np.nan, 1).astype(np.float32)
    for mode in ("area", "linear", "cubic"):
        assert_close(pr.resize(x, scale=0.1, mode=mode, nodata=np.nan), np.ones((40, 40)), 1e-6)


def test_without_holes_it_is_the_plain_resize(rng):
    x = noise(rng, (50, 70, 3), "float32")
    for like in (*LIKES, "opencv"):
        for mode in ("linear", "cubic", "area", "nearest"):
            plain = pr.resize(x, (21, 33), mode=mode, like=like)
            assert_close(pr.resize(x, (21, 33), mode=mode, like=like, nodata=-7), plain, FLOAT32_SUMS, f"{like} {mode}")


@pytest.mark.parametrize(
    ("values", "dtype", "nodata", "expected"),
    [
        ([99, 101], "u1", 100, 101),
        ([-1, 1], "i2", 0, 1),
        ([-6, -4], "i4", -5, -4),
        ([-6, -5], "i1", -7, -6),
        ([-1, 1], "f4", 0, 2.0**-149),
        ([1, 3], "f2", 2, 2 + 2.0**-9),
        ([1, 3], "f8", 2, 2 + 2.0**-51),
    ],
)
def test_a_valid_result_never_becomes_nodata(values, dtype, nodata, expected):
    expect(np.array([expected], dtype), pr.resize, np.array(values, dtype), 1, mode="area", nodata=nodata)


def test_neither_overshoot_nor_conversion_makes_nodata():
    step = np.repeat(np.array([1, 254], np.uint8), 8)
    assert pr.resize(step, 50, mode="lanczos", nodata=0).min() == 1
    assert pr.resize(step, 50, mode="lanczos", nodata=255).max() == 254
    x = np.array([0.2, 0, -3, 7], np.float32)
    for mode in ("nearest", "linear"):
        assert pr.resize(x, 4, mode=mode, nodata=0, dtype="u1").tolist() == [1, 0, 1, 7]


def test_the_clip_is_to_the_valid_range():
    x = np.repeat(np.array([5, 9, -1], np.float32), 30)
    result = pr.resize(x, 200, mode="cubic", like="skimage", nodata=-1)
    assert (result[result != -1].min(), result.max(), result[-1]) == (5, 9, -1)


def test_geometry_from_a_shape_does_not_take_the_raster_for_bytes():
    assert pr.Pipeline([pr.Resize((9, 8), nodata=np.nan)]).geometry((20, 20, 3)).size == (9, 8)


def test_a_long_axis_goes_in_pieces(rng):
    x, holes = with_holes(rng, noise(rng, (600_000,), "float32"), np.nan)
    with np.errstate(invalid="ignore"):
        expected = np.where(holes, 0, x).reshape(-1, 3).sum(1) / (~holes).reshape(-1, 3).sum(1)
    np.testing.assert_allclose(pr.resize(x, 200_000, mode="area", nodata=np.nan), expected, atol=1e-6)


@pytest.mark.parametrize("dtype", [*NUMBERS, ">i2"])
@pytest.mark.parametrize("mode", ["area", "cubic", "nearest"])
def test_a_masked_array_gives_what_nodata_does(rng, dtype, mode):
    x, holes = with_holes(rng, rng.uniform(40, 80, (40, 50)).astype(dtype), 1)
    masked = np.ma.masked_array(np.where(holes, 60, x).astype(dtype), holes, fill_value=1)
    result, expected = pr.resize(masked, (17, 23), mode=mode), pr.resize(x, (17, 23), mode=mode, nodata=1)
    assert_same(result.filled(), expected)
    assert_same(result.mask, expected == 1)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u4", "i8", "u8"])
def test_masked_labels_have_no_vote(rng, dtype):
    labels, holes = blobs(rng, (40, 50), 2), blobs(rng, (40, 50), 2) == 0
    result = pr.resize(np.ma.masked_array(labels.astype(dtype), holes), (17, 23), mode="label")
    expected = voted(np.where(holes, 9, labels).astype("u1"), (17, 23), nodata=9)
    assert result.dtype == dtype
    assert_same(result.astype("u1").filled(9), expected)


def test_a_mask_and_nodata_both_count():
    x = np.ma.masked_array([1.0, 50, -1, 3, -1, -1, -1, 50], [0, 1, 0, 0, 0, 0, 0, 1])
    out = np.ma.masked_all(2)
    assert pr.resize(x, 2, mode="area", nodata=-1, out=out) is out and out.tolist() == [2, None]
    with pytest.raises(TypeError, match="out must be one too"):
        pr.resize(x, 2, out=np.empty(2))
    with pytest.raises(TypeError, match="mask would be lost"):
        pr.pad(x, 1)
    with pytest.raises(ValueError, match="has the label"):
        pr.resize(np.ma.masked_array([2**63 - 1, 0]), 1, mode="label")


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u1", {"nodata": np.nan}),
        ("u1", {"nodata": -1}),
        ("u1", {"nodata": 256, "mode": "nearest"}),
        ("i2", {"nodata": 0.5, "mode": "label"}),
        ("f4", {"nodata": np.nan, "dtype": "u1"}),
        ("f4", {"nodata": (1, 2)}),
        ("f4", {"nodata": "nan"}),
        ("u1", {"nodata": 0, "alpha": True}),
    ],
)
def test_a_bad_nodata_is_refused(dtype, options):
    with pytest.raises((ValueError, TypeError), match=r"resize: .*nodata"):
        pr.resize(np.zeros((8, 8, 4), dtype), (4, 4), **options)
