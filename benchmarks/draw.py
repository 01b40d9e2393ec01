"""Draws the sweep's cases. A case depends on its seed and number alone, so that one can be run again."""

from __future__ import annotations

import math
import random
from dataclasses import astuple, replace
from typing import TypeVar

from .jobs import Fold, Gradient, Job, Normalize, Pad, Patches, Recipe, Resize, Scene, Shape, Warp
from .measure import Case
from .scenes import Labels, Logits, NoData, Reducing, Tiled

T = TypeVar("T")

CHANNELS = {1: 5, 2: 1, 3: 8, 4: 3, 5: 1, 16: 2, 200: 1}  # With how often each is drawn.
DTYPES = {
    "uint8": 12, "float32": 10, "float16": 2, "float64": 2, "uint16": 2,
    "int16": 2, "int8": 1, "int32": 1, "uint32": 1,
}  # fmt: skip
# The modes that each library has, by the number of resized axes.
MODES = {
    1: {
        "pillow": ["nearest", "linear", "cubic", "lanczos"],
        "torch": ["nearest", "linear", "area"],
        "onnx": ["nearest", "linear", "cubic"],
        "scipy": ["nearest", "linear", "cubic"],
    },
    2: {
        "pillow": ["nearest", "linear", "cubic", "lanczos", "box", "hamming", "mks2013", "mks2021"],
        "opencv": ["nearest", "nearest-exact", "linear", "linear-exact", "cubic", "area", "lanczos"],
        "torch": ["nearest", "nearest-exact", "linear", "cubic", "area"],
        "tensorflow": [
            "nearest",
            "linear",
            "cubic",
            "area",
            "lanczos3",
            "lanczos5",
            "gaussian",
            "mitchellcubic",
        ],
        "onnx": ["nearest", "linear", "cubic"],
        "scipy": ["nearest", "linear", "cubic"],
    },
    3: {
        "torch": ["nearest", "nearest-exact", "linear", "area"],
        "onnx": ["nearest", "linear"],
        "scipy": ["nearest", "linear", "cubic"],
    },
}
ELEMENTS = 12_000_000  # In an input or an output: this keeps the slowest peers to a fraction of a second.
SCIPY_ELEMENTS = 2_000_000
EIGHT_K = (4320, 7680)


def draw_case(seed: int, number: int, has_torch: bool = True) -> Case:
    rng = random.Random(f"{seed}/{number}")
    kinds = {
        _resize: 62,
        _eight_k: 2,
        _gradient: 6,
        _pad: 10,
        _patches: 8,
        _fold: 3,
        _normalize: 6,
        _recipe: 3,
        _warp: 8,
        _scientific: 4,
        _scene: 6,
    }
    job: Job = _weighted(rng, kinds)(rng)
    route = _weighted(rng, {"function": 6, "op": 2, "graph": 1, "pipeline": 1})
    if isinstance(job, Recipe | Logits | Tiled) or (isinstance(job, Gradient) and route == "function"):
        route = "op"
    if isinstance(job, Warp) and job.by_map:
        route = "function"
    if _fits_interpolate(job) and rng.random() < 0.4 and has_torch:
        route = "torch"
    elif type(job) is Resize and job.like != "skimage" and rng.random() < 0.08:
        route = "C"
    return Case(job, route, _view(rng, job, route))


def _fits_interpolate(job: Job) -> bool:
    if type(job) is not Resize or job.like != "torch":
        return False
    takes_bytes = len(job.size) == 2 and job.mode != "area"
    return job.dtype.startswith("float") or (job.dtype == "uint8" and takes_bytes)


