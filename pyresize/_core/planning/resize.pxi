# From a request to jobs: resize, its gradient, and normalize, which is a resize of no axis.

cdef enum:
    PIECE_OUTPUTS = 4096

cdef struct TableSize:
    double nbytes
    int axis


cdef inline void copy_request(ResizeRequest* copy, const ResizeRequest* request) noexcept nogil:
    memcpy(copy, request, <const char*>&request.axes[request.axis_count] - <const char*>request)


cdef int check_resize(const ResizeRequest* request, const Layout* source, const Layout* result) except -1 nogil:
    cdef const Axis* axis
    cdef int i, j
    if source.rank != result.rank:
        invalid("the source has rank {} and the result rank {}", source.rank, result.rank)
    for i in range(source.rank):
        for j in range(request.axis_count):
            if request.axes[j].index == i:
                break
        else:
            if source.shape[i] != result.shape[i]:
                invalid("axis {} is not resized, but has size {} in the source and {} in the result", i,
                        source.shape[i], result.shape[i])
    for i in range(request.axis_count):
        axis = &request.axes[i]
        if not 0 < axis.source_size <= MAX_AXIS or not 0 < axis.size <= MAX_AXIS:
            invalid("resize: axis {} goes from size {} to {}; both must be from 1 to 2**40", axis.index,
                    axis.source_size, axis.size)
        if axis.start < 0 or axis.start + axis.count > axis.size:
            invalid("resize: outputs {} to {} are outside axis {}", axis.start, axis.start + axis.count, axis.index)
        if axis.boxed and not (
            fabs(axis.box_start) <= MAX_AXIS and fabs(axis.box_stop) <= MAX_AXIS
            if request.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE
            else 0 <= axis.box_start < axis.box_stop <= axis.source_size
        ):
            invalid("resize: box must have 0 <= start < stop <= {} on axis {}", axis.source_size, axis.index)
        if axis.scale and not max(axis.size - 1.5, 0.49) <= axis.scale * axis.source_size * 1.000001 <= 1e30:
            invalid("resize: the scale of axis {} does not take size {} to {}", axis.index, axis.source_size, axis.size)
    return 0


cdef void skip_extrapolated(const Convention* convention, Axis* axis) noexcept nogil:
    while axis.count and is_extrapolated(convention, axis, axis.start):
        axis.start, axis.count = axis.start + 1, axis.count - 1
    while axis.count and is_extrapolated(convention, axis, axis.start + axis.count - 1):
        axis.count -= 1


cdef int fill_extrapolated(Planner* planner, Layout* outputs, const Convention* convention, Axis* axis,
                           const ResizeRequest* request) except -1 nogil:
    """Narrows the axis and `outputs` to those that fall inside the source."""
    cdef Py_ssize_t start = axis.start, count = axis.count
    skip_extrapolated(convention, axis)
    if axis.count == count:
        return 0
    cdef Layout before = outputs[0], after = outputs[0]
    start = axis.start - start
    narrow_axis(&before, axis.index, 0, start)
    narrow_axis(&after, axis.index, start + axis.count, count)
    narrow_axis(outputs, axis.index, start, start + axis.count)
    if not request.gradient:
        plan_fill(planner, &before, request.fill)
        plan_fill(planner, &after, request.fill)
    return 0


cdef int plan_cut_blocks(Planner* planner, const Layout* source, const Layout* result,
                         const ResizeRequest* request) except -1 nogil:
    """A block that the edge cuts has a divisor of its own, so it gets its own jobs. Returns 1 if there is one."""
    cdef ResizeRequest part = request[0]
    cdef Layout outputs
    cdef const Axis* axis
    cdef int i, last
    for i in range(request.axis_count):
        axis = &request.axes[i]
        if axis.count > 1 and ends_in_cut_block(axis):
            for last in range(2):
                outputs = result[0]
                narrow_axis(&outputs, axis.index, last * (axis.count - 1), axis.count - 1 + last)
                part.axes[i].start = axis.start + last * (axis.count - 1)
                plan_resize(planner, source[0], outputs, &part)
            return 1
    return 0


