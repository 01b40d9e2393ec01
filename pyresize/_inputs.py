"""Whatever users pass, as a NumPy array without a copy."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._core import native

_U1 = np.dtype(np.uint8)
# For each mode that Arrow can export: the dtype, the bytes of a pixel, the channels and the step between them.
_ARROW_MODES: dict[str, tuple[DType, int, int, int]] = {
    "L": (_U1, 1, 0, 0),
    "I;16": (np.dtype("<u2"), 2, 0, 0),
    "I": (np.dtype(np.int32), 4, 0, 0),
    "F": (np.dtype(np.float32), 4, 0, 0),
    "LA": (_U1, 4, 2, 3),
    "RGB": (_U1, 4, 3, 1),
    "RGBA": (_U1, 4, 4, 1),
    "CMYK": (_U1, 4, 4, 1),
}
_BAND_BYTES = 1 << 19


def is_pil_image(x: object) -> bool:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(x, module.Image)


def _with_colours(image: Any) -> Any:
    """The image in a mode whose numbers are its colours."""
    if image.mode in ("P", "PA"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode == "LAB":
        raise TypeError(
            "x is a LAB image, whose signed a and b NumPy would read as unsigned; "
            "pass image.convert('RGB'), or np.asarray(image) ^ np.uint8([0, 128, 128])"
        )
    return image.convert("L") if image.mode == "1" else image


def _exported(image: Any, pixels: int, pixel: int) -> Any:
    return native.ArrowBytes(image.__arrow_c_array__()[1], pixels, pixel)


def _copied(image: Any, pixel: int) -> Any:
    """For what Arrow cannot export, as a large image in several blocks. `np.asarray` would copy it three times."""
    width, height = image.size
    rows = max(_BAND_BYTES // (width * pixel), 1)
    if height <= 8 * rows and width * pixel <= _BAND_BYTES:
        return _exported(image.copy(), width * height, pixel)
    data = np.empty(width * height * pixel, np.uint8)
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height)))
        source = _exported(band, width * band.height, pixel)
        data[top * width * pixel : (top + rows) * width * pixel] = np.frombuffer(source, np.uint8)
    return data


def _view_image(image: Any) -> tuple[Array, bool]:
    image.load()  # it may change the mode
    mode = image.mode
    if mode not in _ARROW_MODES:
        image = _with_colours(image)
        mode = image.mode
    width, height = image.size
    has_alpha = mode in ("RGBA", "LA")
    # Pillow's export ignores the padding of aligned rows.
    if (
        mode not in _ARROW_MODES
        or not width * height
        or not hasattr(image, "__arrow_c_array__")
        or sys.modules["PIL.Image"].core.get_alignment() != 1
    ):
        return np.asarray(image), has_alpha
    dtype, pixel, channels, channel_step = _ARROW_MODES[mode]
    try:  # a read-only image maps someone else's memory, on which the export crashes
        data = _copied(image, pixel) if image.readonly else _exported(image, width * height, pixel)
    except ValueError:
        try:
            data = _copied(image, pixel)
        except ValueError:  # the blocks are smaller than a band
            return np.asarray(image), has_alpha
    if not channels:
        return np.ndarray((height, width), dtype, data), False
    return np.ndarray((height, width, channels), dtype, data, 0, (width * pixel, pixel, channel_step)), has_alpha


def as_image(x: Any, where: str = "x") -> tuple[Array, bool]:
    """The array, and whether it came from a PIL image whose last channel is alpha."""
    return _view_image(x) if is_pil_image(x) else (as_array(x, where), False)


def as_array(x: Any, where: str = "x") -> Array:
    if type(x) is np.ndarray:
        return x
    if is_pil_image(x):
        return _view_image(x)[0]
    if isinstance(x, np.ndarray) and hasattr(x, "mask"):
        raise TypeError(f"{where} is a masked array, whose mask would be lost; pass x.filled(value) or x.data")
    if isinstance(x, list | tuple) and x and is_pil_image(x[0]):  # NumPy would take palette indexes for colours
        raise TypeError(f"{where} is a {type(x).__name__} of PIL images; pass one, or give them to Pipeline.batch")
    if isinstance(x, str) or x is None or hasattr(x, "__fspath__"):
        raise TypeError(f"{where} must be an array, a CPU tensor or a PIL image, not {x!r}")
    try:
        return np.asarray(memoryview(x) if isinstance(x, bytes) else x)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"{where} is a {type(x).__name__} that NumPy cannot view: {error}") from error
