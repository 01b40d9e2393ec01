# Folding many small planes costs more to walk than to add. So a group of them is transposed into scratch memory, where
# the planes are a pixel's channels and each addition is a whole vector. The order of the additions stays.

cdef enum:
    GROUP_PLANES = 32
    MOST_GROUP_BYTES = 512 << 10

cdef struct Grouped:
    Plan fetch, add, spread
    Loops groups
    Py_ssize_t sums_offset, sums_bytes


cdef void run_grouped(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                      Py_ssize_t stop) noexcept nogil:
    """A unit is a group."""
    cdef const Grouped* job = <const Grouped*>work
    cdef char* sums = scratch + job.sums_offset
    cdef Py_ssize_t group
    cdef Loop at
    for group in range(start, stop):
        if should_stop(scratch):
            return
        at = offsets_at(job.groups.items, job.groups.count, group)
        run_inner_plan(&job.fetch, source + at.source_step, scratch, scratch)
        memset(sums, 0, job.sums_bytes)
        run_inner_plan(&job.add, scratch, scratch, scratch)
        run_inner_plan(&job.spread, scratch, result + at.result_step, scratch)


cdef Py_ssize_t lay_out_group(Layout* group, const Layout* given, int axis, Py_ssize_t offset) noexcept nogil:
    """Dense, with `axis` innermost, and the others in the order that they have in memory. Returns its bytes."""
    cdef Py_ssize_t size = given.item.size * given.shape[axis]
    cdef int i, _round, closest
    group[0] = given[0]
    for i in range(given.rank):
        group.strides[i] = 0
    group.offset, group.strides[axis] = offset, given.item.size
    for _round in range(given.rank - 1):
        closest = -1
        for i in range(given.rank):
            if not group.strides[i] and (
                closest < 0 or magnitude(given.strides[i]) < magnitude(given.strides[closest])
            ):
                closest = i
        group.strides[closest], size = size, size * given.shape[closest]
    return size


cdef int add_groups(Planner* planner, const Layout* image, const Layout* patches, const PatchesRequest* request,
                    int axis, const Loops* groups) except -1 nogil:
    """The layouts are those of the first group."""
    cdef Grouped* job = <Grouped*>memset(allocate(planner.memory.kept, sizeof(Grouped)), 0, sizeof(Grouped))
    cdef Layout terms, sums
    cdef Py_ssize_t[MAX_DIMS] before
    cdef Planner inner = planner[0]
    memset(before, 0, sizeof(before))
    job.groups, inner.repeats = groups[0], turns(groups)
    job.sums_offset = round_up(lay_out_group(&terms, patches, axis, 0), 64)
    job.sums_bytes = lay_out_group(&sums, image, axis, job.sums_offset)
    inner.plan = &job.fetch
    plan_pad(&inner, patches[0], &terms, PYRESIZE_PAD_CONSTANT, before, Fill(NULL, -1), False)
    inner.plan = &job.add
    plan_windows_of(&inner, &sums, &terms, request)
    inner.plan = &job.spread
    plan_pad(&inner, sums, image, PYRESIZE_PAD_CONSTANT, before, Fill(NULL, -1), False)
    return add_job(planner, Job(run_grouped, job, inner.repeats, 0, 0, NULL), job.sums_offset + job.sums_bytes,
                   inner.repeats * (job.fetch.nanoseconds + job.add.nanoseconds + job.spread.nanoseconds))


cdef int plan_small_folds(Planner* planner, Layout image, Layout patches,
                          const PatchesRequest* request) except -1 nogil:
    """Returns 1 if it has planned the fold."""
    cdef int last = image.rank - 1, axis = last - request.spatial_rank - 1, i
    cdef Loops groups, rest
    if axis < 0:
        return 0
    cdef double terms = image.item.size, sums = image.item.size
    rest.count = 0
    for i in range(axis):
        add_loop(&rest, Loop(image.shape[i], image.strides[i], patches.strides[i], 0))
        image.shape[i] = patches.shape[i] = 1
    cdef Loop channels = Loop(image.shape[last], image.strides[last], patches.strides[patches.rank - 1], 0)
    if not has_channels_last(&patches):
        if image.shape[axis] == 1 or continues(Loop(1, image.strides[axis], patches.strides[axis], 0), channels):
            image.shape[axis] = patches.shape[axis] = image.shape[axis] * channels.count
            image.strides[axis], patches.strides[axis] = channels.result_step, channels.source_step
        else:
            add_loop(&rest, channels)
        image.shape[last] = patches.shape[patches.rank - 1] = 1
    for i in range(axis + 1, patches.rank):
        terms *= patches.shape[i]
    for i in range(axis + 1, image.rank):
        sums *= image.shape[i]
    cdef Py_ssize_t count = image.shape[axis]
    cdef Py_ssize_t planes = min(count, GROUP_PLANES, <Py_ssize_t>(MOST_GROUP_BYTES / (terms + sums)) // 16 * 16)
    if planes < 8 or image.shape[last] >= 8:
        return 0
    cdef Py_ssize_t whole = count // planes * planes
    groups = rest
    add_loop(&groups, Loop(count // planes, planes * image.strides[axis], planes * patches.strides[axis], 0))
    arrange(&groups, True)
    image.shape[axis] = patches.shape[axis] = planes
    add_groups(planner, &image, &patches, request, axis, &groups)
    if whole < count:
        narrow_axis(&image, axis, whole, count)
        narrow_axis(&patches, axis, whole, count)
        add_groups(planner, &image, &patches, request, axis, &rest)
    return 1
