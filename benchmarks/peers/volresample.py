"""volresample, which takes volumes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import volresample

from ..jobs import Array, Job, Resize
from ..timing import Entry

volresample.set_num_threads(1)

_MODES: dict[str, Any] = {
    "nearest": "nearest",
    "linear": "linear",
    "spline": "cubic",
    "adaptive mean": "area",
}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is not Resize or len(job.size) != 3 or job.filter not in _MODES:
        return
    dtypes = ("uint8", "int16", "float32") if job.filter == "nearest" else ("float32",)
    if job.dtype in dtypes and job.same_window(antialiased=False):
        volumes, mode, corners = np.ascontiguousarray(job.planar(x)), _MODES[job.filter], job.like == "scipy"
        depth, height, width = job.size
        yield Entry(
            "volresample",
            lambda: volresample.resample(volumes, (depth, height, width), mode, corners),
            job.from_planar,
            same_layout=job.is_laid_out(interleaved=False),
        )
