"""Compares our result with that of the library that defines it, before anything is timed."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from . import peers
from .jobs import Array, Fold, Gradient, Job, Recipe, Resize, Scene, Warp
from .scenes import Labels, Logits, Reducing

_LIBRARIES = {
    "pillow": "Pillow",
    "opencv": "OpenCV",
    "torch": "torch",
    "tensorflow": "TensorFlow",
    "onnx": "ONNX Runtime",
    "scipy": "SciPy",
    "skimage": "scikit-image",
    "itk": "SimpleITK",
}


class WrongResult(Exception):
    pass


def check(job: Job, x: Array, result: Array) -> str | None:
    """Raise WrongResult, or return the library that agrees: None if it is not installed."""
    library = _library(job)
    if isinstance(job, Labels | Logits):
        if (shortfall := job.shortfall(x, result)) > 1e-6:  # some libraries' weights are float32
            raise WrongResult(f"falls short of {library} by {shortfall:.3g}")
        return library
    found = _expected(library, job, x)
    if found is None:
        return None
    expected, same_dtype = found
    if result.shape != expected.shape:
        raise WrongResult(f"shape {result.shape}, but {library} gives {expected.shape}")
    if type(job) is Resize and job.like == "itk":  # it leaves blank what lies half a sample past the end
        inside = tuple(slice(math.ceil((n - 0.5) * m / n - 1e-6)) for n, m in zip(job.shape, result.shape, strict=True))
        result, expected = result[inside], expected[inside]
    if isinstance(job, Scene) and result.dtype.kind == "f":  # NaN may stand for no-data
        result, expected = np.nan_to_num(result, nan=-1), np.nan_to_num(expected, nan=-1)
    if not np.array_equal(result, expected):
        if result.dtype.kind != "f":
            expected = expected.clip(np.iinfo(result.dtype).min, np.iinfo(result.dtype).max)
        difference = np.abs(np.subtract(result, expected, dtype=np.float64)).max()
        allowed = _tolerance(job, float(np.abs(expected).max()), same_dtype)
        if not difference <= allowed:
            raise WrongResult(f"differs from {library} by {difference:.3g}, with {allowed:.3g} allowed")
    return library


def _library(job: Job) -> str:
    if isinstance(job, Scene):
        return job.library
    if isinstance(job, Gradient | Fold):
        return "torch"
    if isinstance(job, Resize) and (job.like, job.filter) == ("onnx", "nearest"):
        return "NumPy"  # The runtime decides ties in float32, the specification exactly.
    return _LIBRARIES[job.like] if isinstance(job, Resize | Recipe | Warp) else "NumPy"


def _expected(library: str, job: Job, x: Array) -> tuple[Array, bool] | None:
    """The library's result, and whether it worked in the job's dtype rather than on a float32 copy."""
    if isinstance(job, Recipe):
        resized = _expected(library, job.resize, x)
        return None if resized is None else _expected("NumPy", job.normalize, resized[0][job.crop])
    # ONNX Runtime truncates integers, and torch rounds its weights to float16.
    distrusted = library == "ONNX Runtime" or (library != "NumPy" and job.dtype == "float16")
    if not distrusted and (entries := peers.entries_of(library, job, x)):
        return entries[0].result(), not entries[0].name.endswith("via float32")
    entries = peers.entries_of(library, replace(job, dtype="float32"), x.astype(np.float32))
    return (entries[0].result(), False) if entries else None


def _tolerance(job: Job, largest: float, same_dtype: bool) -> float:
    if isinstance(job, Warp):  # docs/warps.md says where the bytes are promised
        is_exact = job.mode != "cubic" or (job.dtype != "float32" and job.like != "scipy")
        if job.like == "torch" and not job.by_map:  # Its grid is a BLAS product, a few float32 steps from ours.
            return largest * max(job.spatial) * 2**-20
        return 0 if is_exact else largest * 1e-5 + (job.dtype != "float32")
    if isinstance(job, Scene) and not isinstance(job, Reducing):
        return 1e-5 if np.dtype(job.dtype).kind == "f" else 1
    resamples = isinstance(job, Resize) and (job.filter != "nearest" or job.like == "skimage")
    if not (resamples or isinstance(job, Gradient | Fold)):
        return 0
    if isinstance(job, Resize) and job.dtype == "uint8" and same_dtype and _promises_bytes(job):
        return 0
    relative = 1e-4  # Float32 sums, of up to some thousands of terms, in another order.
    if isinstance(job, Resize) and (job.like == "onnx" or not same_dtype):
        relative += max(job.spatial) * 2**-21  # The reference holds its coordinates in float32.
    rounding = largest * 2**-10 if job.dtype == "float16" else np.dtype(job.dtype).kind != "f"
    return largest * relative + rounding


def _promises_bytes(job: Resize) -> bool:
    if job.like == "torch":
        return len(job.size) == 2 and job.mode != "area"
    return job.like == "pillow" or (job.like == "opencv" and job.mode != "cubic")
