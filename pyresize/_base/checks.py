"""Checks of arguments. `where` is the function and the argument, as in "resize: size"; each returns a clean value."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import numpy as np

from pyresize._core import native

T = TypeVar("T")
Array = np.ndarray[Any, np.dtype[Any]]
DType = np.dtype[Any]

MAX_LENGTH = 2**40
NUMERIC_NAMES = "uint8, uint16, uint32, int8, int16, int32, float16, float32 or float64"
# For these the nearest spelling would be bad advice.
_OTHERS_WORDS = {
    "replicate": "edge",
    "circular": "wrap",
    "zeros": "constant",
    "border_replicate": "edge",
    "border_reflect": "symmetric",
    "cv2": "opencv",
    "tf": "tensorflow",
}


def choice(where: str, value: object, accepted: Collection[str], context: str = "") -> str:
    if isinstance(value, str) and value in accepted:
        return str(value)
    from difflib import get_close_matches  # slow to import

    word = str(getattr(value, "name", value)).lower().removeprefix("inter_")
    nearest = get_close_matches(_OTHERS_WORDS.get(word, word), accepted, n=1, cutoff=0.5)
    advice = f"; did you mean {nearest[0]!r}?" if nearest else ""
    raise ValueError(f"{where} is {value!r}, but must be one of {', '.join(map(repr, accepted))}{context}{advice}")


def flag(where: str, value: object) -> bool:
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{where} must be True or False, not {value!r}")


def is_sequence(value: object) -> bool:
    kind = type(value)
    if kind is tuple or kind is list or kind is int or kind is float:
        return kind is tuple or kind is list
    return getattr(value, "ndim", 0) > 0 or (isinstance(value, Sequence) and not isinstance(value, str | bytes))


def whole(where: str, value: Any, least: int = -MAX_LENGTH) -> int:
    if type(value) is not int:
        if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__") or is_sequence(value):
            raise TypeError(f"{where} takes whole numbers, not {value!r}")
        value = operator.index(value)
    if not least <= value <= MAX_LENGTH:
        raise ValueError(
            f"{where} takes numbers from {'-2**40' if least == -MAX_LENGTH else least} to 2**40, not {value}"
        )
    return value  # type: ignore[no-any-return]


def finite(where: str, value: Any) -> float:
    if type(value) is not float and (
        isinstance(value, bool | complex | np.complexfloating) or not hasattr(value, "__float__") or is_sequence(value)
    ):
        raise TypeError(f"{where} takes real numbers, not {value!r}")
    if not abs(value if isinstance(value, int) else float(value)) <= sys.float_info.max:
        raise ValueError(f"{where} takes finite numbers, not {value!r}")
    return float(value)


def positive(where: str, value: Any) -> float:
    if finite(where, value) <= 0:
        raise ValueError(f"{where} takes numbers above 0, not {value!r}")
    return float(value)


def count(where: str, value: Any) -> int:
    return whole(where, value, 1)


def each(where: str, values: Any, check: Callable[[str, Any], T]) -> tuple[T, ...]:
    if not is_sequence(values):
        raise TypeError(f"{where} must be a sequence, not {values!r}")
    if len(values) == 0:
        raise ValueError(f"{where} is empty; it needs at least one entry")
    return tuple([check(where, value) for value in values])


def one_or_each(where: str, values: Any, check: Callable[[str, Any], T]) -> T | tuple[T, ...]:
    return each(where, values, check) if is_sequence(values) else check(where, values)


def per_axis(where: str, values: Any, axes: Sequence[int]) -> tuple[Any, ...]:
    if not isinstance(values, tuple):
        return (values,) * len(axes)
    if len(values) != len(axes):
        raise ValueError(f"{where} has {len(values)} entries, but the axes {tuple(axes)} need one each")
    return values


def dtype_of(where: str, value: Any) -> DType:
    try:
        dtype: DType = np.dtype(value)
    except (TypeError, ValueError, SyntaxError):
        raise TypeError(f"{where} must be a NumPy dtype such as 'float32', not {value!r}") from None
    return dtype


is_numeric = native.is_numeric


def is_float(dtype: DType) -> bool:
    return is_numeric(dtype) and dtype.kind not in "iu"


def fill_value(where: str, value: Any) -> Any:
    """A Python scalar, or a tuple of them with one for each channel."""
    if type(value) is int:
        return value

    def scalar(where: str, entry: Any) -> Any:
        if type(entry) is int:
            return entry
        array = np.asarray(entry) if not is_sequence(entry) else None
        if array is None or array.dtype.kind == "O":
            raise TypeError(f"{where} must be a number, or one for each channel, not {value!r}")
        return array[()] if array.dtype.kind in "mM" else array.item()

    return one_or_each(where, value, scalar)


def fill_items(where: str, fill: Any, dtype: DType, channels: object) -> bytes | None:
    """The fill as items of the dtype; None for plain 0, which is zero bytes in every dtype."""
    if type(fill) is int and fill == 0:
        return None
    values = fill if isinstance(fill, tuple) else (fill,)
    if len(values) != 1 and isinstance(channels, int) and len(values) != channels:
        raise ValueError(f"{where} has {len(values)} entries, but x has {channels} channels")
    try:
        with np.errstate(over="raise", invalid="raise"):
            items = np.array(values, dtype)
        fits = items.tolist() == list(values) if dtype.kind in "biuSU" else not isinstance(values[0], str | bytes)
    except (ValueError, TypeError, OverflowError, FloatingPointError):
        fits = False
    if not fits:
        span = f": whole numbers from {np.iinfo(dtype).min} to {np.iinfo(dtype).max}" if dtype.kind in "iu" else ""
        raise ValueError(f"{where} is {fill!r}, which does not fit {dtype}{span}")
    return items.tobytes()


def fill_along(where: str, fill: Any, dtype: DType, shape: Sequence[object], axis: int) -> tuple[bytes | None, int]:
    """`fill_items` for channels on this axis, or on none if it is -1; and the axis if they differ along it, else -1."""
    items = fill_items(where, fill, dtype, shape[axis] if axis >= 0 else 1)
    return items, axis if items and len(items) > dtype.itemsize else -1
