"""The compiled core, with the kernels of the best target that this CPU runs."""

import importlib.util
import os

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found, unused-ignore]

try:
    importlib.import_module("pyresize._core.native")
except ModuleNotFoundError as error:
    raise ImportError(
        f"pyresize's extension is not built in {os.path.dirname(os.path.dirname(__file__))}. Run `pip install -e .` "
        "in the checkout, or start Python in another folder to use an installed pyresize."
    ) from error

from pyresize._core import native
from pyresize._core.native import clear_caches

__all__ = ["available_targets", "clear_caches", "cpu_target", "native", "select_target"]

_AVX2 = ("AVX2", "FMA3", "F16C")
_NEEDS = {  # best first
    "avx512": (*_AVX2, "AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL", "AVX512VBMI", "AVX512VNNI"),
    "avx2": _AVX2,
    "neon": ("ASIMDDP",),
    "plain": (),
}
_target = "plain"


def available_targets() -> list[str]:
    """The targets that were built and that this CPU runs, best first."""
    suited = [name for name, needs in _NEEDS.items() if all(__cpu_features__.get(need) for need in needs)]
    return [name for name in suited if importlib.util.find_spec(f"pyresize._kernels.{name}")]


def select_target(name: str) -> None:
    """Make new plans use this target or, if it is not available, the best one below it."""
    global _target
    names = list(_NEEDS)
    if name not in names:
        raise ValueError(f"PYRESIZE_TARGET is {name!r}; it must be one of {', '.join(names)}")
    _target = next(target for target in available_targets() if names.index(target) >= names.index(name))
    native.use_kernels(importlib.import_module(f"pyresize._kernels.{_target}").capsule)


def cpu_target() -> str:
    """The kernels in use: "avx512", "avx2", "neon" or "plain". The variable PYRESIZE_TARGET lowers it."""
    return _target


select_target(os.environ.get("PYRESIZE_TARGET") or "avx512")
