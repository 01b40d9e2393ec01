"""The step between an image and what torchvision calls a tensor."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Facts, Form
from pyresize._core.native import FusedPass
from pyresize._inputs import Colours
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Copied, Mapping

if TYPE_CHECKING:
    from pyresize._core.native import Plan


class AsTensor(PlannedOp):
    """From here on alpha is a channel like the others. A torch tensor has its channels first, and an array last.

    With `moves`, the channels also come first in the result. Without, that is left to a later Normalize, at no cost.
    """

    _name = "as tensor"
    colours = Colours.VALUES
    rearranges = True
    moves: bool

    def __init__(self, *, moves: bool = False) -> None:
        self._set(moves=checks.flag(f"{self._name}: moves", moves))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        self._check_items(form)
        rank, layout = len(form.shape), layouts.known_layout(self._name, None, form)
        if rank < 2:
            raise ValueError(f"{self._name}: x has shape {form.shape}, but needs a height and a width")
        if layout is None:
            is_first = rank == 2 or form.facts.origin == "tensor"
            layout = "CHW"[-rank:].rjust(rank, "N") if is_first else layouts.guessed_layout(self._name, 2, form)
        to = layout.replace("C", "").replace("HW", "CHW") if self.moves else layout
        shape = tuple([form.shape[axis] if axis is not None else 1 for axis in layouts.order(layout, to)])
        result = Form(shape, form.dtype, Facts(to, is_image=True))
        return Copied(form, result) if to == layout else Moved(form, result, layouts.order(layout, to))

    def image_axes(self, form: Form) -> tuple[int, ...]:
        """Those of the input's height and width."""
        return layouts.spatial_axes(AsTensor().bind(form).result.facts.layout or "")


class Moved(Bound):
    def __init__(self, source: Form, result: Form, order: layouts.Order) -> None:
        self.source, self.result = source, result
        self.places = [order.index(axis) for axis in range(len(source.shape))]

    def plan(self, x: Array, out: Array) -> Plan:
        return FusedPass(x.shape, x.dtype).plan(x, layouts.in_input_order(out, self.places))

    def mapping(self) -> Mapping:
        return Mapping(np.eye(len(self.places) + 1), self.places)
