"""The evaluation-time preprocessing of well-known models, as pipelines."""

from pyresize.presets.huggingface import from_huggingface
from pyresize.presets.model_sizes import (
    LeastChange,
    LimitedSide,
    LongestAtLeast,
    ShareOfShortest,
    Thumbnail,
    TruncatedLongest,
    ViltShortest,
    YolosShortest,
)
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
from pyresize.presets.sizes import AreaMultiple, CappedShortest, KeepRatio, Multiple, Padded, Square, StridePadded

__all__ = [
    "AreaMultiple",
    "CappedShortest",
    "Clip",
    "KeepRatio",
    "LeastChange",
    "LimitedSide",
    "LongestAtLeast",
    "MergedPatches",
    "Multiple",
    "Padded",
    "ShareOfShortest",
    "Square",
    "StridePadded",
    "Thumbnail",
    "ToRGB",
    "TruncatedLongest",
    "ViltShortest",
    "YolosShortest",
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
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
