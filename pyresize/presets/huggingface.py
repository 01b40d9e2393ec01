"""Pipelines from the settings of the image processors of transformers."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyresize._base import checks
from pyresize._base.sizes import Longest, Shortest
from pyresize.ops.base import Op
from pyresize.ops.pad import Crop
from pyresize.pipeline import Pipeline
from pyresize.presets import steps
from pyresize.presets.ops import MergedPatches, ToRGB
from pyresize.presets.sizes import AreaMultiple, CappedShortest, KeepRatio

_FILTERS = ("nearest", "lanczos", "linear", "cubic", "box", "hamming")  # by Pillow's numbers


def _defaults(size: Any, resample: int, constants: tuple[Any, Any], **others: Any) -> dict[str, Any]:
    return {
        **{"do_resize": True, "size": size, "resample": resample, "do_center_crop": False, "crop_size": None},
        **{"do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True},
        **{"image_mean": constants[0], "image_std": constants[1], "default_to_square": True},
        **{"do_pad": False, "pad_size": None, **others},
    }


_CLIP = _defaults(224, 3, steps.CLIP, default_to_square=False, do_center_crop=True, crop_size=224)
_QWEN = {"patch_size": 14, "temporal_patch_size": 2, "merge_size": 2, "min_pixels": None, "max_pixels": None}
_DEFAULTS = {
    "Beit": _defaults(224, 3, steps.HALF, crop_size=224),
    "Bit": _CLIP,
    "Blip": _defaults(384, 3, steps.CLIP),
    "CLIP": _CLIP,
    "ConvNext": _defaults(384, 3, steps.HALF, default_to_square=False, crop_pct=224 / 256),
    "DeiT": _defaults(256, 3, steps.HALF, do_center_crop=True, crop_size=224),
    "Detr": _defaults(800, 2, steps.IMAGENET, default_to_square=False, do_pad=True, max_size=1333),
    "Qwen2VL": _defaults({"shortest_edge": 3136, "longest_edge": 1003520}, 3, steps.CLIP, **_QWEN),
    "Sam": _defaults({"longest_edge": 1024}, 2, steps.IMAGENET, do_pad=True, pad_size=1024),
    "Siglip": _defaults(224, 3, steps.HALF),
    "ViT": _defaults(224, 2, steps.HALF),
}
_BY_MODEL_TYPE = {name.lower(): name for name in _DEFAULTS} | {
    "dinov2": "Bit",
    "qwen2_vl": "Qwen2VL",
    "resnet": "ConvNext",
    "swin": "ViT",
}
_CLASS_KEYS = ("image_processor_type", "feature_extractor_type")
# These say nothing of an RGB image's pixels. A model that is given others would fail, so they are always converted.
_IGNORED = {
    *(*_CLASS_KEYS, "processor_class", "_processor_class", "_valid_processor_keys", "do_convert_rgb"),
    *("format", "do_convert_annotations", "mask_size", "mask_pad_size", "do_reduce_labels", "reduce_labels"),
    *("return_tensors", "device", "disable_grouping", "transformers_version"),
}


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"from_huggingface: {path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise ValueError(f"from_huggingface: {path} must hold a JSON object")
    return content


def _config_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    combined = path / "processor_config.json"
    is_nested = combined.is_file() and "image_processor" in _read(combined)
    return combined if is_nested else path / "preprocessor_config.json"


def _class_name(config: Mapping[str, Any], model_config: Path | None) -> str:
    for key in _CLASS_KEYS:
        if config.get(key) is not None:
            return _known_class(key, config[key])
    if model_config and model_config.is_file():
        model_type = _read(model_config).get("model_type")
        return _BY_MODEL_TYPE[checks.choice("from_huggingface: model_type", model_type, _BY_MODEL_TYPE)]
    if config.keys() == {"do_normalize", "do_resize", "image_mean", "image_std", "size"}:
        return "ViT"  # the files from before classes were named
    raise ValueError(
        "from_huggingface: the settings name no image_processor_type, and the class sets their defaults; "
        "give the model's folder, or processor='ViTImageProcessor' or the like"
    )


def _known_class(key: str, name: Any) -> str:
    stem = re.sub("(ImageProcessor|FeatureExtractor)(Fast|Pil)?$", "", name) if isinstance(name, str) else name
    return checks.choice(f"from_huggingface: {key}", stem, _DEFAULTS)


def _size_dict(key: str, size: Any) -> dict[str, int]:
    where = f"from_huggingface: {key}"
    if isinstance(size, Mapping):
        return {name: checks.count(f"{where}: {name}", n) for name, n in size.items() if n is not None}
    return dict(zip(("height", "width"), steps.pair(where, size), strict=True))


def _fixed_size(key: str, size: Any) -> tuple[int, int]:
    sizes = _size_dict(key, size)
    if sizes.keys() != {"height", "width"}:
        raise ValueError(f"from_huggingface: {key} is {size!r}, but needs a height and a width")
    return sizes["height"], sizes["width"]


class _Processor:
    def __init__(self, name: str, config: Mapping[str, Any], like: str) -> None:
        config = {("do_pad" if key == "pad_and_return_pixel_mask" else key): config[key] for key in config}
        given = {key: value for key, value in config.items() if value is not None and key not in _IGNORED}
        if given.get("data_format") == "channels_first":
            del given["data_format"]
        unknown = {key: given[key] for key in given if key not in _DEFAULTS[name] and given[key] is not False}
        if unknown:
            raise ValueError(f"from_huggingface: cannot honour {unknown} for {name}ImageProcessor")
        self.name, self.like, self.settings = name, like, _DEFAULTS[name] | given

    def checked(self, key: str, check: Any) -> Any:
        return check(f"from_huggingface: {key}", self.settings[key])

    def on(self, key: str) -> bool:
        return bool(self.checked(key, checks.flag))

    def crop(self, size: Any) -> Op:
        return steps.crop(size, rounding="floor", pad_rounding="floor" if self.like == "torch" else "ceil")

    def size_rule(self) -> Any:
        size = self.settings["size"]
        if not isinstance(size, Mapping | list | tuple) and not self.on("default_to_square"):
            size = {"shortest_edge": size, "longest_edge": self.settings.get("max_size")}
        sizes = _size_dict("size", size)
        if self.name == "Qwen2VL":
            least: Any = self.settings["min_pixels"] or sizes.get("min_pixels") or sizes.get("shortest_edge")
            most: Any = self.settings["max_pixels"] or sizes.get("max_pixels") or sizes.get("longest_edge")
            unit = self.checked("patch_size", checks.count) * self.checked("merge_size", checks.count)
            return AreaMultiple(unit, least, most)
        match sorted(sizes):
            case ["height", "width"] if self.name not in ("ConvNext", "Sam"):
                return sizes["height"], sizes["width"]
            case ["shortest_edge"] if self.name != "Sam":
                return Shortest(sizes["shortest_edge"])
            case ["longest_edge"] if self.name == "Sam":
                return Longest(sizes["longest_edge"])
            case ["longest_edge", "shortest_edge"] if self.name not in ("ConvNext", "Sam"):
                return CappedShortest(sizes["shortest_edge"], sizes["longest_edge"])
            case ["max_height", "max_width"] if self.name not in ("ConvNext", "Sam"):
                return KeepRatio((sizes["max_height"], sizes["max_width"]), "transformers")
        raise ValueError(f"from_huggingface: cannot honour size={size!r} for {self.name}ImageProcessor")

    def resizing(self) -> list[Op]:
        number = self.checked("resample", checks.whole)
        if not 0 <= number < (4 if self.like == "torch" else 6):
            raise ValueError(f"from_huggingface: cannot honour resample={number} with like={self.like!r}")
        rule, mode = self.size_rule(), _FILTERS[number]
        if self.name != "ConvNext":
            return [steps.resize(rule, mode, self.like)]
        if rule.n >= 384:
            return [steps.resize((rule.n, rule.n), mode, self.like)]
        enlarged = Shortest(int(min(rule.n / self.checked("crop_pct", checks.positive), 2.0**41)))
        return [steps.resize(enlarged, mode, self.like), self.crop((rule.n, rule.n))]

    def normalizing(self, dtype: Any) -> Op:
        max_value = 1 / self.checked("rescale_factor", checks.positive) if self.on("do_rescale") else 1
        if not self.on("do_normalize"):
            return steps.normalize(0, 1, dtype, max_value)
        mean, std = self.settings["image_mean"], self.settings["image_std"]
        return steps.normalize(mean, std, dtype, max_value, folded=self.like == "torch")

    def pipeline(self, alpha: str, dtype: Any) -> Pipeline:
        ops: list[Op] = [ToRGB(alpha=alpha), *(self.resizing() if self.on("do_resize") else [])]
        if self.on("do_center_crop"):
            ops.append(self.crop(_fixed_size("crop_size", self.settings["crop_size"])))
        ops.append(self.normalizing(dtype))
        if self.name == "Qwen2VL":
            sizes = [self.settings[key] for key in ("patch_size", "temporal_patch_size", "merge_size")]
            return Pipeline([*ops, MergedPatches(*sizes)], collate="concatenate")
        if self.on("do_pad") and self.settings["pad_size"] is not None:
            if self.name != "Sam":
                raise ValueError(f"from_huggingface: cannot honour pad_size for {self.name}ImageProcessor")
            size = _fixed_size("pad_size", self.settings["pad_size"])
            return Pipeline([*ops, Crop(size, offset=(0, 0), axes=(-2, -1))])
        return Pipeline(ops, collate="pad" if self.on("do_pad") else None)


def from_huggingface(
    path_or_dict: str | os.PathLike[str] | Mapping[str, Any],
    *,
    like: str = "pillow",
    processor: str | None = None,
    alpha: str = "drop",
    dtype: Any = "float32",
) -> Pipeline:
    """The pipeline of a preprocessor_config.json: the file, a model's folder, or its content.

    A setting that cannot be honoured is an error that names it.

    Args:
        like: "pillow" gives the pixels of the Pillow path of transformers, and "torch" those of its torchvision path.
        processor: The class, such as "ViTImageProcessor", where the settings do not name it.
        alpha: "drop", as transformers 4 does, or "white" to composite on white, as transformers 5 does.
    """
    config: Any = path_or_dict
    model_config = None
    if isinstance(config, str | os.PathLike):
        if not os.path.exists(config):
            raise FileNotFoundError(
                f"from_huggingface: there is no file or folder {os.fspath(config)!r}; for a model on the hub, pass "
                "huggingface_hub.snapshot_download(name, allow_patterns='*.json')"
            )
        file = _config_file(Path(config))
        config, model_config = _read(file), file.with_name("config.json")
    if isinstance(config, Mapping):
        config = config.get("image_processor", config)
    if not isinstance(config, Mapping):
        raise TypeError(f"from_huggingface: give a path or a dict of settings, not {config!r}")
    name = _class_name(config, model_config) if processor is None else _known_class("processor", processor)
    return _Processor(name, config, like).pipeline(alpha, dtype)
