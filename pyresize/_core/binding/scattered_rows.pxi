# A resize of an image whose rows lie in several blocks. It is planned as if they were evenly and very far apart; the
# lists of rows in its jobs are then made to say where those really are.

cdef Py_ssize_t PRETENDED_STRIDE = <Py_ssize_t>1 << 40
cdef Py_ssize_t MOST_SCATTERED_ROWS = 1 << 21


cdef Py_ssize_t* real_offsets(Arena* arena, const Py_ssize_t* indexes, Py_ssize_t count, Py_ssize_t step,
                              const Py_ssize_t* rows) except NULL:
    cdef Py_ssize_t* offsets = <Py_ssize_t*>allocate(arena, count * sizeof(Py_ssize_t))
    cdef Py_ssize_t i
    for i in range(count):
        offsets[i] = rows[indexes[i] * (step // PRETENDED_STRIDE)]
    return offsets


cdef bint follow_rows(Arena* arena, Job* job, const Py_ssize_t* rows) except -1:
    """Returns False if the job has no list of rows. A job walks each axis in one place, so nothing else has them."""
    cdef Py_ssize_t first = (job.source_offset + PRETENDED_STRIDE // 2) // PRETENDED_STRIDE
    cdef Resample* resample = <Resample*>job.work
    cdef Remap* remap = <Remap*>job.work
    cdef Level* level
    cdef Mapped* axis
    job.source_offset -= first * PRETENDED_STRIDE
    if job.run == run_resample and resample.level_count == 1:
        level = resample.levels
        if magnitude(level.source_step) == PRETENDED_STRIDE:
            level.source_index = real_offsets(arena, level.source_index, level.high[level.size - 1], level.source_step,
                                              rows + first)
            level.source_step, level.down.fresh_rows = 1, 0
            return True
    if job.run == run_remap and remap.mapped_count == 1:
        axis = remap.mapped
        if axis.mode == TABLE and magnitude(axis.step) == PRETENDED_STRIDE:
            axis.table, axis.step = real_offsets(arena, axis.table, axis.position.count, axis.step, rows + first), 1
            return True
    return job.run == run_remap and remap.fills


cdef object list_rows_of(Py_ssize_t* rows, list blocks):
    """Their offsets count from the first item of the returned view, which is the lowest row."""
    cdef Py_ssize_t row, height, step, count = 0
    cdef size_t first, lowest = SIZE_MAX
    for block in blocks:
        first, height, step = <size_t>first_item(block), len(block), PyArray_STRIDES(checked_array(block))[0]
        for row in range(height):
            rows[count + row] = first + row * step
        row = 0 if step > 0 else height - 1
        if first + row * step < lowest:
            lowest, lowest_rows = first + row * step, block[row:]
        count += height
    for row in range(count):
        rows[row] -= <Py_ssize_t>lowest
    return lowest_rows


def run_on_scattered_rows(FusedPass fused, list blocks, out, int threads) -> bool:
    """The blocks differ only along their first axis. Returns False if `out` must be made in another way."""
    cdef NativePlan plan = NativePlan(blocks[0], out)
    cdef Py_ssize_t height = sum(map(len, blocks))
    if height > MOST_SCATTERED_ROWS or place_of(&fused.fused.resize, 0) < 0 or fused.largest_table()[0] > 1 << 24:
        return False
    plan.layouts[0].shape[0], plan.layouts[0].strides[0] = height, PRETENDED_STRIDE
    plan.planner.memory.runs_once = True
    fused.add_jobs(plan, False, False)
    cdef Py_ssize_t* rows = <Py_ssize_t*>allocate(plan.planner.memory.temporary, height * sizeof(Py_ssize_t))
    cdef Job* job = plan.planner.plan.first
    lowest = list_rows_of(rows, blocks)
    while job != NULL:
        if not follow_rows(plan.planner.memory.kept, job, rows):
            return False
        job = job.next
    return not plan.finished().run_on(lowest, None, out, threads)
