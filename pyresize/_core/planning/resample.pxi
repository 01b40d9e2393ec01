# From taps and strides to resample jobs: which axes make a row, how wide a tile is, and what each chain does.

cdef enum:
    RING_BYTES = 393216  # a tile's rows stay in the second cache
    SLAB_BYTES = 786432
cdef double HEADROOM = 256  # more than the weights of all passes can amplify a sum

cdef struct Pass:
    Taps taps
    Py_ssize_t source_step, result_step

cdef struct Resampling:
    Pass passes[PYRESIZE_MAX_RANK]  # outermost first
    int pass_count
    int long_index  # the pass that has footprints instead of a table, or -1
    Footprints footprints
    Loops plain  # the other axes; side_step is 1 on the axis of `scaling`'s or alpha's channels
    Item source, result
    Py_ssize_t source_offset, result_offset
    Arithmetic arithmetic
    int value_dtype, work_dtype, resized_dtype
    bint vertical_first, round_between, ties_away, alpha, headroom
    bint copies  # each output is a sample, so the taps need no weights
    bint leaves_sums, takes_sums  # it is only the first, or only the last, of a resize's passes
    double factor, divisor  # for the finished sums
    const Scaling* scaling

# What a row is made of. Where `horizontal` is set, `pixels` counts the result's.
cdef struct Roles:
    Loop channels, pixels, rows
    Pass* horizontal
    int level_count
    Loops batch


cdef inline bint is_per_channel(const Scaling* scaling) noexcept nogil:
    return scaling != NULL and scaling.channels > 1


cdef Loop take_side_loop(Loops* loops) noexcept nogil:
    cdef int i
    for i in range(loops.count):
        if loops.items[i].side_step:
            return take_loop(loops, i)
    return no_loop()


cdef int interleaved_in_result(const Resampling* problem, const Loops* plain) noexcept nogil:
    """The loop that is innermost in the result, if its items are few enough to be a pixel's channels; else -1."""
    cdef int i
    for i in range(plain.count):
        if magnitude(plain.items[i].result_step) == problem.result.size and plain.items[i].count <= 1024:
            return i if plain.items[i].side_step or not is_per_channel(problem.scaling) else -1
    return -1


cdef inline Py_ssize_t pass_spacing(const Pass* one) noexcept nogil:
    return spacing(Loop(1, one.result_step, one.source_step, 0), True)


cdef Loops loops_inside_passes(const Resampling* problem, const Loops* plain) noexcept nogil:
    """Those of the sorted loops that lie closer in the source than the innermost pass's samples."""
    cdef Loops inside
    cdef int i, last = problem.pass_count - 1
    inside.count = 0
    for i in range(plain.count):
        if last < 0 or spacing(plain.items[i], True) < pass_spacing(&problem.passes[last]):
            add_loop(&inside, plain.items[i])
    return inside


cdef bint has_short_planar_rows(const Resampling* problem, const Loops* plain) noexcept nogil:
    """Whether only normalising is asked, of small planes that are dense in the result. A row then counts as a pixel."""
    if problem.pass_count or plain.count < 2:
        return False
    cdef Loop rows = plain.items[plain.count - 2], pixels = plain.items[plain.count - 1]
    return (pixels.count <= 32 and pixels.result_step == problem.result.size and not rows.side_step
            and rows.result_step == pixels.count * pixels.result_step)


cdef Loop take_channels(const Resampling* problem, Loops* plain, int inside, bint across) noexcept nogil:
    """The loop over a pixel's channels, if any should be. `inside` of the loops lie inside the passes."""
    cdef Loop innermost = plain.items[plain.count - 1] if inside else no_loop()
    if problem.alpha or innermost.side_step:
        return take_side_loop(plain)
    if inside and (across or inside > 1 and innermost.count <= 16) and not is_per_channel(problem.scaling):
        return pop_loop(plain)
    if has_short_planar_rows(problem, plain):
        return pop_loop(plain)
    # Planes that the result interleaves, unless that loop is about to be the row's pixels.
    cdef int interleaved = interleaved_in_result(problem, plain)
    if interleaved >= 0 and (interleaved != plain.count - 1 or across and not inside):
        return take_loop(plain, interleaved)
    return no_loop()


