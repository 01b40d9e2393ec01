"""SimpleITK's Resample."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import SimpleITK as sitk

from ..jobs import Array, Job, Resize
from ..scenes import Labels
from ..timing import Entry

sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)

_FILTERS = {"nearest": sitk.sitkNearestNeighbor, "linear": sitk.sitkLinear, "spline": sitk.sitkBSpline}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if job.layout not in ("HW", "DHW") or job.dtype == "float16":
        return
    if isinstance(job, Labels):
        yield _resample(x, job.size, sitk.sitkLabelLinear)
    elif type(job) is Resize and job.like == "itk":
        yield _resample(x, job.size, _FILTERS[job.filter])


def _resample(x: Array, size: tuple[int, ...], interpolator: int) -> Entry:
    image, spacing = sitk.GetImageFromArray(np.ascontiguousarray(x)), np.divide(x.shape, size)[::-1].tolist()
    origin = [1e-9] * x.ndim  # so that rounding noise does not decide nearest's ties
    arguments = (size[::-1], sitk.Transform(), interpolator, origin, spacing)
    return Entry("SimpleITK", lambda: sitk.Resample(image, *arguments), sitk.GetArrayFromImage)
