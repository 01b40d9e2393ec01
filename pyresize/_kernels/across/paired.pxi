# The windowed form for two taps of uint8, with a lane of 16 bits for each output element.

cdef enum:
    PAIRS = 2 * LANES


cdef inline bint are_all_pairs(Taps taps, bint to_bytes, int width) noexcept nogil:
    cdef Py_ssize_t d
    cdef int32_t first, second
    cdef int suits = True
    for d in range(taps.size):
        first, second = taps.fixed[d * width], taps.fixed[d * width + 1]
        suits &= is_blend(first, second, taps.fraction_bits) if to_bytes else is_sixteenths(first, second)
    return suits


cdef bint suits_paired(const Across* across, Taps taps, Arithmetic arithmetic, Py_ssize_t longest) noexcept nogil:
    cdef const RowFormat* format = &across.source
    cdef Py_ssize_t pixel = magnitude(format.pixel_step)
    if not (arithmetic in (FIXED_BYTES, FIXED_HALVES) and longest == 2 and taps.size * format.channels >= PAIRS
            and pixel_extent(format) <= pixel < WINDOW_BYTES <= across.span_stop - across.span_start < 1 << 30):
        return False
    if taps.width == 2:
        return are_all_pairs(taps, arithmetic == FIXED_BYTES, 2)
    return are_all_pairs(taps, True, 3) if taps.width == 3 and arithmetic == FIXED_BYTES else False


cdef inline void list_pair_weights(uint16_t* columns, Taps taps, Py_ssize_t last_pixel, bint to_bytes,
                                   int width) noexcept nogil:
    cdef Py_ssize_t d
    cdef int32_t first, second
    cdef uint32_t weights
    cdef bint is_alone  # the row's last pixel is the second of its pair
    for d in range(taps.size):
        first, second, is_alone = taps.fixed[d * width], taps.fixed[d * width + 1], taps.first[d] == last_pixel
        second = first if is_alone else second
        first = 0 if is_alone else first
        weights = pair_weights(second, taps.fraction_bits) if to_bytes else sixteenths_weights(first, second)
        columns[d], columns[taps.size + d] = weights >> 16, <uint16_t>weights


cdef int plan_paired(Memory* memory, Step* step, Taps taps, Arithmetic arithmetic) except -1 nogil:
    cdef Across* across = <Across*>step.table
    cdef RowFormat format = across.source
    cdef Py_ssize_t lowest = min(format.pixel_step, 0), vectors = divide_up(taps.size * format.channels, PAIRS)
    cdef Unit unit = Unit(-lowest | (format.pixel_step - lowest) << 8, 0x0101, <int>magnitude(format.pixel_step) + 1)
    cdef Py_ssize_t* starts = <Py_ssize_t*>allocate(memory.temporary, taps.size * sizeof(Py_ssize_t))
    cdef int32_t* offsets = <int32_t*>allocate(memory.temporary, (vectors * PAIRS + 16) * 4)
    list_window_starts(starts, offsets, taps, format, 2, lowest)
    fill_last_vector(offsets, taps.size * format.channels, PAIRS)
    count_windows(&across.windows, offsets, vectors, 2, unit.extent, PAIRS)
    plan_windows(memory.kept, &across.windows, offsets, unit, across.span_stop - WINDOW_BYTES, <uint16_t>0)

    cdef uint16_t* columns = new_columns(memory, across, 2, <uint16_t>0)
    if arithmetic != FIXED_BYTES:
        list_pair_weights(columns, taps, format.width - 1, False, 2)
    elif taps.width == 2:
        list_pair_weights(columns, taps, format.width - 1, True, 2)
    else:
        list_pair_weights(columns, taps, format.width - 1, True, 3)
    step.run = paired
    return spread(memory, across, columns, 2)


cdef inline void paired_rows(const Across* across, const Rows* rows, bint to_bytes, int windows) noexcept nogil:
    cdef char* sources[4]
    cdef char* results[4]
    cdef char* quarters[8]
    cdef Windows table = across.windows
    cdef const char* weights = across.weights
    cdef Py_ssize_t vector, at, last = across.width * across.source.channels - PAIRS
    cdef vec[4] pairs
    cdef vec top, rest
    cdef int row, i
    for row in range(0, rows.count, 4):
        take_rows(sources, 4, rows.source, row, rows.count)
        take_rows(results, 4, rows.result, row, rows.count)
        for i in range(8):
            quarters[i] = results[i // 2] + i % 2 * LANES
        for vector in range(table.vectors):
            gather(pairs, 4, sources, 0, table.index + vector * windows * VECTOR_BYTES,
                   table.starts + vector * windows * SEGMENTS, windows)
            top, rest = v_load(weights + 2 * vector * VECTOR_BYTES), v_load(weights + (2 * vector + 1) * VECTOR_BYTES)
            at = min(vector * PAIRS, last)
            if to_bytes:
                for i in range(2):
                    v_store_quarters(quarters + 4 * i, at, v_order_halves(
                        v_pack_u8(pair_blend(pairs[2 * i], top, rest), pair_blend(pairs[2 * i + 1], top, rest))
                    ))
            else:
                for i in range(4):
                    v_store(results[i] + 2 * at, sixteenths(pairs[i], top, rest))


cdef inline void paired_to(const Across* across, const Rows* rows, bint to_bytes) noexcept nogil:
    if across.windows.count == 1:
        paired_rows(across, rows, to_bytes, 1)
    elif across.windows.count == 2:
        paired_rows(across, rows, to_bytes, 2)
    else:
        paired_rows(across, rows, to_bytes, across.windows.count)


cdef void paired(const Step* step, const Rows* rows) noexcept nogil:
    if step.to_dtype == PYRESIZE_UINT8:
        paired_to(<const Across*>step.table, rows, True)
    else:
        paired_to(<const Across*>step.table, rows, False)
