"""Arrays placed where a stray access shows."""

import ctypes
import mmap
import sys

import numpy as np


def _forbid(start, size):
    if sys.platform == "win32":
        no_access = 1
        assert ctypes.windll.kernel32.VirtualProtect(start, size, no_access, ctypes.byref(ctypes.c_ulong()))
    else:
        assert ctypes.CDLL(None).mprotect(start, size, 0) == 0


class GuardedBuffer:
    """Memory between two pages that end the process when touched."""

    def __init__(self, size=1 << 22):
        page = mmap.PAGESIZE
        whole = np.frombuffer(mmap.mmap(-1, size + 2 * page), np.uint8)
        for offset in (0, page + size):
            _forbid(ctypes.c_void_p(whole.ctypes.data + offset), ctypes.c_size_t(page))
        self.bytes = whole[page:-page]

    def holding(self, x, side):
        """A copy of `x` with its strides, whose lowest or highest byte is next to a guard page."""
        reaches = [(n - 1) * stride for n, stride in zip(x.shape, x.strides, strict=True)]
        below, above = -sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0) + x.itemsize
        offset = below if side == "start" else len(self.bytes) - above
        copy = np.ndarray(x.shape, x.dtype, self.bytes, offset, x.strides)
        copy[...] = x
        return copy


def _inside(x, shape, index):
    view = np.zeros(shape, x.dtype)[index]
    view[...] = x
    return view


def _flipped(axis):
    return lambda x: np.flip(np.flip(x, axis).copy(), axis)


def _unaligned(x):
    view = np.ndarray(x.shape, x.dtype, np.zeros(x.nbytes + 1, np.uint8), 1)
    view[...] = x
    return view


def _in_records(x):
    """Strides that are no multiple of the item size."""
    records = np.zeros(x.shape, [("tag", np.uint8), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


# Each holds the values of an array of three or more axes in another way.
VIEWS = {
    "contiguous": np.array,
    "flipped": _flipped(1),
    "mirrored": _flipped(2),
    "bgr": _flipped(-1),
    "reversed": _flipped(None),
    "transposed": np.asfortranarray,
    "planar": lambda x: np.moveaxis(np.moveaxis(x, -1, 1).copy(), 1, -1),
    "spare-channel": lambda x: _inside(x, (*x.shape[:-1], x.shape[-1] + 1), np.s_[..., :-1]),
    "cropped": lambda x: _inside(x, (len(x), x.shape[1] + 2, x.shape[2] + 3, *x.shape[3:]), np.s_[:, 1:-1, 2:-1]),
    "stepped": lambda x: _inside(x, (*x.shape[:2], 2 * x.shape[2], *x.shape[3:]), np.s_[:, :, ::2]),
    "unaligned": _unaligned,
    "in-records": _in_records,
}
