"""Slow statements of the right answer, which share nothing with the package.

A resize along one axis is a dense matrix here. Coordinates are exact fractions, so ties are decided exactly.
"""

import itertools
import math
from fractions import Fraction

import numpy as np

HALF = Fraction(1, 2)
COORDINATES = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
)
NEAREST = {
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}
RADIUS = {"linear": 1, "cubic": 2, "lanczos": 3}


def kernel(mode, u, a):
    if u >= RADIUS[mode]:
        return 0.0
    if mode == "linear":
        return 1 - u
    if mode == "lanczos":
        return float(u == 0) if u == int(u) else np.sinc(u) * np.sinc(u / 3)
    return ((a + 2) * u - (a + 3)) * u * u + 1 if u < 1 else a * (u - 1) * (u - 2) ** 2


def onnx_length(n, scale):
    return int(np.float32(n) * np.float32(scale))


def onnx_coordinate(d, n, m, g, coordinates, box):
    if coordinates == "asymmetric":
        return d / g
    if coordinates == "align_corners":
        return Fraction(d * (n - 1), max(1, m - 1))
    if coordinates == "tf_crop_and_resize":
        first, last = (Fraction(box[0]), Fraction(box[1]) - 1) if box else (Fraction(0), Fraction(n - 1))
        return first + d * (last - first) / (m - 1) if m > 1 else (first + last) / 2
    if coordinates == "pytorch_half_pixel" and m == 1:
        return Fraction(0)
    shift = n * HALF * (1 - m / (g * n)) if coordinates == "half_pixel_symmetric" else 0
    return shift + (d + HALF) / g - HALF


def onnx_axis(
    n,
    m,
    scale=None,
    box=None,
    *,
    mode,
    coordinates="half_pixel",
    nearest_mode="round_prefer_floor",
    cubic_a=-0.75,
    antialias=False,
    exclude_outside=False,
):
    """The (m, n) weights, and which outputs are extrapolated."""
    g = Fraction(m, n) if scale is None else Fraction(float(np.float32(scale)))
    weights, outside = np.zeros((m, n)), np.zeros(m, bool)
    for d in range(m):
        x = onnx_coordinate(d, n, m, g, coordinates, box)
        if coordinates == "tf_crop_and_resize" and not 0 <= x <= n - 1:
            outside[d] = True
        elif mode == "nearest" and nearest_mode == "pytorch":
            step = np.float32(m) / np.float32(n) if scale is None else np.float32(scale)
            weights[d, d if m == n else min(int(np.float32(d) / step), n - 1)] = 1
        elif mode == "nearest":
            weights[d, min(max(NEAREST[nearest_mode](x), 0), n - 1)] = 1
        else:
            zoom = min(g, 1) if antialias else Fraction(1)
            reach = RADIUS[mode] / zoom
            for i in range(math.ceil(x - reach), math.floor(x + reach) + 1):
                if 0 <= i < n or not exclude_outside:
                    weights[d, min(max(i, 0), n - 1)] += kernel(mode, float(abs(i - x) * zoom), cubic_a)
            weights[d] /= weights[d].sum()
    return weights, outside


def overlap_axis(n, m):
    """Each output is the mean of the input over its own extent."""
    starts, cells = np.arange(m)[:, None] * n, np.arange(n) * m
    return (np.minimum(starts + n, cells + m) - np.maximum(starts, cells)).clip(0) / n


def apply_axes(x, matrices, axes):
    x = x.astype(np.float64)
    for matrix, axis in zip(matrices, axes, strict=True):
        x = np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)
    return x


def rounded(x, matrices, axes):
    """The exact result, saturated, and how far a correctly rounded one of x's dtype may be from it."""
    exact = apply_axes(x, matrices, axes)
    magnitude = apply_axes(np.abs(x.astype(np.float64)), map(np.abs, matrices), axes).max()
    # Sums are float32 up to 16-bit integers and float32, and float64 beyond; each rounds some dozen times.
    wide = x.dtype.name in ("int32", "uint32", "float64")
    tolerance = magnitude * (1e-13 if wide else 1e-6)
    if x.dtype.kind == "f":
        return exact, tolerance + (x.dtype == np.float16) * (np.abs(exact) * 2**-11 + 2**-25)
    return exact.clip(np.iinfo(x.dtype).min, np.iinfo(x.dtype).max), tolerance + 0.5


