# Short rows cost more to walk than to copy, so several of them, up to a small plane, become one permutation.
# In a longer row, only narrow borders are permuted.

cdef enum:
    STRETCH_BYTES = 16384  # its tables stay in the first cache


cdef int find_dense(const Mapping* mapping, Py_ssize_t size) noexcept nogil:
    """The loop that continues `size` dense bytes of the result: i for a plain one, MAX_DIMS + i for a mapped one."""
    cdef int i
    for i in range(mapping.plain.count):
        if mapping.plain.items[i].result_step == size:
            return i
    for i in range(mapping.mapped_count):
        if mapping.mapped[i].position.result_step == size and mapping.mapped[i].kernel.count == 1:
            return MAX_DIMS + i
    return -1


cdef const Py_ssize_t* tabulate(Arena* arena, const Mapped* axis) except NULL nogil:
    cdef Py_ssize_t i
    if axis.mode == TABLE:
        return axis.table
    cdef Py_ssize_t* table = <Py_ssize_t*>allocate(arena, axis.position.count * sizeof(Py_ssize_t))
    for i in range(axis.position.count):
        table[i] = mapped_index(axis, axis.start + i * axis.position.source_step)
    return table


cdef bint fill_repeats(const Mapping* mapping) noexcept nogil:
    """Whether the fill is the same throughout, or for each innermost cell."""
    cdef int i
    for i in range(mapping.plain.count):
        if mapping.plain.items[i].side_step and mapping.plain.items[i].result_step != mapping.item.size:
            return False
    for i in range(mapping.mapped_count):
        if mapping.mapped[i].position.side_step:
            return False
    return True


cdef int plan_stretch(RowBuilder* row, Mapping* mapping) except -1 nogil:
    """Returns 1 if that is faster, with the stretch's axes taken out of the mapping, as plan_row leaves it."""
    cdef Py_ssize_t size = mapping.item.size, row_bytes = 0, count, rows = row.planner.repeats * turns(&mapping.plain)
    cdef int i, found
    for i in range(mapping.mapped_count):
        rows *= mapping.mapped[i].position.count * mapping.mapped[i].kernel.count
    if mapping.adds or mapping.fills or rows < 256 or not fill_repeats(mapping):
        return 0
    cdef Mapping rest = mapping[0]
    cdef Stretch stretch
    cdef Dim dim
    cdef Mapped axis
    stretch.count, stretch.cell_bytes, stretch.fill, stretch.fill_bytes = 0, size, mapping.side, mapping.side_bytes
    while stretch.count < MAX_STRETCH_DIMS and size < 512:
        found = find_dense(&rest, size)
        if found < 0:
            break
        count = rest.plain.items[found].count if found < MAX_DIMS else rest.mapped[found - MAX_DIMS].position.count
        if size * count > (STRETCH_BYTES if found >= MAX_DIMS else PY_SSIZE_T_MAX if size < 256 else 1 << 18):
            break
        if found < MAX_DIMS:
            dim = Dim(take_loop(&rest.plain, found), NULL)
        else:
            axis = take_mapped(&rest, found - MAX_DIMS)
            dim = Dim(shortened(axis.position, count, axis.step), tabulate(row.planner.memory.temporary, &axis))
            row_bytes = row_bytes if row_bytes else size * count
        if stretch.count == 0 and dim.table == NULL and dim.loop.source_step == size:
            stretch.cell_bytes *= count
        else:
            stretch.dims[stretch.count] = dim
            stretch.count += 1
        size, rows = size * count, rows // count
    if stretch.count < 2:
        return 0
    cdef const Costs* costs = row.planner.kernels.costs
    cdef double rival = costs.odd_cell / stretch.cell_bytes
    if row_bytes:
        rival = costs.padded_row / row_bytes + (
            costs.padded_run_byte if stretch.dims[0].table and row_bytes >= 64
            else costs.padded_cell / stretch.cell_bytes
        )
    cdef Step step
    if not row.planner.kernels.plan_permuted(&row.planner.memory, &step, &row.cell, stretch, rows, 0, rival):
        return 0
    mapping[0] = rest
    add_planned(row, step)
    return set_whole_row(row, mapping, size)


cdef int add_planned(RowBuilder* row, Step step) except -1 nogil:
    add_shard(row, empty_block(1), False)
    row.shards[row.count - 1].step = step
    return 0


cdef int set_whole_row(RowBuilder* row, const Mapping* mapping, Py_ssize_t size) noexcept nogil:
    row.cell = empty_block(mapping.side_bytes)
    row.cell.loops[2] = Loop(size // mapping.side_bytes, mapping.side_bytes, 0, 0)
    return 1


cdef int plan_border(Planner* planner, Step* step, const Mapping* mapping, Mapped axis, Py_ssize_t width,
                     bint is_tail) except -1 nogil:
    """It reaches into the row's own samples, so that it has one of them and fills a vector."""
    cdef Py_ssize_t count = max(width + 1, divide_up(planner.kernels.vector_bytes, axis.step))
    cdef Py_ssize_t first = axis.position.count - count if is_tail else 0
    cdef Block around = empty_block(axis.step)
    cdef Stretch stretch
    step.table = NULL
    if width == 0:
        return 1
    axis.start, axis.position.count, around.result_offset = axis.start + first, count, first * axis.step
    stretch.count, stretch.cell_bytes, stretch.fill, stretch.fill_bytes = 1, axis.step, mapping.side, mapping.side_bytes
    stretch.dims[0] = Dim(shortened(axis.position, count, axis.step), tabulate(planner.memory.temporary, &axis))
    return planner.kernels.plan_permuted(&planner.memory, step, &around, stretch, 1000, axis.size * axis.step, 1)


cdef int plan_frame(RowBuilder* row, Mapping* mapping) except -1 nogil:
    """Returns 1, as plan_stretch does, for dense rows of small pixels that are padded by a few."""
    cdef Py_ssize_t pixel = mapping.item.size
    cdef int i, channels = find_dense(mapping, pixel)
    if 0 <= channels < MAX_DIMS and mapping.plain.items[channels].source_step == pixel:
        pixel *= mapping.plain.items[channels].count
    cdef int found = find_dense(mapping, pixel) - MAX_DIMS
    if mapping.adds or mapping.fills or found < 0 or pixel >= 32 or not fill_repeats(mapping):
        return 0
    cdef Mapped axis = mapping.mapped[found]
    cdef Py_ssize_t before = -axis.start, after = axis.position.count - axis.size - before
    if (axis.mode == TABLE or axis.step != pixel or axis.position.source_step != 1 or axis.size * pixel < 64
            or min(before, after) < 0 or not 0 < max(before, after) <= 2 * row.planner.kernels.vector_bytes // pixel):
        return 0
    cdef Step[2] borders
    cdef Step step
    if not (plan_border(row.planner, &borders[0], mapping, axis, before, False)
            and plan_border(row.planner, &borders[1], mapping, axis, after, True)):
        return 0
    cdef Block middle = empty_block(axis.size * pixel)
    middle.result_offset = before * pixel
    if row.planner.kernels.plan_framed(&row.planner.memory, &step, borders, before * pixel, axis.size * pixel):
        add_planned(row, step)
    else:
        row.planner.kernels.plan_move(&row.planner.memory, &step, &middle, 0, 0)
        add_planned(row, step)  # first, as it streams the rows into the cache
        for i in range(2):
            if borders[i].table:
                add_planned(row, borders[i])
    take_mapped(mapping, found)
    if pixel > mapping.item.size:
        take_loop(&mapping.plain, channels)
    return set_whole_row(row, mapping, axis.position.count * pixel)
