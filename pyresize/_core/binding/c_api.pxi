# The functions behind pyresize.h. They check what the ops would have checked, and turn exceptions into codes.

ctypedef int (*Planning)(Planner* planner, Layout* source, Layout* result, const void* options) except -1 nogil


cdef int read_struct(void* own, size_t own_size, const void* given) except -1 nogil:
    """An extension built against an older header gives a shorter struct, whose missing fields are 0."""
    if given == NULL or (<const size_t*>given)[0] <= sizeof(size_t):
        invalid("a layout or the options are NULL, or have no struct_size")
    memset(own, 0, own_size)
    memcpy(own, given, min(own_size, (<const size_t*>given)[0]))
    return 0


cdef int import_layout(Layout* layout, const pyresize_layout* given, int most_rank) except -1 nogil:
    cdef pyresize_layout own
    cdef int axis
    read_struct(&own, sizeof(own), given)
    if not 0 <= own.rank <= most_rank or own.rank and own.shape == NULL:
        invalid("a layout has rank {}; it needs a shape, and a rank up to {}", own.rank, most_rank)
    if not 0 <= own.dtype <= PYRESIZE_FLOAT64 or own.dtype == PYRESIZE_OPAQUE and own.item_bytes <= 0:
        invalid("a layout has dtype {} and item_bytes {}; give a pyresize_dtype", own.dtype, own.item_bytes)
    layout.item = Item(own.dtype, size_of(own.dtype) if own.dtype else own.item_bytes, False)
    layout.rank, layout.offset = own.rank, 0
    cdef Py_ssize_t size = layout.item.size
    for axis in range(own.rank - 1, -1, -1):
        if not 0 <= own.shape[axis] <= PY_SSIZE_T_MAX // 4 // size:
            invalid("axis {} has size {}, which is negative or too large", axis, own.shape[axis])
        layout.shape[axis], layout.strides[axis] = own.shape[axis], own.strides[axis] if own.strides else size
        size *= max(own.shape[axis], 1)
    return 0


