# From a request to jobs: resize, its gradient, and normalize, which is a resize of no axis.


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
    if plan_pieces(planner, &source, &result, request, &convention, copies):
        return 0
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
