"""Patches of an input that arrives in pieces."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Facts, Form
from pyresize._base.regions import index_of, narrowed, whole
from pyresize._base.symbols import Symbol
from pyresize._inputs import read
from pyresize.ops.pad import Widths
from pyresize.ops.patches import Patches
from pyresize.ops.windows import Ints, Windowed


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
        self._received = self._made = 0
        self._kept: Array | None = None  # the last samples received
        self._finished = False

    def _begin(self, piece: Array, facts: Facts) -> None:
        """The first piece settles the layout."""
        unknown = [Symbol()] * (piece.ndim - 1)  # the lengths of a piece say nothing of it
        bound = self._op.bind(Form((*unknown, *piece.shape[-1:]), piece.dtype, facts))
        if self._axis >= len(bound.windows):
            raise ValueError(
                f"PatchStream: axis is {self._axis}, but counts among {len(bound.windows)} spatial axes, from 0"
            )
        self._form, self._window = Form(piece.shape, piece.dtype, Facts(bound.layout)), bound.windows[self._axis]
        # The padding is at its extremes when the stride divides the length, and when it leaves one over.
        stride = self._window.stride
        lengths = [self._length] if self._length else [stride, stride + 1]
        if len({self._bound(length).windows[self._axis].before for length in lengths}) > 1:
            raise ValueError(
                f"PatchStream: padding={self._op.padding!r} with stride {stride} depends on the input's length; "
                "give length, or explicit widths as padding"
            )
        self._kept = self._last(piece, 0)

    def _bound(self, length: int) -> Windowed:
        """The op on a whole input of this length."""
        shape, axis = self._form.shape, self._window.axis
        return self._op.bind(self._form.with_shape((*shape[:axis], length, *shape[axis + 1 :])))

    def _last(self, samples: Array, count: int) -> Array:
        axis, length = self._window.axis, samples.shape[self._window.axis]
        return samples[index_of(narrowed(whole(samples.shape), axis, max(length - count, 0), length))]

    def push(self, piece: Any) -> Array:
        """Add a piece of any length, and return the patches that are now complete, which may be none."""
        self._check_open()
        pixels, facts = read(piece, "PatchStream: piece", self._op.colours)
        piece = np.asarray(pixels)
        if self._kept is None:
            self._begin(piece, facts)
        kept, axis = self._kept, self._window.axis
        assert kept is not None
        if (_without(kept.shape, axis), kept.dtype) != (_without(piece.shape, axis), piece.dtype):
            raise ValueError(
                f"PatchStream: piece has shape {piece.shape} and dtype {piece.dtype}, but must match the earlier "
                f"pieces' {kept.dtype} and {_without(kept.shape, axis)} on every axis but {axis}"
            )
        if self._length is not None and self._received + piece.shape[axis] > self._length:
            raise ValueError(f"PatchStream: this piece takes the input past length={self._length}")
        self._received += piece.shape[axis]
        bound = self._bound(self._length or self._received + 1)
        window = bound.windows[self._axis]
        complete = max((self._received + window.before - window.reach) // window.stride + 1, self._made)
        return self._take(
            bound, np.concatenate([kept, piece], axis, dtype=kept.dtype) if kept.size else piece, complete
        )

    def finish(self) -> Array:
        """End the input, and return the patches that reach into the padding after it."""
        self._check_open()
        if self._kept is None:
            raise ValueError("PatchStream: finish() needs a piece before it, to know the patches' shape")
        if self._length not in (None, self._received):
            raise ValueError(f"PatchStream: length={self._length}, but the pieces add up to {self._received}")
        self._finished, bound = True, self._bound(self._received)
        return self._take(bound, self._kept, bound.windows[self._axis].positions)

    def _check_open(self) -> None:
        if self._finished:
            raise ValueError("PatchStream: the stream has finished; make a new one for the next input")

    def _take(self, bound: Windowed, samples: Array, stop: int) -> Array:
        """The patches up to position `stop`, from the input's last `samples`."""
        window, grid = bound.windows[self._axis], whole(tuple([each.positions for each in bound.windows]))
        needs, part = bound.at(
            whole(bound.result.shape[: len(bound.batch)]), narrowed(grid, self._axis, self._made, stop)
        )
        low, high = needs[window.axis]
        first = max(samples.shape[window.axis] - (self._received - low), 0)
        source = samples[index_of(narrowed(needs, window.axis, first, first + high - low))]
        self._made = stop
        self._kept = self._last(samples, max(self._received + window.before - stop * window.stride, 0)).copy()
        return self._op.run_once(part, source, None, None)


def _without(shape: tuple[int, ...], axis: int) -> tuple[int | None, ...]:
    return (*shape[:axis], None, *shape[axis + 1 :])
