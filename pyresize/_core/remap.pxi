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

cdef struct Piece:
    Block block
    Step step
    bint fills

cdef struct Remap:
    Outer* outer
    Mapped* mapped
    Piece* pieces
    int outer_count, mapped_count
    Py_ssize_t piece_count
    Step blank  # a row that lies in the padding
    Step repeat  # if set, copies a finished row, which is quicker than making it again
    char* side  # the fill values, or the weights for adding
    bint fills  # every row is blank
    int batch, dtype
    const Kernels* kernels
    Py_ssize_t rows_per_item, bands  # when adding, a unit is one index of the first mapped axis in one item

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


cdef inline char* source_row(const Walker* walker, const Remap* job, char* source) noexcept nogil:
    """NULL for a row in the padding."""
    cdef Py_ssize_t index, offset = walker.source
    cdef int i
    for i in range(job.mapped_count):
        index = mapped_index(&job.mapped[i], walker.indexes[i])
        if index < 0:
            return NULL
        offset += index * job.mapped[i].step
    return source + offset


cdef inline void run_step(const Step* step, char** sources, char** results, int count) noexcept nogil:
    cdef Rows rows = Rows(sources, results, count, NULL, 0)
    if count:
        step.run(step, &rows)


cdef void run_remap(const void* work, char* source, char* result, char* _scratch, Py_ssize_t start,
                    Py_ssize_t stop) noexcept nogil:
    """A unit is a row."""
    cdef const Remap* job = <const Remap*>work
    cdef char* pointers[7][MAX_BATCH]
    cdef char** sources = pointers[0]
    cdef char** sides = pointers[1]
    cdef char** results = pointers[2]
    cdef char* row
    cdef int made, blanks, repeats, _turn
    cdef Py_ssize_t i
    cdef Walker walker
    start_walk(&walker, job, start)
    while start < stop:
        made = blanks = repeats = 0
        for _turn in range(<int>min(job.batch, stop - start)):
            row = NULL if job.fills else source_row(&walker, job, source)
            if row == NULL:
                pointers[3][blanks], pointers[4][blanks] = job.side + walker.side, result + walker.result
                blanks += 1
            elif made and row == sources[made - 1] and job.repeat.run != NULL:
                pointers[5][repeats], pointers[6][repeats] = results[made - 1], result + walker.result
                repeats += 1
            else:
                sources[made], sides[made], results[made] = row, job.side + walker.side, result + walker.result
                made += 1
            next_row(&walker, job)
        run_step(&job.blank, pointers[3], pointers[4], blanks)
        for i in range(job.piece_count):
            run_step(&job.pieces[i].step, sides if job.pieces[i].fills else sources, results, made)
        run_step(&job.repeat, pointers[5], pointers[6], repeats)
        start += job.batch


cdef void run_add_back(const void* work, char* parts, char* total, char* _scratch, Py_ssize_t start,
                       Py_ssize_t stop) noexcept nogil:
    """Each unit owns its rows of the total, and adds to them in one fixed order."""
    cdef const Remap* job = <const Remap*>work
    cdef Py_ssize_t item, _row, i, band
    cdef char* row
    cdef Walker walker
    for item in range(start // job.bands, divide_up(stop, job.bands)):
        start_walk(&walker, job, item * job.rows_per_item)
        for _row in range(job.rows_per_item):
            band = item * job.bands + (mapped_index(job.mapped, walker.indexes[0]) if job.mapped_count else 0)
            row = source_row(&walker, job, total) if start <= band < stop else NULL
            for i in range(job.piece_count if row else 0):
                job.kernels.add_back(&job.pieces[i].block, row, parts + walker.result,
                                     job.side + walker.side if job.side else NULL, job.dtype)
            next_row(&walker, job)
