"""Boxes of indexes within an array."""

from __future__ import annotations

from types import EllipsisType

Region = tuple[tuple[int, int], ...]  # a (start, stop) for every axis
Index = tuple[int | slice | EllipsisType, ...]


def whole(shape: tuple[int, ...]) -> Region:
    return tuple([(0, size) for size in shape])


def index_of(region: Region) -> Index:
    return (*[slice(*bounds) for bounds in region], ...)


def shape_of(region: Region) -> tuple[int, ...]:
    return tuple([stop - start for start, stop in region])


def narrowed(region: Region, axis: int, start: int, stop: int) -> Region:
    return (*region[:axis], (start, stop), *region[axis + 1 :])


def strips(shape: tuple[int, ...], axis: int, count: int) -> list[Region]:
    """At most `count` regions that divide one axis evenly."""
    count, region = min(count, shape[axis]), whole(shape)
    return [narrowed(region, axis, shape[axis] * i // count, shape[axis] * (i + 1) // count) for i in range(count)]
