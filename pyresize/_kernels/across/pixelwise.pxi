# The pixelwise form of the horizontal pass: a vector holds one pixel, and its other lanes idle. Its table takes next to
# no time to make, which decides where there are few rows. `dtype` is a constant: uint8, float32 or float64.

cdef struct Pixelwise:
    RowFormat source
    Py_ssize_t width, steps, pitch  # of the result; the taps that are taken, and those that a row of `weights` has
    Py_ssize_t* offsets  # of each output's first pixel
    Range inner  # the outputs for which whole vectors stay inside both rows
    void* weights
    int shift


cdef inline bint suits_pixelwise(const RowFormat* format, Arithmetic arithmetic) noexcept nogil:
    return arithmetic not in (FIXED_WIDE, FIXED_HALVES) and format.pixel_step != 0 and (
        format.channels == 1 or format.channel_step == format.item_bytes
    )


cdef int plan_pixelwise(Memory* memory, Step* step, Taps taps, Arithmetic arithmetic,
                        Py_ssize_t longest) except -1 nogil:
    cdef const Across* across = <const Across*>step.table
    cdef Pixelwise* table = <Pixelwise*>allocate(memory.kept, sizeof(Pixelwise))
    cdef Py_ssize_t* offsets = <Py_ssize_t*>allocate(memory.kept, taps.size * sizeof(Py_ssize_t))
    cdef Py_ssize_t reach = LANES if arithmetic == FIXED_BYTES else VECTOR_BYTES, pixel_step = across.source.pixel_step
    cdef Py_ssize_t most = across.span_stop - reach - max((longest - 1) * pixel_step, 0), d, offset
    cdef Py_ssize_t least = across.span_start - min((longest - 1) * pixel_step, 0), start = 0, before, beyond
    cdef Py_ssize_t stop = taps.size + 1 - divide_up(reach, across.source.channels * across.source.item_bytes)
    cdef Py_ssize_t early = -1 if pixel_step < 0 else 0  # all ones where the first outputs are the highest in memory
    for d in range(taps.size):
        offset = offsets[d] = taps.first[d] * pixel_step
        before = (d + 1) & early if offset > most else 0
        beyond = d if (offset > most) & (early == 0) | (offset < least) else taps.size
        start, stop = max(start, before), min(stop, beyond)
    table[0] = Pixelwise(across.source, taps.size, longest, taps.width, offsets, Range(start, max(stop, start)), NULL,
                         taps.fraction_bits)
    step.table, step.batch = table, 1
    if arithmetic == SINGLE:
        table.weights, step.run = copy_weights(memory.kept, &taps, <any_f32>0), pixelwise_single
    elif arithmetic == DOUBLE:
        table.weights, step.run = copy_weights(memory.kept, &taps, <any_f64>0), pixelwise_double
    else:
        table.weights, step.run = allocate(memory.kept, 4 * taps.size * taps.width), pixelwise_fixed
        memcpy(table.weights, taps.fixed, 4 * taps.size * taps.width)
    return 0


cdef inline vec add_pixel(vec total, bint is_first, const char* pixel, const char* weight, vec lanes,
                          int dtype) noexcept nogil:
    """The idle lanes weigh nothing, so that what lies there cannot overflow."""
    cdef vec term
    if dtype == PYRESIZE_UINT8:
        return v_add32(total, v_mul32(v_load_u8(pixel), v_set32((<const int32_t*>weight)[0])))
    if dtype == PYRESIZE_FLOAT32:
        term = v_weigh_f32(v_load(pixel), v_and(v_set_f32((<const float*>weight)[0]), lanes))
        return term if is_first else v_add_f32(total, term)
    term = v_weigh_f64(v_load(pixel), v_and(v_set_f64((<const double*>weight)[0]), lanes))
    return term if is_first else v_add_f64(total, term)


cdef inline void store_pixel(char* result, vec total, int shift, int dtype) noexcept nogil:
    if dtype == PYRESIZE_UINT8:
        v_store_u8(result, v_min32(v_max32(v_sra32(total, shift), v_set32(0)), v_set32(255)))
    else:
        v_store(result, total)


