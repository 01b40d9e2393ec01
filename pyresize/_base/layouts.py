"""Which axes an op works on, from `layout` or `axes`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks

SPATIAL = "DHW"


def check_layout(where: str, layout: object) -> str | None:
    if layout is None:
        return None
    if not (
        isinstance(layout, str)
        and set(layout) <= set("NCDHW")
        and set(layout) & set(SPATIAL)
        and all(layout.count(letter) <= 1 for letter in "CDHW")
    ):
        raise ValueError(
            f"{where} is {layout!r}; give one of the letters N, C, D, H and W for each axis, as in 'NCHW', "
            "with at least one of D, H and W, and none but N twice"
        )
    return str(layout)


def check_selection(name: str, layout: object, axes: Any) -> tuple[str | None, tuple[int, ...] | None]:
    if axes is None:
        return check_layout(f"{name}: layout", layout), None
    if layout is not None:
        raise ValueError(f"{name}: give layout or axes, not both (layout={layout!r}, axes={axes!r})")
    chosen = checks.each(f"{name}: axes", axes if checks.is_sequence(axes) else (axes,), checks.whole)
    if len(set(chosen)) != len(chosen):
        raise ValueError(f"{name}: axes={chosen} names an axis twice")
    return None, chosen


@functools.lru_cache(256)
def spatial_axes(layout: str) -> tuple[int, ...]:
    return tuple([axis for axis, letter in enumerate(layout) if letter in SPATIAL])


def count_named(layout: str | None, axes: tuple[int, ...] | None) -> int | None:
    return len(spatial_axes(layout)) if layout else len(axes) if axes else None


@functools.lru_cache(256)
def named_axes(name: str, layout: str | None, axes: tuple[int, ...] | None, rank: int) -> tuple[int, ...] | None:
    if layout is not None:
        if len(layout) != rank:
            raise ValueError(f"{name}: layout={layout!r} has {len(layout)} axes, but x has {rank}")
        return spatial_axes(layout)
    if axes is None:
        return None
    chosen = tuple([axis % rank for axis in axes if -rank <= axis < rank])
    if len(set(chosen)) != len(axes):
        raise ValueError(f"{name}: axes={axes} must name different axes of x, which has {rank}")
    return chosen


def check_rank(name: str, rank: int | None, entries: str, shape: Sequence[object]) -> None:
    if rank is not None and rank != len(shape):
        raise ValueError(f"{name}: the {entries} are for rank {rank}, but x has shape {tuple(shape)}")


def implied_axes(name: str, entries: int, shape: Sequence[object]) -> tuple[int, ...]:
    """All axes if there is an entry for each; else those before a last axis that is short enough for channels."""
    rank = len(shape)
    if entries == rank:
        return tuple(range(rank))
    if entries > rank:
        raise ValueError(f"{name}: size or scale is for {entries} axes, but x has shape {tuple(shape)}")
    if isinstance(shape[-1], int) and shape[-1] <= 4:
        return tuple(range(rank - 1 - entries, rank - 1))
    raise ValueError(
        f"{name}: cannot tell which {entries} axes of shape {tuple(shape)} to change; "
        "give layout (such as 'NCHW' or 'HWC') or axes"
    )


def channel_axis(layout: str | None, rank: int) -> int:
    """-1 if there is none."""
    return layout.find("C") if layout else rank - 1
