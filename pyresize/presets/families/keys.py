"""Last steps that put an image that is not cut up into a dict, as a batch of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.base import PlannedOp
from pyresize.ops.bound import Bound, Copied, Mapping, lowered
from pyresize.ops.crop import Crop
from pyresize.presets.families.tiles import Keys, Stacked, integers, uncut
from pyresize.presets.sizes import Padded

_VALUES: dict[str, Callable[[Array], Any]] = {
    "image_sizes": lambda pixels: pixels.shape[-2:],
    "num_crops": lambda pixels: 0,
    "num_patches": lambda pixels: 1,
}


class _Alone(Stacked):
    """It takes in the pass before it, so that nothing is copied."""

    def __init__(self, image: Bound, keys: Keys) -> None:
        if len(image.result.shape) != 3:
            raise ValueError(f"preset: this recipe takes one image at a time, not {image.source.shape}")
        super().__init__(image.source, [uncut(image)], keys)
        self.image, self.keys = image, keys

    def after(self, earlier: Bound) -> Bound:
        return _Alone(lowered([earlier, self.image]), self.keys)

    def mapping(self) -> Mapping | None:
        mapping = self.image.mapping()
        return mapping and Mapping(mapping.matrix, [axis + 1 for axis in mapping.axes])


class WithKey(PlannedOp):
    """A (channels, height, width) image as "pixel_values", beside "image_sizes", "num_crops" or "num_patches"."""

    _name = "preset"
    gives_array = False
    rearranges = True
    key: str

    def __init__(self, key: str) -> None:
        self._set(key=checks.choice("WithKey: key", key, _VALUES))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        return _Alone(Copied(form, form), lambda pixels: {self.key: integers([_VALUES[self.key](pixels)])})


class WithMask(PlannedOp):
    """A (channels, height, width) image padded to `size` as "pixel_values", beside a "pixel_mask" of its own pixels."""

    _name = "preset"
    gives_array = False
    rearranges = True
    size: tuple[int, ...]
    _pad: Crop

    def __init__(self, size: Sequence[int]) -> None:
        self._set(size=checks.each("WithMask: size", size, checks.count))
        self._derive(_pad=Crop(Padded(self.size), offset=(0, 0), axes=(-2, -1)))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""

        def keys(pixels: Array) -> dict[str, Array]:
            mask = np.zeros((1, *self.size), np.int64)
            mask[:, : form.shape[1], : form.shape[2]] = 1
            return {"pixel_mask": mask}

        return _Alone(self._pad.bind(form), keys)

    def for_labels(self, bound: Bound, axes: dict[int, int], fill: object) -> Sequence[PlannedOp]:
        """The same padding."""
        return [self._pad.replace(fill=fill, axes=list(axes.values()))]
