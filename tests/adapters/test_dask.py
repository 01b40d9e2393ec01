import random

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster

import pyresize as pr
import pyresize.dask
from pyresize.ops.conventions import MODES_OF

from ..support import noise


def uneven_chunks(rng, size):
    cuts = sorted({0, size, *(rng.randint(0, size) for _ in range(rng.randint(0, 3)))})
    return tuple(np.diff(cuts).tolist())


def draw(seed):
    rng = random.Random(seed)
    layout = rng.choice(["W", "HW", "HWC", "HWC", "CHW", "DHW"])
    shape = [rng.choice([2, 3, 5]) if letter == "C" else rng.randint(3, 40) for letter in layout]
    like = rng.choice(list(MODES_OF))
    spatial = [size for size, letter in zip(shape, layout, strict=True) if letter != "C"]
    options = {"like": like, "mode": rng.choice(MODES_OF[like]), "layout": layout}
    if rng.random() < 0.3:
        options["scale"] = rng.choice([0.5, 1 / 3, 0.7, 2, 2.5])
    else:
        options["size"] = [rng.choice([size, rng.randint(1, 60), rng.randint(1, 60)]) for size in spatial]
    extra = rng.random()
    if extra < 0.15:
        box = [(rng.uniform(-5, size + 5), rng.uniform(-5, size + 5)) for size in spatial]
        options |= {"coordinates": "tf_crop_and_resize", "box": box, "fill": 7}
    elif extra < 0.3:
        options |= {"antialias": True, "alpha": "C" in layout}
    dtype = rng.choice(["uint8", "uint8", "int16", "uint16", "float32", "float64"])
    return rng, noise(np.random.default_rng(seed), shape, dtype), options


def test_any_chunking_has_the_bytes_of_the_whole():
    for seed in range(500):
        rng, x, options = draw(seed)
        whole = pr.resize(x, **options)
        chunked = da.from_array(x, [uneven_chunks(rng, size) for size in x.shape])
        chunks = tuple(uneven_chunks(rng, size) for size in whole.shape) if seed % 3 else None
        result = pyresize.dask.resize(chunked, chunks=chunks, **options).compute(scheduler="sync")
        assert (result.shape, result.dtype, result.tobytes()) == (
            whole.shape,
            whole.dtype,
            whole.tobytes(),
        ), seed


def test_an_output_chunk_reads_only_the_chunks_that_its_taps_reach():
    read = []

    def load(block_id=None):
        read.append(block_id)
        return np.zeros((10, 10), np.float32)

    x = da.map_blocks(load, chunks=((10,) * 10,) * 2, meta=np.empty((0, 0), np.float32))
    result = pyresize.dask.resize(x, (50, 50), like="torch", chunks=(5, 10))
    result.blocks[3, 2].compute(scheduler="sync")
    assert sorted(read) == [(3, 4), (3, 5)]


def test_bad_calls_fail_before_anything_is_computed():
    x = da.zeros((8, 8), chunks=4)
    with pytest.raises(ValueError, match="mode"):
        pyresize.dask.resize(x, (4, 4), mode="cubicc")
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        pyresize.dask.resize(x[x[:, 0] > 0], (4, 4))
    with pytest.raises(TypeError, match="Dask array"):
        pyresize.dask.resize(np.zeros((8, 8)), (4, 4))


def test_from_zarr_to_zarr_on_a_cluster(tmp_path, rng):
    volume = noise(rng, (40, 70, 50), "int16")
    zarr.create_array(tmp_path / "source", data=volume, chunks=(16, 32, 32))
    options = {"scale": (1.5, 0.6, 0.8), "mode": "cubic", "like": "scipy"}
    with (
        dask.config.set({"temporary-directory": str(tmp_path)}),
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        pyresize.dask.resize(da.from_zarr(tmp_path / "source"), **options).to_zarr(tmp_path / "result")
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "result")[...], pr.resize(volume, **options))
