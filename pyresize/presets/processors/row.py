"""What describes one image processor, and the pipeline that follows from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from pyresize.pipeline import Pipeline
from pyresize.presets.ops import ToRGB
from pyresize.presets.processors.settings import Settings
from pyresize.presets.processors.steps import Step
from pyresize.presets.steps import HALF, backend

LANCZOS, LINEAR, CUBIC = 1, 2, 3  # as `resample` numbers them
_DEFAULTS = {"do_resize": True, "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True}
_NEEDED = ("size", "resample", "rescale_factor", "image_mean", "image_std")  # null cannot mean "off" for these
_OLD_KEYS = ("min_pixels", "max_pixels")  # only `respell` reads them


def padded_if_asked(s: Settings) -> str | None:
    return "pad" if s.on("do_pad") and s["pad_size"] is None else None


def padded_to_largest(s: Settings) -> str | None:
    return "pad" if s.on("do_pad") else None


def masked(s: Settings) -> str:
    return "pad" if s["pad_size"] is None else "concatenate"


def masked_if_asked(s: Settings) -> str | None:
    return masked(s) if s.on("do_pad") else None


def concatenated_and_padded(s: Settings) -> str:
    return "concatenate-pad" if s.on("do_pad") else "concatenate"


def _first_op(s: Settings) -> ToRGB:
    """A model of three channels would fail on others, so images are converted unless the settings speak against it."""
    is_gray = s.on("do_normalize") and isinstance(s["image_mean"], list | tuple) and len(s["image_mean"]) == 1
    converts = not is_gray if s["do_convert_rgb"] is None else s.on("do_convert_rgb")
    channels = {} if converts else {"channels": None, "has_alpha": s.like != "torch"}
    return ToRGB(alpha=s.alpha, floats=not s.on("do_rescale")).replace(**channels)


@dataclass(frozen=True)
class Row:
    steps: tuple[Step, ...]
    collate: str | Callable[[Settings], str | None] | None = None
    only: str | None = None  # the `like` of a class that has one backend, which transformers then falls back on
    defaults: Mapping[str, Any] = field(default_factory=lambda: _DEFAULTS)
    needed: tuple[str, ...] = ()  # more keys that keep their defaults when they are null
    respell: Callable[[Mapping[str, Any]], Mapping[str, Any]] = dict  # from a file's old keys to today's

    def having(self, size: Any, resample: int, constants: tuple[Any, Any] = HALF, /, **others: Any) -> Row:
        """A row with these steps and its own defaults. As in a file, a bare size goes by `default_to_square`."""
        stated = {"size": size, "resample": resample, "image_mean": constants[0], "image_std": constants[1]}
        return replace(self, defaults={"default_to_square": True, **self.defaults, **stated, **others})

    def on_torch(self) -> Row:
        return replace(self, only="torch")

    def pipeline(
        self,
        class_name: str,
        config: Mapping[str, Any],
        like: str,
        alpha: str,
        dtype: Any,
        changes: Mapping[str, Any] = MappingProxyType({}),
    ) -> Pipeline:
        needed = _NEEDED + self.needed
        given = {
            key: value
            for key, value in self.respell({**config, **changes}).items()
            if value is not None or key not in needed
        }
        like = backend(like)
        if self.only and (like == "torch") != (self.only == "torch"):
            like = self.only
        s = Settings(class_name, {**self.defaults, **given}, like, alpha, dtype)
        if s["input_data_format"] not in (None, "channels_last"):
            s.refuse("input_data_format", "; a preset takes images with their channels last")
        ops = [_first_op(s), *[op for step in self.steps for op in step(s)]]
        collate = self.collate(s) if callable(self.collate) else self.collate
        for key in changes:  # a file may hold anything, but in a call this is a slip
            if key not in s.read and key not in self.defaults and key not in _OLD_KEYS:
                raise TypeError(f"from_huggingface: {key} is not a setting that {class_name} reads here")
        return Pipeline(ops, collate=collate)
