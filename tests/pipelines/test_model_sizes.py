"""The rules for sizes against the functions of transformers, on the sizes of real photos, where rounding has ties."""

import importlib
import types

import numpy as np
import onnxruntime
import pytest
import transformers
from transformers.image_transforms import get_size_with_aspect_ratio

import pyresize as pr
import pyresize.onnx
from pyresize import presets
from pyresize.presets.families.lfm2_vl import ordered_grids
from pyresize.presets.families.tiles import closest_grid

from ..support import assert_close, noise

_RNG = np.random.default_rng(0)
SIZES = [*_RNG.integers(40, 5000, (600, 2)).tolist(), *(_RNG.integers(2, 60, (600, 2)) * 40).tolist()]


def source(model, name):
    return getattr(importlib.import_module(f"transformers.models.{model}.image_processing_{model}"), name)


def image(height, width):
    return np.broadcast_to(np.uint8(0), (3, height, width))


def output_size(model, *arguments, **options):
    return lambda *size: source(model, "get_resize_output_image_size")(image(*size), *arguments, **options)


def edges(size):
    return size.height, size.width


RULES = {
    "detr": (presets.CappedShortest(800, 1333), lambda *size: get_size_with_aspect_ratio(size, 800, 1333)),
    "yolos": (
        presets.Multiple(presets.YolosShortest(800, 1333), 16, "floor"),
        lambda *size: source("yolos", "get_size_with_aspect_ratio_yolos")(size, 800, 1333),
    ),
    "vilt": (presets.Multiple(presets.ViltShortest(384), 32, "floor"), output_size("bridgetower", 384, 639)),
    "dpt": (presets.LeastChange((518, 518), 14), lambda *size: edges(output_size("dpt", (518, 518), True, 14)(*size))),
    "zoedepth": (presets.LeastChange((384, 512), 1 / 32), output_size("zoedepth", (384, 512), True, 1 / 32)),
    "pixtral": (presets.Multiple(presets.KeepRatio((1540, 1540), "pixtral"), 28), output_size("pixtral", 1540, 28)),
    "idefics2": (
        presets.EdgeLimits(378, 980),
        output_size("idefics2", types.SimpleNamespace(shortest_edge=378, longest_edge=980)),
    ),
    "idefics3": (presets.EvenLongest(1456), output_size("idefics3", 1456)),
    "idefics3, capped": (presets.EvenLongest(5001), output_size("idefics3", 5001)),
    "siglip2": (
        presets.PatchBudget(16, 256),
        lambda *size: source("siglip2", "get_image_size_for_max_num_patches")(*size, 16, 256),
    ),
    "qwen2_vl": (presets.AreaMultiple(28, 3136, 1003520), lambda *size: source("qwen2_vl", "smart_resize")(*size)),
    "glm4v": (
        presets.VolumeMultiple(56, 12544, 9633792),
        lambda *size: source("glm4v", "smart_resize")(2, *size, factor=56),
    ),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gives_the_sizes_of_its_source(name):
    rule, theirs = RULES[name]
    expected = {tuple(size): list(theirs(*size)) for size in SIZES}
    possible = {size: sizes for size, sizes in expected.items() if min(sizes) > 0}
    assert len(possible) > 1000
    assert {size: list(rule.sizes(size)) for size in possible} == possible


@pytest.mark.parametrize(("least", "most"), [(1, 2), (2, 2), (2, 10), (3, 4), (6, 6), (1, 40)])
def test_lfm2s_grids_break_ties_as_its_source_does(least, most):
    theirs, grids = transformers.Lfm2VlImageProcessor(), ordered_grids(least, most)
    for size in SIZES[-300:]:
        assert closest_grid(size, (512, 512), grids)[::-1] == theirs._get_grid_layout(*size, least, most, 512)[:2]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("Detr", {"size": 32, "max_size": 53}),
        ("Yolos", {"size": 48, "max_size": 80}),
        ("Mask2Former", {"size": 32, "max_size": 53, "size_divisor": 8}),
        ("DPT", {"size": 42, "keep_aspect_ratio": True, "ensure_multiple_of": 14}),
        ("MobileViT", {"size": 36, "crop_size": 32}),
    ],
)
def test_a_rule_that_branches_is_exported_with_free_sizes(name, settings, rng, tmp_path):
    preset, path = presets.from_huggingface(settings, processor=name, do_normalize=False), str(tmp_path / "a.onnx")
    pyresize.onnx.export(preset, path, spec=pr.Spec(("h", "w", 3), "uint8"), exact=False)
    session = onnxruntime.InferenceSession(path)
    for size in [(32, 53), (53, 32), (32, 60), (48, 48), (48, 70), (70, 48), *rng.integers(20, 120, (30, 2))]:
        x = noise(rng, (*size, 3), "uint8")
        assert_close(session.run(None, {"image": x})[0], preset(x), 2.01 / 255)  # the export rounds otherwise


def test_floats_that_go_through_bytes_are_not_exported(tmp_path):
    preset = presets.from_huggingface({}, processor="ViT", do_rescale=False)
    with pytest.raises(ValueError, match="depends on their values"):
        pyresize.onnx.export(preset, tmp_path / "a.onnx", spec=pr.Spec((9, 9, 3), "float32"), exact=False)
