# One pass that takes a window of the source, resizes it, crops or pads the result, and normalises it. Each of these
# may be absent, and the bytes are those of the steps one by one.

# An axis of `size` indexes. Those from `start` to `stop` read samples from `first` on, by a step of 1, -1 or 0. The
# others are the fill.
cdef struct Span:
    Py_ssize_t size, start, stop, first, step

cdef struct Fused:
    int rank
    Item resized
    bint padded
    Fill fill  # of the frame
    bint fill_is_scaled  # it has the result's dtype, rather than the resize's
    Scaling scaling  # of no channels if there is none
    int scaling_axis  # -1 where one constant serves all
    Span window[PYRESIZE_MAX_RANK]  # from the source to the resize; it has no fill
    Span frame[PYRESIZE_MAX_RANK]  # from the resize to the result
    ResizeRequest resize  # of no axes if there is none


cdef inline void copy_fused(Fused* copy, const Fused* fused) noexcept nogil:
    """Without the unused axes, which are most of it."""
    memcpy(copy, fused, <const char*>&fused.window[fused.rank] - <const char*>fused)
    memcpy(copy.frame, fused.frame, fused.rank * sizeof(Span))
    copy_request(&copy.resize, &fused.resize)


cdef inline Span whole_span(Py_ssize_t size) noexcept nogil:
    return Span(size, 0, size, 0, 1)


cdef inline Py_ssize_t count_of(Span span) noexcept nogil:
    return span.stop - span.start


cdef inline bint has_fill(Span span) noexcept nogil:
    return count_of(span) < span.size


cdef Span followed(Span span, Py_ssize_t first, Py_ssize_t step, Py_ssize_t size) noexcept nogil:
    """An axis of `size` whose index i reads index first + i * step of `span`."""
    cdef Py_ssize_t start = 0, stop = size if span.start <= first < span.stop else 0
    if step > 0:
        start, stop = span.start - first, span.stop - first
    elif step < 0:
        start, stop = first - span.stop + 1, first - span.start + 1
    start, stop = max(start, 0), min(stop, size)
    if start >= stop:
        return Span(size, 0, 0, 0, 1)
    return Span(size, start, stop, span.first + (first + start * step - span.start) * span.step, step * span.step)


cdef inline (Py_ssize_t, Py_ssize_t) samples_of(Span span) noexcept nogil:
    cdef Py_ssize_t last = span.first + (span.stop - span.start - 1) * span.step
    return min(span.first, last), max(span.first, last) + 1


cdef inline void view_axis(Layout* layout, int axis, Span span) noexcept nogil:
    layout.offset += span.first * layout.strides[axis]
    layout.strides[axis] *= span.step
    layout.shape[axis] = span.stop - span.start


cdef void begin_fused(Fused* fused, int rank, const Py_ssize_t* shape, Item item) noexcept nogil:
    cdef int axis
    for axis in range(rank):
        fused.window[axis] = fused.frame[axis] = whole_span(shape[axis])
    begin_request(&fused.resize, Options(0, 0, 0, 0, 0, 0, 0, NAN), item.dtype)
    fused.rank, fused.resized, fused.fill = rank, item, Fill(NULL, -1)
    fused.padded = fused.fill_is_scaled = False
    fused.scaling.channels, fused.scaling_axis = 0, -1


cdef bint add_frame(Fused* fused, int axis, Py_ssize_t first, Py_ssize_t step, Py_ssize_t size) noexcept nogil:
    """Crops, pads, flips or repeats an axis, as `followed` does. Returns whether that reaches outside it."""
    cdef bint pads = has_fill(followed(whole_span(fused.frame[axis].size), first, step, size))
    fused.frame[axis] = followed(fused.frame[axis], first, step, size)
    return pads


cdef void frame_to_window(Fused* fused) noexcept nogil:
    """For a resize that comes next. The frame must have no fill."""
    cdef int axis
    for axis in range(fused.rank):
        fused.window[axis] = followed(fused.window[axis], fused.frame[axis].first, fused.frame[axis].step,
                                      fused.frame[axis].size)
        fused.frame[axis] = whole_span(fused.frame[axis].size)


cdef int place_of(const ResizeRequest* request, int axis) noexcept nogil:
    """Among the resized axes, or -1."""
    cdef int i
    for i in range(request.axis_count):
        if request.axes[i].index == axis:
            return i
    return -1


cdef bint must_stay_whole(const Fused* fused, int axis) noexcept nogil:
    """Whether the steps so far have an item for each index of this axis, or mix them."""
    return (axis == fused.scaling_axis or axis == fused.resize.fill.axis or fused.padded and axis == fused.fill.axis
            or fused.resize.alpha and axis == fused.resize.channel_axis)


