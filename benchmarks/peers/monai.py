"""MONAI's Spacing and sliding windows."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from monai.data import MetaTensor
from monai.inferers import sliding_window_inference
from monai.transforms import Spacing

from ..jobs import Array, Job, Resize
from ..scenes import Tiled
from ..timing import Entry

torch.set_num_threads(1)


def entries(job: Job, x: Array) -> Iterator[Entry]:
    if isinstance(job, Tiled):
        scene = torch.from_numpy(x[None].copy())
        yield Entry("MONAI", lambda: sliding_window_inference(scene, job.size, 1, torch.clone, mode="gaussian")[0])
    elif type(job) is Resize and (job.like, job.filter, job.layout) == ("itk", "linear", "DHW"):
        volume = MetaTensor(x[None].astype("float32"))
        spacing = Spacing([(n - 1) / (m - 1) for n, m in zip(job.spatial, job.size, strict=True)])
        yield Entry("MONAI", lambda: spacing(volume)[0])
