# A dense row between two narrow borders, in one go, so that each line of the cache is visited once.

cdef enum:
    MOST_BORDER_VECTORS = 6  # of both

cdef struct Framed:
    vec values[MOST_BORDER_VECTORS]  # the fill, or else the index of a window
    int32_t starts[MOST_BORDER_VECTORS][SEGMENTS]
    Py_ssize_t places[MOST_BORDER_VECTORS]
    int vectors
    bint fills
    Py_ssize_t offset, size  # of the row between them


cdef bint add_border(Framed* framed, const Permuter* permuter) noexcept nogil:
    cdef Py_ssize_t i
    cdef int at
    if (permuter.windows.count > 1 or permuter.size < VECTOR_BYTES or permuter.staged.stop
            or framed.vectors + permuter.windows.vectors > MOST_BORDER_VECTORS):
        return False
    for i in range(permuter.windows.vectors):
        at, framed.vectors, framed.fills = framed.vectors, framed.vectors + 1, permuter.fill != NULL
        framed.values[at] = v_load((permuter.fill if permuter.fill else permuter.windows.index) + i * VECTOR_BYTES)
        framed.places[at] = permuter.block.result_offset + inside(i * VECTOR_BYTES, VECTOR_BYTES, permuter.size)
        memcpy(framed.starts[at], permuter.windows.starts + i * SEGMENTS, sizeof(framed.starts[at]))
    return True


cdef int plan_framed(Memory* memory, Step* step, const Step* borders, Py_ssize_t offset,
                     Py_ssize_t size) except -1 nogil:
    cdef Framed* framed = <Framed*>allocate(memory.kept, sizeof(Framed))
    cdef int i
    framed.offset, framed.size, framed.vectors = offset, size, 0
    step.table, step.run, step.batch, step.quick = framed, move_framed, 1, True
    for i in range(2):
        if borders[i].table and not add_border(framed, <const Permuter*>borders[i].table):
            return 0
    return 1


cdef inline void frame_rows(const Framed* table, Rows rows, int vectors, bint fills) noexcept nogil:
    """The borders come first: where they overlap the row, a fill's has zeros."""
    cdef Framed framed = table[0]
    cdef const char* source
    cdef char* result
    cdef int row, i
    for row in range(rows.count):
        source, result = rows.source[row], rows.result[row]
        for i in range(vectors):
            v_store(result + framed.places[i],
                    framed.values[i] if fills else v_window(source, framed.starts[i], framed.values[i]))
        copy_cell(result + framed.offset, source, framed.size, 0, False)


cdef inline void frame_with(const Framed* framed, const Rows* rows, bint fills) noexcept nogil:
    if framed.vectors == 1:
        frame_rows(framed, rows[0], 1, fills)
    elif framed.vectors == 2:
        frame_rows(framed, rows[0], 2, fills)
    else:
        frame_rows(framed, rows[0], framed.vectors, fills)


cdef void move_framed(const Step* step, const Rows* rows) noexcept nogil:
    if (<const Framed*>step.table).fills:
        frame_with(<const Framed*>step.table, rows, True)
    else:
        frame_with(<const Framed*>step.table, rows, False)
