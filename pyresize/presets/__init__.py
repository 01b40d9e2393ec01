"""The evaluation-time preprocessing of well-known models, as pipelines."""

from pyresize.presets.huggingface import from_huggingface
from pyresize.presets.ops import Clip, MergedPatches, ToRGB
from pyresize.presets.recipes import (
    clean_fid,
    clip,
    detr,
    dinov2,
    imagenet,
    letterbox,
    qwen2_vl,
    sam,
    siglip,
    timm,
    vit,
)
from pyresize.presets.sizes import AreaMultiple, CappedShortest, KeepRatio, StridePadded

__all__ = [
    "AreaMultiple",
    "CappedShortest",
    "Clip",
    "KeepRatio",
    "MergedPatches",
    "StridePadded",
    "ToRGB",
    "clean_fid",
    "clip",
    "detr",
    "dinov2",
    "from_huggingface",
    "imagenet",
    "letterbox",
    "qwen2_vl",
    "sam",
    "siglip",
    "timm",
    "vit",
]

# Pickles then name the classes as users import them.
for _class in (AreaMultiple, CappedShortest, Clip, KeepRatio, MergedPatches, StridePadded, ToRGB):
    _class.__module__ = __name__
