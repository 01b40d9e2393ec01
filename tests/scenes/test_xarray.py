"""pyresize.xarray.resize."""

import dask
import numpy as np
import pytest
import xarray as xr

import pyresize as pr

from ..support import assert_close, assert_same, noise


@pytest.fixture
def raster(rng):
    y, x = 50 - 0.5 * np.arange(40), 10 + 2 * np.arange(60)
    coords = {"band": ["r", "g"], "y": ("y", y, {"units": "m"}), "x": x, "crs": 4326}
    coords["slant"] = (("x", "y"), x[:, None] + 3 * y)
    return xr.DataArray(noise(rng, (2, 40, 60), "float32"), coords, ("band", "y", "x"), "height", {"units": "K"})


def test_values_names_and_attributes(raster):
    raster[0, 3:9] = np.nan
    result = pr.xarray.resize(raster, {"x": 15, "y": 10}, mode="area", nodata=np.nan)
    xr.testing.assert_allclose(result, raster.coarsen(y=4, x=4).mean())
    assert (result.name, result.attrs, result.y.attrs) == ("height", {"units": "K"}, {"units": "m"})


@pytest.mark.parametrize(
    "options",
    [
        {"size": {"y": 17, "x": 23}, "like": "opencv"},
        {"size": {"y": 17, "x": 90}, "like": "scipy"},
        {"scale": {"y": 0.31, "x": 0.77}, "like": "torch"},
        {"spacing": {"y": (0.5, 0.9), "x": (2, 3.3)}, "like": "itk"},
        {"size": {"y": 90, "x": 90}, "box": {"y": (3, 20.5), "x": (10, 50)}},
    ],
)
def test_coordinates_are_where_the_samples_were_taken(raster, options):
    result = pr.xarray.resize(raster.slant, **options)
    assert_close(result.values, result.slant.values, 1e-4)
    assert_close(result.values, (result.x + 3 * result.y).values, 1e-4)


def test_times_and_words():
    times = np.datetime64("2020-01-01", "s") + np.arange(4) * np.timedelta64(1, "D")
    series = xr.DataArray(np.arange(4.0), {"t": times, "word": ("t", list("abcd"))}, ["t"])
    result = pr.xarray.resize(series, {"t": 8})
    assert (result.t.values == times[0] + np.arange(-6, 84, 12) * np.timedelta64(1, "h")).all()
    assert "".join(result.word.values) == "aabbccdd"


def test_it_is_lazy_on_dask(raster):
    options = {"size": {"y": 17, "x": 23}, "mode": {"x": "cubic", "y": "area"}, "nodata": np.nan}
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it computed")):
        result = pr.xarray.resize(raster.chunk(y=16, x=25), **options)
    assert result.chunks
    xr.testing.assert_identical(result.compute(), pr.xarray.resize(raster, **options))
    assert_same(result.values, pr.resize(raster.values, (17, 23), mode=("area", "cubic"), nodata=np.nan, layout="CHW"))


def test_each_variable_of_a_dataset_along_the_dimensions_that_it_has(raster):
    dataset = xr.Dataset({"all": raster, "profile": raster.mean(["band", "x"]), "note": "text"}, attrs={"a": 1})
    result = pr.xarray.resize(dataset, {"y": 10, "x": 15}, mode="area")
    xr.testing.assert_allclose(result, dataset.coarsen(y=4, x=4).mean())
    assert result.attrs == {"a": 1}


@pytest.mark.parametrize(
    "options",
    [{"size": (3, 4)}, {"size": {"z": 3}}, {}, {"size": {"y": 3}, "axes": 1}, {"size": {"y": 3}, "mode": ["area"]}],
)
def test_bad_arguments_are_refused(raster, options):
    with pytest.raises((TypeError, ValueError), match="resize: "):
        pr.xarray.resize(raster, **options)
