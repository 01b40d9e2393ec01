"""Checks that what one stage gives is what the next takes, and runs stages in turn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyresize._base.spec import Spec, mismatch
from pyresize._inputs import Colours, Known, bare, is_pil_image, read
from pyresize.pipeline import trees
from pyresize.pipeline.stages import OpStage, Pending, Ports, Stage
from pyresize.pipeline.trail import Trail


def _between(stages: Sequence[Stage], position: int) -> tuple[str, str]:
    giver = f"stage {position - 1} ({stages[position - 1].label})" if position else "the caller"
    return giver, f"stage {position} ({stages[position].label})"


def _paired(given: Mapping[str, Any], stages: Sequence[Stage], position: int) -> dict[str, Any]:
    """Under the stage's own names: by name if it has them all, else in order."""
    wanted = stages[position].inputs or {}
    if wanted.keys() <= given.keys():
        return {name: given[name] for name in wanted}
    if len(given) != len(wanted) or (len(given) > 1 and wanted.keys() & given.keys()):
        giver, taker = _between(stages, position)
        raise ValueError(
            f"Pipeline: {giver} gives {len(given)} tensors ({', '.join(given)}), "
            f"but {taker} takes {len(wanted)} ({', '.join(wanted)})"
        )
    return dict(zip(wanted, given.values(), strict=True))


def check(given: Any, wanted: Any, name: str, stages: Sequence[Stage], position: int) -> None:
    if given is None or wanted is None:
        return
    if isinstance(given, Spec) and isinstance(wanted, Spec):
        problem = mismatch(given, wanted)
        if problem and len(given.shape) + 1 == len(wanted.shape):
            problem += "; add a batch axis, or use batch()"
    else:
        problem = mismatch(*[Spec((), getattr(known, "dtype", known)) for known in (given, wanted)])
    if problem:
        giver, taker = _between(stages, position)
        raise ValueError(f"Pipeline: {taker} takes {name!r} as {wanted}, but what {giver} gives {problem}")


def first_batched(stages: Sequence[Stage]) -> int:
    """The stages before this one run on each image, and the others on the batch."""
    count = 0
    for position, stage in enumerate(stages):
        if stage.per_image is False:
            break
        count = position + 1 if stage.per_image else count
    return count


def infer(stages: Sequence[Stage], ports: Ports | None, gives_mask: bool) -> Ports | None:
    """What the last stage gives, after checking each pair of neighbours as far as they are known."""
    batched = first_batched(stages)
    for position, stage in enumerate(stages):
        if position == batched > 0 and gives_mask:
            ports = None  # batch() adds a tensor here
        if ports is not None and stage.inputs is not None:
            ports = _paired(ports, stages, position)
            for name, given in ports.items():
                wanted = stage.inputs[name]
                if position == batched > 0 and isinstance(given, Spec) and isinstance(wanted, Spec):
                    is_one_image = len(given.shape) + 1 == len(wanted.shape)
                    given = Spec([None] * is_one_image + [*given.shape], given.dtype)
                check(given, wanted, name, stages, position)
        try:
            ports = stage.outputs(ports)
        except (TypeError, ValueError) as error:
            raise _blamed(error, stages, position) from None
    return ports


def _blamed(error: Exception, stages: Sequence[Stage], position: int) -> Exception:
    if position and type(error) in (TypeError, ValueError):
        giver, taker = _between(stages, position)
        error.args = (f"Pipeline: {taker} cannot take the output of {giver}: {error}",)
    return error


def arguments_for(stages: Sequence[Stage], position: int, value: Any) -> Any:
    stage = stages[position]
    if stage.inputs is None or (isinstance(stage, OpStage) and not trees.is_tree(value)):
        return value
    if not isinstance(value, Mapping) or any(map(trees.is_tree, value.values())):
        value = {f"#{index}": leaf for index, leaf in enumerate(trees.leaves(value))}
    named = _paired(value, stages, position)
    if isinstance(stage, OpStage):
        return named["image"]
    for name, wanted in stage.inputs.items():
        if wanted is not None and not (stage.takes_facts and is_pil_image(named[name])):
            x, facts = read(named[name], f"Pipeline: {name}", Colours.VALUES)
            check(Spec(x.shape, x.dtype), wanted, name, stages, position)
            named[name] = Known(x, facts) if stage.takes_facts else np.asarray(x)
    return named


def begin(stages: Sequence[Stage], position: int, value: Any, trail: Trail | None) -> Pending:
    """For a stage of ops."""
    stage = stages[position]
    assert isinstance(stage, OpStage)
    return stage.begin(value if type(value) is np.ndarray else arguments_for(stages, position, value), trail)


def _run_other(stages: Sequence[Stage], position: int, value: Any, threads: int | None, trail: Trail | None) -> Any:
    stage = stages[position]
    if trail and trail.is_followed and not stage.keeps_places:
        raise ValueError(f"Pipeline: cannot tell how {stage.label} moves pixels, so no mask, box or point can follow")
    if trail and stage.is_random:
        stage = stage.drawn(trail.dice)
    return stage.run(arguments_for(stages, position, value if stage.takes_facts else bare(value)), threads)


def run(
    stages: Sequence[Stage],
    positions: range,
    value: Any,
    threads: int | None,
    trail: Trail | None = None,
    out: Any = None,
) -> Any:
    """The result may be `Known`, if a stage follows. `out` is for the very last stage, which must be made of ops."""
    for position in positions:
        if not isinstance(stages[position], OpStage):
            value = _run_other(stages, position, value, threads, trail)
            continue
        try:
            pending, is_last = begin(stages, position, value, trail), position == len(stages) - 1
            value = pending.run(out if is_last else None, threads)
            value = Known(value, pending.form.facts) if type(value) is np.ndarray and not is_last else value
        except (TypeError, ValueError) as error:
            _blamed(error, stages, position)
            raise
    return value
