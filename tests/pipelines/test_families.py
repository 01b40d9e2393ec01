"""The processors that give tiles or patches, beyond what the walk over every class covers."""

import pickle
import tracemalloc

import numpy as np
import pytest
import transformers
from PIL import Image

import pyresize as pr
from pyresize import presets

from ..support import assert_close, assert_same, noise
from .processors import assert_same_batch, picture, their_batch

pytestmark = pytest.mark.filterwarnings("ignore")
PAN_AND_SCAN = {"do_pan_and_scan": True, "pan_and_scan_min_crop_size": 20}
PAN_AND_SCAN |= {"pan_and_scan_max_num_crops": 4, "pan_and_scan_min_ratio_to_activate": 1.2}
SMALL = {
    "Detr": {"size": 32, "max_size": 48, "pad_size": 48},
    "Gemma3": {"size": 24, **PAN_AND_SCAN},
    "GotOcr2": {"size": 16, "crop_to_patches": True},
    "Idefics2": {"size": {"shortest_edge": 20, "longest_edge": 60}, "do_image_splitting": True},
    "Idefics3": {"size": {"longest_edge": 60}, "max_image_size": {"longest_edge": 16}},
    "Lfm2Vl": {"tile_size": 16, "encoder_patch_size": 4, "min_image_tokens": 4, "max_image_tokens": 24},
    "LlavaNext": {"size": 32, "crop_size": 32, "image_grid_pinpoints": [[32, 64], [64, 32], [64, 64], [96, 32]]},
    "Mllama": {"size": 32},
    "Pixtral": {"size": {"longest_edge": 64}, "patch_size": 7},
    "Qwen2VL": {"patch_size": 4, "min_pixels": 400, "max_pixels": 4000},
    "Siglip2": {"patch_size": 4, "max_num_patches": 50},
}
FAMILIES = pytest.mark.parametrize("name", SMALL)


def preset_of(name, **options):
    return presets.from_huggingface(SMALL[name], processor=name, **options)


@FAMILIES
def test_many_shapes_in_one_batch(name, rng):
    shapes = [*rng.integers(12, 150, (24, 2)).tolist(), (40, 50), (50, 40), (32, 64), (64, 64), (30, 90)]
    images, name = [picture(*shape) for shape in shapes], f"{name}ImageProcessor"
    got = presets.from_huggingface(SMALL[name.removesuffix("ImageProcessor")], processor=name, like="torch")
    expected = their_batch(name, "torch", SMALL[name.removesuffix("ImageProcessor")], images)
    assert_same_batch(got.batch(images, threads=2), expected, name)


@FAMILIES
def test_one_image_is_a_batch_of_one_whatever_form_it_comes_in(name):
    preset, image = preset_of(name), picture(47, 100)
    expected = preset.batch([image])
    backwards = np.asarray(image)[::-1, ::-1].copy()[::-1, ::-1]
    for got in (preset(image), preset(backwards), preset(image.convert("RGBA")), next(iter(preset.stream([image])))):
        np.testing.assert_equal(got, expected)
    np.testing.assert_equal(preset.batch([0], loader=lambda _: image), expected)
    np.testing.assert_equal(preset(image.convert("L")), preset(image.convert("L").convert("RGB")))
    assert_same(preset_of(name, dtype="float16")(image)["pixel_values"], expected["pixel_values"].astype("float16"))


@FAMILIES
def test_results_share_no_memory_between_calls(name):
    preset, image = preset_of(name), picture(47, 100)
    first, expected = preset(image), preset.batch([image])
    for array in first.values():
        array[...] = 7
    np.testing.assert_equal(preset(image), expected)


@FAMILIES
def test_a_pickle_names_only_public_modules(name):
    assert b"pyresize.presets." not in pickle.dumps(preset_of(name))


@FAMILIES
def test_a_model_gets_every_key(name):
    preset, image = preset_of(name), picture(47, 100)
    assert list(pr.Pipeline([preset, lambda batch: list(batch)])(image)) == list(preset(image))


@pytest.mark.parametrize("name", sorted(SMALL.keys() - {"Qwen2VL"}))
def test_a_stack_of_images_is_not_taken_for_one(name):
    with pytest.raises(ValueError, match="one image at a time"):
        preset_of(name)(np.zeros((2, 40, 40, 3), np.uint8))