cdef inline Loop outputs_of(const Pass* one) noexcept nogil:
    return Loop(one.taps.size, one.result_step, one.source_step, 0)


cdef void assign_roles(Roles* roles, Resampling* problem) noexcept nogil:
    """From the inside out, loops become channels, pixels and rows; the rest are the batch."""
    cdef Loops* plain = &roles.batch
    plain[0] = problem.plain
    arrange(plain, True)
    cdef Loops inside = loops_inside_passes(problem, plain)
    # A lone pass over long runs of items sums whole rows instead.
    cdef bint across = problem.pass_count > 1 or problem.pass_count == 1 and turns(&inside) < 32
    roles.horizontal = &problem.passes[problem.pass_count - 1] if across else NULL
    roles.level_count = problem.pass_count - across
    roles.channels = take_channels(problem, plain, inside.count, across)
    cdef Loop per_channel = take_side_loop(plain)  # left to the batch, so that a row has one channel
    roles.pixels = outputs_of(roles.horizontal) if across else pop_loop(plain)
    roles.rows = outputs_of(&problem.passes[roles.level_count - 1]) if roles.level_count else pop_loop(plain)
    add_loop(plain, per_channel)
    arrange(plain, True)


cdef inline double samples_read(const Taps* taps) noexcept nogil:
    return min(taps.source_size, taps.size * taps.width)


cdef void read_channels_forwards(Roles* roles, Resampling* problem) noexcept nogil:
    """Floating sums need dense rows, so they reverse a BGR view's channels in the result, if that is the smaller."""
    cdef Loop* channels = &roles.channels
    cdef double shrinking = 1
    cdef int i
    if (channels.source_step != -problem.source.size or channels.side_step or roles.horizontal == NULL
            or problem.arithmetic not in (SINGLE, DOUBLE) or roles.level_count and problem.vertical_first):
        return
    for i in range(problem.pass_count):
        shrinking *= samples_read(&problem.passes[i].taps) / problem.passes[i].taps.size
    if shrinking > 1.2 and roles.pixels.source_step == channels.count * problem.source.size:
        problem.source_offset += (channels.count - 1) * channels.source_step
        problem.result_offset += (channels.count - 1) * channels.result_step
        channels.source_step, channels.result_step = -channels.source_step, -channels.result_step


cdef inline void list_samples(Py_ssize_t* listed, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t size) noexcept nogil:
    """listed[i] is sample i, clamped to the axis."""
    cdef Py_ssize_t i
    for i in range(start, stop):
        listed[i] = i
    for i in range(start, min(stop, 0)):
        listed[i] = 0
    for i in range(max(start, size), stop):
        listed[i] = size - 1


cdef Py_ssize_t number_positions(Level level, Py_ssize_t* position, Taps taps) noexcept nogil:
    """The samples that are read come in runs, and positions skip the gaps. Returns the most that the ring must hold."""
    cdef Py_ssize_t d, low = taps.first[taps.size - 1], longest = 0
    for d in range(taps.size - 1, -1, -1):
        low = level.low[d] = min(low, taps.first[d])
    cdef Py_ssize_t run_start = low, reached = low, skipped = low
    for d in range(taps.size):
        low = level.low[d]
        if low > reached:
            list_samples(level.source_index - skipped, run_start, reached, taps.source_size)
            skipped += low - reached
            run_start = reached = low
        reached = max(reached, taps.first[d] + taps.count[d])
        position[d], level.low[d], level.high[d] = taps.first[d] - skipped, low - skipped, reached - skipped
        longest = max(longest, reached - low)
    list_samples(level.source_index - skipped, run_start, reached, taps.source_size)
    return longest


