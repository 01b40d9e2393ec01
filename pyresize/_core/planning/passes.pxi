# From a request and its convention to the passes over its axes.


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
    cdef Py_ssize_t low, high, origin = 0 if gradient else axis.origin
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
            transpose(planner.memory.temporary, taps, axis.origin, result.shape[axis.index])
        low = crop_source(taps)
        high = low + taps.source_size
    if low < origin or high - origin > source.shape[axis.index]:
        invalid("resize: these outputs read samples {} to {} of axis {}, which were not all given", low, high,
                axis.index)
    narrow_axis(source, axis.index, low - origin, high - origin)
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
    elif not (plan_halving(planner, &problem) or plan_small_planes(planner, &problem)):
        plan_resampling(planner, &problem)
    return 0
