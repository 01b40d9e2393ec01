"""The walk from outputs back to inputs that adds a gradient's nodes to a graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pyresize._base.spec import Spec
from pyresize.graph.nodes import Node, needed_by
from pyresize.ops.identity import Add
from pyresize.ops.late import Describe, Late, LateGradient, Zeros

if TYPE_CHECKING:
    from pyresize.graph.graph import Graph


def _differentiable_inputs(node: Node) -> Sequence[Node]:
    if node.op is None or not node.op.has_gradient:
        return ()
    return node.inputs[:1] if isinstance(node.op, Late) else node.inputs


def _pull_back(graph: Graph, node: Node, source: Node, dy: Node) -> Node:
    op, spec = node.op, source.spec
    assert op is not None
    if isinstance(op, Add) or op._name == "identity":
        return dy
    if spec and not isinstance(op, Late):
        gradient = op.grad(spec)  # raises now if there is none
        if all(isinstance(size, int) for size in spec.shape):
            return graph.add(gradient, dy)
    result = spec and dy.spec and Spec(spec.shape, dy.spec.dtype)
    return graph.add(LateGradient(op, result), dy, graph.add(Describe(), source), *node.inputs[1:])


def add_gradients(graph: Graph, seeds: Sequence[tuple[Node, Node]], wrt: Mapping[str, Node]) -> None:
    """`seeds` pairs each output with its gradient. The gradients of `wrt` become outputs under its names."""
    nodes = needed_by([output for output, _ in seeds])
    varying = set(wrt.values())
    for node in nodes:
        if varying.intersection(_differentiable_inputs(node)):
            varying.add(node)
    terms: dict[Node, list[Node]] = {node: [] for node in (*nodes, *wrt.values())}
    for output, dy in seeds:
        terms[output].append(dy)

    def total(node: Node) -> Node:
        if not terms[node]:
            return graph.add(Zeros(), node)
        return graph.add(Add(), *terms[node]) if len(terms[node]) > 1 else terms[node][0]

    for node in reversed(nodes):
        sources = [source for source in _differentiable_inputs(node) if source in varying]
        if sources and terms[node]:
            dy = total(node)
            for source in sources:
                terms[source].append(_pull_back(graph, node, source, dy))
    for name, node in wrt.items():
        graph.output(name, total(node))
