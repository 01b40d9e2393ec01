"""OpenCV."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

from ..jobs import Array, Job, Normalize, Pad, Recipe, Resize, Shape, as_image
from ..scenes import NoData
from ..timing import Entry

cv2.setNumThreads(1)

_FILTERS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "lanczos4": cv2.INTER_LANCZOS4,
}
_OWN_MODES = {"nearest-exact": cv2.INTER_NEAREST_EXACT, "linear-exact": cv2.INTER_LINEAR_EXACT}
_BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "edge": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT,
    "wrap": cv2.BORDER_WRAP,
}
_FILTERED_DTYPES = ("uint8", "uint16", "int16", "float32", "float64")
_MAX_CHANNELS = 128


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if len(job.spatial) > 2:
        return
    if type(job) is Resize:
        yield from _resize(job, x)
    elif isinstance(job, NoData):
        planes = job.images(x, [1])
        yield Entry(
            "OpenCV", lambda: [_valid_means(job, plane) for plane in planes], same_layout=job.is_laid_out(False)
        )
    elif isinstance(job, Pad):
        (top, bottom), (left, right) = ((0, 0), *job.widths)[-2:]
        yield from by_image(job, x, job.size, cv2.copyMakeBorder, (top, bottom, left, right, _BORDERS[job.mode]))
    elif isinstance(job, Normalize) and (job.layout, job.to, job.result_dtype) == ("HWC", "CHW", "float32"):
        if job.channels <= 4:
            normalize = normalizer(job)
            yield Entry("OpenCV", lambda: normalize(x))
    elif isinstance(job, Recipe) and job.like == "opencv":
        blob = normalizer(job.normalize)
        yield Entry("OpenCV blob", lambda: blob(x))


def normalizer(job: Normalize) -> Callable[[Array], Array]:
    """`blobFromImageWithParams`, which also resizes an image that is not yet of the job's size."""
    parameters = cv2.dnn.Image2BlobParams()
    parameters.size = job.spatial[::-1]
    parameters.mean = [mean * job.max_value for mean in job.mean]
    parameters.scalefactor = [1 / (std * job.max_value) for std in job.std]
    return lambda image: cv2.dnn.blobFromImageWithParams(image, parameters)[0]


def _valid_means(job: NoData, plane: Array) -> Array:
    valid = plane == plane if np.isnan(job.nodata) else plane != job.nodata
    values = plane if job.nodata == 0 else cv2.copyTo(plane, valid.view(np.uint8))
    sums, weights = (
        cv2.resize(each.astype(np.float32, copy=False), job.size[::-1], interpolation=cv2.INTER_AREA)
        for each in (values, valid)
    )
    return cv2.divide(sums, weights)


def _resize(job: Resize, x: Array) -> Iterator[Entry]:
    if job.filter not in _FILTERS or not job.same_window(antialiased=False):
        return
    if job.filter != "nearest" and job.dtype not in _FILTERED_DTYPES:
        return
    flag = _OWN_MODES.get(job.mode, _FILTERS[job.filter]) if job.like == "opencv" else _FILTERS[job.filter]
    max_channels = 4 if job.filter == "area" else _MAX_CHANNELS
    size = as_image(job.size)[::-1]
    yield from by_image(job, x, job.size, cv2.resize, (size,), max_channels, interpolation=flag)


def by_image(
    job: Job,
    x: Array,
    size: Shape,
    function: Callable[..., Array],
    arguments: tuple[Any, ...],
    max_channels: int = _MAX_CHANNELS,
    **options: int,
) -> Iterator[Entry]:
    """The function on interleaved images, or on single planes."""
    images = job.images(x, range(1, max_channels + 1))
    shape = (len(images), *as_image(size), images[0].shape[2])

    def run_one() -> Any:
        return [function(images[0], *arguments, **options)]

    def run_many() -> Any:
        results = np.empty(shape, x.dtype)
        for image, result in zip(images, results, strict=True):
            function(image, *arguments, dst=result, **options)
        return results

    run = run_one if len(images) == 1 else run_many
    yield Entry(
        "OpenCV",
        run,
        lambda results: job.from_images(results, size),
        faithful_run=lambda: _without_ipp(run),
        same_layout=job.is_laid_out(interleaved=shape[-1] > 1),
    )


def _without_ipp(run: Callable[[], Any]) -> Any:
    used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        return run()
    finally:
        cv2.ipp.setUseIPP(used)
