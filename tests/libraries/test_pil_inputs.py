import io

import numpy as np
import pytest
from PIL import Image

import pyresize as pr

from ..pillow_reference import arm_rounding, pillow_filter
from ..support import assert_same, expect, noise

DIRECT_MODES = ("L", "LA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "I", "F", "I;16")


def noise_image(rng, mode, size=(37, 23)):
    if mode in ("I", "F"):
        return Image.fromarray((rng.random(size[::-1]) * 1e6).astype("int32" if mode == "I" else "float32"))
    image = Image.frombytes(mode, size, rng.bytes(4 * size[0] * size[1]))
    if mode in ("P", "PA"):
        image.putpalette(rng.bytes(768))
    return image


def expect_as(converted, image, size=(31, 19), mode="cubic"):
    __tracebackhide__ = True
    expected = np.asarray(converted.resize(size[::-1], pillow_filter(mode)))
    expect(expected, pr.resize, image, size, mode=mode, tolerance=arm_rounding(expected, mode))


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("image_mode", DIRECT_MODES)
def test_an_image_gives_what_its_own_resize_gives(rng, image_mode, mode):
    image = noise_image(rng, image_mode)
    expect_as(image, image, mode=mode)


def test_a_lab_image_is_refused_with_a_way_that_gives_its_own_resize(rng):
    image, signs = noise_image(rng, "LAB"), np.uint8([0, 128, 128])
    with pytest.raises(TypeError, match=r"LAB.*np.uint8\(\[0, 128, 128\]\)"):
        pr.resize(image, (31, 19))
    expect(
        np.asarray(image.resize((19, 31))) ^ signs,
        pr.resize,
        np.asarray(image) ^ signs,
        (31, 19),
        mode="cubic",
    )


@pytest.mark.parametrize("image_mode", ["I;16L", "I;16B", "I;16N"])
def test_sixteen_bit_images_of_either_byte_order_give_their_values(rng, image_mode):
    image = noise_image(rng, image_mode)
    values = np.asarray(image).astype(np.uint16)
    expect(pr.resize(values, (31, 19)), pr.resize, image, (31, 19), tolerance=0)


@pytest.mark.parametrize("mode", ["nearest", "cubic"])
@pytest.mark.parametrize(("image_mode", "converted"), [("1", "L"), ("P", "RGB"), ("PA", "RGBA")])
def test_bits_are_expanded_first_and_palettes_unless_nothing_is_mixed(rng, image_mode, converted, mode):
    image = noise_image(rng, image_mode)
    expect_as(image if mode == "nearest" and "P" in image_mode else image.convert(converted), image, mode=mode)


@pytest.mark.parametrize("transparency", [7, bytes(range(256))], ids=["one index", "table"])
def test_a_palette_with_transparency_becomes_rgba(rng, transparency):
    image = noise_image(rng, "P")
    image.info["transparency"] = transparency
    expect_as(image.convert("RGBA"), image)


def test_a_palette_of_rgba_colours_becomes_rgba(rng):
    image = noise_image(rng, "P")
    image.putpalette(rng.bytes(1024), "RGBA")
    expect_as(image.convert("RGBA"), image)


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "BMP", "TIFF", "PPM"])
@pytest.mark.parametrize("image_mode", ["L", "RGB"])
def test_a_file_that_is_not_yet_decoded(rng, tmp_path, image_mode, file_format):
    # Some of these are mapped from the file rather than read, and BMP's rows run upwards.
    noise_image(rng, image_mode).save(tmp_path / "image", file_format)
    with (
        Image.open(tmp_path / "image") as image,
        Image.open(io.BytesIO((tmp_path / "image").read_bytes())) as copy,
    ):
        expect_as(copy, image)


@pytest.mark.parametrize("channels", [(), (4,)])
def test_an_image_that_borrows_an_arrays_memory(rng, channels):
    image = Image.fromarray(noise(rng, (23, 37, *channels), "uint8"))
    assert image.readonly
    expect_as(image.copy(), image)


def test_an_image_that_pillow_keeps_in_several_blocks(rng):
    image = noise_image(rng, "RGB", (2300, 2000))  # Over Pillow's 16 MiB.
    expect_as(image, image, (40, 50), "linear")


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (2, 3), (4, 50), (50, 4)])
@pytest.mark.parametrize("image_mode", ["L", "RGB"])
def test_a_narrow_image_is_not_taken_for_channels(rng, image_mode, size):
    image = noise_image(rng, image_mode, size)
    expect_as(image, image)


def test_the_result_does_not_share_the_images_memory(rng):
    image = noise_image(rng, "L")
    before = image.tobytes()
    pr.resize(image, (23, 37))[...] = 0
    assert image.tobytes() == before


@pytest.mark.parametrize("image_mode", ["L", "LA", "RGB", "RGBA", "CMYK", "P"])
def test_the_other_functions_take_images(rng, image_mode):
    image = noise_image(rng, image_mode)
    x = np.asarray(image.convert("RGB") if image_mode == "P" else image)
    layout = "HWC"[: x.ndim]
    assert_same(pr.pad(image, 2, "reflect", layout=layout), pr.pad(x, 2, "reflect", layout=layout))
    assert_same(pr.patches(image, 3, 2, layout=layout), pr.patches(x, 3, 2))
    assert_same(pr.normalize(image, 0.5, 0.25, layout=layout), pr.normalize(x, 0.5, 0.25, layout=layout))


def test_a_list_of_images_is_refused():
    with pytest.raises(TypeError, match=r"list of PIL images.*batch"):
        pr.resize([Image.new("P", (9, 8))] * 2, (4, 4), layout="NHW")
