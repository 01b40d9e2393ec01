"""The Pipeline class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize._base.spec import Spec
from pyresize._base.value import Value, public
from pyresize._core.threads import MAX_THREADS, get_num_threads
from pyresize._inputs import Colours, Known, as_array
from pyresize.graph import Graph
from pyresize.ops.base import PlannedOp, store
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.identity import Identity
from pyresize.pipeline import chain, trees
from pyresize.pipeline.assembly import make_stages
from pyresize.pipeline.batch import COLLATES, Batcher
from pyresize.pipeline.geometry import Geometry, traced
from pyresize.pipeline.items import check_source, each_item, shares_memory
from pyresize.pipeline.stages import GraphStage, OpStage, Ports, Stage
from pyresize.pipeline.stream import SizedStream, Stream
from pyresize.pipeline.workers import Workers

Box = Sequence[Sequence[int]]


def _specs(ports: Ports | None, default_name: str) -> dict[str, Spec | None]:
    known = {default_name: None} if ports is None else ports
    return {name: spec if isinstance(spec, Spec) else None for name, spec in known.items()}


def _ranges(box: Box, axes: Sequence[int], shape: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    ranges = checks.each("Pipeline: box", box, lambda where, pair: checks.each(where, pair, checks.whole))
    for axis, pair in zip(axes, checks.per_axis("Pipeline: box", ranges, axes), strict=True):
        if len(pair) != 2 or not 0 <= pair[0] < pair[1] <= shape[axis]:
            raise ValueError(f"Pipeline: box has {pair}, but needs 0 <= start < stop <= {shape[axis]}")
    return ranges


@public
class Pipeline(Value):
    """A chain of ops, graphs, pipelines, ONNX Runtime sessions, torch modules and functions.

    Neighbouring Crop, Resize, Pad, Normalize and Patches run as one pass, with the bytes that they give one by one.

    Args:
        spec: That of the input, if known: more is then checked now.
        threads: For the stages that take a count; `get_num_threads()` by default.
        collate: How `batch` joins results: "stack", "pad" (to the largest, with a mask) or "concatenate".
            By default, as a pipeline among the stages does, or else "stack".
    """

    stages: tuple[Any, ...]
    spec: Spec | None
    threads: int | None
    collate: str | None
    _parts: list[Any]  # the stages, with those of inner pipelines in their place
    _stages: list[Stage]
    _outputs: Ports | None
    _spec: Spec | None  # these three are the arguments, or else those of an inner pipeline
    _collate: str | None
    _threads: int | None
    _batcher: Batcher
    _reader: OpStage  # the first stage of ops, which knows how to read an image

    def __init__(
        self,
        stages: Sequence[Any],
        *,
        spec: Spec | None = None,
        threads: int | None = None,
        collate: str | None = None,
    ) -> None:
        if spec is not None and not isinstance(spec, Spec):
            raise TypeError(f"Pipeline: spec must be a pyresize.Spec or None, not {spec!r}")
        self._set(
            stages=checks.each("Pipeline: stages", stages, lambda where, stage: stage),
            spec=spec,
            threads=None if threads is None else checks.count("Pipeline: threads", threads),
            collate=None if collate is None else checks.choice("Pipeline: collate", collate, COLLATES),
        )
        parts: list[Any] = []
        for stage in self.stages:
            if isinstance(stage, Pipeline):
                spec = spec if parts else spec or stage._spec
                collate, threads = collate or stage._collate, threads or stage._threads
            parts += stage._parts if isinstance(stage, Pipeline) else [stage]
        made = make_stages(parts)
        self._derive(_parts=parts, _stages=made, _spec=spec, _collate=collate, _threads=threads)
        outputs = chain.infer(made, {"image": spec} if spec else None, collate in ("pad", "concatenate"))
        self._derive(_outputs=outputs, _batcher=Batcher(made, collate or "stack"))
        readers = [stage for stage in made if isinstance(stage, OpStage)]
        self._derive(_reader=readers[0] if readers else OpStage([Identity()], Colours.VALUES))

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
        out: Array | None = None,
        threads: int | None = None,
        **named: Any,
    ) -> Any:
        """Run the chain on inputs given in order or by name. Several named results come as a dict.

        `box`, as ((top, bottom), (left, right)), crops the image first, and `flip` then mirrors it; neither copies.
        """
        if bool(values) == bool(named):
            raise TypeError(f"Pipeline: give the inputs {list(self.inputs)} either in order or by name")
        value = self._by_name(named) if named else values[0] if len(values) == 1 else values
        stages, threads = self._stages, self._threads if threads is None else threads
        if self._spec is not None:
            x = self._reader.read(trees.leaves(value)[0])[0]
            chain.check(Spec(x.shape, x.dtype), self._spec, "image", stages, 0)
        if box is not None or flip is not False:
            value = self._cut(value, box, flip)
        if self._batcher.count == len(stages) and isinstance(stages[-1], OpStage):
            return chain.run(stages, 0, len(stages), value, threads, out)
        if self._batcher.count == len(stages):
            result = chain.run(stages, 0, len(stages), value, threads)
        else:
            result = self._batcher.run_one(value, threads)
        return result if out is None else store("Pipeline", as_array(result, "Pipeline: the result for out"), out)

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

    def _cut(self, image: Any, box: Box | None, flip: bool) -> Known:
        x, facts = self._reader.read(image)
        axes, index = self._reader.image_axes(Form(x.shape, x.dtype, facts)), [slice(None)] * len(x.shape)
        for axis, pair in zip(axes, () if box is None else _ranges(box, axes, x.shape), strict=False):
            index[axis] = slice(*pair)
        view = x[tuple(index)]
        return Known(np.flip(view, axes[-1]) if checks.flag("Pipeline: flip", flip) else view, facts)

    def batch(
        self,
        images: Iterable[Any],
        *,
        loader: Callable[[Any], Any] | None = None,
        out: Array | None = None,
        threads: int | None = None,
    ) -> Any:
        """Run images of any sizes, in parallel, into one array; a model after the ops then gets that array.

        An item may be a nested tuple or dict whose first leaf is the image: its other leaves come back beside the
        result, as arrays or lists. `loader` turns a first leaf into an image.
        """
        check_source("batch: images", images, self._reader.facts.layout)
        items, threads = list(each_item(images)), self._thread_count("batch", threads)
        if not items:
            raise ValueError("batch: images is empty; it needs at least one")
        if out is not None and (self._collate not in (None, "stack") or self._batcher.count < len(self._stages)):
            raise ValueError("batch: out needs a pipeline of ops whose results are stacked")
        if isinstance(out, np.ndarray) and any(shares_memory(leaf, out) for leaf in trees.leaves(tuple(items))):
            items = list(each_item(iter(items)))
        batch = self._batcher.make(items, loader, Workers(threads or get_num_threads()), out)
        return self._batcher.finish(batch, items, threads)

    def _thread_count(self, where: str, threads: int | None) -> int | None:
        return self._threads if threads is None else min(checks.count(f"{where}: threads", threads), MAX_THREADS)

    def stream(
        self,
        items: Iterable[Any],
        batch_size: int = 32,
        *,
        loader: Callable[[Any], Any] | None = None,
        prefetch: int = 2,
        drop_last: bool = False,
        threads: int | None = None,
    ) -> Stream:
        """An iterator over `batch` of each `batch_size` items, of which up to `prefetch` are prepared ahead.

        Order is kept, each batch has memory of its own, and an error arrives after the batches before it. It has a
        length if `items` has one. A model in the chain runs on the caller's thread. Each `for` over it begins
        again, unless `items` is an iterator.
        """
        check_source("stream: items", items, self._reader.facts.layout)
        if loader is not None and not callable(loader):
            raise TypeError(f"stream: loader must be a function such as PIL.Image.open, not {loader!r}")
        return (SizedStream if isinstance(items, Sized) else Stream)(
            self._batcher,
            items,
            checks.count("stream: batch_size", batch_size),
            loader,
            checks.count("stream: prefetch", prefetch),
            checks.flag("stream: drop_last", drop_last),
            self._thread_count("stream", threads),
        )

    def geometry(
        self, shape: Any, *, box: Box | None = None, flip: bool = False, padded_to: Sequence[int] | None = None
    ) -> Geometry:
        """How the ops before any model or patches move the pixels of an image, or of one with this shape.

        `padded_to` is the (height, width) of the batch that `collate="pad"` put the image in.
        """
        if isinstance(shape, tuple | list) or (isinstance(shape, np.ndarray) and shape.ndim == 1):
            form = Form(checks.each("geometry: shape", shape, checks.count), np.dtype(np.uint8), self._reader.facts)
        else:
            x, facts = self._reader.read(shape)
            form = Form(x.shape, x.dtype, facts)
        axes, ops = self._reader.image_axes(form), list[PlannedOp]()
        if box is not None:
            starts, stops = zip(*_ranges(box, axes, form.shape), strict=True)
            ops.append(Crop(np.subtract(stops, starts).tolist(), offset=starts, axes=axes))
        if checks.flag("Pipeline: flip", flip):
            ops.append(Flip(axes[-1]))
        for stage in self._stages[: self._batcher.count]:
            if not isinstance(stage, OpStage):
                raise ValueError(f"geometry: cannot tell how the stage {stage.label} moves pixels")
            ops += stage.ops
        return traced(ops, form, axes, padded_to, self._collate == "pad")

    def first_pass(self, image: Any) -> tuple[PlannedOp, Known]:
        """The ops that it begins with, as one, and the image as they get it."""
        if self._stages[0] is not self._reader:
            raise ValueError(f"Pipeline: it begins with {self._stages[0].label}, and not with ops")
        return self._reader.op, Known(*self._reader.read(image))

    def to_graph(self, spec: Spec | None = None) -> Graph:
        """A chain of ops and graphs as one graph, with the input "image" and the output "output"."""
        spec = spec or next(iter(self.inputs.values()))
        if spec is None:
            raise ValueError("Pipeline: give the input's spec, as in spec=pr.Spec(('h', 'w', 3), 'uint8')")
        graph = Graph()
        value = graph.input("image", spec)
        for position, stage in enumerate(self._stages):
            if isinstance(stage, OpStage):
                for op in stage.told_ops(value.spec):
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
