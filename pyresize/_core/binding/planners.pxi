# The planners as Python sees them. The ops have checked the arguments and turned names into numbers.

BFLOAT16 = np.dtype([("bfloat16", np.uint16)])  # NumPy has no such dtype; this stands for it
cdef dict DTYPE_CODES = {
    np.dtype(name): code for code, name in enumerate(
        ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", BFLOAT16, "float32", "float64"],
        PYRESIZE_UINT8,
    )
}
NUMERIC_DTYPES = frozenset(DTYPE_CODES)
MAX_RANK = PYRESIZE_MAX_RANK


cdef Item item_of(dtype) except *:
    cdef bint swapped = not dtype.isnative
    cdef int code = DTYPE_CODES.get(dtype.newbyteorder() if swapped else dtype, PYRESIZE_OPAQUE)
    return Item(code, dtype.itemsize, swapped)


cdef int read_layout(Layout* layout, array) except -1:
    cdef tuple shape = array.shape, strides = array.strides
    cdef int axis
    if len(shape) > MAX_DIMS:
        raise ValueError(f"an array has rank {len(shape)}, and the limit is {PYRESIZE_MAX_RANK}")
    layout.item, layout.rank, layout.offset = item_of(array.dtype), len(shape), 0
    for axis in range(layout.rank):
        layout.shape[axis], layout.strides[axis] = shape[axis], strides[axis]
    return 0


cdef Fill read_fill(bytes items, int axis):
    return Fill(NULL, -1) if items is None else Fill(items, axis)


cdef int read_request(ResizeRequest* request, tuple options, axes, Py_ssize_t channels, resized_dtype) except -1:
    cdef Axis* axis
    begin_request(request, read_options(options), item_of(resized_dtype).dtype)
    if len(axes) > PYRESIZE_MAX_RANK:
        raise ValueError(f"resize: {len(axes)} axes are past the limit of {PYRESIZE_MAX_RANK}")
    request.channels = channels
    for entry in axes:
        axis = &request.axes[request.axis_count]
        axis.index, axis.source_size, axis.size, axis.scale, box, axis.start, axis.origin = entry
        axis.boxed, axis.count = box is not None, axis.size - axis.start
        axis.box_start, axis.box_stop = box or (0, axis.source_size)
        request.axis_count += 1
    return 0


@cython.final
cdef class NativePlan:
    """A plan for arrays with the layouts of two given ones."""

    cdef Planner planner
    cdef Layout* layouts  # the source's and the result's, while planning
    cdef object with_headroom  # makes the plan to run again with, if a sum overflows
    cdef tuple shape
    cdef object dtype
    cdef bint needs_zeros

    def __cinit__(self, source, result):
        begin_plan(&self.planner)
        self.layouts = <Layout*>allocate(&self.planner.temporary, 2 * sizeof(Layout))
        read_layout(&self.layouts[0], source)
        read_layout(&self.layouts[1], result)

    def __dealloc__(self):
        end_plan(&self.planner)
        free_plan(self.planner.plan)

    cdef NativePlan finished(self):
        end_plan(&self.planner)
        return self


def resize_plan(source, result, tuple options, axes, Py_ssize_t channels, tuple scaling=None, resized_dtype=None, *,
                bytes fill=None, int fill_axis=-1, int alpha_axis=-1, bint gradient=False,
                bint headroom=False) -> NativePlan:
    """Each of `axes` is (index, source size, size, scale or 0, box or None, first output, first sample given).

    `scaling` is (channel axis, max_value, float32 means, float32 stds), applied to the result in `resized_dtype`.
    """
    cdef NativePlan plan = NativePlan(source, result)
    cdef ResizeRequest request
    cdef Scaling constants
    cdef bytes mean, std
    read_request(&request, options, axes, channels, result.dtype if resized_dtype is None else resized_dtype)
    request.fill, request.gradient, request.headroom = read_fill(fill, fill_axis), gradient, headroom
    request.alpha, request.channel_axis = alpha_axis >= 0, alpha_axis
    if scaling is not None:
        channel_axis, max_value, mean, std = scaling
        constants = Scaling(<const float*><const char*>mean, <const float*><const char*>std, max_value, len(mean) // 4)
        set_scaling(&request, &constants, channel_axis, &plan.layouts[1])
    with nogil:
        plan_resize(&plan.planner, plan.layouts[0], plan.layouts[1], &request)
    if plan.planner.plan.may_overflow and not headroom:
        plan.with_headroom = partial(
            resize_plan, Outline(source), Outline(result), options, axes, channels, fill=fill, fill_axis=fill_axis,
            alpha_axis=alpha_axis, gradient=gradient, scaling=scaling, resized_dtype=resized_dtype, headroom=True,
        )
    return plan.finished()


@cython.final
cdef class Outline:
    """An array's layout, without its data."""

    cdef readonly object shape, strides, dtype

    def __cinit__(self, array):
        self.shape, self.strides, self.dtype = array.shape, array.strides, array.dtype


def needed_range(tuple options, axes, Py_ssize_t channels, source_dtype, resized_dtype, int position,
                 Py_ssize_t count) -> tuple[int, int]:
    """The source samples that `count` outputs of axes[position], from its first output on, read."""
    cdef ResizeRequest request
    cdef Arena arena = Arena(NULL, 0)
    read_request(&request, options, axes, channels, resized_dtype)
    request.axes[position].count = count
    try:
        return needed_samples(&arena, &request, position, item_of(source_dtype).dtype)
    finally:
        release(&arena)


def copies_all(tuple options, axes, dtype) -> bool:
    """Whether this resize leaves every value as it is."""
    cdef ResizeRequest request
    cdef Convention convention
    read_request(&request, options, axes, 1, dtype)
    choose_convention(&convention, &request, request.resized_dtype)
    return not changes_any_axis(&convention, &request)


def settled_options(tuple options) -> tuple:
    """The options with the library's defaults filled in."""
    cdef ResizeRequest request
    cdef Convention convention
    read_request(&request, options, (), 1, np.dtype(np.float32))
    choose_options(&convention, &request)
    return places_of(convention.options)


def pad_plan(image, padded, int mode, before, *, bytes fill=None, int fill_axis=-1, bint adds=False) -> NativePlan:
    """With `adds` the plan runs from `padded` to `image`."""
    cdef NativePlan plan = NativePlan(image, padded)
    cdef Py_ssize_t[MAX_DIMS] widths
    cdef int axis
    for axis in range(plan.layouts[0].rank):
        widths[axis] = before[axis]
    plan_pad(&plan.planner, plan.layouts[0], &plan.layouts[1], PYRESIZE_PAD_CONSTANT + mode, widths,
             read_fill(fill, fill_axis), adds)
    plan.needs_zeros = adds
    return plan.finished()


def patches_plan(image, patches, stride, dilation, before, *, bytes fill=None, bint fill_per_channel=False,
                 bint adds=False, bytes window=None) -> NativePlan:
    """The arrays' axes are in the order of pyresize_patches_options. With `adds` it runs from `patches` to `image`."""
    cdef NativePlan plan = NativePlan(image, patches)
    cdef PatchesRequest request
    cdef int i
    request.spatial_rank, request.adds, request.window = min(len(stride), 3), adds, read_fill(window, -1).items
    request.fill = read_fill(fill, plan.layouts[1].rank - 1 if fill_per_channel else -1)
    for i in range(request.spatial_rank):
        request.stride[i], request.dilation[i], request.before[i] = stride[i], dilation[i], before[i]
    plan_patches(&plan.planner, &plan.layouts[0], &plan.layouts[1], &request)
    plan.needs_zeros = adds
    return plan.finished()
