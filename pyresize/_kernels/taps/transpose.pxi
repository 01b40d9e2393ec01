# The transpose of a table of taps. Its loops only store, and a short window repeats its last sample instead of
# stopping early, so that nothing waits and no branch is missed.


cdef inline Py_ssize_t last_tap(Taps taps, Py_ssize_t d, Py_ssize_t width) noexcept nogil:
    return taps.count[d] - 1 if width > 1 else 0


cdef inline void mark_readers(int32_t* lowest, int32_t* highest, Taps taps, Py_ssize_t width) noexcept nogil:
    """For each sample, the first and the last output that reads it."""
    cdef Py_ssize_t d, k, first, last
    for d in range(taps.size):
        first, last = taps.first[d], last_tap(taps, d, width)
        for k in range(width):
            highest[first + min(k, last) if k else first] = <int32_t>d
    for d in range(taps.size - 1, -1, -1):
        first, last = taps.first[d], last_tap(taps, d, width)
        for k in range(width):
            lowest[first + min(k, last) if k else first] = <int32_t>d


cdef inline void scatter_weights(double* weights, const int32_t* lowest, Py_ssize_t pitch, Taps taps,
                                 Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t d, k, first, last, sample
    for d in range(taps.size):
        first, last = taps.first[d], last_tap(taps, d, width)
        for k in range(width):
            sample = first + min(k, last) if k else first
            weights[sample * pitch + d - lowest[sample]] = taps.weights[d * width + sample - first]


cdef inline int transpose_with(Arena* arena, Taps* taps, Py_ssize_t size, Py_ssize_t width) except -1 nogil:
    cdef Taps forward = taps[0]
    cdef int32_t* lowest = <int32_t*>memset(allocate(arena, 4 * size), 0, 4 * size)
    cdef int32_t* count = <int32_t*>memset(allocate(arena, 4 * size), 255, 4 * size)
    cdef Py_ssize_t* first = <Py_ssize_t*>allocate(arena, size * sizeof(Py_ssize_t))
    cdef Py_ssize_t i, previous = 0
    cdef int32_t longest = 1, shortest = 1
    mark_readers(lowest, count, forward, width)
    for i in range(size):
        first[i], count[i] = lowest[i], count[i] + 1 - lowest[i]
        longest, shortest = max(longest, count[i]), min(shortest, count[i])
    if shortest == 0:  # a sample that no output reads has an empty window, kept in order
        for i in range(size):
            previous = first[i] = lowest[i] if count[i] else previous
    taps[0] = Taps(size, forward.size, longest, first, count, NULL, NULL, 0)
    if <double>size * longest <= 1 << MAX_TABLE_BITS:
        taps.weights = <double*>memset(allocate(arena, 8 * (size * longest + TAPS_SLACK)), 0, 8 * size * longest)
        scatter_weights(taps.weights, lowest, longest, forward, width)
    return 0


cdef int transpose_taps(Arena* arena, Taps* taps) except -1 nogil:
    if taps.width == 1:
        return transpose_with(arena, taps, taps.source_size, 1)
    if taps.width == 2:
        return transpose_with(arena, taps, taps.source_size, 2)
    if taps.width == 4:
        return transpose_with(arena, taps, taps.source_size, 4)
    return transpose_with(arena, taps, taps.source_size, taps.width)
