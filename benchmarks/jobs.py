"""The work to be timed, described without reference to who does it."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)

# Modes whose name does not say which filter they are; (like, mode) wins over (None, mode).
_FILTERS: dict[tuple[str | None, str], str] = {
    (None, "nearest-exact"): "nearest",
    (None, "linear-exact"): "linear",
    (None, "lanczos"): "lanczos3",
    ("opencv", "lanczos"): "lanczos4",
    **{(like, "cubic"): "spline" for like in ("scipy", "skimage", "itk")},
    ("torch", "area"): "adaptive mean",
}


def dimensions(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def noise(shape: Shape, dtype: str) -> Array:
    """Floats in [0, 1), or integers that float32 holds exactly."""
    rng = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return rng.random(shape, np.float32).astype(dtype, copy=False)
    return rng.integers(0, min(np.iinfo(dtype).max, 4095), shape, np.dtype(dtype), endpoint=True)


@dataclass(frozen=True)
class Job:
    """An input array. Peers see it as `planar`, (N, C, *spatial), whatever its layout."""

    shape: Shape
    dtype: str
    layout: str

    @property
    def spatial_letters(self) -> str:
        return "".join(letter for letter in self.layout if letter not in "NC")

    @property
    def spatial(self) -> Shape:
        return tuple(self.length(letter) for letter in self.spatial_letters)

    @property
    def channels(self) -> int:
        return self.length("C")

    @property
    def channels_last(self) -> bool:
        return self.layout.endswith("C")

    def is_laid_out(self, interleaved: bool) -> bool:
        """Whether data with its channels last, or else in planes, is in the job's layout."""
        return self.channels == 1 or interleaved == self.channels_last

    def length(self, letter: str) -> int:
        return self.shape[self.layout.index(letter)] if letter in self.layout else 1

    def with_spatial(self, spatial: Sequence[int]) -> Shape:
        lengths = dict(zip(self.spatial_letters, spatial, strict=True))
        return tuple(lengths.get(letter, self.length(letter)) for letter in self.layout)

    def make_input(self) -> Array:
        return noise(self.shape, self.dtype)

    def planar(self, x: Array) -> Array:
        absent = [letter for letter in "NC" if letter not in self.layout]
        letters = [*absent, *self.layout]
        x = x[(np.newaxis,) * len(absent)]
        return x.transpose([letters.index(letter) for letter in "NC" + self.spatial_letters])

    def from_planar(self, planar: Array) -> Array:
        letters = "NC" + self.spatial_letters
        order = [letter for letter in "NC" if letter not in self.layout] + list(self.layout)
        moved = planar.transpose([letters.index(letter) for letter in order])
        return moved.reshape(moved.shape[len(order) - len(self.layout) :])

    def images(self, x: Array, channel_counts: Container[int]) -> list[Array]:
        """(H, W, C) images for a library that takes these channel counts: in the job's layout, where it can."""
        planar = self.planar(x)
        depth = (
            self.channels if self.channels in channel_counts and (self.channels_last or 1 not in channel_counts) else 1
        )
        stack = planar.reshape(-1, depth, *as_image(self.spatial))
        return [np.ascontiguousarray(image.transpose(1, 2, 0)) for image in stack]

    def from_images(self, images: Sequence[Array], spatial: Shape) -> Array:
        stack = np.stack(images) if len(images) > 1 else images[0]
        stack = stack.reshape(len(images), *spatial, -1)
        return self.from_planar(np.moveaxis(stack, -1, 1).reshape(-1, self.channels, *spatial))

    def describe(self) -> str:
        return f"{self.dtype} {self.layout} {dimensions(self.shape)}"


def as_image(spatial: Shape) -> Shape:
    """A signal is an image of one row."""
    return (1,) * (2 - len(spatial)) + spatial


