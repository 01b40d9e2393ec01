"""Every image processor that is covered, by its name without "ImageProcessor"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pyresize.presets.families import (
    fuyu,
    gemma3,
    idefics2,
    idefics3,
    internvl,
    lfm2_vl,
    llava_next,
    mllama,
    pixtral,
    qwen2_vl,
    siglip2,
)
from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import (
    CUBIC,
    LANCZOS,
    LINEAR,
    Row,
    masked,
    masked_if_asked,
    padded_if_asked,
    padded_to_largest,
)
from pyresize.presets.processors.rules import Rule
from pyresize.presets.processors.steps import center_crop, interpolate, normalize, pad, rescale, resize, unless, when
from pyresize.presets.steps import CLIP, IMAGENET

SHORT = {"default_to_square": False}  # a bare size is the shortest edge
CROP_224 = {"do_center_crop": True, "crop_size": 224}
UNIT = (0, 1)
PADDLE = IMAGENET[0][::-1], IMAGENET[1][::-1]
SCALINGS = ("do_rescale", "do_normalize")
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


def _swin2sr_keys(config: Mapping[str, Any]) -> Mapping[str, Any]:
    return config if config.get("pad_size") is None else {"size_divisor": config["pad_size"], **config}


def _always_linear(config: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**config, "resample": LINEAR}


def _usual(rule: Rule = rules.usual) -> Row:
    return Row((resize(rule), center_crop, normalize, pad), padded_if_asked)


def _detector(*resizing: steps.Step) -> Row:
    row = Row((*resizing, normalize, when("do_pad", steps.pad_with_mask)), masked_if_asked, respell=_detr_keys)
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
    (resize(rules.maskformer), normalize, steps.pad_with_mask), masked, respell=_maskformer_keys
).having(DETR_SIZE, LINEAR, IMAGENET, size_divisor=32)
LIKE_DOC_LAYOUT = Row((interpolate(floats_if=()), center_crop, normalize, pad), padded_if_asked, "torch").having(
    800, CUBIC, UNIT
)
LIKE_TIPS = USUAL.having(448, LINEAR, do_normalize=False).on_torch()

ROWS = {
    "Beit": UNPADDED.having(224, CUBIC, crop_size=224),
    "Bit": LIKE_CLIP,
    "Blip": USUAL.having(384, CUBIC, CLIP),
    "BridgeTower": Row(
        (resize(rules.vilt), when("do_center_crop", steps.bridgetower_crop), normalize), padded_to_largest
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
    "DepthPro": Row((interpolate(floats_if=SCALINGS), normalize), only="torch").having(1536, LINEAR),
    "Detr": LIKE_DETR,
    "Donut": Row(
        (
            when("do_align_long_axis", steps.align_long_axis),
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
    "LayoutLMv2": Row((resize(), steps.levels, steps.to_bgr)).having(224, LINEAR),
    "LayoutLMv3": UNPADDED.having(224, LINEAR),
    "Levit": _usual(rules.levit).having(224, CUBIC, IMAGENET, **SHORT, **CROP_224),
    "Llava": Row((steps.pad_to_square, *UNPADDED.steps)).having(224, CUBIC, CLIP, **SHORT, **CROP_224),
    "Mask2Former": LIKE_MASKFORMER,
    "MaskFormer": LIKE_MASKFORMER,
    "MobileNetV1": USUAL.having(256, LINEAR, **SHORT, **CROP_224),
    "MobileNetV2": UNPADDED.having(256, LINEAR, **SHORT, **CROP_224),
    "MobileViT": Row((resize(), center_crop, rescale, when("do_flip_channel_order", steps.to_bgr))).having(
        224, CUBIC, **SHORT, do_center_crop=True, crop_size=256, do_flip_channel_order=True
    ),
    "OneFormer": Row(RESIZED.steps, "pad").having(DETR_SIZE, LINEAR, IMAGENET, **SHORT),
    "OwlViT": replace(USUAL, respell=_owl_keys).having(768, CUBIC, CLIP, crop_size=768),
    "PI0": USUAL.having({"max_height": 224, "max_width": 224}, CUBIC, **SHORT, do_pad=True, pad_size=224).on_torch(),
    "PPChart2Table": USUAL.having(1024, CUBIC, CLIP),
    "PPDocLayoutV2": LIKE_DOC_LAYOUT,
    "PPDocLayoutV3": LIKE_DOC_LAYOUT,
    "PPLCNet": Row((resize(rules.lcnet), center_crop, normalize, steps.to_bgr), only="torch").having(
        256, LINEAR, PADDLE, **CROP_224, resize_short=256, size_divisor=1
    ),
    "PPOCRV5ServerDet": Row(
        (interpolate(rules.text_detection, antialias=True, floats_if=("do_resize",)), normalize, steps.to_bgr),
        only="torch",
    ).having(960, LINEAR, PADDLE, limit_side_len=960, limit_type="max", max_side_limit=4000),
    "Perceiver": Row((when("do_center_crop", steps.perceiver_crop), resize(), normalize)).having(
        224, CUBIC, IMAGENET, do_center_crop=True, crop_size=256
    ),
    "PoolFormer": _usual(rules.poolformer).having(224, CUBIC, IMAGENET, **SHORT, **CROP_224, crop_pct=0.9),
    "PromptDepthAnything": LIKE_DPT,
    "Pvt": USUAL.having(224, CUBIC, IMAGENET),
    "RTDetr": Row((resize(), normalize, when("do_pad", steps.pad_with_mask)), masked_if_asked).having(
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
    "Swin2SR": Row((when("do_pad", steps.swin2sr_pad), rescale), respell=_swin2sr_keys).having(
        None, CUBIC, do_pad=True, size_divisor=8
    ),
    "TextNet": Row((resize(rules.textnet), center_crop, normalize)).having(
        640, LINEAR, IMAGENET, crop_size=224, size_divisor=32
    ),
    "Tipsv2": LIKE_TIPS,
    "Tipsv2Dpt": LIKE_TIPS,
    "Tvp": Row(
        (
            resize(rules.tvp),
            center_crop,
            normalize,
            when("do_pad", steps.tvp_pad),
            when("do_flip_channel_order", steps.to_bgr),
        )
    ).having(
        {"longest_edge": 448},
        LINEAR,
        **SHORT,
        do_center_crop=True,
        crop_size=448,
        do_pad=True,
        pad_size=448,
        constant_values=0,
        pad_mode="constant",
        do_flip_channel_order=True,
    ),
    "UVDoc": Row(
        (interpolate(rules.fixed, corners=True, floats_if=SCALINGS), normalize, steps.to_bgr),
        only="torch",
        respell=_always_linear,
    ).having((712, 488), LINEAR, do_normalize=False),
    "ViT": USUAL.having(224, LINEAR),
    "VideoLlava": Row((resize(rules.shortest_first), center_crop, normalize), only="pillow").having(
        224, CUBIC, CLIP, **SHORT, **CROP_224
    ),
    "VideoMAE": UNPADDED.having(224, LINEAR, **SHORT, **CROP_224),
    "Vilt": Row((resize(rules.vilt), normalize), padded_to_largest).having(384, CUBIC, size_divisor=32, do_pad=True),
    "Vivit": Row((resize(rules.shortest_first), center_crop, steps.offset_normalize("offset")), only="pillow").having(
        256, LINEAR, **SHORT, **CROP_224, rescale_factor=1 / 127.5, offset=True
    ),
    "Yolos": _detector(resize(rules.yolos)),
    "ZoeDepth": Row((when("do_pad", steps.zoedepth_pad), interpolate(rules.dpt, corners=True), normalize)).having(
        (384, 512), LINEAR, do_pad=True, keep_aspect_ratio=True, ensure_multiple_of=1 / 32
    ),
}
for _family in (fuyu, gemma3, idefics2, idefics3, internvl, lfm2_vl, llava_next, mllama, pixtral, qwen2_vl, siglip2):
    ROWS |= _family.ROWS