cdef int plan_ring(Planner* planner, Level* level, const Pass* one, Arithmetic arithmetic,
                   int earlier_bits) except -1 nogil:
    """Sets all of the level that is the same for every tile."""
    cdef const Taps* taps = &one.taps
    cdef Arena* arena = planner.memory.kept
    cdef Py_ssize_t d, size = taps.size, most_positions = min(taps.source_size + 4, 2 * size * taps.width)
    memset(level, 0, sizeof(Level))
    level.size, level.source_step, level.result_step = size, one.source_step, one.result_step
    level.low = <Py_ssize_t*>allocate(arena, 3 * size * sizeof(Py_ssize_t))
    level.high, level.down.position = level.low + size, level.low + 2 * size
    level.source_index = <Py_ssize_t*>allocate(arena, most_positions * sizeof(Py_ssize_t))
    level.longest_window = number_positions(level[0], level.low + 2 * size, taps[0])
    ensure(level.high[size - 1] <= most_positions)
    level.in_twos = (arithmetic in (SINGLE, DOUBLE) and taps.width >= LONG_TAPS
                     and size * taps.width >= 1.9 * level.high[size - 1])
    for d in range(size - 1 if level.in_twos else 0):
        level.longest_window = max(level.longest_window, level.high[d + 1] - level.low[d])
    level.down.count = <int32_t*>keep(planner, taps.count, size * sizeof(int32_t))
    return planner.kernels.plan_down(&planner.memory, &level.down, taps, arithmetic, earlier_bits)


cdef int place_ring(Level* level, Scratch* scratch, int load_batch, Py_ssize_t pitch) except -1 nogil:
    level.load_batch, level.ring_pitch = load_batch, pitch
    level.capacity = max(min(level.longest_window + load_batch - 1, level.high[level.size - 1]), 1)
    level.mask = 1
    while level.mask < level.capacity:
        level.mask = 2 * level.mask + 1
    level.ring_table = reserve(scratch, (level.mask + 1) * sizeof(char*))
    level.ring_buffer = reserve(scratch, level.capacity * pitch + SLACK_BYTES)
    scratch.kernel_bytes = max(scratch.kernel_bytes, level.down.scratch_bytes)
    return 0


cdef int add_between(ChainBuilder* builder, const Resampling* problem) except -1 nogil:
    if problem.round_between:
        add_conversion(builder, problem.value_dtype, problem.ties_away)
        add_conversion(builder, problem.work_dtype, False)
    return 0


cdef int add_load(ChainBuilder* builder, const Resampling* problem) except -1 nogil:
    if problem.takes_sums:
        add_between(builder, problem)
        return add_conversion(builder, problem.work_dtype, False)
    if problem.source.swapped:
        add_swap(builder)
    if problem.value_dtype == PYRESIZE_FLOAT32 and exceeds_float32(problem.source.dtype):
        add_conversion(builder, PYRESIZE_FLOAT32, False)
    add_conversion(builder, problem.work_dtype, False)
    if problem.headroom:
        add_rescale(builder, 1 / HEADROOM, 1)
    if problem.alpha:
        add_alpha(builder, False)
    return 0


cdef int add_store(ChainBuilder* builder, const Resampling* problem, const Roles* roles,
                   bint may_be_empty) except -1 nogil:
    cdef RowFormat result = RowFormat(problem.result.dtype, problem.result.size, builder.format.width,
                                      roles.channels.count, roles.pixels.result_step, roles.channels.result_step, False)
    if problem.alpha and not problem.leaves_sums:
        add_alpha(builder, True)
    if (problem.headroom or problem.factor != 1 or problem.divisor != 1) and not problem.leaves_sums:
        add_rescale(builder, HEADROOM if problem.headroom else problem.factor, problem.divisor)
    add_conversion(builder, problem.resized_dtype, problem.ties_away)
    if problem.leaves_sums:
        add_conversion(builder, problem.result.dtype, False)
    # More channels than these are transposed in squares, once they are finished.
    if 1 < result.channels <= 4 and result.width > 1 and magnitude(result.channel_step) > magnitude(result.pixel_step):
        split_planes(builder, result.channel_step)
    if problem.scaling:
        add_normalize(builder, problem.scaling, problem.result.dtype, roles.channels.side_step != 0)
    if problem.result.swapped:
        add_swap(builder)
    return write_to(builder, result, may_be_empty)