cdef int import_resize(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_resize_options own
    cdef ResizeRequest request
    cdef int i, index = -1
    read_struct(&own, sizeof(own), given)
    cdef double cubic_a = own.cubic_a[0] if own.cubic_a else NAN, scale
    if not 0 <= own.like <= PYRESIZE_SCIPY or not has_mode(own.like, own.mode):
        invalid("resize: like {} has no mode {}", own.like, own.mode)
    if not (0 <= own.antialias <= PYRESIZE_ON and 0 <= own.exclude_outside <= PYRESIZE_ON
            and 0 <= own.coordinates <= PYRESIZE_TF_HALF_PIXEL_FOR_NN and 0 <= own.nearest_mode <= PYRESIZE_CEIL_FLOAT32
            and 0 <= own.edge <= PYRESIZE_EDGE_REFLECT and not fabs(cubic_a) > 10):
        invalid("resize: antialias, exclude_outside, coordinates, nearest_mode, edge or cubic_a is out of range")
    if not 0 < own.axis_count <= min(source.rank, result.rank) or own.axes == NULL:
        invalid("resize: axis_count is {}; give from 1 to {} axes", own.axis_count, source.rank)
    begin_request(&request, Options(own.like, own.mode, own.antialias, own.coordinates, own.nearest_mode,
                                    own.exclude_outside, own.edge, cubic_a), result.item.dtype)
    cdef const Layout* image = result if own.gradient else source
    cdef const Layout* resized = source if own.gradient else result
    for i in range(own.axis_count):
        if not index < own.axes[i] < min(source.rank, result.rank):
            invalid("resize: axes must ascend and be below the rank, but entry {} is {}", i, own.axes[i])
        index = own.axes[i]
        scale = own.scales[i] if own.scales and own.like in (PYRESIZE_OPENCV, PYRESIZE_TORCH, PYRESIZE_ONNX) else 0
        request.axes[i] = Axis(index, image.shape[index], resized.shape[index], 0, 0, 0,
                               held(scale, own.like == PYRESIZE_ONNX), own.box != NULL,
                               own.box[2 * i] if own.box else 0, own.box[2 * i + 1] if own.box else 0)
    for i in range(index + 1, image.rank):
        request.channels *= image.shape[i]
    if own.alpha and (own.gradient or index == image.rank - 1 or image.shape[image.rank - 1] < 2):
        invalid("resize: alpha needs a last axis of 2 or more channels that is not resized, and has no gradient")
    if own.gradient and (is_integer(source.item.dtype) or is_integer(result.item.dtype)):
        unsupported("resize: a gradient must be floating-point")
    request.axis_count, request.alpha, request.gradient = own.axis_count, own.alpha, own.gradient
    request.channel_axis, request.fill = image.rank - 1, Fill(<const char*>own.fill, -1)
    return plan_resize(planner, source[0], result[0], &request)


cdef int check_range(const char* message, const Py_ssize_t* values, int count, Py_ssize_t least) except -1 nogil:
    cdef int i
    for i in range(count if values else 0):
        if not least <= values[i] <= MAX_AXIS:
            invalid(message, values[i])
    return 0


cdef int import_pad(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_pad_options own
    read_struct(&own, sizeof(own), given)
    if not 0 <= own.mode <= PYRESIZE_PAD_WRAP or own.before == NULL:
        invalid("pad: mode is {}; give a pyresize_pad_mode, and the widths in `before`", own.mode)
    if own.fill_per_channel and not 0 <= own.fill_axis < result.rank:
        invalid("pad: fill_axis is {}, but the rank is {}", own.fill_axis, result.rank)
    check_range("pad: a width of {} is past the limit of 2**40", own.before, source.rank, -MAX_AXIS)
    return plan_pad(planner, source[0], result, own.mode, own.before,
                    Fill(<const char*>own.fill, own.fill_axis if own.fill_per_channel else -1), False)


cdef int import_patches(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_patches_options own
    cdef PatchesRequest request
    cdef int i
    read_struct(&own, sizeof(own), given)
    if not 1 <= own.spatial_rank <= 3:
        invalid("patches: spatial_rank is {}; give 1, 2 or 3", own.spatial_rank)
    check_range("patches: a stride is {}; give 1 to 2**40", own.stride, own.spatial_rank, 1)
    check_range("patches: a dilation is {}; give 1 to 2**40", own.dilation, own.spatial_rank, 1)
    check_range("patches: a padding is {}; give 0 to 2**40", own.before, own.spatial_rank, 0)
    request.spatial_rank, request.adds, request.window = own.spatial_rank, False, NULL
    request.fill = Fill(<const char*>own.fill, result.rank - 1 if own.fill_per_channel else -1)
    for i in range(own.spatial_rank):
        request.stride[i] = own.stride[i] if own.stride else 1
        request.dilation[i] = own.dilation[i] if own.dilation else 1
        request.before[i] = own.before[i] if own.before else 0
    return plan_patches(planner, source, result, &request)


cdef int import_normalize(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_normalize_options own
    cdef ResizeRequest request
    read_struct(&own, sizeof(own), given)
    if own.mean == NULL or own.std == NULL or not own.max_value > 0 or not 0 <= own.channel_axis < result.rank:
        invalid("normalize: give mean, std, a positive max_value and a channel_axis below {}", result.rank)
    cdef Scaling scaling = Scaling(own.mean, own.std, own.max_value, result.shape[own.channel_axis])
    begin_request(&request, Options(0, 0, 0, 0, 0, 0, 0, NAN), source.item.dtype)
    set_scaling(&request, &scaling, own.channel_axis, result)
    return plan_resize(planner, source[0], result[0], &request)


cdef int try_planning(Planning planning, Planner* planner, const pyresize_layout* source, const pyresize_layout* result,
                      const void* options) except -1 nogil:
    cdef Layout[2] layouts
    begin_plan(planner)
    import_layout(&layouts[0], source, PYRESIZE_MAX_RANK)
    import_layout(&layouts[1], result, PYRESIZE_MAX_RANK + 3)
    return planning(planner, &layouts[0], &layouts[1], options)


cdef int plan_for_c(Planning planning, pyresize_plan** plan, const pyresize_layout* source,
                    const pyresize_layout* result, const void* options, pyresize_error* error) noexcept with gil:
    # Entering with the GIL gives a thread that Python has never seen somewhere to keep an exception.
    cdef Planner planner
    cdef bytes message
    planner.plan, planner.temporary = NULL, Arena(NULL, 0)
    try:
        if plan == NULL:
            invalid("the place for the plan is NULL")
        plan[0] = NULL
        with nogil:
            try_planning(planning, &planner, source, result, options)
        plan[0] = <pyresize_plan*>planner.plan
        return PYRESIZE_OK
    except Exception as caught:
        free_plan(planner.plan)
        if error != NULL:
            message = str(caught).encode()[:sizeof(error.message) - 1]
            memcpy(error.message, <const char*>message, len(message) + 1)
        if isinstance(caught, MemoryError):
            return PYRESIZE_NO_MEMORY
        return PYRESIZE_UNSUPPORTED if isinstance(caught, TypeError) else PYRESIZE_INVALID
    finally:
        end_plan(&planner)


cdef int api_plan_resize(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                         const pyresize_resize_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_resize, plan, source, result, options, error)


cdef int api_plan_pad(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                      const pyresize_pad_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_pad, plan, source, result, options, error)


cdef int api_plan_patches(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                          const pyresize_patches_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_patches, plan, source, result, options, error)


cdef int api_plan_normalize(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                            const pyresize_normalize_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_normalize, plan, source, result, options, error)


cdef size_t api_scratch_bytes(const pyresize_plan* plan) noexcept nogil:
    return max((<const Plan*>plan).scratch_bytes, 1) if plan else 1


cdef int api_part_count(const pyresize_plan* plan, int threads) noexcept nogil:
    return part_count(<const Plan*>plan, threads) if plan else 1


cdef int api_run(const pyresize_plan* plan, const void* source, void* result, void* scratch, int part,
                 int parts) noexcept nogil:
    if plan == NULL or source == NULL or result == NULL or scratch == NULL or not 0 <= part < parts:
        return PYRESIZE_INVALID
    run_part(<const Plan*>plan, <char*>source, <char*>result, <char*>scratch, part, parts)
    return PYRESIZE_OK


cdef void api_free_plan(pyresize_plan* plan) noexcept nogil:
    free_plan(<Plan*>plan)


cdef const char* api_status_message(int status) noexcept nogil:
    if status == PYRESIZE_OK:
        return "no error"
    if status == PYRESIZE_UNSUPPORTED:
        return "the operation does not take this dtype"
    return "out of memory" if status == PYRESIZE_NO_MEMORY else "invalid argument"


cdef pyresize_api api = pyresize_api(
    PYRESIZE_ABI_VERSION, sizeof(pyresize_api), api_plan_resize, api_plan_pad, api_plan_patches, api_plan_normalize,
    api_scratch_bytes, api_part_count, api_run, api_free_plan, api_status_message,
)
c_api = PyCapsule_New(&api, PYRESIZE_CAPSULE, NULL)
