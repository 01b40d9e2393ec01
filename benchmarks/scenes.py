"""The jobs on scenes, rasters and volumes that are more than a plain resize."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

import pyresize as pr

from .jobs import Array, Scene, dimensions, noise

CLASSES = 8
PATCH = 12  # about the width of a region of one label, or of no-data


def patches(shape: tuple[int, ...], count: int) -> Array:
    """Regions with curved borders, numbered below `count`."""
    coarse = noise(tuple(n // PATCH + 2 for n in shape), "float32")
    return (pr.resize(coarse, shape, like="torch", axes=range(len(shape))) * count).astype(np.uint8) % count


@dataclass(frozen=True)
class NoData(Scene):
    """The mean of the valid samples of each cell. About a fifth are missing."""

    library: ClassVar[str] = "rasterio"
    nodata: float

    def make_input(self) -> Array:
        x = noise(self.shape, self.dtype)
        x[patches(self.shape, 3) == 0] = self.nodata
        return x

    def op(self) -> Any:
        return pr.Resize(self.size, mode="area", layout=self.layout, nodata=self.nodata)

    def describe(self) -> str:
        return f"area without {self.nodata} {super().describe()}"


@dataclass(frozen=True)
class Labels(Scene):
    """A vote among the samples around each output, without antialiasing. Peers weigh and break ties in other ways."""

    library: ClassVar[str] = "a resize for each class"
    like: str

    def make_input(self) -> Array:
        return patches(self.shape, CLASSES).astype(self.dtype)

    def op(self) -> Any:
        return pr.Resize(self.size, mode="label", like=self.like, layout=self.layout)

    def shortfall(self, x: Array, result: Array) -> float:
        """By how much weight another class beats the result's, at most."""
        most, own = np.zeros((2, *result.shape))
        for label in range(CLASSES):
            weight = self.op().replace(mode="linear", dtype="float64")((x == label).view(np.uint8))
            np.maximum(most, weight, out=most)
            np.copyto(own, weight, where=result == label)
        return float((most - own).max())

    def describe(self) -> str:
        return f"labels like {self.like} {super().describe()}"


@dataclass(frozen=True)
class Logits(Scene):
    """A linear resize of scores, then the class with the largest."""

    library: ClassVar[str] = "NumPy"

    def resize(self) -> Any:
        return pr.Resize(self.size, like="torch", layout=self.layout)

    def op(self) -> Any:
        return pr.Pipeline([self.resize(), pr.ArgMax(self.layout.index("C"))])

    def shortfall(self, x: Array, result: Array) -> float:
        """The share of the labels that are not those of the two steps."""
        return float(np.mean(result != self.resize()(x).argmax(self.layout.index("C"))))

    def describe(self) -> str:
        return f"argmax after linear {super().describe()}"


@dataclass(frozen=True)
class Reducing(Scene):
    """Pillow's cubic thumbnail."""

    library: ClassVar[str] = "Pillow"
    gap: float = 2

    def op(self) -> Any:
        return pr.Resize(self.size, mode="cubic", layout=self.layout, reducing_gap=self.gap)

    def describe(self) -> str:
        return f"cubic with a gap of {self.gap} {super().describe()}"


@dataclass(frozen=True)
class Tiled(Scene):
    """Gaussian tiles of `size` that overlap by a quarter, through a function that does nothing. Channels come first."""

    library: ClassVar[str] = "MONAI"

    def op(self) -> Any:
        return lambda x, out=None: pr.tiled(lambda batch: batch, x, self.size, layout=self.layout)

    def describe(self) -> str:
        return f"tiles of {dimensions(self.size)} over {self.dtype} {self.layout} {dimensions(self.shape)}"


def whole_step(job: Scene) -> int:
    """The one whole factor by which every axis shrinks, or 0."""
    steps = {n / m for n, m in zip(job.spatial, job.size, strict=True)}
    return int(max(steps)) if len(steps) == 1 and math.isclose(max(steps) % 1, 0) else 0
