"""Building and rewriting a graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Facts, Form
from pyresize._base.spec import Spec
from pyresize._base.value import public
from pyresize._inputs import as_array
from pyresize.graph.backward import add_gradients
from pyresize.graph.nodes import Node, needed_by, passes_through
from pyresize.graph.schedule import Schedule
from pyresize.ops.base import Op, PlannedOp


def _check_name(where: str, name: object, taken: Mapping[str, Node]) -> None:
    if not isinstance(name, str) or not name:
        raise TypeError(f"{where}: name must be a non-empty str, not {name!r}")
    if name in taken:
        raise ValueError(f"{where}: the name {name!r} is taken")


@public
class Graph:
    """Ops joined by their values. Shapes are inferred, and errors raised, as each node is added."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._named: dict[str, Node] = {}  # inputs and constants
        self._outputs: dict[str, Node] = {}
        self._schedule: Schedule | None = None

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Every value, in the order added."""
        return tuple(self._nodes)

    @property
    def inputs(self) -> dict[str, Spec | None]:
        """The names and specs of the inputs."""
        return {name: node.spec for name, node in self._named.items() if node.is_input}

    @property
    def outputs(self) -> dict[str, Spec | None]:
        """The names and specs of the outputs."""
        return {name: node.spec for name, node in self._outputs.items()}

    @property
    def output_nodes(self) -> dict[str, Node]:
        """The values that are outputs, by name."""
        return dict(self._outputs)

    @property
    def constants(self) -> dict[str, Array]:
        """The constants by name, read-only."""
        return {node.label: node.constant for node in self._nodes if node.constant is not None}

    def _append(self, spec: Spec | None, **source: Any) -> Node:
        node = Node(len(self._nodes), spec, **source)
        self._nodes.append(node)
        if node.name:
            self._named[node.name] = node
        self._schedule = None
        return node

    def _check_own(self, where: str, node: object) -> None:
        if not isinstance(node, Node):
            raise TypeError(f"{where} takes what input, constant or add returned, not a {type(node).__name__}")
        if node.index >= len(self._nodes) or self._nodes[node.index] is not node:
            raise ValueError(f"{where}: {node.label} belongs to another graph")

    def input(self, name: str, spec: Spec | None) -> Node:
        """Add an input. With no spec, anything is let in."""
        _check_name("input", name, self._named)
        if spec is not None and not isinstance(spec, Spec):
            raise TypeError(f"input: spec must be a pyresize.Spec or None, not {spec!r}")
        return self._append(spec, name=name)

    def constant(self, name: str, value: Any) -> Node:
        """Add a copy of an array."""
        _check_name("constant", name, self._named)
        array = as_array(value, "constant: value").copy()
        array.flags.writeable = False
        return self._append(Spec.of(array), name=name, constant=array)

    def add(self, op: Op, *inputs: Node) -> Node:
        """Add the result of an op."""
        if not isinstance(op, Op):
            raise TypeError(f"add: op must be a pyresize op such as pr.Resize(...), not {op!r}")
        if not inputs or op.input_count not in (None, len(inputs)):
            raise TypeError(f"add: {op!r} takes {op.input_count or 'at least 1'} input, not {len(inputs)}")
        for node in inputs:
            self._check_own("add", node)
        specs: list[Any] = [node.spec for node in inputs]
        if isinstance(op, PlannedOp) and specs[0]:
            result = op.bind(Form.of(specs[0], Facts(inputs[0].layout))).result
            # Its gradient and its export see the op alone, so the op is told what is known here.
            op = op.for_layout(inputs[0].layout)
            return self._append(result.spec, op=op, inputs=inputs, layout=result.facts.layout)
        spec = op.infer(*specs) if op.infers_from_nothing or None not in specs else None
        return self._append(spec, op=op, inputs=inputs)

    def inline(self, graph: Graph, inputs: Sequence[Node], prefix: str = "") -> list[Node]:
        """Add another graph's nodes, on these values for its inputs, and return its outputs in order.

        `prefix` goes before the names of its constants.
        """
        copies = dict(zip([graph._named[name] for name in graph.inputs], inputs, strict=True))
        for node in needed_by(graph._outputs.values()):
            if node.op is not None:
                copies[node] = self.add(node.op, *[copies[source] for source in node.inputs])
            elif not node.is_input:
                copies[node] = self.constant(prefix + node.label, node.constant)
        return [copies[node] for node in graph._outputs.values()]

    def output(self, name: str, node: Node) -> None:
        """Make a value an output."""
        _check_name("output", name, self._outputs)
        self._check_own("output", node)
        self._outputs[name], self._schedule = node, None

    def run(self, inputs: Mapping[str, Any], *, threads: int | None = None) -> dict[str, Any]:
        """The outputs by name, each in memory of its own. An input that no output needs may be left out."""
        if self._schedule is None:
            self._schedule = Schedule({name: self._named[name] for name in self.inputs}, self._outputs)
        return self._schedule.run(inputs, threads)

    def _copy(self, outputs: Sequence[Node], simplify: bool) -> tuple[Graph, dict[Node, Node]]:
        """A graph with all the inputs, what these nodes need, and no outputs; and each node's counterpart."""
        graph = Graph()
        copies: dict[Node, Node] = {}
        for node in needed_by([*outputs, *[self._named[name] for name in self.inputs]]):
            inputs = [copies[source] for source in node.inputs]
            if simplify and passes_through(node):
                copies[node] = inputs[0]
            else:
                source = {"name": node.name, "op": node.op, "inputs": inputs, "constant": node.constant}
                copies[node] = graph._append(node.spec, layout=node.layout, **source)
        return graph, copies

    def simplify(self) -> Graph:
        """A graph with the same results, without identities and without nodes that no output needs."""
        graph, copies = self._copy(list(self._outputs.values()), simplify=True)
        for name, node in self._outputs.items():
            graph.output(name, copies[node])
        return graph

    def grad(self, of: str | Sequence[str], wrt: str | Sequence[str] | None = None) -> Graph:
        """A graph that gives the gradient of an output, or of the sum of several, under each name in `wrt`.

        `wrt` names inputs or constants, and is all inputs by default. An output "y" that is not a scalar adds the
        input "d_y", for its own gradient.
        """
        wrt = list(self.inputs) if wrt is None else wrt
        of, wrt = ([names] if isinstance(names, str) else names for names in (of, wrt))
        outputs = checks.each("grad: of", of, lambda where, name: checks.choice(where, name, self._outputs))
        sources = checks.each("grad: wrt", wrt, lambda where, name: checks.choice(where, name, self._named))
        needed = [self._outputs[name] for name in outputs] + [self._named[name] for name in sources]
        graph, copies = self._copy(needed, simplify=False)
        seeds = []
        for name in dict.fromkeys(outputs):
            node, seed_name = copies[self._outputs[name]], f"d_{name}"
            while seed_name in graph._named:
                seed_name = f"d_{seed_name}"
            spec = node.spec and Spec(node.spec.shape, node.spec.dtype if node.spec.dtype.kind == "f" else "f4")
            if spec and spec.shape == ():
                seeds.append((node, graph.constant(seed_name, np.ones((), spec.dtype))))
            else:
                seeds.append((node, graph.input(seed_name, spec)))
        for name, node in add_gradients(
            graph.add, seeds, {name: copies[self._named[name]] for name in sources}
        ).items():
            graph.output(name, node)
        return graph.simplify()

    def __getstate__(self) -> dict[str, Any]:
        """The calls that build the graph again."""
        return {
            "nodes": [
                ("input", node.name, node.spec)
                if node.is_input
                else ("add", node.op, *[source.index for source in node.inputs])
                if node.op
                else ("constant", node.name, node.constant)
                for node in self._nodes
            ],
            "outputs": {name: node.index for name, node in self._outputs.items()},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Graph.__init__(self)
        for method, first, *rest in state["nodes"]:
            getattr(self, method)(first, *([self._nodes[index] for index in rest] if method == "add" else rest))
        for name, index in state["outputs"].items():
            self.output(name, self._nodes[index])

    def __repr__(self) -> str:
        outputs = [f"output {name} = {node.label}" for name, node in self._outputs.items()]
        return "\n  ".join(["Graph", *map(repr, self._nodes), *outputs])
