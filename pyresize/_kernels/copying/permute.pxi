# Filling a dense stretch of the result with small cells, a vector at a time, through windows on the source.

cdef enum:
    PERIOD_BYTES = 512  # the table of a long, regular stretch covers about this much, and is used again and again
    NO_SAMPLE = 0x7fffffff  # an offset that no window covers
    FEW_VECTORS = 4
    TOGETHER = 4  # rows that share each read of a table

# The bytes that one period of a stretch may read, from its source on.
cdef struct Readable:
    Py_ssize_t low, high
    bint has_fill

cdef struct Permuter:
    Block block  # its last two loops go around the stretch
    Loop periods
    Py_ssize_t last_result, last_source  # of the last period, which overlaps the one before it
    Py_ssize_t size  # of a period
    Windows windows
    char* fill  # a vector for each of the windows', with 0 wherever they have a sample
    Range staged  # the bytes of a source that is shorter than a window, and so is copied first; else none
    Py_ssize_t steady, advance  # the first vectors differ only in that their windows move on, by this much each


cdef inline bint shares_table(const Permuter* permuter) noexcept nogil:
    """That pays where a vector has several starts, or the table crowds the first cache."""
    return SEGMENTS * permuter.windows.count > 1 or permuter.windows.vectors * VECTOR_BYTES > 8192


cdef inline void list_table_offsets(int32_t* offsets, Dim dim) noexcept nogil:
    cdef Py_ssize_t turn
    cdef int32_t index
    for turn in range(dim.loop.count):
        index = <int32_t>dim.table[turn]
        offsets[turn] = <int32_t>NO_SAMPLE if index < 0 else index * <int32_t>dim.loop.source_step


cdef Py_ssize_t list_offsets(int32_t* offsets, const Stretch* stretch, Py_ssize_t unit_bytes) noexcept nogil:
    """Where each unit comes from; returns how many there are."""
    cdef Py_ssize_t i, turn, index, units = stretch.cell_bytes // unit_bytes
    cdef const Dim* dim
    cdef int32_t shift
    cdef int level
    for i in range(units):
        offsets[i] = <int32_t>(i * unit_bytes)
    for level in range(stretch.count):
        dim = &stretch.dims[level]
        if units == 1 and dim.table and dim.loop.source_step:
            list_table_offsets(offsets, dim[0])
            units = dim.loop.count
            continue
        for turn in range(dim.loop.count - 1, -1, -1):  # the first turn overwrites what the others copy
            index = dim.table[turn] if dim.table else turn
            shift = <int32_t>(index * dim.loop.source_step)
            if units == 1:
                offsets[turn] = NO_SAMPLE if index < 0 else shift
            elif units == 3 and level == 0:
                for i in range(3):
                    offsets[turn * 3 + i] = NO_SAMPLE if index < 0 else shift + <int32_t>(i * unit_bytes)
            else:
                for i in range(units):
                    offsets[turn * units + i] = (
                        NO_SAMPLE if (index < 0) | (offsets[i] == NO_SAMPLE) else offsets[i] + shift
                    )
        units *= dim.loop.count
    return units


cdef void take_period(Permuter* permuter, Stretch* stretch) noexcept nogil:
    cdef Dim* dim = &stretch.dims[stretch.count - 1]
    cdef Loop* loop = &dim.loop
    cdef Py_ssize_t turns = VECTOR_BYTES // min(loop.result_step & -loop.result_step, VECTOR_BYTES)
    if turns * loop.result_step > 4 * PERIOD_BYTES:  # it need not be whole vectors
        turns = 1
    turns *= divide_up(PERIOD_BYTES, turns * loop.result_step)
    permuter.periods, permuter.last_result, permuter.last_source = no_loop(), 0, 0
    if dim.table == NULL and loop.count >= 3 * turns:
        permuter.periods = Loop(divide_up(loop.count, turns), turns * loop.result_step, turns * loop.source_step, 0)
        permuter.last_result = (loop.count - turns) * loop.result_step
        permuter.last_source = (loop.count - turns) * loop.source_step
        loop.count = turns
    permuter.size = loop.count * loop.result_step


