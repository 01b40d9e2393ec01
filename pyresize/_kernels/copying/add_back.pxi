# The transpose of a move, for fold and for the gradient of pad. The order of the loops fixes the order of the
# additions, so it is kept as given.


cdef inline void add_run(char* total, const char* part, const char* weight, Loop loop, real _type) noexcept nogil:
    cdef Py_ssize_t k, at, size = loop.count * sizeof(real)
    cdef vec last
    cdef real factor
    if loop.source_step == loop.result_step == sizeof(real) and weight == NULL and size >= VECTOR_BYTES:
        last = v_add_real(v_load(total + size - VECTOR_BYTES), v_load(part + size - VECTOR_BYTES), _type)
        for k in range((size - 1) // VECTOR_BYTES):
            at = k * VECTOR_BYTES
            v_store(total + at, v_add_real(v_load(total + at), v_load(part + at), _type))
        v_store(total + size - VECTOR_BYTES, last)
    elif loop.source_step == loop.result_step == sizeof(real) and weight != NULL and loop.side_step == 0:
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


cdef inline void add_block(Block block, char* source, const char* result, const char* side,
                           real _type) noexcept nogil:
    cdef Loop outer = block.loops[0], middle = block.loops[1]
    cdef Py_ssize_t i, j
    for i in range(outer.count):
        for j in range(middle.count):
            add_run(source + block.source_offset + i * outer.source_step + j * middle.source_step,
                    result + block.result_offset + i * outer.result_step + j * middle.result_step,
                    side + block.side_offset + i * outer.side_step + j * middle.side_step if side else NULL,
                    block.loops[2], _type)


cdef void add_back(const Block* block, char* source, const char* result, const char* side, int dtype) noexcept nogil:
    if dtype == PYRESIZE_FLOAT32:
        add_block(block[0], source, result, side, <any_f32>0)
    else:
        add_block(block[0], source, result, side, <any_f64>0)
