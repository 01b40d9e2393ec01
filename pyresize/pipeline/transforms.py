"""torchvision's transforms as stages. They run on each image, and get it in a form that they read rightly."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from pyresize._base import layouts
from pyresize._base.checks import Array
from pyresize._base.forms import Facts, Form
from pyresize._inputs import Known, as_array, is_pil_image, is_tensor, read
from pyresize.pipeline.stages import Stage


def is_transform(part: object) -> bool:
    """Also a subclass of one, or a container of nothing else."""
    if any(kind.__module__.startswith("torchvision.transforms") for kind in type(part).__mro__):
        return True
    is_container = "torch" in sys.modules and isinstance(part, sys.modules["torch"].nn.Sequential)
    return is_container and all(map(is_transform, part))  # type: ignore[call-overload]


def _known(result: Any) -> Any:
    return Known(as_array(result), Facts("CHW")) if is_tensor(result) and result.ndim == 3 else result


class TransformStage(Stage):
    per_image = takes_facts = True

    def __init__(self, transform: Any) -> None:
        self.transform, self.label = transform, type(transform).__name__

    def _on_array(self, image: Array, layout: str) -> Any:
        torch = sys.modules["torch"]
        # ToTensor and the like are no modules, and take no tensors.
        if image.dtype == np.uint8 and layout in ("HW", "HWC") and not isinstance(self.transform, torch.nn.Module):
            return _known(self.transform(sys.modules["PIL.Image"].fromarray(image)))
        full = layout if "C" in layout else layout + "C"
        order = sorted(range(len(full)), key=lambda axis: "NCDHW".index(full[axis]))
        planes = np.array(
            (image if "C" in layout else image[..., None]).transpose(order), image.dtype.newbyteorder("="), order="C"
        )
        result = self.transform(torch.from_numpy(planes))
        if not is_tensor(result) or result.ndim != len(full):
            return result
        array = as_array(result).transpose(np.argsort(order))
        return (
            Known(array[..., 0], Facts(layout))
            if array.shape[-1] == 1 and full != layout
            else Known(array, Facts(full))
        )

    def run(self, value: Any, threads: int | None) -> Any:
        if is_pil_image(value) or is_tensor(value):
            return _known(self.transform(value))
        pixels, facts = read(value, f"Pipeline: the input of {self.label}")
        image = np.asarray(pixels)
        layout = layouts.chosen_axes(self.label, None, None, None, Form(image.shape, image.dtype, facts))[1] or "HW"
        if not layout.startswith("N"):
            return self._on_array(image, layout)
        each = [read(self.run(Known(one, facts._replace(layout=layout[1:])), threads)) for one in image]
        return Known(np.stack([np.asarray(one) for one, _ in each]), Facts(f"N{each[0][1].layout}"))
