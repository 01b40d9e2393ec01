# Copying a block of cells of any size within each of a batch of rows: by runs of bytes, by repetition, or, where
# small cells fill a dense stretch of the result, by permutation.

cdef struct Mover:
    Block block
    Windows windows
    Py_ssize_t dense_bytes  # what the windows fill, on each turn of the two outer loops


cdef inline void drop_innermost(Block* block) noexcept nogil:
    block.loops[2], block.loops[1], block.loops[0] = block.loops[1], block.loops[0], no_loop()


cdef void simplify(Block* block) noexcept nogil:
    """Run the loops forwards through the result, smallest step innermost, and join those that continue others."""
    cdef Loop* loop
    cdef int i, _round, free = 2 if block.table else 3  # a table's loop stays as and where it is
    for i in range(free):
        loop = &block.loops[i]
        loop.side_step = 0
        if loop.count == 1:
            loop[0] = no_loop()
        elif loop.result_step < 0:
            reverse_loop(block, i)
    for _round in range(2):
        for i in range(free - 1):
            if block.loops[i].count > 1 and (
                block.loops[i + 1].count == 1 or block.loops[i].result_step < block.loops[i + 1].result_step
            ):
                block.loops[i], block.loops[i + 1] = block.loops[i + 1], block.loops[i]
    loop = &block.loops[free - 1]
    while loop.result_step == loop.source_step == block.cell_bytes:
        block.cell_bytes *= loop.count
        for i in range(free - 1, 0, -1):
            block.loops[i] = block.loops[i - 1]
        block.loops[0] = no_loop()
    while not block.table and block.loops[1].count > 1 and continues(block.loops[1], loop[0]):
        block.loops[1] = Loop(block.loops[1].count * loop.count, loop.result_step, loop.source_step, 0)
        drop_innermost(block)


cdef inline void list_offsets(int32_t* offsets, const Block* block, const Loop* loops, int table_level,
                              Py_ssize_t units, Py_ssize_t unit_bytes) noexcept nogil:
    cdef Py_ssize_t i, j, k, u, outer, middle, inner
    for i in range(loops[0].count):
        outer = i * loops[0].source_step
        for j in range(loops[1].count):
            middle = outer + (block.table[j] if table_level == 1 else j) * loops[1].source_step
            for k in range(loops[2].count):
                inner = middle + (block.table[k] if table_level == 2 else k) * loops[2].source_step
                for u in range(units):
                    offsets[u] = <int32_t>(inner + u * unit_bytes)
                offsets += units


