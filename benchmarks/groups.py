"""The benchmark's cases and their goals."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass, replace

import pyresize as pr

from .jobs import Gradient, Job, Normalize, Pad, Patches, Recipe, Resize, Shape, Warp
from .measure import Case
from .scenes import Labels, Logits, NoData, Reducing, Tiled


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    ratio: float | None  # To the fastest peer; None where the cases have limits of their own.
    cases: list[Case]


def _cases(*jobs: Job, threads: int = 1) -> list[Case]:
    return [Case(job, threads=threads) for job in jobs]


def _image(mode: str, shape: Shape, size: Shape, like: str = "pillow") -> Resize:
    return Resize(shape, "uint8", "HWC"[: len(shape)], size, mode, like)


def _tensor(mode: str, shape: Shape, size: Shape, antialias: bool | None = None) -> Resize:
    return Resize(shape, "float32", "NCHW" if len(shape) == 4 else "NCDHW", size, mode, "torch", antialias)


_PHOTOGRAPHS = [
    _image("linear", (375, 500, 3), (256, 341)),
    _image("cubic", (375, 500, 3), (224, 224)),
    _image("linear", (1080, 1920, 3), (224, 224)),
    _image("cubic", (1080, 1920, 3), (360, 640)),
    _image("lanczos", (3000, 4000, 3), (768, 1024)),
    _image("cubic", (32, 32, 3), (224, 224)),
    _image("linear", (480, 640, 3), (800, 1066)),
    _image("cubic", (1024, 1024), (299, 299)),
    _image("lanczos", (1080, 1920, 4), (540, 960)),
]
_OPENCV = [
    _image("linear", (375, 500, 3), (224, 224), "opencv"),
    _image("linear", (720, 1280, 3), (384, 640), "opencv"),
    _image("linear", (480, 640, 3), (960, 1280), "opencv"),
    _image("linear", (375, 500, 3), (480, 640), "opencv"),
    _image("cubic", (375, 500, 3), (480, 640), "opencv"),
    _image("area", (1080, 1920, 3), (224, 224), "opencv"),
    _image("nearest", (1024, 2048), (512, 1024), "opencv"),
    _image("nearest", (375, 500, 3), (512, 512), "opencv"),
]
_TENSORS = [
    _tensor("nearest", (1, 64, 80, 80), (160, 160)),
    _tensor("linear", (1, 21, 64, 64), (512, 512)),
    _tensor("linear", (1, 256, 32, 32), (64, 64)),
    _tensor("cubic", (8, 3, 512, 512), (224, 224), antialias=True),
    _tensor("cubic", (1, 3, 224, 224), (448, 448)),
    _tensor("linear", (1, 1, 96, 160, 160), (128, 192, 192)),
]
_HALF_TENSOR = replace(_tensor("linear", (1, 64, 80, 80), (160, 160)), dtype="float16")
_COPIES = [
    Pad((360, 640, 3), "uint8", "HWC", ((140, 140), (0, 0)), "constant"),
    Pad((8, 64, 56, 56), "float32", "NCHW", ((1, 1), (1, 1)), "reflect"),
    Patches((1, 224, 224, 3), "float32", "NHWC", 7, 2, "same"),
    Patches((1, 56, 56, 64), "float32", "NHWC", 3, 1, "same"),
    Patches((8, 224, 224, 3), "float32", "NHWC", 16, 16, "valid"),
    Patches((1, 512, 512, 1), "float32", "NHWC", 3, 1, "same"),
    Normalize((224, 224, 3), "uint8", "HWC", "CHW"),
]
_RECIPES = [
    Recipe((375, 500, 3), "uint8", "HWC", "pillow"),
    Recipe((1080, 1920, 3), "uint8", "HWC", "pillow"),
    Recipe((375, 500, 3), "uint8", "HWC", "opencv"),
]
_VOLUMES = [
    Resize((64, 128, 128), "float32", "DHW", (96, 192, 192), "linear", "scipy"),
    Resize((48, 96, 96), "float32", "DHW", (72, 144, 144), "cubic", "scipy"),
    Resize((64, 256, 256), "float32", "DHW", (80, 112, 112), "cubic", "scipy"),
    Resize((64, 128, 128), "uint8", "DHW", (96, 192, 192), "nearest", "scipy"),
]
_ROTATIONS = [
    Warp((375, 500, 3), "uint8", "HWC", (375, 500), mode, "opencv") for mode in ("nearest", "linear", "cubic")
]
_WARPS = [
    *_ROTATIONS,
    Warp((720, 1280, 3), "uint8", "HWC", (112, 112), "linear", "opencv", 12, 2.2),
    Warp((1280, 1280, 3), "uint8", "HWC", (640, 640), "linear", "opencv", 10, 2),
    Warp((8, 3, 224, 224), "float32", "NCHW", (224, 224), "linear", "torch", 20, by_map=True),
    Warp((1, 1, 96, 96, 96), "float32", "NCDHW", (96, 96, 96), "linear", "torch", 20, by_map=True),
]
_SCIPY_WARPS = [Warp((128,) * 3, "float32", "DHW", (128,) * 3, mode, "scipy", 20) for mode in ("linear", "cubic")]
_CT = ((64, 192, 192), "float32", "DHW", (107, 154, 154))
_SCENES = [
    Resize((1024, 1024), "float32", "HW", (256, 256), "linear", "skimage"),
    Resize((2048, 2048), "float32", "HW", (512, 512), "cubic", "skimage"),
    NoData((2048, 2048), "float32", "HW", (512, 512), math.nan),
    NoData((4096, 4096), "float32", "HW", (1024, 1024), 0),
    NoData((4, 2000, 2000), "uint16", "CHW", (600, 600), 0),
    Labels((4096, 4096), "uint8", "HW", (2048, 2048), "opencv"),
    Labels((4096, 4096), "uint8", "HW", (1024, 1024), "opencv"),
    Labels((256, 256, 256), "uint8", "DHW", (128, 128, 128), "torch"),
    Labels((64, 192, 192), "uint8", "DHW", (107, 154, 154), "itk"),
    Logits((150, 64, 64), "float32", "CHW", (256, 256)),
    Logits((64, 64, 150), "float32", "HWC", (256, 256)),
    Logits((19, 128, 256), "float32", "CHW", (512, 1024)),
]
_AROUND_SCENES = [
    Resize(*_CT, "linear", "itk"),
    Resize(*_CT, "cubic", "itk"),
    Reducing((3000, 4000, 3), "uint8", "HWC", (192, 256)),
    Reducing((1080, 1920, 3), "uint8", "HWC", (225, 400)),
    Tiled((4, 192, 192, 192), "float32", "CDHW", (96, 96, 96)),
    Tiled((2, 2000, 2000), "float32", "CHW", (256, 256)),
]
# Jobs of a millisecond or more that arithmetic bounds, not memory.
_LONG_JOBS = [_PHOTOGRAPHS[4], _image("cubic", (2160, 3840, 3), (720, 1280)), _TENSORS[3], _VOLUMES[2]]
_LONG_JOBS += [Warp((1080, 1920, 3), "uint8", "HWC", (1080, 1920), "cubic", "opencv"), _SCIPY_WARPS[1]]
_TINY = _image("linear", (4, 4), (8, 8))


def _in_both_layouts(*jobs: Job) -> list[Job]:
    """Peers are fastest with the channels last, and torch's users mostly have them first."""
    both = []
    for job in jobs:
        layout = job.layout.replace("C", "") + "C" if job.layout[1] == "C" else "NC" + job.spatial_letters
        other = replace(job, shape=tuple(map(job.length, layout)), layout=layout)
        both += [job, other] if job.channels > 1 and "N" in job.layout else [job]
    return both


