"""The Pipeline class."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.spec import Spec
from pyresize._base.value import Value, public
from pyresize._core.threads import MAX_THREADS, get_num_threads
from pyresize._inputs import as_array, as_image, is_pil_image
from pyresize.graph import Graph
from pyresize.ops.base import Op, Shape, store
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Crop, Padding
from pyresize.ops.resize import Resize
from pyresize.pipeline import chain, trees
from pyresize.pipeline.batch import COLLATES, Batcher
from pyresize.pipeline.geometry import Geometry, Line, trace
from pyresize.pipeline.stages import GraphStage, OpStage, Ports, Stage, make_stages
from pyresize.pipeline.stream import SizedStream, Stream
from pyresize.pipeline.workers import Workers

Box = Sequence[Sequence[int]]


def _specs(ports: Ports | None, default_name: str) -> dict[str, Spec | None]:
    known = {default_name: None} if ports is None else ports
    return {name: spec if isinstance(spec, Spec) else None for name, spec in known.items()}


def _window(box: Box | None, flip: Any, axes: Sequence[int], shape: Shape) -> list[slice]:
    """For every axis, the slice that cuts out the box and mirrors it."""
    index = [slice(0, size, 1) for size in shape]
    if box is not None:
        ranges = checks.each("Pipeline: box", box, lambda where, pair: checks.each(where, pair, checks.whole))
        for axis, pair in zip(axes, checks.per_axis("Pipeline: box", ranges, axes), strict=True):
            if len(pair) != 2 or not 0 <= pair[0] < pair[1] <= shape[axis]:
                raise ValueError(f"Pipeline: box has {pair}, but needs 0 <= start < stop <= {shape[axis]}")
            index[axis] = slice(pair[0], pair[1], 1)
    if checks.flag("Pipeline: flip", flip):
        kept = index[axes[-1]]
        index[axes[-1]] = slice(kept.stop - 1, kept.start - 1 if kept.start else None, -1)
    return index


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

    _name = "Pipeline"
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
        stages, start, threads = self._stages, 0, self._threads if threads is None else threads
        if self._spec is not None:
            chain.check(Spec.of(as_array(trees.leaves(value)[0])), self._spec, "image", stages, 0)
        if box is not None or flip is not False:
            value, start = self._cut(value, box, flip, threads)
        if out is None or (isinstance(stages[-1], OpStage) and start < len(stages)):
            return chain.run(stages, start, len(stages), value, threads, out)
        result = chain.run(stages, start, len(stages), value, threads)
        return store(self, as_array(result, "Pipeline: the result for out"), out)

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

    def _image_axes(self, shape: Shape) -> Sequence[int]:
        for part in self._parts:
            if isinstance(part, Resize | Crop):
                axes = part.resized_axes(shape) if isinstance(part, Resize) else part.cropped_axes(shape)
                return sorted(axes, key=lambda axis: "DHW".find(part.layout[axis]) if part.layout else axis)
            if not isinstance(part, Op) or getattr(part, "to", None):
                break
        return layouts.implied_axes("Pipeline", 2, shape)

    def _cut(self, image: Any, box: Box | None, flip: bool, threads: int | None) -> tuple[Any, int]:
        """The image's window, and the stage that it goes to."""
        first, start = self._stages[0], 0
        if isinstance(first, OpStage) and first.ops[0]._reads_images:
            image, start = chain.run(self._stages, 0, 1, image, threads), 1
        x, alpha = as_image(image, "Pipeline: with box or flip, the input")
        x = x[tuple(_window(box, flip, self._image_axes(x.shape), x.shape))]
        return sys.modules["PIL.Image"].fromarray(x) if alpha else x, start  # only an image can say that it has alpha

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
        if not isinstance(images, Iterable) or isinstance(images, str) or is_pil_image(images):
            raise TypeError(f"batch: images must be a list or another iterable, not a {type(images).__name__}")
        items, threads = list(images), self._thread_count("batch", threads)
        if not items:
            raise ValueError("batch: images is empty; it needs at least one")
        if out is not None and (self._collate or "stack", self._batcher.count) != (
            "stack",
            len(self._stages),
        ):
            raise ValueError("batch: out needs a pipeline of ops whose results are stacked")
        if out is not None and any(isinstance(x, np.ndarray) and np.may_share_memory(x, out) for x in items):
            items = [np.array(x) for x in items]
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
        length if `items` has one. A model in the chain runs on the caller's thread.
        """
        if not (isinstance(items, Iterable) or hasattr(items, "__getitem__")) or isinstance(items, str):
            raise TypeError(f"stream: items must be a list or another iterable, not {items!r}")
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

    def geometry(self, shape: Sequence[int], *, box: Box | None = None, flip: bool = False) -> Geometry:
        """How the ops before any model or patches move the pixels of an image with this shape."""
        shape = checks.each("geometry: shape", shape, checks.count)
        ops: list[Op] = []
        for stage in self._stages[: self._batcher.count]:
            if not isinstance(stage, OpStage):
                raise ValueError(f"geometry: cannot tell how the stage {stage.label} moves pixels")
            ops += stage.ops
        ops = list(
            itertools.takewhile(lambda op: isinstance(op, Resize | Padding | Normalize) or op._reads_images, ops)
        )
        if ops and ops[0]._reads_images:
            shape = ops.pop(0)._result(shape, np.dtype(np.uint8))[0]
        axes = self._image_axes(shape)
        if len(axes) != 2:
            raise ValueError(f"geometry: the pipeline changes {len(axes)} axes of shape {shape}, and this needs 2")
        lines, window = [Line(axis, shape[axis]) for axis in axes], _window(box, flip, axes, shape)
        sizes = tuple([len(range(size)[kept]) for size, kept in zip(shape, window, strict=True)])
        for line in lines:
            kept = window[line.axis]
            line.follow(kept.step, -kept.start if kept.step > 0 else kept.start + 1, sizes[line.axis])
        trace(lines, ops, sizes)
        return Geometry(*lines)

    def to_graph(self, spec: Spec | None = None) -> Graph:
        """A chain of ops and graphs as one graph, with the input "image" and the output "output"."""
        spec = spec or next(iter(self.inputs.values()))
        if spec is None:
            raise ValueError("Pipeline: give the input's spec, as in spec=pr.Spec(('h', 'w', 3), 'uint8')")
        graph = Graph()
        value = graph.input("image", spec)
        for position, stage in enumerate(self._stages):
            if isinstance(stage, OpStage):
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
