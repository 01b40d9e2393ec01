# Index maps: which of their axes make a row, and the blocks that the row falls into.

cdef enum:
    LONG_ROW_BYTES = 1024  # walking to the next row costs little beside copying this much

cdef struct Mapping:
    Mapped mapped[MAX_DIMS]
    int mapped_count
    Loops plain
    Item item
    Py_ssize_t source_offset, result_offset
    const char* side
    Py_ssize_t side_bytes
    bint fills, adds

cdef struct RowBuilder:
    Planner* planner
    Shard* shards
    Py_ssize_t count, room
    Block cell  # has the loops that every shard shares


cdef void begin_mapping(Mapping* mapping, const Layout* source, const Layout* result) noexcept nogil:
    mapping.mapped_count = mapping.plain.count = 0
    mapping.item, mapping.source_offset, mapping.result_offset = result.item, source.offset, result.offset
    mapping.side, mapping.side_bytes = NULL, result.item.size
    mapping.fills = mapping.adds = False


cdef Py_ssize_t use_fill(Mapping* mapping, Fill fill, const Layout* result, int axis) noexcept nogil:
    """Returns the fill's step along this axis of the result."""
    mapping.side = fill.items
    if fill.items == NULL or axis != fill.axis:
        return 0
    mapping.side_bytes = result.shape[axis] * result.item.size
    return result.item.size


cdef inline void add_mapped(Mapping* mapping, Mapped axis) noexcept nogil:
    ensure(mapping.mapped_count < MAX_DIMS)
    mapping.mapped[mapping.mapped_count] = axis
    mapping.mapped_count += 1


cdef Mapped take_mapped(Mapping* mapping, int index) noexcept nogil:
    cdef Mapped taken = mapping.mapped[index]
    cdef int i
    mapping.mapped_count -= 1
    for i in range(index, mapping.mapped_count):
        mapping.mapped[i] = mapping.mapped[i + 1]
    return taken


cdef inline void read_side(Block* block) noexcept nogil:
    cdef int i
    block.source_offset = block.side_offset
    for i in range(3):
        block.loops[i].source_step = block.loops[i].side_step


cdef Block shard_block(const RowBuilder* row, Loop outer, Py_ssize_t outer_start, Loop inner,
                       Py_ssize_t inner_start) noexcept nogil:
    cdef Block block = row.cell
    block.loops[0], block.loops[1] = outer, inner
    block.result_offset = outer_start * outer.result_step + inner_start * inner.result_step
    block.side_offset = outer_start * outer.side_step + inner_start * inner.side_step
    return block


cdef int add_shard(RowBuilder* row, Block block, bint fills) except -1 nogil:
    cdef Shard* shards = row.shards
    if block.loops[0].count <= 0 or block.loops[1].count <= 0:
        return 0
    if row.count == row.room:
        row.room = 2 * row.room + 4
        row.shards = <Shard*>allocate(row.planner.memory.temporary, row.room * sizeof(Shard))
        if row.count:
            memcpy(row.shards, shards, row.count * sizeof(Shard))
    if fills:
        read_side(&block)
    row.shards[row.count].block, row.shards[row.count].fills = block, fills
    row.count += 1
    return 0


cdef inline Loop shortened(Loop loop, Py_ssize_t count, Py_ssize_t source_step) noexcept nogil:
    return Loop(count, loop.result_step, source_step, loop.side_step)


cdef inline Py_ssize_t turns_below(Py_ssize_t distance, Py_ssize_t step, Py_ssize_t most) noexcept nogil:
    """How many of 0, step, 2 * step, ... are below `distance`."""
    return min(divide_up(distance, step), most) if distance > 0 else 0


