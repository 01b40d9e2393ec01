"""Resize a Zarr volume ten times the size of each worker's memory limit, and report the workers' peak memory."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import zarr
from distributed import Client, LocalCluster

import pyresize as pr
import pyresize.dask

from .memory import status_bytes

SIDE = 1024
CHUNKS = (32, 256, 256)


def write_volume(path: Path, depth: int) -> None:
    volume = zarr.create_array(path, shape=(depth, SIDE, SIDE), chunks=CHUNKS, dtype="float32", compressors=None)
    slab = np.random.default_rng(0).random((CHUNKS[0], SIDE, SIDE), np.float32)
    for start in range(0, depth, CHUNKS[0]):
        volume[start : start + CHUNKS[0]] = slab + start


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dask_memory", description=__doc__)
    parser.add_argument("--limit", type=int, default=500, metavar="MB", help="of each worker")
    limit = parser.parse_args().limit * 10**6
    depth = -(-10 * limit // (4 * SIDE * SIDE * CHUNKS[0])) * CHUNKS[0]
    options = {"mode": "cubic", "like": "onnx", "scale": (0.75, 0.75, 0.75)}
    with tempfile.TemporaryDirectory() as folder, dask.config.set({"temporary-directory": folder}):
        source, result = Path(folder, "source"), Path(folder, "result")
        write_volume(source, depth)
        with (
            LocalCluster(
                n_workers=2,
                threads_per_worker=1,
                memory_limit=limit,
                host="127.0.0.1",
                dashboard_address=None,
            ) as cluster,
            Client(cluster) as client,
        ):
            workers = set(client.run(status_bytes, "VmHWM"))
            start = time.perf_counter()
            pyresize.dask.resize(da.from_zarr(source), **options).to_zarr(result)
            seconds = time.perf_counter() - start
            peaks = client.run(status_bytes, "VmHWM")
        corner = pr.resize(zarr.open_array(source)[:80, :400, :400], **options)[:50, :290, :290]
        right = np.array_equal(zarr.open_array(result)[:50, :290, :290], corner)
    within = set(peaks) == workers and max(peaks.values()) < limit  # a worker past its limit is replaced
    print(f"{4 * depth * SIDE * SIDE / 1e9:.1f} GB in {seconds:.0f} s; a corner across chunks is right: {right}")
    print(f"peaks of {[peak // 10**6 for peak in peaks.values()]} MB against a limit of {limit // 10**6}: {within}")
    return not (right and within)


if __name__ == "__main__":
    sys.exit(main())
