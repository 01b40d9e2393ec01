"""Masks, boxes and points, which go wherever their image goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.value import public
from pyresize._inputs import as_array, read
from pyresize._inputs.files import is_path, read_image
from pyresize.ops.bound import lowered
from pyresize.ops.chain import bind_each
from pyresize.ops.crop import Crop
from pyresize.ops.identity import Identity
from pyresize.pipeline import trees
from pyresize.pipeline.geometry import mapped_steps, traced
from pyresize.pipeline.trail import Leg


class Companion:
    value: Any

    def loaded(self) -> Self:
        """With any file read."""
        return self

    def moved(self, legs: Sequence[Leg], threads: int | None) -> Self:
        """The same kind, whose `value` is an array that has gone the image's way."""
        raise NotImplementedError

    @staticmethod
    def joined(column: Sequence[Any], pads: bool) -> Any:
        """Of those that have moved, for a batch."""
        return [each.value for each in column]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!r})"


@public
class Mask(Companion):
    """Labels for an image's pixels: an array, a PIL image or a path. Other axes may come before or after the image's.

    It gets the image's geometry in nearest, keeps its dtype and a palette's indexes, and is not normalised. Padding by
    a constant is `fill`.
    """

    def __init__(self, value: Any, *, fill: Any = 0) -> None:
        self.value, self.fill = value, checks.fill_value("Mask: fill", fill)
        self._axes: Sequence[int] = ()

    def loaded(self) -> Mask:
        """With its file read, if it is a path."""
        return Mask(read_image(self.value), fill=self.fill) if is_path(self.value) else self

    def moved(self, legs: Sequence[Leg], threads: int | None) -> Mask:
        """The mask after the ops that its image went through."""
        labels, facts = read(self.value, "Mask: value")
        form = Form(labels.shape, labels.dtype)
        size, rank = tuple([legs[0].steps[0].bound.source.shape[axis] for axis in legs[0].axes]), len(labels.shape)
        ends = [range(rank - len(size), rank), range(len(size))][facts.layout == "HWC" :]
        fitting = {axes for axes in ends if rank >= len(size) and labels.shape[axes.start : axes.stop] == size}
        if len(fitting) != 1:
            raise ValueError(
                f"Mask: value has shape {labels.shape}, but must begin or end with the image's size, {size}; "
                "if it does both, add an axis of 1 at the other end"
            )
        [own] = fitting
        checks.fill_items("Mask: fill", self.fill, labels.dtype, None)
        ops = [
            op
            for step, _, axes in mapped_steps(legs)
            for op in step.op.for_labels(step.bound, dict(zip(axes, own, strict=True)), self.fill)
        ] or [Identity()]
        moved = Mask(ops[-1].run_once(lowered(bind_each(ops, form)), labels, None, threads), fill=self.fill)
        moved._axes = own
        return moved

    @staticmethod
    def joined(column: Sequence[Any], pads: bool) -> Any:
        """As the images are. Where their other axes differ, as for instances, they stay a list."""
        masks = [mask.value for mask in column]
        if pads:
            size = np.max([[mask.value.shape[axis] for axis in mask._axes] for mask in column], axis=0).tolist()
            masks = [Crop(size, offset=[0] * len(size), fill=mask.fill, axes=mask._axes)(mask.value) for mask in column]
        return trees.collate(*masks)


@public
class Points(Companion):
    """An array (..., 2) of x and y, where the pixel in column j spans x from j to j + 1."""

    _entries = 2

    def __init__(self, value: Any) -> None:
        name, array = type(self).__name__, as_array(value, f"{type(self).__name__}: value")
        array = array.reshape(0, self._entries) if array.shape == (0,) else array
        if array.shape[-1:] != (self._entries,) or array.dtype.kind not in "iuf":
            raise ValueError(
                f"{name}: value is {array.dtype} {array.shape}, but must be numbers, {self._entries} in each row"
            )
        self.value = array.astype(np.float32 if array.dtype == np.float32 else np.float64)

    def _mapped(self, legs: Sequence[Leg]) -> Array:
        return traced(legs).forward(self.value)

    def moved(self, legs: Sequence[Leg], threads: int | None) -> Self:
        """Where they are after the ops that their image went through."""
        return type(self)(self._mapped(legs).astype(self.value.dtype))


@public
class Boxes(Points):
    """An array (..., 4) of x0, y0, x1 and y1. They are clipped to what is left of the image, and none is dropped."""

    _entries = 4

    def _mapped(self, legs: Sequence[Leg]) -> Array:
        return traced(legs).clipped(self.value)
