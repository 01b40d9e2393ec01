"""The kinds of stage, behind one interface."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec
from pyresize._core import native
from pyresize._inputs import as_array, as_image, is_pil_image
from pyresize.graph import Graph
from pyresize.ops.base import Op, Shape
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Padding
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize
from pyresize.pipeline import fusion, trees

# The tensors that a stage takes or gives, by name. Of each, the spec, only the dtype, or nothing may be known.
Ports = dict[str, Spec | DType | None]


class Stage:
    label: str
    inputs: Ports | None = None  # None: not even their number is known
    per_image: bool | None = None  # whether it runs before images are put into a batch; None: as its neighbours

    def outputs(self, given: Ports | None) -> Ports | None:
        return None

    def run(self, value: Any, threads: int | None) -> Any:
        """A stage with `inputs` gets a dict with those names, unless it is made of ops."""
        raise NotImplementedError

    def weights(self) -> Mapping[str, Array]:
        return {}


class OpStage(Stage):
    """One op, or several that are fused."""

    per_image = True

    def __init__(self, ops: Sequence[Op]) -> None:
        self.ops = tuple(ops)
        self.inputs = {"image": None} if ops[0].input_count == 1 else None
        self.writes_in_place = isinstance(ops[0], Resize | Padding | Normalize | Patches)

    @property
    def label(self) -> str:  # type: ignore[override]
        names = [repr(op) for op in self.ops]
        return names[0] if len(names) == 1 else f"fused[{', '.join(names)}]"

    def outputs(self, given: Ports | None) -> Ports:
        [known] = given.values() if given and len(given) == 1 else [None]
        for op in self.ops:
            known = op.infer(known) if isinstance(known, Spec) else op._partial_result(known)
        return {"output": known}

    def program(self, value: Any) -> tuple[Array, fusion.Program]:
        """Where `writes_in_place`: the input as an array, and the plan for it."""
        x, alpha = (value, False) if type(value) is np.ndarray else as_image(value)
        return x, program_for(self, x.shape, x.dtype, alpha)

    def run(self, value: Any, threads: int | None, out: Array | None = None) -> Any:
        last = self.ops[-1]
        if self.inputs is None:
            return last(*trees.leaves(value), threads=threads)
        if len(self.ops) == 1:
            return last(value, threads=threads) if out is None else last(value, out=out, threads=threads)
        x, (shape, dtype, write) = self.program(value)
        if out is None:
            out = native.allocate_result(last, shape, dtype)
        else:
            native.check_out(last, out, shape, dtype)
            x = x.copy() if np.may_share_memory(x, out) else x
        write(x, out, threads)
        return out


@functools.lru_cache(256)
def program_for(stage: OpStage, shape: Shape, dtype: DType, alpha: bool) -> fusion.Program:
    first, *others = stage.ops
    return fusion.plan([first._with_alpha if alpha and isinstance(first, Resize) else first, *others], shape, dtype)


def _single_or_named(results: dict[str, Any]) -> Any:
    return next(iter(results.values())) if len(results) == 1 else results


class GraphStage(Stage):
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
        return _single_or_named(dict(zip(self._outputs, self.session.run(None, value), strict=True)))

    def weights(self) -> Mapping[str, Array]:
        import onnx

        path, content = self.session._model_path, self.session._model_bytes
        model = onnx.load(path) if path else onnx.load_from_string(content)
        return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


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

    def run(self, value: Any, threads: int | None) -> Any:
        torch = sys.modules["torch"]

        def tensor(leaf: Any) -> Any:
            if isinstance(leaf, np.ndarray) or is_pil_image(leaf):
                return torch.from_numpy(np.require(as_array(leaf), requirements=["C", "W"]))
            return leaf

        before = torch.get_num_threads()
        torch.set_num_threads(threads or before)
        try:
            with torch.no_grad():
                results = super().run(trees.map_leaves(tensor, value), None)
        finally:
            torch.set_num_threads(before)
        return trees.map_leaves(lambda leaf: leaf.numpy(force=True) if torch.is_tensor(leaf) else leaf, results)

    def weights(self) -> Mapping[str, Array]:
        return {name: tensor.numpy(force=True) for name, tensor in self.module.state_dict().items()}


def _is_instance(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def make_stages(parts: Sequence[Any]) -> list[Stage]:
    """`parts` holds no pipelines. Neighbouring ops are fused where they can be."""
    stages: list[Stage] = []
    for position, part in enumerate(parts):
        last = stages[-1] if stages else None
        if isinstance(part, Op) and isinstance(last, OpStage) and fusion.can_follow(last.ops[-1], part):
            stages[-1] = OpStage([*last.ops, part])
        elif isinstance(part, Op):
            stages.append(OpStage([part]))
        elif isinstance(part, Graph):
            stages.append(GraphStage(part))
        elif _is_instance(part, "onnxruntime", "InferenceSession"):
            stages.append(SessionStage(part))
        elif _is_instance(part, "torch.nn", "Module"):
            stages.append(ModuleStage(part))
        elif callable(part) and not isinstance(part, type):
            stages.append(CallableStage(part))
        else:
            raise TypeError(
                f"Pipeline: stage {position} is {part!r}, but must be an op, a graph, a pipeline, "
                "an ONNX Runtime session or a function"
            )
    return stages
