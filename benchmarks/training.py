"""The training transform against torchvision and Albumentations; files to batches; drafts; crops of a frame."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # It would look for a newer version of itself.

import albumentations
import cv2
import numpy as np
import torch
from PIL import Image
from skimage import data

import pyresize as pr
from pyresize._core import clear_caches

from . import report
from .groups import goal
from .jobs import IMAGENET_MEAN, IMAGENET_STD, Array
from .peers import torchvision_ops  # noqa: F401
from .timing import Entry, race, settle_allocator

from torchvision.transforms import v2  # isort: skip

IMAGES = 32
THEIRS = v2.Compose(
    [
        v2.RandomResizedCrop(224),
        v2.RandomHorizontalFlip(),
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize(IMAGENET_MEAN, IMAGENET_STD),
    ]
)


def photos(count: int, height: int = 375, width: int = 500) -> list[Image.Image]:
    """Each has a size of its own."""
    sources = [Image.fromarray(load()) for load in (data.astronaut, data.coffee, data.chelsea, data.rocket)]
    return [sources[n % 4].resize((width + n // 8 - 4, height + n % 8 - 4)) for n in range(count)]


def compare(title: str, count: int, wanted: str, calls: dict[str, Callable[[], Any]]) -> None:
    """The first call is ours. Each does `count` items."""
    entries = [Entry(name, call, before=clear_caches) for name, call in calls.items()]
    race(entries, [], 2)
    print(f"\n{title}; {wanted}")
    for entry in entries:
        print(f"  {entry.name:<44}{entry.seconds / count * 1e6:>9.1f}{entry.seconds / entries[0].seconds:>8.2f}x")


def on_each(transform: Callable[[Any], Any], images: Sequence[Any]) -> Callable[[], None]:
    def run() -> None:
        for image in images:
            transform(image)

    return run


def time_transforms() -> None:
    images = photos(IMAGES)
    arrays = [np.array(image) for image in images]
    tensors = [torch.from_numpy(x).permute(2, 0, 1) for x in arrays]
    steps = [
        albumentations.RandomResizedCrop((224, 224)),
        albumentations.HorizontalFlip(),
        albumentations.Normalize(IMAGENET_MEAN, IMAGENET_STD),
    ]
    compose, wanted = albumentations.Compose(steps), f"goal {goal(4, 3)}x"
    ours = {like: pr.presets.imagenet_train(like=like) for like in ("pillow", "torch")}
    normalize = pr.Normalize(IMAGENET_MEAN, IMAGENET_STD, to="CHW")
    ours["opencv"] = pr.Pipeline([pr.RandomResizedCrop((224, 224), like="opencv"), pr.RandomFlip(), normalize])
    for title, preset, given, name, theirs, their_images in [
        ("PIL images", ours["pillow"], images, "torchvision v2", THEIRS, images),
        ("channels-last tensors", ours["torch"], arrays, "torchvision v2", THEIRS, tensors),
        ("arrays, like OpenCV", ours["opencv"], arrays, "Albumentations", lambda x: planar(compose(image=x)), arrays),
    ]:
        calls = {"ours": on_each(preset, given), name: on_each(theirs, their_images)}
        compare(f"the training transform on {title}", IMAGES, wanted, calls)


def planar(result: dict[str, Array]) -> Array:
    return np.ascontiguousarray(result["image"].transpose(2, 0, 1))


def decode(path: Path) -> Image.Image:
    with Image.open(path) as image:
        image.load()
        return image


def saved(images: Sequence[Image.Image], folder: Path, **options: Any) -> list[Path]:
    paths = [folder / f"{image.width}x{image.height}.jpg" for image in images]
    for image, path in zip(images, paths, strict=True):
        image.save(path, **options)
    return paths


def time_files(paths: Sequence[Path], threads: int) -> None:
    preset = pr.presets.imagenet_train()
    with ThreadPoolExecutor(threads) as pool:
        each = pool.map if threads > 1 else map
        calls = {
            "ours": lambda: preset.batch(paths, threads=threads),
            "Pillow's decoding alone": lambda: list(each(lambda path: decode(path).size, paths)),
            "Pillow and torchvision v2": lambda: torch.stack(list(each(lambda path: THEIRS(decode(path)), paths))),
        }
        size = sum(path.stat().st_size for path in paths) // len(paths) // 1000
        compare(
            f"JPEG files of {size} kB to a batch on {threads} threads",
            len(paths),
            "goal 0.91x for decoding alone",
            calls,
        )


def time_drafts(paths: Sequence[Path]) -> None:
    preset = pr.presets.imagenet()
    drafting = pr.Pipeline([preset], draft=True)
    calls = {"draft=True": lambda: drafting.batch(paths), "draft=False": lambda: preset.batch(paths)}
    compare("12 MP JPEG files to a batch", len(paths), "goal 2x", calls)


def time_crops() -> None:
    rng, frame = np.random.default_rng(0), np.array(photos(1, 1080, 1920)[0])
    corners = rng.integers(0, (1600, 800), (200, 2))
    boxes = np.hstack([corners, corners + rng.integers(40, 240, (200, 2))])
    pipeline = pr.Pipeline([pr.Resize((112, 112), like="opencv"), pr.Normalize(0.5, 0.5, to="CHW")])

    def blobs() -> Array:
        parts = [frame[y0:y1, x0:x1] for x0, y0, x1, y1 in boxes.tolist()]
        return cv2.dnn.blobFromImages(parts, 1 / 127.5, (112, 112), (127.5,) * 3)

    assert np.abs(pipeline.crops(frame, boxes) - blobs()).max() < 1.1 / 127.5
    calls = {"ours": lambda: pipeline.crops(frame, boxes), "cv2.dnn.blobFromImages": blobs}
    compare("200 boxes of one frame to 112x112", len(boxes), "goal 3x", calls)


def main() -> None:
    settle_allocator()
    pr.set_num_threads(1)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print(f"{report.cpu_name()}, target {pr.cpu_target()}; microseconds for each image, and against the first")
    time_transforms()
    time_crops()
    with tempfile.TemporaryDirectory() as folder:
        paths = saved(photos(IMAGES), Path(folder), quality=96, subsampling="4:4:4")  # about as large as ImageNet's
        time_files(paths, 1)
        time_files(paths, 2)
        time_drafts(saved(photos(4, 3000, 4000), Path(folder), quality=90))


if __name__ == "__main__":
    main()
