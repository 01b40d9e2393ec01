# The means of blocks, for reducing_gap. Alpha can be premultiplied before, or undone after.

cdef enum:
    MOST_BYTE_ROWS = 257  # whose sum fits in 16 bits
    MOST_BYTE_SAMPLES = 1 << 22

cdef struct BlockMeans:
    Blocks blocks
    Loader loader
    Chain store
    Guard* guards
    const Kernels* kernels
    const Loop* batch
    int batch_count, dtype
    bint as_bytes
    Py_ssize_t height, row_step, sums, means, kernel_scratch

cdef struct BlocksRequest:
    int vertical, horizontal, alpha_axis  # -1 for none
    bint undoes_alpha
    Py_ssize_t height, width  # of a block; the last along an axis may be shorter

# The samples from `start` to `stop` of an axis, in blocks of `length`.
cdef struct Reduction:
    Py_ssize_t start, stop, length


cdef Reduction reduce_axis(Axis* axis, int mode, double gap) noexcept nogil:
    """Returns all that the filter will read, and changes the axis to that of the means."""
    cdef double step = (axis.box_stop - axis.box_start) / axis.size
    cdef double reach = (radius_of(PYRESIZE_BOX if mode == PYRESIZE_AREA else mode) - 0.5) * step
    cdef Reduction blocks = Reduction(max(<Py_ssize_t>(axis.box_start - reach), 0),
                                      min(<Py_ssize_t>ceil(axis.box_stop + reach), axis.source_size),
                                      max(<Py_ssize_t>(step / gap), 1))
    axis.source_size = divide_up(blocks.stop - blocks.start, blocks.length)
    axis.box_start = (axis.box_start - blocks.start) / blocks.length
    axis.box_stop = (axis.box_stop - blocks.start) / blocks.length
    axis.boxed = axis.box_start != 0 or axis.box_stop != axis.source_size
    return blocks


cdef void add_reduction(BlocksRequest* request, Layout* source, int axis, Reduction blocks) noexcept nogil:
    """The last one added is horizontal."""
    request.vertical, request.height = request.horizontal, request.width
    request.horizontal, request.width = axis, blocks.length
    narrow_axis(source, axis, blocks.start, blocks.stop)


cdef void run_block_means(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                          Py_ssize_t stop) noexcept nogil:
    cdef const BlockMeans* job = <const BlockMeans*>work
    cdef Context context = Context(scratch, scratch + job.kernel_scratch, 0)
    cdef char* rows[MAX_BATCH]
    cdef char* staged[MAX_BATCH]
    cdef char* means = scratch + job.means
    cdef char* target
    cdef Py_ssize_t done
    cdef int i, count
    cdef Loop at
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        at, done = offsets_at(job.batch, job.batch_count, start), 0
        while done < job.height:
            count = <int>min(job.height - done, job.loader.chain.batch)
            for i in range(count):
                rows[i] = source + at.source_step + (done + i) * job.row_step
            job.kernels.scenes.add_rows(scratch + job.sums, loaded(&job.loader, rows, staged, count, &context), count,
                                        job.blocks.elements, done == 0, job.dtype)
            done += count
        job.kernels.scenes.average_blocks(means, scratch + job.sums, &job.blocks, job.dtype, job.as_bytes)
        target = result + at.result_step
        run_chain(&job.store, &means, &target, 1, &context)
        start += 1
    set_guards(job.guards, scratch, False)


cdef Py_ssize_t plan_block_tile(Planner* planner, BlockMeans* job, Item item, Loop pixels, Loop channels,
                                const BlocksRequest* request, Py_ssize_t units) except -1 nogil:
    """`pixels` counts the result's. Returns the scratch bytes."""
    cdef Scratch scratch = new_scratch(planner)
    cdef ChainBuilder builder
    cdef Py_ssize_t width = job.blocks.width
    cdef bint has_alpha = request.alpha_axis >= 0
    cdef int alpha_dtype = PYRESIZE_UINT8 if job.as_bytes else PYRESIZE_FLOAT64
    job.blocks.elements = pixels.count * width * channels.count
    begin_loader(&builder, planner, item, Loop(pixels.count * width, 0, pixels.source_step, 0), channels,
                 units * job.height)
    if has_alpha and not request.undoes_alpha:
        add_conversion(&builder, alpha_dtype, False)
        add_alpha(&builder, False)
    add_conversion(&builder, job.dtype, False)
    end_loader(&builder, &job.loader, &scratch, job.height)
    cdef Py_ssize_t size = size_of(job.dtype)
    job.sums = reserve(&scratch, job.blocks.elements * max(size, 2) + SLACK_BYTES)
    job.means = reserve(&scratch, job.blocks.elements * size + SLACK_BYTES)
    begin_chain(&builder, planner, RowFormat(job.dtype, size, pixels.count, channels.count,
                                             width * channels.count * size, size, False), units)
    if has_alpha and request.undoes_alpha:
        add_alpha(&builder, True)
    store_as(&builder, item, pixels, channels)
    end_chain(&builder, &job.store, &scratch, 1)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    return scratch.buffer_bytes


