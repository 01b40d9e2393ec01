"""The tables that let the core plan the commonest calls of `resize` and `pad` without an op."""

from __future__ import annotations

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._core import native
from pyresize._inputs import is_pil_image, read
from pyresize.ops import conventions, frames
from pyresize.ops.resizing.modes import WITHOUT_LOBES


def _plain_image(x: object, layout: object) -> tuple[Array | None, str | None]:
    """The pixels and layout of a PIL image that has no alpha and no palette."""
    if is_pil_image(x) and x.mode in ("RGB", "L"):
        pixels, facts = read(x)
        if (
            type(pixels) is np.ndarray
            and not facts.alpha
            and (layout is None or (type(layout) is str and layout == facts.layout))
        ):
            return pixels, facts.layout
    return None, None


_RESIZES = {
    (like, name): (library.code, conventions.MODES.index(mode))
    for like, library in conventions.LIBRARIES.items()
    for name, mode in (*zip(library.modes, library.modes, strict=True), *conventions.MODE_ALIASES.items())
    if mode in WITHOUT_LOBES or not library.clips
}
_PADS = {mode: code for code, mode in enumerate(frames.MODES)}
short_cuts = native.ShortCuts(_RESIZES, _PADS, layouts.USUAL, _plain_image, Form)
