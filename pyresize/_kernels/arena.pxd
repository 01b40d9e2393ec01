# Memory that is freed all at once: everything a plan owns, or everything that making it needed.
from libc.stdlib cimport free, malloc

cdef struct Arena:
    void** newest  # each block starts with a pointer to the one before
    Py_ssize_t total_bytes


cdef inline Py_ssize_t round_up(Py_ssize_t value, Py_ssize_t multiple) noexcept nogil:
    return (value + multiple - 1) // multiple * multiple


cdef inline Py_ssize_t divide_up(Py_ssize_t value, Py_ssize_t divisor) noexcept nogil:
    return (value + divisor - 1) // divisor


cdef inline Py_ssize_t magnitude(Py_ssize_t value) noexcept nogil:
    return value if value >= 0 else -value


cdef inline char* cache_aligned(const void* address) noexcept nogil:
    return <char*>address + (-<size_t>address & 63)


cdef inline int out_of_memory(Py_ssize_t size) except -1 with gil:
    raise MemoryError(f"cannot allocate {size} bytes of working memory")


cdef inline void* allocate(Arena* arena, Py_ssize_t size) except NULL nogil:
    cdef void** block = <void**>malloc(size + 64 + sizeof(void*))
    if block == NULL:
        out_of_memory(size)
    block[0] = arena.newest
    arena.newest = block
    arena.total_bytes += size + 96
    return cache_aligned(block + 1)


cdef inline void release(Arena* arena) noexcept nogil:
    cdef void** block
    while arena.newest != NULL:
        block = arena.newest
        arena.newest = <void**>block[0]
        free(block)
