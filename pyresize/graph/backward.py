"""The walk from outputs back to inputs that adds a gradient's nodes to a graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from pyresize._base.spec import Spec
from pyresize.graph.nodes import Node, needed_by
from pyresize.ops.identity import Add
from pyresize.ops.late import Describe, LateGradient, Zeros

AddNode = Callable[..., Node]  # a graph's `add`


def _differentiable_inputs(node: Node) -> Sequence[Node]:
    return node.inputs[: node.op.gradient_inputs] if node.op else ()


def _pull_back(add: AddNode, node: Node, source: Node, dy: Node) -> Node:
    op, spec = node.op, source.spec
    assert op is not None
    if op.passes_gradient:
        return dy
    if spec and op.gradient_inputs != 1:  # else its further inputs say what it does
        gradient = op.grad(spec)  # raises now if there is none
        if all(isinstance(size, int) for size in spec.shape):
            return add(gradient, dy)
    result = spec and dy.spec and Spec(spec.shape, dy.spec.dtype)
    return add(LateGradient(op, result), dy, add(Describe(), source), *node.inputs[1:])


def add_gradients(add: AddNode, seeds: Sequence[tuple[Node, Node]], wrt: Mapping[str, Node]) -> dict[str, Node]:
    """`seeds` pairs each output with its gradient. Returns the gradients of `wrt`, under its names."""
    nodes = needed_by([output for output, _ in seeds])
    varying = set(wrt.values())
    for node in nodes:
        if node.op and node.op.lacks_gradients and varying.intersection(node.inputs[node.op.gradient_inputs :]):
            raise NotImplementedError(f"{node.op!r} has a gradient only for its first input")
        if varying.intersection(_differentiable_inputs(node)):
            varying.add(node)
    terms: dict[Node, list[Node]] = {node: [] for node in (*nodes, *wrt.values())}
    for output, dy in seeds:
        terms[output].append(dy)

    def total(node: Node) -> Node:
        if not terms[node]:
            return add(Zeros(), node)
        return add(Add(), *terms[node]) if len(terms[node]) > 1 else terms[node][0]

    for node in reversed(nodes):
        sources = [source for source in _differentiable_inputs(node) if source in varying]
        if sources and terms[node]:
            dy = total(node)
            for source in sources:
                terms[source].append(_pull_back(add, node, source, dy))
    return {name: total(node) for name, node in wrt.items()}
