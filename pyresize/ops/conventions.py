"""The names of resize's options, in the order of their codes in pyresize.h, and each library's rule for sizes."""

from __future__ import annotations

import math
from typing import Any

from pyresize._base.symbols import call
from pyresize._core import native

LIKES = ("pillow", "pillow-12", "opencv", "torch", "tensorflow", "onnx", "scipy")
MODES = (
    *(
        "linear",
        "nearest",
        "cubic",
        "area",
        "lanczos",
        "box",
        "hamming",
        "mks2013",
        "mks2021",
        "nearest-exact",
    ),
    *("linear-exact", "lanczos3", "lanczos5", "gaussian", "mitchellcubic"),
)
MODE_ALIASES = {"bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
COORDINATES = (
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"),
    *("tf_crop_and_resize", "tf_half_pixel_for_nn"),
)
ONNX_NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
NEAREST_MODES = (*ONNX_NEAREST_MODES, "pytorch", *[f"{name}_float32" for name in ONNX_NEAREST_MODES])
EDGES = ("nearest", "mirror", "reflect")

MODES_OF = {
    like: tuple(mode for code, mode in enumerate(MODES) if native.library_has_mode(LIKES.index(like), code))
    for like in LIKES
}


class Library:
    """What Python knows of a library."""

    def __init__(self, name: str) -> None:
        self.name, self.code, self.modes = name, LIKES.index(name), MODES_OF[name]
        self.channels_first = name in ("torch", "onnx")  # its batches are NCHW
        self.scales_every_axis = name == "scipy"  # a bare scale is for the channels too

    def scaled_size(self, size: Any, scale: float) -> Any:
        return scaled_size(self.name, size, scale)

    def kept_scale(self, scale: float) -> float:
        return kept_scale(self.name, scale)


LIBRARIES = {name: Library(name) for name in LIKES}


def scaled_size(like: str, size: Any, scale: float) -> Any:
    if scale == 1:
        return size
    if like == "onnx":
        return math.floor(call("float32", size * call("float32", scale)))
    if like == "torch":
        return math.floor(size * scale)
    return round(size * scale) if like in ("opencv", "scipy") else call("whole", size * scale)


def kept_scale(like: str, scale: float) -> float:
    """The scale that sets the coordinates, or 0 where the library goes by the sizes."""
    if like == "onnx":
        return call("float32", scale)  # type: ignore[no-any-return]
    return scale if like in ("opencv", "torch") else 0.0
