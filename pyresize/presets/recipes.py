"""Each function gives a pipeline from a uint8 image, of any mode, to float32 with the channels first.

`like="pillow"` gives the pixels of the recipe on PIL images, and `like="torch"` those of torchvision's v2 transforms on
uint8 tensors.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.sizes import Shortest
from pyresize.ops.resize import Resize
from pyresize.pipeline import Pipeline
from pyresize.presets import steps
from pyresize.presets.ops import Clip, ToRGB
from pyresize.presets.processors import names
from pyresize.presets.processors.table import ROWS
from pyresize.presets.sizes import KeepRatio, StridePadded
from pyresize.presets.steps import Pair


def imagenet(
    size: Pair = 224,
    resize: int = 256,
    *,
    mode: str = "linear",
    mean: Sequence[float] = steps.IMAGENET[0],
    std: Sequence[float] = steps.IMAGENET[1],
    like: str = "pillow",
    alpha: str = "drop",
    dtype: Any = "float32",
) -> Pipeline:
    """torchvision's recipe: the short edge to `resize` (232 for its newer weights), then a centre crop of `size`."""
    crop = steps.crop(steps.pair("imagenet: size", size))
    resized = steps.resize(Shortest(resize), mode, like)
    return Pipeline([ToRGB(alpha=alpha), resized, crop, steps.normalize(mean, std, dtype)])


def _for_channels(where: str, values: Sequence[float], channels: int) -> tuple[float, ...]:
    """As in timm's loader, constants for another count of channels give way to their average."""
    given = checks.one_or_each(where, values, checks.finite)
    each = given if isinstance(given, tuple) else (given,)
    return each if len(each) == channels else (math.fsum(each) / len(each),) * min(channels, 64)


def timm(
    input_size: Pair = 224,
    *,
    interpolation: str = "bicubic",
    crop_pct: float | None = 0.875,
    crop_mode: str | None = "center",
    mean: Sequence[float] = steps.IMAGENET[0],
    std: Sequence[float] = steps.IMAGENET[1],
    like: str = "pillow",
    alpha: str = "drop",
    dtype: Any = "float32",
) -> Pipeline:
    """timm's recipe. It takes the keys of `timm.data.resolve_model_data_config(model)`."""
    size = steps.pair("timm: input_size", input_size[-2:] if isinstance(input_size, Sequence) else input_size)
    has_channels = isinstance(input_size, Sequence) and len(input_size) > 2
    channels = checks.each("timm: input_size", input_size, checks.count)[-3] if has_channels else 3
    mean, std = _for_channels("timm: mean", mean, channels), _for_channels("timm: std", std, channels)
    first = ToRGB(alpha=alpha, channels=channels if channels in (1, 3) else None)
    share = 0.875 if crop_pct is None else checks.positive("timm: crop_pct", crop_pct)
    enlarged = [math.floor(n / share) for n in size]
    crop_mode = checks.choice("timm: crop_mode", crop_mode or "center", ("center", "squash", "border"))
    normalize = steps.normalize(mean, std, dtype)
    rule: Any = enlarged
    fill: Any = 0
    if crop_mode == "border":
        rule, fill = KeepRatio(enlarged, "timm-fit"), [round(255 * value) for value in mean]
    elif crop_mode == "center":
        rule = Shortest(enlarged[0]) if enlarged[0] == enlarged[1] else KeepRatio(enlarged, "timm-cover")
    resized = steps.resize(rule, interpolation, like)
    return Pipeline([first, resized, steps.crop(size, fill=fill), normalize])


def _transformers(
    row: str, settings: dict[str, Any], *, like: str = "pillow", alpha: str = "drop", dtype: Any = "float32"
) -> Pipeline:
    return ROWS[row].pipeline(names.class_name(row), settings, like, alpha, dtype)


def clip(size: int = 224, **options: Any) -> Pipeline:
    """CLIP's recipe in transformers. `options` are `like`, `alpha` and `dtype`, as in `from_huggingface`."""
    return _transformers("CLIP", {"size": size, "crop_size": size}, **options)


def siglip(size: Pair = 224, **options: Any) -> Pipeline:
    """SigLIP's recipe in transformers, with the options of `clip`."""
    return _transformers("Siglip", {"size": steps.pair("siglip: size", size)}, **options)


def vit(size: Pair = 224, **options: Any) -> Pipeline:
    """ViT's recipe in transformers, with the options of `clip`."""
    return _transformers("ViT", {"size": size}, **options)


def dinov2(size: Pair = 224, resize: int = 256, **options: Any) -> Pipeline:
    """DINOv2's recipe in transformers, with the options of `clip`."""
    mean, std = steps.IMAGENET
    return _transformers("Bit", {"size": resize, "crop_size": size, "image_mean": mean, "image_std": std}, **options)


def detr(shortest: int = 800, longest: int = 1333, **options: Any) -> Pipeline:
    """DETR's recipe in transformers, with the options of `clip`. A batch is "pixel_values" and "pixel_mask"."""
    return _transformers("Detr", {"size": shortest, "max_size": longest}, **options)


def sam(size: int = 1024, **options: Any) -> Pipeline:
    """Segment Anything's recipe in transformers, with the options of `clip`."""
    return _transformers("Sam", {"size": {"longest_edge": size}, "pad_size": size}, **options)


def qwen2_vl(min_pixels: int = 3136, max_pixels: int = 1003520, **options: Any) -> Pipeline:
    """Qwen2-VL's recipe in transformers, with the options of `clip`. It gives "pixel_values" and "image_grid_thw".

    A (frames, height, width, 3) array gives "pixel_values_videos" and "video_grid_thw".
    """
    return _transformers("Qwen2VL", {"min_pixels": min_pixels, "max_pixels": max_pixels}, **options)


def letterbox(
    size: Pair = 640,
    *,
    stride: int | None = None,
    fill: Any = 114,
    enlarge: bool = True,
    centre: bool = True,
    bgr: bool = False,
    alpha: str = "drop",
    dtype: Any = "float32",
) -> Pipeline:
    """YOLO's recipe: fit inside `size` as OpenCV resizes, pad, and scale to 0..1.

    With `stride`, only as much is padded as the model's stride needs. `bgr=True` is for arrays from `cv2.imread`.
    """
    size = steps.pair("letterbox: size", size)
    rule = KeepRatio(size, "yolo" if checks.flag("letterbox: enlarge", enlarge) else "yolo-shrink")
    offset = None if checks.flag("letterbox: centre", centre) else (0, 0)
    border = steps.crop(size if stride is None else StridePadded(size, stride), offset=offset, fill=fill)
    resize = Resize(rule, like="opencv", axes=steps.SPATIAL)
    return Pipeline([ToRGB(alpha=alpha, bgr=bgr), resize, border, steps.normalize(0, 1, dtype)])


def clean_fid(size: Pair = 299, *, alpha: str = "drop") -> Pipeline:
    """clean-fid's resize: Pillow's bicubic on float32, clipped to 0..255, with the channels last."""
    resize = Resize(steps.pair("clean_fid: size", size), mode="cubic", axes=steps.SPATIAL, dtype="float32")
    return Pipeline([ToRGB(alpha=alpha), resize, Clip(0, 255)])
