"""A graph made ready to run: which steps, in which order, and when each value is dropped."""

from __future__ import annotations

import collections
import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyresize._base import checks
from pyresize._base.spec import Spec, mismatch
from pyresize._inputs import Colours, Known, bare, is_pil_image, read
from pyresize.graph.nodes import Node, needed_by, passes_through
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.chain import Chain


class Input(NamedTuple):
    name: str
    spec: Spec | None
    slot: int
    colours: Colours  # the most that any op after it needs


class Step(NamedTuple):
    op: Op
    sources: list[int]
    slot: int
    finished: set[int]  # the slots that no later step reads
    is_read: bool = True  # by a later step, which needs the facts of the result


def _colours_needed(nodes: Sequence[Node]) -> dict[Node, Colours]:
    """A spec with an axis for channels asks for a palette's colours too."""
    needed = {node: Colours(bool(node.is_input and node.spec and len(node.spec.shape) == 3)) for node in nodes}
    for node in reversed(nodes):
        if node.op:
            needed |= {source: max(needed[source], needed[node], node.op.colours) for source in node.inputs}
    return needed


def _fused(steps: Sequence[Step], outputs: set[int]) -> list[Step]:
    """An op joins the one before it, if nothing else reads what lies between them."""
    readers = collections.Counter([*outputs, *[source for step in steps for source in step.sources]])
    by_slot: dict[int, Step] = {}
    for step in steps:
        earlier = by_slot.get(step.sources[0]) if readers[step.sources[0]] == 1 else None
        if earlier and isinstance(step.op, PlannedOp) and isinstance(earlier.op, PlannedOp):
            step = step._replace(op=Chain([earlier.op, step.op]), sources=by_slot.pop(earlier.slot).sources)
        by_slot[step.slot] = step
    return list(by_slot.values())


class Schedule:
    def __init__(self, inputs: Mapping[str, Node], outputs: Mapping[str, Node]) -> None:
        nodes = needed_by(outputs.values())
        # No op writes to its input, so an identity can always share its input's slot.
        slot_of: dict[Node, int] = {}
        for position, node in enumerate(nodes):
            slot_of[node] = slot_of[node.inputs[0]] if passes_through(node) else position
        owners = [node for position, node in enumerate(nodes) if slot_of[node] == position]
        colours = _colours_needed(nodes)
        self._names = set(inputs)
        self._slots: list[Any] = [node.constant for node in nodes]
        self._inputs = [Input(node.label, node.spec, slot_of[node], colours[node]) for node in owners if node.is_input]
        self._checked: object = None

        # An output gets a copy of what the caller, the graph or another output also holds.
        shared = {slot_of[node] for node in owners if node.op is None}
        self._outputs = []
        for name, node in outputs.items():
            self._outputs.append((name, slot_of[node], slot_of[node] in shared))
            shared.add(slot_of[node])

        needed_later = {slot_of[node] for node in outputs.values()}
        steps = [Step(node.op, [slot_of[x] for x in node.inputs], slot_of[node], set()) for node in owners if node.op]
        steps = _fused(steps, needed_later)
        read_slots = {source for step in steps for source in step.sources}
        self.steps = [step._replace(is_read=step.slot in read_slots) for step in steps]
        for step in reversed(self.steps):
            step.finished.update(set(step.sources) - needed_later)
            needed_later.update(step.sources)

    def _check_names(self, given: Mapping[str, Any]) -> None:
        if not isinstance(given, Mapping):
            raise TypeError(
                f"run: inputs must be a dict from {sorted(self._names)} to arrays, not a {type(given).__name__}"
            )
        for name in given:
            checks.choice("run: the name of an input", name, self._names)
        if missing := [port.name for port in self._inputs if port.name not in given]:
            raise ValueError(f"run: the inputs {missing} are missing")

    def _check_specs(self, given: Sequence[tuple[tuple[int, ...], np.dtype[Any]]]) -> None:
        sizes: dict[str, int] = {}
        specs = [(port.name, port.spec) for port in self._inputs if port.spec]
        for (name, spec), (shape, dtype) in zip(specs, given, strict=True):
            for dim, size in zip(spec.shape, shape, strict=False):
                if isinstance(dim, str):
                    sizes.setdefault(dim, size)
            if problem := mismatch(Spec(shape, dtype), spec.evaluate(sizes)):
                raise ValueError(f"run: input {name!r} must be {spec}, but {problem}")

    def run(self, given: Mapping[str, Any], threads: int | None) -> dict[str, Any]:
        if type(given) is not dict or given.keys() != self._names:
            self._check_names(given)
        slots = self._slots.copy()
        outline = []
        for name, spec, slot, colours in self._inputs:
            x = slots[slot] = given[name]
            if type(x) is not np.ndarray and (spec or is_pil_image(x)):
                x, facts = read(x, f"run: input {name!r}", colours)
                slots[slot] = Known(x, facts)
            if spec is not None:
                outline.append((x.shape, x.dtype))
        if outline != self._checked:
            self._check_specs(outline)
            self._checked = outline
        for op, sources, slot, finished, is_read in self.steps:
            if not is_read and len(sources) == 1 and type(x := slots[sources[0]]) is np.ndarray:
                slots[slot] = op(x, threads=threads)
            elif len(sources) == 1:
                slots[slot] = op.follow(slots[sources[0]], threads)
            else:
                slots[slot] = op(*[bare(slots[source]) for source in sources], threads=threads)
            for source in finished:
                slots[source] = None
        results = {}
        for name, slot, shared in self._outputs:
            results[name] = copy.deepcopy(bare(slots[slot])) if shared else bare(slots[slot])
        return results