def test_geometry_follows_an_image_that_stays_whole_and_refuses_tiles():
    assert preset_of("Pixtral").geometry((100, 200, 3)).forward([[200, 100]]).tolist() == [[70, 35]]
    assert preset_of("Detr").geometry((100, 200, 3)).size == (48, 48)
    with pytest.raises(ValueError, match="cannot tell how"):
        preset_of("LlavaNext").geometry((100, 200, 3))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("GotOcr2", {"size": 448, "crop_to_patches": True}),
        ("LlavaNext", {"size": 336, "crop_size": 336}),
        ("Lfm2Vl", {}),
        ("Pixtral", {}),
        ("Qwen2VL", {}),
        ("Siglip2", {"max_num_patches": 4096}),
    ],
)
def test_a_large_result_is_right_and_is_not_copied(name, settings):
    images = [picture(800, 1100), picture(1100, 800)]
    preset = presets.from_huggingface(settings, processor=name, like="torch")
    tracemalloc.start()
    try:
        batch = preset.batch(images, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak - batch["pixel_values"].nbytes < 3 << 20
    assert_same_batch(batch, their_batch(f"{name}ImageProcessor", "torch", settings, images), name)


def test_an_image_that_pillow_keeps_in_several_blocks():
    image = Image.fromarray(np.asarray(picture(64, 64)).repeat(33, 0).repeat(33, 1))
    for name in SMALL:
        np.testing.assert_equal(preset_of(name)(image), preset_of(name)(np.asarray(image)))


@pytest.mark.parametrize(("frames", "group"), [(1, 2), (4, 2), (5, 2), (5, 3), (7, 3), (3, 1), (2, 5)])
def test_qwen_on_video(rng, frames, group):
    videos = [noise(rng, (frames, 45, 70, 3), "uint8"), noise(rng, (2, 90, 33, 3), "uint8")]
    theirs = transformers.Qwen2VLVideoProcessor(temporal_patch_size=group, min_pixels=3000, max_pixels=9000)
    got, expected = presets.from_huggingface(theirs).batch(videos), theirs(videos, return_tensors="np")
    assert list(got) == list(expected)
    assert_same(got["video_grid_thw"], expected["video_grid_thw"])
    assert_close(got["pixel_values_videos"], expected["pixel_values_videos"], 1e-6)


def test_the_settings_for_video_are_found_in_a_folder(tmp_path):
    theirs = transformers.Qwen2VLVideoProcessor(max_pixels=200000)
    theirs.save_pretrained(tmp_path)
    transformers.Qwen2VLImageProcessor().save_pretrained(tmp_path)
    assert presets.from_huggingface(tmp_path, processor="Qwen2VLVideoProcessor") == presets.from_huggingface(theirs)
    assert presets.from_huggingface(tmp_path) == presets.qwen2_vl()
    with pytest.raises(ValueError, match="do_sample_frames"):
        presets.from_huggingface(theirs, do_sample_frames=True)


def test_videomae_takes_a_video(rng):
    videos = [noise(rng, (3, 45, 70, 3), "uint8"), noise(rng, (3, 90, 33, 3), "uint8")]
    theirs = transformers.VideoMAEImageProcessorPil(size=32, crop_size=32)
    expected = theirs([list(video) for video in videos], return_tensors="np")["pixel_values"]
    assert_close(presets.from_huggingface(theirs).batch(videos), expected, 1e-6)


def test_a_setting_in_the_call_must_be_one_that_is_read():
    with pytest.raises(TypeError, match="crop_to_patchs"):
        preset_of("GotOcr2", crop_to_patchs=True)
    with pytest.raises(ValueError, match="max_patches is 1000000, and the limit is 4096"):
        preset_of("GotOcr2", max_patches=10**6)


def test_concatenating_pads_only_when_asked():
    arrays = [np.ones((1, 2)), np.ones((2, 3))]
    padded = pr.Pipeline([np.negative], collate="concatenate-pad").batch(arrays)
    assert padded.tolist() == [[-1, -1, 0], [-1, -1, -1], [-1, -1, -1]]
    with pytest.raises(ValueError, match="cannot be joined"):
        pr.Pipeline([np.negative], collate="concatenate").batch(arrays)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("Detr", SMALL["Detr"]),
        ("Donut", {"size": {"height": 90, "width": 60}}),
        ("MobileViT", {"size": 40, "crop_size": 36}),
        ("Pixtral", SMALL["Pixtral"]),
        ("Swin2SR", {}),
        ("ZoeDepth", {"size": [64, 96], "ensure_multiple_of": 8}),
    ],
)
def test_a_mask_and_a_point_go_where_their_pixels_do(name, settings):
    labels = np.zeros((80, 120), np.uint8)
    labels[20:50, 30:70] = 1
    preset = presets.from_huggingface(settings | {"do_normalize": False}, processor=name)
    pixels, mask, [point] = preset(labels * 255, pr.Mask(labels), pr.Points([[50.0, 35.0]]))
    plane = (pixels["pixel_values"][0] if isinstance(pixels, dict) else pixels)[0]
    assert mask[plane > 0.9].all() and not mask[plane < 0.1].any()
    assert np.allclose(np.argwhere(mask).mean(0)[::-1] + 0.5, point, atol=1)


def test_a_point_follows_donuts_turn_and_a_mask_is_refused():
    image = np.zeros((40, 60), np.uint8)
    image[5, 50] = 255
    preset = presets.from_huggingface({"size": [40, 60], "do_align_long_axis": True}, processor="Donut")
    pixels, [point] = preset(image, pr.Points([[50.5, 5.5]]))
    assert (np.argwhere(pixels[0] > 0)[:, ::-1] + 0.5).tolist() == [point.tolist()]
    with pytest.raises(ValueError, match="a mask cannot follow"):
        preset(image, pr.Mask(image))


@pytest.mark.parametrize("shape", [(24, 36, 3), (5, 24, 36, 3), (900, 960, 3)])
def test_merged_patches_may_normalise_last(rng, shape):
    x, normalize = noise(rng, shape, "uint8"), pr.Normalize((0.1, 0.2, 0.3), 0.5, to="CHW")
    np.testing.assert_equal(presets.MergedPatches(6, 3, 2, normalize)(x), presets.MergedPatches(6, 3, 2)(normalize(x)))
