# From a request to the job of a warp, or of its gradient.

cdef enum:
    SAMPLED_BYTES = 1 << 18  # for a strip's row of all channels


cdef int read_matrix(Matrix* matrix, const double* given, int rows, const WarpRequest* request) except -1 nogil:
    """`given` is the library's, with `rows` rows of rank + 1."""
    cdef int rank = request.rank, row, column, flip = rank - 1 if request.library.array_order else 0
    cdef const double* last = given + rank * (rank + 1)
    memset(matrix, 0, sizeof(Matrix))
    matrix.perspective = rows > rank and request.library.has_perspective
    for column in range(rows * (rank + 1)):
        if not isfinite(given[column]):
            invalid("warp: matrix has a NaN or an infinity in row {}, but must be finite", column // (rank + 1))
    if rows > rank and not matrix.perspective:
        for column in range(rank + 1):
            if last[column] != (column == rank):
                invalid("warp: this library has no perspective, so the last row of matrix must be zeros and then 1")
    for row in range(rank + matrix.perspective):
        for column in range(rank):
            matrix.rows[magnitude(flip - row)][magnitude(flip - column)] = given[row * (rank + 1) + column]
        matrix.rows[magnitude(flip - row)][3] = given[row * (rank + 1) + rank]
    return request.library.adapt(matrix, request)


cdef int check_warp(const WarpRequest* request, const Layout* image, const Layout* warped) except -1 nogil:
    cdef const WarpAxis* extent
    cdef int axis, i
    if image.rank != warped.rank:
        invalid("warp: the source has rank {} and the result rank {}", image.rank, warped.rank)
    for axis in range(image.rank):
        for i in range(request.rank):
            if request.axes[i] == axis:
                break
        else:
            if image.shape[axis] != warped.shape[axis]:
                invalid("warp: axis {} is not warped, but has size {} in the source and {} in the result", axis,
                        image.shape[axis], warped.shape[axis])
    for i in range(request.rank):
        extent = &request.extents[i]
        axis = request.axes[i]
        if not 0 < extent.size <= MAX_WARP_AXIS or extent.result_size > MAX_WARP_AXIS and not request.map.dtype:
            invalid("warp: an axis goes from size {} to {}; both must be from 1 to {}", extent.size,
                    extent.result_size, MAX_WARP_AXIS)
        if not (0 <= extent.origin < extent.origin + image.shape[axis] <= extent.size
                and 0 <= extent.start <= extent.result_size - warped.shape[axis]):
            invalid("warp: the arrays are no part of the whole along axis {}", axis)
    if request.alpha and not (image.item.dtype == request.warped_dtype == PYRESIZE_UINT8 and request.channel_axis >= 0
                              and 2 <= image.shape[request.channel_axis] <= 4):
        invalid("warp: alpha needs uint8, with 2 to 4 channels")
    if request.library.has_spline and request.mode == PYRESIZE_CUBIC and is_integer(image.item.dtype):
        unsupported("warp: this library's cubic mode reads a spline's coefficients, which must be floating-point")
    return 0


cdef void choose_warping(Warping* warping, const WarpRequest* request) noexcept nogil:
    cdef WarpRules* rules = &warping.rules
    cdef WarpAxis* axis
    cdef int i, mode = request.mode, edge = request.edge
    memset(warping, 0, sizeof(Warping))
    warping.rank, warping.map = request.rank, request.map
    rules.blend = ONE_TAP if mode == PYRESIZE_NEAREST else FOUR_WEIGHTS if mode == PYRESIZE_CUBIC else PRODUCTS
    rules.cubic, rules.cubic_a, rules.fold, rules.rounding = KEYS, -0.75, UNFOLDED, TO_EVEN
    rules.border = (
        PYRESIZE_PAD_EDGE if edge == PYRESIZE_WARP_NEAREST else PYRESIZE_PAD_REFLECT if edge == PYRESIZE_WARP_MIRROR
        else PYRESIZE_PAD_SYMMETRIC if edge == PYRESIZE_WARP_REFLECT else PYRESIZE_PAD_CONSTANT
        if edge in (PYRESIZE_WARP_CONSTANT, PYRESIZE_WARP_GRID_CONSTANT) else PYRESIZE_PAD_WRAP)
    for i in range(request.rank):
        axis = &warping.axes[i]
        axis[0] = request.extents[i]
        axis.least, axis.most = -INFINITY, INFINITY
    request.library.choose(warping, request)
    rules.shift += request.margin
    if rules.border == PYRESIZE_PAD_CONSTANT:
        for i in range(request.rank):  # beyond these no tap is inside
            axis = &warping.axes[i]
            axis.least = -max(taps_of(rules.blend) // 2, 1) - rules.shift
            axis.most = axis.size + (taps_of(rules.blend) == 4) - rules.shift


cdef int describe_source(Warping* warping, Planner* planner, const Layout* image,
                         const WarpRequest* request) except -1 nogil:
    cdef Py_ssize_t size = image.item.size, channel
    cdef int i
    for i in range(request.rank):
        warping.axes[i].count = image.shape[request.axes[i]]
        warping.axes[i].step = image.strides[request.axes[i]] if warping.axes[i].count > 1 else 0
    warping.dtype, warping.swapped, warping.item_bytes = image.item.dtype, image.item.swapped, size
    warping.channels, warping.channel_step = 1, size
    if request.channel_axis >= 0 and image.shape[request.channel_axis] > 1:
        warping.channels, warping.channel_step = image.shape[request.channel_axis], image.strides[request.channel_axis]
    cdef char* fill = <char*>memset(allocate(planner.memory.temporary, warping.channels * size), 0,
                                    warping.channels * size)
    if request.fill.items:
        for channel in range(warping.channels):
            memcpy(fill + channel * size, request.fill.items + (channel * size if request.fill.axis >= 0 else 0), size)
    warping.fill = fill
    return 0


cdef inline Loop result_loop(const Layout* warped, const WarpRequest* request, int axis) noexcept nogil:
    return Loop(warped.shape[axis], warped.strides[axis], 0, request.coordinate_steps[axis]) if axis >= 0 else no_loop()


cdef inline void join_short_rows(Loop* rows, Loop* pixels) noexcept nogil:
    """A map's points have no use for rows, whose ends cost more than their middles."""
    if pixels.count < STRIP_PIXELS // 4 and continues(rows[0], pixels[0]):
        pixels.count, rows[0] = pixels.count * rows.count, no_loop()


cdef int plan_warp_loops(Warp* job, Planner* planner, const Layout* image, const Layout* warped,
                         const WarpRequest* request) except -1 nogil:
    cdef Loops batch
    cdef int axis, depth = request.axes[2] if request.rank == 3 else -1
    job.pixels, job.rows = result_loop(warped, request, request.axes[0]), result_loop(warped, request, request.axes[1])
    job.slices, job.channels = result_loop(warped, request, depth), result_loop(warped, request, request.channel_axis)
    if request.map.dtype and not request.gradient:
        join_short_rows(&job.rows, &job.pixels)
    batch.count = 0
    for axis in range(warped.rank):
        if axis not in (request.axes[0], request.axes[1], depth, request.channel_axis):
            add_loop(&batch, Loop(warped.shape[axis], warped.strides[axis], image.strides[axis],
                                  request.coordinate_steps[axis]))
    job.batch, job.batch_count = <Loop*>keep(planner, batch.items, batch.count * sizeof(Loop)), batch.count
    cdef Py_ssize_t widest = STRIP_PIXELS
    if not request.gradient:
        widest = max(min(widest, SAMPLED_BYTES // 8 // job.channels.count // 16 * 16), 32)
    job.strips[0].width = round_up(divide_up(job.pixels.count, divide_up(job.pixels.count, widest)), 16)
    job.strip_count = divide_up(job.pixels.count, job.strips[0].width)
    job.strips[1].width = job.pixels.count - (job.strip_count - 1) * job.strips[0].width
    return 0


cdef bint writes_directly(const Warp* job, const Strip* strip, const Sampled* sampled, Item sampled_item, Item result,
                          int vector_bytes) noexcept nogil:
    if not same_item(sampled_item, result) or sampled.interleaved and job.channels.result_step != result.size:
        return False
    return sampled.any_steps or (4 * strip.width >= vector_bytes and job.pixels.result_step == job.pixel_step)


cdef int plan_finish(Planner* planner, Warp* job, Strip* strip, Scratch* scratch, Item sampled, Item result,
                     const Warping* warping, const Scaling* scaling) except -1 nogil:
    cdef RowFormat format = RowFormat(sampled.dtype, sampled.size, strip.width, warping.channels // job.planes,
                                      job.pixel_step, job.channel_step, False)
    cdef bint ties_away = warping.rules.rounding == AWAY_FROM_ZERO
    cdef int warped = warping.warped_dtype
    cdef ChainBuilder builder
    format.in_scratch = is_dense(&format)
    begin_chain(&builder, planner, format, job.rows.count * job.slices.count * job.planes)
    cdef bint keeps_order = same_item(sampled, result) and not scaling
    if sampled.swapped and not keeps_order:
        add_swap(&builder)
    if warping.alpha:
        add_alpha(&builder, True)
    if sampled.dtype != warped:
        add_conversion(&builder, PYRESIZE_FLOAT64 if exceeds_float32(sampled.dtype) or exceeds_float32(warped)
                       else PYRESIZE_FLOAT32, False)
        add_conversion(&builder, warped, ties_away)
    if 1 < format.channels <= 4 and magnitude(job.channels.result_step) > magnitude(job.pixels.result_step):
        split_planes(&builder, job.channels.result_step)
    if scaling:
        add_normalize(&builder, scaling, result.dtype, True)
    if result.swapped and not keeps_order:
        add_swap(&builder)
    write_to(&builder, RowFormat(result.dtype, result.size, strip.width, 0, job.pixels.result_step,
                                 job.channels.result_step, False), False)
    return end_chain(&builder, &strip.finish, scratch, 1)


cdef int plan_sampling(Planner* planner, Warp* job, Scratch* scratch, Warping* warping, Item result,
                       const WarpRequest* request) except -1 nogil:
    cdef bint copies = warping.rules.blend == ONE_TAP
    cdef bint is_planar = job.pixels.count > 1 and magnitude(job.channels.result_step) > magnitude(
        job.pixels.result_step)
    cdef Sampled sampled
    cdef int i
    warping.warped_dtype, warping.alpha = request.warped_dtype, request.alpha and not copies
    if PYRESIZE_OPAQUE in (warping.dtype, result.dtype):
        if not copies or request.scaling or not same_item(Item(warping.dtype, warping.item_bytes, warping.swapped),
                                                          result):
            unsupported("warp: this dtype can only be copied, with mode='nearest'")
        # The steps that move rows go by their dtype.
        warping.dtype = warping.warped_dtype = result.dtype = (
            PYRESIZE_UINT8 if result.size == 1 else PYRESIZE_UINT16 if result.size == 2 else PYRESIZE_UINT32)
        warping.interleaved = job.channels.result_step == result.size
    else:
        warping.interleaved = not is_planar or warping.alpha or copies and warping.channels <= 4
    warping.rules.double_sums |= exceeds_float32(warping.dtype)
    job.sampler = planner.kernels.warps.plan(planner.memory.kept, warping, &sampled)
    job.run_row = planner.kernels.warps.sample
    reserve(scratch, sampled.scratch_bytes)

    cdef Item item = Item(sampled.dtype, sampled.item_bytes, copies and warping.swapped)
    job.pixel_step = item.size * (warping.channels if sampled.interleaved else 1)
    job.channel_step = item.size if sampled.interleaved else round_up(job.strips[0].width * item.size, 64) | 64
    job.planes = warping.channels if is_planar and not sampled.interleaved else 1
    for i in range(job.strip_count == 1, 2):
        if request.scaling or warping.alpha or not writes_directly(job, &job.strips[i], &sampled, item, result,
                                                                   planner.kernels.vector_bytes):
            plan_finish(planner, job, &job.strips[i], scratch, item, result, warping, request.scaling)
    if job.strips[0].finish.count or job.strips[1].finish.count:
        job.buffer = reserve(scratch, SLACK_BYTES + (job.strips[0].width * job.pixel_step if sampled.interleaved
                                                     else warping.channels * job.channel_step))
    return 0


cdef int plan_scattering(Planner* planner, Warp* job, Scratch* scratch, Warping* warping, const Layout* image,
                         const Layout* warped) except -1 nogil:
    cdef Sampled sampled
    cdef int i
    check_copy(image, warped, 0, True)
    warping.rules.double_sums, warping.warped_dtype = True, warping.dtype
    job.sampler = planner.kernels.warps.plan(planner.memory.kept, warping, &sampled)
    job.run_row, job.gradient = planner.kernels.warps.scatter, True
    job.rows_per_unit = job.strip_count * job.slices.count * job.rows.count
    if job.batch_count and job.batch[0].source_step == 0:  # a stack adds to one image
        for i in range(job.batch_count):
            job.rows_per_unit *= job.batch[i].count
    reserve(scratch, sampled.scratch_bytes)
    return 0


cdef void repeat_for_stack(Layout* image, Py_ssize_t count) noexcept nogil:
    cdef int axis
    for axis in range(image.rank, 0, -1):
        image.shape[axis], image.strides[axis] = image.shape[axis - 1], image.strides[axis - 1]
    image.rank, image.shape[0], image.strides[0] = image.rank + 1, count, 0


cdef int plan_warp(Planner* planner, Layout image, const Layout* warped, const WarpRequest* request,
                   const Matrix* matrices, Py_ssize_t matrix_count) except -1 nogil:
    """Without `matrices`, the plan runs on Operands. A gradient's goes from `warped` to `image`, which must be zero."""
    cdef Scratch scratch = new_scratch(planner)
    cdef Warping warping
    cdef Warp job
    cdef int i
    if warped.rank == image.rank + 1:
        repeat_for_stack(&image, warped.shape[0])
    check_warp(request, &image, warped)
    if is_empty(warped):
        return 0
    memset(&job, 0, sizeof(Warp))
    job.rows_per_unit = 1
    if matrices != NULL:
        job.matrices = <const char*>keep(planner, matrices, matrix_count * sizeof(Matrix))
    choose_warping(&warping, request)
    describe_source(&warping, planner, &image, request)
    plan_warp_loops(&job, planner, &image, warped, request)
    warping.map.pixel_step = job.pixels.side_step
    if request.gradient:
        plan_scattering(planner, &job, &scratch, &warping, &image, warped)
    else:
        plan_sampling(planner, &job, &scratch, &warping, warped.item, request)
    job.kernel_scratch = reserve(&scratch, scratch.kernel_bytes)
    job.guards = scratch.guards
    cdef Py_ssize_t rows = job.slices.count * job.rows.count
    for i in range(job.batch_count):
        rows *= job.batch[i].count
    cdef const Costs* costs = planner.kernels.costs
    cdef double tap_bytes = pow(taps_of(warping.rules.blend), request.rank) * warping.channels * warping.item_bytes
    return add_job(planner, Job(run_warp, keep(planner, &job, sizeof(Warp)),
                                rows * job.strip_count // job.rows_per_unit, 0, 0, NULL),
                   scratch.buffer_bytes, (costs.warped_pixel + costs.warped_byte * tap_bytes) * rows * job.pixels.count)
