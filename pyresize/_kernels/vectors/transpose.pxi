# Transposing squares of 16 bytes a side, one in each lane of the vectors.

cdef enum:
    # With four lanes, whole vectors of a row are quicker to load and then to sort than a lane at a time.
    LOADS_WHOLE_VECTORS = VECTOR_BYTES // 64

cdef uint32_t[LANES] FIRST_BYTES  # the shuffle that keeps the first byte of each 32 bits
FIRST_BYTES[:] = [0x80808000 + 4 * (lane % 4) for lane in range(LANES)]


cdef inline vec interleaved(vec a, vec b, int item_bytes, bint high) noexcept nogil:
    if item_bytes == 1:
        return v_high8(a, b) if high else v_low8(a, b)
    if item_bytes == 2:
        return v_high16(a, b) if high else v_low16(a, b)
    if item_bytes == 4:
        return v_high32(a, b) if high else v_low32(a, b)
    return v_high64(a, b) if high else v_low64(a, b)


cdef inline void transpose_lanes(vec* v, int item_bytes) noexcept nogil:
    """Of 16 / item_bytes vectors. Each perfect shuffle turns one bit of an item's place."""
    cdef vec[16] before
    cdef int side = 16 // item_bytes, i, _round
    for _round in range(4 if side == 16 else 3 if side == 8 else side // 2):
        for i in range(side):
            before[i] = v[i]
        for i in range(side):
            v[i] = interleaved(before[i // 2], before[i // 2 + side // 2], item_bytes, i & 1)


cdef inline void transpose_square(vec* v, int item_bytes) noexcept nogil:
    """Of as many vectors as each has items."""
    cdef vec[4] before
    cdef int side = 16 // item_bytes, lanes = VECTOR_BYTES // 16, i, lane, _round
    for lane in range(lanes):
        transpose_lanes(v + lane * side, item_bytes)
    for i in range(side):
        for _round in range(lanes // 2):
            for lane in range(lanes):
                before[lane] = v[lane * side + i]
            for lane in range(lanes // 2):
                v[lane * side + i] = v_even_lanes(before[2 * lane], before[2 * lane + 1])
                v[(lanes // 2 + lane) * side + i] = v_odd_lanes(before[2 * lane], before[2 * lane + 1])


cdef inline void rows_to_lanes(char* vectors, char** rows, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t readable,
                               int item_bytes) noexcept nogil:
    """Vector e gets item e of each row. A few more may be written, but no item from `readable` on is read."""
    cdef vec[16] v
    cdef int side = 16 // item_bytes, i
    cdef Py_ssize_t at
    while LOADS_WHOLE_VECTORS and start + 4 * side <= min(stop, readable):
        for i in range(4 * side):
            v[i] = v_load(rows[i] + start * item_bytes)
        transpose_square(v, item_bytes)
        for i in range(4 * side):
            v_store(vectors + (start + i) * VECTOR_BYTES, v[i])
        start += 4 * side
    while start < stop:
        at = min(start, readable - side)
        for i in range(side):
            v[i] = v_load_lanes(rows + i, side, at * item_bytes)
        transpose_lanes(v, item_bytes)
        for i in range(side):
            v_store(vectors + (at + i) * VECTOR_BYTES, v[i])
        start += side


cdef inline void byte_rows_to_lanes(char* vectors, char** rows, Py_ssize_t start, Py_ssize_t stop,
                                    Py_ssize_t readable) noexcept nogil:
    """The same from uint8 to float32, sixteen items at a time."""
    cdef vec[4] v
    cdef vec first_bytes = v_load(<const char*>FIRST_BYTES)
    cdef Py_ssize_t at
    cdef int i
    while start < stop:
        at = min(start, readable - 16)
        for i in range(4):
            v[i] = v_load_lanes(rows + i, 4, at)
        transpose_lanes(v, 4)
        for i in range(16):
            v_store(vectors + (at + i) * VECTOR_BYTES,
                    v_to_f32(v_shuffle(v[i // 4], v_add32(first_bytes, v_set32(i % 4)))))
        start += 16


cdef inline void single_rows_to_lanes(char* vectors, char** rows, Py_ssize_t start, Py_ssize_t stop,
                                      Py_ssize_t readable) noexcept nogil:
    """The same from float32 to float64, a vector of items at a time."""
    cdef vec[8] v
    cdef int count = VECTOR_BYTES // 8, i
    cdef Py_ssize_t at
    while start < stop:
        at = min(start, readable - count)
        for i in range(count):
            v[i] = v_load_f32(rows[i] + at * 4)
        transpose_square(v, 8)
        for i in range(count):
            v_store(vectors + (at + i) * VECTOR_BYTES, v[i])
        start += count


cdef inline void lanes_to_rows(char** rows, Py_ssize_t start, const char* vectors, Py_ssize_t count,
                               int item_bytes) noexcept nogil:
    """Vector e becomes item start + e of each row. At least 16 bytes of a row are written."""
    cdef vec[16] v
    cdef int side = 16 // item_bytes, i
    cdef Py_ssize_t at = 0
    while LOADS_WHOLE_VECTORS and at + 4 * side <= count:
        for i in range(4 * side):
            v[i] = v_load(vectors + (at + i) * VECTOR_BYTES)
        transpose_square(v, item_bytes)
        for i in range(4 * side):
            v_store(rows[i] + (start + at) * item_bytes, v[i])
        at += 4 * side
    while at < count:
        at = inside(at, side, count)
        for i in range(side):
            v[i] = v_load(vectors + (at + i) * VECTOR_BYTES)
        transpose_lanes(v, item_bytes)
        for i in range(side):
            v_store_lanes(rows + i, side, (start + at) * item_bytes, v[i])
        at += side


cdef inline void transpose_words(vec* words, Py_ssize_t spacing, const vec* parts) noexcept nogil:
    """Within each lane, word i of part j becomes word j of words[i * spacing]."""
    cdef vec[4] pairs = [v_low32(parts[0], parts[1]), v_low32(parts[2], parts[3]), v_high32(parts[0], parts[1]),
                         v_high32(parts[2], parts[3])]
    words[0], words[spacing] = v_low64(pairs[0], pairs[1]), v_high64(pairs[0], pairs[1])
    words[2 * spacing], words[3 * spacing] = v_low64(pairs[2], pairs[3]), v_high64(pairs[2], pairs[3])


cdef inline void transpose_block(Block block, char* result, char* source, int item_bytes) noexcept nogil:
    # The lanes lie along the longer loop, and the shorter one is covered before they move on.
    cdef bint result_is_long = block.loops[2].count >= block.loops[1].count
    cdef Loop longer = block.loops[2 if result_is_long else 1], shorter = block.loops[1 if result_is_long else 2]
    cdef Py_ssize_t side = 16 // item_bytes, i, j, k, at, across
    cdef char* sources[4]
    cdef char* results[4]
    cdef vec[16] v
    for i in range(divide_up(longer.count, side * VECTOR_BYTES // 16)):
        for k in range(VECTOR_BYTES // 16):
            at = min((i * VECTOR_BYTES // 16 + k) * side, longer.count - side)
            sources[k], results[k] = source + at * longer.source_step, result + at * longer.result_step
        for j in range(divide_up(shorter.count, side)):
            across = min(j * side, shorter.count - side)
            for k in range(side):
                v[k] = v_load_lanes(sources, 1, across * shorter.source_step + k * block.loops[2].source_step)
            for k in range(side):  # there are too many streams for the CPU's own prefetcher
                v_prefetch(256 + <size_t>(results[0] + (across + k) * shorter.result_step if result_is_long
                                          else sources[0] + (across + k) * shorter.source_step))
            transpose_lanes(v, item_bytes)
            for k in range(side):
                v_store_lanes(results, 1, across * shorter.result_step + k * block.loops[1].result_step, v[k])


cdef void move_transposed(const Step* step, const Rows* rows) noexcept nogil:
    cdef Block block = (<const Block*>step.table)[0]
    cdef Py_ssize_t i
    cdef char* result
    cdef char* source
    cdef int row
    for row in range(rows.count):
        for i in range(block.loops[0].count):
            result = rows.result[row] + block.result_offset + i * block.loops[0].result_step
            source = rows.source[row] + block.source_offset + i * block.loops[0].source_step
            if block.cell_bytes == 1:
                transpose_block(block, result, source, 1)
            elif block.cell_bytes == 2:
                transpose_block(block, result, source, 2)
            elif block.cell_bytes == 4:
                transpose_block(block, result, source, 4)
            else:
                transpose_block(block, result, source, 8)
