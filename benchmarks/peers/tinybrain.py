"""tinybrain, which halves labels, and means without zeros, once or more."""

from __future__ import annotations

from collections.abc import Iterator

import tinybrain

from ..jobs import Array, Job
from ..scenes import Labels, NoData, whole_step
from ..timing import Entry


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if not isinstance(job, Labels | NoData) or job.layout not in ("HW", "DHW") or whole_step(job) not in (2, 4, 8):
        return
    volume = x.T if x.ndim == 3 else x.T[..., None]  # it is fast in Fortran's order
    factor, levels = (2, 2, x.ndim - 1), whole_step(job).bit_length() - 1
    if isinstance(job, Labels):
        yield Entry("tinybrain", lambda: tinybrain.downsample_segmentation(volume, factor, num_mips=levels))
    elif job.nodata == 0:
        yield Entry("tinybrain", lambda: tinybrain.downsample_with_averaging(volume, factor, levels, sparse=True))
