# Copying a run of bytes of any length.

cdef enum:
    # A longer run aligns its stores. That varies its length, which costs more than a few stores across cache lines.
    ALIGNED_BYTES = 1024 - 768 * (VECTOR_BYTES // 64)


cdef inline void copy_cell(char* result, const char* source, Py_ssize_t size, int piece, bint exact) noexcept nogil:
    """`piece` is a constant with piece <= size < 2 * piece, or 0 for 64 bytes and more."""
    cdef Py_ssize_t offset = VECTOR_BYTES
    cdef int _turn
    if piece:
        memcpy(result, source, piece)
        if not exact:
            memcpy(result + size - piece, source + size - piece, piece)
    elif size > 2048:
        memcpy(result, source, size)
    else:
        v_store(result, v_load(source))
        if size > ALIGNED_BYTES:
            offset -= <size_t>result % VECTOR_BYTES
            while offset < size - 4 * VECTOR_BYTES:
                for _turn in range(4):
                    v_store(result + offset, v_load(source + offset))
                    offset += VECTOR_BYTES
        while offset < size - VECTOR_BYTES:
            v_store(result + offset, v_load(source + offset))
            offset += VECTOR_BYTES
        v_store(result + size - VECTOR_BYTES, v_load(source + size - VECTOR_BYTES))


cdef inline void copy_short(char* result, const char* source, Py_ssize_t size) noexcept nogil:
    """From 1 byte to a vector."""
    if size >= 32 and VECTOR_BYTES > 32:
        copy_cell(result, source, size, 32, False)
    elif size >= 16:
        copy_cell(result, source, size, 16, False)
    elif size >= 8:
        copy_cell(result, source, size, 8, False)
    elif size >= 4:
        copy_cell(result, source, size, 4, False)
    else:
        result[0], result[size // 2], result[size - 1] = source[0], source[size // 2], source[size - 1]
