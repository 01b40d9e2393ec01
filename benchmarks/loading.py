"""Presets against the image processors of transformers, on a new shape each call; and how a stream overlaps its waits.

Each ratio is against the faster backend of transformers. Give words to time only the families that have them.
"""

from __future__ import annotations

import argparse
import functools
import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

import pyresize as pr

from . import report
from .peers import torchvision_ops  # noqa: F401
from .timing import settle_allocator

import transformers  # isort: skip

IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
CROP_336 = {"size": {"shortest_edge": 336}, "crop_size": {"height": 336, "width": 336}}
PAN_AND_SCAN = {
    "pan_and_scan_min_crop_size": 256,
    "pan_and_scan_max_num_crops": 4,
    "pan_and_scan_min_ratio_to_activate": 1.2,
}
NAMES = set(dir(transformers))
BATCHES, BATCH_SIZE, WAIT_SECONDS = 20, 8, 0.04
IMAGES = 9
FRAMES = 8


class Family(NamedTuple):
    label: str
    processor: str
    settings: dict[str, Any]  # those of a well-known model, where they are not the defaults
    scale: int = 1  # of the images, for a recipe that only tiles large ones


FAMILIES = [
    Family("ResNet-50", "ConvNext", {"size": {"shortest_edge": 224}, **IMAGENET}),
    Family("ViT", "ViT", {}),
    Family("CLIP", "CLIP", {}),
    Family("DINOv2", "Bit", {"size": {"shortest_edge": 256}, **IMAGENET}),
    Family("DINOv3", "DINOv3ViT", {}),
    Family("MobileViT", "MobileViT", {"size": {"shortest_edge": 288}, "resample": 2}),
    Family("EfficientNet", "EfficientNet", {"size": 224, "resample": 0}),
    Family("Segformer", "Segformer", {}),
    Family("Mask2Former", "Mask2Former", {"size": {"height": 384, "width": 384}}),
    Family("DETR", "Detr", {}),
    Family("RT-DETR", "RTDetr", {}),
    Family("YOLOS", "Yolos", {"size": {"shortest_edge": 512, "longest_edge": 864}}),
    Family("OWL-ViT", "OwlViT", {}),
    Family("SAM", "Sam", {}),
    Family("SAM 2", "Sam2", {}),
    Family("Depth Anything", "DPT", {"size": 518, "keep_aspect_ratio": True, "ensure_multiple_of": 14}),
    Family("ZoeDepth", "ZoeDepth", {"ensure_multiple_of": 32}),
    Family("ViLT", "Vilt", {}),
    Family("Donut", "Donut", {"size": {"height": 1280, "width": 960}}),
    Family("Gemma 3", "Gemma3", {"size": 896}),
    Family("Gemma 3, pan and scan", "Gemma3", {"size": 896, "do_pan_and_scan": True, **PAN_AND_SCAN}, 2),
    Family("SigLIP 2 NaFlex", "Siglip2", {}),
    Family("Pixtral", "Pixtral", {}),
    Family("LLaVA-NeXT", "LlavaNext", CROP_336),
    Family("Idefics 3", "Idefics3", {}),
    Family("SmolVLM", "SmolVLM", {"size": {"longest_edge": 1536}, "max_image_size": {"longest_edge": 384}}),
    Family("InternVL", "GotOcr2", {"size": 448, "crop_to_patches": True}),
    Family("LFM2-VL", "Lfm2Vl", {}),
    Family("LFM2-VL, tiled", "Lfm2Vl", {}, 3),
    Family("Llama 3.2", "Mllama", {"size": 560}),
    Family("Qwen2-VL", "Qwen2VL", {}),
    Family(f"Qwen2-VL, {FRAMES} frames", "Qwen2VLVideo", {"cap_pixels_per_frame": False}),
]
_SERIAL = itertools.count()


def new_images(count: int, scale: int = 1) -> list[Image.Image]:
    """Each has a size near 375x500 times the scale, and one that none of the last 2,500 had."""
    noise = np.random.default_rng(0).integers(0, 256, (400 * scale, 525 * scale, 3), np.uint8)
    numbers = [next(_SERIAL) * 53 for _ in range(count)]
    return [Image.fromarray(noise[: 400 * scale - n % 50, : 525 * scale - n // 50 % 50]) for n in numbers]


def new_items(family: Family) -> list[Any]:
    images = new_images(IMAGES, family.scale)
    return [np.stack([image] * FRAMES) for image in images] if family.processor.endswith("Video") else images


def seconds_each(prepare: Callable[[Any], Any], items: Sequence[Any]) -> float:
    """The median CPU time, which a busy machine disturbs least. All runs on one thread."""
    seconds = []
    for item in items:
        start = time.process_time()
        prepare(item)
        seconds.append(time.process_time() - start)
    return statistics.median(seconds)


def backends(family: Family) -> list[Any]:
    name = family.processor + ("Processor" if family.processor.endswith("Video") else "ImageProcessor")
    classes = [getattr(transformers, name + suffix) for suffix in ("Pil", "") if name + suffix in NAMES]
    return [cls(**family.settings) for cls in classes]


def first_array(result: Any) -> Any:
    return result if isinstance(result, np.ndarray) else next(result[key] for key in result if "values" in key)


def race(family: Family, rounds: int) -> None:
    theirs = backends(family)
    ours = [pr.presets.from_huggingface(processor) for processor in theirs]
    for preset, processor in zip(ours, theirs, strict=True):
        item = new_items(family)[0]
        expected = np.asarray(first_array(processor(item, return_tensors="pt")))
        assert np.allclose(first_array(preset(item)).ravel(), expected.ravel(), rtol=0, atol=1e-4)
    calls = [*ours, *[functools.partial(processor, return_tensors="pt") for processor in theirs]]
    least = np.min([[seconds_each(call, new_items(family)) for call in calls] for _ in range(rounds)], axis=0) * 1e3
    faster = least[len(ours) :].min()
    cells = [f"{own:>9.2f}{other:>9.2f}{faster / own:>6.1f}x" for own, other in least.reshape(2, -1).T]
    print(f"  {family.label:<26}{''.join(cells):>50}", flush=True)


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    settle_allocator()
    pr.set_num_threads(1)
    torch.set_num_threads(1)
    print(f"{report.cpu_name()}, target {pr.cpu_target()}; on one thread")
    print(f"\n{'ms for a PIL image':<28}{'ours':>9}{'pil':>9}{'ours':>16}{'torch':>9}")
    for family in FAMILIES:
        if not arguments.words or any(word.lower() in family.label.lower() for word in arguments.words):
            race(family, arguments.rounds)
    if not arguments.words:
        time_stream(new_images(BATCHES * BATCH_SIZE))


if __name__ == "__main__":
    main()
