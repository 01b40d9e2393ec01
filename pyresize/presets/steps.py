"""The steps that recipes share. Images have their channels last until they are normalised."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize.ops import conventions
from pyresize.ops.crop import Crop
from pyresize.ops.normalize import Normalize
from pyresize.ops.resize import Resize

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
HALF = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
LIKES = tuple(like for like in conventions.LIKES if like.startswith("pillow") or like in ("torch", "torchvision"))
SPATIAL = (-3, -2)
Pair = int | Sequence[int]


def pair(where: str, size: Pair) -> tuple[int, ...]:
    """(height, width), of which a bare number is both."""
    return checks.per_axis(where, checks.one_or_each(where, size, checks.count), (0, 1))


def backend(like: str) -> str:
    """In a preset "torch" is torchvision's resize, so both names mean it."""
    return checks.choice("preset: like", like, LIKES).removesuffix("vision")


def resize(size: Any, mode: str, like: str) -> Resize:
    """With like="torch", as torchvision resizes a uint8 tensor."""
    if (like := backend(like)) != "torch":
        return Resize(size, mode=mode, like=like, axes=SPATIAL)
    if mode == "nearest":
        return Resize(size, mode="nearest-exact", like=like, axes=SPATIAL)
    return Resize(size, mode=mode, like=like, axes=SPATIAL, antialias=True)


def crop(size: Any, **options: Any) -> Crop:
    return Crop(size, axes=SPATIAL, **options)


def normalize(mean: Any, std: Any, dtype: Any, max_value: float = 255, folded: bool = False) -> Normalize:
    """`folded` scales the constants instead of the pixels, as the torchvision path of transformers does."""
    op = Normalize(mean, std, max_value=max_value, to="CHW", dtype=dtype)
    if not folded:
        return op
    mean, std = (np.array(values, np.float32) * np.float32(max_value) for values in (op.mean, op.std))
    return op.replace(mean=mean, std=std, max_value=1)
