# One tile of a scene, weighed and added to what earlier tiles left for it. A few rows at a time go through each
# step, so that no load waits for the store before it.

cdef enum Operation:
    KEEP_FIRST
    ADD
    MULTIPLY
    DIVIDE

cdef struct SpacedRows:
    char* first
    Py_ssize_t step


cdef inline SpacedRows rows_of(const Slab* slab, Py_ssize_t i, Py_ssize_t j, Py_ssize_t k) noexcept nogil:
    return SpacedRows(slab.first + i * slab.steps[0] + j * slab.steps[1] + k * slab.steps[2], slab.steps[2])


cdef inline vec combined(vec a, vec b, Operation operation, real _type) noexcept nogil:
    if operation == DIVIDE:
        return v_div_f32(a, b) if real is any_f32 else v_div_f64(a, b)
    return v_add_real(a, b, _type) if operation == ADD else v_mul_real(a, b, _type) if operation == MULTIPLY else a


cdef inline void combine_row(char* result, const char* a, const char* b, Py_ssize_t count, Operation operation,
                             real _type) noexcept nogil:
    """`result` may be `a`. A tile's rows are short, so their ends matter most."""
    cdef Py_ssize_t i, at, size = count * sizeof(real), whole = size - size % VECTOR_BYTES
    cdef real first, second
    for i in range(size // VECTOR_BYTES):
        at = i * VECTOR_BYTES
        v_store(result + at, combined(v_load(a + at), v_load(b + at), operation, _type))
    if not HAS_MASKS:
        for i in range(whole // sizeof(real), count):
            first, second = (<const real*>a)[i], (<const real*>b)[i]
            (<real*>result)[i] = (first + second if operation == ADD else first * second if operation == MULTIPLY
                                  else first / second if operation == DIVIDE else first)
    elif whole < size:
        size -= whole
        v_store_part(result + whole,
                     combined(v_load_part(a + whole, size), v_load_part(b + whole, size), operation, _type), size)


cdef inline void combine_rows(SpacedRows result, SpacedRows a, SpacedRows b, Py_ssize_t rows, Py_ssize_t count,
                              Operation operation, real _type) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows):
        combine_row(result.first + row * result.step, a.first + row * a.step, b.first + row * b.step, count, operation,
                    _type)


cdef void add_rows_to(SpacedRows sums, SpacedRows more, Py_ssize_t rows, Py_ssize_t count, real _type) noexcept nogil:
    combine_rows(sums, sums, more, rows, count, ADD, _type)


cdef void copy_rows(SpacedRows result, SpacedRows sums, Py_ssize_t offset, Py_ssize_t rows, Py_ssize_t count,
                    real _type) noexcept nogil:
    sums.first += offset
    combine_rows(result, sums, sums, rows, count, KEEP_FIRST, _type)


cdef inline void blend_rows(const Tile* tile, Py_ssize_t i, Py_ssize_t j, Py_ssize_t k, Py_ssize_t rows,
                            SpacedRows sums, real _type) noexcept nogil:
    """Those from index k on."""
    cdef Py_ssize_t length = tile.values.shape[3], finished = tile.finished.shape[3], kept
    cdef Py_ssize_t[2] index = [i, j]
    cdef int axis
    combine_rows(sums, rows_of(&tile.values, i, j, k), rows_of(&tile.weights, i, j, k), rows, length, MULTIPLY, _type)
    if tile.earlier[3].first:
        add_rows_to(sums, rows_of(&tile.earlier[3], i, j, k), rows, tile.earlier[3].shape[3], _type)
    if tile.later[3].first:
        copy_rows(rows_of(&tile.later[3], i, j, k), sums, finished * sizeof(real), rows, length - finished, _type)
    if k < tile.earlier[2].shape[2]:
        add_rows_to(sums, rows_of(&tile.earlier[2], i, j, k), min(rows, tile.earlier[2].shape[2] - k), finished, _type)
    kept = max(min(rows, tile.finished.shape[2] - k), 0)
    if kept < rows:
        copy_rows(rows_of(&tile.later[2], i, j, k + kept - tile.finished.shape[2]), sums, kept * sums.step, rows - kept,
                  finished, _type)
    if kept == 0:
        return
    for axis in range(1, -1, -1):
        if index[axis] < tile.earlier[axis].shape[axis]:
            add_rows_to(sums, rows_of(&tile.earlier[axis], i, j, k), kept, finished, _type)
        if index[axis] >= tile.finished.shape[axis]:
            index[axis] -= tile.finished.shape[axis]
            copy_rows(rows_of(&tile.later[axis], index[0], index[1], k), sums, 0, kept, finished, _type)
            return
    if tile.totals.first == NULL:
        copy_rows(rows_of(&tile.finished, i, j, k), sums, 0, kept, finished, _type)
    else:
        combine_rows(rows_of(&tile.finished, i, j, k), sums, rows_of(&tile.totals, i, j, k), kept, finished, DIVIDE,
                     _type)


cdef void blend_tile(const Tile* tile, char* scratch) noexcept nogil:
    cdef SpacedRows sums = SpacedRows(scratch, round_up(tile.values.shape[3] * (8 if tile.is_double else 4), 64))
    cdef Py_ssize_t i, j, k, rows, at_once = max(TILE_SUMS_BYTES // sums.step, 1)
    for i in range(tile.values.shape[0]):
        for j in range(tile.values.shape[1]):
            k = 0
            while k < tile.values.shape[2]:
                rows = min(at_once, tile.values.shape[2] - k)
                if tile.is_double:
                    blend_rows(tile, i, j, k, rows, sums, <any_f64>0)
                else:
                    blend_rows(tile, i, j, k, rows, sums, <any_f32>0)
                k += rows
