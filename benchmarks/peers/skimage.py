"""skimage.transform.resize."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from skimage import transform

from ..jobs import Array, Job, Resize
from ..timing import Entry

_ORDERS = {"nearest": 0, "linear": 1, "spline": 3}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    # Far behind the others wherever they can do the job, so it only runs on its own convention.
    if type(job) is Resize and job.like == "skimage":
        shape, order = job.with_spatial(job.size), _ORDERS[job.filter]
        yield Entry("scikit-image", lambda: transform.resize(x, shape, order, preserve_range=True), np.asarray)
