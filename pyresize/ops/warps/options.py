"""The options that all warps have, and their choice of axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import DType
from pyresize._base.forms import Form
from pyresize._inputs import Colours
from pyresize.ops import conventions
from pyresize.ops.base import colours_to_move
from pyresize.ops.warps.libraries import EDGES, WARP_LIBRARIES, WarpLibrary, library_named

MODES = conventions.MODES[:3]
MAX_AXIS = 4_000_000


class Axes(NamedTuple):
    """Of the input. `channel` is -1 if there is none."""

    spatial: tuple[int, ...]
    channel: int
    layout: str | None


class Options(NamedTuple):
    """Checked arguments. `name` is what errors start with."""

    name: str
    like: str
    mode: str
    edge: str
    fill: Any
    layout: str | None
    axes: tuple[int, ...] | None
    dtype: DType | None
    align_corners: bool
    inverse: bool
    prefilter: bool
    alpha: bool

    @classmethod
    def checked(
        cls,
        name: str,
        like: str,
        mode: str,
        edge: str,
        fill: Any,
        layout: str | None,
        axes: int | Sequence[int] | None,
        dtype: Any,
        align_corners: bool = False,
        inverse: bool = False,
        prefilter: bool = True,
        alpha: bool = False,
    ) -> Options:
        library = library_named(name, like)
        mode = conventions.MODE_ALIASES.get(mode, mode) if isinstance(mode, str) else mode
        align_corners = checks.flag(f"{name}: align_corners", align_corners)
        options = cls(
            name,
            library.row.name,
            checks.choice(f"{name}: mode", mode, MODES),
            checks.choice(f"{name}: edge", edge, library.edge_names(align_corners), f" with like={like!r}"),
            checks.fill_value(f"{name}: fill", fill),
            *layouts.check_selection(name, layout, axes),
            None if dtype is None else checks.dtype_of(f"{name}: dtype", dtype),
            align_corners,
            checks.flag(f"{name}: inverse", inverse),
            checks.flag(f"{name}: prefilter", prefilter),
            checks.flag(f"{name}: alpha", alpha),
        )
        for argument, is_foreign in (
            ("align_corners", options.align_corners and not library.has_corners),
            ("inverse", options.inverse and not library.goes_forwards),
            ("prefilter", not options.prefilter and not library.has_spline),
        ):
            if is_foreign:
                raise ValueError(f"{name}: {argument} is no option of like={like!r}; leave it out")
        return options

    def arguments(self, names: str) -> dict[str, Any]:
        """Those that every op has, and these."""
        return {name: getattr(self, name) for name in f"like mode edge fill layout axes dtype alpha {names}".split()}

    @property
    def library(self) -> WarpLibrary:
        return WARP_LIBRARIES[self.like]

    @property
    def common_edge(self) -> str:
        return self.library.edge_names(self.align_corners)[self.edge]

    @property
    def codes(self) -> tuple[int, int, int, bool, bool]:
        edge = EDGES.index(self.common_edge)
        return self.library.row.code, MODES.index(self.mode), edge, self.align_corners, self.inverse

    @property
    def colours(self) -> Colours:
        return colours_to_move(self.layout, self.fill) if self.mode == "nearest" else Colours.VALUES

    def _library_layout(self, form: Form, rank: int) -> str | None:
        """For an input of which nothing says which axes are which: the library's own reading, if it has one."""
        row, shape = self.library.row, form.shape
        if row.scales_every_axis and len(shape) > rank:
            raise ValueError(
                f"{self.name}: like={self.like!r} takes every axis of shape {shape} for space, but the coordinates are "
                f"for {rank}; {layouts.ASK}"
            )
        is_batch = row.channels_first and len(shape) == rank + 2 and not layouts.may_be_channels(shape[-1])
        return "NC" + layouts.SPATIAL[-rank:] if is_batch else None

    def chosen_axes(self, form: Form, rank: int) -> Axes:
        name, stated, shape = self.name, self.layout, form.shape
        named = layouts.count_named(stated, self.axes)
        if (named or rank) != rank or len(shape) < rank:
            given = f"layout={stated!r}" if stated else f"axes={self.axes}" if self.axes else f"x of shape {shape}"
            raise ValueError(f"{name}: the coordinates are for {rank} axes, but {given} has {named or len(shape)}")
        if not (named or form.facts.layout):
            stated = self._library_layout(form, rank)
        spatial, layout = layouts.chosen_axes(name, stated, self.axes, rank, form, self.library.row.channels_first)
        letters = [letter for letter in layout or "" if letter in layouts.SPATIAL]
        if list(spatial) != sorted(spatial) or letters != sorted(letters):
            raise ValueError(f"{name}: the warped axes must be in the order D, H, W, and ascend; transpose x first")
        channel = layouts.channel_axis(layout, len(shape))
        return Axes(spatial, -1 if channel in spatial else channel, layout)

    def result_dtype(self, form: Form) -> DType:
        dtype: np.dtype[Any] = form.dtype if self.dtype is None else self.dtype
        is_copy = self.mode == "nearest" and dtype == form.dtype and not dtype.hasobject
        if not (is_copy or (checks.is_numeric(form.dtype) and checks.is_numeric(dtype))):
            raise TypeError(
                f"{self.name}: x has dtype {form.dtype} and the result {dtype}, but both must be "
                f"{checks.NUMERIC_NAMES}; only mode='nearest' without a change of dtype takes any other of a fixed size"
            )
        return dtype
