# Runs a copy through an index map for each axis: pad, crop, patches and nearest. The innermost axes make a row,
# which is a few blocks; the others are walked one row at a time. Run backwards, it adds instead.

cdef enum:
    TABLE = -1  # beside the pad modes

# A source axis, read at `start` plus the indexes of one or two result axes times their source_step.
cdef struct Mapped:
    Py_ssize_t size, step, start
    int mode
    const Py_ssize_t* table
    Loop position, kernel

cdef struct Outer:
    Loop loop
    int mapped  # the axis whose index it moves, or -1 if its source_step is in bytes

# One of the blocks that a row falls into, with the kernel that copies it.
cdef struct Shard:
    Block block
    Step step
    bint fills

cdef struct Remap:
    Outer* outer
    Mapped* mapped
    Shard* shards
    int outer_count, mapped_count
    Py_ssize_t shard_count
    Step blank  # a row that lies in the padding
    Step repeat  # if set, copies a finished row, which is quicker than making it again
    char* side  # the fill values, or the weights for adding
    bint fills  # every row is blank
    int batch, dtype
    const Kernels* kernels
    Py_ssize_t rows_per_item, bands  # when adding, a unit is one index of the first mapped axis in one item

cdef enum:
    MADE
    FILLS  # the fill values of the rows that are made
    BLANK
    REPEATED

cdef struct RowList:
    char* sources[MAX_BATCH]
    char* results[MAX_BATCH]
    int count

cdef struct Walker:
    Py_ssize_t counters[2 * MAX_DIMS]
    Py_ssize_t indexes[MAX_DIMS]  # of each mapped axis, before its map
    Py_ssize_t result, source, side  # offsets; the source's leaves out the mapped axes


cdef inline void advance(Walker* walker, const Outer* outer, Py_ssize_t turns) noexcept nogil:
    walker.result += turns * outer.loop.result_step
    walker.side += turns * outer.loop.side_step
    if outer.mapped < 0:
        walker.source += turns * outer.loop.source_step
    else:
        walker.indexes[outer.mapped] += turns * outer.loop.source_step


cdef void start_walk(Walker* walker, const Remap* job, Py_ssize_t row) noexcept nogil:
    cdef int i
    walker.result = walker.source = walker.side = 0
    for i in range(job.mapped_count):
        walker.indexes[i] = job.mapped[i].start
    for i in range(job.outer_count - 1, -1, -1):
        walker.counters[i] = row % job.outer[i].loop.count
        row //= job.outer[i].loop.count
        advance(walker, &job.outer[i], walker.counters[i])


cdef inline void next_row(Walker* walker, const Remap* job) noexcept nogil:
    cdef int i
    for i in range(job.outer_count - 1, -1, -1):
        walker.counters[i] += 1
        if walker.counters[i] < job.outer[i].loop.count:
            advance(walker, &job.outer[i], 1)
            return
        advance(walker, &job.outer[i], 1 - walker.counters[i])
        walker.counters[i] = 0


cdef inline Py_ssize_t mapped_index(const Mapped* axis, Py_ssize_t index) noexcept nogil:
    return axis.table[index] if axis.mode == TABLE else extended_index(axis.mode, index, axis.size)


cdef inline char* source_row(const Walker* walker, const Remap* job, char* source, int skipped) noexcept nogil:
    """NULL for a row in the padding. The mapped axis `skipped` is left out."""
    cdef Py_ssize_t index, offset = walker.source
    cdef int i
    for i in range(job.mapped_count):
        index = 0 if i == skipped else mapped_index(&job.mapped[i], walker.indexes[i])
        if index < 0:
            return NULL
        offset += index * job.mapped[i].step
    return source + offset


cdef inline void run_step(const Step* step, RowList* rows) noexcept nogil:
    cdef Rows batch = Rows(&rows.sources[0], &rows.results[0], rows.count, NULL, 0)
    if rows.count:
        step.run(step, &batch)


cdef inline void list_evenly(RowList* lists, Loop loop, char* source, char* result, char* side) noexcept nogil:
    cdef Py_ssize_t turn, made = lists[MADE].count
    for turn in range(made, made + loop.count):
        lists[MADE].sources[turn], lists[MADE].results[turn], lists[FILLS].sources[turn] = source, result, side
        source, result, side = source + loop.source_step, result + loop.result_step, side + loop.side_step
    lists[MADE].count += loop.count


