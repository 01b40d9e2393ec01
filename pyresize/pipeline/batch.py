"""Many images through the stages for one image, into one array."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._core import native
from pyresize._inputs import Known, bare, read
from pyresize.ops.identity import Identity
from pyresize.pipeline import chain, trees
from pyresize.pipeline.items import load_shared
from pyresize.pipeline.stages import OpStage, Stage
from pyresize.pipeline.workers import Workers

COLLATES = ("stack", "pad", "concatenate")
_COPY = Identity()


class Pending(NamedTuple):
    """An image's result, whose last pass waits for its place in the batch."""

    form: Callable[[], Form]
    write: Callable[[Array], object]


def _mask_axes(form: Form) -> Sequence[int]:
    shape = form.shape
    if layout := layouts.known_layout("batch", None, form):
        return layouts.spatial_axes(layout)
    is_last, is_first = (len(shape) == 3 and layouts.may_be_channels(shape[end]) for end in (-1, 0))
    if len(shape) > 2 and not is_last and not is_first:
        raise ValueError(f"batch: collate='pad' cannot tell the height and width in {shape}; give an op a layout")
    return (0, 1) if is_last else range(len(shape))[-2:]


def padded(pendings: Sequence[Any], workers: Workers) -> dict[str, Array]:
    """To the largest of them, with a mask of what is theirs."""
    forms = [pending.form() for pending in pendings if isinstance(pending, Pending)]
    if len(forms) < len(pendings) or len({(len(form.shape), form.dtype) for form in forms}) > 1:
        raise ValueError("batch: collate='pad' needs one array for each image, all of one rank and dtype")
    shape = tuple([max(sizes) for sizes in zip(*[form.shape for form in forms], strict=True)])
    axes = _mask_axes(forms[0].with_shape(shape))
    images = np.zeros((len(forms), *shape), forms[0].dtype)
    mask = np.zeros((len(forms), *[shape[axis] for axis in axes]), np.int64)

    def fill(index: int) -> None:
        place = tuple(map(slice, forms[index].shape))
        pendings[index].write(images[index][place])
        mask[index][tuple([place[axis] for axis in axes])] = 1

    workers.map(fill, len(forms))
    return {"pixel_values": images, "pixel_mask": mask}


def _stacked(prepare: Callable[[int], Any], count: int, workers: Workers, out: Array | None) -> Any:
    lock, first = threading.Lock(), list[int]()

    def fill(index: int) -> Any:
        nonlocal out
        pending = prepare(index)
        if not isinstance(pending, Pending):
            return pending
        with lock:
            if not first:
                form = pending.form()
                out = np.empty((count, *form.shape), form.dtype) if out is None else out
                native.check_out("batch", out, (count, *form.shape), form.dtype)
                first.append(workers.first_number + index)
        assert out is not None
        try:
            pending.write(out[index, ...])
        except ValueError:
            if ((form := pending.form()).shape, form.dtype) == (out.shape[1:], out.dtype):
                raise
            raise ValueError(
                f"batch: its result is {form.dtype} {form.shape}, but that of item {first[0]} is {out.dtype} "
                f"{out.shape[1:]}; resize to one size, or make the pipeline with collate='pad'"
            ) from None
        return None

    results = workers.map(fill, count)
    return out if first else trees.map_leaves(trees.collate, *results)


class Batcher:
    def __init__(self, stages: Sequence[Stage], collate: str) -> None:
        self._stages, self._collate = stages, collate
        self.count = chain.first_batched(stages)

    def _prepare(self, value: Any, threads: int, is_borrowed: bool) -> Any:
        """A Pending, or the result itself if that is not a single array. A borrowed value may soon change."""
        stages, count = self._stages, self.count
        last = stages[count - 1] if count else None
        if isinstance(last, OpStage) and last.op.gives_array and not is_borrowed:
            value = chain.arguments_for(
                stages, count - 1, chain.run(stages, 0, count - 1, value, threads, as_known=True)
            )
            op, (x, facts) = last.op, last.read(value)
        else:
            value = chain.run(stages, 0, count, value, threads, as_known=True)
            if trees.is_tree(value):
                return value
            op, (x, facts) = _COPY, read(value, "batch: an image")
        return Pending(
            lambda: op.bind(Form(x.shape, x.dtype, facts)).result, lambda out: op.apply(x, facts, out, threads)
        )

    def make(
        self, items: Sequence[Any], loader: Callable[[Any], Any] | None, workers: Workers, out: Array | None = None
    ) -> Any:
        """The batch of each item's first leaf; or of the whole items, where the first stage takes several tensors."""
        count, threads = len(items), max(workers.threads // len(items), 1)
        sources = items if self.takes_whole_items else [trees.leaves(item)[0] for item in items]
        load_shared(sources)

        def image(index: int) -> Any:
            return sources[index] if loader is None else loader(sources[index])

        if self._collate == "concatenate":
            results = workers.map(lambda i: chain.run(self._stages, 0, self.count, image(i), threads), count)
            return trees.map_leaves(lambda *column: np.concatenate(column), *results)
        if self._collate == "pad":
            return padded(workers.map(lambda i: self._prepare(image(i), threads, loader is not None), count), workers)
        return _stacked(lambda index: self._prepare(image(index), threads, False), count, workers, out)

    @property
    def takes_whole_items(self) -> bool:
        return len(self._stages[0].inputs or ()) > 1

    def finish(self, batch: Any, items: Sequence[Any], threads: int | None) -> Any:
        """Run the stages that take the batch, and put the items' other leaves beside their result."""
        result = chain.run(self._stages, self.count, len(self._stages), batch, threads)
        return result if self.takes_whole_items else trees.beside(result, items)

    def run_one(self, value: Any, threads: int | None) -> Any:
        """All the stages. A model that needs a batch gets one of a single image, and the result loses that axis."""
        stages, count = self._stages, self.count
        value = chain.run(stages, 0, count, value, threads, as_known=True)
        if not isinstance(value, Known) or not stages[count].needs_batch_axis(
            len(value.pixels.shape), value.facts.layout
        ):
            return chain.run(stages, count, len(stages), value, threads)
        x, facts = bare(value), value.facts
        batch: Any = x[None]
        if self._collate == "pad":
            batch = padded([Pending(lambda: Form(x.shape, x.dtype, facts), lambda out: np.copyto(out, x))], Workers(1))
        return trees.map_leaves(_first_of_one, chain.run(stages, count, len(stages), batch, threads))


def _first_of_one(leaf: Any) -> Any:
    if isinstance(leaf, list):  # of items, as detectors give; or of batches, as feature pyramids are
        is_of_batches = all(getattr(entry, "shape", ())[:1] == (1,) for entry in leaf)
        return list(map(_first_of_one, leaf)) if is_of_batches else leaf[0] if len(leaf) == 1 else leaf
    return leaf[0] if getattr(leaf, "shape", ())[:1] == (1,) else leaf