cdef int plan_permuted(Memory* memory, Mover* mover, Py_ssize_t total_rows,
                       Py_ssize_t readable_bytes) except -1 nogil:
    """Returns 1, with the innermost loops that fill a dense stretch replaced by windows, if that is faster."""
    cdef Block block = mover.block
    cdef Loop[3] inner
    cdef int level, table_level = 2 if block.table else -1
    if block.table and 1 < block.loops[1].count and block.loops[1].result_step < block.loops[2].result_step:
        block.loops[1], block.loops[2] = block.loops[2], block.loops[1]
        table_level = 1
    cdef Py_ssize_t size = block.cell_bytes, i, low = 0, high = block.cell_bytes, least, most, reach = 0
    for level in range(2, -1, -1):
        inner[level] = no_loop()
        if block.loops[2].result_step != size or magnitude(block.loops[2].source_step) > 256:
            if level == table_level:
                return 0
            continue
        inner[level] = block.loops[2]
        size *= inner[level].count
        least, most = 0, inner[level].count - 1
        if level == table_level:
            least = most = block.table[0]
            for i in range(inner[level].count):
                least, most = min(least, block.table[i]), max(most, block.table[i])
        low += min(least * inner[level].source_step, most * inner[level].source_step)
        high += max(least * inner[level].source_step, most * inner[level].source_step)
        drop_innermost(&block)
    for level in range(3):
        total_rows *= block.loops[level].count
        reach += max((block.loops[level].count - 1) * block.loops[level].source_step, 0)
    high = max(high, readable_bytes - reach - block.source_offset if readable_bytes else high)
    cdef Py_ssize_t unit_bytes = min(block.cell_bytes & -block.cell_bytes, 8), units = size // unit_bytes
    cdef Py_ssize_t cells = size // block.cell_bytes, vectors = divide_up(size, VECTOR_BYTES)
    if (block.cell_bytes >= 16 or cells < 4 or size < VECTOR_BYTES or high - low < WINDOW_BYTES
            or max(-low, high) > 1 << 30 or total_rows * cells < 4 * units + 200
            or high - low - SLACK_BYTES > cells * WINDOW_BYTES // 2):
        return 0

    cdef Py_ssize_t lanes = VECTOR_BYTES // unit_bytes
    cdef int32_t* offsets = <int32_t*>allocate(memory.temporary, (units + 2 * lanes) * 4)
    if unit_bytes == block.cell_bytes:
        list_offsets(offsets, &block, inner, table_level, 1, unit_bytes)
    elif unit_bytes * 3 == block.cell_bytes:
        list_offsets(offsets, &block, inner, table_level, 3, unit_bytes)
    else:
        list_offsets(offsets, &block, inner, table_level, block.cell_bytes // unit_bytes, unit_bytes)
    for i in range(1, lanes + 1):  # the last vector overlaps the one before it
        offsets[vectors * lanes - i] = offsets[units - i]
    cdef Unit unit = whole_item(unit_bytes)
    if unit_bytes == 1:
        plan_windows(memory.kept, &mover.windows, offsets, vectors, unit, high - WINDOW_BYTES, <uint8_t>0)
    elif unit_bytes == 2:
        plan_windows(memory.kept, &mover.windows, offsets, vectors, unit, high - WINDOW_BYTES, <uint16_t>0)
    elif unit_bytes == 4:
        plan_windows(memory.kept, &mover.windows, offsets, vectors, unit, high - WINDOW_BYTES, <uint32_t>0)
    else:
        plan_windows(memory.kept, &mover.windows, offsets, vectors, unit, high - WINDOW_BYTES, <uint64_t>0)
    if vectors * (mover.windows.count + 1) > cells * (1 if unit_bytes == block.cell_bytes else 2):
        return 0
    mover.block, mover.dense_bytes = block, size
    return 1


cdef int plan_move(Memory* memory, Step* step, const Block* block, Py_ssize_t total_rows,
                   Py_ssize_t readable_bytes) except -1 nogil:
    """`readable_bytes`, if not 0, says how far each source row may be read beyond the block's own cells."""
    cdef Mover* mover = <Mover*>allocate(memory.kept, sizeof(Mover))
    cdef Loop* loops = mover.block.loops
    mover.block = block[0]
    simplify(&mover.block)
    step.table, step.batch, step.quick = mover, 1, False
    if (not block.table and loops[2].source_step == 0 and loops[2].result_step == mover.block.cell_bytes
            and loops[2].count >= 16):
        step.run = move_repeated
    elif plan_permuted(memory, mover, total_rows, readable_bytes):
        step.run, step.quick = move_permuted, mover.windows.count == 1
    else:
        if not block.table and loops[2].count < 8 and loops[1].count > loops[2].count and mover.block.cell_bytes < 16:
            loops[1], loops[2] = loops[2], loops[1]  # short inner loops cost more than scattered stores
        step.run = move_cells
    return 0


cdef inline void copy_cell(char* result, const char* source, Py_ssize_t size, int piece, bint exact) noexcept nogil:
    """`piece` is a constant with piece <= size < 2 * piece, or 0 for 64 bytes and more."""
    cdef Py_ssize_t offset = 0
    if piece:
        memcpy(result, source, piece)
        if not exact:
            memcpy(result + size - piece, source + size - piece, piece)
    elif size > 1024:
        memcpy(result, source, size)
    else:
        while offset < size - VECTOR_BYTES:
            v_store(result + offset, v_load(source + offset))
            offset += VECTOR_BYTES
        v_store(result + size - VECTOR_BYTES, v_load(source + size - VECTOR_BYTES))


cdef inline void move_cells_of(Block block, const Rows* rows, int piece, bint exact) noexcept nogil:
    cdef Loop outer = block.loops[0], middle = block.loops[1], inner = block.loops[2]
    cdef Py_ssize_t i, j, k
    cdef char* result
    cdef const char* source
    cdef int row
    if inner.count == 1 and not block.table:
        for row in range(rows.count):
            copy_cell(rows.result[row] + block.result_offset, rows.source[row] + block.source_offset,
                      block.cell_bytes, piece, exact)
        return
    for row in range(rows.count):
        for i in range(outer.count):
            for j in range(middle.count):
                result = rows.result[row] + block.result_offset + i * outer.result_step + j * middle.result_step
                source = rows.source[row] + block.source_offset + i * outer.source_step + j * middle.source_step
                if block.table:
                    for k in range(inner.count):
                        copy_cell(result + k * inner.result_step, source + block.table[k] * inner.source_step,
                                  block.cell_bytes, piece, exact)
                else:
                    for k in range(inner.count):
                        copy_cell(result + k * inner.result_step, source + k * inner.source_step,
                                  block.cell_bytes, piece, exact)


cdef void move_cells(const Step* step, const Rows* rows) noexcept nogil:
    cdef const Block* block = &(<const Mover*>step.table).block
    cdef Py_ssize_t size = block.cell_bytes
    if size >= 64:
        move_cells_of(block[0], rows, 0, False)
    elif size >= 32:
        move_cells_of(block[0], rows, 32, False)
    elif size >= 16:
        move_cells_of(block[0], rows, 16, False)
    elif size > 8:
        move_cells_of(block[0], rows, 8, False)
    elif size == 8:
        move_cells_of(block[0], rows, 8, True)
    elif size > 4:
        move_cells_of(block[0], rows, 4, False)
    elif size == 4:
        move_cells_of(block[0], rows, 4, True)
    elif size > 1:
        move_cells_of(block[0], rows, 2, False)
    else:
        move_cells_of(block[0], rows, 1, True)


cdef inline void repeat(char* result, const char* cell, Py_ssize_t cell_bytes, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t done = cell_bytes, piece = cell_bytes
    memcpy(result, cell, cell_bytes)
    while done < size:
        memcpy(result + done, result, min(piece, size - done))
        done += piece
        if piece < 4096:  # double, but keep copying from the first cache
            piece = done


cdef void move_repeated(const Step* step, const Rows* rows) noexcept nogil:
    cdef Block block = (<const Mover*>step.table).block
    cdef Loop outer = block.loops[0], middle = block.loops[1]
    cdef Py_ssize_t i, j, size = block.loops[2].count * block.cell_bytes
    cdef char* result
    cdef const char* source
    cdef char* last_result = NULL
    cdef const char* last_source = NULL
    cdef int row
    for row in range(rows.count):
        for i in range(outer.count):
            for j in range(middle.count):
                result = rows.result[row] + block.result_offset + i * outer.result_step + j * middle.result_step
                source = rows.source[row] + block.source_offset + i * outer.source_step + j * middle.source_step
                if memcmp(source, source + 1, block.cell_bytes - 1) == 0:
                    memset(result, source[0], size)
                elif source == last_source and result != last_result:
                    memcpy(result, last_result, size)
                else:
                    repeat(result, source, block.cell_bytes, size)
                    last_result, last_source = result, source


cdef inline void permute_row(char* result, char* source, Windows windows, int count, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t vector
    cdef vec gathered
    for vector in range(windows.vectors):
        gather(&gathered, 1, &source, 0, windows.index + vector * count * VECTOR_BYTES,
               windows.starts + vector * count * SEGMENTS, count)
        v_store(result + min(vector * VECTOR_BYTES, size - VECTOR_BYTES), gathered)


cdef void move_permuted(const Step* step, const Rows* rows) noexcept nogil:
    cdef Mover mover = (<const Mover*>step.table)[0]
    cdef Loop outer = mover.block.loops[1], inner = mover.block.loops[2]
    cdef Py_ssize_t i, j, size = mover.dense_bytes
    cdef char* result
    cdef char* source
    cdef int row
    for row in range(rows.count):
        for i in range(outer.count):
            for j in range(inner.count):
                result = rows.result[row] + mover.block.result_offset + i * outer.result_step + j * inner.result_step
                source = rows.source[row] + mover.block.source_offset + i * outer.source_step + j * inner.source_step
                if mover.windows.count == 1:
                    permute_row(result, source, mover.windows, 1, size)
                elif mover.windows.count == 2:
                    permute_row(result, source, mover.windows, 2, size)
                elif mover.windows.count == 3:
                    permute_row(result, source, mover.windows, 3, size)
                else:
                    permute_row(result, source, mover.windows, mover.windows.count, size)
