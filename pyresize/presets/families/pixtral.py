"""Pixtral, Emu3 and Apertus: whole patches at the image's own aspect ratio, and its size beside it."""

from __future__ import annotations

from dataclasses import replace

from pyresize.presets.families.keys import WithKey
from pyresize.presets.processors import rules, steps
from pyresize.presets.processors.row import CUBIC, Row, concatenated_and_padded
from pyresize.presets.processors.settings import Settings
from pyresize.presets.sizes import AreaMultiple, KeepRatio, Multiple
from pyresize.presets.steps import CLIP


def _pixtral_size(s: Settings) -> rules.Size:
    longest = s.sizes("size").get("longest_edge") if s.on("default_to_square") else s.entry("size", "longest_edge")
    bounds = s.height_width("size") if longest is None else (longest, longest)
    return Multiple(KeepRatio(bounds, "pixtral"), s.height_width("patch_size"))


def _emu_size(s: Settings) -> rules.Size:
    return AreaMultiple(s.count("spatial_factor"), s.count("min_pixels"), s.count("max_pixels"))


def _apertus_size(s: Settings) -> rules.Size:
    return AreaMultiple(s.count("spatial_factor"), s.entry("size", "min_pixels"), s.entry("size", "max_pixels"))


def _row(*resizing: steps.Step, only: str | None = None) -> Row:
    return Row((*resizing, steps.normalize, lambda s: [WithKey("image_sizes")]), concatenated_and_padded, only)


ROWS = {
    "Apertus1p5": _row(steps.resize(_apertus_size), only="torch").having(
        {"min_pixels": 128**2, "max_pixels": 1400**2}, CUBIC, spatial_factor=16, do_pad=True
    ),
    "Emu3": replace(_row(steps.resize(_emu_size), only="pillow"), collate="concatenate-pad").having(
        None, CUBIC, CLIP, min_pixels=512**2, max_pixels=1024**2, spatial_factor=8
    ),
    "Pixtral": _row(steps.resize(_pixtral_size), steps.unless("do_center_crop")).having(
        {"longest_edge": 1024}, CUBIC, CLIP, patch_size=16, do_pad=True
    ),
}
