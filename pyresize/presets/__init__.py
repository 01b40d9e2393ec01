"""The preprocessing of well-known models, as pipelines."""

from pyresize.presets.as_tensor import AsTensor
from pyresize.presets.edits import AlignLongAxis, ByteResize, ExtendTo
from pyresize.presets.families.fuyu import OnCanvas
from pyresize.presets.families.gemma3 import PanAndScan
from pyresize.presets.families.idefics2 import EdgeLimits, Quarters
from pyresize.presets.families.idefics3 import EvenLongest, SplitImage, WholeTiles
from pyresize.presets.families.internvl import DynamicTiles
from pyresize.presets.families.keys import WithKey, WithMask
from pyresize.presets.families.lfm2_vl import PatchedTiles
from pyresize.presets.families.llava_next import AnyResolution
from pyresize.presets.families.mllama import PaddedTiles
from pyresize.presets.families.qwen2_vl import MergedPatches, VolumeMultiple
from pyresize.presets.families.siglip2 import FlatPatches, PatchBudget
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
    ZoeBorder,
)
from pyresize.presets.ops import Clip, ToRGB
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
from pyresize.presets.torchvision import from_torchvision, imagenet_train

__all__ = [
    "AlignLongAxis",
    "AnyResolution",
    "AreaMultiple",
    "AsTensor",
    "ByteResize",
    "CappedShortest",
    "Clip",
    "DynamicTiles",
    "EdgeLimits",
    "EvenLongest",
    "ExtendTo",
    "FlatPatches",
    "KeepRatio",
    "LeastChange",
    "LimitedSide",
    "LongestAtLeast",
    "MergedPatches",
    "Multiple",
    "OnCanvas",
    "Padded",
    "PaddedTiles",
    "PanAndScan",
    "PatchBudget",
    "PatchedTiles",
    "Quarters",
    "ShareOfShortest",
    "SplitImage",
    "Square",
    "StridePadded",
    "Thumbnail",
    "ToRGB",
    "TruncatedLongest",
    "ViltShortest",
    "VolumeMultiple",
    "WholeTiles",
    "WithKey",
    "WithMask",
    "YolosShortest",
    "ZoeBorder",
    "clean_fid",
    "clip",
    "detr",
    "dinov2",
    "from_huggingface",
    "from_torchvision",
    "imagenet",
    "imagenet_train",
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