def pillow_bytes(x, size, mode):
    """Pillow's 22-bit fixed point on an (H, W, C) image, for where Pillow cannot be installed."""
    vertical_first = x.shape[0] - size[0] > max(0, 2 * (x.shape[1] - size[1]))
    for axis in (0, 1) if vertical_first else (1, 0):
        n, m = x.shape[axis], size[axis]
        weights, _ = onnx_axis(n, m, mode=mode, cubic_a=-0.5, antialias=True, exclude_outside=True)
        fixed = np.trunc(weights * 2**22 + np.copysign(0.5, weights))
        x = np.floor(apply_axes(x, [fixed], [axis]) / 2**22 + 0.5).clip(0, 255).astype(np.uint8)
    return x


def pad(x, widths, mode, fill=0):
    """numpy.pad, after the crop that negative widths ask for."""
    kept = (slice(max(0, -a), n - max(0, -b)) for n, (a, b) in zip(x.shape, widths, strict=True))
    x, widths = x[tuple(kept)], np.maximum(widths, 0)
    if mode != "constant":
        return np.pad(x, widths, mode)
    padded = np.zeros(widths.sum(1) + x.shape, x.dtype)
    if np.any(fill):
        padded[...] = fill
    padded[tuple(slice(a, a + n) for n, (a, _) in zip(x.shape, widths, strict=True))] = x
    return padded


class Windows:
    """The patches of (N, *spatial, C) arrays, in the order "hwc"."""

    def __init__(self, spatial, kernel, stride, dilation, padding):
        self.spatial, self.kernel, self.stride, self.dilation = spatial, kernel, stride, dilation
        self.options = {"stride": stride, "dilation": dilation, "padding": padding}
        self.widths, self.grid = [], []
        for axis, (n, k, s, d) in enumerate(zip(spatial, kernel, stride, dilation, strict=True)):
            span = (k - 1) * d + 1
            total = max(0, (math.ceil(n / s) - 1) * s + span - n)
            halves = (total // 2, total - total // 2)
            named = {"valid": (0, 0), "same": halves, "same_lower": halves[::-1]}
            self.widths.append(named[padding] if isinstance(padding, str) else padding[axis])
            self.grid.append(max(0, (n + sum(self.widths[-1]) - span) // s + 1))

    def _taps(self):
        """For each cell of the kernel: its index in the patches, and its samples in the padded array."""
        for cell in itertools.product(*map(range, self.kernel)):
            steps = zip(cell, self.dilation, self.stride, self.grid, strict=True)
            samples = (slice(i * d, i * d + count * s, s) for i, d, s, count in steps)
            yield (..., *cell, slice(None)), (slice(None), *samples)

    def patches(self, x, fill=0):
        padded = pad(x, [(0, 0), *self.widths, (0, 0)], "constant", fill)
        result = np.empty((len(x), *self.grid, *self.kernel, x.shape[-1]), x.dtype)
        for cell, samples in self._taps():
            result[cell] = padded[samples]
        return result

    def fold(self, patches):
        padded = [n + sum(pair) for n, pair in zip(self.spatial, self.widths, strict=True)]
        total = np.zeros((len(patches), *padded, patches.shape[-1]))
        for cell, samples in self._taps():
            total[samples] += patches[cell]
        return pad(total, -np.array([(0, 0), *self.widths, (0, 0)]), "constant")

    def in_order(self, patches, order):
        if order == "hwc":
            return patches
        chw = np.moveaxis(patches, -1, 1 + len(self.grid))
        if order == "chw":
            return np.ascontiguousarray(chw)
        columns = chw.reshape(len(chw), math.prod(self.grid), patches.shape[-1] * math.prod(self.kernel))
        return np.ascontiguousarray(columns.swapaxes(1, 2))


def normalize(x, mean, std, max_value):
    """For channels last."""
    return (x.astype(np.float32) / np.float32(max_value) - np.float32(mean)) / np.float32(std)