@dataclass(frozen=True)
class Resize(Job):
    size: Shape
    mode: str
    like: str
    antialias: bool | None = None

    @property
    def filter(self) -> str:
        return _FILTERS.get((self.like, self.mode)) or _FILTERS.get((None, self.mode), self.mode)

    @property
    def antialiased(self) -> bool:
        return self.like in ("pillow", "skimage") if self.antialias is None else self.antialias

    def same_window(self, antialiased: bool) -> bool:
        """Whether a peer that does or does not antialias reads as many samples as this job."""
        shrinks = any(m < n for n, m in zip(self.spatial, self.size, strict=True))
        fixed_window = self.filter in ("nearest", "area", "adaptive mean")
        return antialiased == self.antialiased or fixed_window or not shrinks

    def describe(self) -> str:
        mode = self.mode + (" antialiased" if self.antialias else "")
        return f"{mode} {super().describe()} to {dimensions(self.size)}"


@dataclass(frozen=True)
class Gradient(Resize):
    """The input is the gradient of the resize's output."""

    def make_input(self) -> Array:
        return noise(self.with_spatial(self.size), self.dtype)

    def describe(self) -> str:
        return f"gradient of {super().describe()}"


@dataclass(frozen=True)
class Pad(Job):
    widths: tuple[tuple[int, int], ...]
    mode: str

    @property
    def size(self) -> Shape:
        return tuple(n + sum(pair) for n, pair in zip(self.spatial, self.widths, strict=True))

    @property
    def widths_of_all_axes(self) -> list[tuple[int, int]]:
        widths = dict(zip(self.spatial_letters, self.widths, strict=True))
        return [widths.get(letter, (0, 0)) for letter in self.layout]

    def describe(self) -> str:
        widths = ",".join(f"{before}+{after}" for before, after in self.widths)
        return f"pad {self.mode} {super().describe()} by {widths}"