cdef bint is_one_pass(const Fused* fused) noexcept nogil:
    """Whether plan_fused can take these steps together."""
    cdef const ResizeRequest* resize = &fused.resize
    cdef int axis = fused.scaling_axis, fill_axis = fused.fill.axis if fused.padded else -1, i
    for i in range(resize.axis_count):
        if fused.frame[resize.axes[i].index].step == 0:
            return False
    if fill_axis >= 0 and has_fill(fused.frame[fill_axis]) and (resize.axis_count or fused.scaling.channels):
        return False
    if fused.scaling.channels and resize.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE:
        return False
    return axis < 0 or not (has_fill(fused.frame[axis]) or place_of(resize, axis) >= 0 or fill_axis not in (-1, axis)
                            or resize.alpha and resize.channel_axis != axis)


cdef bint is_all_fill(const Fused* fused) noexcept nogil:
    cdef int axis
    for axis in range(fused.rank):
        if fused.frame[axis].start == fused.frame[axis].stop:
            return True
    return False


cdef (Py_ssize_t, Py_ssize_t) narrow_source(Arena* arena, Fused* fused, int axis, int source_dtype) except *:
    """Returns the samples that the pass reads along an axis, and makes it count from the first of them."""
    cdef Py_ssize_t low, high
    cdef int place = place_of(&fused.resize, axis)
    cdef Axis* resized
    low, high = samples_of(fused.frame[axis])
    if place < 0:
        fused.frame[axis].first -= low
    else:
        resized = &fused.resize.axes[place]
        resized.start, resized.count = low, high - low
        low, high = needed_samples(arena, &fused.resize, place, source_dtype)
        low, high = max(low - resized.origin, 0), min(max(high - resized.origin, 1), fused.window[axis].size)
        resized.origin += low
    fused.window[axis] = followed(fused.window[axis], low, 1, high - low)
    low, high = samples_of(fused.window[axis])
    fused.window[axis].first -= low
    return low, high


cdef int scale_fill(Planner* planner, Fill* fill, const Fused* fused, Item item) except -1 nogil:
    """The frame's fill as the result holds it, by the same kernels as its other values."""
    cdef Planner inner = planner[0]
    cdef Plan plan
    cdef ResizeRequest request
    cdef Layout given, scaled
    cdef Arena* arena = planner.memory.temporary
    cdef int axis = max(fused.fill.axis, fused.scaling_axis)
    cdef double zero = 0
    given.rank, given.offset, given.shape[0] = 1, 0, fused.frame[axis].size if axis >= 0 else 1
    scaled = given
    given.item, given.strides[0] = fused.resized, fused.resized.size if fused.fill.axis >= 0 else 0
    scaled.item, scaled.strides[0] = item, item.size
    memset(&plan, 0, sizeof(Plan))
    inner.plan, inner.memory.kept = &plan, arena
    begin_request(&request, Options(0, 0, 0, 0, 0, 0, 0, NAN), fused.resized.dtype)
    set_scaling(&request, &fused.scaling, 0, &scaled)
    plan_resize(&inner, given, scaled, &request)
    cdef char* items = <char*>allocate(arena, scaled.shape[0] * item.size)
    run_part(&plan, <char*>fused.fill.items if fused.fill.items else <char*>&zero, items,
             <char*>allocate(arena, plan.scratch_bytes), 0, 1)
    fill[0] = Fill(items, axis)
    return 0


cdef int plan_borders(Planner* planner, Layout* result, const Fused* fused) except -1 nogil:
    """Fills what lies outside the frame's samples, and narrows `result` to those."""
    cdef Fill fill = fused.fill
    cdef Layout border
    cdef int axis
    if fused.scaling.channels and not fused.fill_is_scaled:
        scale_fill(planner, &fill, fused, result.item)
    for axis in range(fused.rank):
        border = result[0]
        narrow_axis(&border, axis, 0, fused.frame[axis].start)
        plan_fill(planner, &border, fill)
        border = result[0]
        narrow_axis(&border, axis, fused.frame[axis].stop, fused.frame[axis].size)
        plan_fill(planner, &border, fill)
        narrow_axis(result, axis, fused.frame[axis].start, fused.frame[axis].stop)
    return 0


cdef int plan_fused(Planner* planner, Layout source, Layout result, const Fused* fused) except -1 nogil:
    """`result` has its axes in the source's order, and the frame's sizes."""
    cdef Py_ssize_t[MAX_DIMS] before
    cdef ResizeRequest request
    cdef Span span
    cdef int axis, place
    copy_request(&request, &fused.resize)
    if is_empty(&result):
        return 0
    for axis in range(fused.rank):
        span, place, before[axis] = fused.frame[axis], place_of(&request, axis), fused.frame[axis].start
        view_axis(&source, axis, fused.window[axis])
        if place < 0:
            view_axis(&source, axis, span)
        else:
            request.axes[place].start = samples_of(span)[0]
    if not (request.axis_count or fused.scaling.channels):
        return plan_pad(planner, source, &result, PYRESIZE_PAD_CONSTANT, before, fused.fill, False)
    if fused.padded:
        plan_borders(planner, &result, fused)
    if is_all_fill(fused):
        return 0
    for place in range(request.axis_count):
        if fused.frame[request.axes[place].index].step < 0:
            flip_axis(&result, request.axes[place].index)
    if fused.scaling.channels:
        set_scaling(&request, &fused.scaling, fused.scaling_axis, &result)
    return plan_resize(planner, source, result, &request)
