"""Which Bounds a resize is made of, where it is more than one weighted sum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyresize._base import checks
from pyresize._base.forms import Form
from pyresize._base.regions import whole
from pyresize._core import native
from pyresize.ops.bound import Bound
from pyresize.ops.resizing.clipped import Clipped
from pyresize.ops.resizing.labels import Voted
from pyresize.ops.resizing.modes import NEAREST, WITHOUT_LOBES
from pyresize.ops.resizing.nodata import Reweighed, item_of
from pyresize.ops.resizing.reduced import reduced
from pyresize.ops.resizing.stages import mode_by_mode, slice_by_slice

if TYPE_CHECKING:
    from pyresize.ops.resize import Resize, Resized


def _sums(plain: Resized, modes: dict[int, str]) -> Bound:
    return mode_by_mode(plain, modes) if plain.op.nodata is None else Reweighed(plain, modes)


def _filtered(plain: Resized, modes: dict[int, str], sliced: Sequence[int] = ()) -> Bound:
    op = plain.op
    if op.mode == "label":
        return Voted(plain, modes)
    inner = _sums(plain, modes) if op.reducing_gap is None else reduced(plain, modes, lambda rest: _sums(rest, modes))
    return (
        Clipped(op, plain.source, whole(plain.source.shape), inner, sliced) if op.clips_any(modes.values()) else inner
    )


def _nearest(plain: Resized, modes: dict[int, str]) -> Bound:
    """No-data is a value like any other, unless samples are blurred or converted."""
    op = plain.op
    if op.nodata is None:
        return plain
    if op.blurs_nearest(plain.source.dtype):
        return Reweighed(plain, modes)
    if plain.result.dtype != plain.source.dtype:
        return Reweighed(plain.varied(plain.source, plain.axes, plain.result.dtype, antialias=False), modes)
    item_of(op.nodata, plain.source.dtype)
    return plain


def chosen(plain: Resized) -> Bound:
    op, numbers = plain.op, plain.numbers
    modes = dict(zip(numbers, checks.per_axis("resize: mode", op.mode, numbers), strict=True))
    if plain.alpha_axis >= 0 and (op.nodata is not None or "label" in op.modes):
        raise ValueError("resize: an image with alpha takes neither nodata nor mode='label'; pass a plain array")
    picked = [axis for axis in plain.axes if modes[axis.number] in NEAREST]
    others = [axis for axis in plain.axes if axis not in picked]
    if type(op.mode) is str:
        return _filtered(plain, modes) if others else _nearest(plain, modes)
    if len(op.modes) == 1:
        return chosen(plain.varied(plain.source, plain.axes, plain.result.dtype, mode=op.mode[0]))

    def resize_slices(form: Form) -> Bound:
        slices = plain.varied(form, others, plain.result.dtype, mode=modes[others[0].number])
        return _filtered(slices, modes, [axis.number for axis in picked])

    return slice_by_slice(plain, modes, picked, resize_slices) if picked else resize_slices(plain.source)


def short_cut_of(op: Resize) -> native.ShortCut:
    """For one with no options that every short cut lacks."""
    if op.is_plain:
        return native.resize_cut(op.options_for(str(op.mode)), op.size, op.layout)
    if type(op.mode) is not str or op.mode in NEAREST or op.clips_any([op.mode]):
        return native.NO_SHORT_CUT
    options = op.options_for(op.mode)
    if op.reducing_gap is not None:
        is_sum = op.nodata is None and op.mode != "label"
        return native.reduced_cut(options, op.size, op.layout, op.reducing_gap) if is_sum else native.NO_SHORT_CUT
    if op.mode == "label":
        return native.votes_cut(options, op.size, op.layout) if op.nodata is None else native.NO_SHORT_CUT
    return native.valid_sums_cut(options, op.size, op.layout, op.nodata, op.mode not in WITHOUT_LOBES)
