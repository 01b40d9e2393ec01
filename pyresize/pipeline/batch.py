"""Images through the stages for one image, and their batch through the rest."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base.checks import Array
from pyresize._base.dice import Dice
from pyresize._inputs import Known, bare, is_pil_image, read
from pyresize._inputs.files import is_path, read_image
from pyresize._inputs.pillow import load
from pyresize.pipeline import chain, trees
from pyresize.pipeline.collate import COLLATES, COPY
from pyresize.pipeline.companions import Companion
from pyresize.pipeline.draft import read_draft
from pyresize.pipeline.items import Item, load_shared
from pyresize.pipeline.stages import OpStage, Pending, Stage
from pyresize.pipeline.trail import Trail
from pyresize.pipeline.workers import Workers

ON_ERRORS = ("raise", "skip")


class Job(NamedTuple):
    """What holds for all the items of a batch."""

    seed: int
    epoch: int = 0
    loader: Callable[[Any], Any] | None = None
    skips: bool = False


class Made(NamedTuple):
    """A batch, and its items with their masks, boxes and points moved."""

    batch: Any
    values: list[Any]


def has_companions(value: object) -> bool:
    return trees.is_tree(value) and any(isinstance(leaf, Companion) for leaf in trees.leaves(value))


def _on_companions(change: Callable[[Companion], object], value: Any) -> Any:
    return trees.map_leaves(lambda leaf: change(leaf) if isinstance(leaf, Companion) else leaf, value)


class Batcher:
    def __init__(self, stages: Sequence[Stage], collate: str, draft: bool) -> None:
        self._stages, self._collate = stages, collate
        self.count = chain.first_batched(stages)  # of the stages for one image
        self._drafting = stages[0] if draft and isinstance(stages[0], OpStage) else None
        self.needs_trail = draft or any(stage.is_random for stage in stages[: self.count])
        self._only = stages[0] if self.count == 1 and isinstance(stages[0], OpStage) else None
        self.takes_whole_items = len(stages[0].inputs or ()) > 1

    def trail(self, value: object, seed: int, epoch: int = 0, index: int = 0) -> Trail | None:
        is_followed = has_companions(value)
        if is_followed and not any(isinstance(stage, OpStage) for stage in self._stages[: self.count]):
            raise ValueError("Pipeline: it has no ops before its model, so a mask, box or point has nothing to follow")
        return Trail(Dice(seed, epoch, index), is_followed) if is_followed or self.needs_trail else None

    def decoded(self, image: Any, trail: Trail | None) -> Any:
        """The image of a path. Anything else is taken as it is."""
        if not (self._stages[0].reads_files and is_path(image)):
            return image
        return read_draft(image, self._drafting, trail) if self._drafting and trail else read_image(image)

    def _load(self, item: Item, job: Job, trail: Trail | None) -> tuple[Any, Any] | None:
        """The image, and the item with its masks read. None for one that is skipped."""
        try:
            image = item.value if self.takes_whole_items else trees.first_leaf(item.value)
            image = self.decoded(image if job.loader is None else job.loader(image), trail)
            if job.skips and is_pil_image(image):
                load(image, "the image")
            is_followed = trail is not None and trail.is_followed
            return image, _on_companions(lambda each: each.loaded(), item.value) if is_followed else item.value
        except Exception as error:
            if not job.skips or isinstance(error, MemoryError):
                raise
            logging.getLogger("pyresize").warning("skipped item %d: %s: %s", item.number, type(error).__name__, error)
            return None

    def _begin(self, image: Any, threads: int | None, trail: Trail | None) -> Any:
        """The stages for one image, as a Pending, or as their result if that is a tree."""
        stages, count = self._stages, self.count
        if count and isinstance(stages[count - 1], OpStage):
            return chain.begin(stages, count - 1, chain.run(stages, range(count - 1), image, threads, trail), trail)
        value = chain.run(stages, range(count), image, threads, trail)
        return value if trees.is_tree(value) else Pending(COPY, *read(value, "batch: an image"))

    def moved(self, value: Any, trail: Trail | None, threads: int | None) -> Any:
        """`value` with its masks, boxes and points where the image has gone."""
        if trail is None or not trail.is_followed:
            return value
        return _on_companions(lambda companion: companion.loaded().moved(trail.legs, threads), value)

    def make(
        self,
        items: list[Item],
        job: Job,
        workers: Workers,
        out: Array | None = None,
        refill: Callable[[], object] = list,
    ) -> Made | None:
        """The batch of each item's first leaf; or of the whole items, where the first stage takes several tensors.

        Items that are skipped are taken out of the list, and `refill` may add others. None if none is left.
        """
        threads = max(workers.threads // len(items), 1)
        collate = COLLATES[self._collate](len(items), out, threads)
        taken: list[Any] = []
        values: list[Any] = []

        def prepare(slot: int) -> tuple[Any, Any] | None:
            item = items[slot]
            if self._only and job.loader is None and type(item.value) in (np.ndarray, Known):  # nothing to load
                pending = self._only.begin(item.value, Trail(Dice(job.seed, job.epoch, item.number)))
                return collate.take(pending, slot, item.number, False), item.value
            trail = self.trail(item.value, job.seed, job.epoch, item.number)
            if (loaded := self._load(item, job, trail)) is None:
                return None
            result = collate.take(self._begin(loaded[0], threads, trail), slot, item.number, job.loader is not None)
            return result, self.moved(loaded[1], trail, threads)

        while fresh := items[len(taken) :]:
            first = len(taken)
            load_shared([leaf for item in fresh for leaf in trees.leaves(item.value)])
            outcomes = workers.map(lambda index: prepare(len(taken) + index), [item.number for item in fresh])
            items[first:] = [item for item, outcome in zip(fresh, outcomes, strict=True) if outcome]
            for slot, outcome in enumerate(outcomes, first):
                if outcome:
                    collate.move(slot, len(taken))
                    taken.append(outcome[0])
                    values.append(outcome[1])
            refill()
        return Made(collate.joined(taken, [item.number for item in items], workers), values) if taken else None

    def _joined(self, *column: Any) -> Any:
        if not any(isinstance(leaf, Companion) for leaf in column):
            return trees.collate(*column)
        if len(kinds := {type(leaf).__name__ for leaf in column}) > 1:
            raise ValueError(
                f"batch: the items must be nested alike, but have {' and '.join(sorted(kinds))} in one place"
            )
        return column[0].joined(column, self._collate == "pad")

    def finish(self, made: Made, threads: int | None) -> Any:
        """Run the stages that take the batch, and put the items' other leaves beside their result."""
        result = bare(chain.run(self._stages, range(self.count, len(self._stages)), made.batch, threads))
        return result if self.takes_whole_items else trees.beside(result, made.values, self._joined)

    def run_one(self, image: Any, threads: int | None, trail: Trail | None, out: Array | None) -> Any:
        """All the stages. A model that needs a batch gets one of a single image, and the result loses that axis."""
        stages, rest = self._stages, range(self.count, len(self._stages))
        value = chain.run(stages, range(self.count), image, threads, trail, out)
        if not (
            rest
            and type(value) is Known
            and stages[rest[0]].needs_batch_axis(len(value.pixels.shape), value.facts.layout)
        ):
            return bare(chain.run(stages, rest, value, threads, None, out))
        collate = COLLATES["pad" if self._collate == "pad" else "stack"](1, None, 1)
        batch = collate.joined([collate.take(Pending(COPY, value.pixels, value.facts), 0, 0, False)], [0], Workers(1))
        return trees.map_leaves(_first_of_one, bare(chain.run(stages, rest, batch, threads)))


def _first_of_one(leaf: Any) -> Any:
    if isinstance(leaf, list):  # of items, as detectors give; or of batches, as feature pyramids are
        is_of_batches = all(getattr(entry, "shape", ())[:1] == (1,) for entry in leaf)
        return list(map(_first_of_one, leaf)) if is_of_batches else leaf[0] if len(leaf) == 1 else leaf
    return leaf[0] if getattr(leaf, "shape", ())[:1] == (1,) else leaf
