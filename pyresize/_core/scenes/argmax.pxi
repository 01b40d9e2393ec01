# The index of the largest score along one axis. Scores that the kernels cannot read are copied, a tile at a time.

cdef enum:
    SCORE_TILE_BYTES = 24576

cdef struct Largest:
    Loader loader
    Guard* guards
    const Kernels* kernels
    const Loop* batch
    Scores format
    int batch_count
    Py_ssize_t kernel_scratch


cdef void run_largest(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                      Py_ssize_t stop) noexcept nogil:
    cdef const Largest* job = <const Largest*>work
    cdef Context context = Context(scratch, scratch + job.kernel_scratch, 0)
    cdef char* scores
    cdef char* staged
    cdef Loop at
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        at = offsets_at(job.batch, job.batch_count, start)
        scores = source + at.source_step
        job.kernels.scenes.find_largest(result + at.result_step, loaded(&job.loader, &scores, &staged, 1, &context)[0],
                                        &job.format)
        start += 1
    set_guards(job.guards, scratch, False)


cdef inline bint has_adjacent_classes(Item item, Loop classes) noexcept nogil:
    """And they suit the kernel for these, whose indexes are float32."""
    return (classes.source_step == item.size and not exceeds_float32(item.dtype)
            and FEWEST_ADJACENT_CLASSES <= classes.count <= 1 << 24)


cdef inline bint is_read_in_place(Item item, Loop classes, Loop pixels) noexcept nogil:
    return item.dtype in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64) and not item.swapped and (
        pixels.source_step == item.size or has_adjacent_classes(item, classes)
    )


cdef int plan_largest_tiles(Planner* planner, Item item, int result_bytes, Loop classes, Loop pixels, Loops batch,
                            Py_ssize_t start, Py_ssize_t tiles) except -1 nogil:
    """`tiles` of `pixels` each, from the pixel `start` on."""
    cdef Largest* job = <Largest*>memset(allocate(planner.memory.kept, sizeof(Largest)), 0, sizeof(Largest))
    cdef Scratch scratch = new_scratch(planner)
    cdef ChainBuilder builder
    cdef int dtype = PYRESIZE_FLOAT64 if exceeds_float32(item.dtype) else PYRESIZE_FLOAT32
    cdef Py_ssize_t size = size_of(dtype)
    add_loop(&batch, Loop(tiles, pixels.count * pixels.result_step, pixels.count * pixels.source_step, 0))
    job.batch, job.batch_count = <Loop*>keep(planner, batch.items, batch.count * sizeof(Loop)), batch.count
    job.kernels, job.format = planner.kernels, Scores(classes.count, classes.source_step, pixels.count,
                                                      pixels.source_step, pixels.result_step, dtype, result_bytes)
    if not is_read_in_place(item, classes, pixels):
        if has_adjacent_classes(item, classes):
            begin_loader(&builder, planner, item, pixels, classes, turns(&batch))
            job.format.class_step, job.format.pixel_step = size, classes.count * size
        else:
            begin_loader(&builder, planner, item, classes, pixels, turns(&batch))
            job.format.class_step, job.format.pixel_step = pixels.count * size, size
        add_conversion(&builder, dtype, False)
        if builder.chain.count == 0:  # a single pixel or class is dense with any step
            add_copy(&builder)
        end_loader(&builder, &job.loader, &scratch, 1)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    return add_job(planner, Job(run_largest, job, turns(&batch), start * pixels.source_step,
                                start * pixels.result_step, NULL), scratch.buffer_bytes,
                   0.06 * turns(&batch) * pixels.count * (classes.count + 2))


cdef int plan_largest(Planner* planner, const Layout* source, const Layout* result, int class_axis) except -1 nogil:
    """The layouts' offsets are left to the caller."""
    cdef Loop classes = Loop(source.shape[class_axis], 0, source.strides[class_axis], 0)
    cdef Loops batch
    cdef int axis, result_bytes = <int>result.item.size
    if is_empty(result):
        return 0
    batch.count = 0
    for axis in range(result.rank):
        add_loop(&batch, Loop(result.shape[axis], result.strides[axis], source.strides[axis + (axis >= class_axis)], 0))
    arrange(&batch, True)
    cdef Loop pixels = pop_loop(&batch)
    cdef Py_ssize_t total = pixels.count, longest = SCORE_TILE_BYTES // 4
    if not is_read_in_place(source.item, classes, pixels):
        longest = max(longest // classes.count // 64 * 64, 64)
    pixels.count = min(longest, total)
    plan_largest_tiles(planner, source.item, result_bytes, classes, pixels, batch, 0, total // pixels.count)
    pixels.count = total % pixels.count
    if pixels.count:
        plan_largest_tiles(planner, source.item, result_bytes, classes, pixels, batch, total - pixels.count, 1)
    return 0
