"""Seeded comparisons with whichever Pillow is installed."""

import numpy as np
from PIL import Image

import pyresize as pr

from .support import ON_ARM, expect, noise, resized_lengths

_NAMES = {"linear": "BILINEAR", "cubic": "BICUBIC"}
# Pillow premultiplies none of these.
_PLAIN_MODES = {1: "L", 2: "La", 3: "RGB", 4: "CMYK"}


def pillow_filter(mode):
    return Image.Resampling[_NAMES.get(mode, mode.upper())]


def pillow_resize(x, size, mode, box=None, alpha=False):
    """For an (H, W, C) array."""
    height, width, channels = x.shape
    if x.dtype == np.uint8:
        image_mode = {2: "LA", 4: "RGBA"}[channels] if alpha else _PLAIN_MODES[channels]
    else:
        image_mode = {"uint16": "I;16", "int32": "I", "float32": "F"}[x.dtype.name]
    image = Image.frombytes(image_mode, (width, height), x.tobytes())
    corners = box and (box[1][0], box[0][0], box[1][1], box[0][1])
    resized = image.resize(size[::-1], pillow_filter(mode), corners)
    return np.frombuffer(resized.tobytes(), x.dtype).reshape(*size, channels)


def arm_rounding(expected, mode):
    """None for the same bytes. On Arm, Pillow's own float64 sums can end on the next value, in each of two passes."""
    if not ON_ARM or expected.dtype == np.uint8 or mode == "nearest":
        return None
    return 2 * np.spacing(np.abs(expected).max()) if expected.dtype.kind == "f" else 2


def draw_box(rng, shape):
    """None, whole pixels or fractions."""

    def extent(n, whole):
        if rng.random() < 0.2:
            return (0, n)
        if whole:
            start = int(rng.integers(n))
            return (start, int(rng.integers(start, n)) + 1)
        start = rng.uniform(0, n - 0.5)
        return (start, rng.uniform(start + 0.25, n))

    whole = rng.random() < 0.4
    return tuple(extent(n, whole) for n in shape) if rng.random() < 0.4 else None


def expect_pillows_bytes(rng, mode, like, dtype="uint8", channels=1, longest=600, alpha=False):
    __tracebackhide__ = True
    shape, size = resized_lengths(rng, 2, longest)
    x, box = noise(rng, (*shape, channels), dtype), draw_box(rng, shape)
    if dtype == "int32":
        x >>= 2  # Room for overshoot, which Pillow wraps.
    if alpha:
        x[..., -1][rng.random(shape) < 0.3] = rng.choice([0, 1, 255])
    expected = pillow_resize(x, size, mode, box, alpha)
    expect(
        expected, pr.resize, x, size, mode=mode, like=like, box=box, alpha=alpha, tolerance=arm_rounding(expected, mode)
    )
