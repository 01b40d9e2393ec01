# One tile of a scene, weighed and added to what earlier tiles left for it. Each row is read once and written once.


cdef inline char* row_of(const Slab* slab, const Py_ssize_t* index) noexcept nogil:
    return slab.first + index[0] * slab.steps[0] + index[1] * slab.steps[1] + index[2] * slab.steps[2]


cdef inline void add_row(real* sums, const real* more, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        sums[i] += more[i]


cdef inline void blend_row(const Tile* tile, Py_ssize_t* index, real* sums) noexcept nogil:
    cdef const real* values = <const real*>row_of(&tile.values, index)
    cdef const real* weights = <const real*>row_of(&tile.weights, index)
    cdef Py_ssize_t i, length = tile.values.shape[3], finished = tile.finished.shape[3]
    cdef real* result
    cdef int axis
    for i in range(length):
        sums[i] = values[i] * weights[i]
    if tile.earlier[3].first:
        add_row(sums, <const real*>row_of(&tile.earlier[3], index), tile.earlier[3].shape[3])
    if tile.later[3].first:
        memcpy(row_of(&tile.later[3], index), sums + finished, (length - finished) * sizeof(real))
    for axis in range(2, -1, -1):
        if index[axis] < tile.earlier[axis].shape[axis]:
            add_row(sums, <const real*>row_of(&tile.earlier[axis], index), finished)
        if index[axis] >= tile.finished.shape[axis]:
            index[axis] -= tile.finished.shape[axis]
            memcpy(row_of(&tile.later[axis], index), sums, finished * sizeof(real))
            return
    result = <real*>row_of(&tile.finished, index)
    if tile.totals.first == NULL:
        memcpy(result, sums, finished * sizeof(real))
        return
    weights = <const real*>row_of(&tile.totals, index)
    for i in range(finished):
        result[i] = sums[i] / weights[i]


cdef void blend_tile(const Tile* tile, char* scratch) noexcept nogil:
    cdef Py_ssize_t[3] index
    cdef Py_ssize_t i, j, k
    for i in range(tile.values.shape[0]):
        for j in range(tile.values.shape[1]):
            for k in range(tile.values.shape[2]):
                index[0], index[1], index[2] = i, j, k
                if tile.is_double:
                    blend_row(tile, index, <any_f64*>scratch)
                else:
                    blend_row(tile, index, <any_f32*>scratch)
