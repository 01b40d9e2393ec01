# Runs passes over a tile of columns. Each resized axis but the horizontal one is a level, which keeps a ring of the
# rows, or slabs of rows, that its next outputs sum. Only a band of rows is under way at a time.

cdef enum:
    GUARD_BYTES = 256

# A part of scratch memory that nothing may touch. Only the sanitizer's build has any.
cdef struct Guard:
    Py_ssize_t offset
    Guard* next

cdef struct Level:
    Down down
    Py_ssize_t size, source_step, result_step
    # The ring counts positions: the source indexes that some output reads. Output d needs those below high[d], and
    # no later output needs any below low[d].
    Py_ssize_t* source_index
    Py_ssize_t* low
    Py_ssize_t* high
    Py_ssize_t longest_window
    Py_ssize_t mask, capacity, ring_table, ring_buffer
    Py_ssize_t ring_pitch  # 0 if the ring points into the source
    Py_ssize_t planes, result_row_bytes  # of a slab
    int load_batch
    bint in_twos  # outputs wait for the next, and `longest_window` is that of two
    Chain before  # the innermost level's rows, from the source to the ring
    Chain after  # from the sums to the result
    Py_ssize_t sums_buffer, sums_pitch
    Py_ssize_t first_sum  # where the first pixel is, in a row that is summed as it lies

cdef struct Resample:
    Level* levels  # outermost first
    int level_count
    Chain only  # if there is no level
    Loop rows
    Loop* batch
    int batch_count
    Py_ssize_t* result_steps  # of each level's axis
    Py_ssize_t band_rows, sum_elements, slab_row_elements, slab_row_bytes, kernel_scratch
    Py_ssize_t row_start  # from its first pixel, of a source row that is summed as it lies
    # Rows shorter than a vector are summed with what follows them, which must not overflow, so it starts as zeros.
    bint clears_buffers
    Guard* guards

# Sums that wait for a full batch of the chain that finishes them.
cdef struct Pending:
    char* sums[MAX_BATCH]
    char* results[MAX_BATCH]
    int count


cdef inline void flush(const Level* level, Pending* pending, const Context* context) noexcept nogil:
    cdef int i
    if pending.count and level.after.count:
        for i in range(pending.count if level.first_sum else 0):
            pending.sums[i] += level.first_sum
        run_chain(&level.after, pending.sums, pending.results, pending.count, context)
    pending.count = 0


cdef inline void emit(const Level* level, DownRows* rows, Py_ssize_t start, Py_ssize_t stop, char* result,
                      Pending* pending, const Context* context) noexcept nogil:
    """Sum the outputs from `start`, whose row is `result`, to `stop`."""
    cdef int i, batch = level.after.batch
    while start < stop and not should_stop(context.scratch):
        rows.start, rows.count = start, <int>min(stop - start, batch - pending.count)
        for i in range(pending.count, pending.count + rows.count):
            pending.results[i] = result
            pending.sums[i] = context.scratch + level.sums_buffer + i * level.sums_pitch
            result += level.result_step
        rows.result = (&pending.sums[0] if level.after.count else &pending.results[0]) + pending.count
        level.down.run(&level.down, rows)
        start += rows.count
        pending.count += rows.count
        if pending.count == batch or not level.after.count:
            flush(level, pending, context)


cdef void emit_slabs(const Resample* job, int depth, DownRows* rows, Py_ssize_t start, Py_ssize_t stop, char* result,
                     Py_ssize_t band, Pending* pending, const Context* context) noexcept nogil:
    cdef const Level* level = &job.levels[depth]
    cdef Py_ssize_t plane, rest, offset, row, together = 1
    cdef Py_ssize_t row_step = job.slab_row_bytes if depth else job.rows.result_step
    cdef int inner
    if not level.after.count and row_step == level.result_row_bytes:
        # A single output streams best; several share their source rows while those are in the first cache.
        together = band if stop - start == 1 else divide_up(24576, level.capacity * job.slab_row_bytes)
    for plane in range(level.planes):
        offset, rest = plane * job.band_rows * job.slab_row_bytes, plane
        if depth == 0:
            offset = 0
            for inner in range(job.level_count - 2, 0, -1):
                offset += rest % job.levels[inner].size * job.result_steps[inner]
                rest //= job.levels[inner].size
        row = 0
        while row < band:
            rows.offset = (plane * job.band_rows + row) * job.slab_row_bytes
            rows.elements = min(together, band - row) * job.slab_row_elements
            emit(level, rows, start, stop, result + offset + row * row_step, pending, context)
            row += together