cdef void scale_block_sums(Resampling* problem, const ResizeRequest* request) noexcept nogil:
    cdef const Axis* axis
    cdef double samples = 1
    cdef bint cut = False
    cdef int i
    for i in range(request.axis_count):
        axis = &request.axes[i]
        cut |= ends_in_cut_block(axis)
        samples *= max(min(block_length(axis), axis.source_size - axis.start * block_length(axis)), 1)
    if cut:
        problem.divisor = samples
    else:
        problem.factor = <float>1 / <float>samples


cdef inline bint coordinates_fall(const Convention* convention, const Axis* axis) noexcept nogil:
    return axis.boxed and axis.box_stop - axis.box_start < 1 and convention.options.coordinates in (
        PYRESIZE_TF_CROP_AND_RESIZE, PYRESIZE_ALIGN_CORNERS
    )


cdef int add_pass(Planner* planner, Resampling* problem, Layout* source, Layout* result, const Convention* convention,
                  const Axis* axis, bint vertical, bint gradient) except -1 nogil:
    cdef Pass* added = &problem.passes[problem.pass_count]
    cdef Taps* taps = &added.taps
    cdef Footprints footprints
    cdef Py_ssize_t low, high
    place_for_table(planner.memory.temporary, &footprints, convention, axis[0], vertical)
    if (needs_no_table(&footprints) and problem.long_index < 0 and not gradient
            and not coordinates_fall(convention, axis)
            and suits_long_pass(source, result, axis.index, footprints.width)):
        problem.long_index, problem.footprints = problem.pass_count, footprints
        low, high = long_range(&footprints, 0, footprints.size)
        taps[0] = Taps(footprints.size, high - low, footprints.width, NULL, NULL, NULL, NULL, 0)
    else:
        if problem.copies and not coordinates_fall(convention, axis):
            taps[0] = windows_of(&footprints)
        else:
            build_taps(planner.memory.temporary, taps, &footprints, axis)
        if coordinates_fall(convention, axis):  # the rings need them to rise
            reverse_outputs(taps)
            flip_axis(source if gradient else result, axis.index)
        if gradient:
            transpose(planner.memory.temporary, taps)
        low = crop_source(taps)
        high = low + taps.source_size
    if low < axis.origin or high - axis.origin > source.shape[axis.index]:
        invalid("resize: these outputs read samples {} to {} of axis {}, which were not all given", low, high,
                axis.index)
    narrow_axis(source, axis.index, low - axis.origin, high - axis.origin)
    added.source_step, added.result_step = source.strides[axis.index], result.strides[axis.index]
    problem.pass_count += 1
    return 0


cdef int add_unit_pass(Planner* planner, Resampling* problem, bint vertical) except -1 nogil:
    """The arithmetics with wider integers between the passes need both, even for one axis."""
    cdef Pass* one = &problem.passes[0 if vertical else 1]
    problem.passes[1], problem.pass_count = problem.passes[0], 2
    cdef int bits = one.taps.fraction_bits
    new_taps(planner.memory.temporary, &one.taps, 1, 1, 1)
    one.taps.first[0], one.taps.count[0], one.taps.weights[0] = 0, 1, 1
    one.source_step = one.result_step = 0 if vertical else PY_SSIZE_T_MAX // 4
    return quantise(planner.memory.temporary, &one.taps, bits)


cdef int plan_gather(Planner* planner, const Resampling* problem, const Layout* source,
                     const Layout* result) except -1 nogil:
    cdef Mapping mapping
    cdef const Pass* one
    cdef int i
    begin_mapping(&mapping, source, result)
    mapping.plain = problem.plain
    for i in range(problem.pass_count):
        one = &problem.passes[i]
        if one.taps.size > 1:
            add_mapped(&mapping, Mapped(one.taps.source_size, one.source_step, 0, TABLE, one.taps.first,
                                        Loop(one.taps.size, one.result_step, 1, 0), Loop(1, 0, 1, 0)))
    return plan_mapping(planner, &mapping)


cdef inline bint needs_both_passes(const Convention* convention) noexcept nogil:
    return convention.arithmetic in (FIXED_WIDE, FIXED_HALVES)


cdef bint has_pass(const Convention* convention, const ResizeRequest* request, int i) noexcept nogil:
    return changes_any_axis(convention, request) and (
        needs_both_passes(convention) or not is_unchanged(convention, &request.axes[i])
    )


