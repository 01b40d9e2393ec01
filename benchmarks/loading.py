"""Images a second against the image processors of transformers, and how well a stream overlaps its waits.

It downloads four models' settings. The torchvision path is left out unless torchvision is installed.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from transformers import AutoImageProcessor

import pyresize as pr

from . import report
from .timing import least_microseconds, settle_allocator

MODELS = ("microsoft/resnet-50", "google/vit-base-patch16-224", "facebook/dinov2-small", "facebook/detr-resnet-50")
IMAGES = 300  # More shapes than any of our caches holds, so each call plans anew.
BATCHES, BATCH_SIZE, WAIT_SECONDS = 20, 8, 0.04


def photo_sized_images() -> list[Image.Image]:
    noise = np.random.default_rng(0).integers(0, 256, (600, 600, 3), np.uint8)
    sizes = [(360 + number % 30, 490 + number // 30) for number in range(IMAGES)]
    return [Image.fromarray(noise[:height, :width]) for height, width in sizes]


def on_each(prepare: Callable[[Image.Image], Any], images: Sequence[Image.Image]) -> Callable[[], None]:
    def run() -> None:
        for image in images:
            prepare(image)

    return run


def race_processors(images: Sequence[Image.Image]) -> None:
    print(f"\nimages a second, from PIL images of about 375x500{'ours':>12}{'theirs':>9}")
    backends = {"pillow": "pil"} | ({"torch": "torchvision"} if find_spec("torchvision") else {})
    for model in MODELS:
        folder = snapshot_download(model, allow_patterns="*config.json")
        for like, backend in backends.items():
            ours = pr.presets.from_huggingface(folder, like=like)
            theirs = AutoImageProcessor.from_pretrained(folder, backend=backend)
            assert np.allclose(ours(images[0]), theirs(images[0])["pixel_values"][0], rtol=0, atol=1e-6)
            times = least_microseconds(on_each(ours, images), on_each(theirs, images))
            rates = "".join(f"{len(images) * 1e6 / time:>9.0f}" for time in times)
            print(f"  {f'{model}, {backend}':<50}{rates}{times[1] / times[0]:>7.1f}x", flush=True)


def time_stream(images: Sequence[Image.Image]) -> None:
    def slow_source() -> Iterator[Image.Image]:
        for start in range(0, BATCHES * BATCH_SIZE, BATCH_SIZE):
            time.sleep(WAIT_SECONDS)
            yield from images[start : start + BATCH_SIZE]

    start = time.perf_counter()
    for _ in pr.presets.imagenet().stream(slow_source(), BATCH_SIZE):
        time.sleep(WAIT_SECONDS)
    waits = BATCHES * WAIT_SECONDS
    print(
        f"\na source and a consumer that each wait {waits:.2f} s: the stream takes {time.perf_counter() - start:.2f} s"
    )


def main() -> None:
    settle_allocator()
    pr.set_num_threads(1)
    torch.set_num_threads(1)
    print(f"{report.cpu_name()}, target {pr.cpu_target()}; on one thread")
    images = photo_sized_images()
    race_processors(images)
    time_stream(images)


if __name__ == "__main__":
    main()
