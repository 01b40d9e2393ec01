"""Seeded calls of pyresize, each with the library's call for the same job, and the little that is kept of a result."""

import functools
import hashlib
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pyresize as pr

from ..pillow_reference import draw_box, pillow_resize
from ..support import FLOAT32_SUMS, cases, length, noise, pick, resized_lengths
from ..windows import draw_windows

SAMPLES = 24


class Case(NamedTuple):
    function: Callable
    x: np.ndarray
    options: dict
    theirs: Callable  # of the library's module
    tolerance: float | None = None  # None for the same bytes

    def summary(self, result):
        """A digest where the bytes are promised; else the shape, both ends and samples from all over."""
        if self.tolerance is None:
            content = f"{result.shape} {result.dtype}".encode() + result.tobytes()
            return np.frombuffer(hashlib.sha256(content).digest()[:6], np.uint8)
        places = [0, -1, *np.random.default_rng(result.size).integers(result.size, size=SAMPLES)]
        return np.float32([*result.shape, *result.ravel()[places]])


class Library(NamedTuple):
    module: str
    version: str  # how the version starts
    groups: dict  # name: (what draws a case from a generator, how many)

    def cases(self, group):
        draw, count = self.groups[group]
        return [draw(rng) for rng in cases(group, count)]

    def imported(self):
        module = importlib.import_module(self.module)
        assert module.__version__.startswith(self.version), f"found {module.__version__}, not {self.version}"
        return module


def file_of(name):
    return Path(__file__).parent / f"{name}.npz"


def pillow_case(like, mode, kind, rng):
    shape, size = resized_lengths(rng, 2, 400 if kind == "uint8" else 150)
    if kind == "tall":  # from 12.2 on, the order of the passes changes at 100 widths
        width = length(rng, 8, 2)
        shape, size = (100 * width + pick(rng, (-1, 0, 1, 50)), width), (length(rng, 1200), length(rng, 12))
    dtype = {"alpha": "uint8", "tall": pick(rng, ("uint8", "uint8", "float32"))}.get(kind, kind)
    channels = pick(rng, (2, 4) if kind == "alpha" else (1, 2, 3, 4) if dtype == "uint8" else (1,))
    x, box = noise(rng, (*shape, channels), dtype), draw_box(rng, shape)
    if kind == "int32":
        x >>= 2  # Room for overshoot, which Pillow wraps.
    if kind == "uint16":
        x = x // 2 + 2**14  # Room for overshoot, whose two bytes these versions clip separately.
    if kind == "alpha":
        x[..., -1][rng.random(shape) < 0.3] = rng.choice([0, 1, 255])
    options = {"size": size, "mode": mode, "box": box, "alpha": kind == "alpha"}
    return Case(pr.resize, x, options | {"like": like, "layout": "HWC"}, lambda _: pillow_resize(x, **options))


def pillow_groups(like):
    counts = {"uint8": 80, "tall": 20, "alpha": 15, "uint16": 15, "int32": 15, "float32": 15}
    return {
        f"{mode} {kind}": (functools.partial(pillow_case, like, mode, kind), count)
        for mode in ("nearest", "box", "linear", "hamming", "cubic", "lanczos")
        for kind, count in counts.items()
    }


def tensorflow_case(mode, options, rng):
    shape, size = resized_lengths(rng, 2, 200)
    dtype = pick(rng, ("float32", "float32", "uint8"))
    x = noise(rng, (pick(rng, (1, 2)), *shape, pick(rng, (1, 2, 3, 4, 5))), dtype)
    method = {"linear": "bilinear", "cubic": "bicubic", "lanczos": "lanczos3"}.get(mode, mode)

    def theirs(tf):
        if "antialias" in options:
            return tf.image.resize(x, size, method, **options).numpy()
        corners = options["coordinates"] == "align_corners"
        return tf.compat.v1.image.resize(x, size, method, align_corners=corners).numpy()

    ours = options | {"size": size, "mode": mode, "like": "tensorflow", "layout": "NHWC"}
    if mode == "nearest":
        return Case(pr.resize, x, ours, theirs)
    return Case(pr.resize, x, ours | {"dtype": "float32"}, theirs, FLOAT32_SUMS * (255 if dtype == "uint8" else 1))


def patches_case(rng):
    windows = draw_windows(rng, 2, ["valid", "same"])
    x = noise(rng, (2, *windows.spatial, pick(rng, (1, 3, 8))), pick(rng, ("uint8", "float32")))

    def theirs(tf):
        steps = ([1, *pair, 1] for pair in (windows.kernel, windows.stride, windows.dilation))
        flat = tf.image.extract_patches(x, *steps, windows.options["padding"].upper()).numpy()
        return flat.reshape(*flat.shape[:3], *windows.kernel, -1)

    return Case(pr.patches, x, {"kernel": windows.kernel, "layout": "NHWC", **windows.options}, theirs)


def tensorflow_groups():
    old_modes = ("nearest", "linear", "cubic", "area")
    modes = (*old_modes, "lanczos", "lanczos3", "lanczos5", "gaussian", "mitchellcubic")
    variants = [(mode, "antialias", value) for mode in modes for value in (False, True)]
    variants += [(mode, "coordinates", value) for mode in old_modes for value in ("asymmetric", "align_corners")]
    resizes = {
        f"{mode} {option}={value}": (functools.partial(tensorflow_case, mode, {option: value}), 30)
        for mode, option, value in variants
    }
    return resizes | {"extract_patches": (patches_case, 200)}


LIBRARIES = {
    "pillow-12.1": Library("PIL", "12.1.", pillow_groups("pillow-12")),
    "pillow-12.3": Library("PIL", "12.3.", pillow_groups("pillow-12.2")),
    "tensorflow-2.22": Library("tensorflow", "2.22.", tensorflow_groups()),
}