def goal(avx512: float, others: float) -> float:
    return avx512 if pr.cpu_target() == "avx512" else others


def groups() -> list[Group]:
    like_torch = (replace(job, like="torch", antialias=True) for job in _PHOTOGRAPHS)
    gradients = (Gradient(*astuple(job)) for job in _in_both_layouts(*_TENSORS))
    tiny = [Case(_TINY, limit_us=2), Case(_TINY, route="op", limit_us=2)]
    return [
        Group("pillow", "uint8 like Pillow", goal(2.5, 1.5), _cases(*_PHOTOGRAPHS)),
        Group("torch", "uint8 like torch", goal(3, 2), _cases(*like_torch)),
        Group("opencv", "uint8 like OpenCV", goal(3.5, 2.5), _cases(*_OPENCV)),
        Group("float", "float tensors", goal(3.5, 3), _cases(*_in_both_layouts(*_TENSORS, _HALF_TENSOR))),
        Group("copies", "pad, patches, normalize", 2, _cases(*_in_both_layouts(*_COPIES))),
        Group("gradients", "gradients", 12, _cases(*gradients)),
        Group("pipelines", "preprocessing pipelines", goal(4, 3), _cases(*_RECIPES)),
        Group("scipy", "volumes like SciPy", goal(12, 10), _cases(*_VOLUMES)),
        Group("warps", "warps like OpenCV and torch", goal(3, 2), _cases(*_WARPS)),
        Group(
            "pillow-warps",
            "linear and cubic warps like Pillow",
            5,
            _cases(*(replace(job, like="pillow") for job in _ROTATIONS[1:])),
        ),
        Group("scipy-warps", "warps like SciPy", 10, _cases(*_SCIPY_WARPS)),
        Group("scenes", "skimage, no-data, labels, argmax", goal(4, 3), _cases(*_SCENES)),
        Group("spacing", "spacing, reducing_gap, tiles", 2, _cases(*_AROUND_SCENES)),
        Group("threads", "a second thread", 1.7, _cases(*_LONG_JOBS, threads=2)),
        Group("calls", "a whole call on a 4x4 input, repeated", None, tiny),
    ]
