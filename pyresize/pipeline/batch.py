"""Many images through the stages for one image, into one array."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._core import native
from pyresize._inputs import as_array
from pyresize.ops.base import Shape
from pyresize.pipeline import chain, trees
from pyresize.pipeline.stages import OpStage, Stage
from pyresize.pipeline.workers import Workers

COLLATES = ("stack", "pad", "concatenate")


class Pending(NamedTuple):
    """An image's result, whose last pass waits for its place in the batch."""

    shape: Shape
    dtype: DType
    write: Callable[[Array], object]


class Batcher:
    _name = "batch"

    def __init__(self, stages: Sequence[Stage], collate: str) -> None:
        self._stages, self._collate = stages, collate
        self.count = chain.first_batched(stages)

    def _prepare(self, value: Any, threads: int) -> Any:
        """A Pending, or the result itself if that is not a single array."""
        stages, count = self._stages, self.count
        last = stages[count - 1] if count else None
        if isinstance(last, OpStage) and last.writes_in_place:
            value = chain.arguments_for(stages, count - 1, chain.run(stages, 0, count - 1, value, threads))
            x, (shape, dtype, write) = last.program(value)
            return Pending(shape, dtype, lambda out: write(x, out, threads))
        value = chain.run(stages, 0, count, value, threads)
        if trees.is_tree(value):
            return value
        array = as_array(value, "batch: an image")
        return Pending(array.shape, array.dtype, lambda out: np.copyto(out, array))

    def _stack(self, prepare: Callable[[int], Any], count: int, workers: Workers, out: Array | None) -> Any:
        lock, first = threading.Lock(), list[tuple[int, Pending]]()

        def fill(index: int) -> Any:
            nonlocal out
            pending = prepare(index)
            if not isinstance(pending, Pending):
                return pending
            with lock:
                if out is None:
                    out = np.empty((count, *pending.shape), pending.dtype)
                elif not first:
                    native.check_out(self, out, (count, *pending.shape), pending.dtype)
                first.append((index, pending._replace(write=id)))
            other, expected = first[0]
            if pending[:2] != expected[:2]:
                raise ValueError(
                    f"batch: its result is {pending.dtype} {pending.shape}, but that of item "
                    f"{workers.first_number + other} is {expected.dtype} {expected.shape}; "
                    "resize to one size, or make the pipeline with collate='pad'"
                )
            pending.write(out[index, ...])
            return None

        results = workers.map(fill, count)
        return out if first else trees.map_leaves(trees.collate, *results)

    def _pad(self, prepare: Callable[[int], Any], count: int, workers: Workers) -> dict[str, Array]:
        pendings = workers.map(prepare, count)
        kinds = {(len(each.shape), each.dtype) if isinstance(each, Pending) else None for each in pendings}
        if len(kinds) > 1 or None in kinds:
            raise ValueError("batch: collate='pad' needs one array for each image, all of one rank and dtype")
        shape = tuple(np.max([each.shape for each in pendings], axis=0))
        # The mask is over the last two axes, or over the first two if the last holds the channels.
        spatial = slice(-3, -1) if len(shape) == 3 and shape[-1] <= 4 < shape[0] else slice(-2, None)
        images, mask = (
            np.zeros((count, *shape), pendings[0].dtype),
            np.zeros((count, *shape[spatial]), np.int64),
        )

        def fill(index: int) -> None:
            place = tuple(map(slice, pendings[index].shape))
            pendings[index].write(images[index][place])
            mask[index][place[spatial]] = 1

        workers.map(fill, count)
        return {"pixel_values": images, "pixel_mask": mask}

    def make(
        self,
        items: Sequence[Any],
        loader: Callable[[Any], Any] | None,
        workers: Workers,
        out: Array | None = None,
    ) -> Any:
        """The batch of each item's first leaf; or of the whole items, where the first stage takes several tensors."""
        count, threads = len(items), max(workers.threads // len(items), 1)

        def image(index: int) -> Any:
            value = items[index] if self.takes_whole_items else trees.leaves(items[index])[0]
            return value if loader is None else loader(value)

        if self._collate == "concatenate":
            results = workers.map(lambda i: chain.run(self._stages, 0, self.count, image(i), threads), count)
            return trees.map_leaves(lambda *column: np.concatenate(column), *results)
        if self._collate == "pad":
            return self._pad(lambda index: self._prepare(image(index), threads), count, workers)
        return self._stack(lambda index: self._prepare(image(index), threads), count, workers, out)

    @property
    def takes_whole_items(self) -> bool:
        return len(self._stages[0].inputs or ()) > 1

    def finish(self, batch: Any, items: Sequence[Any], threads: int | None) -> Any:
        """Run the stages that take the batch, and put the items' other leaves beside their result."""
        result = chain.run(self._stages, self.count, len(self._stages), batch, threads)
        return result if self.takes_whole_items else trees.beside(result, items)
