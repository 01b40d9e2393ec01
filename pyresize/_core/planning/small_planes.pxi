# A batch of planes with short rows costs more to walk than to sum, so each whole plane becomes one row of a chain.

cdef enum:
    MOST_PLANE_ITEMS = 3072

cdef struct PlaneAxes:
    int count  # the passes' axes, then the channels
    Py_ssize_t sizes[4]
    Py_ssize_t steps[4]  # in items


cdef Py_ssize_t* line_starts(Arena* arena, const PlaneAxes* axes, int along, Py_ssize_t first) except NULL nogil:
    cdef Py_ssize_t i, turn, count = 1
    cdef int axis
    for axis in range(axes.count):
        count *= 1 if axis == along else axes.sizes[axis]
    cdef Py_ssize_t* starts = <Py_ssize_t*>allocate(arena, count * sizeof(Py_ssize_t))
    starts[0], count = first, 1
    for axis in range(axes.count - 1, -1, -1):
        if axis != along:
            for turn in range(1, axes.sizes[axis]):
                for i in range(count):
                    starts[turn * count + i] = starts[i] + turn * axes.steps[axis]
            count *= axes.sizes[axis]
    return starts


cdef Py_ssize_t pack_axes(PlaneAxes* axes) noexcept nogil:
    """Makes them dense; returns the number of items."""
    cdef Py_ssize_t items = 1
    cdef int axis
    for axis in range(axes.count - 1, -1, -1):
        axes.steps[axis], items = items, items * axes.sizes[axis]
    return items


cdef bint find_plane(PlaneAxes* axes, Loops* batch, const Resampling* problem, int vector_bytes) noexcept nogil:
    """Whether the result has dense, small planes of short rows. If so, `axes` gets those of the source."""
    cdef Py_ssize_t dense = problem.result.size, item = problem.source.size, items = 1, channels, step
    cdef int count = problem.pass_count, i
    cdef const Taps* taps
    batch[0] = problem.plain
    arrange(batch, False)
    cdef bint has_channels = batch.count and batch.items[batch.count - 1].result_step == dense
    cdef Loop inner = pop_loop(batch) if has_channels else no_loop()
    channels = items = inner.count
    axes.count, axes.sizes[count], axes.steps[count], dense = count + 1, channels, inner.source_step, dense * channels
    for i in range(count - 1, -1, -1):
        taps = &problem.passes[i].taps
        items *= max(taps.size, taps.source_size)
        if items > MOST_PLANE_ITEMS or problem.passes[i].result_step != dense and taps.size > 1:
            return False
        axes.sizes[i], axes.steps[i], dense = taps.source_size, problem.passes[i].source_step, dense * taps.size
    for i in range(count + 1):
        step = axes.steps[i] if axes.sizes[i] > 1 else 0
        if step % item or magnitude(step) > MOST_PLANE_ITEMS * item:
            return False
        axes.steps[i] = step // item
    taps = &problem.passes[count - 1].taps
    cdef Py_ssize_t lanes = vector_bytes // size_of(problem.work_dtype)
    return (batch.count and batch.items[batch.count - 1].count >= 0.75 * lanes
            and (taps.size + taps.source_size) * channels <= 6 * lanes)


cdef int plan_small_planes(Planner* planner, const Resampling* problem) except -1 nogil:
    """Returns 1 if it has planned the problem."""
    cdef PlaneAxes axes, after
    cdef Roles roles
    cdef int count = problem.pass_count, i, axis
    if (not 0 < count <= 3 or problem.arithmetic not in (SINGLE, DOUBLE) or problem.alpha
            or problem.round_between and problem.value_dtype != PYRESIZE_FLOAT32 or is_per_channel(problem.scaling)
            or not find_plane(&axes, &roles.batch, problem, planner.kernels.vector_bytes)):
        return 0
    # The row spans the plane's memory, gaps and all.
    cdef Py_ssize_t first = 0, span = 1, item = problem.source.size, items = 0
    for i in range(axes.count):
        first += max(-(axes.sizes[i] - 1) * axes.steps[i], 0)
        span += (axes.sizes[i] - 1) * magnitude(axes.steps[i])
    cdef double read = axes.sizes[count]
    for i in range(count):
        read *= samples_read(&problem.passes[i].taps)
    if not 4 <= span <= min(MOST_PLANE_ITEMS, 16 * read + 256):
        return 0
    cdef Py_ssize_t source_offset = problem.source_offset - first * item
    cdef Sweep[3] sweeps
    for i in range(count):
        axis = count - 1 - (1 - i if problem.vertical_first and i < 2 else i)
        after = axes
        after.sizes[axis] = problem.passes[axis].taps.size
        items = pack_axes(&after)
        sweeps[i] = Sweep(&problem.passes[axis].taps, items // after.sizes[axis], axes.steps[axis], after.steps[axis],
                          line_starts(planner.memory.kept, &axes, axis, first),
                          line_starts(planner.memory.kept, &after, axis, 0), problem.round_between and i == 0)
        axes, first = after, 0

    roles.channels, roles.pixels, roles.rows = no_loop(), Loop(items, problem.result.size, 0, 0), pop_loop(&roles.batch)
    cdef ChainBuilder builder
    begin_chain(&builder, planner, RowFormat(problem.source.dtype, item, span, 1, item, item, False),
                turns(&roles.batch) * roles.rows.count)
    add_load(&builder, problem)
    cdef Step step = dense_step(&builder)
    planner.kernels.plan_planes(&planner.memory, &step, sweeps, count)
    builder.format.width = items
    append(&builder, step)
    add_row_job(&builder, problem, &roles, source_offset)
    return 1
