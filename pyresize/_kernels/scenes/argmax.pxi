# The first class with the largest score, or with NaN, as numpy.argmax has it. A lane is a pixel.
from libc.math cimport HUGE_VAL


cdef inline void find_in_vectors(int32_t* indexes, const char* scores, Py_ssize_t class_step, Py_ssize_t classes, int n,
                                 Py_ssize_t part, real _type) noexcept nogil:
    """`n` whole vectors, or else `part` bytes. From the last class down, so that an earlier one takes a tie."""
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


cdef inline void find_in_row(char* result, Py_ssize_t result_step, int result_bytes, const char* scores,
                             Py_ssize_t class_step, Py_ssize_t classes, Py_ssize_t pixels, real _type) noexcept nogil:
    cdef int32_t[2 * PAIRS_AT_ONCE] indexes
    cdef Py_ssize_t at, size, count
    cdef int spacing = sizeof(real) // 4
    while pixels:
        count = min(pixels, PAIRS_AT_ONCE)
        at, size = 0, count * sizeof(real)
        while at + 4 * VECTOR_BYTES <= size:
            find_in_vectors(indexes + at // 4, scores + at, class_step, classes, 4, 0, _type)
            at += 4 * VECTOR_BYTES
        while at < size:
            at = inside(at, VECTOR_BYTES, size)
            find_in_vectors(indexes + at // 4, scores + at, class_step, classes, 1,
                            size if size < VECTOR_BYTES else 0, _type)
            at += VECTOR_BYTES
        if result_bytes == 1:
            store_indexes(result, result_step, indexes, spacing, count, <uint8_t>0)
        elif result_bytes == 2:
            store_indexes(result, result_step, indexes, spacing, count, <uint16_t>0)
        elif result_bytes == 4:
            store_indexes(result, result_step, indexes, spacing, count, <uint32_t>0)
        else:
            store_indexes(result, result_step, indexes, spacing, count, <uint64_t>0)
        result, scores, pixels = result + count * result_step, scores + size, pixels - count


cdef void find_largest(char* result, Py_ssize_t result_step, int result_bytes, const char* scores,
                       Py_ssize_t class_step, Py_ssize_t classes, Py_ssize_t pixels, int dtype) noexcept nogil:
    if dtype == PYRESIZE_FLOAT32:
        find_in_row(result, result_step, result_bytes, scores, class_step, classes, pixels, <any_f32>0)
    else:
        find_in_row(result, result_step, result_bytes, scores, class_step, classes, pixels, <any_f64>0)
