# What is done to a table of taps whatever convention filled it.

cdef enum:
    # Edge rules, beside the pad modes.
    DROP = PYRESIZE_PAD_CONSTANT  # samples outside get no weight
    KEEP = -1  # the indexes stay outside, and are clamped when rows are read

ctypedef fused table_entry:
    Py_ssize_t
    int32_t
    double


cdef int check_table_size(Py_ssize_t size, double width) except -1 nogil:
    if not size * width <= 1 << MAX_TABLE_BITS:
        invalid("resize: an axis of {} outputs with {} weights each is past the limit of 2**{} weights; choose a "
                "smaller size, or resize in pieces", size, <Py_ssize_t>min(width, 1e18), MAX_TABLE_BITS)
    return 0


cdef inline double* new_weights(Arena* arena, Py_ssize_t count) except NULL nogil:
    return <double*>allocate(arena, (count + TAPS_SLACK) * sizeof(double))


cdef int new_taps(Arena* arena, Taps* taps, Py_ssize_t size, Py_ssize_t source_size, Py_ssize_t width) except -1 nogil:
    check_table_size(size, width)
    taps[0] = Taps(size, source_size, width, <Py_ssize_t*>allocate(arena, size * sizeof(Py_ssize_t)),
                   <int32_t*>allocate(arena, size * sizeof(int32_t)), new_weights(arena, size * width), NULL, 0)
    return 0


cdef inline void keep_weights(Taps* taps, Py_ssize_t d, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef double* row = taps.weights + d * taps.width
    cdef Py_ssize_t k
    for k in range(taps.count[d]):
        row[k] = row[k + start] if k < stop - start else 0
    taps.first[d] += start
    taps.count[d] = <int32_t>(stop - start)


cdef void apply_edge(Taps* taps, Py_ssize_t d, int edge, double* spare) noexcept nogil:
    cdef double* row = taps.weights + d * taps.width
    cdef Py_ssize_t first = taps.first[d], count = taps.count[d], size = taps.source_size, k, low = size
    if edge == DROP and first < size and first + count > 0:
        keep_weights(taps, d, max(-first, 0), min(count, size - first))
        return
    edge = PYRESIZE_PAD_EDGE if edge == DROP else edge
    for k in range(count):
        low = min(low, extended_index(edge, first + k, size))
        spare[k], row[k] = row[k], 0
    for k in range(count):
        row[extended_index(edge, first + k, size) - low] += spare[k]
    taps.first[d], taps.count[d] = low, <int32_t>min(count, size - low)


cdef inline bint is_zero(const double* weight) noexcept nogil:
    """By its bits, which is quicker than a comparison that must allow for NaN."""
    return (<const uint64_t*>weight)[0] << 1 == 0


cdef inline bint reaches_outside(const Taps* taps, Py_ssize_t d) noexcept nogil:
    return taps.first[d] < 0 or taps.first[d] + taps.count[d] > taps.source_size


cdef int finish_taps(Arena* arena, Taps* taps, int edge, bint sums_to_one) except -1 nogil:
    """Bring raw windows inside the axis, make their weights sum to 1 if asked, and trim zeros from their ends."""
    cdef double* spare = <double*>allocate(arena, taps.width * sizeof(double))
    cdef Taps table = taps[0]
    cdef double* row
    cdef Py_ssize_t d = 0, start, stop = table.size
    # Windows move one way, so those that reach outside are at the ends.
    while edge != KEEP and d < stop and reaches_outside(&table, d):
        apply_edge(taps, d, edge, spare)
        d += 1
    while edge != KEEP and d < stop and reaches_outside(&table, stop - 1):
        stop -= 1
        apply_edge(taps, stop, edge, spare)
    if sums_to_one:
        chosen_kernels.divide_by_sums(taps)
    for d in range(table.size if IS_SANITIZED and edge != KEEP else 0):
        ensure(not reaches_outside(&table, d))
    if chosen_kernels.trim_short_windows(taps):
        return 0
    for d in range(table.size):
        row, start, stop = table.weights + d * table.width, 0, table.count[d]
        if not (is_zero(row) | is_zero(row + stop - 1)):
            continue
        while row[stop - 1] == 0 and stop > 1:
            stop -= 1
        while row[start] == 0 and start + 1 < stop:
            start += 1
        table.count[d] = <int32_t>stop
        if start:
            keep_weights(taps, d, start, stop)
    return 0


cdef int quantise(Arena* arena, Taps* taps, int fraction_bits) except -1 nogil:
    taps.fixed = <int32_t*>allocate(arena, (taps.size * taps.width + TAPS_SLACK) * sizeof(int32_t))
    taps.fraction_bits = fraction_bits
    chosen_kernels.quantise_taps(taps)
    return 0


cdef int bits_for_int16(const Taps* taps) noexcept nogil:
    """The most fraction bits, up to 22, that leave the largest weight in int16."""
    cdef double largest = chosen_kernels.largest_weight(taps)
    cdef int bits = 22
    while largest * (1 << bits) + 0.5 >= 1 << 15:
        bits -= 1
    return bits


cdef Taps slice_taps(Taps taps, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    taps.size = stop - start
    taps.first += start
    taps.count += start
    taps.weights += start * taps.width
    if taps.fixed != NULL:
        taps.fixed += start * taps.width
    return taps


cdef (Py_ssize_t, Py_ssize_t) source_range(const Taps* taps) noexcept nogil:
    """The first sample that is read, and the one after the last."""
    cdef Range read = chosen_kernels.window_range(taps)
    cdef Py_ssize_t low = max(min(read.start, taps.source_size - 1), 0)
    return low, max(min(read.stop, taps.source_size), low + 1)


cdef Py_ssize_t crop_source(Taps* taps) noexcept nogil:
    """Count samples from the first that is read, which is returned."""
    cdef Py_ssize_t low, high
    low, high = source_range(taps)
    if low:
        chosen_kernels.count_from(taps, low)
    taps.source_size = high - low
    return low


cdef inline void reverse_rows(table_entry* table, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t d, k, near, far
    for d in range(rows // 2):
        for k in range(width):
            near, far = d * width + k, (rows - 1 - d) * width + k
            table[near], table[far] = table[far], table[near]


cdef void reverse_outputs(Taps* taps) noexcept nogil:
    reverse_rows(taps.first, taps.size, 1)
    reverse_rows(taps.count, taps.size, 1)
    reverse_rows(taps.weights, taps.size, taps.width)
    if taps.fixed != NULL:
        reverse_rows(taps.fixed, taps.size, taps.width)


cdef int transpose(Arena* arena, Taps* taps, Py_ssize_t origin, Py_ssize_t size) except -1 nogil:
    """For the `size` samples from `origin` on."""
    cdef Range read = chosen_kernels.window_range(taps)
    cdef Py_ssize_t low = min(read.start, origin)
    ensure(0 <= read.start and read.stop <= taps.source_size)
    chosen_kernels.count_from(taps, low)
    taps.source_size = max(read.stop, origin + size) - low
    check_table_size(taps.source_size, 1)
    chosen_kernels.transpose_taps(arena, taps)
    check_table_size(taps.size, taps.width)
    taps[0] = slice_taps(taps[0], origin - low, origin - low + size)
    return 0
