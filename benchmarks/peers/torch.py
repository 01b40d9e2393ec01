"""torch, with a contiguous or a channels-last tensor."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ..jobs import Array, Fold, Gradient, Job, Normalize, Pad, Patches, Resize, as_image
from ..scenes import Logits
from ..timing import Entry

torch.set_num_threads(1)
warnings.filterwarnings("ignore", "The given NumPy array is not writable")  # Nothing here writes to one.

_MODES = {"nearest": "nearest", "cubic": "bicubic", "lanczos3": "lanczos", "adaptive mean": "area"}
_LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
_PAD_MODES = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}


def entries(job: Job, x: Array) -> Iterator[Entry]:
    match job:
        case Resize() if _can_resize(job):
            yield _resize(job, _tensor(job, x))
        case Pad() if job.mode in _PAD_MODES:
            yield _pad(job, _tensor(job, x))
        case Logits():
            scores, mode = _tensor(job, x), _LINEAR[len(job.size)]
            # `max` finds the indexes several times as fast as `argmax` does, across planes.
            yield Entry("torch", lambda: functional.interpolate(scores, job.size, mode=mode).max(1).indices)
            yield Entry("torch", lambda: functional.interpolate(scores, job.size, mode=mode).argmax(1))
        case Fold():
            yield _fold(job, x)
        case Patches():
            yield from _patches(job, _tensor(job, x))
        case Normalize():
            normalize = normalizer(job)
            yield Entry("torch", lambda: normalize(x))


def interpolate_options(job: Resize) -> dict[str, Any]:
    """The arguments of `interpolate`. Cubic and antialiasing are for images only, so signals become rows."""
    antialias = job.filter == "lanczos3" or (job.antialiased and job.filter in ("linear", "cubic"))
    size = as_image(job.size) if antialias or job.filter == "cubic" else job.size
    mode = _LINEAR[len(size)] if job.filter == "linear" else _MODES[job.filter]
    if (job.like, job.mode) == ("torch", "nearest-exact"):
        mode = job.mode
    return {"size": size, "mode": mode, "antialias": antialias}


def normalizer(job: Normalize) -> Callable[[Array], torch.Tensor]:
    """The steps of torchvision's `ToTensor` and `Normalize`."""
    order = [job.layout.index(letter) for letter in job.to]
    shape = [-1 if letter == "C" else 1 for letter in job.to]
    mean, std = (torch.tensor(values).reshape(shape) for values in (job.mean, job.std))
    max_value, dtype = job.max_value, getattr(torch, job.result_dtype)

    def normalize(x: Array) -> torch.Tensor:
        moved = torch.from_numpy(x).permute(order)
        floats = moved.to(torch.float32, copy=True, memory_format=torch.contiguous_format)
        return floats.div_(max_value).sub_(mean).div_(std).to(dtype)

    return normalize


def _tensor(job: Job, x: Array) -> torch.Tensor:
    planar = job.planar(x)
    if job.is_laid_out(interleaved=False):
        return torch.from_numpy(planar.copy())
    interleaved = torch.from_numpy(np.moveaxis(planar, 1, -1).copy()).movedim(-1, 1)
    # A batch of one has no batch stride to speak of, and torch goes by strides.
    return interleaved.clone(memory_format=torch.channels_last) if len(job.spatial) == 2 else interleaved


def _can_resize(job: Resize) -> bool:
    if job.filter != "linear" and job.filter not in _MODES:
        return False
    antialias = interpolate_options(job)["antialias"]
    return job.same_window(antialias) and (len(job.size) < 3 or not (antialias or job.filter == "cubic"))


def _resize(job: Resize, tensor: torch.Tensor) -> Entry:
    options = interpolate_options(job)
    batch = tensor.shape[:2]
    if len(options["size"]) > len(job.size):
        tensor = tensor.unsqueeze(2)

    def array(result: torch.Tensor) -> Array:
        spatial = job.spatial if isinstance(job, Gradient) else job.size
        return job.from_planar(result.numpy().reshape(*batch, *spatial))

    if isinstance(job, Gradient):
        spatial = as_image(job.spatial) if tensor.ndim == 4 else job.spatial
        source = tensor.new_zeros((*batch, *spatial))
        if tensor.ndim == 4 and not tensor.is_contiguous():
            source = source.contiguous(memory_format=torch.channels_last)
        resized = functional.interpolate(source.requires_grad_(), **options)
        return Entry("torch", lambda: torch.autograd.grad(resized, source, tensor, retain_graph=True)[0], array)
    if tensor.is_floating_point() or (job.dtype == "uint8" and _takes_bytes(options)):
        return Entry("torch", lambda: functional.interpolate(tensor, **options), array)
    limits = np.iinfo(job.dtype)

    def through_floats() -> torch.Tensor:
        resized = functional.interpolate(tensor.float(), **options)
        return resized.round_().clamp_(limits.min, limits.max).to(tensor.dtype)

    return Entry("torch via float32", through_floats, array)


def _takes_bytes(options: dict[str, Any]) -> bool:
    return options["mode"] not in ("linear", "trilinear", "area")


def _pad(job: Pad, tensor: torch.Tensor) -> Entry:
    widths, mode = _last_axis_first(job), _PAD_MODES[job.mode]
    return Entry("torch", lambda: functional.pad(tensor, widths, mode), lambda r: job.from_planar(r.numpy()))


def _last_axis_first(job: Pad | Patches) -> list[int]:
    return [width for pair in reversed(job.widths) for width in pair]


def _patches(job: Patches, tensor: torch.Tensor) -> Iterator[Entry]:
    kernel, stride, widths, shape = job.kernel, job.stride, _last_axis_first(job), job.patches_shape
    order = (0, 2, 3, 4, 5, 1) if job.order == "hwc" else (0, 1, 4, 5, 2, 3)

    def padded() -> torch.Tensor:
        return functional.pad(tensor, widths) if any(widths) else tensor

    def copy_of_view() -> torch.Tensor:
        windows = padded().unfold(2, kernel, stride).unfold(3, kernel, stride)
        return windows.permute(order).clone(memory_format=torch.contiguous_format).view(shape)

    yield Entry("torch", copy_of_view)
    if tensor.is_floating_point() and job.order == "unfold":
        yield Entry("torch unfold", lambda: functional.unfold(padded(), kernel, stride=stride))


def _fold(job: Fold, x: Array) -> Entry:
    columns = torch.from_numpy(x)
    if job.order == "hwc":
        columns = columns.permute(0, 5, 3, 4, 1, 2).flatten(1, 3).flatten(2).contiguous()
    (top, bottom), (left, right) = job.widths
    height, width = job.spatial
    size = (top + height + bottom, left + width + right)
    return Entry(
        "torch",
        lambda: functional.fold(columns, size, job.kernel, stride=job.stride),
        lambda folded: job.from_planar(folded.numpy()[..., top : top + height, left : left + width]),
        same_layout=job.order == "unfold",
    )
