"""Seeds, and the random numbers that follow from them."""

from __future__ import annotations

import operator
import os
from typing import SupportsIndex

from pyresize._core.native import Dice

__all__ = ["Dice", "check_seed"]


def check_seed(where: str, seed: SupportsIndex | None) -> int:
    """With None it is a new one from the system, so that every call and every forked process has its own."""
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"{where}: seed must be None or a whole number from 0 to 2**64 - 1, not {seed!r}")
    return operator.index(seed)
