"""Whatever users pass, as a NumPy array without a copy, and what is known of it."""

from __future__ import annotations

import io
import sys
from typing import Any

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.forms import NO_FACTS, Facts
from pyresize._inputs.pillow import Blocks, Colours, is_pil_image, read_pil_image

__all__ = [
    "Blocks",
    "Colours",
    "Known",
    "Pixels",
    "as_array",
    "bare",
    "has_mask",
    "is_masked",
    "is_pil_image",
    "is_tensor",
    "read",
]

Pixels = Array | Blocks
_TENSOR = Facts(origin="tensor")


class Known:
    """An array with its facts, on its way from one op to another."""

    __slots__ = ("facts", "pixels")

    def __init__(self, pixels: Pixels, facts: Facts) -> None:
        self.pixels, self.facts = pixels, facts


def bare(value: Any) -> Any:
    """Without its facts, if it has any."""
    return np.asarray(value.pixels) if type(value) is Known else value


def is_tensor(x: object) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def has_mask(x: object) -> bool:
    """A Dask array's `_meta` is an empty chunk, and the `mask` of pandas is a method."""
    return not callable(getattr(getattr(x, "_meta", x), "mask", callable))


def is_masked(x: object) -> bool:
    return isinstance(x, np.ndarray) and "numpy.ma" in sys.modules and isinstance(x, np.ma.MaskedArray)


def _viewed(x: Any, where: str) -> Array:
    entries = x if isinstance(x, list | tuple) else [x]
    if any(map(has_mask, entries)):
        raise TypeError(f"{where} is a masked array, whose mask would be lost; pass x.filled(value) or x.data")
    if any(map(is_pil_image, entries)):  # NumPy would take palette indexes for colours
        raise TypeError(f"{where} is a {type(x).__name__} of PIL images; pass one, or give them to Pipeline.batch")
    if isinstance(x, str | io.IOBase) or x is None or hasattr(x, "__fspath__"):
        advice = "" if x is None else "; pyresize.read_image reads a file"
        raise TypeError(f"{where} must be an array, a CPU tensor or a PIL image, not {x!r}{advice}")
    try:
        if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
            return np.from_dlpack(x)
        return np.asarray(memoryview(x) if isinstance(x, bytes) else x)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise TypeError(f"{where} is a {type(x).__name__} that NumPy cannot view: {error}") from error


def _viewed_tensor(tensor: Any, where: str) -> Array:
    try:  # NumPy has no bfloat16, and float32 holds it exactly
        array: Array = (tensor.float() if tensor.dtype is sys.modules["torch"].bfloat16 else tensor).numpy()
    except (TypeError, RuntimeError) as error:
        raise TypeError(f"{where} is a tensor that NumPy cannot view: {error}") from error
    return array


def read(x: object, where: str = "x", colours: Colours = Colours.STORED) -> tuple[Pixels, Facts]:
    """`colours` says what the numbers of a PIL image must mean."""
    if type(x) is np.ndarray:
        return x, NO_FACTS
    if type(x) is Known:
        return x.pixels, x.facts
    if is_pil_image(x):
        return read_pil_image(x, where, colours)
    return (_viewed_tensor(x, where), _TENSOR) if is_tensor(x) else (_viewed(x, where), NO_FACTS)


def as_array(x: object, where: str = "x", colours: Colours = Colours.STORED) -> Array:
    return x if type(x) is np.ndarray else np.asarray(read(x, where, colours)[0])