cdef inline bint is_vertical(const ResizeRequest* request, int i) noexcept nogil:
    return i < request.axis_count - 1 or request.axis_count == 1 and request.channels > 4


cdef Axis seen_from_result(Axis axis, bint gradient) noexcept nogil:
    if gradient:
        axis.source_size, axis.size = axis.size, axis.source_size
    return axis


cdef void choose_sums(Resampling* problem, const Convention* convention, const ResizeRequest* request,
                      const int* passed) noexcept nogil:
    cdef int count = problem.pass_count, i
    cdef Axis y, x
    # float32 sums drift by a level of a 16-bit integer after some dozens of terms.
    cdef Py_ssize_t longest = 64 if request.resized_dtype in (PYRESIZE_UINT16, PYRESIZE_INT16) else 4096
    problem.arithmetic, problem.value_dtype = convention.arithmetic, convention.value_dtype
    for i in range(count):
        if problem.arithmetic == SINGLE and problem.passes[i].taps.width > longest and not convention.stays_single:
            problem.arithmetic = DOUBLE
    if count == 0 and problem.source.dtype == request.resized_dtype:
        problem.work_dtype = problem.source.dtype
    elif problem.arithmetic in (SINGLE, DOUBLE):
        problem.work_dtype = PYRESIZE_FLOAT32 if problem.arithmetic == SINGLE else PYRESIZE_FLOAT64
    else:
        problem.work_dtype = PYRESIZE_UINT8
    problem.vertical_first = False
    if count > 1 and request.axis_count > 1:
        y = seen_from_result(request.axes[passed[count - 2]], request.gradient)
        x = seen_from_result(request.axes[passed[count - 1]], request.gradient)
        problem.vertical_first = vertical_first(convention, &y, &x, problem.passes[count - 2].taps.width,
                                                problem.passes[count - 1].taps.width)
    problem.round_between = convention.round_between and count == 2
    problem.ties_away, problem.factor, problem.divisor = convention.ties_away, 1, 1
    if count and convention.sums_blocks:
        scale_block_sums(problem, request)


cdef int plan_passes(Planner* planner, Layout source, Layout result, const ResizeRequest* request,
                     const Convention* convention, bint copies) except -1 nogil:
    cdef Layout* outputs = &source if request.gradient else &result
    cdef Resampling problem
    cdef Axis axis
    cdef int i
    cdef bint[MAX_DIMS] is_passed
    cdef int[MAX_DIMS] passed
    memset(is_passed, 0, sizeof(is_passed))
    problem.pass_count = problem.plain.count = 0
    problem.copies = copies
    problem.long_index, problem.leaves_sums, problem.takes_sums = -1, False, False
    for i in range(request.axis_count):
        axis = request.axes[i]
        if has_pass(convention, request, i):
            fill_extrapolated(planner, outputs, convention, &axis, request)
            if axis.count == 0:
                return plan_fill(planner, &result, Fill(NULL, -1)) if request.gradient else 0
            is_passed[axis.index], passed[problem.pass_count] = True, i
            add_pass(planner, &problem, &source, &result, convention, &axis, is_vertical(request, i), request.gradient)
        elif 0 <= axis.start - axis.origin <= source.shape[axis.index] - axis.count:
            narrow_axis(&source, axis.index, axis.start - axis.origin, axis.start - axis.origin + axis.count)
        else:
            invalid("resize: the samples of axis {} were not all given", axis.index)
    if needs_both_passes(convention) and problem.pass_count == 1:
        add_unit_pass(planner, &problem, not is_vertical(request, 0))

    problem.alpha = request.alpha and problem.pass_count and not convention.nearest
    cdef int channel_axis = request.channel_axis if problem.alpha or is_per_channel(request.scaling) else -1
    for i in range(result.rank):
        if not is_passed[i]:
            add_loop(&problem.plain, Loop(result.shape[i], result.strides[i], source.strides[i], i == channel_axis))
    if copies:
        return plan_gather(planner, &problem, &source, &result)
    problem.source, problem.source_offset = source.item, source.offset
    problem.result, problem.result_offset = result.item, result.offset
    problem.resized_dtype, problem.scaling = request.resized_dtype, request.scaling
    choose_sums(&problem, convention, request, passed)
    planner.plan.may_overflow = problem.pass_count and not convention.nearest and (
        source.item.dtype == problem.work_dtype != PYRESIZE_UINT8 or source.item.dtype == PYRESIZE_BFLOAT16
    )
    problem.headroom = request.headroom and planner.plan.may_overflow
    if problem.long_index >= 0:
        plan_long_pass(planner, &problem)
    elif not plan_small_planes(planner, &problem):
        plan_resampling(planner, &problem)
    return 0


