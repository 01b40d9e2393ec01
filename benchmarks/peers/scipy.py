"""scipy.ndimage.zoom."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ..jobs import Array, Job, Resize
from ..timing import Entry

_ORDERS = {"nearest": 0, "linear": 1, "spline": 3}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    # Far behind the others wherever they can do the job, so it only runs on its own convention.
    if type(job) is not Resize or job.like != "scipy" or job.dtype == "float16":
        return
    planar = job.planar(x)
    zoom = [m / n for n, m in zip(job.spatial, job.size, strict=True)]

    def run() -> Array:
        result = np.empty((*planar.shape[:2], *job.size), x.dtype)
        for index in np.ndindex(planar.shape[:2]):
            ndimage.zoom(planar[index], zoom, result[index], _ORDERS[job.filter], mode="mirror")
        return result

    yield Entry("SciPy", run, job.from_planar)
