"""Seeded geometries for patches and fold."""

from .oracle import Windows
from .support import length, pick

ORDERS = ("hwc", "chw", "unfold")


def layouts(rank):
    """Channels last, and channels first."""
    spatial = "DHW"[-rank:]
    return f"N{spatial}C", f"NC{spatial}"


def draw_windows(rng, rank, paddings=("valid", "same", "same_lower", "widths")):
    """A geometry with at least one patch."""
    while True:
        spatial = tuple(length(rng, {1: 200, 2: 40, 3: 10}[rank]) for _ in range(rank))
        kernel = tuple(length(rng, {1: 20, 2: 7, 3: 3}[rank]) for _ in range(rank))
        stride = kernel if rng.random() < 0.15 else tuple(pick(rng, (1, 1, 2, 3, 5)) for _ in range(rank))
        dilation = tuple(pick(rng, (1, 1, 1, 2, 3)) for _ in range(rank))
        padding = pick(rng, paddings)
        if padding == "widths":
            padding = tuple(map(tuple, rng.integers(0, 6, (rank, 2)).tolist()))
        windows = Windows(spatial, kernel, stride, dilation, padding)
        if all(windows.grid):
            return windows
