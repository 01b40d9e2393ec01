# Splits a resampling around its pass with long windows: the passes before it, and those after, are plans of their own.

cdef enum:
    MOST_LONG_ITEMS = 16384
    LONG_BLOCK_ITEMS = 65536


cdef bint suits_long_pass(const Layout* source, const Layout* result, int axis, Py_ssize_t width) noexcept nogil:
    """Where a sample has many items, the table is small beside the array, and the vertical pass is faster."""
    cdef double items = 1
    cdef int i
    for i in range(source.rank):
        if i != axis:
            items *= max(source.shape[i], result.shape[i])
    return items <= min(width // 512, MOST_LONG_ITEMS)


cdef inline int turn_of_pass(const Resampling* problem, int i) noexcept nogil:
    cdef int turn = problem.pass_count - 1 - i
    return 1 - turn if problem.vertical_first and turn < 2 else turn


cdef Py_ssize_t split_problem(Resampling* fetch, Resampling* finish, const Resampling* problem) noexcept nogil:
    """They meet in dense float64. Returns the items of one sample there."""
    cdef Py_ssize_t step = sizeof(double)
    cdef bint[PYRESIZE_MAX_RANK] is_earlier
    cdef Py_ssize_t[PYRESIZE_MAX_RANK] steps
    cdef Pass other
    cdef int i, count = problem.pass_count, long_index = problem.long_index
    fetch[0] = finish[0] = problem[0]
    for i in range(problem.plain.count - 1, -1, -1):
        fetch.plain.items[i].result_step = finish.plain.items[i].source_step = step
        step *= problem.plain.items[i].count
    for i in range(count - 1, -1, -1):
        is_earlier[i], steps[i] = turn_of_pass(problem, i) < turn_of_pass(problem, long_index), step
        if i != long_index:
            step *= problem.passes[i].taps.size if is_earlier[i] else problem.passes[i].taps.source_size
    fetch.pass_count = finish.pass_count = 0
    for i in range(count):
        other = problem.passes[i]
        if is_earlier[i]:
            fetch.passes[fetch.pass_count] = Pass(other.taps, other.source_step, steps[i])
            fetch.pass_count += 1
            add_loop(&finish.plain, Loop(other.taps.size, other.result_step, steps[i], 0))
        elif i != long_index:
            finish.passes[finish.pass_count] = Pass(other.taps, steps[i], other.result_step)
            finish.pass_count += 1
            add_loop(&fetch.plain, Loop(other.taps.source_size, steps[i], other.source_step, 0))
    fetch.vertical_first, finish.vertical_first = problem.vertical_first and long_index < count - 2, False

    fetch.result = finish.source = Item(PYRESIZE_FLOAT64, sizeof(double), False)
    fetch.result_offset = finish.source_offset = 0
    fetch.leaves_sums, fetch.scaling, finish.takes_sums = True, NULL, True
    fetch.resized_dtype = problem.value_dtype if problem.round_between and fetch.pass_count else problem.work_dtype
    fetch.round_between, finish.round_between = False, problem.round_between and finish.pass_count
    return step // sizeof(double)


cdef int plan_long_pass(Planner* planner, const Resampling* problem) except -1 nogil:
    cdef const Footprints* footprints = &problem.footprints
    cdef const Pass* long_pass = &problem.passes[problem.long_index]
    cdef LongPass* job = <LongPass*>memset(allocate(planner.memory.kept, sizeof(LongPass)), 0, sizeof(LongPass))
    cdef Resampling* halves = <Resampling*>allocate(planner.memory.temporary, 2 * sizeof(Resampling))
    cdef Py_ssize_t size = footprints.size
    job.footprints, job.arithmetic = footprints[0], problem.arithmetic
    job.footprints.first = <Py_ssize_t*>keep(planner, footprints.first, size * sizeof(Py_ssize_t))
    job.footprints.count = <int32_t*>keep(planner, footprints.count, size * sizeof(int32_t))
    job.footprints.centres = <double*>keep(planner, footprints.centres, size * sizeof(double))
    if footprints.cells:
        job.footprints.cells = <Cell*>keep(planner, footprints.cells, size * sizeof(Cell))
    job.source_step, job.result_step = long_pass.source_step, long_pass.result_step
    job.low, job.high = long_range(footprints, 0, size)
    job.items = split_problem(&halves[0], &halves[1], problem)
    job.block = min(max(LONG_BLOCK_ITEMS // job.items, 16), LONGEST_BLOCK, job.high - job.low)
    add_loop(&halves[0].plain, Loop(job.block, job.items * sizeof(double), job.source_step, 0))

    cdef Planner inner = planner[0]
    inner.plan = &job.fetch
    plan_resampling(&inner, &halves[0])
    inner.plan = &job.finish
    plan_resampling(&inner, &halves[1])
    job.buffers = round_up(max(job.fetch.scratch_bytes, job.finish.scratch_bytes), 64)
    return add_job(planner, Job(run_long_pass, job, size, 0, 0, NULL), job.buffers + long_buffer_bytes(job),
                   <double>size * footprints.width * (job.fetch.nanoseconds / job.block + 4 + job.items / 4))
