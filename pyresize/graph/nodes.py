"""The values of a graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from pyresize._base.spec import Spec
from pyresize.ops.base import Op


class Node:
    """An input, a constant, or the result of an op. `spec` is None where not even the rank is known."""

    __slots__ = ("constant", "index", "inputs", "layout", "name", "op", "spec")

    def __init__(
        self,
        index: int,
        spec: Spec | None,
        *,
        name: str | None = None,
        op: Op | None = None,
        inputs: Sequence[Node] = (),
        constant: Any = None,
        layout: str | None = None,
    ) -> None:
        self.index, self.spec, self.name, self.layout = index, spec, name, layout
        self.op, self.inputs, self.constant = op, tuple(inputs), constant

    @property
    def is_input(self) -> bool:
        """Whether the caller gives this value."""
        return self.op is None and self.constant is None

    @property
    def label(self) -> str:
        """Its name, or its number, as a printed graph shows it."""
        return self.name or f"%{self.index}"

    def __repr__(self) -> str:
        source = "input" if self.is_input else "constant"
        if self.op is not None:
            source = f"{self.op!r}({', '.join(node.label for node in self.inputs)})"
        return f"{self.label}: {self.spec or 'unknown'} = {source}"


def needed_by(outputs: Iterable[Node]) -> list[Node]:
    """The nodes that these depend on, and themselves, in the order of their graph."""
    found: set[Node] = set()
    waiting = list(outputs)
    while waiting:
        node = waiting.pop()
        if node not in found:
            found.add(node)
            waiting += node.inputs
    return sorted(found, key=lambda node: node.index)


def passes_through(node: Node) -> bool:
    """Whether the node's value is that of its one input."""
    if node.op is None or len(node.inputs) != 1:
        return False
    spec = node.inputs[0].spec
    if node.op.passes_gradient and node.op.input_count == 1:
        return True
    return spec is not None and node.op.is_identity(spec)
