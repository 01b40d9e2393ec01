"""The libraries' warps.

OpenCV and torch race on each other's jobs. Pillow and SciPy, which work in float64 and have hard edges, do other work,
and each meets only the jobs that are like it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..jobs import Array, Warp
from ..timing import Entry

_MODES = ("nearest", "linear", "cubic")


def _opencv(job: Warp, x: Array) -> Iterator[Entry]:
    import cv2

    from .opencv import by_image

    if len(job.size) > 2 or job.like not in ("opencv", "torch") or (job.by_map and job.like != "opencv"):
        return
    flag = (cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC)[_MODES.index(job.mode)]
    if job.by_map:
        yield from by_image(job, x, job.size, cv2.remap, (job.map_for("opencv"), None, flag), 4)
    else:
        yield from by_image(job, x, job.size, cv2.warpAffine, (job.matrix_for("opencv"), job.size[::-1]), 4, flags=flag)


def _torch(job: Warp, x: Array) -> Iterator[Entry]:
    import torch
    from torch.nn import functional

    if job.like not in ("opencv", "torch") or job.dtype != "float32":
        return
    tensor, mode = torch.from_numpy(job.planar(x)), job.mode if job.mode == "nearest" else f"bi{job.mode}"
    theta = torch.from_numpy(job.matrix_for("torch")).float().expand(len(tensor), -1, -1)
    given = torch.from_numpy(job.map_for("torch")).reshape(len(tensor), *job.size, -1) if job.by_map else None

    def run() -> Any:
        grid = functional.affine_grid(theta, [*tensor.shape[:2], *job.size], False) if given is None else given
        return functional.grid_sample(tensor, grid, mode, "zeros", False)

    yield Entry("torch", run, lambda result: job.from_planar(result.numpy()))


def _volresample(job: Warp, x: Array) -> Iterator[Entry]:
    import volresample

    if job.like == "torch" and job.by_map and len(job.size) == 3 and job.dtype == "float32":
        volumes, mode = np.ascontiguousarray(job.planar(x)), job.mode
        grid = job.map_for("torch").reshape(len(volumes), *job.size, 3)
        sample: Callable[..., Array] = volresample.grid_sample
        same_layout = job.is_laid_out(interleaved=False)
        yield Entry("volresample", lambda: sample(volumes, grid, mode), job.from_planar, same_layout=same_layout)


def _pillow(job: Warp, x: Array) -> Iterator[Entry]:
    from PIL import Image

    if job.like == "pillow":
        image, numbers = Image.fromarray(x), job.matrix_for("pillow").ravel().tolist()
        method, resample = Image.Transform.AFFINE, Image.Resampling((0, 2, 3)[_MODES.index(job.mode)])
        yield Entry("Pillow", lambda: image.transform((job.size[1], job.size[0]), method, numbers, resample))


def _scipy(job: Warp, x: Array) -> Iterator[Entry]:
    from scipy import ndimage

    if job.like == "scipy":
        order, matrix = (0, 1, 3)[_MODES.index(job.mode)], job.matrix_for("scipy")
        points = job.map_for("scipy") if job.by_map else None
        yield Entry(
            "SciPy",
            (lambda: ndimage.map_coordinates(x, points, order=order))
            if job.by_map
            else (lambda: ndimage.affine_transform(x, matrix, output_shape=job.size, order=order)),
        )


_ENTRIES = {"OpenCV": _opencv, "torch": _torch, "volresample": _volresample, "Pillow": _pillow, "SciPy": _scipy}


def entries(name: str, job: Warp, x: Array) -> list[Entry]:
    return list(_ENTRIES[name](job, x)) if name in _ENTRIES else []
