"""Where a source's pixels end up in a model's input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._inputs import as_array
from pyresize.functions import pad, resize
from pyresize.ops.base import Op, Shape
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Padding
from pyresize.ops.resize import Axis, Resize


class Line:
    """One axis: a source coordinate x goes to `scale * x + shift`, and only `visible` of the source survives."""

    def __init__(self, axis: int, source_size: int) -> None:
        self.axis, self.source_size, self.size = axis, source_size, source_size
        self.scale, self.shift, self.visible = 1.0, 0.0, (0.0, float(source_size))

    def follow(self, scale: float, shift: float, size: int) -> None:
        self.scale, self.shift, self.size = self.scale * scale, self.shift * scale + shift, size
        low, high = sorted([-self.shift / self.scale, (size - self.shift) / self.scale])
        self.visible = max(self.visible[0], low), min(self.visible[1], high)


def _resize_map(op: Resize, axis: Axis) -> tuple[float, float]:
    _, source, size, kept, box, _, _ = axis
    start, stop = box or (0, source)
    coordinates, scale = op.convention()["coordinates"], kept or size / (stop - start)
    if coordinates in ("align_corners", "tf_crop_and_resize") and size > 1 and stop - start != 1:
        scale = (size - 1) / (stop - start - 1)
    elif coordinates == "half_pixel_symmetric":
        return scale, size / 2 - (start + stop) / 2 * scale
    elif coordinates != "asymmetric" or "nearest" in op.mode:
        return scale, -start * scale
    return scale, 0.5 - (start + 0.5) * scale  # the first samples' centres meet


def trace(lines: Sequence[Line], ops: Sequence[Op], shape: Shape) -> None:
    for op in ops:
        result = op._result(shape, np.dtype(np.uint8))[0]
        for line in lines:
            if isinstance(op, Resize):
                for axis in op._resolve(shape):
                    if axis[0] == line.axis:
                        line.follow(*_resize_map(op, axis), axis[2])
            elif isinstance(op, Padding):
                line.follow(1, *op.extents(shape)[line.axis])
            elif isinstance(op, Normalize):
                line.axis = op.result_axes(len(shape)).index(line.axis)
        shape = result


class Geometry:
    """Maps between a source image and the model's input. Pixel (row i, column j) spans x from j to j + 1."""

    def __init__(self, vertical: Line, horizontal: Line) -> None:
        self._lines = vertical, horizontal

    @property
    def source_size(self) -> tuple[int, ...]:
        """The source's (height, width)."""
        return tuple([line.source_size for line in self._lines])

    @property
    def size(self) -> tuple[int, ...]:
        """The model input's (height, width)."""
        return tuple([line.size for line in self._lines])

    def _map(self, where: str, points: Any, order: str, inverse: bool) -> Array:
        lines = self._lines[::-1] if checks.choice(f"{where}: order", order, ("xy", "yx")) == "xy" else self._lines
        values = as_array(points, f"{where}: points").astype(np.float64)
        if values.shape == (0,):
            return values
        if values.ndim == 0 or values.shape[-1] not in (2, 4):
            raise ValueError(f"{where}: points has shape {values.shape}; the last axis needs 2, or 4 for boxes")
        pairs = values.reshape(*values.shape[:-1], values.shape[-1] // 2, 2)
        scale, shift = np.transpose([(line.scale, line.shift) for line in lines])
        pairs = (pairs - shift) / scale if inverse else pairs * scale + shift
        ordered: Array = np.where(scale < 0, pairs[..., ::-1, :], pairs)  # a flip swaps a box's corners
        return ordered.reshape(values.shape)

    def forward(self, points: Any, order: str = "xy") -> Array:
        """From the source to the model's input: points (..., 2) as x, y, or boxes (..., 4) as x0, y0, x1, y1."""
        return self._map("forward", points, order, inverse=False)

    def inverse(self, points: Any, order: str = "xy") -> Array:
        """From the model's input back to the source; the inverse of `forward`."""
        return self._map("inverse", points, order, inverse=True)

    def restore(self, mask: Any, *, mode: str | None = None, fill: Any = 0) -> Array:
        """A mask (..., height, width) over the model's input, at any resolution, as one over the source.

        Padding is cut off, and what the model did not see is `fill`. `mode` is "linear" for floats and "nearest" for
        labels unless it is given.
        """
        mask = as_array(mask, "restore: mask")
        if mask.ndim < 2 or 0 in mask.shape[-2:]:
            raise ValueError(f"restore: mask has shape {mask.shape}, but must end in a height and a width")
        kept, boxes, sizes, widths = [], [], [], []
        for line, length in zip(self._lines, mask.shape[-2:], strict=True):
            start, stop = (math.ceil(round(edge, 6) - 0.5) for edge in line.visible)
            if start >= stop:
                blank = np.empty((*mask.shape[:-2], 0, 0), mask.dtype)
                return pad(blank, [(0, size) for size in self.source_size], fill=fill, axes=(-2, -1))
            places = (np.array([*line.visible, start + 0.5, stop - 0.5]) * line.scale + line.shift) * length / line.size
            low, high = max(math.floor(places[:2].min() + 1e-6), 0), math.ceil(places[:2].max() - 1e-6)
            kept.append(slice(low, high))
            boxes.append((places[2] - low + 0.5, places[3] - low + 1.5))  # in the mask with a border of 1
            sizes.append(stop - start)
            widths.append((start, line.source_size - stop))
        seen = resize(
            pad(mask[(..., *kept)], 1, "edge", axes=(-2, -1)),
            sizes,
            mode=mode or ("linear" if mask.dtype.kind == "f" else "nearest"),
            like="onnx",
            axes=(-2, -1),
            coordinates="tf_crop_and_resize",
            nearest_mode="round_prefer_ceil",
            box=boxes,
        )
        return seen if seen.shape[-2:] == self.source_size else pad(seen, widths, fill=fill, axes=(-2, -1))

    def __repr__(self) -> str:
        return f"Geometry({self.source_size} -> {self.size})"
