"""Random warps, and an independent float64 oracle for them."""

import itertools

import numpy as np

from .support import pick

LIKES = ("opencv", "pillow", "torch", "scipy")
MODES = ("nearest", "linear", "cubic")
EDGES = ("constant", "nearest", "mirror", "reflect", "wrap")
PAD_MODES = dict(zip(EDGES, ("constant", "edge", "reflect", "symmetric", "wrap"), strict=True))


def pixel_matrix(rng, sizes, result_sizes, perspective=False):
    """Homogeneous, from output to input, with the axes in the order of `sizes`. Short numbers make many ties."""
    rank = len(sizes)
    matrix, kind = np.eye(rank + 1), rng.random()
    turn = np.linalg.qr(rng.normal(size=(rank, rank)))[0] if kind > 0.15 else np.diag(rng.choice([1, 1, -1], rank))
    matrix[:rank, :rank] = turn * rng.uniform(0.5, 2, rank)
    matrix[:rank, rank] = np.divide(sizes, 2) - matrix[:rank, :rank] @ result_sizes / 2 + rng.normal(0, 3, rank)
    steps = pick(rng, (4, 10, 2**40, 2**40))
    matrix = np.round(matrix * steps) / steps
    if perspective:
        matrix[rank, :rank] = rng.uniform(-0.3, 0.3, rank) / np.maximum(result_sizes, 10)
    return matrix


def matrix_for(rng, like, sizes, result_sizes, perspective=False):
    """In the library's own form. OpenCV's is from output to input."""
    if like == "scipy":
        return pixel_matrix(rng, sizes, result_sizes)
    if like == "torch":
        unit = np.eye(len(sizes), len(sizes) + 1) + rng.normal(0, 0.4, (len(sizes), len(sizes) + 1))
        return np.round(unit, pick(rng, (1, 9)))
    return pixel_matrix(rng, sizes[::-1], result_sizes[::-1], perspective)[: 2 + perspective]


def options_for(like):
    return {"like": like, "inverse": True} if like == "opencv" else {"like": like}


def indexes_read(like, matrix, sizes, result_sizes):
    """(rank, *result_sizes): where each output lies among the input's indexes."""
    rank, order = len(sizes), slice(None, None, 1 if like == "scipy" else -1)
    column = (rank, *[1] * rank)
    points = np.indices(result_sizes) + 0.5 * (like in ("pillow", "torch"))
    if like == "torch":
        points = 2 * points / np.reshape(result_sizes, column) - 1
    moved = np.tensordot(matrix, np.concatenate([points[order], np.ones((1, *result_sizes))]), 1)
    moved = (moved[:rank] / moved[rank] if len(moved) > rank else moved)[order]
    if like == "torch":
        moved = (moved + 1) * np.reshape(sizes, column) / 2
    return moved - 0.5 * (like in ("pillow", "torch"))


def _weight(like, mode, distance):
    d, a = np.abs(distance), -1 if like == "pillow" else -0.75
    if mode == "linear":
        return np.maximum(1 - d, 0)
    if like == "scipy":
        return np.where(d < 1, 2 / 3 - d**2 + d**3 / 2, np.maximum(2 - d, 0) ** 3 / 6)
    return np.where(d < 1, (a + 2) * d**3 - (a + 3) * d**2 + 1, np.where(d < 2, a * (d - 1) * (d - 2) ** 2, 0))


def oracle(x, points, like, mode, edge, fill):
    """For channels last, the modes that blend, and edges that act on each tap. SciPy's cubic has no prefilter."""
    reach = int(np.abs(points).max()) + 4
    padding = {"constant_values": fill} if edge == "constant" else {}
    padded = np.pad(x.astype(np.float64), [(reach, reach)] * len(points) + [(0, 0)], PAD_MODES[edge], **padding)
    total = 0
    for offsets in itertools.product(range(-1, 3), repeat=len(points)):
        taps = [np.floor(axis).astype(int) + offset for axis, offset in zip(points, offsets, strict=True)]
        weight = np.prod([_weight(like, mode, tap - axis) for tap, axis in zip(taps, points, strict=True)], axis=0)
        total = total + weight[..., None] * padded[tuple(tap + reach for tap in taps)]
    return total