cdef int plan_fill_vectors(Arena* arena, Permuter* permuter, const Stretch* stretch, const int32_t* offsets,
                           Py_ssize_t unit_bytes) except -1 nogil:
    cdef Py_ssize_t vector, i, phase
    permuter.fill = <char*>allocate(arena, permuter.windows.vectors * VECTOR_BYTES)
    memset(permuter.fill, 0, permuter.windows.vectors * VECTOR_BYTES)
    if stretch.fill == NULL:
        return 0
    for vector in range(permuter.windows.vectors):
        phase = inside(vector * VECTOR_BYTES, VECTOR_BYTES, permuter.size) % stretch.fill_bytes
        for i in range(vector * VECTOR_BYTES, (vector + 1) * VECTOR_BYTES):
            if offsets[i // unit_bytes] == NO_SAMPLE:
                permuter.fill[i] = stretch.fill[phase]
            phase = phase + 1 if phase + 1 < stretch.fill_bytes else 0
    return 0


cdef bint is_like_the_first(const Windows* windows, Py_ssize_t vector, Py_ssize_t advance) noexcept nogil:
    cdef Py_ssize_t i, starts = windows.count * SEGMENTS, size = windows.count * VECTOR_BYTES
    for i in range(starts):
        if windows.starts[vector * starts + i] != windows.starts[i] + vector * advance:
            return False
    return memcmp(windows.index + vector * size, windows.index, size) == 0


cdef void find_steady(Permuter* permuter) noexcept nogil:
    cdef const Windows* windows = &permuter.windows
    cdef Py_ssize_t steady = 1, whole_vectors = permuter.size // VECTOR_BYTES
    permuter.steady = 0
    if windows.vectors < 8 or windows.count > 4 or permuter.fill:
        return
    permuter.advance = windows.starts[windows.count * SEGMENTS] - windows.starts[0]
    while steady < whole_vectors and is_like_the_first(windows, steady, permuter.advance):
        steady += 1
    if 4 * steady >= 3 * windows.vectors:
        permuter.steady = steady


cdef bint find_readable(Readable* readable, const Stretch* stretch) noexcept nogil:
    """Returns False if the stretch reads nothing, or reaches too far for offsets of 32 bits."""
    cdef Py_ssize_t least, most, signs, i
    cdef size_t lowest
    cdef const Dim* dim
    cdef int level
    readable[0] = Readable(0, stretch.cell_bytes, False)
    for level in range(stretch.count):
        dim = &stretch.dims[level]
        least, most = 0, dim.loop.count - 1
        if dim.table:
            lowest, signs, most = PY_SSIZE_T_MAX, 0, 0
            for i in range(dim.loop.count):  # without its sign, the fill's -1 is the highest of all
                lowest, most, signs = min(lowest, <size_t>dim.table[i]), max(most, dim.table[i]), signs | dim.table[i]
            least, readable.has_fill = lowest, readable.has_fill or signs < 0
        if least > most or <double>most * magnitude(dim.loop.source_step) > 1 << 27:
            return False
        readable.low += min(least * dim.loop.source_step, most * dim.loop.source_step)
        readable.high += max(least * dim.loop.source_step, most * dim.loop.source_step)
    return True


cdef void widen_readable(Readable* readable, const Permuter* permuter, Py_ssize_t row_bytes) noexcept nogil:
    """By what even the last period may read of a row that has this many readable bytes."""
    cdef Py_ssize_t last_start = permuter.block.source_offset + max(permuter.last_source, 0)
    cdef int level
    for level in range(1, 3):
        last_start += max((permuter.block.loops[level].count - 1) * permuter.block.loops[level].source_step, 0)
    readable.low = min(readable.low, 0)
    readable.high = max(readable.high, min(row_bytes - last_start, readable.high + SLACK_BYTES))


cdef int affordable_windows(const Permuter* permuter, const Stretch* stretch, Py_ssize_t unit_bytes,
                            Py_ssize_t total_rows, double rival_cycles, bint runs_once) noexcept nogil:
    """The most windows for each segment with which permuting, and making its table, still beats the rivals."""
    cdef const Loop* around = &permuter.block.loops[0]
    cdef Loop other
    cdef int level
    for level in range(1, stretch.count + 2):
        other = stretch.dims[level].loop if level < stretch.count else around[2 + stretch.count - level]
        if can_transpose(stretch.dims[0].loop, other, stretch.cell_bytes):
            rival_cycles = min(rival_cycles, costs.transposed_byte)
    cdef double runs = <double>total_rows * permuter.periods.count * around[1].count * around[2].count
    cdef double planning = (permuter.size // unit_bytes * costs.permuted_unit + costs.permuted_plan) / max(runs, 1e-9)
    cdef double spare_cycles = rival_cycles * permuter.size - planning - costs.permuted_period
    # A vector costs about a cycle, and one more for each segment of its first window, once that is planned.
    cdef double planned = SEGMENTS * runs_once * costs.planned_window / max(runs, 1e-9)
    cdef double for_later_windows = spare_cycles / divide_up(permuter.size, VECTOR_BYTES) - 1 - SEGMENTS - planned
    return 0 if for_later_windows < 0 else 1 + <int>min(for_later_windows / (costs.permuted_window + planned), 63)


cdef int plan_item_windows(Arena* arena, Windows* windows, const int32_t* offsets, int item_bytes,
                           Py_ssize_t last_start) except -1 nogil:
    if item_bytes == 1:
        return plan_windows(arena, windows, offsets, whole_item(1), last_start, <uint8_t>0)
    if item_bytes == 2:
        return plan_windows(arena, windows, offsets, whole_item(2), last_start, <uint16_t>0)
    if item_bytes == 4:
        return plan_windows(arena, windows, offsets, whole_item(4), last_start, <uint32_t>0)
    return plan_windows(arena, windows, offsets, whole_item(8), last_start, <uint64_t>0)


cdef int plan_permuted(Memory* memory, Step* step, const Block* around, Stretch stretch, Py_ssize_t total_rows,
                       Py_ssize_t readable_bytes, double rival_cycles) except -1 nogil:
    cdef Permuter permuter
    cdef Readable readable
    permuter.block, permuter.fill = around[0], NULL
    take_period(&permuter, &stretch)
    cdef int unit_bytes = <int>min(stretch.cell_bytes & -stretch.cell_bytes, 8)
    cdef int most_windows = affordable_windows(&permuter, &stretch, unit_bytes, total_rows, rival_cycles,
                                               memory.runs_once)
    cdef bint is_too_short = permuter.size < (16 if HAS_MASKS else VECTOR_BYTES)
    if is_too_short or most_windows < 1 or not find_readable(&readable, &stretch):
        return 0
    if readable_bytes:
        widen_readable(&readable, &permuter, readable_bytes)
    permuter.staged = Range(0, 0)
    if readable.high - readable.low < WINDOW_BYTES:
        permuter.staged, readable.high = Range(readable.low, readable.high), readable.low + WINDOW_BYTES

    cdef Py_ssize_t vectors = divide_up(permuter.size, VECTOR_BYTES), units = VECTOR_BYTES // unit_bytes
    cdef int32_t* offsets = <int32_t*>allocate(memory.temporary, vectors * units * 4)
    cdef Windows* windows = &permuter.windows
    fill_last_vector(offsets, list_offsets(offsets, &stretch, unit_bytes), units)
    if count_windows(windows, offsets, vectors, unit_bytes, unit_bytes, most_windows) > most_windows:
        return 0
    plan_item_windows(memory.kept, windows, offsets, unit_bytes, readable.high - WINDOW_BYTES)
    if readable.has_fill:
        plan_fill_vectors(memory.kept, &permuter, &stretch, offsets, unit_bytes)
    find_steady(&permuter)
    step.table = memcpy(allocate(memory.kept, sizeof(Permuter)), &permuter, sizeof(Permuter))
    step.run, step.quick = move_permuted, windows.count == 1 and (SEGMENTS == 1 or permuter.steady > 0)
    step.batch = TOGETHER if shares_table(&permuter) and not permuter.steady else 1
    return 1


cdef inline void permute_vector(const Permuter* permuter, char** results, char** sources, int n, Py_ssize_t vector,
                                Py_ssize_t offset, int count, bint fills) noexcept nogil:
    cdef const char* index = permuter.windows.index + vector * count * VECTOR_BYTES
    cdef const int32_t* starts = permuter.windows.starts + vector * count * SEGMENTS
    cdef vec[4] values
    cdef int i
    if fills:
        for i in range(n):
            values[i] = v_load(permuter.fill + vector * VECTOR_BYTES)
        merge_windows(values, n, sources, 0, index, starts, 0, count)
    else:
        gather(values, n, sources, 0, index, starts, count)
    for i in range(n):
        v_store(results[i] + offset, values[i])


cdef inline void permute_together(const Permuter* permuter, const Rows* rows, int row, int n, int count,
                                  bint fills) noexcept nogil:
    cdef Py_ssize_t vector, last = permuter.windows.vectors - 1
    cdef char* sources[4]
    cdef char* results[4]
    cdef int i
    for i in range(n):
        results[i] = rows.result[row + i] + permuter.block.result_offset
        sources[i] = rows.source[row + i] + permuter.block.source_offset
    for vector in range(last):
        permute_vector(permuter, results, sources, n, vector, vector * VECTOR_BYTES, count, fills)
    permute_vector(permuter, results, sources, n, last, permuter.size - VECTOR_BYTES, count, fills)


cdef inline void permute_few(const Permuter* permuter, Rows rows, int vectors, bint fills) noexcept nogil:
    """Rows of a constant number of vectors, of one window each, with their table in registers."""
    cdef Py_ssize_t source_offset = permuter.block.source_offset, result_offset = permuter.block.result_offset
    cdef Py_ssize_t last = permuter.size - VECTOR_BYTES
    cdef vec[FEW_VECTORS] indexes, filled
    cdef int32_t[2 * FEW_VECTORS] starts
    cdef const char* source
    cdef char* result
    cdef int row, i
    for i in range(vectors):
        indexes[i] = v_load(permuter.windows.index + i * VECTOR_BYTES)
        filled[i] = v_load(permuter.fill + i * VECTOR_BYTES) if fills else indexes[i]
    for i in range(vectors * SEGMENTS):
        starts[i] = permuter.windows.starts[i]
    for row in range(rows.count):
        source, result = rows.source[row] + source_offset, rows.result[row] + result_offset
        for i in range(vectors):
            v_store(result + (i * VECTOR_BYTES if i + 1 < vectors else last),
                    v_merge_window(filled[i], source, &starts[i * SEGMENTS], indexes[i]) if fills
                    else v_window(source, &starts[i * SEGMENTS], indexes[i]))


cdef inline void permute_steadily(Permuter permuter, Rows rows, int count) noexcept nogil:
    """With the first vector's table in registers. `count` is a constant."""
    cdef vec[4] indexes
    cdef int32_t[8] starts
    cdef char* result
    cdef char* source
    cdef const char* moved
    cdef Py_ssize_t vector
    cdef vec value
    cdef int row, i
    for i in range(count):
        indexes[i] = v_load(permuter.windows.index + i * VECTOR_BYTES)
    for i in range(count * SEGMENTS):
        starts[i] = permuter.windows.starts[i]
    for row in range(rows.count):
        result = rows.result[row] + permuter.block.result_offset
        moved = source = rows.source[row] + permuter.block.source_offset
        for vector in range(permuter.steady):
            value = v_window(moved, starts, indexes[0])
            for i in range(1, count):
                value = v_merge_window(value, moved, &starts[i * SEGMENTS], indexes[i])
            v_store(result + vector * VECTOR_BYTES, value)
            moved += permuter.advance
        for vector in range(permuter.steady, permuter.windows.vectors):
            permute_vector(&permuter, &result, &source, 1, vector,
                           min(vector * VECTOR_BYTES, permuter.size - VECTOR_BYTES), count, False)


cdef inline void permute_periods(Permuter permuter, Rows rows, int count, bint fills) noexcept nogil:
    cdef int row = 0
    if count == 1 and permuter.windows.vectors <= FEW_VECTORS:
        if permuter.windows.vectors == 1:
            permute_few(&permuter, rows, 1, fills)
        elif permuter.windows.vectors == 2:
            permute_few(&permuter, rows, 2, fills)
        elif permuter.windows.vectors == 3:
            permute_few(&permuter, rows, 3, fills)
        else:
            permute_few(&permuter, rows, FEW_VECTORS, fills)
        return
    while shares_table(&permuter) and row + TOGETHER <= rows.count:
        permute_together(&permuter, &rows, row, TOGETHER, count, fills)
        row += TOGETHER
    while row < rows.count:
        permute_together(&permuter, &rows, row, 1, count, fills)
        row += 1


cdef inline void permute_short(Permuter permuter, Rows rows) noexcept nogil:
    """Rows of less than a vector."""
    cdef vec fill = v_load(permuter.fill) if permuter.fill else v_set32(0), value
    cdef int row
    for row in range(rows.count):
        value = fill
        merge_windows(&value, 1, rows.source + row, permuter.block.source_offset, permuter.windows.index,
                      permuter.windows.starts, 0, permuter.windows.count)
        v_store_part(rows.result[row] + permuter.block.result_offset, value, permuter.size)


cdef void permute_rows(const Permuter* permuter, const Rows* rows) noexcept nogil:
    cdef int count = permuter.windows.count
    if HAS_MASKS and permuter.size < VECTOR_BYTES:
        permute_short(permuter[0], rows[0])
    elif permuter.steady and count == 1:
        permute_steadily(permuter[0], rows[0], 1)
    elif permuter.steady and count == 2:
        permute_steadily(permuter[0], rows[0], 2)
    elif permuter.steady and count == 3:
        permute_steadily(permuter[0], rows[0], 3)
    elif permuter.steady:
        permute_steadily(permuter[0], rows[0], 4)
    elif permuter.fill and count == 1:
        permute_periods(permuter[0], rows[0], 1, True)
    elif permuter.fill:
        permute_periods(permuter[0], rows[0], count, True)
    elif count == 1:
        permute_periods(permuter[0], rows[0], 1, False)
    elif count == 2:
        permute_periods(permuter[0], rows[0], 2, False)
    elif count == 3:
        permute_periods(permuter[0], rows[0], 3, False)
    elif count == 4:
        permute_periods(permuter[0], rows[0], 4, False)
    else:
        permute_periods(permuter[0], rows[0], count, False)


cdef void stage_and_permute(const Permuter* permuter, const Rows* rows) noexcept nogil:
    cdef char[MAX_BATCH][WINDOW_BYTES] copies
    cdef char* sources[MAX_BATCH]
    cdef Py_ssize_t first = permuter.block.source_offset + permuter.staged.start
    cdef Py_ssize_t size = permuter.staged.stop - permuter.staged.start
    cdef Rows staged = Rows(&sources[0], rows.result, rows.count, NULL, 0)
    cdef int row
    if size == 0:
        permute_rows(permuter, rows)
        return
    for row in range(rows.count):
        if HAS_MASKS:
            v_store(copies[row], v_load_part(rows.source[row] + first, size))
        else:
            copy_any(copies[row], rows.source[row] + first, size)
        sources[row] = <char*>(<size_t>&copies[row][0] - first)
    permute_rows(permuter, &staged)


cdef void move_permuted(const Step* step, const Rows* rows) noexcept nogil:
    """Where a row has several periods, they take the place of rows."""
    cdef const Permuter* permuter = <const Permuter*>step.table
    cdef Loop outer = permuter.block.loops[1], inner = permuter.block.loops[2], periods = permuter.periods
    if outer.count * inner.count * periods.count == 1:
        stage_and_permute(permuter, rows)
        return
    cdef char* sources[MAX_BATCH]
    cdef char* results[MAX_BATCH]
    cdef Rows listed = Rows(&sources[0], &results[0], 0, NULL, 0)
    cdef Py_ssize_t turn, _turn, period
    cdef char* result
    cdef char* source
    cdef int row, count = 0
    for row in range(rows.count):
        for turn in range(outer.count):
            result = rows.result[row] + turn * outer.result_step
            source = rows.source[row] + turn * outer.source_step
            for _turn in range(inner.count):
                for period in range(1, periods.count + 1):
                    results[count], sources[count] = result + permuter.last_result, source + permuter.last_source
                    if period < periods.count:
                        results[count] = result + (period - 1) * periods.result_step
                        sources[count] = source + (period - 1) * periods.source_step
                    count += 1
                    if count == MAX_BATCH:
                        listed.count, count = count, 0
                        stage_and_permute(permuter, &listed)
                result += inner.result_step
                source += inner.source_step
    listed.count = count
    stage_and_permute(permuter, &listed)
