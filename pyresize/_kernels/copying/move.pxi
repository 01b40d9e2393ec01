# Copying a block of cells of any size within each of a batch of rows: by runs of bytes, by repetition, or, for small
# cells, by permutation or transposition.

cdef enum:
    # A longer run aligns its stores. That varies its length, which costs more than a few stores across cache lines.
    ALIGNED_BYTES = 1024 - 768 * (VECTOR_BYTES // 64)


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


cdef int try_permuting(Memory* memory, Step* step, Block block, Py_ssize_t total_rows,
                       Py_ssize_t readable_bytes) except -1 nogil:
    """Over the innermost loops that fill a dense stretch."""
    cdef Stretch stretch
    cdef Py_ssize_t size = block.cell_bytes
    cdef int table_level = 0 if block.table else -1
    # Where a lane holds one cell at most, transposing wins.
    if not block.table and size >= 4 and magnitude(block.loops[2].source_step) >= 16 and (
        can_transpose(block.loops[2], block.loops[1], size) or can_transpose(block.loops[2], block.loops[0], size)
    ):
        return 0
    if block.table and 1 < block.loops[1].count and block.loops[1].result_step < block.loops[2].result_step:
        block.loops[1], block.loops[2] = block.loops[2], block.loops[1]
        table_level = 1
    stretch.count, stretch.cell_bytes, stretch.fill = 0, size, NULL
    while block.loops[2].result_step == size and (size < PERIOD_BYTES or stretch.count <= table_level):
        ensure(stretch.count < MAX_STRETCH_DIMS)
        stretch.dims[stretch.count] = Dim(block.loops[2], NULL)
        if stretch.count == table_level:
            stretch.dims[stretch.count].table = block.table
        stretch.count += 1
        size *= block.loops[2].count
        drop_innermost(&block)
    if stretch.count <= max(table_level, 0) or block.cell_bytes >= 32:
        return 0
    cdef double cell_cycles = costs.whole_cell if block.cell_bytes in (1, 2, 4, 8, 16) else costs.odd_cell
    return plan_permuted(memory, step, &block, stretch, total_rows, readable_bytes, cell_cycles / block.cell_bytes)


cdef int plan_move(Memory* memory, Step* step, const Block* given, Py_ssize_t total_rows,
                   Py_ssize_t readable_bytes) except -1 nogil:
    """`readable_bytes`, if not 0, says how far each source row may be read beyond the block's own cells."""
    cdef Block* block = <Block*>memcpy(allocate(memory.kept, sizeof(Block)), given, sizeof(Block))
    cdef Loop* loops = block.loops
    simplify(block)
    step.table, step.batch, step.quick, step.run = block, 1, False, move_cells
    if (not block.table and loops[2].source_step == 0 and loops[2].result_step == block.cell_bytes <= 16
            and loops[2].count >= 6):
        step.run = move_repeated
    elif try_permuting(memory, step, block[0], total_rows, readable_bytes) or block.table:
        pass
    elif can_transpose(loops[2], loops[1], block.cell_bytes):
        step.run = move_transposed
    elif can_transpose(loops[2], loops[0], block.cell_bytes):
        loops[0], loops[1], step.run = loops[1], loops[0], move_transposed
    elif loops[2].count < 8 and loops[1].count > loops[2].count and block.cell_bytes < 16:
        loops[1], loops[2] = loops[2], loops[1]  # short inner loops cost more than scattered stores
    return 0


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
    cdef const Block* block = <const Block*>step.table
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


cdef char cycles[17][VECTOR_BYTES + 16]  # row n counts up to n, again and again
cdef int _period, _place
for _period in range(1, 17):
    for _place in range(VECTOR_BYTES + 16):
        cycles[_period][_place] = _place % _period


cdef inline vec load_cell(const char* source, Py_ssize_t size) noexcept nogil:
    """Into the start of each lane. A small one stays out of memory, where a wide load would wait for narrow stores."""
    cdef const uint8_t* items = <const uint8_t*>source
    cdef char[16] spare
    cdef char* lane = spare
    if size == 4:
        return v_set32((<const any_i32*>source)[0])
    if size < 4:
        return v_set32(items[0] | items[size // 2] << 8 | items[size - 1] << 16)
    memset(spare, 0, 16)
    copy_short(spare, source, size)
    return v_load_lanes(&lane, 0, 0)


cdef inline void repeat_cells(Block block, Rows rows, Loop outer, Loop middle) noexcept nogil:
    cdef Py_ssize_t i, j, at, cell_bytes = block.cell_bytes, size = block.loops[2].count * cell_bytes
    cdef Py_ssize_t last = max(size - VECTOR_BYTES, 0), advance = VECTOR_BYTES // cell_bytes * cell_bytes
    cdef char[VECTOR_BYTES] short_run
    cdef char* result
    cdef const char* source
    cdef const char* loaded = NULL
    cdef vec index = v_load(cycles[cell_bytes]), last_index = v_load(cycles[cell_bytes] + last % cell_bytes)
    cdef vec head = index, tail = index
    cdef int row
    for row in range(rows.count):
        for i in range(outer.count):
            for j in range(middle.count):
                result = rows.result[row] + block.result_offset + i * outer.result_step + j * middle.result_step
                source = rows.source[row] + block.source_offset + i * outer.source_step + j * middle.source_step
                if source != loaded:
                    head = load_cell(source, cell_bytes)
                    head, tail, loaded = v_shuffle(head, index), v_shuffle(head, last_index), source
                    v_store(short_run, head)
                if size < VECTOR_BYTES:
                    copy_short(result, short_run, size)
                    continue
                at = 0
                if advance == VECTOR_BYTES and size > ALIGNED_BYTES and <size_t>result & (cell_bytes - 1) == 0:
                    v_store(result, head)
                    at = -<size_t>result % VECTOR_BYTES
                while at < last:
                    v_store(result + at, head)
                    at += advance
                v_store(result + last, tail)


cdef void move_repeated(const Step* step, const Rows* rows) noexcept nogil:
    """One cell of up to 16 bytes, again and again."""
    cdef const Block* block = <const Block*>step.table
    if block.loops[0].count * block.loops[1].count == 1:
        repeat_cells(block[0], rows[0], no_loop(), no_loop())
    else:
        repeat_cells(block[0], rows[0], block.loops[0], block.loops[1])
