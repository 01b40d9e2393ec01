"""Whatever users pass, as a NumPy array without a copy."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

import numpy as np

from pyresize._checks import Array
from pyresize._core import native

# For each mode that Arrow can export: the dtype, the bytes of a pixel, the channels and the step between them.
_ARROW_MODES = {
    "L": ("u1", 1, 0, 0),
    "I;16": ("<u2", 2, 0, 0),
    "I": ("i4", 4, 0, 0),
    "F": ("f4", 4, 0, 0),
    "LA": ("u1", 4, 2, 3),
    "RGB": ("u1", 4, 3, 1),
    "RGBA": ("u1", 4, 4, 1),
    "CMYK": ("u1", 4, 4, 1),
}


def is_pil_image(x: object) -> bool:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(x, module.Image)


def _direct_mode(image: Any) -> str:
    """The mode in which the image's numbers are its colours."""
    if image.mode in ("P", "PA"):
        return "RGBA" if image.has_transparency_data else "RGB"
    return "L" if image.mode == "1" else str(image.mode)


def has_alpha(x: object) -> bool:
    return is_pil_image(x) and _direct_mode(x) in ("RGBA", "LA")


def _view_image(image: Any) -> Array:
    if image.mode == "LAB":
        raise TypeError(
            "x is a LAB image, whose signed a and b NumPy would read as unsigned; "
            "pass image.convert('RGB'), or np.asarray(image) ^ np.uint8([0, 128, 128])"
        )
    image.load()
    if _direct_mode(image) != image.mode:
        image = image.convert(_direct_mode(image))
    width, height = image.size
    # Pillow's export crashes on an image that maps someone else's memory, and ignores the padding of aligned rows.
    if (
        image.mode in _ARROW_MODES
        and width * height
        and not image.readonly
        and hasattr(image, "__arrow_c_array__")
        and sys.modules["PIL.Image"].core.get_alignment() == 1
    ):
        dtype, pixel, channels, channel_step = _ARROW_MODES[image.mode]
        rank = 3 if channels else 2
        with contextlib.suppress(ValueError):  # a large image lies in several blocks
            data = native.ArrowBytes(image.__arrow_c_array__()[1], width * height, pixel)
            shape, strides = (height, width, channels), (width * pixel, pixel, channel_step)
            return np.ndarray(shape[:rank], dtype, data, 0, strides[:rank])  # type: ignore[arg-type, unused-ignore]
    return np.asarray(image)


def as_array(x: Any, where: str = "x") -> Array:
    if type(x) is np.ndarray:
        return x
    if is_pil_image(x):
        return _view_image(x)
    if isinstance(x, np.ndarray) and hasattr(x, "mask"):
        raise TypeError(f"{where} is a masked array, whose mask would be lost; pass x.filled(value) or x.data")
    if isinstance(x, str) or x is None or hasattr(x, "__fspath__"):
        raise TypeError(f"{where} must be an array, a CPU tensor or a PIL image, not {x!r}")
    try:
        return np.asarray(memoryview(x) if isinstance(x, bytes) else x)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"{where} is a {type(x).__name__} that NumPy cannot view: {error}") from error
