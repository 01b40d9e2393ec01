# A long signal goes in pieces, so that its tables are made in the cache. Where they would serve only once, or be too
# large to keep, each piece is planned as it is run.

cdef enum:
    PIECE_OUTPUTS = 4096
    PIECE_WEIGHTS = 16384
    PIECE_ARENA_BYTES = 1 << 20  # more than planning a piece usually takes
    FEW_ROWS = 64  # more of them outweigh the tables

cdef struct Pieces:
    Layout source, result
    Convention convention
    const Kernels* kernels
    Scaling scaling
    bint copies
    int place  # of the axis in the request
    Py_ssize_t length, count  # along the result; the last piece takes what is left over too
    ResizeRequest request

cdef struct TableSize:
    double nbytes
    int axis


cdef double window_width(const Convention* convention, const Axis* axis) noexcept nogil:
    """An estimate."""
    cdef bint widens = convention.options.antialias == PYRESIZE_ON or convention.options.mode == PYRESIZE_AREA
    if convention.nearest:
        return 1
    return 2 * convention.filter.radius * (max(<double>axis.source_size / axis.size, 1) if widens else 1)


cdef double table_bytes(const Convention* convention, const ResizeRequest* request, int place) noexcept nogil:
    """An estimate. A few channels each get their own copy of the weights."""
    cdef const Axis* axis = &request.axes[place]
    cdef double taps = window_width(convention, axis) * axis.count
    taps += 2 * (axis.source_size if request.gradient else axis.count)
    return taps * (request.channels if request.channels < 8 else 3) * max(size_of(request.resized_dtype), 4)


cdef bint cut_into_pieces(Pieces* pieces, const Convention* convention, const ResizeRequest* request) noexcept nogil:
    """Whether one axis alone changes, and is long. If so, it sets the place, the length and the count."""
    cdef int i, changing = 0
    for i in range(request.axis_count):
        if max(request.axes[i].count, request.gradient * request.axes[i].source_size) >= 2 * PIECE_OUTPUTS:
            break
    else:
        return False
    for i in range(request.axis_count):
        if has_pass(convention, request, i):
            pieces.place, changing = i, changing + 1
    if (changing != 1 or convention.fraction_bits == BITS_FOR_INT16 or convention.sums_blocks
            or convention.options.coordinates == PYRESIZE_TF_CROP_AND_RESIZE):
        return False
    cdef const Axis* axis = &request.axes[pieces.place]
    cdef double width = window_width(convention, axis), scale = scale_of(axis)
    cdef double weights = width * max(scale, 1) if request.gradient else width  # for each index of the result
    pieces.length = <Py_ssize_t>min(<double>PIECE_OUTPUTS, PIECE_WEIGHTS / weights) // 16 * 16
    if pieces.length < 16 or request.gradient and (axis.boxed or pieces.length < 4 * (width + 1 / scale)):
        return False
    pieces.count = (axis.source_size if request.gradient else axis.count) // pieces.length
    return pieces.count > 1


cdef TableSize largest_table(const ResizeRequest* request, int source_dtype) noexcept nogil:
    """For each axis's `count` of outputs. It is 0 where asking for a part of the result would not help."""
    cdef TableSize largest = TableSize(0, 0)
    cdef Convention convention
    cdef Pieces pieces
    cdef int i
    choose_convention(&convention, request, source_dtype)
    # A nearest sample can depend on all before it.
    if (convention.nearest or convention.arithmetic == FIXED_BYTES and convention.library.bytes_need_whole_axis
            or cut_into_pieces(&pieces, &convention, request)):
        return largest
    for i in range(request.axis_count):
        if table_bytes(&convention, request, i) > largest.nbytes:
            largest = TableSize(table_bytes(&convention, request, i), request.axes[i].index)
    return largest


cdef Py_ssize_t output_beyond(Arena* arena, const Pieces* pieces, Py_ssize_t sample, int direction) except -1 nogil:
    """An output from which on, in this direction, none reads as far back as `sample`; or else the end."""
    cdef Axis axis = pieces.request.axes[pieces.place]
    cdef Py_ssize_t stride = <Py_ssize_t>((3 * window_width(&pieces.convention, &axis) + 2) * scale_of(&axis)) + 2
    cdef Py_ssize_t output = <Py_ssize_t>(sample * scale_of(&axis))
    cdef Footprints window
    while True:
        output, stride = output + direction * stride, 2 * stride
        if not 0 < output < axis.size:
            return 0 if direction < 0 else axis.size
        axis.start, axis.count = output, 1
        place_windows(arena, &window, &pieces.convention, &axis, is_vertical(&pieces.request, pieces.place))
        if direction * (window.first[0] - sample) > 2 * window.width:  # an edge may fold a window back
            return output


