# The index of the largest score along one axis. Scores that do not lie class by class are copied so, a tile at a time.

cdef enum:
    SCORE_TILE_BYTES = 24576

cdef struct Largest:
    Loader loader
    Guard* guards
    const Kernels* kernels
    const Loop* batch
    int batch_count, dtype, result_bytes
    Py_ssize_t classes, class_step, pixels, result_step, kernel_scratch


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
        job.kernels.scenes.find_largest(result + at.result_step, job.result_step, job.result_bytes,
                                        loaded(&job.loader, &scores, &staged, 1, &context)[0], job.class_step,
                                        job.classes, job.pixels, job.dtype)
        start += 1
    set_guards(job.guards, scratch, False)


cdef int plan_largest_tiles(Planner* planner, Largest* job, Item item, Loop classes, Loop pixels, Loops batch,
                            Py_ssize_t start, Py_ssize_t tiles) except -1 nogil:
    """`tiles` of `job.pixels` each, from the pixel `start` on."""
    cdef Scratch scratch = new_scratch(planner)
    cdef ChainBuilder builder
    add_loop(&batch, Loop(tiles, job.pixels * pixels.result_step, job.pixels * pixels.source_step, 0))
    job.batch, job.batch_count = <Loop*>keep(planner, batch.items, batch.count * sizeof(Loop)), batch.count
    job.loader.chain.count = 0
    if job.class_step == 0:
        begin_loader(&builder, planner, item, classes, Loop(job.pixels, 0, pixels.source_step, 0), turns(&batch))
        add_conversion(&builder, job.dtype, False)
        end_loader(&builder, &job.loader, &scratch, 1)
        job.class_step = job.pixels * size_of(job.dtype)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    return add_job(planner, Job(run_largest, job, turns(&batch), start * pixels.source_step,
                                start * pixels.result_step, NULL), scratch.buffer_bytes,
                   0.06 * turns(&batch) * job.pixels * (job.classes + 2))


cdef int plan_largest(Planner* planner, const Layout* source, const Layout* result, int class_axis) except -1 nogil:
    cdef Loop classes = Loop(source.shape[class_axis], 0, source.strides[class_axis], 0)
    cdef Largest job
    cdef Loops batch
    cdef int axis
    if is_empty(result):
        return 0
    batch.count = 0
    for axis in range(result.rank):
        add_loop(&batch, Loop(result.shape[axis], result.strides[axis], source.strides[axis + (axis >= class_axis)], 0))
    arrange(&batch, True)
    cdef Loop pixels = pop_loop(&batch)
    cdef Item item = source.item
    job.dtype = PYRESIZE_FLOAT64 if exceeds_float32(item.dtype) else PYRESIZE_FLOAT32
    cdef bint in_place = item.dtype == job.dtype and not item.swapped and pixels.source_step == item.size
    job.kernels, job.classes, job.class_step = planner.kernels, classes.count, classes.source_step if in_place else 0
    job.result_bytes, job.result_step = <int>result.item.size, pixels.result_step
    job.pixels = SCORE_TILE_BYTES // (size_of(job.dtype) * (1 if job.class_step else classes.count)) // 64 * 64
    job.pixels = min(max(job.pixels, 64), pixels.count)
    cdef Py_ssize_t rest = pixels.count % job.pixels
    plan_largest_tiles(planner, <Largest*>keep(planner, &job, sizeof(Largest)), item, classes, pixels, batch, 0,
                       pixels.count // job.pixels)
    if rest:
        job.pixels = rest
        plan_largest_tiles(planner, <Largest*>keep(planner, &job, sizeof(Largest)), item, classes, pixels, batch,
                           pixels.count - rest, 1)
    return 0
