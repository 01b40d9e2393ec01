# Builds a chain, one step at a time.

cdef enum:
    MAX_STEPS = 16

cdef struct ChainBuilder:
    Planner* planner
    Chain chain
    Link links[MAX_STEPS]
    RowFormat format  # of the rows so far
    # If the rows come straight from a conversion of narrow integers to float32: those, and the steps up to them.
    RowFormat integers
    int integer_steps  # or -1
    Py_ssize_t total_rows
    Down* sums  # the vertical pass that feeds the chain, if one does

# Hands out offsets into a job's scratch memory. What the kernels need for themselves goes at the end.
cdef struct Scratch:
    Arena* arena
    Py_ssize_t buffer_bytes, kernel_bytes
    Guard* guards


cdef inline Scratch new_scratch(const Planner* planner) noexcept nogil:
    return Scratch(planner.memory.kept, 0, 0, NULL)


cdef inline Py_ssize_t reserve(Scratch* scratch, Py_ssize_t size) except -1 nogil:
    """Kernels may read SLACK_BYTES past a buffer. Under the sanitizer, a guard follows those, not the next buffer."""
    cdef Py_ssize_t offset = scratch.buffer_bytes
    cdef Guard* guard
    scratch.buffer_bytes += round_up(size, 64)
    if IS_SANITIZED:
        guard = <Guard*>allocate(scratch.arena, sizeof(Guard))
        guard[0] = Guard(scratch.buffer_bytes + SLACK_BYTES, scratch.guards)
        scratch.guards, scratch.buffer_bytes = guard, guard.offset + GUARD_BYTES
    return offset


cdef inline Py_ssize_t row_bytes(const RowFormat* format) noexcept nogil:
    return format.width * format.channels * format.item_bytes


cdef inline Py_ssize_t row_pitch(const RowFormat* format) noexcept nogil:
    # An odd number of cache lines spreads a column of rows over all the cache's sets.
    return round_up(row_bytes(format), 64) | 64


cdef void begin_chain(ChainBuilder* builder, Planner* planner, RowFormat format, Py_ssize_t total_rows) noexcept nogil:
    builder.planner, builder.format, builder.total_rows = planner, format, total_rows
    builder.chain, builder.sums, builder.integer_steps = Chain(NULL, 0, 1, MAX_STEPS, 0, 0, 0), NULL, -1


cdef Step dense_step(const ChainBuilder* builder) noexcept nogil:
    cdef Step step
    memset(&step, 0, sizeof(Step))
    step.elements, step.channels = builder.format.width * builder.format.channels, builder.format.channels
    step.from_dtype = step.to_dtype = builder.format.dtype
    step.batch = 1
    return step


cdef void append(ChainBuilder* builder, Step step) noexcept nogil:
    ensure(builder.chain.count < MAX_STEPS)
    builder.format.dtype, builder.format.item_bytes = step.to_dtype, size_of(step.to_dtype)
    make_dense(&builder.format)
    builder.links[builder.chain.count] = Link(step, row_pitch(&builder.format), 0)
    builder.chain.count, builder.integer_steps = builder.chain.count + 1, -1


cdef int add_move(ChainBuilder* builder, Py_ssize_t pixel_step, Py_ssize_t channel_step,
                  Py_ssize_t readable_bytes) except -1 nogil:
    cdef const RowFormat* format = &builder.format
    cdef Step step = dense_step(builder)
    cdef Block block = empty_block(format.item_bytes)
    block.loops[1] = Loop(format.width, pixel_step, format.pixel_step, 0)
    block.loops[2] = Loop(format.channels, channel_step, format.channel_step, 0)
    builder.planner.kernels.plan_move(&builder.planner.memory, &step, &block, builder.total_rows, readable_bytes)
    append(builder, step)
    return 0


cdef inline Py_ssize_t readable_bytes(const RowFormat* format) noexcept nogil:
    """Of a plane, from its first item on."""
    return (format.width - 1) * format.pixel_step + SLACK_BYTES if format.in_scratch else 0


cdef int add_copy(ChainBuilder* builder) except -1 nogil:
    cdef RowFormat* format = &builder.format
    return add_move(builder, format.channels * format.item_bytes, format.item_bytes, readable_bytes(format))


cdef int require_dense(ChainBuilder* builder) except -1 nogil:
    return 0 if is_dense(&builder.format) else add_copy(builder)


cdef int add_conversion(ChainBuilder* builder, int dtype, bint ties_away) except -1 nogil:
    cdef int given = builder.format.dtype
    if given == dtype:
        return 0
    if PYRESIZE_FLOAT32 not in (given, dtype) and (
        PYRESIZE_FLOAT16 in (given, dtype) or PYRESIZE_BFLOAT16 in (given, dtype)
    ):
        add_conversion(builder, PYRESIZE_FLOAT32, False)
    if builder.sums != NULL and builder.chain.count == 0 and converts_in_place(dtype, given):
        builder.sums.to_dtype, builder.sums.ties_away = dtype, ties_away
        builder.format.dtype, builder.format.item_bytes = dtype, size_of(dtype)
        make_dense(&builder.format)
        builder.sums = NULL
        return 0
    cdef RowFormat before = builder.format
    cdef int steps = builder.chain.count
    require_dense(builder)
    cdef Step step = dense_step(builder)
    step.run, step.to_dtype, step.ties_away = builder.planner.kernels.convert, dtype, ties_away
    append(builder, step)
    if dtype == PYRESIZE_FLOAT32 and is_integer(before.dtype) and is_narrow(before.dtype):
        builder.integers, builder.integer_steps = before, steps
    return 0


