import collections
import itertools
import signal
import threading
import time
import traceback

import numpy as np
import pytest
from PIL import Image

import pyresize as pr

from ..support import assert_same, noise

PIPELINE = pr.presets.imagenet(16, 20)
PATIENCE_SECONDS = 60  # Reached only by a hang.


@pytest.fixture
def images(rng):
    return [noise(rng, (*rng.integers(20, 60, 2), 3), "uint8") for _ in range(11)]


@pytest.fixture
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


def expected_of(images):
    return np.stack([PIPELINE(image) for image in images])


@pytest.mark.parametrize("threads", [1, 3, 40])
def test_a_batch_is_its_images_stacked(images, threads):
    assert_same(PIPELINE.batch(iter(images), threads=threads), expected_of(images))
    out = np.empty((11, 3, 16, 16), np.float32)
    assert PIPELINE.batch(images, out=out, threads=threads) is out
    assert_same(out, expected_of(images))


def test_images_are_prepared_in_parallel(images):
    both = threading.Barrier(2)
    batch = PIPELINE.batch(range(2), loader=lambda i: (both.wait(PATIENCE_SECONDS), images[i])[1], threads=2)
    assert_same(batch, expected_of(images[:2]))


def test_padding_to_the_largest_comes_with_a_mask(images):
    pipeline = pr.presets.detr(24, 40)
    batch, singles = pipeline.batch(images), [pipeline(image) for image in images]
    height, width = np.max([single.shape[1:] for single in singles], axis=0)
    for single, pixels, mask in zip(singles, batch["pixel_values"], batch["pixel_mask"], strict=True):
        widths = (0, height - single.shape[1]), (0, width - single.shape[2])
        assert_same(pixels, np.pad(single, ((0, 0), *widths)))
        assert_same(mask, np.pad(np.ones(single.shape[1:], np.int64), widths))


def test_a_bad_item_is_named_by_its_index(images):
    images[4] = images[7] = np.zeros((5, 5, 3), np.float32)
    with pytest.raises(TypeError, match=r"item 4: .*float32"):
        PIPELINE.batch(images, threads=3)
    with pytest.raises(FileNotFoundError, match="item 0"):
        PIPELINE.batch(["missing.png"], loader=Image.open)
    with pytest.raises(ValueError, match=r"item 1: .*item 0 .*collate='pad'"):
        pr.Pipeline([pr.Pad(1)]).batch(images[:2], threads=1)


def test_labels_come_back_beside_the_images(images):
    Sample = collections.namedtuple("Sample", "image label")
    items = [(Sample(image, i), {"name": str(i), "boxes": np.zeros((i, 4))}) for i, image in enumerate(images)]
    [(sample, extra)] = PIPELINE.stream(items, 20)
    assert_same(sample.image, expected_of(images))
    assert sample.label.tolist() == list(range(11))
    assert extra["name"] == list(map(str, range(11)))
    assert list(map(len, extra["boxes"])) == list(range(11))


@pytest.mark.parametrize(("drop_last", "sizes"), [(False, [4, 4, 3]), (True, [4, 4])])
def test_a_stream_keeps_order_and_never_reuses_a_batch(images, tmp_path, drop_last, sizes, no_thread_is_left):
    paths = [tmp_path / f"{i}.png" for i in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        Image.fromarray(image).save(path)
    stream = PIPELINE.stream(paths, 4, loader=Image.open, drop_last=drop_last, threads=3)
    assert len(stream) == len(sizes)
    batches = list(stream)
    assert list(map(len, batches)) == sizes
    assert_same(np.concatenate(batches), expected_of(images[: sum(sizes)]))
    assert not hasattr(PIPELINE.stream(iter(paths)), "__len__")


def test_it_works_ahead_but_only_so_far(images, no_thread_is_left):
    pulled, full = [], threading.Event()

    def endless():
        for number in itertools.count(1):
            pulled.append(number)
            if number == 2 + 3 * 2:
                full.set()
            yield images[0]

    with PIPELINE.stream(endless(), 2, prefetch=3) as stream:
        next(stream)
        assert full.wait(PATIENCE_SECONDS)
        time.sleep(0.1)
    assert len(pulled) == 8


def test_an_error_arrives_in_order_with_its_traceback(images, no_thread_is_left):
    def failing_source():
        yield from images[:5]
        raise OSError("disk")

    sizes = []
    with pytest.raises(OSError, match="disk") as caught:
        for batch in PIPELINE.stream(failing_source(), 2, threads=2):
            sizes.append(len(batch))
    assert sizes == [2, 2, 1]
    assert "failing_source" in "".join(traceback.format_exception(caught.value))
    stream = PIPELINE.stream([*images[:5], None], 2)
    assert len(next(stream)) == len(next(stream)) == 2
    with pytest.raises(TypeError, match="item 5"):
        next(stream)
    assert list(stream) == []


def test_stopping_early_leaves_no_thread_and_loses_nothing(images):
    before = set(threading.enumerate())
    stream, batches = PIPELINE.stream(iter(images), 2, threads=3), []
    for _ in range(6):
        for batch in stream:
            batches.append(batch)
            break
        assert set(threading.enumerate()) <= before
    assert_same(np.concatenate(batches), expected_of(images))
    next(PIPELINE.stream(itertools.cycle(images), 2, threads=3))
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    "run", [PIPELINE.batch, lambda *items, **options: list(PIPELINE.stream(*items, 10**6, **options))]
)
def test_ctrl_c_stops_a_long_run(images, run):
    loaded = []

    def loader(number):
        loaded.append(number)
        if number == 20:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.002)
        return images[0]

    with pytest.raises(KeyboardInterrupt):
        run(range(20_000), loader=loader, threads=2)
    count = len(loaded)
    time.sleep(0.05)
    assert count == len(loaded) < 10_000
