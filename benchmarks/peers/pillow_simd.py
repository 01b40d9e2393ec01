"""Pillow-SIMD, from the folder that PILLOW_SIMD names. It installs as `PIL`, so it cannot share Pillow's.

CC="cc -mavx2" pip install --no-binary :all: --target build/pillow-simd pillow-simd
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from ..jobs import Array, Job
from ..timing import Entry
from .pillow_core import FILTERS, resize_entries


def _load_extension() -> ModuleType:
    folder = Path(os.environ.get("PILLOW_SIMD", Path(__file__).parents[2] / "build" / "pillow-simd"))
    spec = PathFinder.find_spec("pillow_simd._imaging", [str(folder / "PIL")])
    if spec is None or spec.loader is None:
        raise ImportError(f"no Pillow-SIMD in {folder}")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_CORE = _load_extension()


def entries(job: Job, x: Array) -> Iterator[Entry]:
    return resize_entries("Pillow-SIMD", _CORE, FILTERS, job, x)
