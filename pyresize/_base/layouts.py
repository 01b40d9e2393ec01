"""Which axes an op works on, from its arguments, from what is known of the input, or from the shape alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from pyresize._base import checks
from pyresize._base.checks import Array
from pyresize._base.forms import Form

Order = tuple[int | None, ...]  # for each axis of a result, the input's; None for a channel axis that gray gains
SPATIAL = "DHW"
_LAYOUT = re.compile(r"(?=.*[DHW])(?!.*([CDHW]).*\1)[NCDHW]+")
MOST_CHANNELS = 4  # of an image whose layout is not stated
ASK = "give layout (such as 'NCHW' or 'HWC') or axes"


def check_layout(where: str, layout: object) -> str | None:
    if layout is None or (type(layout) is str and layout in USUAL):
        return layout
    if not (isinstance(layout, str) and _LAYOUT.fullmatch(layout)):
        raise ValueError(
            f"{where} is {layout!r}; give one of the letters N, C, D, H and W for each axis, as in 'NCHW', "
            "with at least one of D, H and W, and none but N twice"
        )
    return str(layout)


def check_selection(name: str, layout: object, axes: Any) -> tuple[str | None, tuple[int, ...] | None]:
    if axes is None:
        return check_layout(f"{name}: layout", layout), None
    if layout is not None:
        raise ValueError(f"{name}: give layout or axes, not both (layout={layout!r}, axes={axes!r})")
    chosen = checks.each(f"{name}: axes", axes if checks.is_sequence(axes) else (axes,), checks.whole)
    if len(set(chosen)) != len(chosen):
        raise ValueError(f"{name}: axes={chosen} names an axis twice")
    return None, chosen


def spatial_axes(layout: str) -> tuple[int, ...]:
    return USUAL.get(layout) or tuple([axis for axis, letter in enumerate(layout) if letter in SPATIAL])


USUAL: dict[str, tuple[int, ...]] = {}  # with their spatial axes, which a new shape then need not work out
for _layout in ("W", "WC", "NCW", "HW", "HWC", "CHW", "NHWC", "NCHW", "DHW", "DHWC", "CDHW", "NCDHW", "NDHWC"):
    USUAL[_layout] = spatial_axes(_layout)


def channel_axis(layout: str | None, rank: int) -> int:
    """-1 if there is none."""
    return layout.find("C") if layout else rank - 1


def count_named(layout: str | None, axes: tuple[int, ...] | None) -> int | None:
    return len(spatial_axes(layout)) if layout else len(axes) if axes else None


def order(layout: str, to: str) -> Order:
    batch = iter([axis for axis, letter in enumerate(layout) if letter == "N"])
    return tuple(
        [next(batch) if letter == "N" else layout.index(letter) if letter in layout else None for letter in to]
    )


def in_input_order(result: Array, places: Sequence[int]) -> Array:
    """A view whose axis i is the result's `places[i]`. Any other must have size 1."""
    others = [axis for axis in range(result.ndim) if axis not in places]
    return result.transpose([*others, *places]).squeeze(tuple(range(len(others))))


def check_rank(name: str, rank: int | None, entries: str, shape: Sequence[object]) -> None:
    if rank is not None and rank != len(shape):
        raise ValueError(f"{name}: the {entries} are for rank {rank}, but x has shape {tuple(shape)}")


def known_layout(name: str, stated: str | None, form: Form) -> str | None:
    """The one that the op states, once it is checked; else the one that came with the input."""
    known, rank = form.facts.layout, len(form.shape)
    known = known if known and len(known) == rank else None
    if stated is None or stated == known:
        return known
    if len(stated) != rank:
        raise ValueError(f"{name}: layout={stated!r} has {len(stated)} axes, but x has {rank}")
    if known and "C" in known and known.find("C") != stated.find("C"):
        raise ValueError(f"{name}: layout is {stated!r}, but x is known to be {known!r}")
    return stated


def counted_from_start(name: str, axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    chosen = tuple([axis % rank for axis in axes if -rank <= axis < rank])
    if len(set(chosen)) != len(axes):
        raise ValueError(f"{name}: axes={axes} must name different axes of x, which has {rank}")
    return chosen


def may_be_channels(size: object) -> bool:
    return isinstance(size, int) and size <= MOST_CHANNELS


def may_be_channels_of_signal(size: object, length: object) -> bool:
    """Surround sound has 8."""
    return isinstance(size, int) and isinstance(length, int) and size <= 8 and length > 16 * size


def check_not_a_tensor_batch(name: str, form: Form, channels_first: bool = False) -> None:
    if len(form.shape) >= 4 and (channels_first or form.facts.origin == "tensor"):
        raise ValueError(f"{name}: x has shape {form.shape}, and may have its channels first or last; {ASK}")


def guessed_layout(name: str, count: int, form: Form, channels_first: bool = False) -> str:
    """Any batch axes, `count` spatial ones, and the channels, where the shape allows no other plausible reading.

    `channels_first` says that the op comes from a library whose batches are laid out so.
    """
    check_not_a_tensor_batch(name, form, channels_first)
    if not may_be_channels(form.shape[-1]):
        raise ValueError(f"{name}: cannot tell which {count} axes of shape {form.shape} to change; {ASK}")
    return SPATIAL[-count:].rjust(count, "D").rjust(len(form.shape) - 1, "N") + "C"


def chosen_axes(
    name: str,
    layout: str | None,
    axes: tuple[int, ...] | None,
    count: int | None,
    form: Form,
    channels_first: bool = False,
) -> tuple[tuple[int, ...], str | None]:
    """The axes that a size for `count` axes, or for any number, applies to; and the layout, if it is now known."""
    rank, known = len(form.shape), known_layout(name, layout, form)
    if axes:
        return counted_from_start(name, axes, rank), known
    if known and count in (None, len(spatial := spatial_axes(known))):
        return spatial, known
    count = count or (1 if rank == 1 else 2)
    if count == rank:
        return tuple(range(rank)), known
    if count > rank or (known and not known.endswith("C")):
        raise ValueError(f"{name}: size or scale is for {count} axes, but x has shape {form.shape}; {ASK}")
    guessed = guessed_layout(name, count, form, channels_first)
    return spatial_axes(guessed), known or guessed
