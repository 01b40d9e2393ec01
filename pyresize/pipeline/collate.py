"""Joining the results of images into a batch."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array, DType
from pyresize._base.forms import Form
from pyresize._core import native
from pyresize._inputs import as_array
from pyresize.ops.identity import Identity
from pyresize.pipeline import trees
from pyresize.pipeline.stages import Pending
from pyresize.pipeline.workers import Workers

COPY = Identity()


class Collate:
    """An image's result is a Pending or, if a stage that is no op gave several arrays, a tree."""

    def __init__(self, count: int, out: Array | None, threads: int) -> None:
        self.count, self.out, self.threads = count, out, threads

    def take(self, result: Any, slot: int, number: int, is_borrowed: bool) -> Any:
        """On a worker, for the item with this number: what `joined` will get. A borrowed input may soon change."""
        if not (isinstance(result, Pending) and is_borrowed):
            return result
        made = result.run(None, self.threads)
        return Pending(COPY, made, result.form.facts) if result.op.gives_array else made

    def move(self, slot: int, to: int) -> None:
        """An item before this one was left out."""

    def joined(self, taken: Sequence[Any], numbers: Sequence[int], workers: Workers) -> Any:
        raise NotImplementedError


def _forms(pendings: Sequence[Pending], numbers: Sequence[int]) -> list[Form]:
    forms: list[Form] = Workers(1).map(lambda slot: pendings[slot].form, numbers)
    if len({(len(form.shape), form.dtype) for form in forms}) > 1:
        raise ValueError(
            f"batch: results of several ranks or dtypes cannot be joined: { {form.spec for form in forms} }"
        )
    return forms


class Concatenated(Collate):
    """Along their first axis. Pendings are written in place; if they then give dicts, the other arrays join too."""

    pads = False  # the other axes, with zeros

    def _memory(self, shapes: Sequence[tuple[int, ...]], dtype: DType) -> tuple[Array, list[Array]]:
        """The whole, and the place of each in it."""
        rests = {shape[1:] for shape in shapes}
        if () in shapes or len(set(map(len, rests)) if self.pads else rests) > 1:
            raise ValueError(
                f"batch: results of the shapes {sorted(set(shapes))} cannot be joined along their first axis"
            )
        edges = [0, *itertools.accumulate(shape[0] for shape in shapes)]
        largest = [max(sizes) for sizes in zip(*rests, strict=True)]
        whole = (np.zeros if len(rests) > 1 else np.empty)((edges[-1], *largest), dtype)
        return whole, [whole[start:][tuple(map(slice, shape))] for start, shape in zip(edges, shapes, strict=False)]

    def _column(self, *column: Any) -> Array:
        arrays = list(map(as_array, column))
        whole, places = self._memory([array.shape for array in arrays], np.result_type(*{x.dtype for x in arrays}))
        for place, array in zip(places, arrays, strict=True):
            place[...] = array
        return whole

    def joined(self, taken: Sequence[Any], numbers: Sequence[int], workers: Workers) -> Any:
        if not all(isinstance(result, Pending) for result in taken):
            return trees.map_leaves(self._column, *taken)
        forms = _forms(taken, numbers)
        whole, places = self._memory([form.shape for form in forms], forms[0].dtype)
        results = workers.map(lambda slot: taken[slot].run(places[slot], self.threads), numbers)
        return trees.map_leaves(lambda *column: whole if column[0] is places[0] else self._column(*column), *results)


class ConcatenatedWithPadding(Concatenated):
    pads = True


class Stacked(Collate):
    """Each image is written straight into its place."""

    def __init__(self, count: int, out: Array | None, threads: int) -> None:
        super().__init__(count, out, threads)
        self._lock, self._first = threading.Lock(), -1

    def _memory(self, pending: Pending, number: int) -> Array:
        with self._lock:
            if self._first < 0:
                shape, dtype = (self.count, *(form := pending.form).shape), form.dtype
                self.out = np.empty(shape, dtype) if self.out is None else self.out
                native.check_out("batch", self.out, shape, dtype)
                self._first = number
        assert self.out is not None
        return self.out

    def take(self, result: Any, slot: int, number: int, is_borrowed: bool) -> Any:
        if not (isinstance(result, Pending) and result.op.gives_array):
            return super().take(result, slot, number, is_borrowed=True)
        out = self._memory(result, number) if self._first < 0 or self.out is None else self.out
        try:
            result.run(out[slot, ...], self.threads)
        except ValueError:
            if ((form := result.form).shape, form.dtype) == (out.shape[1:], out.dtype):
                raise
            raise ValueError(
                f"batch: its result is {form.dtype} {form.shape}, but that of item {self._first} is {out.dtype} "
                f"{out.shape[1:]}; resize to one size, or make the pipeline with collate='pad'"
            ) from None
        return None

    def move(self, slot: int, to: int) -> None:
        if slot != to and self.out is not None:
            self.out[to] = self.out[slot]

    def joined(self, taken: Sequence[Any], numbers: Sequence[int], workers: Workers) -> Any:
        if self._first < 0 or self.out is None:
            return trees.map_leaves(trees.collate, *taken)
        return self.out if len(taken) == self.count else self.out[: len(taken)]


def _mask_axes(form: Form) -> Sequence[int]:
    shape = form.shape
    if layout := layouts.known_layout("batch", None, form):
        return layouts.spatial_axes(layout)
    is_last, is_first = (len(shape) == 3 and layouts.may_be_channels(shape[end]) for end in (-1, 0))
    if len(shape) > 2 and not is_last and not is_first:
        raise ValueError(f"batch: collate='pad' cannot tell the height and width in {shape}; give an op a layout")
    return (0, 1) if is_last else range(len(shape))[-2:]


class Padded(Collate):
    """To the largest image, with a mask of what is each one's own."""

    def joined(self, taken: Sequence[Any], numbers: Sequence[int], workers: Workers) -> Any:
        if not all(isinstance(result, Pending) and result.op.gives_array for result in taken):
            raise ValueError("batch: collate='pad' needs one array for each image")
        forms = _forms(taken, numbers)
        shape = tuple([max(sizes) for sizes in zip(*[form.shape for form in forms], strict=True)])
        axes = _mask_axes(forms[0].with_shape(shape))
        images = np.zeros((len(forms), *shape), forms[0].dtype)
        mask = np.zeros((len(forms), *[shape[axis] for axis in axes]), np.int64)

        def fill(slot: int) -> None:
            place = tuple(map(slice, forms[slot].shape))
            taken[slot].run(images[slot][place], self.threads)
            mask[slot][tuple([place[axis] for axis in axes])] = 1

        workers.map(fill, numbers)
        return {"pixel_values": images, "pixel_mask": mask}


COLLATES: dict[str, type[Collate]] = {
    "stack": Stacked,
    "pad": Padded,
    "concatenate": Concatenated,
    "concatenate-pad": ConcatenatedWithPadding,
}
