"""GDAL through rasterio, reading a raster that is in memory at another size."""

from __future__ import annotations

import warnings
from collections.abc import Iterator

import rasterio
from rasterio.enums import Resampling

from ..jobs import Array, Job
from ..scenes import Labels, NoData
from ..timing import Entry

warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if not isinstance(job, NoData | Labels) or job.layout not in ("HW", "CHW"):
        return
    if isinstance(job, Labels) and job.size[0] > job.spatial[0]:  # its vote is only for shrinking
        return
    nodata, resampling = (job.nodata, Resampling.average) if isinstance(job, NoData) else (None, Resampling.mode)
    raster = rasterio.open("raster", "w+", "MEM", *job.spatial[::-1], job.channels, dtype=job.dtype, nodata=nodata)
    raster.write(job.planar(x)[0])
    shape = (job.channels, *job.size)
    yield Entry(
        "rasterio", lambda: raster.read(out_shape=shape, resampling=resampling), lambda y: job.from_planar(y[None])
    )
