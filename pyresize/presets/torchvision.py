"""Pipelines from torchvision's transforms. It goes by their attributes, and imports neither torch nor torchvision."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.sizes import Shortest
from pyresize.ops.crop import Crop
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad
from pyresize.ops.random import RandomCrop, RandomFlip, RandomResizedCrop
from pyresize.ops.resize import Resize
from pyresize.ops.warps.random import RandomAffine, RandomRotation
from pyresize.pipeline import Pipeline, Transform
from pyresize.pipeline.transforms import torchvision_name
from pyresize.presets import steps
from pyresize.presets.as_tensor import AsTensor
from pyresize.presets.ops import ToRGB

_PILLOW_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic", 4: "box", 5: "hamming"}
_LIKES = tuple(like for like in steps.LIKES if like != "torch")


class NotOurs(Exception):
    """A transform with settings that we have no op for stays as it is."""


def _is_v2(transform: object) -> bool:
    return ".v2." in type(transform).__module__


def _fill(fill: Any) -> Any:
    """v2 may have one for each type of input."""
    if isinstance(fill, Mapping):
        own = [value for kind, value in fill.items() if getattr(kind, "__name__", "") in ("Image", "Tensor")]
        if any(value != own[0] for value in own):
            raise NotOurs
        fill = own[0] if own else fill.get("others")
    return 0 if fill is None else fill


def _widths(padding: int | Sequence[int]) -> list[tuple[int, int]]:
    left, top, right, bottom = ([padding] * 4 if isinstance(padding, int) else list(padding) * 4)[:4]
    return [(top, bottom), (left, right)]


class _Porter:
    """It follows what torchvision would hold. Conversions wait, so that they cost nothing beside a Normalize."""

    def __init__(self, like: str) -> None:
        self.like, self.is_tensor = like, like == "torchvision"
        self.parts: list[Any] = [AsTensor()] * self.is_tensor
        self.scaling: Normalize | None = None  # to floats from 0 to 1
        self.is_planar = False

    def add(self, *parts: Any) -> None:
        if self.scaling:
            self.parts.append(self.scaling)
            self.scaling, self.is_planar = None, True
        self.parts += parts

    def filter_of(self, transform: Any) -> dict[str, Any]:
        name = getattr(transform.interpolation, "value", transform.interpolation)
        mode = _PILLOW_FILTERS.get(name, name)
        if not self.is_tensor:
            return {"mode": mode.removesuffix("-exact"), "like": self.like}
        if mode in ("box", "hamming"):
            raise NotOurs
        like = "torchvision" if _is_v2(transform) else "torchvision-v1"
        return {"mode": mode, "like": like, "antialias": None if "nearest" in mode else bool(transform.antialias)}

    def resize(self, transform: Any, size: Any, max_size: int | None = None) -> None:
        if size is None:
            raise NotOurs
        sizes = [size] if isinstance(size, int) else size
        self.add(Resize(Shortest(sizes[0], max_size) if len(sizes) == 1 else sizes, **self.filter_of(transform)))

    def random_resized_crop(self, transform: Any) -> None:
        scale, ratio = sorted(transform.scale), sorted(transform.ratio)
        self.add(RandomResizedCrop(transform.size, scale=scale, ratio=ratio, **self.filter_of(transform)))

    def random_crop(self, transform: Any) -> None:
        options = {"fill": _fill(transform.fill), "mode": transform.padding_mode}
        padding: Any = transform.padding or 0
        if _is_v2(transform):  # it keeps left, right, top and bottom, and pads once
            padding = padding and [padding[2:], padding[:2]]
        elif padding:
            self.add(Pad(_widths(padding), **options))
            padding = 0
        self.add(RandomCrop(transform.size, padding=padding, pad_if_needed=transform.pad_if_needed, **options))

    def warping(self, transform: Any) -> dict[str, Any]:
        """On tensors, torchvision fades an edge twice and has sizes of its own, so there it stays as it is."""
        mode = None if self.is_tensor else self.filter_of(transform)["mode"]
        if mode not in ("nearest", "bilinear", "bicubic"):
            raise NotOurs
        fill = _fill(transform.fill)
        whole = [int(value) for value in fill] if checks.is_sequence(fill) else int(fill)
        return {"center": transform.center, "mode": mode, "fill": whole}

    def to_tensor(self) -> None:
        self.parts += [AsTensor()] * (not self.is_tensor)
        self.is_tensor = True

    def to_dtype(self, dtype: Any, scales: bool = True) -> None:
        if isinstance(dtype, Mapping):
            dtype = _fill(dtype)
        name = str(dtype).removeprefix("torch.")
        is_float = self.scaling or self.is_planar
        if not self.is_tensor or name != ("float32" if is_float or name != "uint8" else name):
            raise NotOurs
        if name == "float32" and not is_float:
            self.scaling = Normalize(0, 1, max_value=None if scales else 1, to="CHW")

    def to_floats(self) -> None:
        self.to_tensor()
        self.to_dtype("float32")

    def normalize(self, transform: Any) -> None:
        if not self.is_tensor:
            raise NotOurs
        mean, std = (
            getattr(values, "tolist", lambda values=values: values)() for values in (transform.mean, transform.std)
        )
        self.parts.append(Normalize(mean, std, max_value=self.scaling.max_value if self.scaling else 1, to="CHW"))
        self.scaling, self.is_planar = None, True

    def weights(self, transform: Any) -> None:
        if getattr(transform, "resize_size", None):
            self.resize(transform, transform.resize_size)
        if hasattr(transform, "crop_size"):
            self.add(Crop((transform.crop_size * 2)[:2]))
        self.to_floats()
        if hasattr(transform, "mean"):
            self.normalize(transform)

    def foreign(self, transform: Any, following: Any) -> None:
        name = torchvision_name(transform)
        takes = "tensor" if self.is_tensor or name == "Normalize" else "pil"
        may_convert = following is None or name == "ToPILImage" or torchvision_name(following) == "Normalize"
        self.add(Transform(transform, takes=takes, keeps_type=not may_convert))
        self.is_tensor = takes == "tensor" and name != "ToPILImage"
        self.is_planar &= self.is_tensor

    def finished(self) -> Pipeline:
        self.add()
        return Pipeline([*self.parts, AsTensor(moves=True)] if self.is_tensor and not self.is_planar else self.parts)


_ROWS: dict[str, Callable[[_Porter, Any], None]] = {
    "Resize": lambda porter, t: porter.resize(t, t.size, t.max_size),
    "CenterCrop": lambda porter, t: porter.add(Crop(t.size)),
    "Pad": lambda porter, t: porter.add(Pad(_widths(t.padding), t.padding_mode, fill=_fill(t.fill))),
    "RandomResizedCrop": _Porter.random_resized_crop,
    "RandomCrop": _Porter.random_crop,
    "RandomHorizontalFlip": lambda porter, t: porter.add(RandomFlip(t.p)),
    "RandomVerticalFlip": lambda porter, t: porter.add(RandomFlip(t.p, "H")),
    "RandomRotation": lambda porter, t: porter.add(RandomRotation(t.degrees, expand=t.expand, **porter.warping(t))),
    "RandomAffine": lambda porter, t: porter.add(
        RandomAffine(t.degrees, t.translate, t.scale, t.shear, **porter.warping(t))
    ),
    "ToTensor": lambda porter, t: porter.to_floats(),
    "PILToTensor": lambda porter, t: porter.to_tensor(),
    "ToImage": lambda porter, t: porter.to_tensor(),
    "ToDtype": lambda porter, t: porter.to_dtype(t.dtype, t.scale),
    "ConvertImageDtype": lambda porter, t: porter.to_dtype(t.dtype),
    "ToPureTensor": lambda porter, t: None,
    "Identity": lambda porter, t: None,
    "Normalize": _Porter.normalize,
    **dict.fromkeys(["ImageClassification", "SemanticSegmentation", "ObjectDetection"], _Porter.weights),
}


def _flattened(transform: Any) -> Iterator[Any]:
    if torchvision_name(transform) == "Compose":
        transform = transform.transforms
    if isinstance(transform, list | tuple) or type(transform).__name__ == "Sequential":
        for member in transform:
            yield from _flattened(member)
    elif callable(transform) and not isinstance(transform, type):
        yield transform
    else:
        raise TypeError(
            f"from_torchvision: give a Compose, a list of transforms or Weights.transforms(), not {transform!r}"
        )


def from_torchvision(transforms: Any, *, like: str = "pillow") -> Pipeline:
    """The pipeline of a v1 or v2 `Compose`, a list of transforms, or `Weights.transforms()`.

    It gives their pixels on PIL images; with `like="torchvision"`, those on uint8 tensors. A transform that is not
    ours, such as ColorJitter, stays as a stage that runs on each image, and gets the type that it would have got.
    """
    porter, members = _Porter(checks.choice("from_torchvision: like", like, _LIKES)), list(_flattened(transforms))
    for transform, following in zip(members, [*members[1:], None], strict=False):
        try:
            _ROWS.get(torchvision_name(transform) or "", _refuse)(porter, transform)
        except NotOurs:
            porter.foreign(transform, following)
    return porter.finished()


def _refuse(porter: _Porter, transform: object) -> None:
    raise NotOurs


def imagenet_train(
    size: steps.Pair = 224,
    *,
    scale: Sequence[float] = (0.08, 1.0),
    ratio: Sequence[float] = (3 / 4, 4 / 3),
    mode: str = "linear",
    mean: Sequence[float] = steps.IMAGENET[0],
    std: Sequence[float] = steps.IMAGENET[1],
    like: str = "pillow",
    alpha: str = "drop",
    dtype: Any = "float32",
) -> Pipeline:
    """torchvision's recipe for training a classifier: a random part resized to `size`, and mirrored half the time."""
    size = steps.pair("imagenet_train: size", size)
    resize = steps.resize(size, mode, like)
    crop = RandomResizedCrop(
        size, scale=scale, ratio=ratio, mode=str(resize.mode), like=like, antialias=resize.antialias
    )
    return Pipeline([ToRGB(alpha=alpha), crop, RandomFlip(), steps.normalize(mean, std, dtype)])