cdef int plan_piece(Planner* planner, const Pieces* pieces, Py_ssize_t number) except -1 nogil:
    cdef ResizeRequest request
    copy_request(&request, &pieces.request)
    cdef Axis* axis = &request.axes[pieces.place]
    cdef Layout source = pieces.source, result = pieces.result
    cdef Py_ssize_t start = number * pieces.length
    cdef Py_ssize_t stop = start + pieces.length if number + 1 < pieces.count else result.shape[axis.index]
    request.scaling = &pieces.scaling if request.scaling else NULL
    narrow_axis(&result, axis.index, start, stop)
    if request.gradient:
        axis.origin = start
        start = min(output_beyond(planner.memory.temporary, pieces, start, -1), axis.size - 1)
        stop = max(output_beyond(planner.memory.temporary, pieces, stop, 1), start + 1)
        narrow_axis(&source, axis.index, start, stop)
    axis.start, axis.count = axis.start + start, stop - start
    return plan_passes(planner, source, result, &request, &pieces.convention, pieces.copies)


cdef int plan_and_run_piece(Plan* plan, const Pieces* pieces, Py_ssize_t number, char* source, char* result,
                            Watch* watch) except -1 nogil:
    cdef Planner planner
    memset(&planner, 0, sizeof(Planner))
    planner.plan, planner.kernels, planner.repeats = plan, pieces.kernels, 1
    planner.memory = Memory(&plan.arena, &plan.arena, True)
    plan_piece(&planner, pieces, number)
    run_part(plan, source, result, <char*>allocate(&plan.arena, plan.scratch_bytes), 0, 1, watch)
    return 0


ctypedef int (*Unchecked)(Plan* plan, const Pieces* pieces, Py_ssize_t number, char* source, char* result,
                          Watch* watch) noexcept nogil


cdef void run_pieces(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                     Py_ssize_t stop) noexcept nogil:
    """A unit is a piece. Planning one can fail only for want of memory, which the calling thread must raise."""
    cdef Plan plan
    while start < stop and not should_stop(scratch):
        memset(&plan, 0, sizeof(Plan))
        plan.scratch_bytes = SCRATCH_HEAD_BYTES
        lend(&plan.arena, scratch, PIECE_ARENA_BYTES)
        if (<Unchecked>plan_and_run_piece)(&plan, <const Pieces*>work, start, source, result,
                                           head_of(scratch).watch) < 0:
            head_of(scratch).outcome, start = OUT_OF_MEMORY, stop
            with gil:
                PyErr_Clear()
        release(&plan.arena)
        start += 1


cdef int plan_every_piece(Planner* planner, const Pieces* pieces) except -1 nogil:
    """The memory that planning a piece needs stays in the cache, and is used again for the next."""
    cdef const Axis* axis = &pieces.request.axes[pieces.place]
    cdef Arena temporary = Arena(NULL, 0)
    cdef Planner inner = planner[0]
    cdef Py_ssize_t number
    check_table_size(axis.count, window_width(&pieces.convention, axis))
    inner.memory.temporary = &temporary
    for number in range(pieces.count):
        try:
            plan_piece(&inner, pieces, number)
        finally:
            release(&temporary)
    return 0


cdef int plan_pieces(Planner* planner, const Layout* source, const Layout* result, const ResizeRequest* request,
                     const Convention* convention, bint copies) except -1 nogil:
    """Returns 1 if the request is for a long signal."""
    cdef Pieces pieces
    if not cut_into_pieces(&pieces, convention, request):
        return 0
    pieces.source, pieces.result, pieces.convention = source[0], result[0], convention[0]
    pieces.kernels, pieces.copies = planner.kernels, copies
    copy_request(&pieces.request, request)
    if request.scaling:
        pieces.scaling = request.scaling[0]
    cdef const Axis* axis = &request.axes[pieces.place]
    cdef double rows = count_items(result) / result.shape[axis.index]
    if not (planner.may_allocate and (planner.memory.runs_once and rows <= FEW_ROWS
                                      or table_bytes(convention, request, pieces.place) > MOST_PLAN_BYTES)):
        plan_every_piece(planner, &pieces)
        return 1
    if request.scaling:
        pieces.scaling.mean = <float*>keep(planner, pieces.scaling.mean, pieces.scaling.channels * sizeof(float))
        pieces.scaling.std = <float*>keep(planner, pieces.scaling.std, pieces.scaling.channels * sizeof(float))
    planner.plan.may_overflow = not convention.nearest and size_of(source.item.dtype) > 1 and not (
        is_integer(source.item.dtype) or source.item.dtype == PYRESIZE_FLOAT16
    )
    cdef double taps = axis.count * (window_width(convention, axis) + 2)
    add_job(planner, Job(run_pieces, keep(planner, &pieces, sizeof(Pieces)), pieces.count, 0, 0, NULL),
            PIECE_ARENA_BYTES, taps * (planner.kernels.costs.tabulated_tap + rows * planner.kernels.costs.double_tap))
    return 1