cdef int plan_after(ChainBuilder* builder, Level* level, Scratch* scratch, Py_ssize_t sums_pitch,
                    Py_ssize_t most_rows) except -1 nogil:
    end_chain(builder, &level.after, scratch, most_rows)
    level.sums_pitch = sums_pitch
    if level.after.count:
        level.sums_buffer = reserve(scratch, level.after.batch * sums_pitch + SLACK_BYTES)
    return 0


cdef bint sums_convert(const Planner* planner, const Level* level, const Resampling* problem, const RowFormat* source,
                       const Taps* columns) noexcept nogil:
    """Whether the vertical pass should read the source in place, converting each sample once for each use."""
    return (converts_in_place(source.dtype, problem.work_dtype) and (columns == NULL or problem.vertical_first)
            and not (problem.source.swapped or problem.headroom or problem.alpha)
            and source.width * source.channels * 4 >= planner.kernels.vector_bytes
            and level.size * level.down.width <= 3 * level.high[level.size - 1])


cdef bint flatten_row(Resample* job, RowFormat* row, const Resampling* problem) noexcept nogil:
    """Columns are summed in any order, so a vertical pass that comes first takes a mirrored or BGR row as it lies.

    Sums of bytes also take a few others between the pixels, such as Pillow's fourth.
    """
    cdef Py_ssize_t item = row.item_bytes, pixels = (row.width - 1) * row.pixel_step
    cdef Py_ssize_t channels = (row.channels - 1) * row.channel_step
    cdef Py_ssize_t extent = magnitude(pixels) + magnitude(channels) + item, dense = row_bytes(row)
    cdef Py_ssize_t most = dense + dense // 3 if problem.arithmetic == FIXED_BYTES else dense
    if (is_dense(row) or problem.alpha or not dense <= extent <= most or row.pixel_step % item
            or row.channels > 1 and magnitude(row.channel_step) != item
            or magnitude(row.pixel_step) < item * row.channels):
        return False
    job.row_start = min(pixels, 0) + min(channels, 0)
    row[0] = RowFormat(row.dtype, item, extent // item, 1, item, item, False)
    return True


cdef void arrange_as(ChainBuilder* builder, Level* level, const RowFormat* source, Py_ssize_t row_start) noexcept nogil:
    """The sums of a flattened row have the order of its items."""
    cdef Py_ssize_t item = builder.format.item_bytes, given = source.item_bytes
    builder.format = RowFormat(builder.format.dtype, item, source.width, source.channels,
                               source.pixel_step // given * item, source.channel_step // given * item, False)
    builder.sums, level.first_sum = NULL, -row_start // given * item


cdef int plan_plane(Planner* planner, Resample* job, Scratch* scratch, ChainBuilder* builder,
                    const Resampling* problem, const Roles* roles, const Taps* columns) except -1 nogil:
    """The innermost level. `builder` starts at the source's rows, and is left with this level's result."""
    cdef Level* level = &job.levels[job.level_count - 1]
    cdef Py_ssize_t source_rows = max(level.high[level.size - 1], 1)
    cdef Py_ssize_t planes = max(builder.total_rows // source_rows, 1)
    cdef RowFormat given = builder.format
    cdef bint is_flat = columns != NULL and problem.vertical_first and flatten_row(job, &builder.format, problem)
    if sums_convert(planner, level, problem, &builder.format, columns):
        level.down.from_dtype = problem.source.dtype
    else:
        add_load(builder, problem)
    if columns != NULL and not problem.vertical_first:
        add_across(builder, columns, problem.arithmetic, source_rows)
        if problem.round_between and converts_in_place(problem.value_dtype, problem.work_dtype):
            add_conversion(builder, problem.value_dtype, problem.ties_away)
            level.down.from_dtype = problem.value_dtype
        else:
            add_between(builder, problem)
    require_dense(builder)
    if builder.format.width * builder.format.channels * size_of(problem.work_dtype) < planner.kernels.vector_bytes:
        job.clears_buffers = problem.arithmetic in (SINGLE, DOUBLE)
        if not builder.format.in_scratch:
            add_copy(builder)
    end_chain(builder, &level.before, scratch, source_rows)
    place_ring(level, scratch, level.before.batch, row_pitch(&builder.format) if level.before.count else 0)

    cdef RowFormat sums = builder.format
    sums.dtype, sums.item_bytes = problem.work_dtype, size_of(problem.work_dtype)
    make_dense(&sums)
    job.sum_elements = sums.width * sums.channels
    begin_chain(builder, planner, sums, planes * level.size)
    builder.sums = &level.down
    if columns != NULL and problem.vertical_first:
        if is_flat:
            arrange_as(builder, level, &given, job.row_start)
        add_between(builder, problem)
        add_across(builder, columns, problem.arithmetic, level.size)
    if job.level_count == 1:
        add_store(builder, problem, roles, True)
    else:
        write_to(builder, builder.format, True)
    return plan_after(builder, level, scratch, row_pitch(&sums), level.size)


cdef int plan_slabs(Planner* planner, Resample* job, Scratch* scratch, RowFormat row, const Resampling* problem,
                    const Roles* roles) except -1 nogil:
    """The outer levels, whose rings hold dense slabs: a band of every plane inside them."""
    cdef ChainBuilder builder
    cdef Level* level
    cdef Level* plane = &job.levels[job.level_count - 1]
    cdef Py_ssize_t planes = 1
    cdef double bytes_per_row = 0
    cdef int depth
    job.slab_row_elements, job.slab_row_bytes = row.width * row.channels, row_bytes(&row)
    job.clears_buffers |= job.slab_row_bytes < planner.kernels.vector_bytes
    for depth in range(job.level_count - 2, -1, -1):
        level = &job.levels[depth]
        level.planes, level.load_batch = planes, 4 if level.longest_window > 6 else 1
        bytes_per_row += <double>planes * job.slab_row_bytes * (level.longest_window + level.load_batch)
        planes *= level.size
    # A band must be tall enough that the rows it shares with the next are few.
    cdef Py_ssize_t shared_rows = plane.capacity * plane.size // max(plane.high[plane.size - 1], 1)
    cdef Py_ssize_t least = 16 if problem.vertical_first else max(16, 2 * shared_rows)
    job.band_rows = max(<Py_ssize_t>(SLAB_BYTES / bytes_per_row) // 16 * 16, round_up(least, 16))
    job.band_rows = min(job.band_rows, plane.size)
    plane.result_step = job.slab_row_bytes
    for depth in range(job.level_count - 1):
        level = &job.levels[depth]
        place_ring(level, scratch, level.load_batch,
                   round_up(level.planes * job.band_rows * job.slab_row_bytes, 64) | 64)
        begin_chain(&builder, planner, row, level.size * level.planes * plane.size)
        if depth:
            level.result_step = level.planes * job.band_rows * job.slab_row_bytes
        else:
            builder.sums = &level.down
            add_store(&builder, problem, roles, True)
        level.result_row_bytes = row_bytes(&builder.format)
        plan_after(&builder, level, scratch, row_pitch(&row), MAX_BATCH)
    return 0


cdef void plan_prefetching(Resample* job, const Resampling* problem) noexcept nogil:
    cdef Level* level = &job.levels[job.level_count - 1]
    cdef double read = turns(&problem.plain), written = read
    cdef int i
    for i in range(problem.pass_count):
        read *= samples_read(&problem.passes[i].taps)
        written *= problem.passes[i].taps.size
    if read * problem.source.size > FAR_BYTES and not level.ring_pitch and level.size < level.high[level.size - 1]:
        level.down.fresh_rows = divide_up(level.high[level.size - 1], level.size)
        level.down.fresh_offset = 2 * (level.source_index[level.high[level.size - 1] - 1] // level.size + 1)
        level.down.fresh_offset *= level.source_step
    job.levels[0].down.writes_far = written * problem.result.size > FAR_BYTES and not job.levels[0].after.count


cdef Resample* plan_tile(Planner* planner, Resample shared, const Resampling* problem, const Roles* roles,
                         const Taps* columns, Py_ssize_t source_width, Py_ssize_t* scratch_bytes) except NULL nogil:
    cdef Resample* job = <Resample*>keep(planner, &shared, sizeof(Resample))
    cdef Scratch scratch = new_scratch(planner)
    cdef ChainBuilder builder
    cdef Py_ssize_t source_rows = turns(&roles.batch) * (1 if job.level_count else roles.rows.count)
    cdef int depth
    for depth in range(job.level_count):
        source_rows *= max(job.levels[depth].high[job.levels[depth].size - 1], 1)
    begin_chain(&builder, planner, RowFormat(problem.source.dtype, problem.source.size, source_width,
                                             roles.channels.count, roles.pixels.source_step,
                                             roles.channels.source_step, False), source_rows)
    if job.level_count == 0:
        add_load(&builder, problem)
        if columns != NULL:
            add_across(&builder, columns, problem.arithmetic, roles.rows.count)
        add_store(&builder, problem, roles, False)
        end_chain(&builder, &job.only, &scratch, roles.rows.count)
    else:
        job.levels = <Level*>keep(planner, shared.levels, job.level_count * sizeof(Level))
        plan_plane(planner, job, &scratch, &builder, problem, roles, columns)
        if job.level_count > 1:
            plan_slabs(planner, job, &scratch, builder.format, problem, roles)
        plan_prefetching(job, problem)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    scratch_bytes[0] = scratch.buffer_bytes
    return job


cdef Py_ssize_t tile_width(const Resample* job, const Resampling* problem, const Roles* roles) noexcept nogil:
    cdef bint wide = problem.arithmetic in (FIXED_WIDE, FIXED_HALVES)
    cdef double pixel_bytes = roles.channels.count * (4 if wide else size_of(problem.work_dtype))
    cdef double ratio = 1, rows = 16
    if roles.horizontal != NULL:
        ratio = <double>roles.horizontal.taps.source_size / roles.pixels.count
        if not problem.vertical_first and (
            problem.source.dtype == problem.work_dtype or is_widened_across(problem.source.dtype, problem.work_dtype)
        ):
            ratio /= 16  # the source's rows are probably read in place
    elif not job.level_count:
        pixel_bytes, rows = roles.channels.count * max(problem.source.size, problem.result.size), 24
    if job.level_count and (problem.source.dtype != problem.work_dtype or not problem.vertical_first):
        rows += job.levels[job.level_count - 1].longest_window
    if problem.arithmetic == FIXED_WIDE and problem.passes[0].taps.size > 2 * problem.passes[0].taps.source_size:
        rows *= 3  # so that the rows that several outputs read stay in the first cache
    if job.level_count == 1 and pixel_bytes >= 128 and roles.horizontal != NULL and not problem.vertical_first:
        rows *= 4  # tiles of wide pixels cost little, so the ring can stay in the first cache
    cdef Py_ssize_t widest = <Py_ssize_t>(max(RING_BYTES / rows, 256) / (pixel_bytes * max(ratio, 1))) + 1
    cdef Py_ssize_t width = divide_up(roles.pixels.count, divide_up(roles.pixels.count, widest))
    return round_up(width, 16) if width > 16 else width


cdef double estimate_nanoseconds(const Resampling* problem) noexcept nogil:
    cdef const Costs* costs = chosen_kernels.costs
    cdef double items = turns(&problem.plain), total
    cdef const Taps* taps
    cdef int i
    for i in range(problem.pass_count):
        items *= samples_read(&problem.passes[i].taps)
    total = items * problem.source.size * costs.moved_byte
    for i in range(problem.pass_count - 1, -1, -1):
        taps = &problem.passes[i].taps
        items *= taps.size / samples_read(taps)
        total += items * taps.width * (costs.double_tap if problem.arithmetic == DOUBLE else costs.single_tap)
    return total + items * problem.result.size * costs.moved_byte


cdef int begin_job(Resample* job, Planner* planner, const Roles* roles) except -1 nogil:
    memset(job, 0, sizeof(Resample))
    job.rows, job.band_rows, job.batch_count = roles.rows, roles.rows.count, roles.batch.count
    job.batch = <Loop*>keep(planner, roles.batch.items, roles.batch.count * sizeof(Loop))
    return 0


cdef int add_row_job(ChainBuilder* builder, const Resampling* problem, const Roles* roles,
                     Py_ssize_t source_offset) except -1 nogil:
    """For a chain that has done all the passes of a row."""
    cdef Planner* planner = builder.planner
    cdef Scratch scratch = new_scratch(planner)
    cdef Resample job
    begin_job(&job, planner, roles)
    add_store(builder, problem, roles, False)
    end_chain(builder, &job.only, &scratch, roles.rows.count)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    cdef Job rows = Job(run_resample, keep(planner, &job, sizeof(Resample)), turns(&roles.batch) * roles.rows.count,
                        source_offset, problem.result_offset, NULL)
    return add_job(planner, rows, scratch.buffer_bytes, estimate_nanoseconds(problem))


cdef int plan_resampling(Planner* planner, Resampling* problem) except -1 nogil:
    cdef Roles roles
    assign_roles(&roles, problem)
    read_channels_forwards(&roles, problem)
    cdef Resample shared
    begin_job(&shared, planner, &roles)
    shared.level_count = roles.level_count
    shared.levels = <Level*>allocate(planner.memory.temporary, roles.level_count * sizeof(Level))
    shared.result_steps = <Py_ssize_t*>allocate(planner.memory.kept, roles.level_count * sizeof(Py_ssize_t))
    cdef int depth
    for depth in range(roles.level_count):
        plan_ring(planner, &shared.levels[depth], &problem.passes[depth], problem.arithmetic,
                  problem.passes[problem.pass_count - 1].taps.fraction_bits)
        shared.result_steps[depth] = problem.passes[depth].result_step

    cdef Py_ssize_t width = tile_width(&shared, problem, &roles), start = 0, stop, origin, scratch_bytes = 0
    cdef Job job = Job(run_resample, NULL, turns(&roles.batch) * roles.rows.count, 0, 0, NULL)
    cdef double nanoseconds = estimate_nanoseconds(problem) / roles.pixels.count
    cdef Taps columns
    while start < roles.pixels.count:
        origin, stop = start, min(start + width, roles.pixels.count)
        if roles.horizontal != NULL:
            columns = slice_taps(roles.horizontal.taps, start, stop)
            origin = crop_source(&columns)
            job.work = plan_tile(planner, shared, problem, &roles, &columns, columns.source_size, &scratch_bytes)
        elif start == 0 or stop - start < width:  # the tiles between are alike
            job.work = plan_tile(planner, shared, problem, &roles, NULL, stop - start, &scratch_bytes)
        job.source_offset = problem.source_offset + origin * roles.pixels.source_step
        job.result_offset = problem.result_offset + start * roles.pixels.result_step
        add_job(planner, job, scratch_bytes, nanoseconds * (stop - start))
        start = stop
    return 0
