"""A graph made ready to run: which steps, in which order, and when each value is dropped."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.spec import Spec, mismatch
from pyresize._inputs import as_array
from pyresize.graph.nodes import Node, needed_by, passes_through


class Schedule:
    def __init__(self, inputs: Mapping[str, Node], outputs: Mapping[str, Node]) -> None:
        nodes = needed_by(outputs.values())
        # No op writes to its input, so an identity can always share its input's slot.
        slot_of: dict[Node, int] = {}
        for position, node in enumerate(nodes):
            slot_of[node] = slot_of[node.inputs[0]] if passes_through(node) else position
        owners = [node for position, node in enumerate(nodes) if slot_of[node] == position]
        self._names = set(inputs)
        self._slots: list[Any] = [node.constant for node in nodes]
        self._inputs = [(node.label, node.spec, slot_of[node]) for node in owners if node.is_input]
        self._checked: object = None

        # An output gets a copy of what the caller, the graph or another output also holds.
        held = {slot_of[node] for node in owners if node.op is None}
        self._outputs = []
        for name, node in outputs.items():
            self._outputs.append((name, slot_of[node], slot_of[node] in held))
            held.add(slot_of[node])

        needed_later = {slot for _, slot, _ in self._outputs}
        self._steps: list[tuple[Any, list[int], int, set[int]]] = []
        for node in reversed(owners):
            if node.op is not None:
                sources = [slot_of[source] for source in node.inputs]
                self._steps.append((node.op, sources, slot_of[node], set(sources) - needed_later))
                needed_later.update(sources)
        self._steps.reverse()

    def _check_names(self, given: Mapping[str, Any]) -> None:
        if not isinstance(given, Mapping):
            raise TypeError(
                f"run: inputs must be a dict from {sorted(self._names)} to arrays, not a {type(given).__name__}"
            )
        for name in given:
            checks.choice("run: the name of an input", name, self._names)
        if missing := [name for name, _, _ in self._inputs if name not in given]:
            raise ValueError(f"run: the inputs {missing} are missing")

    def _check_specs(self, slots: list[Any]) -> None:
        sizes: dict[str, int] = {}
        for name, spec, slot in self._inputs:
            if spec is None:
                continue
            shape = slots[slot].shape
            for dim, size in zip(spec.shape, shape, strict=False):
                if isinstance(dim, str):
                    sizes.setdefault(dim, size)
            if problem := mismatch(Spec.of(slots[slot]), spec.evaluate(sizes)):
                raise ValueError(f"run: input {name!r} must be {spec}, but {problem}")

    def run(self, given: Mapping[str, Any], threads: int | None) -> dict[str, Any]:
        if type(given) is not dict or given.keys() != self._names:
            self._check_names(given)
        slots = self._slots.copy()
        outline = []
        for name, spec, slot in self._inputs:
            x = slots[slot] = given[name]
            if spec is not None:
                if type(x) is not np.ndarray:
                    x = slots[slot] = as_array(x, f"run: input {name!r}")
                outline.append((x.shape, x.dtype))
        if outline != self._checked:
            self._check_specs(slots)
            self._checked = outline
        for op, sources, slot, finished in self._steps:
            if len(sources) == 1:
                slots[slot] = op(slots[sources[0]], threads=threads)
            else:
                slots[slot] = op(*[slots[source] for source in sources], threads=threads)
            for source in finished:
                slots[source] = None
        results = {}
        for name, slot, shared in self._outputs:
            results[name] = copy.deepcopy(slots[slot]) if shared else slots[slot]
        return results
