"""The tables with which the core plans the commonest calls, without binding an op."""

from __future__ import annotations

import math

from numpy import ndarray

from pyresize._base.forms import NO_FACTS, Facts
from pyresize._inputs import is_pil_image, is_tensor, read
from pyresize.ops import conventions
from pyresize.ops.resizing.modes import WITHOUT_LOBES

RESIZES = {
    (like, name, antialias): (library.code, conventions.MODES.index(mode), switch, 0, 0, 0, 0, math.nan)
    for like, library in conventions.LIBRARIES.items()
    for name, mode in (*zip(library.modes, library.modes, strict=True), *conventions.MODE_ALIASES.items())
    if mode in WITHOUT_LOBES or not library.clips
    for switch, antialias in enumerate((None, False, True))
}


def read_plainly(x: object, where: str) -> tuple[object, Facts]:
    """An array, or a tensor or PIL image that every op reads alike. Short cuts decline anything else."""
    if type(x) is ndarray:
        return x, NO_FACTS
    is_plain = (x.mode in ("RGB", "L") and "transparency" not in x.info) if is_pil_image(x) else is_tensor(x)
    return read(x, where) if is_plain else (None, NO_FACTS)
