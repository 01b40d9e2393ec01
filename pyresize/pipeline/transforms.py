"""torchvision's transforms as stages. They run on each image, and get it in a form that they read rightly."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from pyresize._base import checks, layouts
from pyresize._base.checks import Array
from pyresize._base.dice import Dice, check_seed
from pyresize._base.forms import Facts, Form
from pyresize._base.value import Value, public_in
from pyresize._inputs import Colours, Known, as_array, is_pil_image, is_tensor, read
from pyresize.pipeline.stages import Stage

_KEEPING_PLACES = {
    *("ColorJitter", "Grayscale", "RandomGrayscale", "RGB", "RandomChannelPermutation", "RandomPhotometricDistort"),
    *("RandomInvert", "RandomPosterize", "RandomSolarize", "RandomAutocontrast", "RandomEqualize", "Normalize"),
    *("RandomAdjustSharpness", "GaussianBlur", "GaussianNoise", "JPEG", "RandomErasing", "ToPILImage", "ToImage"),
    *("ToTensor", "PILToTensor", "ToDtype", "ConvertImageDtype", "ToPureTensor"),
}


def torchvision_name(part: object) -> str | None:
    """That of its class, if the class is one of torchvision's transforms."""
    return type(part).__name__ if type(part).__module__.startswith("torchvision.transforms") else None


def _members(part: Any) -> list[Any]:
    is_sequential = "torch" in sys.modules and isinstance(part, sys.modules["torch"].nn.Sequential)
    return list(part if is_sequential else getattr(part, "transforms", ()) if torchvision_name(part) else ())


def is_transform(part: object) -> bool:
    """Also a subclass of one, or a container of nothing else."""
    is_own = any(kind.__module__.startswith("torchvision.transforms") for kind in type(part).__mro__)
    return is_own or (bool(_members(part)) and all(map(is_transform, _members(part))))


def _keeps_places(part: object) -> bool:
    return all(map(_keeps_places, _members(part))) if _members(part) else torchvision_name(part) in _KEEPING_PLACES


@public_in("pyresize.pipeline")
class Transform(Value):
    """A function of one image as a stage, such as a transform of torchvision.

    Args:
        takes: "pil" or "tensor" (channels first). By default a PIL image or a tensor stays as it is, and an array
            becomes a tensor for a torch module, or else a PIL image.
        keeps_type: It is an error if the function gives another type than it takes.
        seed: Of what it draws from torch. In a pipeline's call, that call's seed serves instead.
    """

    transform: Callable[[Any], Any]
    takes: str | None
    keeps_type: bool
    seed: int | None

    def __init__(
        self,
        transform: Callable[[Any], Any],
        *,
        takes: str | None = None,
        keeps_type: bool = False,
        seed: int | None = None,
    ) -> None:
        if not callable(transform):
            raise TypeError(f"Transform: transform must be a function of one image, not {transform!r}")
        self._set(
            transform=transform,
            takes=takes and checks.choice("Transform: takes", takes, ("pil", "tensor")),
            keeps_type=checks.flag("Transform: keeps_type", keeps_type),
            seed=None if seed is None else check_seed("Transform", seed),
        )


def _as_pil_image(image: Array, facts: Facts) -> Any:
    from PIL import Image  # an optional dependency

    is_cmyk = image.shape[2:] == (4,) and facts.origin == "pillow" and not facts.alpha
    plain = image[..., 0] if image.shape[2:] == (1,) else image
    return Image.frombytes("CMYK", image.shape[1::-1], image.tobytes()) if is_cmyk else Image.fromarray(plain)


class TransformStage(Stage):
    per_image = takes_facts = reads_files = True

    def __init__(self, part: Transform) -> None:
        self.part, self.label = part, getattr(part.transform, "__name__", type(part.transform).__name__)
        self.parts = [part]
        self.is_random, self.keeps_places = part.seed is None, _keeps_places(part.transform)

    def drawn(self, dice: Dice) -> TransformStage:
        return TransformStage(self.part.replace(seed=dice.bits()))

    def _called(self, image: Any) -> Any:
        from pyresize.pipeline.torch_seeds import Seeded  # it imports torch

        with Seeded(check_seed("Transform", self.part.seed)):
            result = self.part.transform(image)
        if self.part.keeps_type and (is_tensor(result), is_pil_image(result)) != (
            is_tensor(image),
            is_pil_image(image),
        ):
            raise TypeError(
                f"Pipeline: {self.label} gave a {type(result).__name__} for a {type(image).__name__}, so the steps "
                "after it would not be torchvision's; convert with ToTensor or ToImage instead"
            )
        return result

    def _on_array(self, image: Array, facts: Facts, layout: str) -> Any:
        import torch

        takes = self.part.takes or ("tensor" if isinstance(self.part.transform, torch.nn.Module) else "pil")
        full = layout if "C" in layout else layout + "C"
        image = image if "C" in layout else image[..., None]
        if takes == "pil" and (self.part.takes or image.dtype == np.uint8):
            return _known(self._called(_as_pil_image(image.transpose([full.index(letter) for letter in "HWC"]), facts)))
        order = sorted(range(len(full)), key=lambda axis: "CDHW".index(full[axis]))
        result = self._called(
            torch.from_numpy(np.array(image.transpose(order), image.dtype.newbyteorder("="), order="C"))
        )
        if not is_tensor(result) or result.ndim != len(full):
            return result
        array = as_array(result).transpose(np.argsort(order))
        is_still_flat = full != layout and array.shape[-1] == 1
        return Known(array[..., 0] if is_still_flat else array, Facts(layout if is_still_flat else full, is_image=True))

    def run(self, value: Any, threads: int | None) -> Any:
        if (is_pil_image(value) and self.part.takes != "tensor") or (is_tensor(value) and self.part.takes != "pil"):
            return _known(self._called(value))
        pixels, facts = read(value, f"Pipeline: the input of {self.label}", Colours.VALUES)
        image, facts = np.asarray(pixels), Facts("CHW") if is_tensor(value) else facts
        layout = layouts.chosen_axes(self.label, None, None, None, Form(image.shape, image.dtype, facts))[1] or "HW"
        if not layout.startswith("N"):
            return self._on_array(image, facts, layout)
        dice, one = Dice(check_seed("Transform", self.part.seed)), facts._replace(layout=layout[1:])
        each = [read(self.drawn(dice).run(Known(member, one), threads)) for member in image]
        return Known(
            np.stack([np.asarray(result) for result, _ in each]), Facts(f"N{each[0][1].layout}", is_image=True)
        )


def _known(result: Any) -> Any:
    return Known(as_array(result), Facts("CHW", is_image=True)) if is_tensor(result) and result.ndim == 3 else result
