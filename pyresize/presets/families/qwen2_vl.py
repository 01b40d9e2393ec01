"""Qwen2-VL and those that follow it: patches over a few frames, with the rows of each block of them together."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form, Shape
from pyresize._base.regions import Region, narrowed, whole
from pyresize._base.sizes import SizeRule
from pyresize.ops.base import Op, PlannedOp
from pyresize.ops.bound import Bound, lowered
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad
from pyresize.ops.plans import InTurn
from pyresize.presets.families.patch_rows import PatchRows, plan_copy
from pyresize.presets.families.tiles import integers
from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import CUBIC, Row
from pyresize.presets.processors.settings import Settings
from pyresize.presets.sizes import AreaMultiple, area_multiple, check_aspect_ratio
from pyresize.presets.steps import CLIP

if TYPE_CHECKING:
    from pyresize._core.native import Plan


class VolumeMultiple(SizeRule):
    """GLM-4V's rule: Qwen2-VL's, with limits on the pixels of `frames` frames. A thin image is first enlarged."""

    multiple: int
    min_pixels: int
    max_pixels: int
    frames: int

    def __init__(self, multiple: int, min_pixels: int, max_pixels: int, frames: int = 2) -> None:
        given = {"multiple": multiple, "min_pixels": min_pixels, "max_pixels": max_pixels, "frames": frames}
        self._set(**{name: checks.count(f"VolumeMultiple: {name}", value) for name, value in given.items()})

    def known_sizes(self, source: Sequence[int]) -> Sequence[int]:
        sizes = [int(size * max(self.multiple / min(source), 1)) for size in source]
        check_aspect_ratio(sizes)
        return area_multiple(sizes, self.multiple, self.min_pixels, self.max_pixels, frames=self.frames)


class MergedPatches(PlannedOp):
    """Qwen2-VL's input from a (channels, height, width) image: a dict of "pixel_values" and "image_grid_thw".

    A row is one patch, repeated over `frames`. The rows of each block of `merge` by `merge` patches are together.
    A video, with an axis of frames first, gives "pixel_values_videos" and "video_grid_thw"; its last frame is repeated
    up to a multiple of `frames`.

    With `normalize`, the input has its channels last and is normalised after it is cut up, which is faster.
    """

    _name = "merged patches"
    gives_array = False
    rearranges = True
    patch: int
    frames: int
    merge: int
    normalize: Normalize | None
    _on_rows: Normalize | None  # of (rows, channels, frames, a patch's pixels)

    def __init__(self, patch: int = 14, frames: int = 2, merge: int = 2, normalize: Normalize | None = None) -> None:
        given = {"patch": patch, "frames": frames, "merge": merge}
        if not isinstance(normalize, Normalize | None):
            raise TypeError(f"{self._name}: normalize must be a Normalize or None, not {normalize!r}")
        self._set(**{name: checks.count(f"{self._name}: {name}", n) for name, n in given.items()}, normalize=normalize)
        self._derive(_on_rows=normalize and normalize.replace(layout="NCHW", to=None))

    def bind(self, form: Form) -> Bound:
        """Check an input, whose sizes may be symbols, and work out all that follows from it."""
        shape, block = form.shape, self.patch * self.merge
        if self.normalize and len(shape) > 2:
            shape = (*shape[:-3], shape[-1], *shape[-3:-1])
        if len(shape) not in (3, 4) or 0 in shape or any(isinstance(n, int) and n % block for n in shape[-2:]):
            raise ValueError(f"{self._name}: x has shape {form.shape}, but needs channels and two multiples of {block}")
        return _MergedRows(self, form, shape, self._on_rows)


class _MergedRows(PatchRows):
    def __init__(self, op: MergedPatches, form: Form, channels_first: Shape, normalize: Normalize | None) -> None:
        *frames, channels, height, width = channels_first
        grid = [math.ceil(frames[0] / op.frames) if frames else 1, *[math.floor(n / op.patch) for n in (height, width)]]
        rows, self.normalize = Form((math.prod(grid), channels, op.frames, op.patch**2), form.dtype), normalize
        dtype = normalize.bind(rows).result.dtype if normalize else form.dtype
        result = Form((rows.shape[0], math.prod(rows.shape[1:])), dtype)
        super().__init__(form, result, len(frames) + (not normalize), op.patch * op.merge, grid[2] * op.merge)
        if normalize:
            self.band_bytes //= 2  # a band and its patches are both held
        names = ("pixel_values_videos", "video_grid_thw") if frames else ("pixel_values", "image_grid_thw")
        self.op, self.finish = op, lambda patches: {names[0]: patches, names[1]: integers([grid])}

    def groups(self) -> list[Region]:
        shape, step = self.image.result.shape, self.op.frames
        if len(shape) == 3:
            return [whole(shape)]
        return [narrowed(whole(shape), 0, start, min(start + step, shape[0])) for start in range(0, shape[0], step)]

    def completed(self, bands: Bound) -> Bound:
        shape = bands.result.shape
        if len(shape) == 3 or shape[0] in (1, self.op.frames):  # a single frame is repeated as it is read
            return bands
        return lowered([bands, Pad((0, self.op.frames - shape[0]), "edge", axes=0).bind(bands.result)])

    def plan_rows(self, bands: Array, out: Array) -> Plan:
        planes = bands.swapaxes(-1, -2).swapaxes(-2, -3) if self.normalize else bands
        patch, merge, frames, (channels, height, width) = (
            self.op.patch,
            self.op.merge,
            self.op.frames,
            planes.shape[-3:],
        )
        split = (height // patch // merge, merge, patch, width // patch // merge, merge, patch)
        ordered = planes.reshape(-1, channels, *split).transpose(2, 5, 3, 6, 1, 0, 4, 7)
        if self.normalize is None:
            return plan_copy(np.broadcast_to(ordered, (*ordered.shape[:5], frames, patch, patch)), out)
        patches = np.empty((len(out), channels, ordered.shape[5], patch**2), bands.dtype)
        repeated = np.broadcast_to(patches, (len(out), channels, frames, patch**2))
        scaling = self.normalize.bind(Form(repeated.shape, bands.dtype)).plan(repeated, out.reshape(repeated.shape))
        return InTurn([plan_copy(ordered, patches), scaling], [Form(patches.shape, bands.dtype)])


def _limits(s: Settings) -> tuple[int, int]:
    return s.entry("size", "shortest_edge"), s.entry("size", "longest_edge")


def _unit(s: Settings) -> int:
    return s.count("patch_size") * s.count("merge_size")


def _qwen_size(s: Settings) -> rules.Size:
    least, most = _limits(s)
    return AreaMultiple(_unit(s), least, most) if least <= most else s.refuse("size", "; its limits are out of order")


def _glm_size(s: Settings) -> rules.Size:
    return VolumeMultiple(_unit(s), *_limits(s), s.count("temporal_patch_size"))


def _glmga_size(s: Settings) -> rules.Size:
    expansion = s.count("patch_expand_factor") if s.like == "torch" else 1  # the Pillow path forgets it
    return VolumeMultiple(_unit(s) * expansion, *_limits(s), s.count("temporal_patch_size"))


def _patches(s: Settings) -> list[Op]:
    return [
        MergedPatches(s.count("patch_size"), s.count("temporal_patch_size"), s.count("merge_size"), steps.normalizer(s))
    ]


def _row(rule: rules.Rule, least: int, most: int, **others: Any) -> Row:
    row = Row((steps.resize(rule), _patches), "concatenate")
    sizes = {"patch_size": 14, "temporal_patch_size": 2, "merge_size": 2}
    return row.having({"shortest_edge": least, "longest_edge": most}, CUBIC, CLIP, **sizes | others)


def _qwen_row(least: int, most: int) -> Row:
    def respell(config: Mapping[str, Any]) -> Mapping[str, Any]:
        """Each limit has three spellings."""
        size = config["size"] if isinstance(config.get("size"), Mapping) else {}
        spellings = {"shortest_edge": ("min_pixels", least), "longest_edge": ("max_pixels", most)}
        limits = {edge: config.get(key) or size.get(edge) or size.get(key) or n for edge, (key, n) in spellings.items()}
        return {**config, "size": limits}

    return replace(_row(_qwen_size, least, most), respell=respell)


_QWEN, _GLM = _qwen_row(56**2, 1280 * 28**2), _row(_glm_size, 112**2, 15000 * 28**2)
_VIDEO = _qwen_row(128 * 28**2, 768 * 28**2).on_torch()
ROWS = {
    "CohereCompass": _QWEN,
    "Ernie4_5_VLMoe": _row(_qwen_size, 56**2, 6177 * 28**2, temporal_patch_size=1),
    "Glm46V": _GLM,
    "Glm4v": _GLM,
    "Glmga": _row(_glmga_size, 112**2, 15000 * 28**2, patch_expand_factor=1),
    "MiniMaxM3VL": _qwen_row(4 * 28**2, 451584).on_torch(),
    "Qwen2VL": _QWEN,
    "Qwen2VLVideo": replace(_VIDEO, steps=(steps.unless("do_sample_frames", "cap_pixels_per_frame"), *_VIDEO.steps)),
}