cdef int long_signal(const Convention* convention, const ResizeRequest* request) noexcept nogil:
    """The place of the only axis that changes, if its tables are better made in pieces; else -1."""
    cdef int i, found = -1
    for i in range(request.axis_count):
        if has_pass(convention, request, i):
            if found >= 0:
                return -1
            found = i
    if (found < 0 or request.axes[found].count < 2 * PIECE_OUTPUTS or request.gradient
            or convention.fraction_bits == BITS_FOR_INT16
            or convention.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE):
        return -1
    return found


cdef int plan_in_pieces(Planner* planner, const Layout* source, const Layout* result, ResizeRequest request,
                        Convention convention, bint copies, int place) except -1 nogil:
    """What planning a piece needs stays in the cache, and is used again for the next."""
    cdef Axis whole = request.axes[place]
    cdef Axis* axis = &request.axes[place]
    cdef Arena temporary = Arena(NULL, 0)
    cdef Planner inner = planner[0]
    cdef Footprints first
    cdef Layout outputs
    cdef Py_ssize_t start = 0
    axis.count, inner.memory.temporary = 1, &temporary
    check_table_size(whole.count, 1)
    place_windows(planner.memory.temporary, &first, &convention, axis, is_vertical(&request, place))
    check_table_size(whole.count, first.width)
    while start < whole.count:
        axis.start, axis.count = whole.start + start, whole.count - start
        if axis.count >= 2 * PIECE_OUTPUTS:
            axis.count = PIECE_OUTPUTS
        outputs = result[0]
        narrow_axis(&outputs, axis.index, start, start + axis.count)
        try:
            plan_passes(&inner, source[0], outputs, &request, &convention, copies)
        finally:
            release(&temporary)
        start += axis.count
    return 0


cdef int plan_resize(Planner* planner, Layout source, Layout result, ResizeRequest* request) except -1 nogil:
    """The request's axes get their counts from the layouts."""
    cdef Layout* outputs = &source if request.gradient else &result
    cdef Convention convention
    cdef int i
    for i in range(request.axis_count):
        request.axes[i].count = outputs.shape[request.axes[i].index]
    check_resize(request, &source, &result)
    choose_convention(&convention, request, source.item.dtype)
    cdef bint copies = same_item(source.item, result.item) and not request.scaling and (
        convention.nearest and not request.gradient or not changes_any_axis(&convention, request)
    )
    if not copies and PYRESIZE_OPAQUE in (source.item.dtype, result.item.dtype):
        unsupported("resize: this dtype can only be copied, with mode='nearest'")
    if is_empty(&result):
        return 0
    if convention.sums_blocks and plan_cut_blocks(planner, &source, &result, request):
        return 0
    cdef int place = long_signal(&convention, request)
    if place >= 0:
        return plan_in_pieces(planner, &source, &result, request[0], convention, copies, place)
    return plan_passes(planner, source, result, request, &convention, copies)


cdef (Py_ssize_t, Py_ssize_t) range_read(Arena* arena, const Convention* convention, Axis axis, bint vertical,
                                         bint with_margin) except *:
    cdef Footprints footprints
    cdef Taps taps
    cdef Py_ssize_t low, high
    place_for_table(arena, &footprints, convention, axis, vertical)
    if needs_no_table(&footprints):
        low, high = long_range(&footprints, 0, footprints.size)
    else:
        build_taps(arena, &taps, &footprints, &axis)
        low, high = source_range(&taps)
    cdef Py_ssize_t margin = with_margin * (max(high - low, footprints.width) + 64)  # no spline reaches further
    return max(low - margin, 0), min(high + margin, axis.source_size)


