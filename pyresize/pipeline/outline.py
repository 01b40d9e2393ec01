"""What a pipeline would do to an image of some shape, without the image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pyresize._base.dice import Dice
from pyresize._base.forms import Form
from pyresize.ops.random import drawn
from pyresize.pipeline.stages import OpStage, Stage
from pyresize.pipeline.trail import Leg


def walk(stages: Sequence[Stage], form: Form | None, dice: Dice | None) -> Iterator[Leg | Stage]:
    """For each stage: its plain ops, if the image's form is known there; else itself, with its draws made."""
    for stage in stages:
        if isinstance(stage, OpStage) and form:
            form = Form(form.shape, form.dtype, form.facts if form.facts.layout or form.facts.origin else stage.facts)
            steps = drawn(stage.ops, form, dice)
            yield Leg(steps, stage.image_axes(form))
            form = steps[-1].bound.result
        elif isinstance(stage, OpStage) and stage.is_random:
            raise ValueError(f"cannot tell what {stage.label} will get, since a stage before it is no op")
        else:
            yield stage.drawn(dice) if dice and stage.is_random else stage
            form = form if stage.keeps_places else None


def walk_any_dtype(stages: Sequence[Stage], form: Form, seed: tuple[int, int, int] | None) -> list[Leg | Stage]:
    """A shape says nothing of the dtype, and no op's geometry depends on it."""
    try:
        return list(walk(stages, form, Dice(*seed) if seed else None))
    except TypeError:
        return list(walk(stages, Form(form.shape, np.dtype(np.float32), form.facts), Dice(*seed) if seed else None))
