# Gathering by permutation: each vector of a result comes from one or a few short windows of a source row.

cdef struct Windows:
    Py_ssize_t vectors
    int units  # in each segment
    int count  # windows for each segment
    char* index  # [vector][window] vectors
    int32_t* starts  # [vector][window][segment]

# What one unit of a vector reads: for an offset of 0, the byte indexes in `pattern`, which reach `extent` bytes.
# `ones` has a 1 in each byte that moves with the offset.
cdef struct Unit:
    uint64_t pattern, ones
    int extent

ctypedef fused unit_type:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef inline Unit whole_item(int item_bytes) noexcept nogil:
    return Unit(0x0706050403020100ULL, 0x0101010101010101ULL, item_bytes)


cdef inline int32_t least_above(const int32_t* offsets, int count, int32_t bound) noexcept nogil:
    """INT32_MAX if there is none. The others wrap around to large distances, so this is a plain minimum."""
    cdef uint32_t base = <uint32_t>bound + 1, least = <uint32_t>INT32_MAX - base, distance
    cdef int i
    for i in range(count):
        distance = <uint32_t>offsets[i] - base
        least = min(least, distance)
    return <int32_t>(base + least)


cdef inline int units_in_segment(const Windows* windows, int unit_bytes) noexcept nogil:
    """A constant makes the compiler unroll a loop, which suits short segments; without one, it uses vectors."""
    return SEGMENT_BYTES // unit_bytes if SEGMENT_BYTES // unit_bytes <= 8 else windows.units


cdef inline void fill_last_vector(int32_t* offsets, Py_ssize_t units, Py_ssize_t lanes) noexcept nogil:
    """It overlaps the one before it; if it is the only one, its last unit repeats."""
    cdef Py_ssize_t i, end = round_up(units, lanes)
    for i in range(1, lanes + 1):
        offsets[end - i] = offsets[units - i if units >= lanes else min(end - i, units - 1)]


cdef inline int count_windows_of(const int32_t* offsets, Py_ssize_t segments, int units, int room,
                                 int most) noexcept nogil:
    cdef int needed, count = 1, i
    cdef Py_ssize_t segment
    cdef int32_t low, end, after
    cdef const int32_t* own
    for segment in range(segments):
        own = offsets + segment * units
        low, end = INT32_MAX, -INT32_MAX
        for i in range(units):
            after = <int32_t>(<uint32_t>own[i] + 1)  # INT32_MAX, which stands for no sample, wraps around
            low, end = min(low, own[i]), max(end, after)
        needed = 1
        while low != INT32_MAX and low + room + 1 < end:
            low = least_above(own, units, low + room)
            needed += 1
        count = max(count, needed)
        if count > most:
            break
    return count


cdef int count_windows(Windows* windows, const int32_t* offsets, Py_ssize_t vectors, int unit_bytes, int extent,
                       int most) noexcept nogil:
    """`offsets` has an entry for each unit of whole vectors. The count stops once it is above `most`."""
    cdef int room = WINDOW_BYTES - extent
    windows.vectors, windows.units = vectors, SEGMENT_BYTES // unit_bytes
    if windows.units == 4:
        windows.count = count_windows_of(offsets, vectors * SEGMENTS, 4, room, most)
    else:
        windows.count = count_windows_of(offsets, vectors * SEGMENTS, windows.units, room, most)
    return windows.count


cdef int plan_windows(Arena* arena, Windows* windows, const int32_t* offsets, Unit unit, Py_ssize_t last_start,
                      unit_type _width) except -1 nogil:
    """Cover `offsets` with the windows that were counted, none of which starts above `last_start`."""
    cdef int units = units_in_segment(windows, sizeof(unit_type)), room = WINDOW_BYTES - unit.extent
    cdef int count = windows.count, window, i
    cdef Py_ssize_t segment, slot, vectors = windows.vectors
    cdef uint32_t covered
    cdef int32_t low, start = <int32_t>last_start
    cdef const int32_t* own
    cdef unit_type* index
    cdef unit_type ones = <unit_type>unit.ones, pattern = <unit_type>unit.pattern
    cdef unit_type wanted, unused = <unit_type>0x8080808080808080ULL
    cdef char* indexes = <char*>allocate(arena, vectors * count * VECTOR_BYTES)
    cdef int32_t* starts = <int32_t*>allocate(arena, vectors * count * SEGMENTS * sizeof(int32_t))
    windows.index, windows.starts = indexes, starts
    for segment in range(vectors * SEGMENTS):
        own = offsets + segment * units
        low = least_above(own, units, -INT32_MAX)
        for window in range(count):
            slot = (segment // SEGMENTS * count + window) * SEGMENTS + segment % SEGMENTS
            if low != INT32_MAX:
                start = <int32_t>min(low, last_start)
            starts[slot], index = start, <unit_type*>(indexes + slot * SEGMENT_BYTES)
            covered = room + 1 if low != INT32_MAX else 0
            for i in range(units):
                wanted = <unit_type>(<uint32_t>own[i] - <uint32_t>start) * ones + pattern
                index[i] = wanted if <uint32_t>own[i] - <uint32_t>low < covered else unused
            if window + 1 < count and low != INT32_MAX:
                low = least_above(own, units, low + room)
    return 0


cdef inline void merge_windows(vec* gathered, int n, char** rows, Py_ssize_t offset, const char* index,
                               const int32_t* starts, int first, int windows) noexcept nogil:
    cdef vec indexes
    cdef int i, window
    for window in range(first, windows):
        indexes = v_load(index + window * VECTOR_BYTES)
        for i in range(n):
            gathered[i] = v_merge_window(gathered[i], rows[i] + offset, starts + window * SEGMENTS, indexes)


cdef inline void gather(vec* gathered, int n, char** rows, Py_ssize_t offset, const char* index,
                        const int32_t* starts, int windows) noexcept nogil:
    """One vector from each of `n` rows, through one vector's entries of a Windows."""
    cdef vec indexes = v_load(index)
    cdef int i
    for i in range(n):
        gathered[i] = v_window(rows[i] + offset, starts, indexes)
    merge_windows(gathered, n, rows, offset, index, starts, 1, windows)


cdef inline void take_rows(char** chosen, int n, char** rows, int start, int count) noexcept nogil:
    """`n` rows from `start` on. Past the end the last repeats, and is merely computed again."""
    cdef int i
    for i in range(n):
        chosen[i] = rows[min(start + i, count - 1)]


cdef inline Py_ssize_t inside(Py_ssize_t offset, Py_ssize_t piece, Py_ssize_t size) noexcept nogil:
    """Moves the last piece of a row back, to overlap the one before it and end with the row."""
    return max(min(offset, size - piece), 0)
