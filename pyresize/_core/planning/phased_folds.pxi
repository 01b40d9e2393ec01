# Folding patches whose positions are neighbours in memory, as in torch's order. One place in the kernel adds a whole
# row of positions to every `stride`th sample. So the sums are kept by phase, the sample's index modulo the stride,
# where that is a dense run; and then they are interleaved. The order of the additions stays.

cdef enum:
    PHASED_BAND_BYTES = 96 << 10
    LONG_STRIDES_BAND_BYTES = 512 << 10  # where each place in the kernel adds to few of the sums
    MOST_PHASED_BAND_BYTES = 4 << 20
    MOST_PHASES = 256

cdef struct FoldedAxis:
    Py_ssize_t size, stride, dilation, before
    Py_ssize_t sums_step
    Loop position, kernel  # their result_step is in the patches, and the kernel's side_step in the weights

cdef struct Phased:
    Plan spread
    FoldedAxis axes[3]  # the last is phased, and its size counts the sums of one phase
    Loops planes
    const Kernels* kernels
    const char* weights
    int dtype, banded  # the axis that is cut into bands
    Py_ssize_t item_bytes, phase_step, sums_bytes, bands, first_sample, band_step


cdef inline Py_ssize_t floor_quotient(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return a // b if a >= 0 else -divide_up(-a, b)


cdef inline bint place_in_block(Block* block, int level, const FoldedAxis* axis, Py_ssize_t place, Py_ssize_t shift,
                                Py_ssize_t stride) noexcept nogil:
    """Adds the loop over those positions j for which j * stride + shift is a sum. Returns whether there are any."""
    cdef Py_ssize_t low = turns_below(-shift, stride, axis.position.count)
    cdef Py_ssize_t high = turns_below(axis.size - shift, stride, axis.position.count)
    block.loops[level] = Loop(high - low, axis.position.result_step, stride * axis.sums_step, 0)
    block.source_offset += (low * stride + shift) * axis.sums_step
    block.result_offset += low * axis.position.result_step + place * axis.kernel.result_step
    block.side_offset += place * axis.kernel.side_step
    return high > low


cdef void add_phases(const Phased* job, const Block* rows, Py_ssize_t first, char* sums,
                     const char* patches) noexcept nogil:
    cdef const FoldedAxis* axis = &job.axes[2]
    cdef Py_ssize_t place, turn = floor_quotient(-axis.before, axis.stride), phase = -axis.before - turn * axis.stride
    cdef Block block
    for place in range(axis.kernel.count):
        block = rows[0]
        block.source_offset += phase * job.phase_step
        if place_in_block(&block, 2, axis, place, turn - first, 1):
            join_runs(&block)
            job.kernels.add_back(&block, sums, patches, job.weights, job.dtype)
        phase += axis.dilation
        if phase >= axis.stride:
            turn, phase = turn + phase // axis.stride, phase % axis.stride


cdef void add_places(const Phased* job, const Block* outer, int level, const Py_ssize_t* firsts, char* sums,
                     const char* patches, const char* scratch) noexcept nogil:
    """The places of the outer axes fall, as their positions then rise."""
    cdef const FoldedAxis* axis = &job.axes[level]
    cdef Py_ssize_t place
    cdef Block block
    for place in range(axis.kernel.count - 1, -1, -1):
        block = outer[0]
        if should_stop(scratch):
            return
        if not place_in_block(&block, level, axis, place, place * axis.dilation - axis.before - firsts[level],
                              axis.stride):
            continue
        if level == 0:
            add_places(job, &block, 1, firsts, sums, patches, scratch)
        else:
            add_phases(job, &block, firsts[2], sums, patches)


cdef void run_phased(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                     Py_ssize_t stop) noexcept nogil:
    """A unit is a band of one plane."""
    cdef const Phased* job = <const Phased*>work
    cdef Block whole = empty_block(job.item_bytes)
    cdef Py_ssize_t[3] firsts = [0, 0, 0]
    cdef Py_ssize_t unit, band
    cdef Loop at
    for unit in range(start, stop):
        if should_stop(scratch):
            return
        at, band = offsets_at(job.planes.items, job.planes.count, unit // job.bands), unit % job.bands
        firsts[job.banded] = job.first_sample + band * job.axes[job.banded].size
        memset(scratch, 0, job.sums_bytes)
        add_places(job, &whole, 0, firsts, scratch, source + at.source_step, scratch)
        run_inner_plan(&job.spread, scratch, result + at.result_step + band * job.band_step, scratch)


cdef int plan_interleaving(Planner* planner, const Phased* job, const Layout* plane) except -1 nogil:
    """From the sums to a band with three axes: first whole turns of all phases, then the phases that have one more."""
    cdef Py_ssize_t stride = job.axes[2].stride, whole = plane.shape[2] // stride, step = plane.strides[2]
    cdef Mapping mapping
    cdef int i, is_rest
    for is_rest in range(2):
        if (plane.shape[2] % stride if is_rest else whole) == 0:
            continue
        begin_mapping(&mapping, plane, plane)
        mapping.source_offset, mapping.result_offset = is_rest * whole * job.item_bytes, is_rest * whole * stride * step
        for i in range(2):
            add_loop(&mapping.plain, Loop(plane.shape[i], plane.strides[i], job.axes[i].sums_step, 0))
        add_loop(&mapping.plain, Loop(1 if is_rest else whole, stride * step, job.item_bytes, 0))
        add_loop(&mapping.plain, Loop(plane.shape[2] % stride if is_rest else stride, step, job.phase_step, 0))
        plan_mapping(planner, &mapping)
    return 0


cdef int add_phased_bands(Planner* planner, const Phased* shared, Layout plane, Py_ssize_t first, Py_ssize_t length,
                          Py_ssize_t bands) except -1 nogil:
    """`bands` of `length` samples each, from the sample `first` on."""
    cdef Phased* job = <Phased*>keep(planner, shared, sizeof(Phased))
    cdef FoldedAxis* last = &job.axes[2]
    cdef Planner inner = planner[0]
    cdef double terms = job.item_bytes
    cdef int i
    plane.shape[job.banded], job.bands, job.band_step = length, bands, length * plane.strides[job.banded]
    job.first_sample = first // last.stride if job.banded == 2 else first
    for i in range(3):
        job.axes[i].size = plane.shape[i]
        terms *= <double>plane.shape[i] * job.axes[i].kernel.count / job.axes[i].stride
    last.size, last.sums_step = divide_up(last.size, last.stride), job.item_bytes
    job.axes[1].sums_step = last.size * job.item_bytes
    job.axes[0].sums_step = job.axes[1].size * job.axes[1].sums_step
    job.phase_step = round_up(job.axes[0].size * job.axes[0].sums_step, 64) | 64
    job.sums_bytes = last.stride * job.phase_step
    inner.plan, inner.repeats = &job.spread, bands * turns(&job.planes)
    plan_interleaving(&inner, job, &plane)
    return add_job(planner, Job(run_phased, job, inner.repeats, 0, first * plane.strides[job.banded], NULL),
                   job.sums_bytes,
                   inner.repeats * (job.spread.nanoseconds + 2 * terms * planner.kernels.costs.copied_byte))


cdef int plan_phased_folds(Planner* planner, const Layout* image, const Layout* patches,
                           const PatchesRequest* request) except -1 nogil:
    """Returns 1 if it has planned the fold."""
    cdef int rank = request.spatial_rank, batch_rank = image.rank - rank - 1, axis, i
    cdef Py_ssize_t item = image.item.size, window_step = item if request.window else 0
    cdef int last_position = batch_rank + rank - 1
    cdef Layout plane
    cdef Phased job
    if patches.strides[last_position] != item or patches.shape[last_position] < 2:
        return 0
    for i in range(rank):
        if request.stride[i] > MOST_PHASES:
            return 0
    memset(&job, 0, sizeof(Phased))
    plane.item, plane.offset = image.item, 0
    for i in range(2, -1, -1):
        axis = last_position + i - 2
        job.axes[i], plane.shape[i], plane.strides[i] = FoldedAxis(1, 1, 1, 0, 0, no_loop(), no_loop()), 1, 0
        if axis >= batch_rank:
            plane.shape[i], plane.strides[i], job.banded = image.shape[axis], image.strides[axis], i
            job.axes[i] = FoldedAxis(0, request.stride[axis - batch_rank], request.dilation[axis - batch_rank],
                                     request.before[axis - batch_rank], 0,
                                     Loop(patches.shape[axis], patches.strides[axis], 0, 0),
                                     Loop(patches.shape[axis + rank], patches.strides[axis + rank], 0, window_step))
            window_step *= patches.shape[axis + rank]
    for axis in range(batch_rank):
        add_loop(&job.planes, Loop(image.shape[axis], image.strides[axis], patches.strides[axis], 0))
    add_loop(&job.planes, Loop(image.shape[image.rank - 1], image.strides[image.rank - 1],
                               patches.strides[patches.rank - 1], 0))
    job.kernels, job.dtype, job.item_bytes = planner.kernels, image.item.dtype, item
    if request.window:
        job.weights = <char*>keep(planner, request.window, window_step)

    cdef Py_ssize_t size = plane.shape[job.banded], stride = job.axes[job.banded].stride
    cdef Py_ssize_t sample_bytes = item * plane.shape[0] * plane.shape[1] * plane.shape[2] // size
    cdef Py_ssize_t reach = job.axes[job.banded].kernel.count  # every band goes through all of its places
    cdef double wanted = 128.0 * item * job.axes[0].stride * job.axes[1].stride * job.axes[2].stride
    cdef Py_ssize_t band_bytes = <Py_ssize_t>min(max(wanted, PHASED_BAND_BYTES), LONG_STRIDES_BAND_BYTES)
    cdef Py_ssize_t length = min(round_up(max(band_bytes // sample_bytes, reach), stride), size)
    if length * sample_bytes > MOST_PHASED_BAND_BYTES or job.axes[2].stride > plane.shape[2]:
        return 0
    add_phased_bands(planner, &job, plane, 0, length, size // length)
    if size % length:
        add_phased_bands(planner, &job, plane, size - size % length, size % length, 1)
    return 1
