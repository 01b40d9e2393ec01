"""The options that all warps have, and their choice of axes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pyresize._base import checks, layouts
from pyresize._base.checks import DType
from pyresize._base.forms import Form
from pyresize._inputs import Colours
from pyresize.ops import conventions
from pyresize.ops.base import colours_to_move
from pyresize.ops.warps.libraries import EDGES, WARP_LIBRARIES, library_named

MODES = conventions.MODES[:3]
_OUT_OF_ORDER = re.compile("W.*[DH]|H.*D")
_SHARED = ("like", "mode", "edge", "fill", "layout", "axes", "dtype", "alpha")


# As the core takes them, for like, mode, edge, align_corners and inverse.
_CODES = {
    (like, mode, word, corners, inverse): (library.row.code, code, EDGES.index(edge), corners, inverse)
    for like, library in WARP_LIBRARIES.items()
    for code, mode in enumerate(MODES)
    for corners in {False, library.has_corners}
    for inverse in {False, library.goes_forwards}
    for word, edge in library.edge_names[corners].items()
}


def usual_codes(
    like: object, mode: object, edge: object, align_corners: object, inverse: object
) -> tuple[int, int, int, bool, bool] | None:
    """None unless these are plainly valid."""
    if type(like) is type(mode) is type(edge) is str and type(align_corners) is type(inverse) is bool:
        return _CODES.get((like, mode, edge, align_corners, inverse))
    return None


class Axes(NamedTuple):
    """Of the input. `channel` is -1 if there is none."""

    spatial: tuple[int, ...]
    channel: int
    layout: str | None


class Options:
    """Checked arguments. `name` is what errors start with."""

    def __init__(
        self,
        name: str,
        like: str,
        mode: str,
        edge: str,
        fill: Any,
        layout: str | None,
        axes: int | Sequence[int] | None,
        dtype: Any,
        alpha: bool = False,
        align_corners: bool = False,
        prefilter: bool = True,
        inverse: bool = False,
    ) -> None:
        self.name, self.library = name, library_named(name, like)
        self.like, library = self.library.row.name, self.library
        self.alpha = alpha is not False and checks.flag(f"{name}: alpha", alpha)
        self.align_corners = align_corners is not False and self._own(
            "align_corners", align_corners, library.has_corners
        )
        self.inverse = inverse is not False and self._own("inverse", inverse, library.goes_forwards)
        self.prefilter = prefilter is True or self._own("prefilter", prefilter, library.has_spline, True)
        mode = conventions.MODE_ALIASES.get(mode, mode) if isinstance(mode, str) else mode
        self.mode, edges = checks.choice(f"{name}: mode", mode, MODES), library.edge_names[self.align_corners]
        self.edge = checks.choice(f"{name}: edge", edge, edges, library.context)
        self.common_edge = edges[self.edge]
        self.fill = fill if type(fill) is int else checks.fill_value(f"{name}: fill", fill)
        self.layout, self.axes = layouts.check_selection(name, layout, axes)
        self.dtype = None if dtype is None else checks.dtype_of(f"{name}: dtype", dtype)

    def _own(self, argument: str, value: object, is_the_librarys: bool, default: bool = False) -> bool:
        if checks.flag(f"{self.name}: {argument}", value) != default and not is_the_librarys:
            raise ValueError(f"{self.name}: {argument} is no option of like={self.like!r}; leave it out")
        return bool(value)

    def changed(self, **changes: Any) -> Options:
        """Without a check."""
        other = Options.__new__(Options)
        other.__dict__.update(self.__dict__, **changes)
        return other

    def arguments(self, *names: str) -> dict[str, Any]:
        """Those that every op has, and these."""
        return {name: self.__dict__[name] for name in (*_SHARED, *names)}

    @property
    def codes(self) -> tuple[int, int, int, bool, bool]:
        return _CODES[self.like, self.mode, self.edge, self.align_corners, self.inverse]

    @property
    def is_usual(self) -> bool:
        """Whether a short cut has all these options."""
        return not (self.axes or self.alpha) and self.dtype is None and type(self.fill) is int and self.fill == 0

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
        if (self.axes and list(spatial) != sorted(spatial)) or (layout and _OUT_OF_ORDER.search(layout)):
            raise ValueError(f"{name}: the warped axes must be in the order D, H, W, and ascend; transpose x first")
        channel = layouts.channel_axis(layout, len(shape))
        return Axes(spatial, -1 if channel in spatial else channel, layout)

    def result_dtype(self, form: Form) -> DType:
        dtype = form.dtype if self.dtype is None else self.dtype
        is_numeric = checks.is_numeric(form.dtype) and (self.dtype is None or checks.is_numeric(dtype))
        if not (is_numeric or (self.mode == "nearest" and dtype == form.dtype and not dtype.hasobject)):
            raise TypeError(
                f"{self.name}: x has dtype {form.dtype} and the result {dtype}, but both must be "
                f"{checks.NUMERIC_NAMES}; only mode='nearest' without a change of dtype takes any other of a fixed size"
            )
        return dtype
