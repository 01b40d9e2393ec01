"""Which library and mode made a resized image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._inputs import Colours, as_array
from pyresize.ops import conventions
from pyresize.ops.resize import Resize


class Match(NamedTuple):
    """Arguments for `resize`, and the largest difference between their result and the image."""

    arguments: dict[str, Any]
    difference: float


def _candidates(has_alpha: bool) -> Iterator[dict[str, Any]]:
    """What the libraries' users can ask for. Among equal matches, the earlier one is reported first."""
    for library in conventions.LIBRARIES.values():
        for mode in library.modes:
            for variant in library.variants(mode):
                if has_alpha or "alpha" not in variant:
                    yield {"like": library.name, "mode": mode, **variant}


def _resized_axes(x: Array, y: Array) -> tuple[int, ...]:
    changed = tuple([axis for axis in range(x.ndim) if x.shape[axis] != y.shape[axis]])
    plane = (x.ndim - 3, x.ndim - 2) if x.ndim > 2 and x.shape[-1] <= 4 else tuple(range(x.ndim))[-2:]
    return plane if set(changed) <= set(plane) else changed


def identify(source: Any, resized: Any, *, layout: str | None = None, axes: Sequence[int] | None = None) -> list[Match]:
    """The `resize` arguments that best explain a pair of images, best first, each with its largest difference.

    A difference of 0 is an exact match. Libraries that agree on this pair all match; a photograph or noise tells them
    apart better than a flat image does.
    """
    y = as_array(resized, "identify: resized")
    x = as_array(source, "identify: source", Colours.VALUES if y.ndim == 3 else Colours.STORED)
    if x.ndim != y.ndim or x.ndim == 0 or 0 in (x.size, y.size):
        raise ValueError(f"identify: source has shape {x.shape} and resized {y.shape}; they need one rank, and pixels")
    x, y = (image.view(np.uint8) if image.dtype == bool else image for image in (x, y))
    if not (checks.is_numeric(x.dtype) and checks.is_numeric(y.dtype)):
        raise TypeError(f"identify: the dtypes are {x.dtype} and {y.dtype}, but must be {checks.NUMERIC_NAMES}")
    layout, axes = layouts.check_selection("identify", layout, axes)
    axes = axes or (None if layout else _resized_axes(x, y))
    chosen = layouts.chosen_axes("identify", layout, axes, None, Form(x.shape, x.dtype))[0]
    if any(x.shape[axis] != y.shape[axis] for axis in range(x.ndim) if axis not in chosen):
        raise ValueError(f"identify: the shapes {x.shape} and {y.shape} differ outside the axes {chosen}")
    shared: dict[str, Any] = {"size": tuple([y.shape[axis] for axis in chosen]), "axes": chosen}
    # A result in another dtype was either computed in it, or converted afterwards.
    dtypes = [{}] if y.dtype == x.dtype else [{"dtype": y.dtype.name}, {}]
    wanted = y.astype(np.float64)
    scored: list[tuple[float, float, int, dict[str, Any]]] = []
    for candidate in _candidates(x.ndim - 1 not in chosen and x.shape[-1] in (2, 4)):
        for dtype in dtypes:
            arguments = {**candidate, **shared, **dtype}
            result = Resize(**arguments)(x)
            with np.errstate(invalid="ignore"):
                errors = np.abs(result - wanted)
            if y.dtype.kind == "f" or result.dtype.kind == "f":
                errors[(result == wanted) | (np.isnan(result) & np.isnan(wanted))] = 0
                errors[np.isnan(errors)] = np.inf
            scored.append((float(errors.max()), float(errors.mean()), len(scored), arguments))
    return [Match(arguments, largest) for largest, _, _, arguments in sorted(scored)]
