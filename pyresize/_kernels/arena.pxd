# Memory that is freed all at once: everything a plan owns, or everything that making it needed.
from libc.stdlib cimport free, malloc

from pyresize._kernels.checks cimport IS_SANITIZED

cdef enum:
    ARENA_BLOCK_BYTES = 16384

cdef struct ArenaBlock:  # the head of a block, which is handed out from `free_start` to `end`
    ArenaBlock* older
    char* free_start
    char* end
    bint is_lent

cdef struct Arena:
    ArenaBlock* newest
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


cdef inline void* allocate_in_new_block(Arena* arena, Py_ssize_t size) except NULL nogil:
    """A large request gets a block to itself, as every request does where the sanitizer should see an overrun."""
    cdef bint is_alone = IS_SANITIZED or size > ARENA_BLOCK_BYTES // 2
    cdef Py_ssize_t room = size if is_alone else ARENA_BLOCK_BYTES, block_bytes = sizeof(ArenaBlock) + 64 + room
    cdef ArenaBlock* block = <ArenaBlock*>malloc(block_bytes)
    if block == NULL:
        out_of_memory(size)
    cdef char* start = cache_aligned(block + 1)
    cdef ArenaBlock** place = &arena.newest.older if is_alone and arena.newest != NULL else &arena.newest
    block[0] = ArenaBlock(place[0], start + size, start + room, False)
    place[0] = block
    arena.total_bytes += block_bytes
    return start


cdef inline void* allocate(Arena* arena, Py_ssize_t size) except NULL nogil:
    cdef ArenaBlock* block = arena.newest
    if block == NULL or block.end - cache_aligned(block.free_start) <= size:
        return allocate_in_new_block(arena, size)
    cdef char* start = cache_aligned(block.free_start)
    block.free_start = start + size
    return start


cdef inline void release(Arena* arena) noexcept nogil:
    cdef ArenaBlock* block
    while arena.newest != NULL:
        block = arena.newest
        arena.newest = block.older
        if not block.is_lent:
            free(block)


cdef inline void lend(Arena* arena, char* memory, Py_ssize_t size) noexcept nogil:
    """An empty arena gets its first block."""
    if not IS_SANITIZED:
        arena.newest = <ArenaBlock*>memory
        arena.newest[0] = ArenaBlock(NULL, memory + sizeof(ArenaBlock), memory + size, True)
