# A pass whose windows are so long that their table would dwarf the array. Each output goes through its window a block
# at a time, and works out the block's weights as it goes. The sums have the order and the bits of any other pass.

cdef enum:
    LONGEST_BLOCK = 4096

cdef struct LongPass:
    Footprints footprints
    Plan fetch  # takes a block of the source, through the earlier passes, to dense float64
    Plan finish  # takes the sums of one output, through the later passes, to the result
    Py_ssize_t block, items  # the samples in a block, and the items in each
    Py_ssize_t low, high  # the samples that are given
    Py_ssize_t source_step, result_step
    Py_ssize_t buffers  # where in scratch memory they start
    Arithmetic arithmetic

cdef struct LongBuffers:
    double* weights
    double* unfolded
    double* sums
    double* samples


cdef inline int edge_of_window(const Footprints* footprints, Py_ssize_t d) noexcept nogil:
    cdef bint is_outside = footprints.first[d] >= footprints.source_size or (
        footprints.first[d] + footprints.count[d] <= 0
    )
    return PYRESIZE_PAD_EDGE if footprints.edge == DROP and is_outside else footprints.edge


cdef (Py_ssize_t, Py_ssize_t) long_range(const Footprints* footprints, Py_ssize_t start,
                                         Py_ssize_t stop) noexcept nogil:
    """What these outputs read. Windows are centred inside the axis, so reflections hardly reach further."""
    cdef Py_ssize_t margin = 0 if footprints.edge in (DROP, PYRESIZE_PAD_EDGE) else 3, size = footprints.source_size
    cdef Py_ssize_t d, low = size - 1, high = 1
    for d in range(start, stop):
        low = min(low, footprints.first[d] - margin)
        high = max(high, footprints.first[d] + footprints.count[d] + margin)
    low = max(low, 0)
    return low, max(min(high, size), low + 1)


cdef void add_weights(const Footprints* footprints, Py_ssize_t d, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t low,
                      const LongBuffers* buffers) noexcept nogil:
    """Adds those of the window's indexes from `start` to `stop`, each to its sample in the block that is at `low`."""
    cdef int edge = edge_of_window(footprints, d)
    cdef int32_t count
    cdef Taps taps = Taps(1, footprints.source_size, 0, &start, &count, buffers.unfolded, NULL, 0)
    cdef Py_ssize_t k
    start, stop = max(start, footprints.first[d]), min(stop, footprints.first[d] + footprints.count[d])
    while start < stop:
        taps.width = count = <int32_t>min(stop - start, LONGEST_BLOCK)
        footprints.weigh(&taps, footprints, d)
        for k in range(count):
            buffers.weights[extended_index(edge, start + k, footprints.source_size) - low] += buffers.unfolded[k]
        start += count


cdef void weigh_block(const Footprints* footprints, Py_ssize_t d, Py_ssize_t low, Py_ssize_t high,
                      const LongBuffers* buffers) noexcept nogil:
    """The weights of the samples from `low` to `high`, with all that the edge rule folds onto them."""
    cdef int edge = edge_of_window(footprints, d)
    cdef Py_ssize_t size = footprints.source_size, first = footprints.first[d], stop = first + footprints.count[d]
    memset(buffers.weights, 0, (high - low) * sizeof(double))
    if edge == DROP:
        add_weights(footprints, d, low, high, low, buffers)
        return
    if edge == PYRESIZE_PAD_EDGE or size == 1:
        add_weights(footprints, d, low if low else first, high if high < size else stop, low, buffers)
        return
    cdef Py_ssize_t ends = edge == PYRESIZE_PAD_REFLECT  # the end samples are their own reflections
    cdef Py_ssize_t period = 2 * (size - ends), base = (first // period - 1) * period, mirror
    while base < stop:
        mirror = base + period + ends
        add_weights(footprints, d, base + low, base + high, low, buffers)
        add_weights(footprints, d, mirror - min(high, size - ends), mirror - max(low, ends), low, buffers)
        base += period


cdef double total_weight(const LongPass* job, Py_ssize_t d, const LongBuffers* buffers,
                         const char* scratch) noexcept nogil:
    cdef Py_ssize_t low, high, count, k
    cdef double total = 0
    low, high = long_range(&job.footprints, d, d + 1)
    while low < high and not should_stop(scratch):
        count = min(high - low, LONGEST_BLOCK)
        weigh_block(&job.footprints, d, low, low + count, buffers)
        for k in range(count):
            total += buffers.weights[k]
        low += count
    return total if total else 1


cdef void add_block(const LongPass* job, const LongBuffers* buffers, const double* samples, Py_ssize_t count,
                    double total) noexcept nogil:
    cdef double* sums = buffers.sums
    cdef double weight, one = 1 << job.footprints.convention.fraction_bits
    cdef Py_ssize_t k, i
    for k in range(count):
        weight = buffers.weights[k] / total
        if job.arithmetic == FIXED_BYTES:  # float64 holds these products and their sums exactly
            weight = <int32_t>(weight * one + copysign(0.5, weight)) / one
        if job.arithmetic == SINGLE:
            for i in range(job.items):
                sums[i] = <float>sums[i] + <float>samples[i] * <float>weight
        elif weight != 0:
            for i in range(job.items):
                sums[i] += samples[i] * weight
        samples += job.items


cdef inline Py_ssize_t long_buffer_bytes(const LongPass* job) noexcept nogil:
    return (2 * (LONGEST_BLOCK + TAPS_SLACK) + (job.block + 1) * job.items) * sizeof(double)


cdef void run_long_pass(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                        Py_ssize_t stop) noexcept nogil:
    """A unit is an output."""
    cdef const LongPass* job = <const LongPass*>work
    cdef LongBuffers buffers
    buffers.weights = <double*>(scratch + job.buffers)
    buffers.unfolded = buffers.weights + LONGEST_BLOCK + TAPS_SLACK
    buffers.sums = buffers.unfolded + LONGEST_BLOCK + TAPS_SLACK
    buffers.samples = buffers.sums + job.items
    cdef Py_ssize_t d, i, low, high, count, fetched
    cdef double total
    for d in range(start, stop):
        total = total_weight(job, d, &buffers, scratch) if job.footprints.sums_to_one else 1
        for i in range(job.items):
            buffers.sums[i] = -0.0  # adding to it changes nothing, not even a sign
        low, high = long_range(&job.footprints, d, d + 1)
        while low < high:
            if should_stop(scratch):
                return
            count, fetched = min(high - low, job.block), min(low, job.high - job.block)
            run_inner_plan(&job.fetch, source + (fetched - job.low) * job.source_step, <char*>buffers.samples, scratch)
            weigh_block(&job.footprints, d, low, low + count, &buffers)
            add_block(job, &buffers, buffers.samples + (low - fetched) * job.items, count, total)
            low += count
        if job.arithmetic == FIXED_BYTES:
            for i in range(job.items):
                buffers.sums[i] = floor(buffers.sums[i] + 0.5)
        run_inner_plan(&job.finish, <char*>buffers.sums, result + d * job.result_step, scratch)
