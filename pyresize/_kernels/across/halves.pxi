# Both passes of a halving at once: the mean of each 2x2 pixels, with the bytes that the passes give.

cdef struct Halves:
    # For integers, two windows put each item beside the one that it is summed with. Three channels take the room of
    # four. The first window starts with its pixels, and the second ends with them, so neither leaves the row.
    vec indexes[2]
    int32_t starts[2][SEGMENTS]
    vec to_triples  # for three channels: floats to the start of a lane; words to three bytes of each four
    Halving halving
    Py_ssize_t size, advance  # bytes of a row of the result, and those that are made at once
    Py_ssize_t pixel_bytes


cdef void plan_pairs(Halves* halves, int item, int channels) noexcept nogil:
    cdef int slots = 4 if channels == 3 else channels, span = 16 * channels // slots, lanes = SEGMENT_BYTES // 16
    cdef int back = SEGMENT_BYTES - lanes * span, i, pair, source
    cdef uint8_t[VECTOR_BYTES] index
    for i in range(VECTOR_BYTES):
        pair = i % 16 // (2 * item)
        source = (2 * (pair // slots) + i // item % 2) * channels + min(pair % slots, channels - 1)
        index[i] = <uint8_t>(i // 16 % lanes * span + source * item + i % item)
    halves.indexes[0] = v_load(<char*>index)
    halves.indexes[1] = v_add8(halves.indexes[0], v_set32(back * 0x01010101))
    for i in range(SEGMENTS):
        halves.starts[0][i], halves.starts[1][i] = i * lanes * span, (SEGMENTS + i) * lanes * span - back


cdef int plan_halves(Memory* memory, Step* step, const Halving* halving) except -1 nogil:
    cdef Py_ssize_t item = size_of(step.from_dtype), channels = step.channels
    cdef Py_ssize_t advance = VECTOR_BYTES if channels != 3 else 3 * LANES * (4 if item == 4 else 1)
    cdef bint takes_pixels = channels <= 4 or item == 4 and channels >= LANES
    if (step.from_dtype not in (PYRESIZE_UINT8, PYRESIZE_UINT16, PYRESIZE_INT16, PYRESIZE_FLOAT32) or not takes_pixels
            or step.elements * item < advance or not HAS_VECTORS):
        return 0
    cdef Halves* halves = <Halves*>allocate(memory.kept, sizeof(Halves))
    halves.halving, halves.size, halves.advance = halving[0], step.elements * item, advance
    halves.pixel_bytes = channels * item
    if channels > 4:
        halves.advance = halves.pixel_bytes
    cdef uint8_t[VECTOR_BYTES] order
    cdef int i
    for i in range(VECTOR_BYTES):
        order[i] = <uint8_t>((i + 4) % 16 if item == 4 else i % 16 - (i % 8 >= 4))
    halves.to_triples = v_load(<char*>order)
    if item < 4:
        plan_pairs(halves, <int>item, <int>channels)
    step.table, step.run = halves, halve
    return 1


cdef inline vec load_pairs(const char* row, const int32_t* starts, vec index) noexcept nogil:
    """It reads no more than a segment for each, where a window may."""
    if WINDOW_BYTES > SEGMENT_BYTES:
        return v_shuffle(v_load(row + starts[0]), index)
    return v_window(row, starts, index)


cdef inline vec sum_of_pair(vec pairs, int dtype) noexcept nogil:
    if dtype == PYRESIZE_INT16:
        return v_add32(sign_extended(pairs, 16), v_sra32(pairs, 16))
    return v_add32(v_and(pairs, v_set32(0xffff)), v_shr_each(pairs, v_set32(16)))


cdef inline vec rounded_quarter(vec upper, vec lower, int dtype, bint ties_away) noexcept nogil:
    """Of the sum of two pairs."""
    cdef vec total, ones = v_set32(0x01010101 if dtype == PYRESIZE_UINT8 else 1)
    if dtype == PYRESIZE_UINT8:
        total, ones = v_dot16(v_dot16(v_set32(0), upper, ones), lower, ones), v_set32(0x00010001)
        return v_shr16(v_add16(v_add16(total, ones), ones if ties_away else v_and(v_shr16(total, 2), ones)), 2)
    total = v_add32(sum_of_pair(upper, dtype), sum_of_pair(lower, dtype))
    if ties_away:
        total = v_add32(v_add32(total, v_sra32(total, 31)) if dtype == PYRESIZE_INT16 else total, v_set32(2))
    else:
        total = v_add32(v_add32(total, ones), v_and(v_sra32(total, 2), ones))
    return v_sra32(total, 2)


cdef inline void halve_integers(char* result, const char* source, const Halves* halves, int dtype,
                                bint ties_away) noexcept nogil:
    cdef vec[2] means
    cdef vec packed
    cdef int i
    for i in range(2):
        means[i] = rounded_quarter(load_pairs(source, halves.starts[i], halves.indexes[i]),
                                   load_pairs(source + halves.halving.row_step, halves.starts[i], halves.indexes[i]),
                                   dtype, ties_away)
    packed = v_order_halves(v_pack_u8(means[0], means[1]) if dtype == PYRESIZE_UINT8
                            else v_pack_i16(means[0], means[1]) if dtype == PYRESIZE_INT16
                            else v_pack_u16(means[0], means[1]))
    if halves.advance == VECTOR_BYTES:
        v_store(result, packed)
    else:
        v_store_triples(result, packed if dtype == PYRESIZE_UINT8 else v_shuffle(packed, halves.to_triples))


cdef inline vec mean_of(vec a, vec b) noexcept nogil:
    return v_add_f32(v_mul_f32(a, v_set_f32(0.5)), v_mul_f32(b, v_set_f32(0.5)))


cdef inline vec mean_across(vec a, vec b, Py_ssize_t pixel_bytes) noexcept nogil:
    """Of each two pixels; narrower ones than a lane are in the order of a pack."""
    if pixel_bytes == 4:
        return mean_of(v_even32(a, b), v_odd32(a, b))
    if pixel_bytes == 8:
        return mean_of(v_low64(a, b), v_high64(a, b))
    return mean_of(v_even_lanes(a, b), v_odd_lanes(a, b))


cdef inline void halve_floats(char* result, const char* upper, const Halves* halves) noexcept nogil:
    cdef const char* lower = upper + halves.halving.row_step
    cdef vec a = v_load(upper), b = v_load(upper + VECTOR_BYTES), c = v_load(lower), d = v_load(lower + VECTOR_BYTES)
    cdef vec mean = (mean_across(mean_of(a, c), mean_of(b, d), halves.pixel_bytes) if halves.halving.vertical_first
                     else mean_of(mean_across(a, b, halves.pixel_bytes), mean_across(c, d, halves.pixel_bytes)))
    v_store(result, mean if halves.pixel_bytes == 16 else v_order_halves(mean))


cdef inline vec mean_of_four(const vec* even, const vec* odd, const Halves* halves) noexcept nogil:
    """Each has the upper row's and the lower row's."""
    if halves.halving.vertical_first:
        return mean_of(mean_of(even[0], even[1]), mean_of(odd[0], odd[1]))
    return mean_of(mean_of(even[0], odd[0]), mean_of(even[1], odd[1]))


cdef inline void halve_wide_pixel(char* result, const char* upper, const Halves* halves) noexcept nogil:
    cdef Py_ssize_t vector, at, size = halves.pixel_bytes
    cdef vec[2] even, odd
    cdef int i
    for vector in range(divide_up(size, VECTOR_BYTES)):
        at = min(vector * VECTOR_BYTES, size - VECTOR_BYTES)
        for i in range(2):
            even[i] = v_load(upper + i * halves.halving.row_step + at)
            odd[i] = v_load(upper + i * halves.halving.row_step + size + at)
        v_store(result + at, mean_of_four(even, odd, halves))


cdef inline vec halve_quad(const char* upper, const Halves* halves) noexcept nogil:
    """Every fourth pixel of three floats, one in each lane. An odd pixel's load ends with it, to stay in the row."""
    cdef int32_t[13] offsets
    cdef vec[2] even, odd
    cdef int i
    for i in range(4):
        offsets[4 * i] = 96 * i
    for i in range(2):
        even[i] = v_gather128(upper + i * halves.halving.row_step, offsets)
        odd[i] = v_shuffle(v_gather128(upper + i * halves.halving.row_step + 8, offsets), halves.to_triples)
    return mean_of_four(even, odd, halves)


cdef inline void halve_float_triples(char* result, const char* upper, const Halves* halves) noexcept nogil:
    cdef vec[4] planes, pixels = [halve_quad(upper, halves), halve_quad(upper + 24, halves),
                                  halve_quad(upper + 48, halves), halve_quad(upper + 72, halves)]
    transpose_words(planes, 1, pixels)
    v_store_woven(result, planes[0], planes[1], planes[2])


cdef inline void halve_rows(const Step* step, Rows rows, int dtype, bint ties_away) noexcept nogil:
    cdef Halves halves = (<const Halves*>step.table)[0]
    cdef const char* source
    cdef char* result
    cdef Py_ssize_t at
    cdef int row
    for row in range(rows.count):
        result, source, at = rows.result[row], rows.source[row], 0
        while at < halves.size:
            at = min(at, halves.size - halves.advance)
            if dtype == PYRESIZE_FLOAT32 and halves.pixel_bytes == 12:
                halve_float_triples(result + at, source + 2 * at, &halves)
            elif dtype == PYRESIZE_FLOAT32 and halves.pixel_bytes > 16:
                halve_wide_pixel(result + at, source + 2 * at, &halves)
            elif dtype == PYRESIZE_FLOAT32:
                halve_floats(result + at, source + 2 * at, &halves)
            else:
                halve_integers(result + at, source + 2 * at, &halves, dtype, ties_away)
            at += halves.advance


cdef void halve(const Step* step, const Rows* rows) noexcept nogil:
    if step.from_dtype == PYRESIZE_FLOAT32:
        halve_rows(step, rows[0], PYRESIZE_FLOAT32, False)
    elif step.from_dtype == PYRESIZE_UINT8:
        halve_rows(step, rows[0], PYRESIZE_UINT8, step.ties_away)
    elif step.from_dtype == PYRESIZE_UINT16:
        halve_rows(step, rows[0], PYRESIZE_UINT16, step.ties_away)
    else:
        halve_rows(step, rows[0], PYRESIZE_INT16, step.ties_away)
