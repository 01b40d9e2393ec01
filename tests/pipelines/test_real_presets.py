"""The presets against torchvision, timm and transformers, on photos."""

import json
import types

import huggingface_hub
import numpy as np
import pytest
import timm.data
import torch
import transformers
from PIL import Image
from skimage import data
from torchvision.models import ResNet50_Weights
from torchvision.transforms import v2

import pyresize as pr
from pyresize import presets

from ..support import assert_close, assert_same, noise

SIZES = [(427, 640), (640, 427), (375, 500), (333, 501), (1001, 223), (97, 131), (224, 224), (1080, 1920), (300, 606)]


@pytest.fixture(scope="module")
def photos():
    sources = [Image.fromarray(photo()) for photo in (data.chelsea, data.astronaut, data.coffee)]
    return [sources[i % 3].resize(size[::-1], Image.Resampling.LANCZOS) for i, size in enumerate(SIZES)]


def pixels_of(batch):
    return batch["pixel_values"] if isinstance(batch, dict) else batch


@pytest.mark.parametrize("model", ["microsoft/resnet-50", "facebook/detr-resnet-50", "timm/resnet18.a1_in1k"])
def test_a_name_on_the_hub(photos, model):
    """The only test here that needs the network."""
    theirs = transformers.AutoImageProcessor.from_pretrained(
        huggingface_hub.snapshot_download(model, allow_patterns="*config.json"), backend="pil"
    )
    expected = theirs(photos[0], return_tensors="pt")["pixel_values"][0].numpy()
    assert_close(presets.from_huggingface(model)(photos[0]), expected, 1e-6)
    assert_close(presets.from_huggingface(theirs)(photos[0]), expected, 1e-6)


@pytest.mark.parametrize(("like", "suffix"), [("pillow", "Pil"), ("torch", "")])
@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("CLIP", presets.clip),
        ("Siglip", presets.siglip),
        ("ViT", presets.vit),
        ("Detr", presets.detr),
        ("Sam", presets.sam),
        ("Qwen2VL", presets.qwen2_vl),
    ],
)
def test_the_presets_with_a_name_on_photos(photos, name, preset, like, suffix):
    processor = getattr(transformers, f"{name}ImageProcessor{suffix}")()
    raw = presets.from_huggingface(processor.to_dict() | {"do_rescale": False, "do_normalize": False}, like=like)
    for image in photos[::2]:
        expected = processor(image, return_tensors="np", do_rescale=False, do_normalize=False)["pixel_values"]
        assert_close(pixels_of(raw.batch([image])), expected, 0, f"{image.size} before normalising")
        expected = processor(image, return_tensors="np")["pixel_values"]
        assert_close(pixels_of(preset(like=like).batch([image])), expected, 1e-6, f"{image.size}")


def test_detrs_batch_and_mask(photos):
    expected = transformers.DetrImageProcessorPil()(photos[:4], return_tensors="np")
    for name, array in presets.detr().batch(photos[:4]).items():
        assert_close(array, expected[name], 1e-6)


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "LA"])
def test_conversion_to_rgb(photos, mode):
    image = Image.merge("RGBA", [*photos[0].split(), photos[0].split()[0].rotate(180)]).convert(mode)
    expected = transformers.CLIPImageProcessorPil()(image, return_tensors="np")["pixel_values"][0]
    assert_close(presets.clip(alpha="white")(image), expected, 1e-6)


@pytest.mark.parametrize(("weights", "resize"), [("IMAGENET1K_V1", 256), ("IMAGENET1K_V2", 232)])
def test_torchvisions_weights(photos, weights, resize):
    theirs = ResNet50_Weights[weights].transforms()
    for image in photos:
        assert_same(presets.imagenet(resize=resize)(image), theirs(image).contiguous().numpy())


def test_torchvision_on_tensors(photos):
    theirs = v2.Compose([v2.PILToTensor(), v2.Resize(256), v2.CenterCrop(224), v2.ToDtype(torch.float32, scale=True)])
    normalize = v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    for image in photos:
        assert_close(presets.imagenet(like="torch")(image), normalize(theirs(image)).numpy(), 1e-6)


@pytest.mark.parametrize("crop_mode", ["center", "squash", "border"])
@pytest.mark.parametrize("input_size", [(3, 224, 224), (3, 160, 256)])
def test_timm(photos, crop_mode, input_size):
    config = {"input_size": input_size, "crop_pct": 0.95, "crop_mode": crop_mode, "interpolation": "bicubic"}
    for image in photos:
        assert_same(presets.timm(**config)(image), timm.data.create_transform(**config)(image).contiguous().numpy())


