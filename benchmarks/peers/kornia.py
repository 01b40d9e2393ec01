"""kornia-rs, which takes uint8 RGB images."""

from __future__ import annotations

from collections.abc import Iterator

from kornia_rs import imgproc, pipeline

from ..jobs import Array, Job, Normalize, Recipe, Resize, as_image
from ..timing import Entry

_FILTERS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "lanczos3": "lanczos"}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if job.dtype != "uint8" or job.channels != 3 or not job.channels_last or len(job.spatial) > 2:
        return
    if type(job) is Resize:
        yield from _resize(job, x)
    elif isinstance(job, Normalize) and job.layout == "HWC" and job.result_dtype == "float32":
        yield _normalize(job, x)
    elif isinstance(job, Recipe) and job.like == "opencv":
        yield _normalize(job.normalize, x)


def _resize(job: Resize, x: Array) -> Iterator[Entry]:
    antialias = job.antialiased and job.filter != "linear"  # Its bilinear never antialiases.
    if job.filter in _FILTERS and job.same_window(antialias):
        height, width = as_image(job.size)
        images, arguments = job.images(x, [3]), ((height, width), _FILTERS[job.filter], antialias)
        yield Entry(
            "kornia-rs",
            lambda: [imgproc.resize(image, *arguments) for image in images],
            lambda resized: job.from_images(resized, job.size),
        )


def _normalize(job: Normalize, x: Array) -> Entry:
    size, mean, std = (job.length("H"), job.length("W")), job.mean, job.std
    if job.to == "HWC":
        return Entry("kornia-rs", lambda: imgproc.normalize_mean_std(x, mean, std))
    return Entry("kornia-rs", lambda: pipeline.resize_normalize_to_tensor(x, size, mean, std))
