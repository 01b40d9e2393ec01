"""How a call will run."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base.forms import Form
from pyresize._inputs import Known, as_array, read
from pyresize.ops.base import PlannedOp
from pyresize.pipeline import Pipeline


def explain(op_or_pipeline: PlannedOp | Pipeline, x: Any) -> None:
    """Print the passes, the kernels' forms, the tiles and the scratch memory of a repeated call on `x`.

    A pipeline is followed as far as it consists of ops. The text is for people, and may change in any release.
    """
    if isinstance(op_or_pipeline, Pipeline):
        op, known = op_or_pipeline.first_pass(x)
    elif isinstance(op_or_pipeline, PlannedOp):
        op, known = op_or_pipeline, Known(*read(x, "explain: x", op_or_pipeline.colours))
    else:
        raise TypeError(f"explain: give an op on one array or a Pipeline, not {op_or_pipeline!r}")
    array = as_array(known)
    bound = op.bind(Form(array.shape, array.dtype, known.facts))
    print(f"{op!r}: {array.dtype} {array.shape} to {bound.result.dtype} {bound.result.shape}")
    for line in bound.plan(array, np.empty(bound.result.shape, bound.result.dtype)).explain():
        print(f"  {line}")