cdef inline void list_rows(RowList* lists, const Remap* job, const Walker* walker, char* source, char* result,
                           int count) noexcept nogil:
    """The next turns of the innermost loop, each as a row that is made, blank or repeated."""
    cdef Outer outer = job.outer[job.outer_count - 1]
    cdef char* base = NULL if job.fills else source_row(walker, job, source, outer.mapped)
    cdef char* side = job.side + walker.side
    cdef int turn, made = lists[MADE].count, blanks = lists[BLANK].count, repeats = lists[REPEATED].count
    cdef Loop run = outer.loop
    cdef Py_ssize_t index
    cdef Mapped axis
    result += walker.result
    if base != NULL and outer.mapped < 0:
        run.count = count
        list_evenly(lists, run, base, result, side)
        return
    cdef Py_ssize_t first = 0, previous = -1
    cdef bint can_repeat = job.repeat.run != NULL, has_runs = False
    if base != NULL:
        axis, first = job.mapped[outer.mapped], walker.indexes[outer.mapped]
        has_runs, run.source_step = axis.mode != TABLE and outer.loop.source_step == 1 and count > 4, axis.step
        if axis.mode == TABLE and not can_repeat:
            for turn in range(count):
                lists[MADE].sources[made + turn] = base + axis.table[first + turn] * axis.step
                lists[MADE].results[made + turn] = result + turn * outer.loop.result_step
            lists[MADE].count += count
            return
    turn = 0
    while turn < count:
        run.count = 1
        index = mapped_index(&axis, first + turn * outer.loop.source_step) if base else -1
        if index < 0:
            if base == NULL or has_runs:
                run.count = count - turn if base == NULL or first + turn >= 0 else min(count - turn, -(first + turn))
            for index in range(run.count):
                lists[BLANK].sources[blanks + index] = side + index * run.side_step
                lists[BLANK].results[blanks + index] = result + index * run.result_step
            blanks += <int>run.count
        elif has_runs and index == first + turn:
            lists[MADE].count, run.count = made, min(count - turn, axis.size - index)
            list_evenly(lists, run, base + index * axis.step, result, side)
            made, previous = lists[MADE].count, index + run.count - 1
        elif index == previous and can_repeat:
            lists[REPEATED].sources[repeats] = lists[MADE].results[made - 1]
            lists[REPEATED].results[repeats] = result
            repeats += 1
        else:
            lists[MADE].sources[made], lists[MADE].results[made] = base + index * axis.step, result
            lists[FILLS].sources[made] = side
            made, previous = made + 1, index
        turn += run.count
        result += run.count * run.result_step
        side += run.count * run.side_step
    lists[MADE].count, lists[BLANK].count, lists[REPEATED].count = made, blanks, repeats


cdef void run_remap(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                    Py_ssize_t stop) noexcept nogil:
    """A unit is a row."""
    cdef const Remap* job = <const Remap*>work
    cdef int last = job.outer_count - 1, left, count
    cdef RowList[4] lists
    cdef Rows rows
    cdef Py_ssize_t i
    cdef Walker walker
    start_walk(&walker, job, start)
    while start < stop and not should_stop(scratch):
        lists[MADE].count = lists[BLANK].count = lists[REPEATED].count = 0
        left = <int>min(job.batch, stop - start)
        start += left
        while left:
            count = <int>min(left, job.outer[last].loop.count - walker.counters[last])
            list_rows(lists, job, &walker, source, result, count)
            advance(&walker, &job.outer[last], count - 1)
            walker.counters[last] += count - 1
            next_row(&walker, job)
            left -= count
        run_step(&job.blank, &lists[BLANK])
        rows = Rows(NULL, &lists[MADE].results[0], lists[MADE].count, NULL, 0)
        if rows.count:
            for i in range(job.shard_count):
                rows.source = lists[FILLS if job.shards[i].fills else MADE].sources
                job.shards[i].step.run(&job.shards[i].step, &rows)
        run_step(&job.repeat, &lists[REPEATED])


cdef void run_add_back(const void* work, char* parts, char* total, char* scratch, Py_ssize_t start,
                       Py_ssize_t stop) noexcept nogil:
    """Each unit owns its rows of the total, and adds to them in one fixed order."""
    cdef const Remap* job = <const Remap*>work
    cdef Py_ssize_t item, _row, i, band
    cdef char* row
    cdef Walker walker
    for item in range(start // job.bands, divide_up(stop, job.bands)):
        start_walk(&walker, job, item * job.rows_per_item)
        for _row in range(job.rows_per_item):
            if should_stop(scratch):
                return
            band = item * job.bands + (mapped_index(job.mapped, walker.indexes[0]) if job.mapped_count else 0)
            row = source_row(&walker, job, total, -1) if start <= band < stop else NULL
            if row:
                for i in range(job.shard_count):
                    job.kernels.add_back(&job.shards[i].block, row, parts + walker.result,
                                         job.side + walker.side if job.side else NULL, job.dtype)
            next_row(&walker, job)
