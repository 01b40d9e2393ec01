"""Checks of the arguments that make a resize more than one weighted sum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyresize._base import checks
from pyresize._base.checks import DType
from pyresize.ops import conventions
from pyresize.ops.resizing.modes import MOVING, NEAREST

if TYPE_CHECKING:
    from pyresize.ops.resize import Resize

Spacing = Sequence[Sequence[float] | float]
# Any other has the code of "linear": "label" takes its taps.
MODE_CODES: dict[object, int] = {mode: code for code, mode in enumerate(conventions.MODES)}


def checked_mode(mode: object, library: conventions.Library) -> str | tuple[str, ...]:
    def one(where: str, name: object) -> str:
        name = conventions.MODE_ALIASES.get(name, name) if isinstance(name, str) else name
        return checks.choice(where, name, (*library.modes, "label"), f" with like={library.name!r}")

    return checks.one_or_each("resize: mode", mode, one)


def checked_spacing(spacing: Any) -> tuple[tuple[float, ...], float | tuple[float, ...]]:
    if not (checks.is_sequence(spacing) and len(spacing) == 2 and checks.is_sequence(spacing[0])):
        raise ValueError(f"resize: spacing is {spacing!r}, but must be (old, new), as in ((2.5, 0.7, 0.7), (1, 1, 1))")
    old = checks.each("resize: spacing", spacing[0], checks.positive)
    new = checks.one_or_each("resize: spacing", spacing[1], checks.positive)
    if isinstance(new, tuple) and len(new) != len(old):
        raise ValueError(f"resize: spacing has {len(old)} old entries and {len(new)} new ones; give as many of each")
    return old, new


def scales_of(spacing: Any) -> tuple[float, ...]:
    old, new = spacing
    return tuple([step / (new[axis] if isinstance(new, tuple) else new) for axis, step in enumerate(old)])


def spaced_size(size: Any, scale: float) -> Any:
    """One rule for every library."""
    return size if scale == 1 and not isinstance(size, float) else round(size * scale)


def checked_nodata(nodata: Any) -> float:
    value = None if checks.is_sequence(nodata) else checks.fill_value("resize: nodata", nodata)
    if not isinstance(value, int | float):
        raise TypeError(f"resize: nodata must be one number, or NaN, not {nodata!r}")
    return math.nan if value != value else value


def checked_gap(gap: Any, library: conventions.Library) -> float:
    if checks.finite("resize: reducing_gap", gap) < 1:
        raise ValueError(f"resize: reducing_gap is {gap!r}, but must be 1 or more; 2 and 3 are usual")
    if not library.reduces:
        others = ", ".join([repr(like) for like, other in conventions.LIBRARIES.items() if other.reduces])
        raise ValueError(f"resize: like={library.name!r} has no reducing_gap; it needs one of {others}")
    return float(gap)


def check_combination(op: Resize) -> None:
    if op.modes == NEAREST or ("label" in op.modes and not op.modes <= MOVING):
        raise ValueError(f"resize: mode is {op.mode}; 'label' goes only with nearest, and nearest with no second kind")
    if op.coordinates != "tf_crop_and_resize":
        return
    if op.reducing_gap is not None or op.clips_any(op.modes):
        raise ValueError("resize: coordinates='tf_crop_and_resize' takes no reducing_gap and no clip")
    if isinstance(op.fill, tuple) and ("label" in op.modes or op.nodata is not None):
        raise ValueError(f"resize: fill is {op.fill}, but with nodata or mode='label' it must be one number")


def label_dtype(given: DType, wanted: DType) -> DType:
    if given.kind not in "biu" or wanted != given:
        raise TypeError(
            f"resize: x has dtype {given} and the result {wanted}, but mode='label' takes integers or booleans, and "
            "keeps their dtype"
        )
    return given


def check_linear(op: Resize) -> None:
    """Raises the reason that the op has no gradient."""
    if "label" in op.modes:
        raise ValueError("resize: mode='label' chooses among labels, so it has no gradient")
    if op.nodata is not None:
        raise ValueError("resize: with nodata the weights depend on x, so it has no gradient")
    if op.reducing_gap is not None:
        raise ValueError("resize: reducing_gap has no gradient; leave it out")
    if op.clips_any(op.modes):
        raise ValueError("resize: the clip to the range of x is not linear, so it has no gradient; give clip=False")
