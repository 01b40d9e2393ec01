"""What a PIL image's numbers mean travels with them."""

import io

import numpy as np
import pytest
from PIL import Image

import pyresize as pr
from pyresize._inputs import Blocks

from ..processes import printed_by
from ..support import assert_same, cases, length, noise, pick

NEAREST, BILINEAR = Image.Resampling.NEAREST, Image.Resampling.BILINEAR
MODES = (
    "1",
    "L",
    "LA",
    "La",
    "P",
    "PA",
    "RGB",
    "RGBA",
    "RGBa",
    "RGBX",
    "CMYK",
    "YCbCr",
    "HSV",
    "I",
    "F",
    "I;16",
    "I;16B",
)


def image_of(rng, mode, height, width):
    if mode == "F":
        return Image.fromarray(noise(rng, (height, width), "f4"))
    image = Image.frombytes(mode, (width, height), rng.bytes(4 * height * width))
    if mode in ("P", "PA"):
        image.putpalette(rng.bytes(768))
    return image


def reopened(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return Image.open(file)


def values(image):
    x = np.asarray(image)
    return x * np.uint8(255) if x.dtype == bool else x


@pytest.mark.parametrize("mode", MODES)
def test_moves_give_what_pillows_own_give(mode):
    for rng in cases(("moves", mode), 25):
        expected = image = image_of(rng, mode, length(rng, 30), length(rng, 30))
        ops = []
        for kind in rng.integers(0, 3, rng.integers(1, 4)):
            height, width, top, left = length(rng, 30, 4), length(rng, 30, 4), *map(int, rng.integers(-3, 1, 2))
            ops.append(
                [pr.Flip(), pr.Crop((height, width), offset=(top, left)), pr.Resize((height, width), mode="nearest")][
                    kind
                ]
            )
            if kind == 0:
                expected = expected.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            elif kind == 1:
                expected = expected.crop((left, top, left + width, top + height))
            else:
                expected = expected.resize((width, height), NEAREST)
        pipeline = pr.Pipeline(ops)
        assert np.array_equal(pipeline(image), values(expected)), ops
        assert_same(pipeline.batch([image, image])[1], pipeline(image))


@pytest.mark.parametrize("mode", ["L", "LA", "La", "RGB", "RGBA", "RGBa", "CMYK", "YCbCr", "HSV"])
def test_alpha_is_known_to_a_resize_anywhere_in_a_chain(mode):
    for rng in cases(("alpha", mode), 20):
        image, (height, width) = image_of(rng, mode, 30, 40), rng.integers(1, 50, 2)
        ops = [pr.Crop((20, 25), offset=(3, 4)), pr.Flip(), pr.Resize((height, width)), pr.Resize((9, 9))]
        expected = image.crop((4, 3, 29, 23)).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        expected = np.asarray(expected.resize((width, height), BILINEAR).resize((9, 9), BILINEAR))
        assert_same(pr.Pipeline(ops)(image), expected)
        assert_same(pr.Pipeline(ops).to_graph(pr.Spec.of(np.asarray(image))).run({"image": image})["output"], expected)


def test_a_palette_of_classes_stays_classes(rng):
    labels = rng.choice(np.uint8([0, 15, 255]), (12, 16))
    mask = Image.fromarray(labels)
    mask.putpalette(rng.bytes(768))
    mask = reopened(mask)
    for op in (pr.Resize((7, 9), mode="nearest"), pr.Pad(2), pr.Crop((5, 5)), pr.Patches(3, layout="HW"), pr.Flip()):
        assert_same(op(mask), op(labels))
    geometry = pr.Pipeline([pr.Resize((12, 16))]).geometry((30, 40, 3))
    assert_same(geometry.restore(mask), geometry.restore(labels))
    for op in (pr.Resize((7, 9)), pr.Normalize(0, 1), pr.presets.imagenet(8, 8)):
        assert_same(op(mask), op(mask.convert("RGB")))


def test_a_preset_takes_the_top_bytes_of_sixteen_bit_grey():
    image = reopened(Image.fromarray(np.uint16([[1000, 20000, 40000, 65535]] * 4)))
    assert_same(pr.presets.vit(4)(image), pr.presets.vit(4)(np.uint8([[3, 78, 156, 255]] * 4)))


@pytest.mark.parametrize("mode", MODES)
def test_a_preset_takes_each_mode_as_its_colours_or_names_it(rng, mode):
    image, preset = image_of(rng, mode, 20, 30), pr.presets.imagenet(8, 9)
    if mode in ("I", "F"):
        with pytest.raises((TypeError, ValueError), match=f"mode '?{mode}"):
            preset(image)
    elif mode.startswith("I;16"):
        assert_same(preset(image), preset((np.asarray(image) >> 8).astype(np.uint8)))
    else:
        straight = image.convert(mode.upper()) if mode in ("La", "RGBa") else image
        assert_same(preset(image), preset(np.asarray(straight.convert("RGB"))))


def test_an_image_that_borrows_memory_and_is_made_writable():
    code = """
import numpy as np, pyresize as pr
from PIL import Image
x = np.random.default_rng(0).integers(0, 256, (40, 50, 4), np.uint8)
image = Image.fromarray(x)
image.readonly = 0
print(np.array_equal(pr.pad(image, 0), x))
"""
    assert printed_by(code) == "True"


def test_an_image_used_after_its_with_block_is_named(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        pass
    with pytest.raises(ValueError, match="closed"):
        pr.resize(image, (4, 4))


def in_small_blocks(rng, image):
    size = Image.core.get_block_size()
    Image.core.set_block_size(4096 * pick(rng, (1, 2, 5)))
    try:
        return image.copy()
    finally:
        Image.core.set_block_size(size)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "F"])
def test_a_resize_reads_the_rows_of_many_blocks_where_they_lie(rng, monkeypatch, mode):
    monkeypatch.delattr(Blocks, "__getitem__")
    whole = image_of(rng, mode, 200, 150)
    for rng in cases(("scattered rows", mode), 40):
        like, resample = pick(
            rng,
            [("pillow", "nearest"), ("pillow", "cubic"), ("opencv", "linear"), ("torch", "cubic"), ("scipy", "linear")],
        )
        ops = [pr.Flip("H"), pr.Resize((pick(rng, (9, 77, 333)), 90), like=like, mode=resample), pr.Crop((60, 120))]
        pipeline = pr.Pipeline(ops[rng.integers(2) : rng.integers(2, 4)])
        assert_same(pipeline(in_small_blocks(rng, whole), threads=2), pipeline(whole), repr(pipeline))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "I"])
def test_an_image_in_many_blocks_gives_what_one_block_gives(mode):
    for rng in cases(("blocks", mode), 20):
        whole = image_of(rng, mode, 200, 150)
        split = in_small_blocks(rng, whole)
        resize = pr.Resize(rng.integers(1, 300, 2), mode=pick(rng, ("nearest", "linear", "cubic", "area")))
        ops = [
            resize,
            pr.Crop(rng.integers(1, 300, 2)),
            pr.Pad(3, "reflect"),
            pr.Flip("H"),
            pr.Normalize(0, 1, max_value=1),
        ]
        pipeline = pr.Pipeline([ops[index] for index in rng.permutation(5)[: rng.integers(1, 4)]])
        assert_same(pipeline(split), pipeline(whole), repr(pipeline))
