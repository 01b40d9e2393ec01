"""Where a source's pixels end up in a model's input."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._inputs import as_array, read
from pyresize.functions import pad
from pyresize.ops.argmax import ArgMax
from pyresize.ops.bound import Mapping
from pyresize.ops.chain import Chain
from pyresize.ops.random import Step
from pyresize.ops.resize import Resize
from pyresize.ops.warps.warp import Warp
from pyresize.pipeline.trail import Leg

# From a box's two pairs of numbers to its corners.
_BOX_FORMATS = {"xyxy": np.eye(2), "xywh": np.array([[1, 0], [1, 1]]), "cxcywh": np.array([[1, -0.5], [1, 0.5]])}


def _transformed(points: Array, matrix: Array) -> Array:
    moved: Array = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[..., :2] / moved[..., 2:]


class Geometry:
    """Maps between a source image and the model's input. Pixel (row i, column j) spans x from j to j + 1.

    `source_size` and `size` are the (height, width) of the two, and `matrix` takes (y, x, 1) from one to the other.
    `visible` has the first and the last corner of what survives of the source.
    """

    def __init__(self, source_size: Sequence[int]) -> None:
        self.source_size = self.size = tuple(source_size)
        self.matrix = np.eye(3)
        self.visible = np.array([[0, 0], source_size], np.float64)
        self._may_be_padded = False

    def _follow(self, mapping: Mapping, axes: Sequence[int], shape: Sequence[int]) -> None:
        """Through one op, whose input has the image on `axes`, and whose result has `shape`."""
        matrix, size = mapping.matrix[[*axes, -1]][:, [*axes, -1]], tuple([shape[mapping.axes[axis]] for axis in axes])
        if size == self.size and np.array_equal(matrix, np.eye(3)):
            return
        self.matrix, self.size = matrix @ self.matrix, size
        corners, inverse = np.array([(0, 0), (0, size[1]), (size[0], 0), size]), np.linalg.inv(self.matrix)
        depths = corners @ inverse[2, :2] + inverse[2, 2]
        if depths.min() * depths.max() <= 0:  # the view reaches a horizon, so its corners do not bound it
            return
        corners = _transformed(corners, inverse)
        self.visible = np.array(
            [np.maximum(self.visible[0], corners.min(0)), np.minimum(self.visible[1], corners.max(0))]
        )

    def _map(self, where: str, points: Any, matrix: Array, order: str, format: str, scales: tuple[Any, Any]) -> Array:
        step = -1 if checks.choice(f"{where}: order", order, ("xy", "yx")) == "xy" else 1
        values = as_array(points, f"{where}: points").astype(np.float64)
        if values.shape == (0,):
            return values
        if values.ndim == 0 or values.shape[-1] not in (2, 4):
            raise ValueError(f"{where}: points has shape {values.shape}; the last axis needs 2, or 4 for boxes")
        pairs = values.reshape(*values.shape[:-1], values.shape[-1] // 2, 2)[..., ::step] * scales[0]
        to_corners = _BOX_FORMATS[checks.choice(f"{where}: format", format, _BOX_FORMATS)]
        if values.shape[-1] == 2:
            pairs = _transformed(pairs, matrix)
        else:  # the box around its four corners, wherever they went
            corners = _transformed((to_corners @ pairs)[..., [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1]], matrix)
            pairs = np.linalg.inv(to_corners) @ np.stack([corners.min(-2), corners.max(-2)], -2)
        mapped: Array = (pairs / scales[1])[..., ::step].reshape(values.shape)
        return mapped

    def forward(self, points: Any, order: str = "xy", *, format: str = "xyxy", normalized: bool = False) -> Array:
        """From the source to the model's input: points (..., 2) as x, y, or boxes (..., 4).

        `format` is that of the boxes, given and returned: "xyxy", "xywh" or "cxcywh". With `normalized`, coordinates
        in the model's input are fractions of its size. Those in the source are always pixels.
        """
        return self._map("forward", points, self.matrix, order, format, (1, self.size if normalized else 1))

    def inverse(self, points: Any, order: str = "xy", *, format: str = "xyxy", normalized: bool = False) -> Array:
        """From the model's input back to the source; the inverse of `forward`."""
        inverse = np.linalg.inv(self.matrix)
        return self._map("inverse", points, inverse, order, format, (self.size if normalized else 1, 1))

    def clipped(self, boxes: Any) -> Array:
        """`forward` for boxes as x0, y0, x1, y1, cut to what is left of the image."""
        least, most = np.tile(self.visible[:, ::-1], 2)
        inside: Array = self.forward(np.clip(boxes, least, most)).clip(0, np.tile(self.size[::-1], 2))
        return inside

    def _check_unpadded(self, height: int, width: int) -> None:
        shrunk = [length / size for length, size in zip((height, width), self.size, strict=True)]
        if max(shrunk) > 1 or abs(shrunk[0] - shrunk[1]) > 1 / min(self.size):
            raise ValueError(
                f"restore: mask is {height}x{width}, which is not in proportion to this image's {self.size}; "
                "if it comes from a padded batch, give geometry that batch's size as padded_to"
            )

    def _warped_back(self, mask: Array, mode: str, fill: Any, finish: Sequence[ArgMax]) -> Array:
        to_mask = (np.diag([*np.divide(mask.shape[-2:], self.size), 1]) @ self.matrix)[np.ix_([1, 0, 2], [1, 0, 2])]
        warp = Warp(to_mask, self.source_size, like="pillow", mode=mode, edge="nearest", axes=(-2, -1))
        restored = Chain([warp, *finish])(mask)
        checks.fill_items("restore: fill", checks.fill_value("restore: fill", fill), restored.dtype, 1)
        (top, left), (bottom, right) = np.ceil(self.visible.round(6) - 0.5).astype(int).clip(0)
        unseen = np.ones(self.source_size, bool)
        outside = warp.replace(mode="nearest", edge="constant", fill=True)(np.zeros(mask.shape[-2:], bool))
        unseen[top:bottom, left:right] = outside[top:bottom, left:right]
        restored[..., unseen] = fill
        return restored

    def restore(self, mask: Any, *, mode: str | None = None, fill: Any = 0, argmax: bool = False) -> Array:
        """A mask (..., height, width) over the model's input, at any resolution, as one over the source.

        Padding is cut off, and what the model did not see is `fill`. `mode` is "linear" for floats and "nearest" for
        labels unless it is given. With `argmax`, it takes scores (..., classes, height, width) and gives their labels,
        without ever holding the scores at the source's size.
        """
        pixels, facts = read(mask, "restore: mask")
        mask = np.asarray(pixels)
        if facts.layout == "HWC":
            restored = self.restore(np.moveaxis(mask, -1, 0), mode=mode, fill=fill, argmax=argmax)
            return restored if argmax else np.moveaxis(restored, 0, -1)
        if checks.flag("restore: argmax", argmax) and mask.ndim < 3:
            raise ValueError(f"restore: mask has shape {mask.shape}, but argmax needs (..., classes, height, width)")
        finish = [ArgMax(-3)] if argmax else []
        if mask.ndim < 2 or 0 in mask.shape[-2:]:
            raise ValueError(f"restore: mask has shape {mask.shape}, but must end in a height and a width")
        if self._may_be_padded:
            self._check_unpadded(*mask.shape[-2:])
        mode = mode or ("linear" if argmax or checks.is_float(mask.dtype) else "nearest")
        if self.matrix[[0, 1, 2, 2], [1, 0, 0, 1]].any():
            return self._warped_back(mask, mode, fill, finish)
        kept, boxes, sizes, widths = [], [], [], []
        for axis, length in enumerate(mask.shape[-2:]):
            visible, (scale, shift) = self.visible[:, axis], self.matrix[axis, [axis, 2]]
            start, stop = (math.ceil(round(edge, 6) - 0.5) for edge in visible)
            if start >= stop:
                blank = np.empty((*mask.shape[:-2], 0, 0), mask.dtype)
                blank = finish[0](blank) if finish else blank
                return pad(blank, [(0, size) for size in self.source_size], fill=fill, axes=(-2, -1))
            places = (np.array([*visible, start + 0.5, stop - 0.5]) * scale + shift) * length / self.size[axis]
            low, high = max(math.floor(places[:2].min() + 1e-6), 0), math.ceil(places[:2].max() - 1e-6)
            kept.append(slice(low, high))
            boxes.append((places[2] - low + 0.5, places[3] - low + 1.5))  # in the mask with a border of 1
            sizes.append(stop - start)
            widths.append((start, self.source_size[axis] - stop))
        resize = Resize(
            sizes,
            mode=mode,
            like="onnx",
            axes=(-2, -1),
            coordinates="tf_crop_and_resize",
            nearest_mode="round_prefer_ceil",
            box=boxes,
        )
        seen = Chain([resize, *finish])(pad(mask[(..., *kept)], 1, "edge", axes=(-2, -1)))
        return seen if seen.shape[-2:] == self.source_size else pad(seen, widths, fill=fill, axes=(-2, -1))

    def __repr__(self) -> str:
        return f"Geometry({self.source_size} -> {self.size})"


