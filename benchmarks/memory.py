"""This process's resident memory, on Linux."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path


def status_bytes(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _forbid_huge_pages(forbids: bool) -> None:
    """Where NumPy has once asked for them, a single byte of the heap can count as 2 MiB."""
    set_thp_disable = 41
    ctypes.CDLL(None).prctl(set_thp_disable, *map(ctypes.c_ulong, (forbids, 0, 0, 0)))


def peak_growth(run: Callable[[], object]) -> int:
    """How far the call raises it, in bytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)  # Otherwise the call could hide in memory freed earlier.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_bytes("VmRSS")
    _forbid_huge_pages(True)
    try:
        run()
    finally:
        _forbid_huge_pages(False)
    return status_bytes("VmHWM") - before
