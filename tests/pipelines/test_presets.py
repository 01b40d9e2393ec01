"""The recipes rebuilt from Pillow, OpenCV and NumPy. test_real_presets.py compares them with their libraries."""

import json
import pickle

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import pyresize as pr
from pyresize import presets

from ..support import assert_same, noise

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
HALF = 0.5, 0.5
LINEAR, CUBIC = Image.Resampling.BILINEAR, Image.Resampling.BICUBIC
RESNET = {"feature_extractor_type": "ConvNextFeatureExtractor", "crop_pct": 0.875, "size": 224, "resample": 3}


@pytest.fixture
def image(rng):
    return Image.fromarray(noise(rng, (427, 640, 3), "uint8"))


def normalized(pixels, constants):
    mean, std = map(np.float32, constants)
    return np.ascontiguousarray(((np.float32(pixels) / np.float32(255) - mean) / std).transpose(2, 0, 1))


@pytest.mark.parametrize(
    ("pipeline", "size", "resample", "corner", "constants"),
    [
        (presets.imagenet(), (256, 383), LINEAR, (16, 80), IMAGENET),
        (presets.timm((3, 224, 224), crop_pct=0.95), (235, 352), CUBIC, (6, 64), IMAGENET),
        (presets.timm(crop_mode="squash"), (256, 256), CUBIC, (16, 16), IMAGENET),
        (presets.clip(), (224, 335), CUBIC, (0, 55), CLIP),
        (presets.siglip(), (224, 224), CUBIC, None, HALF),
        (presets.vit(), (224, 224), LINEAR, None, HALF),
        (presets.dinov2(), (256, 383), CUBIC, (16, 79), IMAGENET),
        (presets.detr(), (800, 1199), LINEAR, None, IMAGENET),
        (presets.from_huggingface(RESNET), (256, 383), CUBIC, (16, 79), HALF),
    ],
)
def test_a_recipe_has_its_sizes_and_bits(image, pipeline, size, resample, corner, constants):
    pixels = np.asarray(image.resize(size[::-1], resample))
    pixels = pixels[corner[0] :, corner[1] :][:224, :224] if corner else pixels
    assert_same(pickle.loads(pickle.dumps(pipeline))(image), normalized(pixels, constants))


def test_like_torch_is_the_torchvision_path(image):
    tensor = torch.tensor(np.asarray(image)).permute(2, 0, 1)[None]
    pixels = torch.nn.functional.interpolate(tensor, (224, 335), mode="bicubic", antialias=True)[0, :, :, 55:279]
    mean, std = (np.float32(values)[:, None, None] * np.float32(255) for values in CLIP)
    assert_same(presets.clip(like="torch")(image), np.ascontiguousarray((pixels.numpy() - mean) / std))


def test_sam_pads_after_normalising(image):
    expected = normalized(np.asarray(image.resize((1024, 683), LINEAR)), IMAGENET)
    assert_same(presets.sam()(image), np.pad(expected, ((0, 0), (0, 341), (0, 0))))


def test_detrs_cap_can_fall_one_short():
    assert presets.detr()(np.zeros((300, 606), np.uint8)).shape == (3, 660, 1332)


def test_qwens_rows_are_patches_in_blocks(image):
    result, planes = presets.qwen2_vl()(image), normalized(np.asarray(image.resize((644, 420), CUBIC)), CLIP)
    assert result["image_grid_thw"].tolist() == [[1, 30, 46]]
    assert result["pixel_values"].shape == (1380, 1176)
    for row, (y, x) in {0: (0, 0), 1: (0, 1), 2: (1, 0), 4: (0, 2), 92: (2, 0), 1379: (29, 45)}.items():
        patch = planes[:, None, 14 * y : 14 * y + 14, 14 * x : 14 * x + 14]
        assert_same(result["pixel_values"][row], patch.repeat(2, axis=1).ravel())
    batch = presets.qwen2_vl().batch([image, image.resize((56, 84))])
    assert batch["image_grid_thw"].tolist() == [[1, 30, 46], [1, 6, 4]]
    assert batch["pixel_values"].shape == (1380 + 24, 1176)


