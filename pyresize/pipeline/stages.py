"""The kinds of stage, behind one interface."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array, DType
from pyresize._base.dice import Dice
from pyresize._base.forms import Facts, Form
from pyresize._base.spec import Spec
from pyresize._inputs import Colours, Pixels, as_array, is_pil_image, read
from pyresize.graph import Graph
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, lowered
from pyresize.ops.chain import Binder, Chain
from pyresize.ops.random import RandomOp, drawn
from pyresize.pipeline import trees
from pyresize.pipeline.trail import Leg, Trail

if TYPE_CHECKING:
    from onnx import ModelProto

# The tensors that a stage takes or gives, by name. Of each, the spec, only the dtype, or nothing may be known.
Ports = dict[str, Spec | DType | None]


class Stage:
    label: str
    parts: Sequence[Any]  # what the user listed
    inputs: Ports | None = None  # None: not even their number is known
    per_image: bool | None = None  # whether it runs before images are put into a batch; None: as its neighbours
    takes_facts = False  # its input may be `Known`
    reads_files = False  # as the first stage, it takes a path for its image
    is_random = False
    keeps_places = False  # it changes no pixel's place

    def drawn(self, dice: Dice) -> Stage:
        """For one that is random, and not made of ops: itself with one image's draws."""
        raise NotImplementedError

    def outputs(self, given: Ports | None) -> Ports | None:
        return None

    def run(self, value: Any, threads: int | None) -> Any:
        """A stage with `inputs` gets a dict with those names, unless it is made of ops."""
        raise NotImplementedError

    def needs_batch_axis(self, rank: int, layout: str | None) -> bool:
        """Whether it is a model that cannot take one image like this as it is."""
        first = next(iter((self.inputs or {}).values()), None)
        return isinstance(first, Spec) and len(first.shape) == rank + 1

    def weights(self) -> Mapping[str, Array]:
        return {}


class Pending:
    """An image's last pass, which may wait for its place in a batch. Unless it has a `bound`, its plan is kept."""

    def __init__(self, op: PlannedOp, pixels: Pixels, facts: Facts, bound: Bound | None = None) -> None:
        self.op, self.pixels, self.facts, self.bound = op, pixels, facts, bound

    @property
    def form(self) -> Form:
        return (self.bound or self.op.bind(Form(self.pixels.shape, self.pixels.dtype, self.facts))).result

    def run(self, out: Array | None, threads: int | None) -> Any:
        if self.bound:
            return self.op.run_once(self.bound, self.pixels, out, threads)
        return self.op.apply(self.pixels, self.facts, out, threads)


class OpStage(Stage):
    """Ops that are fused. `colours` is what they, and those of later stages, need of a PIL image."""

    per_image = takes_facts = reads_files = True

    def __init__(self, ops: Sequence[PlannedOp | RandomOp], colours: Colours) -> None:
        self.parts = self.ops = tuple(ops)
        self.colours, self.inputs = colours, {"image": None}
        plain = [op for op in ops if isinstance(op, PlannedOp)]
        self.is_random = len(plain) < len(ops)
        self.op = None if self.is_random else plain[0] if len(plain) == 1 else Chain(plain)
        self._binder, self._last = Binder(ops), ops[-1].typical if isinstance(ops[-1], RandomOp) else ops[-1]
        self.label = repr(ops[0]) if len(ops) == 1 else f"fused[{', '.join(map(repr, ops))}]"
        # The first to state a layout states it for those before it too.
        stating = next((op for op in ops if op.layout or op.rearranges), ops[0])
        self.facts = Facts(stating.layout, is_image=True)

    def outputs(self, given: Ports | None) -> Ports:
        [known] = given.values() if given and len(given) == 1 else [None]
        form = Form.of(known, self.facts) if isinstance(known, Spec) else known
        for op in self.ops:
            form = op.infer_form(form) if isinstance(form, Form) else op.infer_unknown(form)
        return {"output": form.spec if isinstance(form, Form) else form}

    def read(self, value: object) -> tuple[Pixels, Facts]:
        if type(value) is np.ndarray:
            return value, self.facts
        pixels, facts = read(value, "Pipeline: the image", self.colours)
        return pixels, facts if facts.layout else Facts(self.facts.layout, False, facts.origin, True)

    def image_axes(self, form: Form) -> Sequence[int]:
        """Those of the input's height and width, as the ops see it."""
        if layout := layouts.known_layout("Pipeline", None, form):
            return sorted(layouts.spatial_axes(layout), key=lambda axis: layouts.SPATIAL.find(layout[axis]))
        for op in self.ops:
            if (axes := op.image_axes(form)) or op.rearranges:
                break
        return sorted(axes or layouts.chosen_axes("Pipeline", None, None, 2, form)[0])

    def begin(self, value: object, trail: Trail | None) -> Pending:
        pixels, facts = self.read(value)
        if self.op and not (trail and (trail.is_followed or trail.drafted)):
            return Pending(self.op, pixels, facts)
        assert trail
        form, steps, trail.drafted = Form(pixels.shape, pixels.dtype, facts), trail.drafted, None
        if steps is None and not trail.is_followed:
            return Pending(self._last, pixels, facts, self._binder.bind(form, trail.dice))
        if steps is None:
            steps = drawn(self.ops, form, trail.dice)
            trail.legs.append(Leg(steps, self.image_axes(form)))
        return Pending(steps[-1].op, pixels, facts, lowered([step.bound for step in steps]))


