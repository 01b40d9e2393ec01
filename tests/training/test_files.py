import io
import os
import re

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

import pyresize as pr

from ..support import assert_same, noise

PHOTO = Image.fromarray(data.chelsea()[::4, ::4])
PIPELINE = pr.presets.imagenet(16, 20)
FORMS = {
    "plain.jpg": lambda: PHOTO,
    "gray.jpg": lambda: PHOTO.convert("L"),
    "cmyk.jpg": lambda: PHOTO.convert("CMYK"),
    "progressive.jpg": lambda: PHOTO,
    "alpha.png": lambda: Image.merge("RGBA", [*PHOTO.split(), PHOTO.convert("L")]),
    "palette.png": lambda: PHOTO.quantize(40),
    "16 bits.png": lambda: Image.fromarray(np.asarray(PHOTO.convert("L")) * np.uint16(257)),
    "lossy.webp": lambda: PHOTO,
    "raw.tiff": lambda: PHOTO.convert("L"),
    "colour.tiff": lambda: PHOTO,
}


def saved(path, image, orientation=1, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.save(path, exif=exif, progressive="progressive" in path.name, **options)
    return path


def open_files():
    return len(os.listdir("/dev/fd"))


def test_paths_work_in_a_call_a_batch_and_a_stream(tmp_path):
    paths, expected = [saved(tmp_path / name, make()) for name, make in FORMS.items()], []
    for path in paths:
        with Image.open(path) as image:
            expected.append(PIPELINE(PHOTO.convert("L") if "16" in path.name else image.convert("RGB")))
    before, images = open_files(), [pr.read_image(path) for path in paths]
    assert open_files() == before
    assert_same(np.stack([PIPELINE(image) for image in images]), np.stack(expected))
    assert_same(np.stack([PIPELINE(str(path)) for path in paths]), np.stack(expected))
    assert_same(PIPELINE.batch(paths, threads=2), np.stack(expected))
    assert_same(np.concatenate(list(PIPELINE.stream(paths, 3))), np.stack(expected))
    assert open_files() == before


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.webp", "photo.tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_file_is_turned_upright(tmp_path, orientation, name):
    upright = np.asarray(PHOTO)
    turns = {3: 2, 4: 2, 5: 1, 6: 1, 7: 3, 8: 3}.get(orientation, 0)
    stored = np.rot90(upright[:, ::-1] if orientation in (2, 4, 5, 7) else upright, turns)
    path = saved(tmp_path / name, Image.fromarray(stored), orientation, quality=95) if "tif" not in name else None
    path = path or saved(tmp_path / name, Image.fromarray(stored), orientation)
    with path.open("rb") as file:
        for source in (path, path.read_bytes(), file):
            assert np.abs(np.asarray(pr.read_image(source), int) - upright).mean() < 3  # what compression loses
        assert not file.closed
    assert_same(PIPELINE(path), PIPELINE(pr.read_image(path)))
    assert PIPELINE.geometry(path).source_size == upright.shape[:2]


def test_an_image_that_the_caller_opened_is_taken_as_it_is(tmp_path):
    with Image.open(saved(tmp_path / "photo.jpg", PHOTO, 6)) as image:
        assert_same(PIPELINE(image), PIPELINE(np.asarray(image)))


@pytest.fixture
def damaged(tmp_path):
    """Sixteen paths, of which those at 2, 5, 8, 11 and 14 cannot be read."""
    paths = [saved(tmp_path / f"{i}.{'png' if i == 11 else 'jpg'}", PHOTO.rotate(i)) for i in range(16)]
    paths[2].unlink()
    paths[5].write_bytes(b"")
    for index in (8, 11):
        paths[index].write_bytes(paths[index].read_bytes()[:1500])
    paths[14].write_text("<html>Not found</html>")
    return paths


@pytest.mark.parametrize("index", [2, 5, 8, 11, 14])
def test_a_bad_file_is_an_error_with_its_path_and_index(damaged, index):
    before, items = open_files(), [damaged[0]] * index + [damaged[index]]
    for run in (PIPELINE.batch, lambda items: list(PIPELINE.stream(items, 4))):
        with pytest.raises(OSError) as caught:
            run(items)
        assert f"item {index}: " in str(caught.value)
        assert damaged[index].name in str(caught.value)
    assert open_files() == before


@pytest.mark.parametrize("collate", ["stack", "pad", "concatenate"])
@pytest.mark.parametrize("threads", [1, 3])
def test_bad_files_can_be_skipped_and_their_places_filled(damaged, caplog, threads, collate):
    def pixels_of(batch):
        return (batch["pixel_values"] if collate == "pad" else batch).reshape(-1, 3, 8, 8)

    pipeline, items = (
        pr.Pipeline([pr.presets.imagenet_train(8)], collate=collate),
        [(p, i) for i, p in enumerate(damaged)],
    )
    good = [index for index in range(16) if index % 3 != 2]
    batches = list(pipeline.stream(items, 4, seed=1, on_error="skip", threads=threads))
    assert [labels.tolist() for _, labels in batches] == [good[:4], good[4:8], good[8:]]
    assert sorted(map(int, re.findall(r"skipped item (\d+): .*\b\1\.[jp]", caplog.text))) == [2, 5, 8, 11, 14]
    expected = pixels_of(pipeline.batch([path if i in good else PHOTO for i, path in enumerate(damaged)], seed=1))[good]
    assert_same(np.concatenate([pixels_of(pixels) for pixels, _ in batches]), expected)
    assert_same(pixels_of(pipeline.batch(damaged, seed=1, on_error="skip", threads=threads)), expected)
    assert len(list(pipeline.stream(items, 4, on_error="skip", drop_last=True))) == 2


def test_only_what_cannot_be_read_is_skipped(damaged):
    assert list(PIPELINE.stream(damaged[2::3], on_error="skip")) == []
    assert (
        len(PIPELINE.batch(damaged[7:9], loader=lambda p: Image.open(io.BytesIO(p.read_bytes())), on_error="skip")) == 1
    )
    assert len(PIPELINE.batch([(PHOTO, pr.Mask(path)) for path in damaged[:3]], on_error="skip")[1]) == 2
    with pytest.raises(ValueError, match="every item was skipped"):
        PIPELINE.batch(damaged[2::3], on_error="skip")
    with pytest.raises(TypeError, match=r"item 1: .*float64"):
        PIPELINE.batch([PHOTO, np.zeros((9, 9))], on_error="skip")


def test_pillows_limit_on_pixels_stays_in_force(tmp_path, monkeypatch):
    path = saved(tmp_path / "photo.jpg", PHOTO)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    for pipeline in (PIPELINE, pr.Pipeline([PIPELINE], draft=True)):
        with pytest.raises(Image.DecompressionBombError, match=r"photo\.jpg"):
            pipeline(path)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "pipeline",
    [
        pr.presets.imagenet(32, 40),
        pr.presets.imagenet_train(24),
        pr.Pipeline([pr.presets.ToRGB(), pr.Flip(), PIPELINE]),
    ],
)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_draft_is_close_and_keeps_the_full_images_geometry(tmp_path, monkeypatch, pipeline, orientation, mode):
    large = Image.fromarray(data.astronaut()).resize((731, 517)).convert(mode)
    path, decoded, turn = saved(tmp_path / "large.jpg", large, orientation), [], ImageOps.exif_transpose
    monkeypatch.setattr(ImageOps, "exif_transpose", lambda image, **kw: (turn(image, **kw), decoded.append(image.size)))
    labels = noise(np.random.default_rng(0), pr.read_image(path).size[::-1], "u1")
    companions = pr.Mask(labels), pr.Boxes([[100, 100, 400, 300]])
    for seed in range(3):
        full, drafted = (pr.Pipeline([pipeline], draft=draft)(path, *companions, seed=seed) for draft in (False, True))
        assert max(decoded[-1]) <= 366
        assert 0 < np.abs(full[0] - drafted[0]).mean() < 0.03
        assert_same(drafted[1], full[1])
        assert_same(drafted[2], full[2])


def test_a_draft_keeps_twice_the_pixels_that_are_needed(tmp_path):
    path = saved(tmp_path / "photo.jpg", PHOTO.resize((159, 159)))
    for pipeline, is_same in [(pr.presets.vit(40), True), (pr.presets.vit(39), False), (pr.Pad(1), True)]:
        assert np.array_equal(pr.Pipeline([pipeline], draft=True)(path), pr.Pipeline([pipeline])(path)) == is_same


@pytest.mark.parametrize("given", [b"not decoded", io.BytesIO(b"not decoded")])
def test_a_files_content_is_sent_to_read_image(given):
    with pytest.raises((TypeError, ValueError), match="read_image"):
        pr.presets.imagenet()(given)
