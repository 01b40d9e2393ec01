# Copying a run of bytes of any length.

cdef enum:
    # Beyond the caches, stores of 64 bytes that cross a line are slower than twice as many of 32.
    RUN_BYTES = VECTOR_BYTES - 32 * (VECTOR_BYTES // 64)


cdef inline void copy_run(char* result, const char* source) noexcept nogil:
    if VECTOR_BYTES < 64:
        v_store(result, v_load(source))
    else:
        memcpy(result, source, RUN_BYTES)


cdef inline void copy_cell(char* result, const char* source, Py_ssize_t size, int piece, bint exact) noexcept nogil:
    """`piece` is a constant with piece <= size < 2 * piece, or 0 for 64 bytes and more."""
    cdef Py_ssize_t offset = 0
    if piece:
        memcpy(result, source, piece)
        if not exact:
            memcpy(result + size - piece, source + size - piece, piece)
    elif size > 2048:
        memcpy(result, source, size)
    else:
        while offset < size - RUN_BYTES:
            copy_run(result + offset, source + offset)
            offset += RUN_BYTES
        copy_run(result + size - RUN_BYTES, source + size - RUN_BYTES)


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


cdef inline void copy_any(char* result, const char* source, Py_ssize_t size) noexcept nogil:
    if size <= VECTOR_BYTES:
        copy_short(result, source, size)
    else:
        memcpy(result, source, size)
