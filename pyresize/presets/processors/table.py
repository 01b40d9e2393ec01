"""Every image processor that is covered, by its name without "ImageProcessor"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import Row, padded_if_asked
from pyresize.presets.processors.rules import Rule
from pyresize.presets.processors.steps import center_crop, interpolate, normalize, pad, rescale, resize, unless, when
from pyresize.presets.steps import CLIP, IMAGENET

LANCZOS, LINEAR, CUBIC = 1, 2, 3
SHORT = {"default_to_square": False}  # a bare size is the shortest edge
CROP_224 = {"do_center_crop": True, "crop_size": 224}
UNIT = (0, 1)
DETR_SIZE = {"shortest_edge": 800, "longest_edge": 1333}


def _detr_keys(config: Mapping[str, Any]) -> Mapping[str, Any]:
    return {"do_pad": config.get("pad_and_return_pixel_mask", True), **config}


def _maskformer_keys(config: Mapping[str, Any]) -> Mapping[str, Any]:
    has_only_cap = config.get("size") is None and config.get("max_size") is not None
    return {**config, "size": 800} if has_only_cap else config


def _owl_keys(config: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**config, "do_rescale": config["rescale"]} if "rescale" in config else config


def _donut_keys(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """A size that is a list has its width first."""
    return {**config, "size": config["size"][::-1]} if isinstance(config.get("size"), list | tuple) else config


def _usual(rule: Rule = rules.usual) -> Row:
    return Row((resize(rule), center_crop, normalize, pad), padded_if_asked)


def _detector(*resizing: steps.Step) -> Row:
    row = Row((*resizing, normalize, when("do_pad", steps.pad_with_mask)), padded_if_asked, respell=_detr_keys)
    return row.having(DETR_SIZE, LINEAR, IMAGENET, max_size=1333)


USUAL = _usual()
UNPADDED = Row((resize(), center_crop, normalize))
RESIZED = Row((resize(), normalize))
LIKE_CLIP = USUAL.having(224, CUBIC, CLIP, **SHORT, **CROP_224)
LIKE_DETR = _detector(resize(rules.detr))
LIKE_DPT = Row((resize(rules.dpt), normalize, steps.pad_to_multiple)).having(384, CUBIC, ensure_multiple_of=1)
LIKE_JANUS = Row((resize(rules.janus), steps.pad_to_square, normalize)).having(
    384, CUBIC, CLIP, min_size=14, do_pad=True
)
LIKE_MASKFORMER = Row(
    (resize(rules.maskformer), normalize, steps.pad_with_mask), "pad", respell=_maskformer_keys
).having(DETR_SIZE, LINEAR, IMAGENET, size_divisor=32)
LIKE_DOC_LAYOUT = Row((interpolate(floats_if=()), center_crop, normalize, pad), padded_if_asked, "torch").having(
    800, CUBIC, UNIT
)
LIKE_TIPS = USUAL.having(448, LINEAR, do_normalize=False).on_torch()
QWEN_PATCHES = {"patch_size": 14, "temporal_patch_size": 2, "merge_size": 2}

ROWS = {
    "Beit": UNPADDED.having(224, CUBIC, crop_size=224),
    "Bit": LIKE_CLIP,
    "Blip": USUAL.having(384, CUBIC, CLIP),
    "BridgeTower": Row(
        (resize(rules.vilt), when("do_center_crop", steps.bridgetower_crop), normalize), steps.padded_to_largest
    ).having(288, CUBIC, CLIP, do_center_crop=True, crop_size=288, size_divisor=32, do_pad=True),
    "CHMv2": Row((resize(rules.dpt), center_crop, normalize, steps.pad_to_multiple), only="torch").having(
        384,
        CUBIC,
        ((0.42, 0.411, 0.296), (0.213, 0.156, 0.143)),
        **{"do_resize": False, "keep_aspect_ratio": True, "ensure_multiple_of": 16, "do_pad": True, "size_divisor": 16},
    ),
    "CLIP": replace(LIKE_CLIP, steps=_usual(rules.clip).steps),
    "Chameleon": USUAL.having(512, LANCZOS, (1, 1), **SHORT, do_center_crop=True, crop_size=512, rescale_factor=0.0078),
    "ChineseCLIP": LIKE_CLIP,
    "ConditionalDetr": LIKE_DETR,
    "ConvNext": Row((when("do_resize", steps.convnext_resize), center_crop, normalize)).having(384, CUBIC),
    "DINOv3ViT": Row((interpolate(antialias=True), center_crop, normalize), only="torch").having(224, LINEAR, IMAGENET),
    "DPT": replace(LIKE_DPT, steps=(resize(rules.dpt), steps.center_crop_on_torch, normalize, steps.pad_to_multiple)),
    "DeepseekVL": LIKE_JANUS,
    "DeformableDetr": LIKE_DETR,
    "DeiT": USUAL.having(256, CUBIC, **CROP_224),
    "DepthPro": Row((interpolate(floats_if=("do_rescale", "do_normalize")), normalize), only="torch").having(
        1536, LINEAR
    ),
    "Detr": LIKE_DETR,
    "Donut": Row(
        (
            unless("do_align_long_axis"),
            resize(rules.donut),
            when("do_thumbnail", steps.donut_thumbnail),
            when("do_pad", steps.donut_pad),
            center_crop,
            normalize,
        ),
        respell=_donut_keys,
    ).having((2560, 1920), LINEAR, do_thumbnail=True, do_pad=True),
    "EfficientNet": Row((resize(), center_crop, steps.offset_normalize("rescale_offset", "include_top"))).having(
        346, CUBIC, crop_size=289, include_top=True
    ),
    "Eomt": Row((unless("do_split_image"), resize(), when("do_pad", steps.eomt_pad), normalize)).having(
        {"shortest_edge": 640, "longest_edge": 640}, LINEAR, IMAGENET, **SHORT
    ),
    "Flava": Row((unless("return_image_mask", "return_codebook_pixels"), *UNPADDED.steps)).having(
        224, CUBIC, CLIP, **CROP_224
    ),
    "GLPN": Row((resize(rules.glpn), normalize)).having(None, LINEAR, do_normalize=False, size_divisor=32),
    "GroundingDino": LIKE_DETR,
    "Idefics": _usual(rules.idefics).having(224, CUBIC, CLIP),
    "ImageGPT": Row((unless("do_color_quantize"), resize(), steps.center_crop_on_torch, normalize)).having(
        256, LINEAR, do_color_quantize=True
    ),
    "Janus": LIKE_JANUS,
    "LayoutLMv3": UNPADDED.having(224, LINEAR),
    "Levit": _usual(rules.levit).having(224, CUBIC, IMAGENET, **SHORT, **CROP_224),
    "Llava": Row((steps.pad_to_square, *UNPADDED.steps)).having(224, CUBIC, CLIP, **SHORT, **CROP_224),
    "Mask2Former": LIKE_MASKFORMER,
    "MaskFormer": LIKE_MASKFORMER,
    "MobileNetV1": USUAL.having(256, LINEAR, **SHORT, **CROP_224),
    "MobileNetV2": UNPADDED.having(256, LINEAR, **SHORT, **CROP_224),
    "OneFormer": Row(RESIZED.steps, "pad").having(DETR_SIZE, LINEAR, IMAGENET, **SHORT),
    "OwlViT": replace(USUAL, respell=_owl_keys).having(768, CUBIC, CLIP, crop_size=768),
    "PI0": USUAL.having({"max_height": 224, "max_width": 224}, CUBIC, **SHORT, do_pad=True, pad_size=224).on_torch(),
    "PPChart2Table": USUAL.having(1024, CUBIC, CLIP),
    "PPDocLayoutV2": LIKE_DOC_LAYOUT,
    "PPDocLayoutV3": LIKE_DOC_LAYOUT,
    "Perceiver": Row((when("do_center_crop", steps.perceiver_crop), resize(), normalize)).having(
        224, CUBIC, IMAGENET, do_center_crop=True, crop_size=256
    ),
    "PoolFormer": _usual(rules.poolformer).having(224, CUBIC, IMAGENET, **SHORT, **CROP_224, crop_pct=0.9),
    "PromptDepthAnything": LIKE_DPT,
    "Pvt": USUAL.having(224, CUBIC, IMAGENET),
    "RTDetr": Row((resize(), normalize, when("do_pad", steps.pad_with_mask)), padded_if_asked).having(
        (640, 640), LINEAR, IMAGENET, **SHORT, do_normalize=False
    ),
    "RfDetr": _detector(interpolate(rules.detr)).on_torch(),
    "Sam": _usual(rules.sam).having({"longest_edge": 1024}, LINEAR, IMAGENET, do_pad=True, pad_size=1024),
    "Sam2": USUAL.having(1024, LINEAR, IMAGENET).on_torch(),
    "Sam3": USUAL.having(1008, LINEAR).on_torch(),
    "Sapiens2": Row((when("do_resize", steps.sapiens_resize), center_crop, normalize), only="torch").having(
        (1024, 768), LINEAR, IMAGENET, crop_size=224
    ),
    "SegGpt": RESIZED.having(448, CUBIC, IMAGENET),
    "Segformer": RESIZED.having(512, LINEAR, IMAGENET),
    "Siglip": USUAL.having((224, 224), CUBIC, **SHORT),
    "SuperPoint": Row((unless("do_grayscale"), resize(), rescale)).having((480, 640), LINEAR, **SHORT),
    "TextNet": Row((resize(rules.textnet), center_crop, normalize)).having(
        640, LINEAR, IMAGENET, crop_size=224, size_divisor=32
    ),
    "Tipsv2": LIKE_TIPS,
    "Tipsv2Dpt": LIKE_TIPS,
    "ViT": USUAL.having(224, LINEAR),
    "VideoLlava": Row((resize(rules.shortest_first), center_crop, normalize), only="pillow").having(
        224, CUBIC, CLIP, **SHORT, **CROP_224
    ),
    "VideoMAE": UNPADDED.having(224, LINEAR, **SHORT, **CROP_224),
    "Vilt": Row((resize(rules.vilt), normalize), steps.padded_to_largest).having(
        384, CUBIC, size_divisor=32, do_pad=True
    ),
    "Vivit": Row((resize(rules.shortest_first), center_crop, steps.offset_normalize("offset")), only="pillow").having(
        256, LINEAR, **SHORT, **CROP_224, rescale_factor=1 / 127.5, offset=True
    ),
    "Yolos": _detector(resize(rules.yolos)),
    "Qwen2VL": Row((resize(rules.qwen), normalize, steps.merged_patches), "concatenate").having(
        {"shortest_edge": 3136, "longest_edge": 1003520}, CUBIC, CLIP, **QWEN_PATCHES
    ),
}
