"""A batch or a stream gives what a plain loop over its source gives."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import xarray
from PIL import Image, ImageSequence

import pyresize as pr

from ..support import assert_same, cases, noise, pick

PIPELINE = pr.presets.imagenet(8, 9)


def pages(frames, file_format):
    file = io.BytesIO()
    first, *others = map(Image.fromarray, frames)
    first.save(file, file_format, save_all=True, append_images=others)
    return ImageSequence.Iterator(Image.open(file))


def refilled(frames, view):
    buffer = np.empty_like(frames[0])
    held = view(buffer)
    for frame in frames:
        buffer[...] = frame
        yield held() if callable(held) else held


def pasted(frames):
    image = Image.fromarray(frames[0]).copy()
    for frame in frames:
        image.paste(Image.fromarray(frame))
        yield image


class Reader:
    """As a video reader is: it has a length and an index, and one buffer."""

    def __init__(self, frames):
        self.frames, self.buffer = frames, np.empty_like(frames[0])

    def __len__(self):
        return len(self.frames)

    def __getitem__(self, index):
        self.buffer[...] = self.frames[index]
        return self.buffer


SOURCES = {
    "tiff": lambda frames: pages(frames, "TIFF"),
    "apng": lambda frames: pages(frames, "PNG"),
    "array": lambda frames: refilled(frames, lambda buffer: buffer),
    "new views": lambda frames: refilled(frames, lambda buffer: lambda: buffer[:]),
    "tensor": lambda frames: refilled(frames, torch.from_numpy),
    "memoryview": lambda frames: refilled(frames, memoryview),
    "xarray": lambda frames: refilled(frames, xarray.DataArray),
    "interface": lambda frames: refilled(frames, lambda x: SimpleNamespace(__array_interface__=x.__array_interface__)),
    "image": pasted,
    "reader": Reader,
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_may_reuse_its_object(name):
    for rng in cases(("sources", name), 6):
        frames, threads = noise(rng, (rng.integers(2, 9), 12, 14, 3), "uint8"), pick(rng, (1, 3))
        expected = np.stack([PIPELINE(frame) for frame in frames])
        assert_same(PIPELINE.batch(SOURCES[name](frames), threads=threads), expected)
        batches = PIPELINE.stream(SOURCES[name](frames), rng.integers(1, 5), threads=threads)
        assert_same(np.concatenate(list(batches)), expected)


def test_labels_and_masks_may_reuse_their_objects_too(rng):
    def items():
        boxes = np.zeros((1, 4))
        label, mask, target = np.zeros(1), np.zeros((12, 14), np.uint8), {}
        for number in range(5):
            label[...] = mask[...] = target["number"] = number
            boxes[...] = 7, 6, 7, 6 + number
            target["boxes"] = pr.Boxes(boxes)
            yield noise(rng, (12, 14, 3), "uint8"), label, pr.Mask(mask), target

    for _, labels, masks, target in (PIPELINE.batch(items()), *PIPELINE.stream(items(), 5)):
        assert labels[:, 0].tolist() == masks[:, 0, 0].tolist() == target["number"].tolist() == [0, 1, 2, 3, 4]
        assert len({boxes[0, 3] for boxes in target["boxes"]}) == 5


def test_a_loader_may_reuse_its_object(rng):
    frames = noise(rng, (6, 12, 14, 3), "uint8")
    for pipeline in (PIPELINE, pr.Pipeline([PIPELINE], collate="concatenate"), pr.Pipeline([np.asarray])):
        got = pipeline.batch(range(6), loader=Reader(frames).__getitem__, threads=1)
        assert_same(got, pipeline.batch(frames))


@pytest.mark.parametrize("threads", [1, 2])
def test_stop_iteration_from_a_loader_is_an_error_with_the_index(threads):
    def loader(index):
        return np.zeros((9, 9, 3), np.uint8) if index != 5 else next(iter(()))

    for run in (PIPELINE.batch, lambda *items, **options: list(PIPELINE.stream(*items, 4, **options))):
        with pytest.raises(RuntimeError, match="item 5"):
            run(range(20), loader=loader, threads=threads)


def test_each_loop_over_a_stream_has_all_its_batches(rng):
    images = list(noise(rng, (5, 9, 9, 3), "uint8"))
    stream = PIPELINE.stream(images, 2)
    next(iter(stream))
    for _ in range(2):
        assert_same(np.concatenate(list(stream)), PIPELINE.batch(images))
    once = PIPELINE.stream(iter(images), 2)
    assert len(list(once)) == 3
    with pytest.raises(RuntimeError, match="spent"):
        list(once)


def test_an_image_that_is_not_decoded_may_be_listed_many_times(rng):
    x, file = noise(rng, (300, 400, 3), "uint8"), io.BytesIO()
    Image.fromarray(x).save(file, "PNG")
    for _ in range(5):
        assert_same(PIPELINE.batch([Image.open(file)] * 4, threads=4), np.stack([PIPELINE(x)] * 4))
        assert len(list(PIPELINE.stream([Image.open(file)] * 4, 1, threads=4))) == 4


@pytest.mark.parametrize(
    "labels", [[2**63 + 1, 1], [2**63 + 1, -1], [2**70, 1], [2**53 + 1, 0.5], [np.uint64(2**63 + 1), np.int64(1)]]
)
def test_labels_keep_their_exact_values(labels):
    _, got = PIPELINE.batch([(np.zeros((9, 9, 3), np.uint8), label) for label in labels])
    assert [np.asarray(label, object).item() for label in got] == labels
