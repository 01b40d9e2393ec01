"""The names of resize's options, in the order of their codes in pyresize.h, and the table of libraries."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from pyresize._base.symbols import call
from pyresize._core import native

MODES = (
    *("linear", "nearest", "cubic", "area", "lanczos", "box", "hamming", "mks2013", "mks2021"),
    *("nearest-exact", "linear-exact", "lanczos3", "lanczos5", "gaussian", "mitchellcubic"),
)
MODE_ALIASES = {"bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
COORDINATES = (
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"),
    *("tf_crop_and_resize", "tf_half_pixel_for_nn"),
)
ONNX_NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
NEAREST_MODES = (*ONNX_NEAREST_MODES, "pytorch", *[f"{name}_float32" for name in ONNX_NEAREST_MODES])
EDGES = ("nearest", "mirror", "reflect")

_SIZE_RULES: dict[str, Callable[[Any, float], Any]] = {
    "whole_part": lambda size, scale: call("whole", size * scale),
    "floor": lambda size, scale: math.floor(size * scale),
    "floor_of_float32": lambda size, scale: math.floor(call("float32", size * call("float32", scale))),
    "half_even": lambda size, scale: round(size * scale),
}


class Library(native.LibraryRow):
    """A row of the core's table of libraries, with the rules that also take named sizes."""

    def __init__(self, code: int) -> None:
        self.modes = tuple([mode for place, mode in enumerate(MODES) if self.has_mode(place)])

    def scaled_size(self, size: Any, scale: float) -> Any:
        """`size` is a float where it is a box's."""
        return size if scale == 1 and not isinstance(size, float) else _SIZE_RULES[self.size_rounding](size, scale)


LIBRARIES = {library.name: library for library in map(Library, range(native.LIBRARY_COUNT))}
LIKES = tuple(LIBRARIES)
MODES_OF = {name: library.modes for name, library in LIBRARIES.items()}
