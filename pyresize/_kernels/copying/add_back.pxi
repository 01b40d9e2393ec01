# The transpose of a move, for fold and for the gradient of pad. The order of the loops fixes the order of the
# additions, so it is kept as given.


cdef enum RunKind:
    VECTORS  # dense, as are the next two
    PART_OF_A_VECTOR
    WEIGHED_ALIKE
    SCATTERED


cdef inline void add_part(char* total, const char* part, Py_ssize_t size, real _type) noexcept nogil:
    """Without masks, for at least a lane: the first and the last lane."""
    cdef char* totals[2]
    cdef char* parts[2]
    if HAS_MASKS:
        v_store_part(total, v_add_real(v_load_part(total, size), v_load_part(part, size), _type), size)
    else:
        totals[0], totals[1], parts[0], parts[1] = total, total + size - 16, <char*>part, <char*>part + size - 16
        v_store_lanes(totals, 1, 0, v_add_real(v_load_lanes(totals, 1, 0), v_load_lanes(parts, 1, 0), _type))


cdef inline void add_run(char* total, const char* part, const char* weight, Loop loop, RunKind kind,
                         real _type) noexcept nogil:
    cdef Py_ssize_t k, at, size = loop.count * sizeof(real)
    cdef vec last
    cdef real factor
    if kind == VECTORS:
        last = v_add_real(v_load(total + size - VECTOR_BYTES), v_load(part + size - VECTOR_BYTES), _type)
        for k in range((size - 1) // VECTOR_BYTES):
            at = k * VECTOR_BYTES
            v_store(total + at, v_add_real(v_load(total + at), v_load(part + at), _type))
        v_store(total + size - VECTOR_BYTES, last)
    elif kind == PART_OF_A_VECTOR:
        add_part(total, part, size, _type)
    elif kind == WEIGHED_ALIKE:
        factor = (<const real*>weight)[0]
        for k in range(loop.count):
            (<real*>total)[k] += (<const real*>part)[k] * factor
    elif weight == NULL:
        for k in range(loop.count):
            (<real*>(total + k * loop.source_step))[0] += (<const real*>(part + k * loop.result_step))[0]
    else:
        for k in range(loop.count):
            (<real*>(total + k * loop.source_step))[0] += (
                (<const real*>(part + k * loop.result_step))[0] * (<const real*>(weight + k * loop.side_step))[0]
            )


cdef inline void add_runs(Block block, char* source, const char* result, const char* side, RunKind kind,
                          real _type) noexcept nogil:
    cdef Loop outer = block.loops[0], middle = block.loops[1]
    cdef Py_ssize_t i, j
    for i in range(outer.count):
        for j in range(middle.count):
            add_run(source + block.source_offset + i * outer.source_step + j * middle.source_step,
                    result + block.result_offset + i * outer.result_step + j * middle.result_step,
                    side + block.side_offset + i * outer.side_step + j * middle.side_step if side else NULL,
                    block.loops[2], kind, _type)


cdef inline void add_block(const Block* block, char* source, const char* result, const char* side,
                           real _type) noexcept nogil:
    cdef Loop loop = block.loops[2]
    cdef Py_ssize_t size = loop.count * sizeof(real)
    cdef bint is_dense_run = loop.source_step == loop.result_step == sizeof(real)
    if is_dense_run and side == NULL and size >= VECTOR_BYTES:
        add_runs(block[0], source, result, NULL, VECTORS, _type)
    elif is_dense_run and side == NULL and size >= 16:
        add_runs(block[0], source, result, NULL, PART_OF_A_VECTOR, _type)
    elif is_dense_run and side != NULL and loop.side_step == 0:
        add_runs(block[0], source, result, side, WEIGHED_ALIKE, _type)
    else:
        add_runs(block[0], source, result, side, SCATTERED, _type)


cdef void add_back(const Block* block, char* source, const char* result, const char* side, int dtype) noexcept nogil:
    if dtype == PYRESIZE_FLOAT32:
        add_block(block, source, result, side, <any_f32>0)
    else:
        add_block(block, source, result, side, <any_f64>0)
