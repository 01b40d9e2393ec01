"""What describes one image processor, and the pipeline that follows from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pyresize._base import checks
from pyresize.pipeline import Pipeline
from pyresize.presets.ops import ToRGB
from pyresize.presets.processors.settings import Settings
from pyresize.presets.processors.steps import Step
from pyresize.presets.steps import HALF, LIKES

_DEFAULTS = {"do_resize": True, "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True}
_NEEDED = ("size", "resample", "rescale_factor", "image_mean", "image_std")  # null cannot mean "off" for these


def padded_if_asked(s: Settings) -> str | None:
    return "pad" if s.on("do_pad") and s["pad_size"] is None else None


@dataclass(frozen=True)
class Row:
    steps: tuple[Step, ...]
    collate: str | Callable[[Settings], str | None] | None = None
    only: str | None = None  # the `like` of a class that has one backend, which transformers then falls back on
    defaults: Mapping[str, Any] = field(default_factory=lambda: _DEFAULTS)
    respell: Callable[[Mapping[str, Any]], Mapping[str, Any]] = dict  # from a file's old keys to today's

    def having(self, size: Any, resample: int, constants: tuple[Any, Any] = HALF, /, **others: Any) -> Row:
        """A row with these steps and its own defaults. As in a file, a bare size goes by `default_to_square`."""
        stated = {"size": size, "resample": resample, "image_mean": constants[0], "image_std": constants[1]}
        return replace(self, defaults={"default_to_square": True, **self.defaults, **stated, **others})

    def on_torch(self) -> Row:
        return replace(self, only="torch")

    def pipeline(self, class_name: str, config: Mapping[str, Any], like: str, alpha: str, dtype: Any) -> Pipeline:
        given = {key: value for key, value in self.respell(config).items() if value is not None or key not in _NEEDED}
        like = checks.choice("preset: like", like, LIKES)
        if self.only and (like == "torch") != (self.only == "torch"):
            like = self.only
        s = Settings(class_name, {**self.defaults, **given}, like, alpha, dtype)
        if s["input_data_format"] not in (None, "channels_last"):
            s.refuse("input_data_format", "; a preset takes images with their channels last")
        ops = [ToRGB(alpha=alpha), *[op for step in self.steps for op in step(s)]]
        return Pipeline(ops, collate=self.collate(s) if callable(self.collate) else self.collate)
