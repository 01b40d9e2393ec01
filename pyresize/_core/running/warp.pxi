# Runs a warp. Its units are rows of strips: item by item, strip by strip, and from the top.

cdef struct Strip:
    Py_ssize_t width
    Chain finish  # from the sampled rows to the result; it has no steps if they go there directly

cdef struct Warp:
    void (*run_row)(const void* sampler, const WarpRow* row) noexcept nogil
    const void* sampler
    const char* matrices  # NULL if the coordinates come with each run
    Loop* batch  # side_step is the coordinates', here and in the next four
    int batch_count
    Loop slices, rows, pixels, channels
    Strip strips[2]  # the second is the last of a row
    Py_ssize_t strip_count
    Py_ssize_t rows_per_unit  # those that may add to the same sample of a gradient
    bint gradient
    # Of the sampled rows in scratch memory. Each of the `planes` is finished alone.
    Py_ssize_t buffer, pixel_step, channel_step, planes, kernel_scratch
    Guard* guards

# What the source pointer of a run points to, if the plan has no matrices.
cdef struct Operands:
    char* source
    const char* coordinates


cdef inline void warp_row(const Warp* job, const Strip* strip, WarpRow* row, char* target,
                          Context* context) noexcept nogil:
    cdef char* sampled
    cdef char* finished
    cdef Py_ssize_t plane
    if not strip.finish.count:
        row.result, row.pixel_step, row.channel_step = target, job.pixels.result_step, job.channels.result_step
        job.run_row(job.sampler, row)
        return
    row.result, row.pixel_step, row.channel_step = context.scratch + job.buffer, job.pixel_step, job.channel_step
    job.run_row(job.sampler, row)
    for plane in range(job.planes):
        sampled, finished = row.result + plane * job.channel_step, target + plane * job.channels.result_step
        context.channel = plane
        run_chain(&strip.finish, &sampled, &finished, 1, context)


cdef void run_warp(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                   Py_ssize_t stop) noexcept nogil:
    cdef const Warp* job = <const Warp*>work
    cdef const char* coordinates = job.matrices
    cdef Context context = Context(scratch, scratch + job.kernel_scratch, 0)
    cdef Py_ssize_t plane, index, count, turn
    cdef const Strip* strip
    cdef char* target
    cdef WarpRow row
    cdef Loop at
    if coordinates == NULL:
        source, coordinates = (<Operands*>source).source, (<Operands*>source).coordinates
    if job.gradient:
        source, result = result, source
    start, stop, row.scratch = start * job.rows_per_unit, stop * job.rows_per_unit, scratch
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        plane, row.y = start // job.rows.count, start % job.rows.count
        index, row.z = plane // job.slices.count % job.strip_count, plane % job.slices.count
        at = offsets_at(job.batch, job.batch_count, plane // job.slices.count // job.strip_count)
        strip = &job.strips[index == job.strip_count - 1]
        row.column, row.width, row.continues = index * job.strips[0].width, strip.width, False
        row.source = source + at.source_step
        row.coordinates = (coordinates + at.side_step + row.z * job.slices.side_step + row.y * job.rows.side_step
                           + row.column * job.pixels.side_step)
        target = (result + at.result_step + row.z * job.slices.result_step + row.y * job.rows.result_step
                  + row.column * job.pixels.result_step)
        count = min(stop - start, job.rows.count - row.y)
        for turn in range(count):
            if turn % 32 == 31 and should_stop(scratch):
                break
            warp_row(job, strip, &row, target, &context)
            row.y, row.continues = row.y + 1, True
            row.coordinates += job.rows.side_step
            target += job.rows.result_step
        start += count
    set_guards(job.guards, scratch, False)