cdef inline void sum_inner_pixels(Pixelwise table, const char* source, char* result, vec lanes, Py_ssize_t steps,
                                  int dtype) noexcept nogil:
    cdef Py_ssize_t pixel_bytes = table.source.channels * size_of(dtype), weight_bytes = max(size_of(dtype), 4), x, k
    cdef const char* weights = <const char*>table.weights + table.inner.start * table.pitch * weight_bytes
    cdef const char* pixel
    cdef vec total
    for x in range(table.inner.start, table.inner.stop):
        pixel = source + table.offsets[x]
        total = add_pixel(v_set32((1 << table.shift) >> 1), True, pixel, weights, lanes, dtype)
        for k in range(1, steps):
            total = add_pixel(total, False, pixel + k * table.source.pixel_step, weights + k * weight_bytes, lanes,
                              dtype)
        store_pixel(result + x * pixel_bytes, total, table.shift, dtype)
        weights += table.pitch * weight_bytes


cdef inline void sum_outer_pixels(Pixelwise table, const char* source, char* result, vec lanes, Range outputs,
                                  int dtype) noexcept nogil:
    """They go through a spare vector."""
    cdef Py_ssize_t pixel_bytes = table.source.channels * size_of(dtype), weight_bytes = max(size_of(dtype), 4), x, k
    cdef Py_ssize_t step = table.source.pixel_step, last = (table.source.width - 1) * step, offset
    cdef char[VECTOR_BYTES] spare
    cdef vec total
    for x in range(outputs.start, outputs.stop):
        total = v_set32((1 << table.shift) >> 1)
        for k in range(table.steps):
            offset = table.offsets[x] + k * step
            v_store(spare, v_load_part(source + (min(offset, last) if step > 0 else max(offset, last)), pixel_bytes))
            total = add_pixel(total, k == 0, spare, <const char*>table.weights + (x * table.pitch + k) * weight_bytes,
                              lanes, dtype)
        store_pixel(spare, total, table.shift, dtype)
        copy_short(result + x * pixel_bytes, spare, pixel_bytes)


cdef inline void pixelwise(const Pixelwise* table, const Rows* rows, int dtype) noexcept nogil:
    cdef char[2 * VECTOR_BYTES] ones_then_zeros
    memset(ones_then_zeros, 255, VECTOR_BYTES)
    memset(ones_then_zeros + VECTOR_BYTES, 0, VECTOR_BYTES)
    cdef vec lanes = v_load(ones_then_zeros + VECTOR_BYTES - table.source.channels * size_of(dtype))
    cdef int row, end
    for row in range(rows.count):
        if table.steps == 1:
            sum_inner_pixels(table[0], rows.source[row], rows.result[row], lanes, 1, dtype)
        elif table.steps == 2:
            sum_inner_pixels(table[0], rows.source[row], rows.result[row], lanes, 2, dtype)
        elif table.steps == 4:
            sum_inner_pixels(table[0], rows.source[row], rows.result[row], lanes, 4, dtype)
        else:
            sum_inner_pixels(table[0], rows.source[row], rows.result[row], lanes, table.steps, dtype)
        for end in range(2):
            sum_outer_pixels(table[0], rows.source[row], rows.result[row], lanes,
                             Range(table.inner.stop, table.width) if end else Range(0, table.inner.start), dtype)


cdef void pixelwise_fixed(const Step* step, const Rows* rows) noexcept nogil:
    pixelwise(<const Pixelwise*>step.table, rows, PYRESIZE_UINT8)


cdef void pixelwise_single(const Step* step, const Rows* rows) noexcept nogil:
    pixelwise(<const Pixelwise*>step.table, rows, PYRESIZE_FLOAT32)


cdef void pixelwise_double(const Step* step, const Rows* rows) noexcept nogil:
    pixelwise(<const Pixelwise*>step.table, rows, PYRESIZE_FLOAT64)
