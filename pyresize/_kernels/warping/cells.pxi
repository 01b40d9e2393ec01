# The nearest taps, for cells that are no word.

cdef enum:
    LONGEST_SHORT_CELL = 64

ctypedef fused offset_type:
    int32_t
    size_t


cdef int plan_fill_run(Arena* arena, Sampler* sampler) except -1 nogil:
    cdef Py_ssize_t plane, i, size = sampler.cell_bytes
    sampler.fill_run = NULL
    if sampler.planes * size <= LONGEST_SHORT_CELL:
        sampler.fill_run = <char*>allocate(arena, sampler.planes * LANES * size)
        for plane in range(sampler.planes):
            for i in range(LANES):
                copy_any(sampler.fill_run + (plane * LANES + i) * size, sampler.warping.fill + plane * size, size)
    return 0


cdef inline void copy_cells_of(char* result, Py_ssize_t step, size_t source, const offset_type* offsets,
                               Py_ssize_t count, Py_ssize_t size, int piece, bint exact) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        copy_cell(result + i * step, <const char*>(source + offsets[i]), size, piece, exact)


cdef inline void copy_cells(char* result, Py_ssize_t step, size_t source, const offset_type* offsets, Py_ssize_t count,
                            Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    if size == 8:
        copy_cells_of(result, step, source, offsets, count, size, 8, True)
    elif size == 16:
        copy_cells_of(result, step, source, offsets, count, size, 16, True)
    elif 4 <= size < 8:
        copy_cells_of(result, step, source, offsets, count, size, 4, False)
    elif 8 < size < 16:
        copy_cells_of(result, step, source, offsets, count, size, 8, False)
    elif 16 < size <= 32:
        copy_cells_of(result, step, source, offsets, count, size, 16, False)
    elif 32 < size <= 64:
        copy_cells_of(result, step, source, offsets, count, size, 32, False)
    else:
        for i in range(count):
            copy_any(result + i * step, <const char*>(source + offsets[i]), size)


cdef void copy_inner(const Sampler* sampler, const Points* points, const WarpRow* row, int start,
                     int stop) noexcept nogil:
    cdef Py_ssize_t plane, first = start * LANES, last = last_start(row), step = row.pixel_step
    cdef Py_ssize_t whole = min(stop * LANES, row.width // LANES * LANES)
    cdef const char* source
    cdef char* result
    for plane in range(sampler.planes):
        source = row.source + sampler.inner_offset + plane * sampler.warping.channel_step
        result = row.result + plane * row.channel_step
        copy_cells(result + first * step, step, <size_t>source, &points.offsets[first], whole - first,
                   sampler.cell_bytes)
        if whole < stop * LANES:  # the last vector overlaps the one before
            copy_cells(result + last * step, step, <size_t>source, &points.offsets[whole], row.width - last,
                       sampler.cell_bytes)


cdef void copy_edge(const Sampler* sampler, const Edge* edge, const WarpRow* row, int vector) noexcept nogil:
    cdef char* result = row.result + first_pixel(vector, last_start(row)) * row.pixel_step
    cdef Py_ssize_t plane, step, size = sampler.cell_bytes
    cdef Py_ssize_t[LANES] offsets
    cdef size_t[LANES] cells
    cdef size_t source, fill
    cdef vec missing = v_set32(0)
    cdef int axis, lane
    for lane in range(LANES):
        offsets[lane] = 0
    for axis in range(sampler.warping.rank):
        missing, step = v_or(missing, edge.missing[axis][0]), sampler.warping.axes[axis].step
        for lane in range(LANES):
            offsets[lane] += lane_of(&edge.indexes[axis][0], lane) * step
    for plane in range(sampler.planes):
        source = <size_t>(row.source + plane * sampler.warping.channel_step)
        fill = <size_t>(sampler.warping.fill + plane * size)
        for lane in range(LANES):
            cells[lane] = fill if lane_of(&missing, lane) < 0 else source + offsets[lane]
        copy_cells(result + plane * row.channel_step, row.pixel_step, 0, &cells[0], min(row.width, LANES), size)


cdef void fill_cells(const Sampler* sampler, const WarpRow* row, int start, int stop) noexcept nogil:
    cdef Py_ssize_t plane, size = sampler.cell_bytes, step = row.pixel_step, count = min(row.width, LANES)
    cdef bint is_run = sampler.fill_run != NULL and step == size and count * size >= 64
    cdef int32_t[LANES] zeros
    cdef char* result
    cdef int vector
    memset(zeros, 0, sizeof(zeros))
    for plane in range(sampler.planes):
        for vector in range(start, stop):
            result = row.result + plane * row.channel_step + first_pixel(vector, last_start(row)) * step
            if is_run:
                copy_cell(result, sampler.fill_run + plane * LANES * size, count * size, 0, False)
            else:
                copy_cells(result, step, <size_t>(sampler.warping.fill + plane * size), &zeros[0], count, size)
