"""Adapters to the other libraries.

Each module has `entries(job, x)`, which yields the library's ways to do the job, or nothing where it cannot
do the same work: the same filter over the same window, though not always the same bytes. Inputs are put in
the library's own type beforehand, and keep the job's layout unless the entry says otherwise.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from ..jobs import Array, Job, Recipe, Warp
from ..timing import Entry
from . import warps

MODULES = {
    "Pillow": "pillow",
    "Pillow-SIMD": "pillow_simd",
    "fast_image_resize": "fast_image_resize",
    "OpenCV": "opencv",
    "kornia-rs": "kornia",
    "torch": "torch",
    "ONNX Runtime": "onnxruntime",
    "TensorFlow": "tensorflow",
    "volresample": "volresample",
    "NumPy": "numpy",
    "SciPy": "scipy",
    "scikit-image": "skimage",
    "SimpleITK": "simpleitk",
    "rasterio": "rasterio",
    "tinybrain": "tinybrain",
    "MONAI": "monai",
}


@cache
def _load(name: str) -> ModuleType | None:
    try:
        return import_module(f"{__name__}.{MODULES[name]}")
    except ImportError:
        return None


def missing() -> list[str]:
    return [name for name in MODULES if _load(name) is None]


def entries_of(name: str, job: Job, x: Array) -> list[Entry]:
    module = _load(name)
    if module is None:
        return []
    if isinstance(job, Warp):
        return warps.entries(name, job, x)
    entries = list(module.entries(job, x))
    if isinstance(job, Recipe):
        entries += _chained(name, job, x)
    return entries


def _chained(name: str, job: Recipe, x: Array) -> Iterator[Entry]:
    """The library's resize, then the crop, then each library that can normalize."""
    for resize in entries_of(name, job.resize, x):
        for finisher in ("torch", "OpenCV"):
            if module := _load(finisher):
                label = resize.name if finisher == name else f"{resize.name} + {finisher}"
                yield _chain(label, job, resize, module)


def _chain(label: str, job: Recipe, resize: Entry, finisher: ModuleType) -> Entry:
    crop, normalize = job.crop, finisher.normalizer(job.normalize)
    cropped = resize.cropped_array or (lambda resized, crop: resize.array(resized)[crop])
    return Entry(label, lambda: normalize(cropped(resize.run(), crop)), same_layout=resize.same_layout)
