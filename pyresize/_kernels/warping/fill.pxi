# The pixels that are the fill.


cdef void fill_woven(const Sampler* sampler, const WarpRow* row, Py_ssize_t first, int start, int stop) noexcept nogil:
    cdef vec[MOST_TOGETHER] planes
    cdef int i, vector
    for i in range(MOST_TOGETHER):
        planes[i] = v_set32(<int32_t>sampler.fill_cells[min(first + i, sampler.planes - 1)])
    for vector in range(start, stop):
        store_woven(row.result + 4 * first + first_pixel(vector, last_start(row)) * row.pixel_step, planes,
                    sampler.planes)


cdef inline void fill_vectors(const Sampler* sampler, const WarpRow* row, int start, int stop) noexcept nogil:
    cdef Py_ssize_t plane, size = sampler.cell_bytes, last = last_start(row)
    cdef char* result = row.result
    cdef vec cells
    cdef int vector
    if start == stop:
        return
    if sampler.sampled.any_steps:
        fill_cells(sampler, row, start, stop)
        return
    if sampler.woven:
        for plane in range(divide_up(sampler.planes, MOST_TOGETHER)):
            fill_woven(sampler, row, group_start(sampler, plane * MOST_TOGETHER), start, stop)
        return
    for plane in range(sampler.planes):
        cells = v_set32(<int32_t>sampler.fill_cells[plane])
        for vector in range(start, stop):
            if size == 8:
                store_reals(result + first_pixel(vector, last) * 8, 0,
                            each((<const any_f64*>sampler.fill_cells)[plane], DOUBLES))
            else:
                store_cells(result + first_pixel(vector, last) * size, cells, size)
        result += row.channel_step


cdef void patch_outside(const Sampler* sampler, const WarpRow* row, int vector, int lanes) noexcept nogil:
    cdef Py_ssize_t plane, size = sampler.cell_bytes
    cdef char* result = row.result + first_pixel(vector, last_start(row)) * row.pixel_step
    cdef int lane
    for lane in range(LANES):
        if not lanes >> lane & 1:
            continue
        for plane in range(sampler.planes):
            copy_short(result + lane * row.pixel_step + plane * row.channel_step,
                       <const char*>&sampler.fill_cells[plane], size)