class LoneOpStage(Stage):
    """An op that takes several arrays, or runs in its own way."""

    per_image = True

    def __init__(self, op: Op) -> None:
        self.op, self.label = op, repr(op)

    def run(self, value: Any, threads: int | None) -> Any:
        return self.op(*trees.leaves(value), threads=threads)


def _in_native_order(x: Array) -> Array:
    return x.astype(x.dtype.newbyteorder("="), copy=False)


def _single_or_named(results: dict[str, Any]) -> Any:
    return next(iter(results.values())) if len(results) == 1 else results


class GraphStage(Stage):
    takes_facts = reads_files = True

    def __init__(self, graph: Graph) -> None:
        self.graph, self.inputs = graph, dict(graph.inputs)
        self.label = f"Graph({', '.join(graph.inputs)} -> {', '.join(graph.outputs)})"
        self.per_image = all(spec and len(spec.shape) <= 3 for spec in graph.inputs.values())

    def outputs(self, given: Ports | None) -> Ports:
        return dict(self.graph.outputs)

    def run(self, value: Any, threads: int | None) -> Any:
        return _single_or_named(self.graph.run(value, threads=threads))

    def weights(self) -> Mapping[str, Array]:
        return self.graph.constants


def is_session(part: object) -> bool:
    return "onnxruntime" in sys.modules and isinstance(part, sys.modules["onnxruntime"].InferenceSession)


def model_of(session: Any) -> ModelProto:
    import onnx

    return onnx.load(session._model_path) if session._model_path else onnx.load_from_string(session._model_bytes)


class SessionStage(Stage):
    """An ONNX Runtime session, whose thread count was fixed when it was made."""

    per_image = False

    def __init__(self, session: Any) -> None:
        self.session = session
        self.inputs, self._outputs = self._ports(session.get_inputs()), self._ports(session.get_outputs())
        self.label = f"InferenceSession({', '.join(self.inputs)} -> {', '.join(self._outputs)})"

    @staticmethod
    def _ports(arguments: Sequence[Any]) -> Ports:
        ports: Ports = {}
        for argument in arguments:
            name = argument.type.removeprefix("tensor(").removesuffix(")").replace("double", "float64")
            name = "float32" if name == "float" else name
            dtype = np.dtype(name) if name in np.sctypeDict else None
            # The runtime lists no dimensions for a scalar and for an unknown rank alike.
            ports[argument.name] = Spec(argument.shape, dtype) if dtype and argument.shape else dtype
        return ports

    def outputs(self, given: Ports | None) -> Ports:
        return self._outputs

    def run(self, value: Any, threads: int | None) -> Any:
        feeds = trees.map_leaves(lambda x: _in_native_order(x) if isinstance(x, np.ndarray) else x, value)
        return _single_or_named(dict(zip(self._outputs, self.session.run(None, feeds), strict=True)))

    def weights(self) -> Mapping[str, Array]:
        from onnx.numpy_helper import to_array

        return {tensor.name: to_array(tensor) for tensor in model_of(self.session).graph.initializer}


class CallableStage(Stage):
    """A tuple or a dict is spread over the parameters if they take that, and is one argument otherwise."""

    def __init__(self, function: Callable[..., Any], described: Callable[..., Any] | None = None) -> None:
        self.function = function
        self.label = getattr(function, "__name__", type(function).__name__)
        try:
            self._signature: inspect.Signature | None = inspect.signature(described or function)
        except ValueError:  # some built-in functions have none
            self._signature = None

    def _takes(self, *arguments: Any, **named: Any) -> bool:
        try:
            return self._signature is not None and self._signature.bind(*arguments, **named) is not None
        except TypeError:
            return False

    def run(self, value: Any, threads: int | None) -> Any:
        named = {}
        if threads and self._signature and "threads" in self._signature.parameters:
            named["threads"] = threads
        if isinstance(value, tuple) and self._takes(*value, **named):
            return self.function(*value, **named)
        if isinstance(value, Mapping) and self._takes(**value, **named):
            return self.function(**value, **named)
        return self.function(value, **named)


class ModuleStage(CallableStage):
    """A torch module, which gets tensors and runs without autograd. Its results come back as arrays."""

    per_image = False

    def __init__(self, module: Any) -> None:
        super().__init__(module, module.forward)
        self.module = module

    def needs_batch_axis(self, rank: int, layout: str | None) -> bool:
        return layout is not None and "N" not in layout

    def run(self, value: Any, threads: int | None) -> Any:
        torch = sys.modules["torch"]

        def tensor(leaf: Any) -> Any:
            if isinstance(leaf, np.ndarray) or is_pil_image(leaf):
                array = _in_native_order(as_array(leaf, colours=Colours.VALUES))
                return torch.from_numpy(np.require(array, requirements=["C", "W"]))
            return leaf

        def arrays(leaf: Any) -> Any:
            if isinstance(leaf, list):
                return [trees.map_leaves(arrays, entry) for entry in leaf]
            return as_array(leaf.detach().cpu().resolve_conj().resolve_neg()) if torch.is_tensor(leaf) else leaf

        before = torch.get_num_threads()
        torch.set_num_threads(threads or before)
        try:
            with torch.no_grad():
                results = super().run(trees.map_leaves(tensor, value), None)
        finally:
            torch.set_num_threads(before)
        return trees.map_leaves(arrays, results)

    def weights(self) -> Mapping[str, Array]:
        return {name: as_array(tensor.cpu()) for name, tensor in self.module.state_dict().items()}