cdef (Py_ssize_t, Py_ssize_t) needed_samples(Arena* arena, const ResizeRequest* request, int i,
                                             int source_dtype) except *:
    """The range of the source that the wanted outputs of the request's axis `i` read."""
    cdef Convention convention
    cdef Axis axis = request.axes[i]
    cdef (Py_ssize_t, Py_ssize_t) first, last
    choose_convention(&convention, request, source_dtype)
    if not has_pass(&convention, request, i):
        return axis.start, axis.start + axis.count
    skip_extrapolated(&convention, &axis)
    if axis.count == 0:
        return 0, 1
    if axis.count <= LONG_WINDOW:
        return range_read(arena, &convention, axis, is_vertical(request, i), False)
    # Windows move one way, so the outer two say enough. The margin is for their taps of weight 0, which are trimmed.
    cdef Py_ssize_t stop = axis.start + axis.count
    axis.count = 1
    first = range_read(arena, &convention, axis, is_vertical(request, i), True)
    axis.start = stop - 1
    last = range_read(arena, &convention, axis, is_vertical(request, i), True)
    return min(first[0], last[0]), max(first[1], last[1])


cdef void begin_request(ResizeRequest* request, Options options, int resized_dtype) noexcept nogil:
    request.options, request.resized_dtype = options, resized_dtype
    request.axis_count, request.channels, request.channel_axis = 0, 1, -1
    request.alpha = request.gradient = request.headroom = False
    request.fill, request.scaling = Fill(NULL, -1), NULL


cdef inline bint keeps_samples(const Axis* axis) noexcept nogil:
    return axis.size == axis.source_size and axis.scale in (0, 1) and not axis.boxed


cdef void drop_unchanged_axes(ResizeRequest* request) noexcept nogil:
    """A size for every axis of an image is still the resize of an image, in the library's own arithmetic.

    The axes must ascend. A short last one goes first, as the channels.
    """
    cdef const Axis* last = &request.axes[request.axis_count - 1]
    cdef int i, kept = 0
    if request.axis_count > 2 and last.source_size <= 4 and keeps_samples(last):
        request.axis_count -= 1
    for i in range(request.axis_count):
        if kept + request.axis_count - i <= 2 or not keeps_samples(&request.axes[i]):
            request.axes[kept] = request.axes[i]
            kept += 1
    request.axis_count = kept


cdef void settle_axes(ResizeRequest* request, int rank, const Py_ssize_t* shape, bint are_named) noexcept nogil:
    """Once the request has its axes, in ascending order, of an input with this shape."""
    cdef int axis
    if not (are_named and library_of(request.options.like).keeps_named_axes):
        drop_unchanged_axes(request)
    for axis in range(request.axes[request.axis_count - 1].index + 1, rank):
        request.channels *= shape[axis]


cdef TableSize largest_table(const ResizeRequest* request, int source_dtype) noexcept nogil:
    """An estimate, for each axis's `count` of outputs. It is 0 where a part of the result needs no smaller one."""
    cdef TableSize largest = TableSize(0, 0)
    cdef const Axis* axis
    cdef Convention convention
    cdef double size, width
    cdef int i
    choose_convention(&convention, request, source_dtype)
    # A nearest sample can depend on all before it.
    if convention.nearest or convention.arithmetic == FIXED_BYTES and convention.library.bytes_need_whole_axis:
        return largest
    for i in range(request.axis_count):
        axis = &request.axes[i]
        width = 2 * convention.filter.radius
        if convention.options.antialias == PYRESIZE_ON or convention.options.mode == PYRESIZE_AREA:
            width *= max(<double>axis.source_size / axis.size, 1)
        # A few channels each get their own copy of the weights.
        size = (width + 2) * (request.channels if request.channels < 8 else 3) * axis.count
        size *= max(size_of(request.resized_dtype), 4)
        if size > largest.nbytes:
            largest = TableSize(size, axis.index)
    return largest


cdef int set_scaling(ResizeRequest* request, const Scaling* scaling, int channel_axis,
                     const Layout* result) except -1 nogil:
    """With a single channel's constants, no axis is special."""
    if result.item.dtype not in (PYRESIZE_FLOAT16, PYRESIZE_FLOAT32, PYRESIZE_FLOAT64):
        unsupported("normalize: the result must be floating-point")
    request.scaling = scaling
    if scaling.channels != 1:
        if not 0 <= channel_axis < result.rank or result.shape[channel_axis] != scaling.channels:
            invalid("normalize: axis {} must hold the {} channels", channel_axis, scaling.channels)
        request.channel_axis = channel_axis
    return 0