cdef void run_level(const Resample* job, int depth, char* source, char* result, Py_ssize_t band_start,
                    Py_ssize_t band_stop, const Context* context) noexcept nogil:
    """`result` is the band's first row."""
    cdef const Level* level = &job.levels[depth]
    cdef bint innermost = depth == job.level_count - 1
    cdef Py_ssize_t first = band_start if innermost else 0, last = band_stop if innermost else level.size
    cdef Py_ssize_t loaded = level.low[first], end = level.high[last - 1], slot = 0, d = first, ready
    cdef char* sources[MAX_BATCH]
    cdef char* slots[MAX_BATCH]
    cdef DownRows rows = DownRows(<char**>(context.scratch + level.ring_table), level.mask, 0, job.sum_elements, 0,
                                  NULL, 0, context.kernel_scratch)
    cdef Pending pending
    cdef int i, count
    pending.count = 0
    while d < last:
        while loaded < level.high[min(d + level.in_twos, last - 1)]:
            if should_stop(context.scratch):
                return
            count = <int>min(level.load_batch, end - loaded)
            for i in range(count):
                slots[i] = sources[i] = source + level.source_index[loaded + i] * level.source_step
                if level.ring_pitch:
                    slots[i] = context.scratch + level.ring_buffer + slot * level.ring_pitch
                    slot = slot + 1 if slot + 1 < level.capacity else 0
                rows.ring[(loaded + i) & level.mask] = slots[i]
            if not innermost:
                for i in range(count):
                    run_level(job, depth + 1, sources[i], slots[i], band_start, band_stop, context)
            elif level.ring_pitch:
                run_chain(&level.before, sources, slots, count, context)
            loaded += count
        ensure(loaded - level.low[d] <= level.capacity)
        ready = d + 1
        while ready < last and level.high[ready] <= loaded:
            ready += 1
        if level.in_twos and ready < last:
            ready -= (ready - d) % 2
        if innermost:
            emit(level, &rows, d, ready, result + (d - first) * level.result_step, &pending, context)
        else:
            emit_slabs(job, depth, &rows, d, ready, result + d * level.result_step, band_stop - band_start, &pending,
                       context)
        d = ready
    flush(level, &pending, context)


cdef void run_rows(const Resample* job, char* source, char* result, Py_ssize_t start, Py_ssize_t stop,
                   const Context* context) noexcept nogil:
    cdef char* sources[MAX_BATCH]
    cdef char* results[MAX_BATCH]
    cdef int i, count
    while start < stop and not should_stop(context.scratch):
        count = <int>min(job.only.batch, stop - start)
        for i in range(count):
            sources[i] = source + (start + i) * job.rows.source_step
            results[i] = result + (start + i) * job.rows.result_step
        run_chain(&job.only, sources, results, count, context)
        start += count


cdef inline void set_guards(const Guard* guard, const char* scratch, bint on) noexcept nogil:
    while IS_SANITIZED and guard != NULL:
        if on:
            forbid(scratch + guard.offset, GUARD_BYTES)
        else:
            permit(scratch + guard.offset, GUARD_BYTES)
        guard = guard.next


cdef void run_resample(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                       Py_ssize_t stop) noexcept nogil:
    """A unit is one output row, in every plane of one item of the batch."""
    cdef const Resample* job = <const Resample*>work
    cdef Context context = Context(scratch, scratch + job.kernel_scratch, 0)
    cdef Py_ssize_t item = start // job.rows.count, row = start % job.rows.count, count
    cdef Loop at
    if job.clears_buffers:
        memset(scratch, 0, job.kernel_scratch)
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        at = offsets_at(job.batch, job.batch_count, item)
        count = min(stop - start, job.rows.count - row, job.band_rows)
        context.channel = at.side_step
        if job.level_count:
            run_level(job, 0, source + at.source_step + job.row_start,
                      result + at.result_step + row * job.rows.result_step, row, row + count, &context)
        else:
            run_rows(job, source + at.source_step, result + at.result_step, row, row + count, &context)
        start += count
        row += count
        if row == job.rows.count:
            item, row = item + 1, 0
    set_guards(job.guards, scratch, False)
