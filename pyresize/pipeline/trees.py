"""Nested tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np


def is_tree(value: object) -> bool:
    return type(value) is not np.ndarray and isinstance(value, tuple | Mapping)


def leaves(value: Any) -> list[Any]:
    if not is_tree(value):
        return [value]
    return [leaf for child in (value.values() if isinstance(value, Mapping) else value) for leaf in leaves(child)]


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


def collate(*column: Any) -> Any:
    """One array of numbers or of arrays of one shape; a list of anything else."""
    is_numeric = all(isinstance(leaf, int | float) or hasattr(leaf, "__array__") for leaf in column)
    if is_numeric and len({np.shape(leaf) for leaf in column}) == 1:
        return np.array([np.asarray(leaf) for leaf in column])
    return list(column)


def beside(images: Any, items: Sequence[Any]) -> Any:
    """The items' nesting, with `images` in place of the first leaf, and the other leaves collated."""
    first = [images]
    return map_leaves(lambda *column: first.pop() if first else collate(*column), *items)
