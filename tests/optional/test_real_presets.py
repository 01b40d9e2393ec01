"""Needs torchvision, timm and transformers 5, and downloads four models' settings."""

import huggingface_hub
import pytest
import timm.data
import torch
import transformers
from PIL import Image
from skimage import data
from torchvision.models import ResNet50_Weights
from torchvision.transforms import v2

from pyresize import presets

from ..support import assert_close, assert_same

SIZES = [(427, 640), (640, 427), (375, 500), (333, 501), (1001, 223), (97, 131), (224, 224), (1080, 1920), (300, 606)]
MODELS = ["microsoft/resnet-50", "google/vit-base-patch16-224", "facebook/dinov2-small", "facebook/detr-resnet-50"]
BACKENDS = pytest.mark.parametrize(("like", "backend"), [("pillow", "pil"), ("torch", "torchvision")])


@pytest.fixture(scope="module")
def photos():
    sources = [Image.fromarray(photo()) for photo in (data.chelsea, data.astronaut, data.coffee)]
    return [sources[i % 3].resize(size[::-1], Image.Resampling.LANCZOS) for i, size in enumerate(SIZES)]


def assert_like(processor, pipeline, like, images):
    raw = presets.from_huggingface(processor.to_dict() | {"do_rescale": False, "do_normalize": False}, like=like)
    for image in images:
        expected = processor(image, return_tensors="np", do_rescale=False, do_normalize=False)["pixel_values"]
        assert_close(pixels_of(raw.batch([image])), expected, 0, f"{image.size} before normalising")
        expected = processor(image, return_tensors="np")["pixel_values"]
        assert_close(pixels_of(pipeline.batch([image])), expected, 1e-6, f"{image.size}")


def pixels_of(batch):
    return batch["pixel_values"] if isinstance(batch, dict) else batch


@BACKENDS
@pytest.mark.parametrize("model", MODELS)
def test_a_models_own_settings(photos, model, like, backend):
    folder = huggingface_hub.snapshot_download(model, allow_patterns="*config.json")
    processor = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
    assert_like(processor, presets.from_huggingface(folder, like=like), like, photos)


@BACKENDS
@pytest.mark.parametrize(
    ("name", "preset", "settings"),
    [
        ("CLIP", presets.clip, {}),
        ("Siglip", presets.siglip, {}),
        ("ViT", presets.vit, {}),
        ("Detr", presets.detr, {}),
        ("Sam", presets.sam, {}),
        ("Qwen2VL", presets.qwen2_vl, {}),
        *((name, None, {}) for name in ("Beit", "Bit", "Blip", "ConvNext", "DeiT")),
        ("CLIP", None, {"size": {"shortest_edge": 101}, "resample": 0}),
        ("Bit", None, {"size": {"max_height": 300, "max_width": 200}, "resample": 1}),
    ],
)
def test_each_class(photos, name, preset, settings, like, backend):
    processor = getattr(transformers, f"{name}ImageProcessor{'Pil' * (backend == 'pil')}")(**settings)
    pipeline = preset(like=like) if preset else presets.from_huggingface(processor.to_dict(), like=like)
    assert_like(processor, pipeline, like, photos)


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
