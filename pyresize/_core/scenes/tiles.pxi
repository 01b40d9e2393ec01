# The blending of one tile, as Python asks for it.


cdef int read_slab(Slab* slab, array, bint joins_last_two) except -1:
    """An axis of 1 repeats."""
    cdef Layout layout
    cdef int axis, rank
    memset(slab, 0, sizeof(Slab))
    if array is None:
        return 0
    read_layout(&layout, array)
    rank, slab.first = layout.rank - joins_last_two, first_item(array)
    for axis in range(4):
        slab.shape[axis] = layout.shape[axis + rank - 4] if axis + rank >= 4 else 1
        if axis < 3 and slab.shape[axis] > 1:
            slab.steps[axis] = layout.strides[axis + rank - 4]
    slab.shape[3] *= layout.shape[rank] if joins_last_two else 1
    return 0


def blend_tile(values, weights, list earlier, list later, totals, finished, bint channels_last) -> None:
    """The arrays have dense rows of float32 or float64, and at most four axes; `Tile` in scenes.pxd describes them.

    `earlier` and `later` have an array or None for each axis. With `channels_last`, the last two axes are one row.
    """
    cdef Tile tile
    cdef Arena arena = Arena(NULL, 0)
    cdef int axis, rank = values.ndim - channels_last
    read_slab(&tile.values, values, channels_last)
    read_slab(&tile.weights, weights, channels_last)
    read_slab(&tile.totals, totals, channels_last)
    read_slab(&tile.finished, finished, channels_last)
    for axis in range(4):
        read_slab(&tile.earlier[axis], earlier[axis + rank - 4] if axis + rank >= 4 else None, channels_last)
        read_slab(&tile.later[axis], later[axis + rank - 4] if axis + rank >= 4 else None, channels_last)
    tile.is_double = values.itemsize == 8
    cdef char* scratch = <char*>allocate(&arena, max(round_up(tile.values.shape[3] * 8, 64), TILE_SUMS_BYTES))
    with nogil:
        chosen_kernels.scenes.blend_tile(&tile, scratch)
    release(&arena)