@pytest.mark.parametrize("is_nested", [True, False])
def test_a_timm_folder(photos, tmp_path, is_nested):
    config = {"input_size": [3, 96, 96], "test_input_size": [3, 128, 128], "crop_pct": 0.9, "mean": [0.1, 0.2, 0.3]}
    content = {"architecture": "resnet18"} | ({"pretrained_cfg": config} if is_nested else config)
    (tmp_path / "config.json").write_text(json.dumps(content))
    theirs = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=config))
    assert_same(presets.from_huggingface(tmp_path)(photos[0]), theirs(photos[0]).contiguous().numpy())


def test_a_whole_processor_gives_its_image_processor():
    whole = types.SimpleNamespace(image_processor=transformers.ViTImageProcessor(size=32))
    assert presets.from_huggingface(whole) == presets.vit(32, like="torch")
    assert presets.from_huggingface(whole, like="pillow") == presets.vit(32)


def test_timm_with_one_channel(photos):
    config = {"input_size": (1, 32, 32), "mean": (0.4,), "std": (0.2,), "interpolation": "bicubic"}
    expected = timm.data.create_transform(**config)(photos[0].convert("L")).numpy()
    for image in (photos[0], photos[0].convert("L")):
        assert_same(presets.timm(**config)(image), expected)
    assert presets.timm((1, 8, 8))(photos[0]).shape == (1, 8, 8)


@pytest.mark.parametrize(("like", "suffix"), [("pillow", "Pil"), ("torch", "")])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_without_conversion_the_channels_are_the_inputs(rng, mode, like, suffix):
    image = Image.fromarray(noise(rng, (40, 50, 4), "uint8")).convert(mode)
    settings = {"do_convert_rgb": False, "size": 16, "crop_size": 16, "image_mean": 0.5, "image_std": 0.25}
    theirs = getattr(transformers, f"CLIPImageProcessor{suffix}")(**settings)
    for x in (image, np.atleast_3d(image).copy()):
        got = presets.from_huggingface(theirs)(x)
        assert len(got) == len(mode)
        assert_close(got, theirs(x, return_tensors="np")["pixel_values"][0], 1e-6)


def test_a_mean_for_one_channel_keeps_a_gray_image_gray(photos):
    preset = presets.from_huggingface({"image_mean": [0.9], "image_std": [0.2]}, processor="ViT")
    assert preset(photos[0].convert("L")).shape == (1, 224, 224)


@pytest.mark.parametrize("suffix", ["Pil", ""])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("CLIP", {"size": 32, "crop_size": 32}),
        ("Donut", {"size": [40, 30]}),
        ("GotOcr2", {"size": 16, "crop_to_patches": True}),
    ],
)
@pytest.mark.parametrize(("dtype", "top"), [("float32", 1), ("float64", 1), ("float32", 255)])
def test_floats_are_accepted_where_nothing_rescales(rng, name, settings, suffix, dtype, top):
    x = rng.random((45, 70, 3)).astype(dtype) if top == 1 else noise(rng, (45, 70, 3), "uint8").astype(dtype)
    theirs = getattr(transformers, f"{name}ImageProcessor{suffix}")(do_rescale=False, **settings)
    expected = theirs(x, return_tensors="np")["pixel_values"]
    assert_close(pixels_of(presets.from_huggingface(theirs).batch([x])), expected, 2e-5 * top)
    with pytest.raises(TypeError, match="uint8"):
        presets.from_huggingface(theirs, do_rescale=True)(x)


def test_a_mask_follows_floats_as_it_does_bytes(rng):
    x, preset = noise(rng, (20, 30, 3), "uint8"), presets.from_huggingface({}, processor="ViT", do_rescale=False)
    assert_same(preset(x / 255, pr.Mask(x[..., 0]))[1], preset(x, pr.Mask(x[..., 0]))[1])


def test_floats_that_pillow_cannot_take_are_refused():
    preset = presets.from_huggingface({}, processor="ViT", do_rescale=False)
    for value in (-0.5, 1.5, 256, np.nan):
        with pytest.raises(ValueError, match="0 to 1"):
            preset(np.full((9, 9, 3), value, np.float32))
