"""The array functions. Unless it takes a short cut, each calls its op, which is kept for the next call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyresize._base.checks import Array
from pyresize._core.native import OpCache, fold_cut, named_resize_cut, normalize_cut, pad_cut, patches_cut
from pyresize.ops.fold import Fold
from pyresize.ops.frames import MODE_CODES
from pyresize.ops.normalize import Normalize
from pyresize.ops.pad import Pad, Widths
from pyresize.ops.patches import Patches
from pyresize.ops.resize import Ranges, Resize, Size
from pyresize.ops.resizing.arguments import Spacing
from pyresize.ops.short_cuts import RESIZES, read_plainly
from pyresize.ops.windows import Ints

_resize = OpCache(
    Resize,
    "size scale mode like layout axes antialias coordinates nearest_mode cubic_a exclude_outside "
    "edge box fill alpha dtype spacing nodata clip reducing_gap",
).get
_pad = OpCache(Pad, "widths mode fill layout axes").get
_patches = OpCache(Patches, "kernel stride padding dilation fill layout order").get
_fold = OpCache(Fold, "size stride padding dilation reduce layout order kernel").get
_normalize = OpCache(Normalize, "mean std max_value layout to dtype").get


def resize(
    x: Any,
    size: Size | None = None,
    *,
    scale: float | Sequence[float] | None = None,
    spacing: Spacing | None = None,
    mode: str | Sequence[str] = "linear",
    like: str = "pillow",
    layout: str | None = None,
    axes: int | Sequence[int] | None = None,
    antialias: bool | None = None,
    coordinates: str | None = None,
    nearest_mode: str | None = None,
    cubic_a: float | None = None,
    exclude_outside: bool | None = None,
    edge: str | None = None,
    box: Ranges | None = None,
    fill: Any = 0,
    alpha: bool = False,
    dtype: Any = None,
    nodata: float | None = None,
    clip: bool | None = None,
    reducing_gap: float | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Resize an array, a CPU tensor or a PIL image, with the result of the library that `like` names.

    Args:
        size: The new sizes in array order, as in `(height, width)`; or `Shortest(n)` or `Longest(n)`.
        scale: Instead of `size`: a factor, or one for each axis. The sizes follow the rule of `like`.
        spacing: Instead of `size`: `(old, new)`, the distances between samples along each axis.
        mode: "nearest", "linear", "cubic", "area", "lanczos", another filter that `like` has, or "label" for the class
            with the most weight; or one for each axis.
        like: "pillow", "opencv", "torch", "tensorflow", "onnx", "scipy", or another of docs/libraries.md.
        layout, axes: Which axes change, as in `layout="NCHW"` or `axes=(2, 3)`. With neither: all, if `size` has an
            entry for each; else those before the last, if that has at most 4 channels.
        antialias, coordinates, nearest_mode, cubic_a, exclude_outside: Override one part, in ONNX's words.
        edge: What lies beyond the ends, in SciPy's words: "nearest", "mirror" or "reflect".
        box: The source region in pixels, a `(start, stop)` for each resized axis.
        fill: The value outside the source, with `coordinates="tf_crop_and_resize"`.
        alpha: The last channel is straight alpha, so premultiply. A PIL image says so itself.
        dtype: The result's; the input's by default.
        nodata: NaN or a number that marks missing samples, which are left out. A masked array needs none.
        clip: Keep the result within the range of `x`; by default only with `like="skimage"`.
        reducing_gap: Pillow's: first average whole blocks, as far as leaves this many times the new size.
        out: Write here and return it.
        threads: At most this many; `get_num_threads()` by default.
    """
    is_usual = (
        scale is None and axes is None and box is None and dtype is None and coordinates is None
        and nearest_mode is None and cubic_a is None and exclude_outside is None and edge is None and spacing is None
        and nodata is None and clip is None and reducing_gap is None and alpha is False and type(fill) is int
    )  # fmt: skip
    if is_usual:
        pixels, facts = read_plainly(x, "resize: x")
        short_cut = named_resize_cut(RESIZES, size, mode, like, layout, antialias)
        if (result := short_cut.run(pixels, facts, out, threads)) is not None:
            return result
    arguments = (
        size, scale, mode, like, layout, axes, antialias, coordinates, nearest_mode, cubic_a, exclude_outside,
        edge, box, fill, alpha, dtype, spacing, nodata, clip, reducing_gap,
    )  # fmt: skip
    return _resize(arguments)(x, out=out, threads=threads)