def _weighted(rng: random.Random, weights: dict[T, int]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _view(rng: random.Random, job: Job, route: str) -> str:
    if isinstance(job, Gradient | Fold):
        return "contiguous"
    views = {"contiguous": 12, "sliced": 2}
    if route != "torch":  # A tensor has no negative strides.
        views |= {"flipped": 1, "mirrored": 1}
        if job.channels_last and job.channels == 3:
            views["BGR"] = 3
        is_image = job.layout == "HW" or (job.layout == "HWC" and job.channels == 3)
        if is_image and job.dtype == "uint8" and route not in ("graph", "C"):
            views["PIL"] = 6
    return _weighted(rng, views)


def _array(rng: random.Random, kind: str | None = None, limit: int = ELEMENTS) -> Job:
    kind = kind or _weighted(rng, {"image": 12, "batch": 3, "tiny images": 2, "signal": 2, "volume": 3})
    while True:
        side = _log_uniform(rng, 4, {"tiny images": 32, "volume": 200}.get(kind, 4000))
        lengths = {letter: max(4, round(side * _log_uniform(rng, 0.6, 1.6))) for letter in "DHW"}
        lengths["C"] = _weighted(rng, CHANNELS)
        lengths["N"] = round(_log_uniform(rng, 32, 1024) if kind == "tiny images" else _log_uniform(rng, 1, 8))
        if kind == "signal":
            lengths["W"] = round(_log_uniform(rng, 1000, 2_000_000))
        layouts = {
            "image": ["HWC", "HWC", "CHW"] if lengths["C"] > 1 else ["HW", "HW", "HWC"],
            "signal": ["WC", "NCW"] if lengths["C"] > 1 else ["W"],
            "volume": ["NCDHW", "DHWC"] if lengths["C"] > 1 else ["DHW"],
        }
        layout = rng.choice(layouts.get(kind, ["NCHW", "NHWC"]))
        shape = tuple(lengths[letter] for letter in layout)
        if math.prod(shape) <= limit:
            return Job(shape, _weighted(rng, DTYPES), layout)


def _size(rng: random.Random, spatial: Shape) -> Shape:
    style = _weighted(rng, {"usual": 12, "whole": 3, "extreme": 3, "one axis": 2, "mixed": 2})
    ratio = _log_uniform(rng, 0.01, 100) if style == "extreme" else _log_uniform(rng, 0.2, 4)
    if style == "whole":
        ratio = rng.choice([0.25, 0.5, 2, 2, 3, 4])
    ratios = [_log_uniform(rng, 0.25, 4) if style == "mixed" else ratio for _ in spatial]
    if style == "one axis":
        axis = rng.randrange(len(spatial))
        ratios = [ratio if index == axis else 1 for index in range(len(spatial))]
    # At least 2: torch's result is wrong at a width of 1, and it is the reference.
    return tuple(max(2, round(n * ratio)) for n, ratio in zip(spatial, ratios, strict=True))


def _resize(rng: random.Random, like: str | None = None) -> Resize:
    while True:
        array = _array(rng)
        modes = MODES[len(array.spatial)]
        chosen = like or rng.choice(list(modes))
        size, mode = _size(rng, array.spatial), rng.choice(modes[chosen])
        elements = max(math.prod(array.shape), math.prod(array.with_spatial(size)))
        if size != array.spatial and elements <= (SCIPY_ELEMENTS if chosen == "scipy" else ELEMENTS):
            break
    optional = chosen in ("torch", "tensorflow", "onnx") and len(size) == 2
    antialias = optional and "nearest" not in mode and mode != "area" and rng.random() < 0.5
    return Resize(array.shape, array.dtype, array.layout, size, mode, chosen, antialias or None)


def _plane_or_volume(rng: random.Random, limit: int, rank: int | None = None) -> tuple[Shape, str, Shape]:
    """A shape of one channel, its layout, and a size."""
    while True:
        array = _array(rng, {2: "image", 3: "volume"}[rank or rng.choice([2, 3])])
        size = _size(rng, array.spatial)
        if size != array.spatial and max(math.prod(array.spatial), math.prod(size)) <= limit:
            return array.spatial, array.spatial_letters, size


def _scientific(rng: random.Random) -> Resize:
    shape, layout, size = _plane_or_volume(rng, SCIPY_ELEMENTS)
    dtype, mode = rng.choice(["float32", "float32", "float64", "int16", "uint8"]), rng.choice(MODES[3]["scipy"])
    like = rng.choice(["skimage", "itk"])
    # Whether nearest blurs depends on the dtype, and a peer must do the same work.
    return Resize(shape, dtype, layout, size, "linear" if (like, mode) == ("skimage", "nearest") else mode, like)


def _scene(rng: random.Random) -> Scene:
    kind = _weighted(rng, {NoData: 3, Labels: 3, Logits: 2, Reducing: 1, Tiled: 1})
    shape, layout, size = _plane_or_volume(rng, SCIPY_ELEMENTS, 2 if kind in (NoData, Reducing) else None)
    if kind is Labels:
        return Labels(
            shape, rng.choice(["uint8", "uint8", "uint16", "int32"]), layout, size, rng.choice(["torch", "itk"])
        )
    if kind is NoData:
        dtype, nodata = rng.choice(
            [("float32", math.nan), ("float32", -9999), ("int16", -1), ("uint8", 0), ("uint16", 0)]
        )
        return NoData(tuple(map(max, shape, size)), dtype, layout, tuple(map(min, shape, size)), nodata)
    if kind is Reducing:
        step = _log_uniform(rng, 4, 30)
        return Reducing((*shape, 3), "uint8", "HWC", tuple(math.ceil(n / step) for n in shape))
    classes = round(_log_uniform(rng, 2, min(150, ELEMENTS / max(math.prod(shape), math.prod(size)))))
    if kind is Tiled:
        tile = tuple(math.ceil(n / rng.uniform(1, 4)) for n in shape)
        return Tiled((classes, *shape), "float32", "C" + layout, tile)
    if rng.random() < 0.3:
        return Logits((*shape, classes), "float32", layout + "C", size)
    return Logits((classes, *shape), "float32", "C" + layout, size)


def _eight_k(rng: random.Random) -> Resize:
    ratio = _log_uniform(rng, 0.01, 0.5)
    small = tuple(round(n * ratio) for n in EIGHT_K)
    spatial, size = (EIGHT_K, small) if rng.random() < 0.7 else (small, EIGHT_K)
    shape = rng.choice([spatial, (*spatial, 3)])
    mode, like = rng.choice(["nearest", "linear", "cubic"]), rng.choice(["pillow", "opencv"])
    return Resize(shape, "uint8", "HWC"[: len(shape)], size, mode, like)


def _gradient(rng: random.Random) -> Gradient:
    job, dtype = Gradient(*astuple(_resize(rng, "torch"))), rng.choice(["float32"] * 4 + ["float64"])
    # In float64, torch's nearest picks other samples backwards than forwards, and it is the reference.
    return replace(job, dtype="float32" if job.filter == "nearest" else dtype)


def _pad(rng: random.Random) -> Pad:
    array = _array(rng, limit=ELEMENTS // 2)
    widths = [round(_log_uniform(rng, 1, max(1, n // 3))) for n in array.spatial]
    pairs = tuple((width, rng.choice([width, width, 0])) for width in widths)
    mode = rng.choice(["constant", "constant", "edge", "reflect", "symmetric", "wrap"])
    return Pad(array.shape, array.dtype, array.layout, pairs, mode)


def _patches(rng: random.Random) -> Patches:
    while True:
        array = _array(rng, rng.choice(["batch", "batch", "tiny images"]))
        kernel = rng.choice([2, 3, 3, 5, 7, 8, 14, 16, 32])
        stride, padding = rng.choice([1, 2, kernel // 2, kernel]), rng.choice(["valid", "same"])
        job = Patches(array.shape, array.dtype, array.layout, kernel, stride, padding)
        if kernel <= min(array.spatial) and math.prod(job.patches_shape) <= ELEMENTS:
            return job


def _fold(rng: random.Random) -> Fold:
    return replace(Fold(*astuple(_patches(rng))), dtype="float32")


def _normalize(rng: random.Random) -> Normalize:
    array = _array(rng, rng.choice(["image", "image", "batch", "tiny images"]))
    shape, layout = (array.shape, array.layout) if "C" in array.layout else ((*array.shape, 1), "HWC")
    to = "N" * ("N" in layout) + rng.choice(["CHW", "CHW", "HWC"])
    dtype = _weighted(rng, {"uint8": 6, "uint16": 1, "float32": 2})
    return Normalize(shape, dtype, layout, to, _weighted(rng, {"float32": 4, "float16": 1}))


def _recipe(rng: random.Random) -> Recipe:
    height = _log_uniform(rng, 100, 1500)
    shape = (round(height), round(height * _log_uniform(rng, 0.55, 1.8)), 3)
    return Recipe(shape, "uint8", "HWC", rng.choice(["pillow", "pillow", "opencv"]))


def _warp(rng: random.Random) -> Warp:
    """With the dtypes, layouts and modes for which the library has the arithmetic that we follow."""
    like = _weighted(rng, {"opencv": 4, "torch": 2, "pillow": 2, "scipy": 1})
    layouts = {
        "opencv": ["HW", "HWC", "HWC"],
        "pillow": ["HW", "HWC", "HWC"],
        "torch": ["NCHW", "NCHW", "NHWC", "NCDHW"],
    }
    dtypes = {"opencv": ["uint8"] * 4 + ["uint16", "float32"], "pillow": ["uint8"], "torch": ["float32"]}
    layout, dtype = (
        rng.choice(layouts.get(like, ["HW", "DHW"])),
        rng.choice(dtypes.get(like, ["uint8", "int16", "float32", "float64"])),
    )
    side = _log_uniform(rng, 16, 80 if "D" in layout else 400 if "N" in layout or like == "scipy" else 1600)
    lengths = {letter: round(side * _log_uniform(rng, 0.6, 1.6)) for letter in "DHW"}
    lengths |= {"N": rng.randint(1, 4), "C": rng.choice({"opencv": [3, 3, 4], "pillow": [3]}.get(like, [1, 3, 3, 16]))}
    step, degrees = rng.choice([1, _log_uniform(rng, 0.7, 3)]), rng.uniform(-1, 1) * rng.choice([15, 180])
    size = tuple(round(lengths[letter] / step) for letter in layout if letter in "DHW")
    mode = rng.choice(["nearest", "linear", "linear"] + ["cubic"] * (layout != "NCDHW"))
    # At a tie, torch's own grid may pick another sample than our matrix does.
    by_map = like != "pillow" and (rng.random() < 0.3 or (like, mode) == ("torch", "nearest"))
    return Warp(tuple(lengths[letter] for letter in layout), dtype, layout, size, mode, like, degrees, step, by_map)
