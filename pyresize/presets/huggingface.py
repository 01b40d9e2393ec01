"""Finds the settings of an image processor: on the hub, in a folder or a file, or in the processor itself."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pyresize.pipeline import Pipeline
from pyresize.presets import recipes
from pyresize.presets.processors import names
from pyresize.presets.processors.table import ROWS

_FILES = ("processor_config.json", "preprocessor_config.json", "video_preprocessor_config.json", "config.json")
_TIMM_KEYS = ("input_size", "interpolation", "crop_pct", "crop_mode", "mean", "std")


class _Found(NamedTuple):
    settings: Mapping[str, Any]
    model_file: Path | None = None  # may name the class where the settings do not
    like: str = "pillow"


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"from_huggingface: {path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise ValueError(f"from_huggingface: {path} must hold a JSON object")
    return content


def _timm_settings(config: Mapping[str, Any]) -> Mapping[str, Any] | None:
    for key in ("pretrained_cfg", "data_config"):
        if isinstance(config.get(key), Mapping):
            return dict(config[key])
    return config if {"architecture", "input_size"} <= config.keys() else None  # timm's early files


def _in_folder(folder: Path, part: str) -> _Found:
    combined, for_images, for_videos, model = (folder / name for name in _FILES)
    if combined.is_file() and part in (content := _read(combined)):
        return _Found(content, model)
    for file in (for_videos, for_images) if part == "video_processor" else (for_images,):
        if file.is_file():
            return _Found(_read(file), model)
    if model.is_file() and _timm_settings(content := _read(model)):
        return _Found(content)
    raise FileNotFoundError(f"from_huggingface: {folder} has neither a {for_images.name} nor timm's {model.name}")


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, revision=revision, allow_patterns=list(_FILES)))


def _find(source: Any, part: str, revision: str | None) -> _Found:
    if isinstance(source, str) and not os.path.exists(source) and re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.json)", source):
        return _in_folder(_download(source, revision), part)
    if revision is not None:
        raise ValueError(f"from_huggingface: revision={revision!r} is for a name on the hub, not for {source!r}")
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.exists():
            raise FileNotFoundError(
                f"from_huggingface: there is no file or folder {str(path)!r}; a name on the hub is a str such as "
                "'google/vit-base-patch16-224'"
            )
        return _in_folder(path, part) if path.is_dir() else _Found(_read(path), path.with_name("config.json"))
    if isinstance(source, Mapping):
        return _Found(source)
    processor = getattr(source, part, source)
    if not hasattr(processor, "to_dict"):
        raise TypeError(f"from_huggingface: give a name on the hub, a path, a dict or a processor, not {source!r}")
    return _Found(processor.to_dict(), like="torch" if getattr(processor, "backend", "") == "torchvision" else "pillow")


def _row_name(config: Mapping[str, Any], model_file: Path | None) -> str:
    for key in names.CLASS_KEYS:
        if config.get(key) not in (None, "ImageFeatureExtractor"):  # that one is no class of its own
            return names.of_class(key, config[key])
    model = _read(model_file) if model_file and model_file.is_file() else {}
    if model.get("image_processor_type"):
        return names.of_class("image_processor_type", model["image_processor_type"])
    if names.is_model_type(model.get("model_type")) or (model and not names.needs_no_class(config)):
        return names.of_model_type(model.get("model_type"))
    if names.needs_no_class(config):
        return "ViT"
    raise ValueError(
        "from_huggingface: the settings name no image_processor_type, and the class sets their defaults; "
        "give the model's folder, or processor='ViTImageProcessor' or the like"
    )


def from_huggingface(
    path_or_dict: Any,
    *,
    like: str | None = None,
    processor: str | None = None,
    alpha: str = "drop",
    dtype: Any = "float32",
    revision: str | None = None,
    **settings: Any,
) -> Pipeline:
    """The pipeline of an image processor of transformers, or of a timm model.

    A setting that changes the pixels and cannot be honoured is an error that names it.

    Args:
        path_or_dict: A name on the hub, a model's folder, a preprocessor_config.json, its content, or a processor.
        like: "pillow" gives the pixels of the Pillow backend, and "torch" those of the torchvision backend. By default
            it is "pillow", or the backend of a processor object. A class with one backend always gives that one's.
        processor: The class, such as "ViTImageProcessor", in place of the one that the settings name.
        alpha: "drop", or "white" to composite on white, as transformers does from 5.21.
        revision: The branch, tag or commit of a name on the hub.
        settings: These take the place of those that are found, as in a call of the processor.
    """
    name = None if processor is None else names.of_class("processor", processor)
    part = "video_processor" if name and name.endswith("Video") else "image_processor"
    found = _find(path_or_dict, part, revision)
    config, like = found.settings.get(part, found.settings), found.like if like is None else like
    if not isinstance(config, Mapping):
        raise TypeError(f"from_huggingface: {part} must be a dict of settings, not {config!r}")
    if name is None and (timm := _timm_settings(config)):
        given = {key: timm[key] for key in _TIMM_KEYS if timm.get(key)}
        return recipes.timm(**given | settings, like=like, alpha=alpha, dtype=dtype)
    name = name or _row_name(config, found.model_file)
    return ROWS[name].pipeline(names.class_name(name), config, like, alpha, dtype, settings)
