"""Taking the items of a batch from their source."""

from __future__ import annotations

import array
import collections
import contextlib
import copy
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array
from pyresize._core.native import may_overlap
from pyresize._inputs import as_array, is_pil_image, is_tensor
from pyresize.pipeline import trees
from pyresize.pipeline.companions import Mask


def check_source(where: str, items: Any, layout: str | None) -> None:
    """`layout` is that of an item, if the pipeline states it."""
    is_one = isinstance(items, str | bytes | os.PathLike) or is_pil_image(items)
    if is_one or not (isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        raise TypeError(f"{where} is a {type(items).__name__}, but must be a list such as [image], or another iterable")
    shape = tuple(getattr(items, "shape", ()))
    if len(shape) == 3 and len(layout or "") != 2 and layouts.may_be_channels(min(shape[0], shape[-1])):
        raise ValueError(f"{where} has shape {shape}, and may be one image or several; pass [image] or list(images)")


def _copied(leaf: Any) -> Any:
    if is_pil_image(leaf) or (hasattr(leaf, "__array__") and hasattr(leaf, "copy")):
        return leaf.copy()
    if is_tensor(leaf):
        return leaf.clone()
    if isinstance(leaf, Mask):
        return Mask(_copied(leaf.value), fill=leaf.fill)
    if isinstance(leaf, list):
        return [trees.map_leaves(_copied, entry) for entry in leaf]
    if isinstance(leaf, memoryview):
        return np.array(leaf).data
    if hasattr(leaf, "__array_interface__") or hasattr(leaf, "__dlpack__"):
        return as_array(leaf).copy()
    return copy.copy(leaf) if isinstance(leaf, bytearray | array.array | io.BytesIO) else leaf


def _is_unread_and_unshared(holder: Any, key: Any) -> bool:
    """An image file that nothing else can reach is best decoded later, on the workers."""
    if sys.getrefcount(holder[key]) > 2:
        return False
    value = holder[key]
    if trees.is_tree(value) and value:
        return _is_unread_and_unshared(value, next(iter(value)) if isinstance(value, Mapping) else 0)
    return is_pil_image(value) and bool(getattr(value, "tile", None) and getattr(value, "filename", None))


def _snapshot(holder: list[Any]) -> Any:
    kept = trees.leaves(holder[0])[0] if _is_unread_and_unshared(holder, 0) else None
    return trees.map_leaves(lambda leaf: leaf if leaf is kept else _copied(leaf), holder[0])


class Item(NamedTuple):
    number: int  # its index in the source
    value: Any


def each_item(source: Any, order: Sequence[int] | None = None) -> Iterator[Item]:
    """What a plain loop would see. A source that makes its items may fill one object again and again."""
    values = iter(source) if order is None else (source[index] for index in order)
    is_stored = isinstance(source, list | tuple | range | np.ndarray) or is_tensor(source)
    for number in itertools.count() if order is None else order:
        if not (holder := list(itertools.islice(values, 1))):
            return
        yield Item(number, holder[0] if is_stored else _snapshot(holder))


def load_shared(leaves: Sequence[Any]) -> None:
    """Pillow cannot decode one image on two threads."""
    images = [leaf.value if isinstance(leaf, Mask) else leaf for leaf in leaves]
    counts = collections.Counter(map(id, images))
    for image in images if len(counts) < len(images) else ():
        if counts[id(image)] > 1 and is_pil_image(image):
            with contextlib.suppress(Exception):  # it comes again when the item is read, with its number
                image.load()


def shares_memory(value: object, out: Array) -> bool:
    arrays = [leaf for leaf in trees.leaves(value) if isinstance(leaf, np.ndarray) or is_tensor(leaf)]
    return any(may_overlap(as_array(each), out) for each in arrays)
