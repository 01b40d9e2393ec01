"""NumPy, as its users write these jobs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..jobs import Array, Job, Normalize, Pad, Patches, Resize
from ..timing import Entry


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if type(job) is Resize and job.filter == "nearest":
        yield Entry("NumPy", lambda: _nearest(job, x))
    elif isinstance(job, Pad):
        widths = job.widths_of_all_axes
        yield Entry("NumPy", lambda: np.pad(x, widths, job.mode))  # type: ignore[call-overload]
    elif type(job) is Patches:
        yield _patches(job, x)
    elif isinstance(job, Normalize):
        yield _normalize(job, x)


def _nearest(job: Resize, x: Array) -> Array:
    """ONNX's default: half-pixel coordinates, with ties going down."""
    for letter, n, m in zip(job.spatial_letters, job.spatial, job.size, strict=True):
        x = x.take((np.arange(1, 2 * m, 2) * n - 1) // (2 * m), job.layout.index(letter))
    return x


def _patches(job: Patches, x: Array) -> Entry:
    kernel, stride, shape = (job.kernel, job.kernel), job.stride, job.patches_shape
    widths = [dict(zip("HW", job.widths, strict=True)).get(letter, (0, 0)) for letter in job.layout]
    axes = job.layout.index("H"), job.layout.index("W")
    steps = tuple(slice(None, None, stride if letter in "HW" else 1) for letter in job.layout)
    order = (0, 1, 2, 4, 5, 3) if job.order == "hwc" else (0, 1, 4, 5, 2, 3)

    def run() -> Array:
        padded = x if job.padding == "valid" else np.pad(x, widths)
        return sliding_window_view(padded, kernel, axes)[steps].transpose(order).copy().reshape(shape)

    return Entry("NumPy", run)


def _normalize(job: Normalize, x: Array) -> Entry:
    moved = x.transpose([job.layout.index(letter) for letter in job.to])
    shape = [-1 if letter == "C" else 1 for letter in job.to]
    mean, std = (np.array(values, np.float32).reshape(shape) for values in (job.mean, job.std))
    max_value = job.max_value

    def run() -> Array:
        floats = moved.astype(np.float32, order="C")
        floats /= max_value
        floats -= mean
        floats /= std
        return floats.astype(job.result_dtype, copy=False)

    return Entry("NumPy", run)