@dataclass(frozen=True)
class Patches(Job):
    """Square patches of a batch of images, in the order that is usual for its layout."""

    kernel: int
    stride: int
    padding: str

    @property
    def order(self) -> str:
        return "hwc" if self.channels_last else "unfold"

    @property
    def grid(self) -> Shape:
        reach = self.kernel - 1 if self.padding == "valid" else 0
        return tuple(math.ceil((n - reach) / self.stride) for n in self.spatial)

    @property
    def widths(self) -> list[tuple[int, int]]:
        totals = [
            max(0, (count - 1) * self.stride + self.kernel - n)
            for n, count in zip(self.spatial, self.grid, strict=True)
        ]
        return [(total // 2, total - total // 2) for total in totals]

    @property
    def patches_shape(self) -> Shape:
        if self.order == "unfold":
            return (self.length("N"), self.channels * self.kernel**2, math.prod(self.grid))
        return (self.length("N"), *self.grid, self.kernel, self.kernel, self.channels)

    def describe(self) -> str:
        return f"patches {self.kernel}x{self.kernel}/{self.stride} {self.padding} {super().describe()}"


@dataclass(frozen=True)
class Fold(Patches):
    """The input is the patches, to be summed into an array of `shape`."""

    def make_input(self) -> Array:
        return noise(self.patches_shape, self.dtype)

    def describe(self) -> str:
        return f"fold of {super().describe()}"


@dataclass(frozen=True)
class Normalize(Job):
    to: str
    result_dtype: str = "float32"

    @property
    def mean(self) -> tuple[float, ...]:
        return tuple(IMAGENET_MEAN[channel % 3] for channel in range(self.channels))

    @property
    def std(self) -> tuple[float, ...]:
        return tuple(IMAGENET_STD[channel % 3] for channel in range(self.channels))

    @property
    def max_value(self) -> float:
        return {"uint8": 255.0, "uint16": 4095.0}.get(self.dtype, 1.0)

    @property
    def result(self) -> Job:
        return Job(tuple(map(self.length, self.to)), self.result_dtype, self.to)

    def describe(self) -> str:
        return f"normalize {super().describe()} to {self.result_dtype} {self.to}"


@dataclass(frozen=True)
class Recipe(Job):
    """An RGB image resized, cropped and normalized to CHW.

    Like Pillow it is the ImageNet recipe; like OpenCV it goes straight to 224x224.
    """

    like: str

    @property
    def resize(self) -> Resize:
        short = min(self.spatial)
        size = tuple(256 * n // short if self.like == "pillow" else 224 for n in self.spatial)
        return Resize(self.shape, self.dtype, self.layout, size, "linear", self.like)

    @property
    def crop(self) -> tuple[slice, ...]:
        offsets = (round((m - 224) / 2) for m in self.resize.size)
        return tuple(slice(offset, offset + 224) for offset in offsets)

    @property
    def normalize(self) -> Normalize:
        return Normalize((224, 224, 3), "uint8", "HWC", "CHW")

    def describe(self) -> str:
        recipe = "ImageNet recipe" if self.like == "pillow" else "OpenCV linear + normalize"
        return f"{recipe} from {dimensions(self.spatial)}"


@dataclass(frozen=True)
class Scene(Job):
    """One of scenes.py. It is checked against `library`, or else by a method `shortfall` that must give about 0."""

    library: ClassVar[str]
    size: Shape

    def op(self) -> Any:
        raise NotImplementedError

    def describe(self) -> str:
        return f"{super().describe()} to {dimensions(self.size)}"


def moved(job: Job, rng: np.random.Generator) -> Job:
    """The job with its spatial lengths changed by up to 4%, so that no kernel is tuned to one shape."""

    def move(lengths: Shape) -> Shape:
        return tuple(round(n * rng.uniform(0.96, 1.04)) for n in lengths)

    if isinstance(job, Scene):  # a whole step stays whole, as some peers have no other
        size = move(job.size)
        spatial = [round(n * new / old) for n, old, new in zip(job.spatial, job.size, size, strict=True)]
        return replace(job, shape=job.with_spatial(spatial), size=size)
    job = replace(job, shape=job.with_spatial(move(job.spatial)))
    return replace(job, size=move(job.size)) if isinstance(job, Resize) else job


@dataclass(frozen=True)
class Warp(Job):
    """A turn about the middle, in the plane of the last two axes and, for a volume, of the first two as well.

    `step` is the input's pixels for each of the result's. `by_map` gives the coordinates in place of the matrix.
    """

    size: Shape
    mode: str
    like: str
    degrees: float = 30
    step: float = 1
    by_map: bool = False

    def _indexes(self) -> Array:
        """Homogeneous and in array order, from the result's indexes to the input's."""
        rank, angle = len(self.size), math.radians(self.degrees)
        matrix = np.eye(rank + 1)
        for first in range(rank - 1):
            turn = np.eye(rank + 1)
            turn[first : first + 2, first : first + 2] = [
                [math.cos(angle), math.sin(angle)],
                [-math.sin(angle), math.cos(angle)],
            ]
            matrix = matrix @ turn
        matrix[:rank] *= self.step
        matrix[:rank, rank] = np.subtract(self.spatial, 1) / 2 - matrix[:rank, :rank] @ np.subtract(self.size, 1) / 2
        return matrix

    @staticmethod
    def _frame(like: str, sizes: Shape) -> Array:
        """From indexes to the library's coordinates."""
        frame = np.eye(len(sizes) + 1)
        frame[:-1, -1] = 0.5 * (like in ("pillow", "torch"))
        if like == "torch":
            frame[:-1] *= 2 / np.reshape(sizes, (-1, 1))
            frame[:-1, -1] -= 1
        return frame if like == "scipy" else frame[[*range(len(sizes))[::-1], -1]]

    def matrix_for(self, like: str) -> Array:
        matrix = self._frame(like, self.spatial) @ self._indexes() @ np.linalg.inv(self._frame(like, self.size))
        return (np.linalg.inv(matrix) if like == "opencv" else matrix)[:-1]

    def map_for(self, like: str) -> Array:
        """torch's has a copy for each image of a batch."""
        matrix = (self._frame(like, self.spatial) @ self._indexes())[:-1]
        points = np.tensordot(matrix, [*np.indices(self.size), np.ones(self.size)], 1).astype(np.float32)
        if like == "scipy":
            return points
        batch = (self.length("N"),) if like == "torch" and "N" in self.layout else ()
        return np.broadcast_to(np.moveaxis(points, 0, -1), (*batch, *self.size, len(self.size))).copy()

    def describe(self) -> str:
        verb = "sample" if self.by_map else "warp"
        return f"{verb} {self.mode} {super().describe()} to {dimensions(self.size)}, by {self.degrees:.0f} degrees"
