# Making and checking the request for a resize.


cdef void begin_request(ResizeRequest* request, Options options, int resized_dtype) noexcept nogil:
    request.options, request.resized_dtype = options, resized_dtype
    request.axis_count, request.channels, request.channel_axis = 0, 1, -1
    request.alpha = request.gradient = request.headroom = False
    request.fill, request.scaling = Fill(NULL, -1), NULL


cdef inline Axis whole_axis(int index, Py_ssize_t source_size, Py_ssize_t size) noexcept nogil:
    return Axis(index=index, source_size=source_size, size=size, start=0, count=size, origin=0, scale=0, boxed=False,
                box_start=0, box_stop=source_size)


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
