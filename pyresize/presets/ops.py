"""The steps that only recipes have."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array, DType
from pyresize._base.spec import Spec
from pyresize._inputs import as_array, is_pil_image
from pyresize.functions import pad
from pyresize.ops.base import Op, Shape, store


class ToRGB(Op):
    """A uint8 image with its channels last, or a batch of them, as RGB; a view of the input where that can be.

    `alpha` is "drop", as Pillow's `convert("RGB")`, or "white" to composite on white. `bgr` says that an array's
    channels are in OpenCV's order; a PIL image knows its own.
    """

    _name = "preset"
    _reads_images = True
    alpha: str
    bgr: bool

    def __init__(self, *, alpha: str = "drop", bgr: bool = False) -> None:
        self._set(
            alpha=checks.choice("preset: alpha", alpha, ("drop", "white")),
            bgr=checks.flag("preset: bgr", bgr),
        )

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        if dtype != np.uint8:
            raise TypeError(f"preset: the image has dtype {dtype}, but the recipe starts from uint8 pixels")
        if len(shape) == 2:
            return (*shape, 3), dtype
        if len(shape) not in (3, 4) or (isinstance(shape[-1], int) and not 1 <= shape[-1] <= 4):
            raise ValueError(
                f"preset: the image has shape {shape}, but must be (height, width) or have 1 to 4 channels last; "
                "for channels first, pass np.moveaxis(image, -3, -1)"
            )
        return (*shape[:-1], 3), dtype

    def _partial_result(self, dtype: DType | None) -> Spec:
        return Spec((None, None, 3), np.uint8)

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """The image as RGB. `out`, if given, is written and returned."""
        swaps = self.bgr
        if type(x) is not np.ndarray:
            if is_pil_image(x):
                is_see_through = "A" in x.getbands() or x.info.get("transparency") is not None
                swaps, wanted = False, "RGBA" if self.alpha == "white" and is_see_through else "RGB"
                x = x if x.mode in (wanted, "RGBA") or (x.mode, wanted) == ("L", "RGB") else x.convert(wanted)
            x = as_array(x, "preset: the image")
        if x.dtype != np.uint8 or x.ndim != 3 or x.shape[2] != 3:
            shape = self._result(x.shape, x.dtype)[0]
            x = x[..., None] if x.ndim == 2 else x
            colours = x[..., : 3 if x.shape[-1] > 2 else 1]
            if self.alpha == "white" and x.shape[-1] in (2, 4):
                colours = 255 - (((255 - colours) * x[..., -1:].astype(np.uint16) + 127) // 255).astype(np.uint8)
            x = np.broadcast_to(colours, shape)
        x = x[..., ::-1] if swaps else x
        return x if out is None else store(self, x, out)

    def is_identity(self, spec: Spec) -> bool:
        """Whether an input with this spec is RGB already."""
        return self.infer(spec) == spec and not self.bgr


class Clip(Op):
    """Limits floats to the range from `low` to `high`."""

    _name = "clip"
    low: float
    high: float

    def __init__(self, low: float, high: float) -> None:
        self._set(low=checks.finite("clip: low", low), high=checks.finite("clip: high", high))

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        if dtype.kind != "f":
            raise TypeError(f"clip: x has dtype {dtype}, but must be floating-point")
        return shape, dtype

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Array:
        """The clipped copy. `out`, if given, is written and returned."""
        x = as_array(x, "clip: x")
        self._result(x.shape, x.dtype)
        return store(self, np.clip(x, self.low, self.high), out)


class MergedPatches(Op):
    """Qwen2-VL's input from a (channels, height, width) image: a dict of "pixel_values" and "image_grid_thw".

    A row is one patch, repeated over `frames`. The rows of each block of `merge` by `merge` patches are together.
    """

    _name = "merged patches"
    patch: int
    frames: int
    merge: int

    def __init__(self, patch: int = 14, frames: int = 2, merge: int = 2) -> None:
        given = {"patch": patch, "frames": frames, "merge": merge}
        self._set(**{name: checks.count(f"{self._name}: {name}", value) for name, value in given.items()})

    def _result(self, shape: Shape, dtype: DType) -> tuple[Shape, DType]:
        block = self.patch * self.merge
        if len(shape) != 3 or any(isinstance(size, int) and size % block for size in shape[1:]):
            raise ValueError(f"{self._name}: x has shape {shape}, but must be channels by two multiples of {block}")
        return (
            math.floor(shape[1] * shape[2] / self.patch**2),
            shape[0] * self.frames * self.patch**2,
        ), dtype

    def __call__(self, x: Any, *, out: Array | None = None, threads: int | None = None) -> Any:
        """The patches, in `out` if it is given, and their grid."""
        x = as_array(x, f"{self._name}: x")
        shape, patch, merge = self._result(x.shape, x.dtype)[0], self.patch, self.merge
        rows, columns = x.shape[1] // patch, x.shape[2] // patch
        blocks = x.reshape(len(x), rows // merge, merge, patch, columns // merge, merge, patch, 1)
        ordered = blocks.transpose(1, 4, 2, 5, 0, 7, 3, 6)
        repeated = np.broadcast_to(ordered, (*ordered.shape[:5], self.frames, patch, patch))
        return {
            "pixel_values": store(self, pad(repeated, 0, threads=threads).reshape(shape), out),
            "image_grid_thw": np.array([[1, rows, columns]], np.int64),
        }
