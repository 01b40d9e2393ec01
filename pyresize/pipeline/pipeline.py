"""The Pipeline class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.dice import Dice, check_seed
from pyresize._base.forms import Form
from pyresize._base.spec import Spec
from pyresize._base.value import Value, public
from pyresize._core.native import MAX_RANK
from pyresize._core.threads import MAX_THREADS, get_num_threads
from pyresize._inputs import Colours, Known, as_array, is_pil_image
from pyresize._inputs.files import is_path, read_image
from pyresize.graph import Graph
from pyresize.ops.base import PlannedOp, store
from pyresize.ops.identity import Identity
from pyresize.ops.random import drawn
from pyresize.pipeline import chain, trees, windows
from pyresize.pipeline.assembly import make_stages
from pyresize.pipeline.batch import ON_ERRORS, Batcher, Job, Made, has_companions
from pyresize.pipeline.collate import COLLATES
from pyresize.pipeline.companions import Companion
from pyresize.pipeline.geometry import Geometry, traced
from pyresize.pipeline.items import Item, check_source, each_item, shares_memory
from pyresize.pipeline.outline import walk_any_dtype
from pyresize.pipeline.stages import GraphStage, OpStage, Ports, Stage
from pyresize.pipeline.stream import Options, SizedStream, Stream
from pyresize.pipeline.trail import Leg, Trail
from pyresize.pipeline.windows import Box
from pyresize.pipeline.workers import Workers


def _specs(ports: Ports | None, default_name: str) -> dict[str, Spec | None]:
    known = {default_name: None} if ports is None else ports
    return {name: spec if isinstance(spec, Spec) else None for name, spec in known.items()}


def _job(where: str, loader: object, seed: int | None, epoch: int, on_error: str) -> Job:
    if loader is not None and not callable(loader):
        raise TypeError(f"{where}: loader must be a function such as pyresize.read_image, not {loader!r}")
    skips = checks.choice(f"{where}: on_error", on_error, ON_ERRORS) == "skip"
    return Job(check_seed(where, seed), checks.whole(f"{where}: epoch", epoch, 0), loader, skips)


@public
class Pipeline(Value):
    """A chain of ops, graphs, pipelines, ONNX Runtime sessions, torch modules and functions.

    Neighbouring Crop, Resize, Pad, Normalize and Patches run as one pass, with the bytes that they give one by one.

    Args:
        spec: That of the input, if known: more is then checked now.
        threads: For the stages that take a count; `get_num_threads()` by default.
        collate: How `batch` joins results: "stack", "pad" (to the largest, with a mask), "concatenate", or
            "concatenate-pad", which pads the other axes with zeros.
            By default, as a pipeline among the stages does, or else "stack".
        draft: A JPEG that is given by its path may be decoded at 1/2, 1/4 or 1/8 of its size, keeping twice the pixels
            that are needed on each axis. That changes the result a little.
    """

    stages: tuple[Any, ...]
    spec: Spec | None
    threads: int | None
    collate: str | None
    draft: bool
    _parts: list[Any]  # the stages, with those of inner pipelines in their place
    _stages: list[Stage]
    _outputs: Ports | None
    _spec: Spec | None  # these four are the arguments, or else those of an inner pipeline
    _collate: str | None
    _threads: int | None
    _draft: bool
    _batcher: Batcher
    _reader: OpStage  # the first stage of ops, which knows how to read an image
    _is_one_stage: bool  # of ops, with no spec to check

    def __init__(
        self,
        stages: Sequence[Any],
        *,
        spec: Spec | None = None,
        threads: int | None = None,
        collate: str | None = None,
        draft: bool = False,
    ) -> None:
        if spec is not None and not isinstance(spec, Spec):
            raise TypeError(f"Pipeline: spec must be a pyresize.Spec or None, not {spec!r}")
        self._set(
            stages=checks.each("Pipeline: stages", stages, lambda where, stage: stage),
            spec=spec,
            threads=None if threads is None else checks.count("Pipeline: threads", threads),
            collate=None if collate is None else checks.choice("Pipeline: collate", collate, COLLATES),
            draft=checks.flag("Pipeline: draft", draft),
        )
        parts: list[Any] = []
        for stage in self.stages:
            if isinstance(stage, Pipeline):
                spec = spec if parts else spec or stage._spec
                collate, threads, draft = collate or stage._collate, threads or stage._threads, draft or stage._draft
            parts += stage._parts if isinstance(stage, Pipeline) else [stage]
        made = make_stages(parts)
        self._derive(_parts=parts, _stages=made, _spec=spec, _collate=collate, _threads=threads, _draft=draft)
        outputs = chain.infer(made, {"image": spec} if spec else None, collate not in (None, "stack"))
        self._derive(_outputs=outputs, _batcher=Batcher(made, collate or "stack", bool(draft)))
        readers = [stage for stage in made if isinstance(stage, OpStage)]
        self._derive(_reader=readers[0] if readers else OpStage([Identity()], Colours.VALUES))
        self._derive(_is_one_stage=made == readers[:1] and spec is None)

    @property
    def inputs(self) -> dict[str, Spec | None]:
        """The names and specs of what the first stage takes; None for a spec that is not known."""
        specs = _specs(self._stages[0].inputs, "image")
        return {name: spec or self._spec for name, spec in specs.items()}

    @property
    def outputs(self) -> dict[str, Spec | None]:
        """The names and specs of what the last stage gives; None for a spec that is not known."""
        return _specs(self._outputs, "output")

    def weights(self) -> dict[str, Array]:
        """The weights of the graphs, sessions and modules, as "<stage number>.<name>"."""
        return {
            f"{position}.{name}": array
            for position, stage in enumerate(self._stages)
            for name, array in stage.weights().items()
        }

    def __call__(
        self,
        *values: Any,
        box: Box | None = None,
        flip: bool = False,
        seed: int | None = None,
        out: Array | None = None,
        threads: int | None = None,
        **named: Any,
    ) -> Any:
        """Run the chain on inputs given in order or by name. Several named results come as a dict.

        An image may be a path. Any `Mask`, `Boxes` and `Points` after it go where it goes, and the result is a tuple.
        `box`, as ((top, bottom), (left, right)), crops the image first, and `flip` then mirrors it; neither copies.
        `seed` settles what random ops draw; without it, every call differs.
        """
        if bool(values) == bool(named):
            raise TypeError(f"Pipeline: give the inputs {list(self.inputs)} either in order or by name")
        value = self._by_name(named) if named else values[0] if len(values) == 1 else values
        threads, is_cut = self._threads if threads is None else threads, box is not None or flip is not False
        if self._is_one_stage and not is_cut and (type(value) is np.ndarray or is_pil_image(value)):
            if op := self._reader.op:
                return op.apply(*self._reader.read(value), out, threads)
            return self._reader.begin(value, Trail(Dice(check_seed("Pipeline", seed)))).run(out, threads)
        batcher, is_followed = self._batcher, has_companions(value)
        trail = batcher.trail(value, check_seed("Pipeline", seed)) if is_followed or batcher.needs_trail else None
        image = batcher.decoded(
            trees.first_leaf(value) if is_followed else value, None if is_cut or self._spec else trail
        )
        if self._spec is not None:
            x = self._reader.read(trees.first_leaf(image))[0]
            chain.check(Spec(x.shape, x.dtype), self._spec, "image", self._stages, 0)
        if is_cut:
            image = windows.cut(self._reader, image, box, flip, trail)
        result = batcher.run_one(image, threads, trail, out)
        if out is not None and not (isinstance(self._stages[-1], OpStage) and trees.first_leaf(result) is out):
            result = store("Pipeline", as_array(result, "Pipeline: the result for out"), out)
        if not is_followed:
            return result
        moved = batcher.moved(value, trail, threads)
        return trees.beside(result, [moved], lambda leaf: leaf.value if isinstance(leaf, Companion) else leaf)

    def _by_name(self, named: Mapping[str, Any]) -> Any:
        if self._stages[0].inputs is None:
            return named["image"] if list(named) == ["image"] else dict(named)
        for name in named:
            checks.choice("Pipeline: the name of an input", name, self.inputs)
        return dict(named)

    def run(self, inputs: Mapping[str, Any], *, threads: int | None = None) -> dict[str, Any]:
        """The outputs by name, from the inputs by name."""
        result = self(self._by_name(inputs), threads=threads)
        return dict(result) if isinstance(result, Mapping) else {next(iter(self.outputs)): result}

    def batch(
        self,
        images: Iterable[Any],
        *,
        loader: Callable[[Any], Any] | None = None,
        seed: int | None = None,
        epoch: int = 0,
        on_error: str = "raise",
        out: Array | None = None,
        threads: int | None = None,
    ) -> Any:
        """Run images or paths, of any sizes, in parallel, into one array; a model after the ops then gets that array.

        An item may be a nested tuple or dict whose first leaf is the image: its other leaves come back beside the
        result, as arrays or lists, with masks, boxes and points moved.

        Args:
            loader: It turns a first leaf into an image.
            seed, epoch: With an item's index, they settle what random ops draw for it.
            on_error: "skip" leaves out an item that cannot be read, and logs its index and the cause.
        """
        check_source("batch: images", images, self._reader.facts.layout)
        job, items = _job("batch", loader, seed, epoch, on_error), list(each_item(images))
        if not items:
            raise ValueError("batch: images is empty; it needs at least one")
        if isinstance(out, np.ndarray) and any(shares_memory(item.value, out) for item in items):
            items = list(each_item(item.value for item in items))
        return self._batch_of(items, job, out, self._thread_count("batch", threads))

    def _batch_of(self, items: list[Item], job: Job, out: Array | None, threads: int | None) -> Any:
        if out is not None and (self._collate not in (None, "stack") or self._batcher.count < len(self._stages)):
            raise ValueError("batch: out needs a pipeline of ops whose results are stacked")
        made = self._batcher.make(items, job, Workers(threads or get_num_threads()), out)
        if made is None:
            raise ValueError("batch: every item was skipped, since none could be read")
        return self._batcher.finish(made, threads)

    def crops(
        self, image: Any, boxes: Any, *, seed: int | None = None, out: Array | None = None, threads: int | None = None
    ) -> Any:
        """The batch of parts of one image. Each of `boxes`, (N, 4) as x0, y0, x1, y1, is cut out as Pillow's crop does.

        So its corners are rounded, and what lies outside the image is 0. N may be 0.
        """
        job, threads = _job("crops", None, seed, 0, "raise"), self._thread_count("crops", threads)
        frame = Known(*self._reader.read(read_image(image) if is_path(image) else image))
        if parts := windows.parts(self._reader, frame, boxes):
            op, is_plain = self._reader.op, self._stages[: self._batcher.count] == [self._reader]
            if op and is_plain and out is None and self._collate in (None, "stack"):
                batch = windows.stacked_alike(op, parts, Workers(threads or get_num_threads()))
                if batch is not None:
                    return self._batcher.finish(Made(batch, [None]), threads)
            return self._batch_of(list(map(Item, range(len(parts)), parts)), job, out, threads)
        made = self._batcher.make([Item(0, frame)], job, Workers(1))  # for the shape and dtype of a result
        assert made
        return self._batcher.finish(Made(trees.map_leaves(lambda leaf: leaf[:0].copy(), made.batch), [None]), threads)

    def _thread_count(self, where: str, threads: int | None) -> int | None:
        return self._threads if threads is None else min(checks.count(f"{where}: threads", threads), MAX_THREADS)

    def stream(
        self,
        items: Iterable[Any],
        batch_size: int = 32,
        *,
        loader: Callable[[Any], Any] | None = None,
        seed: int | None = None,
        shuffle: bool = False,
        epoch: int = 0,
        on_error: str = "raise",
        prefetch: int = 2,
        drop_last: bool = False,
        threads: int | None = None,
    ) -> Stream:
        """`batch` of each `batch_size` items, of which up to `prefetch` are prepared ahead.

        Each batch has memory of its own, and an error arrives after the batches before it. It has a length if `items`
        has one. A model in the chain runs on the caller's thread. Each `for` over it is the next epoch, from `epoch`
        on, unless `items` is an iterator. With `shuffle`, an epoch has an order of its own. A skipped item's place is
        filled from the next ones.
        """
        check_source("stream: items", items, self._reader.facts.layout)
        if checks.flag("stream: shuffle", shuffle) and not (isinstance(items, Sized) and hasattr(items, "__getitem__")):
            raise TypeError(f"stream: shuffle needs items with a length and an index, not a {type(items).__name__}")
        options = Options(
            batch_size=checks.count("stream: batch_size", batch_size),
            prefetch=checks.count("stream: prefetch", prefetch),
            drop_last=checks.flag("stream: drop_last", drop_last),
            shuffles=bool(shuffle),
            is_seeded=seed is not None,
            threads=self._thread_count("stream", threads),
        )
        job = _job("stream", loader, seed, epoch, on_error)
        return (SizedStream if isinstance(items, Sized) else Stream)(self._batcher, items, job, options)

    def _is_shape(self, where: str, array: Array) -> bool:
        """Whether it holds an image's sizes, and cannot be a signal."""
        if array.ndim != 1 or array.dtype.kind not in "iu" or len(array) > MAX_RANK:
            return False
        signal = Form(array.shape, array.dtype, self._reader.facts)
        try:
            walk_any_dtype(self._stages[: self._batcher.count], signal, (0, 0, 0))
        except ValueError:
            return True
        raise ValueError(
            f"{where}: shape is {array!r}, which may be a shape or a signal; "
            "give tuple(shape) for the one, or signal.shape for the other"
        )

    def _form_of(self, where: str, image: Any) -> Form:
        """Of an image, a path or a shape."""
        if isinstance(image, tuple | list) or (isinstance(image, np.ndarray) and self._is_shape(where, image)):
            return Form(checks.each(f"{where}: shape", image, checks.count), np.dtype(np.uint8), self._reader.facts)
        x, facts = self._reader.read(read_image(image) if is_path(image) else image)
        return Form(x.shape, x.dtype, facts)

    def draw(self, shape: Any, *, seed: int | None = None, epoch: int = 0, index: int = 0) -> Pipeline:
        """The plain pipeline that a seed gives for an image, or for one with this shape: it has the same bytes.

        `epoch` and `index` are those of an item in a batch or a stream.
        """
        numbers = check_seed("draw", seed), checks.whole("draw: epoch", epoch, 0), checks.whole("draw: index", index, 0)
        parts: list[Any] = []
        for leg in walk_any_dtype(self._stages[: self._batcher.count], self._form_of("draw", shape), numbers):
            parts += [step.told for step in leg.steps] if isinstance(leg, Leg) else leg.parts
        parts += [part for stage in self._stages[self._batcher.count :] for part in stage.parts]
        return Pipeline(parts, spec=self._spec, threads=self._threads, collate=self._collate, draft=self._draft)

    def geometry(
        self,
        shape: Any,
        *,
        box: Box | None = None,
        flip: bool = False,
        seed: int | None = None,
        padded_to: Sequence[int] | None = None,
    ) -> Geometry:
        """How the ops before any model or patches move the pixels of an image, or of one with this shape.

        Random ops need the `seed` of the call. `padded_to` is the (height, width) of the batch that `collate="pad"` put
        the image in.
        """
        form, numbers = self._form_of("geometry", shape), None if seed is None else (check_seed("geometry", seed), 0, 0)
        legs = [windows.leg(self._reader, form, box, flip)]
        for leg in walk_any_dtype(self._stages[: self._batcher.count], legs[0].steps[-1].bound.result, numbers):
            if isinstance(leg, Leg):
                legs.append(leg)
            elif not leg.keeps_places:
                raise ValueError(f"geometry: cannot tell how the stage {leg.label} moves pixels")
        return traced(legs, padded_to, self._collate == "pad")

    def first_pass(self, image: Any) -> tuple[PlannedOp, Known]:
        """The ops that it begins with, as one, and the image as they get it. Random ops are drawn."""
        if self._stages[0] is not self._reader:
            raise ValueError(f"Pipeline: it begins with {self._stages[0].label}, and not with ops")
        known = Known(*self._reader.read(read_image(image) if is_path(image) else image))
        return self._reader.op or self.draw(known).first_pass(known)[0], known

    def to_graph(self, spec: Spec | None = None) -> Graph:
        """A chain of ops and graphs as one graph, with the input "image" and the output "output"."""
        spec = spec or next(iter(self.inputs.values()))
        if spec is None:
            raise ValueError("Pipeline: give the input's spec, as in spec=pr.Spec(('h', 'w', 3), 'uint8')")
        graph = Graph()
        value = graph.input("image", spec)
        for position, stage in enumerate(self._stages):
            if isinstance(stage, OpStage) and value.spec:
                for step in drawn(stage.ops, Form.of(value.spec, stage.facts), None):
                    value = graph.add(step.told, value)
            elif isinstance(stage, OpStage):
                for op in stage.ops:
                    value = graph.add(op, value)
            elif isinstance(stage, GraphStage) and len(stage.graph.inputs) == len(stage.graph.outputs) == 1:
                [value] = graph.inline(stage.graph, [value], f"{position}.")
            else:
                raise ValueError(
                    f"Pipeline: stage {position} ({stage.label}) is not an op or a graph with one input and output"
                )
        graph.output("output", value)
        return graph

    def __repr__(self) -> str:
        lines = [f"Pipeline of {', '.join(self.inputs)}"]
        for position, stage in enumerate(self._stages):
            if isinstance(stage, OpStage) and len(stage.ops) > 1:
                lines += [f"{position}: fused into one pass", *[f"     {op!r}" for op in stage.ops]]
            else:
                lines.append(f"{position}: {stage.label}")
        return "\n  ".join(lines)