cdef int add_swap(ChainBuilder* builder) except -1 nogil:
    require_dense(builder)
    cdef Step step = dense_step(builder)
    step.run = builder.planner.kernels.swap_bytes
    step.elements, step.channels = row_bytes(&builder.format), builder.format.item_bytes
    append(builder, step)
    return 0


cdef int add_rescale(ChainBuilder* builder, double factor, double divisor) except -1 nogil:
    require_dense(builder)
    cdef Step step = dense_step(builder)
    step.run, step.factor, step.divisor = builder.planner.kernels.rescale, factor, divisor
    append(builder, step)
    return 0


cdef int add_alpha(ChainBuilder* builder, bint undo) except -1 nogil:
    require_dense(builder)
    cdef Step step = dense_step(builder)
    step.run = builder.planner.kernels.unpremultiply if undo else builder.planner.kernels.premultiply
    append(builder, step)
    return 0


cdef int add_normalize(ChainBuilder* builder, const Scaling* scaling, int dtype, bint by_channel) except -1 nogil:
    """Unless `by_channel`, the channels of a row's pixels are not those of the scaling."""
    if builder.format.dtype not in (PYRESIZE_UINT8, PYRESIZE_UINT16):
        add_conversion(builder, PYRESIZE_FLOAT32, False)
    cdef const RowFormat* format = &builder.format
    cdef bint is_spaced = (format.dtype == PYRESIZE_UINT8 and format.channels == 1 and 2 <= format.pixel_step <= 4
                           and format.width >= LEAST_SPACED_PIXELS)
    if not is_spaced:
        require_dense(builder)
    cdef Step step = dense_step(builder)
    step.to_dtype = dtype if dtype == PYRESIZE_FLOAT16 else PYRESIZE_FLOAT32
    step.channels = step.channels if by_channel else 1
    builder.planner.kernels.plan_normalize(&builder.planner.memory, &step, scaling, is_spaced * <int>format.pixel_step)
    append(builder, step)
    return add_conversion(builder, dtype, False)


cdef bint ends_in_widening(const ChainBuilder* builder) noexcept nogil:
    if builder.chain.count == 0:
        return False
    cdef const Step* last = &builder.links[builder.chain.count - 1].step
    return last.run == builder.planner.kernels.convert and is_widened_across(last.from_dtype, last.to_dtype)


cdef int add_across(ChainBuilder* builder, const Taps* taps, Arithmetic arithmetic,
                    Py_ssize_t plane_rows) except -1 nogil:
    cdef Step step = dense_step(builder)
    cdef RowFormat wanted = builder.format
    cdef int reads = builder.planner.kernels.plan_across(
        &builder.planner.memory, &step, taps, &wanted, &builder.integers if builder.integer_steps >= 0 else NULL,
        arithmetic, plane_rows, builder.total_rows
    )
    if reads == READS_STAGED:
        add_copy(builder)
    elif reads == READS_INTEGERS:
        builder.chain.count = builder.integer_steps
    builder.format.width = taps.size
    if step.widens and ends_in_widening(builder):
        builder.chain.count -= 1
        step.from_dtype = builder.links[builder.chain.count].step.from_dtype
    append(builder, step)
    return 0


cdef void split_planes(ChainBuilder* builder, Py_ssize_t result_step) noexcept nogil:
    """The steps that follow take one channel of the rows at a time."""
    cdef RowFormat* format = &builder.format
    cdef Chain* chain = &builder.chain
    chain.split, chain.planes = chain.count, format.channels
    chain.plane_source_step, chain.plane_result_step = format.channel_step, result_step
    builder.total_rows *= format.channels
    format.channels, builder.sums = 1, NULL


cdef int write_to(ChainBuilder* builder, RowFormat result, bint may_be_empty) except -1 nogil:
    """End the chain in rows of the result. It may have no steps if its input can be put there directly."""
    cdef int count = builder.chain.count
    result.channels = builder.format.channels
    cdef bint needs_step = count == builder.chain.split or (builder.links[count - 1].step.overruns if count
                                                            else not may_be_empty)
    if needs_step or not is_dense(&result):
        add_move(builder, result.pixel_step, result.channel_step, readable_bytes(&builder.format))
    return 0


cdef int end_chain(ChainBuilder* builder, Chain* chain, Scratch* scratch, Py_ssize_t most_rows) except -1 nogil:
    cdef Py_ssize_t all_pitches = 1
    cdef int i
    chain[0] = builder.chain
    chain.split = min(chain.split, chain.count)
    for i in range(chain.count):
        all_pitches += builder.links[i].pitch
        chain.batch = max(chain.batch, builder.links[i].step.batch)
        scratch.kernel_bytes = max(scratch.kernel_bytes, builder.links[i].step.scratch_bytes)
    while chain.batch < MAX_BATCH and 2 * chain.batch * all_pitches <= BATCH_BYTES:
        chain.batch *= 2
    chain.batch = <int>min(chain.batch, most_rows)
    ensure(0 < chain.batch <= MAX_BATCH)
    for i in range(chain.count - 1):
        builder.links[i].buffer = reserve(scratch, chain.batch * builder.links[i].pitch)
    if chain.count:
        chain.links = <Link*>keep(builder.planner, builder.links, chain.count * sizeof(Link))
    return 0
