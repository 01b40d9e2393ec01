# A resize of the valid samples alone. Each row of the result is a pair of rows, of values and of weights, which are
# summed down from the source, summed across, and divided.

cdef enum:
    VALID_BATCH = 8

cdef struct Division:
    NoData nodata
    const Kernels* kernels
    Py_ssize_t pitch

cdef struct ValidSums:
    RowWalk walk
    Loader loader
    Chain across, store
    Division division
    Guard* guards
    int dtype, loaded_dtype, batch
    Py_ssize_t elements, listed, sums, sums_pitch, narrowed, kernel_scratch


cdef void divide_rows(const Step* step, const Rows* rows) noexcept nogil:
    cdef const Division* division = <const Division*>step.table
    cdef int row
    for row in range(rows.count):
        division.kernels.scenes.divide_valid(rows.result[row], rows.source[row], division.pitch, step.elements,
                                             &division.nodata, step.from_dtype)


cdef void sum_valid_down(const ValidSums* job, WeightedRows listed, char* sums, const Context* context) noexcept nogil:
    cdef char* staged[MAX_BATCH]
    cdef WeightedRows rows
    cdef Py_ssize_t done = 0
    rows.ahead = 0 if job.loader.chain.count else listed.ahead
    while done < listed.count:
        rows.count, rows.weights = min(listed.count - done, job.loader.chain.batch), listed.weights + done
        rows.rows = loaded(&job.loader, listed.rows + done, staged, <int>rows.count, context)
        job.division.kernels.scenes.add_valid(sums, job.sums_pitch, job.elements, &rows, done == 0,
                                              job.division.nodata.given, job.loaded_dtype)
        done += rows.count


cdef void run_valid_sums(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                         Py_ssize_t stop) noexcept nogil:
    cdef const ValidSums* job = <const ValidSums*>work
    cdef Context context = Context(scratch, scratch + job.kernel_scratch, 0)
    cdef WeightedRows listed = row_list(&job.walk, scratch + job.listed)
    cdef char* sums[2 * VALID_BATCH]
    cdef char* narrowed[2 * VALID_BATCH]
    cdef char* pairs[VALID_BATCH]
    cdef char* results[VALID_BATCH]
    cdef int i, count
    for i in range(2 * job.batch):
        sums[i], narrowed[i] = scratch + job.sums + i * job.sums_pitch, scratch + job.narrowed + i * job.division.pitch
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        count = <int>min(job.batch, stop - start)
        for i in range(count):
            results[i], pairs[i] = result + rows_of_unit(&job.walk, start + i, source, &listed), narrowed[2 * i]
            sum_valid_down(job, listed, sums[2 * i], &context)
        if job.across.count:
            run_in_batches(&job.across, sums, narrowed, 2 * count, &context)
        run_in_batches(&job.store, pairs, results, count, &context)
        start += count
    set_guards(job.guards, scratch, False)


cdef Py_ssize_t plan_valid_tile(Planner* planner, ValidSums* job, const Resampling* problem, const Roles* roles,
                                const Taps* columns, Py_ssize_t source_width) except -1 nogil:
    """Returns its scratch bytes."""
    cdef Scratch scratch = new_scratch(planner)
    cdef ChainBuilder builder
    cdef Py_ssize_t units = job.walk.units
    job.listed = reserve(&scratch, row_list_bytes(&job.walk))
    begin_loader(&builder, planner, problem.source, Loop(source_width, 0, roles.pixels.source_step, 0), roles.channels,
                 units * job.walk.most_rows)
    job.loaded_dtype = problem.source.dtype if sums_dtype_of(problem.source.dtype) == job.dtype else job.dtype
    add_conversion(&builder, job.loaded_dtype, False)
    end_loader(&builder, &job.loader, &scratch, job.walk.most_rows)
    cdef RowFormat format = builder.format
    format.dtype, format.item_bytes = job.dtype, size_of(job.dtype)
    make_dense(&format)
    job.elements = source_width * format.channels
    job.sums_pitch = job.division.pitch = round_up(row_bytes(&format), 128) + 64
    job.batch = <int>max(min(VALID_BATCH, units, 2 * VALID_BATCH * TILE_ROW_BYTES // job.sums_pitch), 1)
    job.sums = job.narrowed = reserve(&scratch, 2 * job.batch * job.sums_pitch + SLACK_BYTES)
    begin_chain(&builder, planner, format, 2 * units)
    if columns != NULL:
        add_across(&builder, columns, SINGLE if job.dtype == PYRESIZE_FLOAT32 else DOUBLE, 2 * job.batch)
        job.division.pitch = row_pitch(&builder.format)
        job.narrowed = reserve(&scratch, 2 * job.batch * job.division.pitch + SLACK_BYTES)
    end_chain(&builder, &job.across, &scratch, 2 * job.batch)

    begin_chain(&builder, planner, builder.format, units)
    cdef Step division = dense_step(&builder)
    division.run, division.table = divide_rows, &job.division
    append(&builder, division)
    store_as(&builder, problem.result, roles.pixels, roles.channels)
    end_chain(&builder, &job.store, &scratch, job.batch)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    return scratch.buffer_bytes


cdef int plan_valid_sums(Planner* planner, Resampling* problem, NoData nodata) except -1 nogil:
    cdef Roles roles
    cdef ValidSums shared
    cdef ValidSums* job
    cdef Taps columns
    assign_roles(&roles, problem)
    if roles.level_count == 0:
        add_loop(&roles.batch, roles.rows)
    plan_walk(planner, &shared.walk, problem.passes, roles.level_count, &roles.batch)
    shared.dtype, shared.division = problem.work_dtype, Division(nodata, planner.kernels, 0)

    cdef Py_ssize_t size = roles.pixels.count, start = 0, stop, origin, scratch_bytes
    cdef Py_ssize_t source_size = size if roles.horizontal == NULL else roles.horizontal.taps.source_size
    cdef Py_ssize_t longest = max(size, source_size) * roles.channels.count * size_of(problem.work_dtype)
    cdef Py_ssize_t width = divide_up(size, divide_up(longest, TILE_ROW_BYTES))
    look_ahead(&shared.walk, source_size * roles.channels.count * problem.source.size)
    while start < size:
        origin, stop = start, min(start + width, size)
        job = <ValidSums*>keep(planner, &shared, sizeof(ValidSums))
        if roles.horizontal == NULL:
            scratch_bytes = plan_valid_tile(planner, job, problem, &roles, NULL, stop - start)
        else:
            columns = slice_taps(roles.horizontal.taps, start, stop)
            origin = crop_source(&columns)
            scratch_bytes = plan_valid_tile(planner, job, problem, &roles, &columns, columns.source_size)
        add_job(planner, Job(run_valid_sums, job, job.walk.units,
                             problem.source_offset + origin * roles.pixels.source_step,
                             problem.result_offset + start * roles.pixels.result_step, NULL), scratch_bytes,
                0.1 * job.walk.units * (job.elements * job.walk.most_rows + 8 * (stop - start) * roles.channels.count))
        start = stop
    return 0
