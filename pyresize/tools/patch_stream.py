"""Patches of an input that arrives in pieces."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._core import native
from pyresize._inputs import as_array
from pyresize.ops.pad import Widths
from pyresize.ops.patches import Ints, Patches

_padded_ops: native.OpCache[Patches] = native.OpCache(lambda op, padding: op.replace(padding=padding))


class PatchStream:
    """`pyresize.patches` for an input that arrives in pieces along one spatial axis (`axis=0`: rows; 1: columns).

    The results of every `push` and of `finish`, joined along that axis of the grid of patches, are the patches of the
    whole input. Only the samples that a later patch needs are kept. `length` is the input's, for a "same" padding that
    depends on it.
    """

    def __init__(
        self,
        kernel: Ints,
        stride: Ints = 1,
        *,
        padding: str | Widths = "valid",
        dilation: Ints = 1,
        fill: Any = 0,
        layout: str | None = None,
        order: str = "hwc",
        axis: int = 0,
        length: int | None = None,
    ) -> None:
        self._op = Patches(kernel, stride, padding=padding, dilation=dilation, fill=fill, layout=layout, order=order)
        self._axis = checks.whole("PatchStream: axis", axis, 0)
        self._length = None if length is None else checks.count("PatchStream: length", length)
        count = self._op._spatial_rank or 2
        if self._axis >= count:
            raise ValueError(f"PatchStream: axis is {axis}, but counts among the {count} spatial axes, from 0")
        self._kernel = self._op._each(self._op.kernel, count)
        self._stride = self._op._each(self._op.stride, count)[axis]
        self._reach = (self._kernel[axis] - 1) * self._op._each(self._op.dilation, count)[axis] + 1
        # The padding is at its extremes when the stride divides the length, and when it leaves one over.
        befores = {self._along(size)[0] for size in ([length] if length else [self._stride, self._stride + 1])}
        if len(befores) > 1:
            raise ValueError(
                f"PatchStream: padding={padding!r} with stride {self._stride} depends on the input's length; "
                "give length, or explicit widths as padding"
            )
        self._next = -befores.pop()  # where the next patch starts
        self._received = self._made = 0
        self._kept: Array | None = None  # the last samples received
        self._finished = False

    def _along(self, length: int) -> tuple[int, int]:
        """The padding before the stream's axis and its number of patches, for an input of this length."""
        return self._op.grid([length] * len(self._kernel), self._kernel)[self._axis]

    def push(self, piece: Any) -> Array:
        """Add a piece of any length, and return the patches that are now complete, which may be none."""
        self._check_open()
        piece = as_array(piece, "PatchStream: piece")
        self._op._result(piece.shape, piece.dtype)
        spatial = self._op.image_axes(piece.ndim)[1]
        if self._axis >= len(spatial):
            raise ValueError(
                f"PatchStream: axis is {self._axis}, but a piece of shape {piece.shape} has one spatial axis"
            )
        axis, kept = spatial[self._axis], self._kept
        if kept is not None and (_without(kept.shape, axis), kept.dtype) != (
            _without(piece.shape, axis),
            piece.dtype,
        ):
            raise ValueError(
                f"PatchStream: piece has shape {piece.shape} and dtype {piece.dtype}, but must match the earlier "
                f"pieces' {kept.dtype} and {_without(kept.shape, axis)} on every axis but {axis}"
            )
        if self._length is not None and self._received + piece.shape[axis] > self._length:
            raise ValueError(f"PatchStream: this piece takes the input past length={self._length}")
        self._received += piece.shape[axis]
        if kept is not None and kept.shape[axis]:
            piece = np.concatenate([kept, piece], axis, dtype=piece.dtype)
        return self._take(piece, max((self._received - self._next - self._reach) // self._stride + 1, 0))

    def finish(self) -> Array:
        """End the input, and return the patches that reach into the padding after it."""
        self._check_open()
        if self._kept is None:
            raise ValueError("PatchStream: finish() needs a piece before it, to know the patches' shape")
        if self._length not in (None, self._received):
            raise ValueError(f"PatchStream: length={self._length}, but the pieces add up to {self._received}")
        self._finished = True
        return self._take(self._kept, self._along(self._received)[1] - self._made)

    def _check_open(self) -> None:
        if self._finished:
            raise ValueError("PatchStream: the stream has finished; make a new one for the next input")

    def _take(self, samples: Array, count: int) -> Array:
        """The next `count` patches, from the input's last `samples`."""
        spatial = self._op.image_axes(samples.ndim)[1]
        axis = spatial[self._axis]
        start = self._next - (self._received - samples.shape[axis])
        span = (count - 1) * self._stride + self._reach if count else 0
        used = _slice(samples, axis, max(start, 0), max(start + span, 0))
        padding = []
        sizes = [used.shape[index] for index in spatial]
        for i, (before, patches) in enumerate(self._op.grid(sizes, self._kernel)):
            reach = (self._kernel[i] - 1) * self._op._each(self._op.dilation, len(sizes))[i] + 1
            needed = (patches - 1) * self._op._each(self._op.stride, len(sizes))[i] + reach if patches else 0
            if i == self._axis:
                before, needed = min(max(-start, 0), span), span
            padding.append((before, max(needed - before - sizes[i], 0)))
        result = _padded_ops.get((self._op, tuple(padding)))(used)
        self._next += count * self._stride
        self._made += count
        self._kept = _slice(samples, axis, max(start + count * self._stride, 0), None).copy()
        return result


def _slice(array: Array, axis: int, start: int, stop: int | None) -> Array:
    return array[(slice(None),) * axis + (slice(start, stop),)]


def _without(shape: tuple[int, ...], axis: int) -> tuple[int | None, ...]:
    return (*shape[:axis], None, *shape[axis + 1 :])
