# Short rows cost more to walk than to copy, so several of them, up to a small plane, become one permutation.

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


cdef Py_ssize_t* tabulate(Arena* arena, const Mapped* axis) except NULL nogil:
    cdef Py_ssize_t i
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
    cdef double rival = 2.0 / stretch.cell_bytes
    if row_bytes:
        rival = 20.0 / row_bytes + (0.03 if stretch.dims[0].table and row_bytes >= 64 else 0.3 * rival)
    cdef Step step
    if not row.planner.kernels.plan_permuted(&row.planner.memory, &step, &row.cell, stretch, rows, 0, rival):
        return 0
    mapping[0] = rest
    row.cell = empty_block(mapping.side_bytes)
    row.cell.loops[2] = Loop(size // mapping.side_bytes, mapping.side_bytes, 0, 0)
    add_piece(row, row.cell, False)
    row.pieces[0].step = step
    return 1