cdef int add_window_shards(RowBuilder* row, const Mapped* axis, bint adds) except -1 nogil:
    """An axis with constant padding: turns of the outer loop that share their bounds make one block."""
    cdef bint kernel_outside = axis.kernel.count == 1 or (
        axis.position.count > 1 and magnitude(axis.kernel.result_step) > magnitude(axis.position.result_step)
    )
    cdef Loop channels = row.cell.loops[2]
    cdef Py_ssize_t pixel_bytes = channels.count * row.cell.cell_bytes
    cdef bint is_run = (axis.step == pixel_bytes == axis.kernel.result_step and axis.kernel.source_step == 1
                        and axis.kernel.count * pixel_bytes >= 64)
    kernel_outside |= adds and not is_run and axis.position.count > axis.kernel.count
    cdef Loop outer = axis.kernel if kernel_outside else axis.position
    cdef Loop inner = axis.position if kernel_outside else axis.kernel
    cdef Py_ssize_t start = 0, stop, index, low, high, i, first_shard = row.count
    cdef Py_ssize_t reach = (inner.count - 1) * inner.source_step
    cdef Block block
    cdef Loop group
    while start < outer.count:
        index = axis.start + start * outer.source_step
        low = turns_below(-index, inner.source_step, inner.count)
        high = max(turns_below(axis.size - index, inner.source_step, inner.count), low)
        stop = start + 1
        if low == 0 and high == inner.count:
            stop = turns_below(axis.size - reach - axis.start, outer.source_step, outer.count)
        elif index + reach < 0:
            stop = turns_below(-reach - axis.start, outer.source_step, outer.count)
        elif index >= axis.size:
            stop = outer.count
        group = shortened(outer, stop - start, outer.source_step * axis.step)
        block = shard_block(row, group, start, shortened(inner, high - low, inner.source_step * axis.step), low)
        block.source_offset = (index + low * inner.source_step) * axis.step
        if adds and not kernel_outside:
            reverse_loop(&block, 0)
        add_shard(row, block, False)
        if not adds:
            add_shard(row, shard_block(row, group, start, shortened(inner, low, 0), 0), True)
            add_shard(row, shard_block(row, group, start, shortened(inner, inner.count - high, 0), high), True)
        start = stop
    if adds and not kernel_outside:  # falling positions add in the same order as rising kernel indexes
        for i in range((row.count - first_shard) // 2):
            row.shards[i], row.shards[row.count - 1 - i] = row.shards[row.count - 1 - i], row.shards[i]
    return 0


cdef int add_run_shards(RowBuilder* row, const Mapped* axis) except -1 nogil:
    """An axis whose padding repeats its samples: runs that rise, fall or stay."""
    cdef Py_ssize_t start = 0, length, index, direction, left
    cdef Block block
    while start < axis.position.count:
        left = axis.position.count - start
        index = mapped_index(axis, axis.start + start)
        direction = mapped_index(axis, axis.start + start + 1) - index
        if axis.mode == PYRESIZE_PAD_EDGE and not 0 <= axis.start + start < axis.size:
            direction, length = 0, -(axis.start + start) if axis.start + start < 0 else left
        elif direction == -1:
            length = index + 1 - (axis.mode == PYRESIZE_PAD_REFLECT)
        else:
            direction, length = 1, axis.size - index if direction == 1 else 1
        block = shard_block(row, no_loop(), 0, shortened(axis.position, min(length, left), direction * axis.step),
                            start)
        block.source_offset = index * axis.step
        add_shard(row, block, False)
        start += length
    return 0


cdef int add_table_shard(RowBuilder* row, const Mapped* axis) except -1 nogil:
    cdef Py_ssize_t i, count = axis.position.count
    cdef Py_ssize_t* table = <Py_ssize_t*>allocate(row.planner.memory.kept, count * sizeof(Py_ssize_t))
    cdef Block block = row.cell
    cdef bint flipped = axis.position.result_step < 0  # written forwards, so that the result can be dense
    if axis.mode == TABLE:
        memcpy(table, axis.table, count * sizeof(Py_ssize_t))
    else:
        for i in range(count):
            table[i] = mapped_index(axis, axis.start + i)
    if flipped:
        reverse_rows(table, count, 1)
    block.loops[1], block.table = block.loops[2], table
    block.loops[2] = Loop(count, magnitude(axis.position.result_step), axis.step, 0)
    block.result_offset = (count - 1) * axis.position.result_step if flipped else 0
    return add_shard(row, block, False)


cdef inline Py_ssize_t closest_spacing(const Mapped* axis) noexcept nogil:
    if axis.kernel.count == 1 or axis.position.count == 1:
        return magnitude((axis.position if axis.kernel.count == 1 else axis.kernel).result_step)
    return min(magnitude(axis.position.result_step), magnitude(axis.kernel.result_step))


cdef int innermost_mapped(const Mapping* mapping) noexcept nogil:
    """When adding it is the last, since that fixes the order of the sums."""
    cdef int i, chosen = mapping.mapped_count - 1
    if not mapping.adds:
        for i in range(mapping.mapped_count):
            if closest_spacing(&mapping.mapped[i]) < closest_spacing(&mapping.mapped[chosen]):
                chosen = i
    return chosen


cdef Loops loops_inside_axis(const Mapping* mapping, const Mapped* axis) noexcept nogil:
    """The plain loops that lie closer in the result than the axis's positions."""
    cdef Py_ssize_t widest = closest_spacing(axis)
    cdef Loops inside
    cdef int i
    if axis.position.count > 1:
        widest = max(widest, magnitude(axis.position.result_step))
    inside.count = 0
    for i in range(mapping.plain.count):
        if spacing(mapping.plain.items[i], False) < widest:
            add_loop(&inside, mapping.plain.items[i])
    return inside


cdef int plan_transposing_row(RowBuilder* row, Mapping* mapping) except -1 nogil:
    """Returns 1 if the result's neighbours are far apart in the source, and the source's can join them in a row."""
    cdef Loops* plain = &mapping.plain
    cdef Py_ssize_t item = mapping.item.size
    cdef int i
    if mapping.mapped_count or mapping.adds or plain.count < 3:
        return 0
    cdef Loop inner = plain.items[plain.count - 1]
    for i in range(plain.count - 1):
        if can_transpose(inner, plain.items[i], item) and magnitude(inner.source_step) >= max(4 * item, 16):
            row.cell.loops[2] = pop_loop(plain)
            row.cell.loops[1] = take_loop(plain, i)
            if plain.count > 1 and inner.count * row.cell.loops[1].count * item < 4 * LONG_ROW_BYTES:
                row.cell.loops[0] = pop_loop(plain)
            add_shard(row, row.cell, False)
            return 1
    return 0


cdef int plan_plain_row(RowBuilder* row, Mapping* mapping, int most_loops) except -1 nogil:
    """A row of the innermost plain loops: as many as make it long, but leaving one for the threads to share."""
    cdef Py_ssize_t size = mapping.item.size
    cdef bint is_short, is_scattered
    cdef int i
    for i in range(min(most_loops, 3)):
        is_short = size < LONG_ROW_BYTES and (i < 2 or mapping.plain.count > 1)
        is_scattered = i == 1 and row.cell.loops[2].source_step > 64  # with a second loop it can be transposed
        if is_short or is_scattered:
            row.cell.loops[2 - i] = pop_loop(&mapping.plain)
            size *= row.cell.loops[2 - i].count
    return add_shard(row, row.cell, False)


cdef int plan_mapped_row(RowBuilder* row, const Mapped* axis, bint adds) except -1 nogil:
    cdef bint repeats_often = axis.mode != PYRESIZE_PAD_EDGE and axis.position.count > 6 * axis.size
    if axis.mode == PYRESIZE_PAD_CONSTANT:
        add_window_shards(row, axis, adds)
    elif axis.mode == TABLE or repeats_often and not adds:
        add_table_shard(row, axis)
    else:
        add_run_shards(row, axis)
    row.cell.loops[0], row.cell.loops[1] = axis.position, axis.kernel
    return 0


cdef int plan_row(RowBuilder* row, Mapping* mapping) except -1 nogil:
    """Takes the row's axes out of the mapping. The cell is left with loops over the whole row."""
    if mapping.mapped_count == 0:
        return plan_plain_row(row, mapping, mapping.plain.count)
    cdef int chosen = innermost_mapped(mapping)
    cdef Mapped axis = mapping.mapped[chosen]
    cdef Loops inside = loops_inside_axis(mapping, &axis)
    cdef bint has_long_cells = inside.count and turns(&inside) * mapping.item.size >= LONG_ROW_BYTES
    if not mapping.adds and (inside.count > 1 or has_long_cells and axis.kernel.count == 1):
        return plan_plain_row(row, mapping, inside.count)
    if inside.count:
        row.cell.loops[2] = pop_loop(&mapping.plain)
    take_mapped(mapping, chosen)
    return plan_mapped_row(row, &axis, mapping.adds)
