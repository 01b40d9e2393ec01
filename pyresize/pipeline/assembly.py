"""From what users list to stages."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from typing import Any

from pyresize._inputs import Colours
from pyresize.graph import Graph
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.random import RandomOp
from pyresize.pipeline.stages import (
    CallableStage,
    GraphStage,
    LoneOpStage,
    ModuleStage,
    OpStage,
    SessionStage,
    Stage,
    is_session,
)
from pyresize.pipeline.transforms import Transform, TransformStage, is_transform


def _stage_of(part: Any, position: int) -> Stage:
    if isinstance(part, Op):
        return LoneOpStage(part)
    if isinstance(part, Graph):
        return GraphStage(part)
    if isinstance(part, Transform) or is_transform(part):
        return TransformStage(part if isinstance(part, Transform) else Transform(part))
    if is_session(part):
        return SessionStage(part)
    if "torch" in sys.modules and isinstance(part, sys.modules["torch"].nn.Module):
        return ModuleStage(part)
    if callable(part) and not isinstance(part, type):
        return CallableStage(part)
    raise TypeError(
        f"Pipeline: stage {position} is {part!r}, but must be an op, a graph, a pipeline, "
        "an ONNX Runtime session or a function"
    )


def _colours(parts: Sequence[object]) -> Colours:
    """A palette's indexes stay only where nothing but ops that move them follows."""
    ops = [node.op for part in parts if isinstance(part, Graph) for node in part.nodes if node.op]
    ops += [part for part in parts if isinstance(part, Op)]
    is_opaque = not all(isinstance(part, Op | Graph) for part in parts)
    return max([Colours(is_opaque), *[op.colours for op in ops]])


def make_stages(parts: Sequence[Any]) -> list[Stage]:
    """`parts` holds no pipelines. Neighbouring ops are fused."""
    stages: list[Stage] = []
    for is_planned, group in itertools.groupby(
        range(len(parts)), lambda place: isinstance(parts[place], PlannedOp | RandomOp)
    ):
        places = list(group)
        if is_planned:
            stages.append(OpStage([parts[place] for place in places], _colours(parts[places[0] :])))
        else:
            for place in places:
                stages.append(_stage_of(parts[place], place))
                stages[-1].parts = [parts[place]]
    return stages
