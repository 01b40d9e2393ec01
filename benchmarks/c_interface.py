"""pyresize.h through ctypes, so that the benchmark and the tests can call the C interface as an extension would."""

from __future__ import annotations

import ctypes
import re
import weakref
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from pyresize import get_include
from pyresize._core import native

from .jobs import Array


def _read_enums() -> dict[str, dict[str, int]]:
    """The header's enums: for "like", {"PILLOW": 512, ...}."""
    header = re.sub(r"/\*.*?\*/", "", Path(get_include(), "pyresize.h").read_text(), flags=re.DOTALL)
    enums: dict[str, dict[str, int]] = {}
    for body, kind in re.findall(r"typedef enum \{(.*?)\} pyresize_(\w+);", header, re.DOTALL):
        enums[kind], value = {}, -1
        for name, given in re.findall(r"PYRESIZE_(\w+)(?: = (\w+))?", body):
            enums[kind][name] = value = int(given, 0) if given else value + 1
    return enums


ENUMS = _read_enums()


def constant(kind: str, name: str) -> int:
    """The header's value for one of Python's names, such as ("like", "pillow-12")."""
    return ENUMS[kind][re.sub(r"\W", "_", name).upper()]


def _struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


def _sized(**fields: Any) -> Any:
    return _struct(struct_size=c_size_t, **fields)


SIZES, DOUBLES, FLOATS = POINTER(c_ssize_t), POINTER(c_double), POINTER(c_float)
Layout = _sized(dtype=c_int, rank=c_int, item_bytes=c_ssize_t, shape=SIZES, strides=SIZES)
_CHOICES = [
    "like",
    "mode",
    "antialias",
    "coordinates",
    "nearest_mode",
    "exclude_outside",
    "edge",
    "alpha",
    "gradient",
]
OPTIONS = {
    "resize": _sized(
        axis_count=c_int,
        axes=POINTER(c_int),
        **dict.fromkeys(_CHOICES, c_int),
        **dict.fromkeys(["cubic_a", "scales", "box"], DOUBLES),
        fill=c_char_p,
    ),
    "pad": _sized(mode=c_int, before=SIZES, fill=c_char_p, fill_per_channel=c_int, fill_axis=c_int),
    "patches": _sized(
        spatial_rank=c_int, stride=SIZES, dilation=SIZES, before=SIZES, fill=c_char_p, fill_per_channel=c_int
    ),
    "normalize": _sized(channel_axis=c_int, max_value=c_float, mean=FLOATS, std=FLOATS),
}
OPTIONS["fused"] = _sized(
    window_start=SIZES,
    window_shape=SIZES,
    resize=POINTER(OPTIONS["resize"]),
    resized_shape=SIZES,
    pad=POINTER(OPTIONS["pad"]),
    normalize=POINTER(OPTIONS["normalize"]),
)
OPTIONS["warp"] = _sized(
    axis_count=c_int,
    axes=POINTER(c_int),
    **dict.fromkeys(("like", "mode", "edge", "inverse", "align_corners", "alpha", "prefiltered", "gradient"), c_int),
    **dict.fromkeys(("has_channels", "channel_axis", "matrix_rows", "stacked"), c_int),
    matrices=POINTER(c_double),
    fill=c_char_p,
    fill_per_channel=c_int,
)
_Api = _struct(
    abi_version=c_int,
    struct_size=c_size_t,
    **{f"plan_{name}": ctypes.CFUNCTYPE(c_int, *[c_void_p] * 5) for name in OPTIONS},
    scratch_bytes=ctypes.CFUNCTYPE(c_size_t, c_void_p),
    part_count=ctypes.CFUNCTYPE(c_int, c_void_p, c_int),
    run=ctypes.CFUNCTYPE(c_int, *[c_void_p] * 4, c_int, c_int),
    free_plan=ctypes.CFUNCTYPE(None, c_void_p),
    status_message=ctypes.CFUNCTYPE(c_char_p, c_int),
)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
api = _Api.from_address(_capsule_pointer(native.c_api, b"pyresize._core.native.c_api"))


class PlanError(Exception):
    """Its arguments are the status and the message."""


def filled(struct: Any, **fields: Any) -> Any:
    """The struct with these fields. A sequence stands for a pointer to its entries, a dict for one to a struct."""
    kinds = dict(struct._fields_)
    for name, value in fields.items():
        if isinstance(value, tuple | list):
            fields[name] = (kinds[name]._type_ * len(value))(*value)
        elif isinstance(value, dict):
            fields[name] = ctypes.pointer(filled(kinds[name]._type_, **value))
    return struct(**{"struct_size": ctypes.sizeof(struct)} | fields)


def layout_of(array: Array) -> Any:
    dtype = ENUMS["dtype"].get(array.dtype.name.upper(), 0)
    return filled(
        Layout,
        dtype=dtype,
        rank=array.ndim,
        item_bytes=array.itemsize,
        shape=array.shape,
        strides=array.strides,
    )


class Plan:
    def __init__(self, operation: str, source: Any, result: Any, **options: Any) -> None:
        """`source` and `result` are arrays, or layouts."""
        structs = [layout_of(side) if isinstance(side, np.ndarray) else side for side in (source, result)]
        structs.append(filled(OPTIONS[operation], **options))
        self.handle, error = c_void_p(), ctypes.create_string_buffer(256)
        status = getattr(api, f"plan_{operation}")(ctypes.byref(self.handle), *map(ctypes.byref, structs), error)
        if status:
            raise PlanError(status, error.value.decode())
        weakref.finalize(self, api.free_plan, self.handle)

    def scratch(self) -> Array:
        return np.empty(api.scratch_bytes(self.handle), np.uint8)

    def run(self, source: Array, result: Array, part: int = 0, parts: int = 1) -> int:
        scratch = self.scratch()
        return int(api.run(self.handle, source.ctypes.data, result.ctypes.data, scratch.ctypes.data, part, parts))
