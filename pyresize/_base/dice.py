"""Random numbers that depend on a seed, an epoch and an index alone."""

from __future__ import annotations

import operator
import os
from typing import SupportsIndex

_MASK = 2**64 - 1


def check_seed(where: str, seed: SupportsIndex | None) -> int:
    """With None it is a new one from the system, so that every call and every forked process has its own."""
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= operator.index(seed) <= _MASK:
        raise ValueError(f"{where}: seed must be None or a whole number from 0 to 2**64 - 1, not {seed!r}")
    return operator.index(seed)


class Dice:
    """SplitMix64, by Steele, Lea and Flood. Seeding one of NumPy's takes longer than resizing a small image."""

    def __init__(self, seed: int, epoch: int = 0, index: int = 0) -> None:
        self._state = seed
        self._state = self.bits() ^ epoch
        self._state = self.bits() ^ index
        self._state = self.bits()

    def bits(self) -> int:
        """64 of them."""
        value = self._state = (self._state + 0x9E3779B97F4A7C15) & _MASK
        value = ((value ^ value >> 30) * 0xBF58476D1CE4E5B9) & _MASK
        value = ((value ^ value >> 27) * 0x94D049BB133111EB) & _MASK
        return value ^ value >> 31

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * (self.bits() >> 11) * 2.0**-53

    def below(self, stop: int) -> int:
        return self.bits() * stop >> 64
