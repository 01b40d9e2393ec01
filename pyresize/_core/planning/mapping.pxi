# From index maps to a remap job, with the fastest kind of row.

cdef enum:
    LONGEST_ROW_BYTES = 32 << 20  # threads share whole rows, and Ctrl-C waits for the end of one


cdef inline void join_runs(Block* block) noexcept nogil:
    if block.loops[2].count > 1 and continues(block.loops[1], block.loops[2]):
        block.loops[2].count *= block.loops[1].count
        block.loops[1] = no_loop()


cdef void order_for_adding(Block* block) noexcept nogil:
    """Make the innermost loop long, without moving the first two past each other, which sets the order of sums."""
    cdef Loop* loops = block.loops
    join_runs(block)
    if loops[1].count > loops[2].count and (loops[2].count < 8 or loops[2].source_step != block.cell_bytes):
        loops[1], loops[2] = loops[2], loops[1]


cdef int list_outer(Planner* planner, Remap* job, Mapping* mapping) except -1 nogil:
    cdef Outer* outer = <Outer*>allocate(planner.memory.kept,
                                         (mapping.plain.count + 2 * mapping.mapped_count + 1) * sizeof(Outer))
    cdef Mapped* axis
    cdef int i, j, count = mapping.plain.count
    for i in range(count):
        outer[i] = Outer(mapping.plain.items[i], -1)
    job.rows_per_item = 1
    for i in range(mapping.mapped_count):
        axis = &mapping.mapped[i]
        if axis.mode == TABLE:
            axis.table = <Py_ssize_t*>keep(planner, axis.table, axis.position.count * sizeof(Py_ssize_t))
        job.rows_per_item *= axis.position.count * axis.kernel.count
        for j in range(2):
            outer[count] = Outer(axis.kernel if j else axis.position, i)
            count += outer[count].loop.count > 1
    if not mapping.adds:
        for i in range(1, count):
            j = i
            while j and spacing(outer[j - 1].loop, False) < spacing(outer[j].loop, False):
                outer[j - 1], outer[j] = outer[j], outer[j - 1]
                j -= 1
    if count == 0:
        outer[0] = Outer(no_loop(), -1)
    job.outer, job.outer_count, job.mapped_count = outer, max(count, 1), mapping.mapped_count
    job.mapped = <Mapped*>keep(planner, mapping.mapped, mapping.mapped_count * sizeof(Mapped))
    return 0


cdef int plan_arranged(Planner* planner, Mapping* mapping) except -1 nogil:
    cdef Remap* job = <Remap*>memset(allocate(planner.memory.kept, sizeof(Remap)), 0, sizeof(Remap))
    cdef RowBuilder row = RowBuilder(planner, NULL, 0, 0, empty_block(mapping.item.size))
    cdef bint transposes = plan_transposing_row(&row, mapping)
    cdef bint is_planned = not transposes and (plan_stretch(&row, mapping) or plan_frame(&row, mapping))
    if not (transposes or is_planned):
        plan_row(&row, mapping)
    list_outer(planner, job, mapping)
    job.kernels, job.dtype, job.fills = planner.kernels, mapping.item.dtype, mapping.fills
    if mapping.side != NULL:
        job.side = <char*>keep(planner, mapping.side, mapping.side_bytes)
    elif not mapping.adds:
        job.side = <char*>memset(allocate(planner.memory.kept, mapping.side_bytes), 0, mapping.side_bytes)
    job.shard_count = row.count
    job.shards = <Shard*>keep(planner, row.shards, row.count * sizeof(Shard)) if row.count else NULL

    cdef Block whole = row.cell
    cdef Py_ssize_t i, items = turns(&mapping.plain), rows = items * job.rows_per_item
    cdef Py_ssize_t size = whole.cell_bytes * whole.loops[0].count * whole.loops[1].count * whole.loops[2].count
    cdef double nanoseconds = rows * (size * planner.kernels.costs.copied_byte
                                      + row.count * planner.kernels.costs.copied_block)
    if mapping.adds:
        for i in range(row.count):
            order_for_adding(&job.shards[i].block)
        job.bands = job.mapped[0].size if job.mapped_count else 1
        return add_job(planner, Job(run_add_back, job, items * job.bands, mapping.result_offset, mapping.source_offset,
                                    NULL), 0, 3 * nanoseconds)

    job.batch = <int>max(min(2 * BATCH_BYTES // size, MAX_BATCH), 4 if size < LONGEST_ROW_BYTES // 4 else 1)
    if not is_planned:
        for i in range(row.count):
            planner.kernels.plan_move(&planner.memory, &job.shards[i].step, &job.shards[i].block,
                                      rows * planner.repeats, 0)
    if row.count == 1 and job.shards[0].block.table and not job.shards[0].step.quick:
        for i in range(3):
            whole.loops[i].source_step = whole.loops[i].result_step
        planner.kernels.plan_move(&planner.memory, &job.repeat, &whole, 0, 0)
    read_side(&whole)
    planner.kernels.plan_move(&planner.memory, &job.blank, &whole, 0, 0)
    return add_job(planner, Job(run_remap, job, rows, mapping.source_offset, mapping.result_offset, NULL), 0,
                   nanoseconds)


cdef int plan_in_shorter_rows(Planner* planner, Mapping* mapping, int index) except -1 nogil:
    """The plain loop at `index` becomes two, and what is left over gets a job of its own."""
    cdef Loop loop = mapping.plain.items[index]
    cdef Py_ssize_t length = LONGEST_ROW_BYTES // magnitude(loop.result_step), rows = loop.count // length
    cdef Mapping rest = mapping[0]
    cdef int i
    rest.plain.items[index].count = loop.count % length
    rest.source_offset += rows * length * loop.source_step
    rest.result_offset += rows * length * loop.result_step
    if loop.count % length == 1:
        take_loop(&rest.plain, index)
    if loop.count % length:
        plan_arranged(planner, &rest)
    ensure(mapping.plain.count < MAX_DIMS)
    for i in range(mapping.plain.count, index, -1):
        mapping.plain.items[i] = mapping.plain.items[i - 1]
    mapping.plain.count += 1
    mapping.plain.items[index] = Loop(rows, length * loop.result_step, length * loop.source_step, 0)
    mapping.plain.items[index + 1].count = length
    return plan_arranged(planner, mapping)


cdef int plan_mapping(Planner* planner, Mapping* mapping) except -1 nogil:
    cdef Loop loop
    cdef int i
    arrange(&mapping.plain, False)
    for i in range(mapping.plain.count):
        loop = mapping.plain.items[i]
        if (magnitude(loop.result_step) < LONG_ROW_BYTES and not (loop.side_step or mapping.adds)
                and loop.count * magnitude(loop.result_step) > 2 * LONGEST_ROW_BYTES):
            return plan_in_shorter_rows(planner, mapping, i)
    return plan_arranged(planner, mapping)


cdef int plan_fill(Planner* planner, const Layout* result, Fill fill) except -1 nogil:
    cdef Mapping mapping
    cdef int axis
    if is_empty(result):
        return 0
    begin_mapping(&mapping, result, result)
    mapping.fills, mapping.source_offset = True, 0
    for axis in range(result.rank):
        add_loop(&mapping.plain,
                 Loop(result.shape[axis], result.strides[axis], 0, use_fill(&mapping, fill, result, axis)))
    return plan_mapping(planner, &mapping)