@pytest.mark.parametrize(
    ("options", "size", "above", "below"),
    [
        ({}, (427, 640), 106, 107),
        ({"stride": 32}, (427, 640), 10, 11),
        ({"size": (300, 400), "centre": False}, (267, 400), 0, 33),
    ],
)
def test_letterbox_is_opencvs_resize_in_a_gray_border(image, options, size, above, below):
    # Up to four channels, Arm builds have other bytes.
    pixels = cv2.resize(np.dstack([image] * 2), size[::-1])[..., :3]
    expected = normalized(np.pad(pixels, ((above, below), (0, 0), (0, 0)), constant_values=114), (0, 1))
    assert_same(presets.letterbox(**options)(image), expected)
    assert_same(presets.letterbox(bgr=True, **options)(np.asarray(image)[..., ::-1].copy()), expected)


def test_clean_fid_resizes_floats_and_clips(image):
    image = image.point(lambda value: 255 * (value > 127)).crop((0, 0, 200, 427))
    planes = [band.convert("F").resize((299, 299), CUBIC) for band in image.split()]
    assert_same(presets.clean_fid()(image), np.stack(planes, axis=-1).clip(0, 255))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "YCbCr"])
def test_other_modes_are_converted_as_pillow_does(rng, mode):
    image = Image.fromarray(noise(rng, (40, 50, 4), "uint8"))
    image = image.convert(mode) if "A" in mode else image.convert("RGB").convert(mode)
    pipeline = presets.imagenet(16, 20)
    assert_same(pipeline(image), pipeline(image.convert("RGB")))
    if mode in ("L", "LA", "RGBA"):
        assert_same(pipeline(np.asarray(image)), pipeline(image))


def test_alpha_can_be_composited_on_white():
    pixels = np.stack([*[np.arange(256)[:, None].repeat(256, 1)] * 3, np.arange(256)[None].repeat(256, 0)], -1)
    image = Image.fromarray(pixels.astype(np.uint8))
    expected = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    assert_same(np.array(presets.ToRGB(alpha="white")(image)), np.asarray(expected))


