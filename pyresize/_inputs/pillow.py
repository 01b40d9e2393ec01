"""PIL images, read in place."""

from __future__ import annotations

import enum
import itertools
import sys
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.forms import Facts
from pyresize._base.regions import Index
from pyresize._core import native

if TYPE_CHECKING:
    from PIL.Image import Image


class Colours(enum.IntEnum):
    """What an op needs an image's numbers to mean. Each asks for more than the one before."""

    STORED = 0  # anything, since it only moves them: a palette's indexes stay
    VALUES = 1  # amounts that can be mixed
    BYTES = 2  # from 0 to 255, with straight alpha
    RGB = 3  # those of RGB or gray


class _Storage(NamedTuple):
    dtype: DType
    channels: int  # 0 for an image with no axis for them
    channel_step: int
    facts: Facts


def _storage(dtype: str, channels: int = 0, channel_step: int = 1, alpha: bool = False) -> _Storage:
    return _Storage(np.dtype(dtype), channels, channel_step, Facts("HWC" if channels else "HW", alpha, "pillow", True))


_MODES = {
    **dict.fromkeys(["L", "P"], _storage("u1")),
    **dict.fromkeys(["La", "PA"], _storage("u1", 2, 3)),
    **dict.fromkeys(["RGB", "YCbCr", "HSV"], _storage("u1", 3)),
    **dict.fromkeys(["RGBa", "RGBX", "CMYK"], _storage("u1", 4)),
    **{"LA": _storage("u1", 2, 3, alpha=True), "RGBA": _storage("u1", 4, alpha=True)},
    **{"I;16": _storage("<u2"), "I;16L": _storage("<u2"), "I;16B": _storage(">u2"), "I;16N": _storage("=u2")},
    **{"I": _storage("i4"), "F": _storage("f4")},
}


class Blocks:
    """A large image, whose rows lie in several blocks. A part of it is a view, unless it has rows of more than one."""

    def __init__(self, blocks: list[Array]) -> None:
        self.blocks, self.edges = blocks, [0, *itertools.accumulate(map(len, blocks))]
        self.shape, self.dtype = (self.edges[-1], *blocks[0].shape[1:]), blocks[0].dtype

    def __getitem__(self, index: Index) -> Array:
        rows = range(self.shape[0])[index[0]] if isinstance(index[0], slice) else range(self.shape[0])
        parts = [
            block[(slice(max(rows.start - top, 0), rows.stop - top), *index[1:])]
            for block, top in zip(self.blocks, self.edges, strict=False)
            if top < rows.stop and rows.start < top + len(block)
        ] or [self.blocks[0][(slice(0), *index[1:])]]
        if len(parts) == 1:
            return parts[0]
        joined, top = np.empty((len(rows), *parts[0].shape[1:]), self.dtype), 0
        for part in parts:  # NumPy would copy three channels of four a byte at a time
            place, top = joined[top : top + len(part)], top + len(part)
            native.FusedPass(part.shape, part.dtype).plan(part, place).run(part, place, 1)
        return joined

    def __array__(self, dtype: None = None, copy: None = None) -> Array:
        return self[(slice(None),)]


def is_pil_image(x: object) -> TypeGuard[Image]:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(x, module.Image)


def _converted(image: Image, where: str, colours: Colours) -> Image:
    mode = image.mode
    if colours >= Colours.BYTES and mode in ("I", "F"):
        raise TypeError(f"{where} has mode {mode!r}, whose range is not known; scale it to 0..255 and pass uint8")
    if colours < Colours.RGB and mode == "LAB":
        raise TypeError(
            f"{where} is a LAB image, whose signed a and b NumPy would read as unsigned; "
            "pass image.convert('RGB'), or np.asarray(image) ^ np.uint8([0, 128, 128])"
        )
    if colours >= Colours.BYTES and mode in ("La", "RGBa"):
        image = image.convert(mode.upper())
    elif (colours and mode in ("P", "PA")) or (colours >= Colours.RGB and not mode.startswith("I;16")):
        # A recipe, like transformers, takes no notice of alpha that only a palette has.
        is_plain_palette = colours >= Colours.RGB and mode == "P" and "transparency" not in image.info
        is_see_through = image.has_transparency_data and not is_plain_palette
        kept = ("LA", "RGBA") if is_see_through else ("L", "RGB")
        image = image if mode in kept else image.convert(kept[mode != "1"])
    return image.convert("L") if image.mode == "1" else image


def load(image: Image, where: str) -> None:
    try:
        image.load()
    except AssertionError:
        raise ValueError(f"{where} is an image whose file was closed before it was read; call load() in time") from None


def read_pil_image(image: Image, where: str, colours: Colours) -> tuple[Array | Blocks, Facts]:
    load(image, where)  # it may change the mode
    if (mode := image.mode) not in ("RGB", "L", "RGBA") or "transparency" in image.info:
        image = _converted(image, where, colours)
        mode = image.mode
    storage = _MODES.get(mode)
    if storage is None:
        raise TypeError(f"{where} has mode {image.mode!r}, but must have one of {', '.join(_MODES)}")
    dtype, channels, channel_step, facts = storage
    blocks = native.pillow_blocks(image.im, dtype, channels, channel_step) or [np.asarray(image)]
    if dtype.itemsize == 2 and colours >= Colours.BYTES:  # the top bytes, as Pillow takes of 16-bit RGB
        top = 1 if dtype.str[0] == "<" else 0
        blocks = [block[..., None].view(np.uint8)[..., top] for block in blocks]
    return blocks[0] if len(blocks) == 1 else Blocks(blocks), facts