def mapped_steps(legs: Sequence[Leg]) -> Iterator[tuple[Step, Mapping, Sequence[int]]]:
    """Each with where its pixels go, and the image's axes in its input. A last one that makes patches is left out."""
    for steps, axes in legs:
        for step in steps:
            if mapping := step.bound.mapping():
                yield step, mapping, axes
                axes = [mapping.axes[axis] for axis in axes]
            elif step is not legs[-1].steps[-1] or not step.op.rearranges:
                raise ValueError(f"geometry: cannot tell how {step.op!r} moves pixels")


def traced(legs: Sequence[Leg], padded_to: Sequence[int] | None = None, may_be_padded: bool = False) -> Geometry:
    shape, axes = legs[0].steps[0].bound.source.shape, legs[0].axes
    if len(axes) != 2:
        raise ValueError(f"geometry: the pipeline changes {len(axes)} axes of shape {shape}, and this needs 2")
    geometry = Geometry([shape[axis] for axis in axes])
    for step, mapping, axes in mapped_steps(legs):
        geometry._follow(mapping, axes, step.bound.result.shape)
    if padded_to is not None:
        size = checks.each("geometry: padded_to", padded_to, checks.count)
        if len(size) != 2 or size[0] < geometry.size[0] or size[1] < geometry.size[1]:
            raise ValueError(f"geometry: padded_to is {size}, but must be a (height, width) from {geometry.size} up")
        geometry.size = size
    geometry._may_be_padded = may_be_padded and padded_to is None
    return geometry
