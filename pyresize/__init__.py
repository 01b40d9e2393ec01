"""Resize, pad and patch extraction for NumPy arrays, with the result of the library you name."""

import importlib
import os
import threading
from typing import TYPE_CHECKING, Any

from pyresize._base.sizes import Fit, Longest, Shortest
from pyresize._base.spec import Spec
from pyresize._core import cpu_target
from pyresize._core.threads import get_num_threads, set_num_threads, set_thread_affinity
from pyresize.functions import fold, normalize, pad, patches, resize
from pyresize.ops.base import Op
from pyresize.ops.crop import Crop, Flip
from pyresize.ops.fold import Fold
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Resize
from pyresize.tools.patch_stream import PatchStream

if TYPE_CHECKING:
    from pyresize import presets
    from pyresize._inputs.files import read_image
    from pyresize.graph import Graph
    from pyresize.ops.argmax import ArgMax
    from pyresize.ops.create import create_op
    from pyresize.ops.identity import Add, Identity, IdentityLoss
    from pyresize.ops.random import RandomCrop, RandomFlip, RandomResizedCrop
    from pyresize.ops.warps.functions import sample, warp
    from pyresize.ops.warps.random import RandomAffine, RandomRotation
    from pyresize.ops.warps.rotate import Rotate
    from pyresize.ops.warps.sample import Sample
    from pyresize.ops.warps.warp import Warp
    from pyresize.pipeline import Boxes, Mask, Pipeline, Points
    from pyresize.tools.explain import explain
    from pyresize.tools.identify import identify
    from pyresize.tools.tiling import tiled

# Imported on first use, so that a program that only resizes starts quickly.
_LAZY_NAMES = {
    "Add": "ops.identity",
    **dict.fromkeys(["Boxes", "Mask", "Points"], "pipeline"),
    **dict.fromkeys(["RandomCrop", "RandomFlip", "RandomResizedCrop"], "ops.random"),
    **dict.fromkeys(["RandomAffine", "RandomRotation"], "ops.warps.random"),
    **dict.fromkeys(["sample", "warp"], "ops.warps.functions"),
    "Rotate": "ops.warps.rotate",
    "Sample": "ops.warps.sample",
    "Warp": "ops.warps.warp",
    "read_image": "_inputs.files",
    "ArgMax": "ops.argmax",
    "Graph": "graph",
    "Identity": "ops.identity",
    "IdentityLoss": "ops.identity",
    "Pipeline": "pipeline",
    "create_op": "ops.create",
    "explain": "tools.explain",
    "identify": "tools.identify",
    "tiled": "tools.tiling",
}
_LAZY_MODULES = ("dask", "onnx", "presets", "torch", "xarray")

# A child that was forked in the middle of an import would wait for ever for its end.
_importing = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
    )

__version__ = "0.2.0"
__all__ = [
    "Add",
    "ArgMax",
    "Boxes",
    "Crop",
    "Fit",
    "Flip",
    "Fold",
    "Graph",
    "Identity",
    "IdentityLoss",
    "Longest",
    "Mask",
    "Normalize",
    "Op",
    "Pad",
    "PatchStream",
    "Patches",
    "Pipeline",
    "Points",
    "RandomAffine",
    "RandomCrop",
    "RandomFlip",
    "RandomResizedCrop",
    "RandomRotation",
    "Resize",
    "Rotate",
    "Sample",
    "Shortest",
    "Spec",
    "Warp",
    "cpu_target",
    "create_op",
    "explain",
    "fold",
    "get_include",
    "get_num_threads",
    "identify",
    "normalize",
    "pad",
    "patches",
    "presets",
    "read_image",
    "resize",
    "sample",
    "set_num_threads",
    "set_thread_affinity",
    "tiled",
    "warp",
]


def get_include() -> str:
    """The folder that holds pyresize.h."""
    package = os.path.dirname(os.path.abspath(__file__))
    shipped = os.path.join(package, "include")
    return shipped if os.path.isdir(shipped) else os.path.join(os.path.dirname(package), "include")


def __getattr__(name: str) -> Any:
    if name not in _LAZY_NAMES and name not in _LAZY_MODULES:
        raise AttributeError(f"module 'pyresize' has no attribute {name!r}")
    with _importing:
        module = importlib.import_module(f"pyresize.{_LAZY_NAMES.get(name, name)}")
    value = globals()[name] = getattr(module, name) if name in _LAZY_NAMES else module
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
