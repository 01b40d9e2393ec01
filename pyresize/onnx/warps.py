"""ONNX's GridSample and AffineGrid, which are torch's grid_sample and affine_grid."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.spec import Spec
from pyresize._base.value import public_in
from pyresize._inputs import as_array
from pyresize.ops.base import Op, store
from pyresize.ops.late import Late
from pyresize.ops.warps.sample import Sample

Attributes = tuple[tuple[str, Any], ...]
_LAYOUTS = {4: "NCHW", 5: "NCDHW"}


@public_in("pyresize.onnx")
class GridSample(Late):
    """Its inputs are an image or a volume, and a grid."""

    _name = "GridSample"
    lacks_gradients = True
    _samples: dict[int, Sample]  # by the input's rank

    def __init__(self, attributes: Attributes, result: Spec | None) -> None:
        self._set(attributes=attributes, result=result)
        given: dict[str, Any] = {
            name: value.decode(errors="replace") if isinstance(value, bytes) else value for name, value in attributes
        }
        sample = Sample(
            like="torch",
            mode=given.get("mode", "linear"),
            edge=checks.choice("padding_mode", given.get("padding_mode", "zeros"), ("zeros", "border", "reflection")),
            align_corners=given.get("align_corners", 0),
        )
        self._derive(_samples={rank: sample.replace(layout=layout) for rank, layout in _LAYOUTS.items()})

    def _sample(self, shape: tuple[Any, ...]) -> Sample:
        if len(shape) not in self._samples:
            raise ValueError(f"GridSample: X has shape {shape}, but must have 2 or 3 axes after N and C")
        return self._samples[len(shape)]

    def op_for(self, spec: Spec, *values: Any) -> Op:
        """The op for this grid."""
        return self._sample(spec.shape).op_for(spec, *values)

    def __call__(self, x: Any, *values: Any, out: Array | None = None, threads: int | None = None) -> Array:
        x = as_array(x, "GridSample: X")
        return self._sample(x.shape)(x, *values, out=out, threads=threads)

    def __repr__(self) -> str:
        return "onnx.GridSample"


@public_in("pyresize.onnx")
class AffineGrid(Op):
    """Its inputs are a stack of matrices, and the shape of the array that GridSample will give."""

    _name = "AffineGrid"
    input_count = 2
    gradient_inputs = 0
    lacks_gradients = infers_from_nothing = True
    attributes: Attributes
    result: Spec | None

    def __init__(self, attributes: Attributes, result: Spec | None) -> None:
        self._set(attributes=attributes, result=result)

    def __call__(self, x: Any, *others: Any, out: Array | None = None, threads: int | None = None) -> Array:
        theta, shape = as_array(x, "AffineGrid: theta"), checks.each("AffineGrid: size", others[0], checks.count)
        sizes, corners = shape[2:], bool(dict(self.attributes).get("align_corners"))
        if len(shape) not in _LAYOUTS or theta.shape != (shape[0], len(sizes), len(sizes) + 1):
            raise ValueError(
                f"AffineGrid: theta has shape {theta.shape} and size is {shape}; give (N, 2, 3) and (N, C, H, W), or "
                "(N, 3, 4) and (N, C, D, H, W)"
            )
        grid = np.empty((shape[0], *sizes, len(sizes)), theta.dtype)
        columns = np.moveaxis(theta.astype(np.float64), -1, 0).reshape(-1, shape[0], *[1] * len(sizes), len(sizes))
        total = columns[-1]
        for column, indexes in zip(columns[-2::-1], np.indices(sizes, sparse=True), strict=True):
            total = total + column * ((2 * indexes[..., None] + 1 - indexes.size) / max(indexes.size - corners, 1))
        grid[...] = total
        return store(self._name, grid, out)

    def infer(self, *specs: Spec | None) -> Any:
        return self.result

    def __repr__(self) -> str:
        return "onnx.AffineGrid"


WARP_OPS = {"GridSample": GridSample, "AffineGrid": AffineGrid}
