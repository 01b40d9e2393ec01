"""From the names in a model's files to a row of the table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from pyresize.presets.processors.table import ROWS

CLASS_KEYS = ("video_processor_type", "image_processor_type", "feature_extractor_type")

_OLD_CLASSES = {"Qwen2VL": "Qwen2_5_VL Qwen3VL"}
# The models that borrow another's processor.
_MODEL_TYPES = {
    "Beit": "data2vec-vision",
    "Bit": "dinov2 focalnet hiera",
    "Blip": "blip-2 instructblip",
    "CLIP": "aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 metaclip_2 mlcd vipllava xclip",
    "ConvNext": "convnextv2 cvt regnet resnet",
    "DPT": "depth_anything",
    "Detr": "omdet-turbo table-transformer",
    "Donut": "donut-swin",
    "EfficientNet": "align",
    "GroundingDino": "mm-grounding-dino",
    "Gemma3": "shieldgemma2 t5gemma2",
    "GotOcr2": "aya_vision internvl",
    "LayoutLMv2": "layoutxlm",
    "LlavaNext": "granite4_vision llava_next_video",
    "MobileViT": "mobilevitv2",
    "Pixtral": "lighton_ocr mistral3",
    "LayoutLMv3": "udop",
    "Pvt": "pvt_v2",
    "Qwen2VL": "colqwen2 qwen2_5_omni qwen2_5_vl qwen3_5 qwen3_5_moe qwen3_omni_moe qwen3_vl",
    "RTDetr": "deimv2",
    "Sam": "sam_hq",
    "Sam2": "edgetam sam2_video",
    "Segformer": "upernet",
    "Siglip": "colpali gemma3n paligemma",
    "ViT": "clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae vit_msn",
    "VideoMAE": "timesformer",
}


def _folded(name: str) -> str:
    return re.sub("[-_.]", "", name.lower())


def _index(others: Mapping[str, str]) -> dict[str, str]:
    borrowed = {_folded(other): name for name, names in others.items() for other in names.split()}
    return {_folded(name): name for name in ROWS} | borrowed


_BY_CLASS, _BY_MODEL_TYPE = _index(_OLD_CLASSES), _index(_MODEL_TYPES)


def class_name(row: str) -> str:
    return row + ("Processor" if row.endswith("Video") else "ImageProcessor")


def _look_up(key: str, given: Any, stem: str, index: Mapping[str, str]) -> str:
    if not isinstance(given, str) or _folded(stem) not in index:
        raise ValueError(
            f"from_huggingface: {key} is {given!r}, whose recipe is not known; if it works as one of these does, "
            f"name that one as processor=: {', '.join(sorted(ROWS))}"
        )
    return index[_folded(stem)]


def of_class(key: str, name: Any) -> str:
    stem = re.sub("(ImageProcessor|FeatureExtractor|(?<=Video)Processor)(Fast|Pil)?$", "", str(name))
    return _look_up(key, name, stem, _BY_CLASS)


def is_model_type(model_type: Any) -> bool:
    return _folded(str(model_type)) in _BY_MODEL_TYPE


def of_model_type(model_type: Any) -> str:
    return _look_up("model_type", model_type, str(model_type), _BY_MODEL_TYPE)


def needs_no_class(config: Mapping[str, Any]) -> bool:
    """Whether these settings are those of ViT's processor, or leave nothing to the defaults of a class."""
    if config.keys() == {"do_normalize", "do_resize", "image_mean", "image_std", "size"}:
        return True  # the files from before classes were named
    size = config.get("size")
    needed = {"do_resize", "size", "resample", "do_normalize", "image_mean", "image_std"}
    allowed = {"do_rescale", "rescale_factor", "do_convert_rgb", "do_center_crop", "crop_size", "do_pad", *CLASS_KEYS}
    return (
        needed <= config.keys() <= needed | allowed
        and (isinstance(size, Mapping) and size.keys() == {"height", "width"})
        and ("crop_size" in config or not config.get("do_center_crop"))
        and ("do_center_crop" in config or "crop_size" not in config)
        and not config.get("do_pad")
    )
