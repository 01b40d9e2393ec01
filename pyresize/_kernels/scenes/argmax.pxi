# The first class with the largest score, or with NaN, as numpy.argmax has it.
from libc.math cimport HUGE_VAL


cdef inline void find_in_vectors(int32_t* indexes, const char* scores, Py_ssize_t class_step, Py_ssize_t classes, int n,
                                 Py_ssize_t part, real _type) noexcept nogil:
    """A lane is a pixel: `n` whole vectors, or else `part` bytes. The classes fall, so an earlier one takes a tie."""
    cdef vec[4] best, found
    cdef vec x, wins
    cdef const char* row
    cdef Py_ssize_t c
    cdef int i
    for i in range(n):
        best[i], found[i] = v_set_real(<real>-HUGE_VAL), v_set32(0)
    for c in range(classes - 1, -1, -1):
        row = scores + c * class_step
        for i in range(n):
            x = v_load_part(row, part) if part else v_load(row + i * VECTOR_BYTES)
            wins = v_tops_f32(x, best[i]) if real is any_f32 else v_tops_f64(x, best[i])
            best[i], found[i] = v_select(wins, x, best[i]), v_select(wins, v_set32(<int32_t>c), found[i])
    for i in range(n):
        v_store(<char*>indexes + i * VECTOR_BYTES, found[i])


cdef inline int32_t find_in_pixel(const char* scores, int classes, vec ramp) noexcept nogil:
    """A lane is a class. Indexes are kept as negative floats, of which the largest is the first class."""
    cdef int c = classes - LANES
    cdef vec best = v_load(scores + 4 * c), numbers = v_equal_f32(best, best), found = v_set_f32(-FLT_MAX), x, wins
    cdef vec indexes = v_sub_f32(ramp, v_set_f32(c))
    for c in range((classes - 1) // LANES):
        x = v_load(scores + c * VECTOR_BYTES)
        best, numbers = v_clamp(x, best, v_set_f32(HUGE_VAL)), v_and(numbers, v_equal_f32(x, x))
    cdef bint has_nan = v_signs(numbers) != (1 << LANES) - 1
    best, c = v_set_f32(v_largest_f32(best)), classes - LANES
    while True:
        x = v_load(scores + 4 * c)
        wins = v_unless(v_equal_f32(x, x), v_set32(-1)) if has_nan else v_equal_f32(x, best)
        found = v_select(wins, indexes, found)
        if c == 0:
            return -<int32_t>v_largest_f32(found)
        c, indexes = max(c - LANES, 0), v_add_f32(indexes, v_set_f32(LANES)) if c > LANES else ramp


cdef inline void store_indexes(char* result, Py_ssize_t step, const int32_t* indexes, int spacing, Py_ssize_t count,
                               unit_type _type) noexcept nogil:
    cdef unit_type index
    cdef Py_ssize_t i
    if step == sizeof(unit_type):
        for i in range(count):
            index = <unit_type>indexes[i * spacing]
            memcpy(result + i * sizeof(unit_type), &index, sizeof(unit_type))
    else:
        for i in range(count):
            index = <unit_type>indexes[i * spacing]
            memcpy(result + i * step, &index, sizeof(unit_type))


cdef inline void find_in_planes(int32_t* indexes, const char* scores, Scores format, Py_ssize_t size,
                                real _type) noexcept nogil:
    cdef Py_ssize_t at = 0
    while at + 4 * VECTOR_BYTES <= size:
        find_in_vectors(indexes + at // 4, scores + at, format.class_step, format.classes, 4, 0, _type)
        at += 4 * VECTOR_BYTES
    while at < size:
        at = inside(at, VECTOR_BYTES, size)
        find_in_vectors(indexes + at // 4, scores + at, format.class_step, format.classes, 1,
                        size if size < VECTOR_BYTES else 0, _type)
        at += VECTOR_BYTES


cdef inline void store_any_indexes(char* result, Scores format, const int32_t* indexes, int spacing,
                                   Py_ssize_t count) noexcept nogil:
    if format.result_bytes == 1:
        store_indexes(result, format.result_step, indexes, spacing, count, <uint8_t>0)
    elif format.result_bytes == 2:
        store_indexes(result, format.result_step, indexes, spacing, count, <uint16_t>0)
    elif format.result_bytes == 4:
        store_indexes(result, format.result_step, indexes, spacing, count, <uint32_t>0)
    else:
        store_indexes(result, format.result_step, indexes, spacing, count, <uint64_t>0)


cdef void find_largest(char* result, const char* scores, const Scores* given) noexcept nogil:
    cdef Scores format = given[0]
    cdef int32_t[2 * PAIRS_AT_ONCE] indexes
    cdef float[LANES] ramp
    cdef Py_ssize_t i, count, pixels = format.pixels
    for i in range(LANES):
        ramp[i] = -i
    while pixels:
        count = min(pixels, PAIRS_AT_ONCE)
        if format.dtype == PYRESIZE_FLOAT64:
            find_in_planes(indexes, scores, format, 8 * count, <any_f64>0)
            store_any_indexes(result, format, indexes, 2, count)
        else:
            if format.pixel_step == 4:
                find_in_planes(indexes, scores, format, 4 * count, <any_f32>0)
            for i in range(0 if format.pixel_step == 4 else count):
                indexes[i] = find_in_pixel(scores + i * format.pixel_step, <int>format.classes, v_load(<char*>ramp))
            store_any_indexes(result, format, indexes, 1, count)
        result, scores, pixels = result + count * format.result_step, scores + count * format.pixel_step, pixels - count