@pytest.mark.parametrize(
    ("x", "message"), [(np.zeros((9, 9, 3)), "uint8"), (np.zeros((3, 9, 9), "u1"), "channels first")]
)
def test_an_ambiguous_array_is_refused(x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        presets.imagenet()(x)


@pytest.mark.parametrize(
    ("old", "pipeline"),
    [
        ({"feature_extractor_type": "CLIPFeatureExtractor", "size": 224, "crop_size": 224}, presets.clip()),
        ({"image_processor_type": "CLIPImageProcessorFast", "size": {"shortest_edge": 224}}, presets.clip()),
        (
            {"image_processor": {"image_processor_type": "SiglipImageProcessor", "do_convert_rgb": None}},
            presets.siglip(),
        ),
        (
            {"feature_extractor_type": "DetrFeatureExtractor", "size": 600, "max_size": 900, "format": "coco_detection"}
            | {"pad_and_return_pixel_mask": True},
            presets.detr(600, 900),
        ),
        ({"image_processor_type": "Qwen2VLImageProcessor", "max_pixels": 9999}, presets.qwen2_vl(3136, 9999)),
        (
            {"do_normalize": True, "do_resize": True, "image_mean": [0.5] * 3, "image_std": [0.5] * 3, "size": 224},
            presets.vit(),
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_old_and_new_spellings_from_a_dict_a_file_or_a_folder(tmp_path, old, pipeline, encoding):
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(old), encoding)
    for source in (old, tmp_path, str(tmp_path / "preprocessor_config.json")):
        assert presets.from_huggingface(source) == pipeline


def test_the_models_config_names_the_class_where_the_settings_do_not(tmp_path):
    (tmp_path / "preprocessor_config.json").write_text('{"size": 224}')
    with pytest.raises(ValueError, match="processor="):
        presets.from_huggingface(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "clip"}')
    assert presets.from_huggingface(tmp_path) == presets.clip()


@pytest.mark.parametrize(
    "setting",
    [
        {"input_data_format": "channels_first"},
        {"image_std": [0.5, 0, 0.5]},
        {"image_mean": "imagenet"},
        {"do_normalize": "no"},
        {"crop_size": None, "do_center_crop": True},
        {"resample": 9},
        {"size": {"longest_edge": 5}},
        {"image_processor_type": "MolmoImageProcessor"},
    ],
)
def test_a_setting_that_cannot_be_honoured_is_named(setting):
    with pytest.raises((TypeError, ValueError), match=next(iter(setting))):
        pr.presets.from_huggingface({"image_processor_type": "ViTImageProcessor"} | setting)


def test_a_setting_that_is_null_is_off(image):
    preset = presets.from_huggingface({"do_normalize": None, "image_mean": None}, processor="ViT")
    assert_same(preset(image), normalized(image.resize((224, 224), LINEAR), (0, 1)))


def test_siglips_bare_size_is_the_short_edge_in_a_file_and_a_square_in_the_function(image):
    assert presets.from_huggingface({"size": 64}, processor="Siglip")(image).shape == (3, 64, 95)
    assert presets.siglip(64)(image).shape == (3, 64, 64)


def test_sam_refuses_an_image_that_is_larger_than_its_pad_size(image):
    with pytest.raises(ValueError, match=r"\(427, 640\) does not fit in pad_size=\(500, 500\)"):
        presets.from_huggingface({"do_resize": False, "pad_size": 500}, processor="Sam")(image)


@pytest.mark.parametrize(
    ("spelling", "plain"),
    [
        ({"resample": 3.0, "size": {"height": 64.0, "width": 48}}, {"resample": 3, "size": [64, 48]}),
        ({"image_seq_length": 577, "auto_map": {"AutoProcessor": "a.B"}, "size_divisor": 32, "labels": ["cat"]}, {}),
        ({"do_resize": False, "size": {"shortest_edge": -1}, "crop_size": -1}, {"do_resize": False}),
        ({"image_processor_type": "DonutFeatureExtractor"}, {"image_processor_type": "DonutImageProcessor"}),
        ({"image_processor_type": "Qwen2_5_VLImageProcessor"}, {"image_processor_type": "Qwen2VLImageProcessor"}),
        ({"image_processor_type": "GroundingDINOImageProcessor"}, {"image_processor_type": "DetrImageProcessorFast"}),
    ],
)
def test_other_spellings_and_idle_keys_change_nothing(spelling, plain):
    blip = {"image_processor_type": "BlipImageProcessor"}
    assert presets.from_huggingface(blip | spelling) == presets.from_huggingface(blip | plain)


def test_settings_that_leave_nothing_to_a_class_need_none():
    settings = {"do_resize": True, "size": {"height": 8, "width": 9}, "resample": 3, "do_normalize": True}
    settings |= {"image_mean": 0.5, "image_std": 1, "feature_extractor_type": "ImageFeatureExtractor"}
    assert presets.from_huggingface(settings) == presets.from_huggingface(settings, processor="Blip")
    for doubtful in ({"size": 8}, {"crop_size": 4}, {"do_pad": True}, {"crop_pct": 0.9}):
        with pytest.raises(ValueError, match="processor="):
            presets.from_huggingface(settings | doubtful)


@pytest.mark.parametrize("missing", ["folder", "folder/settings.json", "./a/b", "a/b/c"])
def test_what_is_no_name_on_the_hub_is_a_missing_file(missing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match="no file or folder"):
        presets.from_huggingface(missing)


@pytest.mark.parametrize(
    "name", ["imagenet", "timm", "clip", "siglip", "vit", "dinov2", "detr", "sam", "qwen2_vl", "letterbox", "clean_fid"]
)
def test_every_preset_takes_alpha(name):
    clear, white = Image.new("RGBA", (30, 20), (0, 0, 0, 0)), Image.new("RGB", (30, 20), "white")
    preset = getattr(presets, name)
    np.testing.assert_equal(preset(alpha="white")(clear), preset()(white))


@pytest.mark.parametrize("preset", [presets.imagenet, presets.timm, presets.clip])
def test_the_other_names_of_libraries(preset):
    assert preset(like="torchvision") == preset(like="torch")
    for like in ("pillow-12", "pillow-12.2"):
        assert preset(like=like).stages[1] == preset().stages[1].replace(like=like)
    for like in ("opencv", "torchvision-v1"):
        with pytest.raises(ValueError, match=f"like is '{like}'"):
            preset(like=like)