def pad(
    x: Any,
    widths: Widths | Mapping[int, int | Sequence[int]],
    mode: str = "constant",
    *,
    fill: Any = 0,
    layout: str | None = None,
    axes: int | Sequence[int] | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Pad as `numpy.pad` does; a negative width crops first.

    Args:
        widths: A number, `(before, after)`, or such a pair for each axis: for all axes, for the spatial ones of
            `layout`, or for `axes`.
        mode: "constant", "edge", "reflect", "symmetric" or "wrap".
        fill: For "constant": a value, or one for each channel (the C of `layout`, else the last axis).
    """
    if axes is None and type(fill) is int and fill == 0:
        pixels, facts = read_plainly(x, "pad: x")
        if (result := pad_cut(MODE_CODES, widths, mode, layout).run(pixels, facts, out, threads)) is not None:
            return result
    return _pad((widths, mode, fill, layout, axes))(x, out=out, threads=threads)


def patches(
    x: Any,
    kernel: Ints,
    stride: Ints = 1,
    *,
    padding: str | Widths = "valid",
    dilation: Ints = 1,
    fill: Any = 0,
    layout: str | None = None,
    order: str = "hwc",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Copy out the windows that a convolution over one to three axes would see.

    Args:
        padding: "valid", "same" (the odd cell goes last), "same_lower", or widths as in `pad`.
        layout: Without it, `x` has the kernel's axes alone, or any batch axes before them and channels after.
        order: "hwc" gives `(*batch, oh, ow, kh, kw, C)`, "chw" `(*batch, oh, ow, C, kh, kw)`, and "unfold" torch's
            `(*batch, C*kh*kw, oh*ow)`.
    """
    if type(dilation) is type(fill) is int and dilation == 1 and fill == 0:
        pixels, facts = read_plainly(x, "patches: x")
        if (result := patches_cut(kernel, stride, padding, layout, order).run(pixels, facts, out, threads)) is not None:
            return result
    return _patches((kernel, stride, padding, dilation, fill, layout, order))(x, out=out, threads=threads)


def fold(
    patches: Any,
    size: Ints,
    stride: Ints = 1,
    *,
    padding: str | Widths = "valid",
    dilation: Ints = 1,
    reduce: Any = "sum",
    layout: str | None = None,
    order: str = "hwc",
    kernel: Ints | None = None,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """Put patches back into an image whose spatial axes have `size`; the other options are those of `patches`.

    Args:
        reduce: "sum", "mean", or a window in the kernel's shape for a weighted mean. What no patch covers is 0.
        layout: The result's; channels-last by default.
        kernel: Needed only with `order="unfold"`, whose shape hides it.
    """
    if type(dilation) is int and type(reduce) is str and (dilation, reduce) == (1, "sum"):
        short_cut = fold_cut(size, kernel, stride, padding, layout, order)
        if (result := short_cut.run(*read_plainly(patches, "fold: x"), out, threads)) is not None:
            return result
    op = _fold((size, stride, padding, dilation, reduce, layout, order, kernel))
    return op(patches, out=out, threads=threads)


def normalize(
    x: Any,
    mean: float | Sequence[float],
    std: float | Sequence[float],
    *,
    max_value: float | None = None,
    layout: str | None = None,
    to: str | None = None,
    dtype: Any = "float32",
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """`(x / max_value - mean) / std` for each channel, with the bits that float32 arithmetic gives.

    Args:
        max_value: 255 for uint8. Other dtypes must give it, since they may be in either range.
        layout: Where the channels are, if not last.
        to: The result's layout, such as "CHW", made in the same pass.
        dtype: float32 or float16.
    """
    pixels, facts = read_plainly(x, "normalize: x")
    if (result := normalize_cut(mean, std, max_value, layout, to, dtype).run(pixels, facts, out, threads)) is not None:
        return result
    return _normalize((mean, std, max_value, layout, to, dtype))(x, out=out, threads=threads)
