"""This process's resident memory, on Linux."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path


def status_bytes(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_growth(run: Callable[[], object]) -> int:
    """How far the call raises it, in bytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)  # Otherwise the call could hide in memory freed earlier.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_bytes("VmRSS")
    run()
    return status_bytes("VmHWM") - before
