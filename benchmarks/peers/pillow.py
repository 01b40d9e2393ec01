"""Pillow."""

from __future__ import annotations

from collections.abc import Iterator

from PIL import Image, _imaging

from ..jobs import Array, Job
from ..scenes import Reducing
from ..timing import Entry
from .pillow_core import FILTERS, resize_entries

_FILTERS = FILTERS | {kind.name.lower(): kind.value for kind in Image.Resampling if "MKS" in kind.name}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if isinstance(job, Reducing):
        image = Image.fromarray(x)
        yield Entry("Pillow", lambda: image.resize(job.size[::-1], reducing_gap=job.gap))
    yield from resize_entries("Pillow", _imaging, _FILTERS, job, x)
