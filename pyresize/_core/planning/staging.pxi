# Patches by way of a band in scratch memory that is padded and in the result's order. Each sample is then arranged
# once, however many patches it is in, and the patches themselves are plain copies.

cdef enum:
    BAND_BYTES = 65536
    MOST_BAND_BYTES = 4 << 20

# How an axis is cut into bands. Each of its `count` places reads `reach` samples, `stride` on from the last one's.
cdef struct Banding:
    int axis
    bint is_spatial  # otherwise it is the last axis of the batch
    Py_ssize_t count, stride, reach, before
    Py_ssize_t places  # in a band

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


cdef Banding choose_banding(Layout image, Layout patches, const PatchesRequest* request) noexcept nogil:
    """A band is several small images, or some rows of patches of a large one."""
    cdef int first_spatial = image.rank - 1 - request.spatial_rank, i
    cdef Py_ssize_t images = image.shape[first_spatial - 1] if first_spatial else 1
    cdef Layout band
    for i in range(first_spatial):
        image.shape[i] = patches.shape[i] = 1
    cdef double image_bytes = lay_out_band(&band, &image, &patches, request)
    if first_spatial and image_bytes <= BAND_BYTES:
        return Banding(first_spatial - 1, False, images, 1, 1, 0, <Py_ssize_t>(BAND_BYTES / image_bytes))
    cdef Py_ssize_t count = patches.shape[first_spatial], stride = request.stride[0]
    cdef Py_ssize_t reach = covered(&patches, request, 0) - (count - 1) * stride
    # Neighbours share rows, which must be few among those of a band.
    cdef Py_ssize_t least = min(2 * reach // stride, <Py_ssize_t>(MOST_BAND_BYTES / image_bytes * count))
    return Banding(first_spatial, True, count, stride, reach, request.before[0],
                   max(<Py_ssize_t>(BAND_BYTES / image_bytes * count), least, 1))


cdef Py_ssize_t count_alike(const Banding* banding, Py_ssize_t size, Py_ssize_t start,
                            Py_ssize_t places) noexcept nogil:
    """How many bands from the place `start` on can share a job, since none of them reaches the padding."""
    cdef Py_ssize_t first = start * banding.stride - banding.before
    if first < 0:
        return 1
    cdef Py_ssize_t inside = (size - first - banding.reach + banding.stride) // (places * banding.stride)
    return max(min(inside, (banding.count - start) // places), 1)


cdef int plan_staged(Planner* planner, Layout image, Layout patches, const PatchesRequest* request) except -1 nogil:
    cdef Banding banding = choose_banding(image, patches, request)
    cdef int axis = banding.axis, i
    cdef Py_ssize_t start = 0, places, alike
    cdef PatchesRequest part = request[0]
    cdef Layout source, result
    cdef Loops batch, bands
    batch.count = 0
    for i in range(axis):
        add_loop(&batch, Loop(image.shape[i], patches.strides[i], image.strides[i], 0))
        image.shape[i] = patches.shape[i] = 1
    while start < banding.count:
        places = min(banding.places, banding.count - start)
        alike = count_alike(&banding, image.shape[axis], start, places)
        source, result, bands = image, patches, batch
        narrow_axis(&result, axis, start, start + places)
        if banding.is_spatial:
            part.before[0] = banding.before - start * banding.stride
        else:
            narrow_axis(&source, axis, start, start + places)
        add_loop(&bands, Loop(alike, places * patches.strides[axis], places * banding.stride * image.strides[axis], 0))
        add_bands(planner, &source, &result, part, &bands)
        start += alike * places
    return 0
