"""Every image processor of the installed transformers is equal to its preset or is refused by name."""

import inspect
import pickle
import random
import re
from functools import cache
from pathlib import Path

import pytest
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from pyresize import presets
from pyresize.presets.processors import names

from .processors import CLASSES, COVERED, assert_same_batch, backend_class, picture, their_batch

pytestmark = pytest.mark.filterwarnings("ignore")
LIKES = pytest.mark.parametrize("like", ["pillow", "torch"])
SHAPES = [(37, 53), (61, 29), (48, 48), (33, 140), (131, 40), (64, 96), (97, 71), (40, 41)]
DRAWS = 14


def edge(rng):
    return rng.choice([24, 31, 32, 40, 48, 57, 64])


def any_size(rng):
    a, b = edge(rng), edge(rng)
    forms = [a, [a, b], {"height": a, "width": b}, {"height": a, "width": a}, {"shortest_edge": a}]
    return rng.choice([*forms, {"longest_edge": a}, {"shortest_edge": a, "longest_edge": a + b // 2}, fit(a, b)])


def fit(height, width):
    return {"max_height": height, "max_width": width}


def one_of(*values):
    return lambda rng: rng.choice(values)


FLAG = one_of(True, False, None)
CHOICES = {
    "size": any_size,
    "crop_size": lambda rng: rng.choice([edge(rng), {"height": edge(rng), "width": edge(rng)}]),
    "pad_size": one_of(None, {"height": 150, "width": 161}, {"height": 60, "width": 60}),
    "resample": one_of(0, 1, 2, 2, 3, 3, 4, 5),
    "rescale_factor": one_of(1 / 127.5, 0.004),
    "image_mean": one_of([0.1, 0.4, 0.7], 0.3),
    "image_std": one_of([0.2, 0.5, 0.9], 0.4),
    "crop_pct": one_of(0.8, 1.0, None),
    "size_divisor": one_of(0, 1, 7, 16, None),
    "ensure_multiple_of": one_of(1, 7, 14),
    "max_size": one_of(50, 77, None),
    "min_size": one_of(3, 20),
    "image_size": one_of(30, None),
    "resize_short": one_of(45, None),
    "limit_side_len": one_of(64, 100),
    "limit_type": one_of("max", "min", "resize_long"),
    "max_side_limit": one_of(90, None),
    "constant_values": one_of(0, 2),
    "padding_value": one_of(0, 7.0, 0.5),
    "pad_mode": one_of("constant", "reflect"),
    "min_pixels": one_of(900, 3000),
    "max_pixels": one_of(3100, 9000),
    "patch_size": one_of(4, 7),
    "merge_size": one_of(1, 2, 3),
    "temporal_patch_size": one_of(1, 2, 3),
    "spatial_factor": one_of(4, 7),
    "max_num_patches": one_of(7, 30),
    "min_patches": one_of(1, 2),
    "max_patches": one_of(1, 4, 7),
    "max_image_size": one_of({"longest_edge": 16}, {"longest_edge": 21}),
    "image_grid_pinpoints": one_of([[32, 64], [64, 32], [64, 64]], [[40, 80], [120, 40]], [[50, 70]]),
    "max_image_tiles": one_of(1, 3, 6),
    "patch_expand_factor": one_of(1, 2),
    "pan_and_scan_min_crop_size": one_of(10, 31),
    "pan_and_scan_max_num_crops": one_of(1, 3),
    "pan_and_scan_min_ratio_to_activate": one_of(1.0, 2.5),
    "downsample_factor": one_of(1, 3),
    "encoder_patch_size": one_of(2, 8),
    "tile_size": one_of(8, 24),
    "min_tiles": one_of(1, 3),
    "max_tiles": one_of(1, 3, 4),
    "min_image_tokens": one_of(1, 9),
    "max_image_tokens": one_of(10, 90),
    "max_pixels_tolerance": one_of(0.5, 4.0),
    **dict.fromkeys(["default_to_square", "keep_aspect_ratio", "include_top", "rescale_offset", "offset"], FLAG),
    **dict.fromkeys(["use_square_size", "rescale", "pad_and_return_pixel_mask", "crop_to_patches"], FLAG),
    **dict.fromkeys(["use_thumbnail", "return_row_col_info"], FLAG),
}
# What else a class needs so that its results are small and its branches are reached.
SMALL_IDEFICS = {"max_image_size": {"longest_edge": 20}, "return_row_col_info": True}
SMALL = {
    "Emu3": {"min_pixels": 1600, "max_pixels": 6000},
    "Gemma3": {"do_pan_and_scan": True, "pan_and_scan_min_crop_size": 20}
    | {"pan_and_scan_max_num_crops": 4, "pan_and_scan_min_ratio_to_activate": 1.2},
    "GotOcr2": {"crop_to_patches": True},
    "Idefics3": SMALL_IDEFICS,
    "Lfm2Vl": {"tile_size": 16, "encoder_patch_size": 4, "min_image_tokens": 4, "max_image_tokens": 24}
    | {"return_row_col_info": True},
    "LlavaNext": {"crop_size": 32, "image_grid_pinpoints": [[32, 64], [64, 32], [64, 64], [96, 32], [32, 96]]},
    "LlavaOnevision": {"image_grid_pinpoints": [[40 * i, 40 * j] for i in (1, 2, 3) for j in (1, 2, 3)]},
    "Siglip2": {"patch_size": 4, "max_num_patches": 64},
    "SmolVLM": SMALL_IDEFICS,
    "ImageGPT": {"do_color_quantize": False},
}


def shrunk(size):
    """A default size in the same spelling, at the scale of the test's images."""
    if isinstance(size, int):
        return 32
    small = {"height": 40, "width": 32, "shortest_edge": 32, "longest_edge": 48, **fit(40, 32)}
    if size["height" if "height" in size else next(iter(size))] == size.get("width"):
        small["width"] = 40
    is_area = max(size.values()) > 5000
    areas = {"shortest_edge": 1600, "longest_edge": 6000, "min_pixels": 1600, "max_pixels": 6000}
    return {key: (areas if is_area else small)[key] for key in size}


def small_settings(name, like):
    defaults = backend_class(name, like)().to_dict()
    sizes = {key: shrunk(defaults[key]) for key in ("size", "crop_size") if defaults.get(key)}
    sizes |= {"pad_size": {"height": 64, "width": 64}} if defaults.get("pad_size") else {}
    return sizes | SMALL.get(name.removesuffix("ImageProcessor"), {})


@cache
def keys_of(name, like):
    """The settings that the class declares, and the old ones that its source mentions."""
    cls = backend_class(name, like)
    mentioned = set(re.findall(r"\w+", Path(inspect.getfile(cls)).read_text()))
    return sorted(key for key in {*cls.valid_kwargs.__annotations__, *mentioned} if key in CHOICES or is_switch(key))


def is_switch(key):
    return key.startswith("do_") and key != "do_convert_rgb"


def compare(name, like, settings, shapes):
    """Whether there was something to compare: settings that transformers rejects, or that we refuse, give nothing."""
    images = [picture(*shape) for shape in shapes]
    try:
        expected = their_batch(name, like, settings, images)
    except Exception:
        return False
    try:
        preset = presets.from_huggingface({"image_processor_type": name, **settings}, like=like)
        got = pickle.loads(pickle.dumps(preset)).batch(images)
    except (ValueError, TypeError) as error:
        assert any(re.search(rf"from_huggingface: {key}\b|{key}=", str(error)) for key in keys_of(name, like)), error
        return False
    assert_same_batch(got, expected, name, f"{settings} on {shapes}")
    return True


@LIKES
@pytest.mark.parametrize("name", COVERED)
def test_the_defaults_are_the_classs(name, like):
    settings = {"do_color_quantize": False} if name == "ImageGPTImageProcessor" else {}
    image = picture(75, 101)
    expected = their_batch(name, like, settings, [image])
    preset = presets.from_huggingface(settings, processor=name, like=like)
    assert_same_batch(preset.batch([image]), expected, name)
    of_object = presets.from_huggingface(backend_class(name, like)(**settings))
    if of_object != preset:
        assert_same_batch(of_object.batch([image]), expected, name)


@LIKES
@pytest.mark.parametrize("name", COVERED)
def test_changed_settings_are_honoured_or_refused_by_name(name, like):
    rng, keys, small = random.Random(name + like), keys_of(name, like), small_settings(name, like)
    assert sum(compare(name, like, small, [shape]) for shape in SHAPES) > len(SHAPES) // 2
    compared = 0
    for _ in range(DRAWS):
        changes = {key: CHOICES.get(key, FLAG)(rng) for key in rng.sample(keys, rng.randint(1, 5))}
        shapes = rng.sample(SHAPES, 2)
        compared += compare(name, like, small | changes, shapes) or compare(name, like, small | changes, shapes[:1])
    assert compared >= DRAWS // 4


@pytest.mark.parametrize("name", sorted(set(CLASSES) - set(COVERED)))
def test_any_other_class_is_refused_by_name(name):
    with pytest.raises(ValueError, match=f"image_processor_type is '{name}'"):
        presets.from_huggingface({"image_processor_type": name})


def test_a_model_type_leads_to_the_class_that_transformers_takes():
    known = {kind: classes for kind, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items() if names.is_model_type(kind)}
    assert len(known) > len(COVERED)
    for kind, classes in known.items():
        assert names.class_name(names.of_model_type(kind)) in classes.values()


def test_the_docs_list_the_classes_that_are_covered():
    page = (Path(__file__).parents[2] / "docs/models.md").read_text()
    section = page.split("\n## Classes\n")[1].split("\n## ")[0]
    cells = [row.split("|")[1] for row in section.splitlines() if row.startswith("| `")]
    assert sorted(f"{name}ImageProcessor" for cell in cells for name in re.findall(r"`(\w+)`", cell)) == COVERED
