"""`pyresize.resize` for xarray: by the names of dimensions, with coordinates and attributes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from pyresize import functions
from pyresize._base.checks import Array
from pyresize._base.forms import Form
from pyresize.ops.resize import Resize

_Labelled = TypeVar("_Labelled", xr.DataArray, xr.Dataset)
_BY_DIMENSION = ("size", "scale", "spacing", "mode", "box")


def resize(data: _Labelled, size: Mapping[Any, int] | None = None, **options: Any) -> _Labelled:
    """`pyresize.resize` of a DataArray, or of each variable of a Dataset. It is lazy where the data is a Dask array.

    `size`, or else `scale` or `spacing`, maps the dimensions to be resized to their entries, as in
    `{"y": 500, "x": 500}`. `mode` and `box` may do so too. Coordinates are interpolated at the places that `like`
    samples; those that are neither numbers nor times take the nearest one's. Attributes are kept as they are.
    """
    if not isinstance(data, xr.DataArray | xr.Dataset):
        raise TypeError(f"resize: data must be a DataArray or a Dataset, not {type(data).__name__}")
    options = {name: value for name, value in {"size": size, **options}.items() if value is not None}
    dims = _resized_dims(data, options)
    places = _places(data, dims, options)
    coords = {name: _moved(coordinate.variable, places) for name, coordinate in data.coords.items()}
    if isinstance(data, xr.DataArray):
        return xr.DataArray(_resized(data.variable, dims, options), coords, name=data.name, attrs=data.attrs)
    variables = {name: _resized(array.variable, dims, options) for name, array in data.data_vars.items()}
    return xr.Dataset(variables, coords, data.attrs)


def _resized_dims(data: xr.DataArray | xr.Dataset, options: dict[str, Any]) -> list[Hashable]:
    given = options.get("size", options.get("scale", options.get("spacing")))
    if not (isinstance(given, Mapping) and given and set(given) <= set(data.dims)):
        raise ValueError(
            f"resize: size, scale or spacing must map some of the dimensions {tuple(data.dims)} to their entries, "
            f"not be {given!r}"
        )
    for name, value in options.items():
        if name in ("layout", "axes", "out"):
            raise TypeError(f"resize: {name} has no meaning here, where dimensions go by their names")
        if (
            name in _BY_DIMENSION
            and not isinstance(value, str)
            and not (isinstance(value, Mapping) and set(value) == set(given))
        ):
            raise ValueError(f"resize: {name} is {value!r}, but must map each of {tuple(given)} to its entry")
    return list(given)


def _in_order(options: dict[str, Any], dims: Sequence[Hashable]) -> dict[str, Any]:
    """As the array functions take them, for these dimensions."""
    listed = {
        name: [value[dim] for dim in dims]
        for name, value in options.items()
        if name in _BY_DIMENSION and isinstance(value, Mapping)
    }
    if "spacing" in listed:
        if any(np.shape(pair) != (2,) for pair in listed["spacing"]):
            raise ValueError(f"resize: spacing is {options['spacing']!r}, but needs (old, new) for each dimension")
        listed["spacing"] = list(zip(*listed["spacing"], strict=True))
    return options | listed


def _places(data: xr.DataArray | xr.Dataset, dims: list[Hashable], options: dict[str, Any]) -> dict[Hashable, Array]:
    """For each dimension, the source's index at the centre of each new sample."""
    ignored = ("nodata", "dtype", "fill", "alpha", "threads", "chunks")
    geometric = {name: value for name, value in _in_order(options, dims).items() if name not in ignored}
    bound = Resize(axes=range(len(dims)), **geometric).bind(
        Form(tuple([data.sizes[dim] for dim in dims]), np.dtype("u1"))
    )
    mapping = bound.mapping()
    assert mapping
    return {
        dim: (np.arange(bound.result.shape[axis]) + 0.5 - mapping.matrix[axis, -1]) / mapping.matrix[axis, axis] - 0.5
        for axis, dim in enumerate(dims)
    }


def _resized(variable: xr.Variable, dims: list[Hashable], options: dict[str, Any]) -> xr.Variable:
    own = [dim for dim in dims if dim in variable.dims]
    if not own:
        return variable
    arguments: dict[str, Any] = _in_order(options, own) | {"axes": [variable.dims.index(dim) for dim in own]}
    if variable.chunks is None:
        arguments.pop("chunks", None)
        return xr.Variable(variable.dims, functions.resize(variable.data, **arguments), variable.attrs)
    from pyresize import dask  # which only chunked data needs installed

    return xr.Variable(variable.dims, dask.resize(variable.data, **arguments), variable.attrs)


def _moved(coordinate: xr.Variable, places: dict[Hashable, Array]) -> xr.Variable:
    """Linear between the old coordinates, and beyond their ends."""
    if not set(places) & set(coordinate.dims):
        return coordinate
    kind, moved = coordinate.dtype.kind, coordinate.to_base_variable()
    moved = moved.astype(np.float64) if kind in "iuf" else moved
    for dim in [dim for dim in coordinate.dims if dim in places]:
        last = coordinate.sizes[dim] - 1
        if kind in "iufmM":
            low = np.floor(places[dim]).clip(0, max(last - 1, 0)).astype(np.intp)
            first, second = moved.isel({dim: low}), moved.isel({dim: np.minimum(low + 1, last)})
            moved = first + (second - first) * xr.Variable([dim], places[dim] - low)
        else:
            moved = moved.isel({dim: np.floor(places[dim] + 0.5).clip(0, last).astype(np.intp)})
    return xr.Variable(moved.dims, moved.data.astype(coordinate.dtype) if kind == "f" else moved.data, coordinate.attrs)
