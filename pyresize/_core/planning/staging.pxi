# Patches by way of a band in scratch memory that is padded and in the result's order. Each sample is then arranged
# once, however many patches it is in, and the patches themselves are plain copies.

cdef enum:
    BAND_BYTES = 65536
    MOST_BAND_BYTES = 4 << 20

cdef struct Staged:
    Plan fetch, spread
    Loops bands


cdef void run_staged(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                     Py_ssize_t stop) noexcept nogil:
    """A unit is a band."""
    cdef const Staged* job = <const Staged*>work
    cdef Py_ssize_t band
    cdef Loop at
    for band in range(start, stop):
        if should_stop(scratch):
            return
        at = offsets_at(job.bands.items, job.bands.count, band)
        run_inner_plan(&job.fetch, source + at.source_step, scratch, scratch)
        run_inner_plan(&job.spread, scratch, result + at.result_step, scratch)


cdef inline bint has_channels_last(const Layout* patches) noexcept nogil:
    return patches.strides[patches.rank - 1] == patches.item.size or patches.shape[patches.rank - 1] == 1


cdef double lay_out_band(Layout* band, const Layout* image, const Layout* patches,
                         const PatchesRequest* request) noexcept nogil:
    """Returns its bytes."""
    cdef int i, axis, last = image.rank - 1, first_spatial = last - request.spatial_rank
    cdef double size = image.item.size
    band[0] = image[0]
    band.offset = 0
    for i in range(request.spatial_rank):
        band.shape[first_spatial + i] = covered(patches, request, i)
    for i in range(last, -1, -1):
        axis = i if has_channels_last(patches) or i < first_spatial else last if i == first_spatial else i - 1
        band.strides[axis] = <Py_ssize_t>min(size, 1e18)
        size *= band.shape[axis]
    return size


cdef bint should_stage(const Layout* image, Layout patches, const PatchesRequest* request) noexcept nogil:
    cdef int rank = request.spatial_rank, last = image.rank - 1, i
    cdef Py_ssize_t item = image.item.size, channels = image.shape[last], run = patches.shape[patches.rank - 2] * item
    cdef double uses = 1
    cdef bint padded = False, in_order = image.strides[last - 1] == item
    if has_channels_last(&patches):
        in_order = image.strides[last - 1] == channels * item and (channels == 1 or image.strides[last] == item)
        run *= channels
    for i in range(rank):
        padded |= is_padded(image, &patches, request, i)
        uses *= <double>patches.shape[last + i] / request.stride[i]
        if <double>request.stride[i] * patches.shape[last - rank + i] + request.dilation[i] > 1 << 30:
            return False
    cdef Layout band, one_image = image[0]
    for i in range(last - rank):
        one_image.shape[i] = 1
    patches.shape[last - rank] = 1
    return (uses >= 0.5 and (not in_order or padded and (run < 64 or uses > 2 and run < 256))
            and lay_out_band(&band, &one_image, &patches, request) <= MOST_BAND_BYTES)


cdef int add_bands(Planner* planner, const Layout* image, const Layout* patches, PatchesRequest request,
                   const Loops* bands) except -1 nogil:
    """The layouts are those of the first band."""
    cdef Staged* job = <Staged*>memset(allocate(planner.memory.kept, sizeof(Staged)), 0, sizeof(Staged))
    cdef Layout band
    cdef Py_ssize_t size = <Py_ssize_t>lay_out_band(&band, image, patches, &request), count = turns(bands)
    cdef Py_ssize_t[MAX_DIMS] before
    cdef Planner inner = planner[0]
    cdef int i
    memset(before, 0, sizeof(before))
    for i in range(request.spatial_rank):
        before[image.rank - 1 - request.spatial_rank + i], request.before[i] = request.before[i], 0
    request.fill.axis = image.rank - 1 if request.fill.axis >= 0 else -1
    job.bands, inner.plan, inner.repeats = bands[0], &job.fetch, count
    plan_pad(&inner, image[0], &band, PYRESIZE_PAD_CONSTANT, before, request.fill, False)
    request.fill, inner.plan = Fill(NULL, -1), &job.spread
    plan_windows_of(&inner, &band, patches, &request)
    return add_job(planner, Job(run_staged, job, count, 0, 0, NULL), size,
                   count * (job.fetch.nanoseconds + job.spread.nanoseconds))


cdef int plan_staged(Planner* planner, Layout image, Layout patches, const PatchesRequest* request) except -1 nogil:
    """A band is several small images, or some rows of patches of a large one."""
    cdef int first_spatial = image.rank - 1 - request.spatial_rank, axis, i
    cdef Loops batch, bands
    cdef Layout band, whole_image = image, whole_patches = patches
    for i in range(first_spatial):
        image.shape[i] = patches.shape[i] = 1
    cdef double size = lay_out_band(&band, &image, &patches, request)
    axis = first_spatial - 1 if first_spatial and size <= BAND_BYTES else first_spatial
    batch.count = 0
    for i in range(axis):
        add_loop(&batch, Loop(whole_image.shape[i], patches.strides[i], image.strides[i], 0))
    cdef Py_ssize_t count = whole_patches.shape[axis], stride = request.stride[0] if axis == first_spatial else 1
    cdef Py_ssize_t reach = covered(&patches, request, 0) - (count - 1) * stride if axis == first_spatial else 1
    cdef Py_ssize_t before = request.before[0] if axis == first_spatial else 0
    cdef Py_ssize_t rows = max(<Py_ssize_t>(BAND_BYTES / size * (count if axis == first_spatial else 1)), 1)
    if axis == first_spatial:  # neighbours share rows, which must be few among those of a band
        rows = max(rows, min(2 * reach // stride, <Py_ssize_t>(MOST_BAND_BYTES / size * count)))
    cdef PatchesRequest part = request[0]
    cdef Layout source, result
    cdef Py_ssize_t start = 0, alike, first
    while start < count:
        rows, first = min(rows, count - start), start * stride - before
        alike = (whole_image.shape[axis] - first - reach + stride) // (rows * stride) if first >= 0 else 1
        alike = max(min(alike, (count - start) // rows), 1)
        source, result, bands = image, patches, batch
        narrow_axis(&result, axis, start, start + rows)
        if axis == first_spatial:
            part.before[0] = -first
        else:
            narrow_axis(&source, axis, start, start + rows)
        add_loop(&bands, Loop(alike, rows * patches.strides[axis], rows * stride * image.strides[axis], 0))
        add_bands(planner, &source, &result, part, &bands)
        start += alike * rows
    return 0
