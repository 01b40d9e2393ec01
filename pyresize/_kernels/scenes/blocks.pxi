# The means of whole blocks, as Pillow's reduce takes them: one sum over both axes, scaled once.


cdef inline void add_byte_rows(uint16_t* sums, char** given, int n, Py_ssize_t elements, bint is_first) noexcept nogil:
    cdef const uint8_t* rows[4]
    cdef uint16_t total
    cdef Py_ssize_t i
    cdef int k
    for k in range(n):
        rows[k] = <const uint8_t*>given[k]
    for i in range(elements):
        total = 0 if is_first else sums[i]
        for k in range(n):
            total += rows[k][i]
        sums[i] = total


cdef void add_rows(char* sums, char** rows, int count, Py_ssize_t elements, bint is_first, int dtype) noexcept nogil:
    cdef const any_f64* row
    cdef Py_ssize_t i
    cdef int n
    while count:
        n = 1 if dtype != PYRESIZE_UINT8 else min(count, 4)
        if dtype != PYRESIZE_UINT8:
            row = <const any_f64*>rows[0]
            for i in range(elements):
                (<double*>sums)[i] = row[i] if is_first else (<double*>sums)[i] + row[i]
        elif n == 4:
            add_byte_rows(<uint16_t*>sums, rows, 4, elements, is_first)
        elif n == 3:
            add_byte_rows(<uint16_t*>sums, rows, 3, elements, is_first)
        elif n == 2:
            add_byte_rows(<uint16_t*>sums, rows, 2, elements, is_first)
        else:
            add_byte_rows(<uint16_t*>sums, rows, 1, elements, is_first)
        rows, count, is_first = rows + n, count - n, False


cdef inline void average_bytes(char* result, const char* sums, Blocks blocks, Py_ssize_t width) noexcept nogil:
    """Every element of a vector sums a block's width from itself on. Vectors that begin no block are left out."""
    cdef Py_ssize_t at = 0, begin = 0, k, pitch = width * blocks.channels
    cdef vec total, multiplier = v_set32(block_multiplier(blocks.samples))
    while begin < blocks.elements:
        total = v_set32(<int32_t>(blocks.samples // 2))
        for k in range(width):
            total = v_add32(total, v_load_u16(sums + 2 * (at + k * blocks.channels)))
        v_store_u8(result + at, v_shr_each(v_mul32(total, multiplier), v_set32(24)))
        at += LANES
        if pitch <= LANES:
            begin = at + pitch - blocks.channels
        elif at >= begin + blocks.channels:
            at = begin = begin + pitch


cdef void average_blocks(char* result, const char* sums, const Blocks* blocks, int dtype, bint as_bytes) noexcept nogil:
    cdef double total, factor = block_multiplier(blocks.samples) / 16777216.0 if as_bytes else 1.0 / blocks.samples
    cdef Py_ssize_t block, c, k, at, pitch = blocks.width * blocks.channels
    if dtype != PYRESIZE_UINT8:
        for block in range(blocks.elements // pitch):
            for c in range(blocks.channels):
                at, total = block * pitch + c, blocks.samples // 2 if as_bytes else 0
                for k in range(blocks.width):
                    total += (<const double*>sums)[at + k * blocks.channels]
                (<double*>result)[at] = floor_index(total * factor) if as_bytes else total * factor
    elif blocks.width == 2:
        average_bytes(result, sums, blocks[0], 2)
    elif blocks.width == 3:
        average_bytes(result, sums, blocks[0], 3)
    elif blocks.width == 4:
        average_bytes(result, sums, blocks[0], 4)
    else:
        average_bytes(result, sums, blocks[0], blocks.width)
