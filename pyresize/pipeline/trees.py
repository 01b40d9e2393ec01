"""Nested tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pyresize._base.checks import Array
from pyresize._inputs import Known, as_array, has_mask

_TREES = (tuple, Mapping)
_USUAL_LEAVES = frozenset([np.ndarray, Known, int, str])  # the test for a Mapping is slow


def is_tree(value: object) -> bool:
    return type(value) not in _USUAL_LEAVES and isinstance(value, _TREES)


def leaves(value: Any) -> list[Any]:
    if not is_tree(value):
        return [value]
    return [leaf for child in (value.values() if isinstance(value, Mapping) else value) for leaf in leaves(child)]


def first_leaf(value: Any) -> Any:
    if not is_tree(value):
        return value
    if not (found := leaves(value)):
        raise ValueError(f"Pipeline: an input is {value!r}, with no image in it")
    return found[0]


def map_leaves(function: Callable[..., Any], *values: Any) -> Any:
    """One tree of the function of the leaves at each place, which it visits in order."""
    first = values[0]
    if not is_tree(first):
        return function(*values)
    for value in values:
        if not is_tree(value) or len(value) != len(first) or (isinstance(first, Mapping) and set(value) != set(first)):
            raise ValueError(f"batch: the items must be nested alike, but {_outline(first)} is not {_outline(value)}")
    if isinstance(first, Mapping):
        return {key: map_leaves(function, *[value[key] for value in values]) for key in first}
    children = [map_leaves(function, *column) for column in zip(*values, strict=True)]
    return type(first)(*children) if hasattr(first, "_fields") else tuple(children)


def _outline(value: Any) -> Any:
    return map_leaves(lambda leaf: type(leaf).__name__, value)


def _numbers(column: Sequence[Any]) -> Array | None:
    """None unless they have one shape, and one dtype holds them all exactly."""
    if not all(isinstance(leaf, int | float) or (hasattr(leaf, "__array__") and not has_mask(leaf)) for leaf in column):
        return None
    arrays = [np.array(leaf) if isinstance(leaf, int | float | np.generic) else as_array(leaf) for leaf in column]
    kinds = {array.dtype.kind for array in arrays}
    if len({array.shape for array in arrays}) > 1 or (len(kinds) > 1 and not kinds <= set("biufc")):
        return None
    joined = np.array(arrays)
    if joined.dtype.kind in "fc" and kinds & set("iu"):  # NumPy joins int64 with uint64, or with floats, as float64
        if kinds <= set("biu") and all((array >= 0).all() for array in arrays):
            return np.array([array.astype(np.uint64) for array in arrays])
        pairs = zip(joined, arrays, strict=True)
        if any(row.tolist() != array.tolist() for row, array in pairs if array.dtype.kind in "iu"):
            return None
    return joined


def collate(*column: Any) -> Any:
    """One array of numbers or of arrays of one shape; a list of anything else."""
    joined = _numbers(column)
    return list(column) if joined is None else joined


def beside(images: Any, items: Sequence[Any], join: Callable[..., Any]) -> Any:
    """The items' nesting, with `images` in place of the first leaf, and the other leaves joined."""
    first = [images]
    return map_leaves(lambda *column: first.pop() if first else join(*column), *items)