cdef int plan_equal_blocks(Planner* planner, const Layout* source, const Layout* result,
                           const BlocksRequest* request) except -1 nogil:
    cdef BlockMeans shared
    cdef BlockMeans* job = NULL
    cdef Loop loop, pixels = no_loop(), channels = no_loop()
    cdef Loops batch
    cdef int axis
    if is_empty(result):
        return 0
    batch.count, shared.height, shared.row_step = 0, 1, 0
    for axis in range(result.rank):
        loop = Loop(result.shape[axis], result.strides[axis], source.strides[axis], 0)
        if axis == request.vertical:
            shared.height, shared.row_step = source.shape[axis] // loop.count, loop.source_step
            loop.source_step *= shared.height
        if axis == request.horizontal:
            pixels = loop
        elif axis == request.alpha_axis or (request.alpha_axis < 0 and axis == result.rank - 1 != request.vertical
                                            and magnitude(loop.source_step) < spacing(pixels, True)):
            channels = loop
        else:
            add_loop(&batch, loop)
    arrange(&batch, True)
    cdef Py_ssize_t width = source.shape[request.horizontal] // pixels.count, units = turns(&batch)
    shared.blocks, shared.kernels = Blocks(0, channels.count, width, width * shared.height), planner.kernels
    shared.batch, shared.batch_count = <Loop*>keep(planner, batch.items, batch.count * sizeof(Loop)), batch.count
    shared.as_bytes = source.item.dtype == PYRESIZE_UINT8 and shared.blocks.samples <= MOST_BYTE_SAMPLES
    shared.dtype = PYRESIZE_UINT8 if shared.as_bytes and shared.height <= MOST_BYTE_ROWS else PYRESIZE_FLOAT64

    cdef Py_ssize_t size = pixels.count, start = 0, scratch_bytes = 0
    cdef Py_ssize_t tile = divide_up(size, divide_up(size * width * channels.count * size_of(shared.dtype),
                                                     TILE_ROW_BYTES))
    while start < size:
        pixels.count = min(tile, size - start)
        if start == 0 or pixels.count < tile:  # the tiles between are alike
            job = <BlockMeans*>keep(planner, &shared, sizeof(BlockMeans))
            scratch_bytes = plan_block_tile(planner, job, source.item, pixels, channels, request, units)
        add_job(planner, Job(run_block_means, job, units, source.offset + start * width * pixels.source_step,
                             result.offset + start * pixels.result_step, NULL), scratch_bytes,
                0.03 * units * job.blocks.elements * (job.height + 2) * size_of(job.dtype))
        start += tile
    return 0


cdef void take_blocks(Layout* source, Layout* result, int axis, Py_ssize_t length, bint the_short_one) noexcept nogil:
    cdef Py_ssize_t whole = source.shape[axis] // length
    narrow_axis(result, axis, whole * the_short_one, result.shape[axis] if the_short_one else whole)
    narrow_axis(source, axis, whole * length * the_short_one, source.shape[axis] if the_short_one else whole * length)


cdef int plan_block_means(Planner* planner, const Layout* source, const Layout* result,
                          const BlocksRequest* request) except -1 nogil:
    cdef Layout samples, means
    cdef int corner
    for corner in range(2 if request.vertical < 0 else 4):
        samples, means = source[0], result[0]
        take_blocks(&samples, &means, request.horizontal, request.width, corner & 1)
        if request.vertical >= 0:
            take_blocks(&samples, &means, request.vertical, request.height, corner >> 1)
        plan_equal_blocks(planner, &samples, &means, request)
    return 0
