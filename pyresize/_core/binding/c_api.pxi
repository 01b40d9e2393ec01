# The functions behind pyresize.h. They check what the ops would have checked, and turn exceptions into codes.

ctypedef int (*Planning)(Planner* planner, Layout* source, Layout* result, const void* options) except -1 nogil


cdef int read_struct(void* own, size_t own_size, const void* given) except -1 nogil:
    """An older header gives a shorter struct, whose missing fields are 0; a newer one gives a longer struct."""
    if given == NULL or not sizeof(size_t) < (<const size_t*>given)[0] <= 4096:
        invalid("a layout or the options are NULL, or have no struct_size")
    cdef size_t at, size = (<const size_t*>given)[0]
    for at in range(own_size, size):
        if (<const char*>given)[at]:
            invalid("a layout or the options set a field at byte {}, but this pyresize knows only {} bytes of them; "
                    "upgrade pyresize", at, own_size)
    memset(own, 0, own_size)
    memcpy(own, given, min(own_size, size))
    return 0


cdef int wrong_constant(const char* field, int value, const char* enum_name) except -1 with gil:
    raise ValueError(f"{field.decode()} is {value:#x}; give 0 or a {enum_name.decode()}")


cdef int check_constant(const char* field, int value, int first, int last, const char* enum_name) except -1 nogil:
    if value and not first <= value <= last:
        wrong_constant(field, value, enum_name)
    return 0


cdef bint is_on(const char* field, int value) except -1 nogil:
    if value not in (0, PYRESIZE_ON, PYRESIZE_OFF):
        wrong_constant(field, value, "pyresize_switch")
    return value == PYRESIZE_ON


cdef int import_layout(Layout* layout, const pyresize_layout* given, int most_rank) except -1 nogil:
    cdef pyresize_layout own
    cdef int axis
    read_struct(&own, sizeof(own), given)
    if not 0 <= own.rank <= most_rank or own.rank and own.shape == NULL:
        invalid("a layout has rank {}; it needs a shape, and a rank up to {}", own.rank, most_rank)
    check_constant("a layout's dtype", own.dtype, PYRESIZE_UINT8, PYRESIZE_FLOAT64, "pyresize_dtype")
    if own.dtype == PYRESIZE_OPAQUE and own.item_bytes <= 0:
        invalid("a layout has no dtype, and item_bytes {}; give a pyresize_dtype", own.item_bytes)
    layout.item = Item(own.dtype, size_of(own.dtype) if own.dtype else own.item_bytes, False)
    layout.rank, layout.offset = own.rank, 0
    cdef Py_ssize_t size = layout.item.size
    for axis in range(own.rank - 1, -1, -1):
        if not 0 <= own.shape[axis] <= PY_SSIZE_T_MAX // 4 // size:
            invalid("axis {} has size {}, which is negative or too large", axis, own.shape[axis])
        layout.shape[axis], layout.strides[axis] = own.shape[axis], own.strides[axis] if own.strides else size
        size *= max(own.shape[axis], 1)
    return 0


cdef int import_options(Options* options, const pyresize_resize_options* own) except -1 nogil:
    cdef double cubic_a = own.cubic_a[0] if own.cubic_a else NAN
    check_constant("resize: like", own.like, PYRESIZE_PILLOW, PYRESIZE_PILLOW + library_count - 1, "pyresize_like")
    if own.mode and not has_mode(library_of(own.like), own.mode):
        wrong_constant("resize: mode", own.mode, "pyresize_mode that this library has")
    is_on("resize: antialias", own.antialias)
    is_on("resize: exclude_outside", own.exclude_outside)
    check_constant("resize: coordinates", own.coordinates, PYRESIZE_HALF_PIXEL, PYRESIZE_TF_HALF_PIXEL_FOR_NN,
                   "pyresize_coordinates")
    check_constant("resize: nearest_mode", own.nearest_mode, PYRESIZE_ROUND_PREFER_FLOOR, PYRESIZE_CEIL_FLOAT32,
                   "pyresize_nearest_mode")
    check_constant("resize: edge", own.edge, PYRESIZE_EDGE_NEAREST, PYRESIZE_EDGE_REFLECT, "pyresize_edge")
    if fabs(cubic_a) > 10:
        invalid("resize: cubic_a must be from -10 to 10")
    options[0] = Options(own.like, own.mode, own.antialias, own.coordinates, own.nearest_mode, own.exclude_outside,
                         own.edge, cubic_a)
    return 0


cdef int import_request(ResizeRequest* request, const pyresize_resize_options* own, const Layout* image,
                        const Layout* resized, int resized_dtype) except -1 nogil:
    cdef int i, index = -1, rank = min(image.rank, resized.rank)
    cdef Options options
    import_options(&options, own)
    begin_request(request, options, resized_dtype)
    if not 0 < own.axis_count <= rank or own.axes == NULL:
        invalid("resize: axis_count is {}; give from 1 to {} axes", own.axis_count, rank)
    cdef const Library* library = library_of(own.like)
    for i in range(own.axis_count):
        if not index < own.axes[i] < rank:
            invalid("resize: axes must ascend and be below the rank, but entry {} is {}", i, own.axes[i])
        index = own.axes[i]
        request.axes[i] = Axis(index, image.shape[index], resized.shape[index], 0, 0, 0,
                               kept_scale(library, own.scales[i]) if own.scales else 0, own.box != NULL,
                               own.box[2 * i] if own.box else 0, own.box[2 * i + 1] if own.box else 0)
        request.axes[i].boxed = not is_whole_box(&request.axes[i])
    request.axis_count = own.axis_count
    settle_axes(request, image.rank, image.shape, True)
    index = request.axes[request.axis_count - 1].index
    request.alpha, request.gradient = is_on("resize: alpha", own.alpha), is_on("resize: gradient", own.gradient)
    if request.alpha and (request.gradient or index == image.rank - 1 or image.shape[image.rank - 1] < 2):
        invalid("resize: alpha needs a last axis of 2 or more channels that is not resized, and has no gradient")
    request.channel_axis, request.fill = image.rank - 1, Fill(<const char*>own.fill, -1)
    return 0


cdef int import_resize(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_resize_options own
    cdef ResizeRequest request
    read_struct(&own, sizeof(own), given)
    if own.gradient != PYRESIZE_ON:
        import_request(&request, &own, source, result, result.item.dtype)
    elif is_integer(source.item.dtype) or is_integer(result.item.dtype):
        unsupported("resize: a gradient must be floating-point")
    else:
        import_request(&request, &own, result, source, result.item.dtype)
    return plan_resize(planner, source[0], result[0], &request)


cdef int check_range(const char* message, const Py_ssize_t* values, int count, Py_ssize_t least) except -1 nogil:
    cdef int i
    if values:
        for i in range(count):
            if not least <= values[i] <= MAX_AXIS:
                invalid(message, values[i])
    return 0


cdef int read_pad(pyresize_pad_options* own, Fill* fill, const void* given, int rank) except -1 nogil:
    read_struct(own, sizeof(pyresize_pad_options), given)
    check_constant("pad: mode", own.mode, PYRESIZE_PAD_CONSTANT, PYRESIZE_PAD_WRAP, "pyresize_pad_mode")
    own.mode = own.mode if own.mode else PYRESIZE_PAD_CONSTANT
    if own.before == NULL:
        invalid("pad: give the widths in `before`")
    cdef bint per_channel = is_on("pad: fill_per_channel", own.fill_per_channel)
    if per_channel and not 0 <= own.fill_axis < rank:
        invalid("pad: fill_axis is {}, but the rank is {}", own.fill_axis, rank)
    fill[0] = Fill(<const char*>own.fill, own.fill_axis if per_channel and own.fill else -1)
    return check_range("pad: a width of {} is past the limit of 2**40", own.before, rank, -MAX_AXIS)


cdef int import_pad(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_pad_options own
    cdef Fill fill
    read_pad(&own, &fill, given, source.rank)
    return plan_pad(planner, source[0], result, own.mode, own.before, fill, False)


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
    cdef bint per_channel = is_on("patches: fill_per_channel", own.fill_per_channel)
    request.fill = Fill(<const char*>own.fill, result.rank - 1 if per_channel else -1)
    for i in range(own.spatial_rank):
        request.stride[i] = own.stride[i] if own.stride else 1
        request.dilation[i] = own.dilation[i] if own.dilation else 1
        request.before[i] = own.before[i] if own.before else 0
    return plan_patches(planner, source, result, &request)


cdef int read_normalize(Scaling* scaling, const void* given, const Layout* result) except -1 nogil:
    """Returns the axis of the channels."""
    cdef pyresize_normalize_options own
    read_struct(&own, sizeof(own), given)
    if own.mean == NULL or own.std == NULL or not own.max_value > 0 or not 0 <= own.channel_axis < result.rank:
        invalid("normalize: give mean, std, a positive max_value and a channel_axis below {}", result.rank)
    scaling[0] = Scaling(own.mean, own.std, own.max_value, result.shape[own.channel_axis])
    return own.channel_axis


cdef int import_normalize(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef ResizeRequest request
    cdef Scaling scaling
    cdef int channel_axis = read_normalize(&scaling, given, result)
    begin_request(&request, Options(0, 0, 0, 0, 0, 0, 0, NAN), source.item.dtype)
    set_scaling(&request, &scaling, channel_axis, result)
    return plan_resize(planner, source[0], result[0], &request)


cdef int cut_window(Layout* source, const pyresize_fused_options* own) except -1 nogil:
    cdef Py_ssize_t start, size
    cdef int axis
    check_range("fused: a window starts at {}; give 0 to 2**40", own.window_start, source.rank, 0)
    for axis in range(source.rank):
        start = own.window_start[axis] if own.window_start else 0
        size = own.window_shape[axis] if own.window_shape else source.shape[axis] - start
        if not 0 < size <= source.shape[axis] - start:
            invalid("fused: a window of {} from {} on is empty, or outside axis {}", size, start, axis)
        narrow_axis(source, axis, start, start + size)
    return 0


cdef int fuse_resize(Fused* fused, const pyresize_fused_options* own, const Layout* source,
                     const Layout* result) except -1 nogil:
    cdef pyresize_resize_options resize
    cdef Layout resized = result[0]
    cdef int axis
    read_struct(&resize, sizeof(resize), own.resize)
    if own.resized_shape:
        memcpy(resized.shape, own.resized_shape, resized.rank * sizeof(Py_ssize_t))
    check_range("fused: a resized size is {}; give 1 to 2**40", resized.shape, resized.rank, 1)
    fused.resized = source.item if own.normalize else result.item
    import_request(&fused.resize, &resize, source, &resized, fused.resized.dtype)
    if fused.resize.gradient:
        invalid("fused: the resize cannot be a gradient")
    for axis in range(fused.resize.axis_count):
        fused.resize.axes[axis].count = fused.resize.axes[axis].size
    check_resize(&fused.resize, source, &resized)
    for axis in range(resized.rank):
        fused.frame[axis] = whole_span(resized.shape[axis])
    return 0


cdef int fuse_pad(Fused* fused, const void* given, const Layout* result) except -1 nogil:
    cdef pyresize_pad_options pad
    cdef Fill fill
    cdef int axis
    read_pad(&pad, &fill, given, result.rank)
    if pad.mode != PYRESIZE_PAD_CONSTANT:
        invalid("fused: the pad's mode must be PYRESIZE_PAD_CONSTANT")
    for axis in range(result.rank):
        if must_stay_whole(fused, axis) and (pad.before[axis] or result.shape[axis] != fused.frame[axis].size):
            invalid("fused: axis {} ends in alpha, so it cannot be cropped or padded", axis)
        fused.padded |= add_frame(fused, axis, -pad.before[axis], 1, result.shape[axis])
    fused.fill = fill
    return 0


cdef int import_fused(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_fused_options own
    cdef Fused fused
    cdef int axis
    read_struct(&own, sizeof(own), given)
    if source.rank != result.rank:
        invalid("the source has rank {} and the result rank {}", source.rank, result.rank)
    cut_window(source, &own)
    begin_fused(&fused, source.rank, source.shape, source.item)
    if own.resize:
        fuse_resize(&fused, &own, source, result)
    if own.pad:
        fuse_pad(&fused, own.pad, result)
    for axis in range(result.rank):
        if result.shape[axis] != fused.frame[axis].size:
            invalid("fused: axis {} has size {}, but {} in the result; give a pad", axis, fused.frame[axis].size,
                    result.shape[axis])
    if own.normalize:
        axis = read_normalize(&fused.scaling, own.normalize, result)
        fused.scaling_axis = axis if fused.scaling.channels > 1 else -1
    if not is_one_pass(&fused):
        invalid("fused: the channels of the normalize or of the fill cannot be resized or padded, and "
                "tf_crop_and_resize cannot be normalized; plan these steps one by one")
    return plan_fused(planner, source[0], result[0], &fused)


cdef int import_warp_options(WarpRequest* request, const pyresize_warp_options* own) except -1 nogil:
    cdef const WarpLibrary* library = warps_of(own.like)
    memset(request, 0, sizeof(WarpRequest))
    check_constant("warp: mode", own.mode, PYRESIZE_LINEAR, PYRESIZE_CUBIC, "pyresize_mode up to PYRESIZE_CUBIC")
    check_constant("warp: edge", own.edge, PYRESIZE_WARP_CONSTANT,
                   PYRESIZE_WARP_SHORT_WRAP if library.has_spline else PYRESIZE_WARP_WRAP,
                   "pyresize_warp_edge that this library has")
    request.library, request.rank = library, own.axis_count
    request.mode = own.mode if own.mode else PYRESIZE_LINEAR
    request.edge = own.edge if own.edge else PYRESIZE_WARP_CONSTANT
    request.inverse, request.alpha = is_on("warp: inverse", own.inverse), is_on("warp: alpha", own.alpha)
    request.align_corners = is_on("warp: align_corners", own.align_corners)
    request.gradient = is_on("warp: gradient", own.gradient)
    if request.inverse and not library.goes_forwards or request.align_corners and not library.has_corners:
        invalid("warp: this library has no inverse, or no align_corners")
    if not is_on("warp: prefiltered", own.prefiltered) and library.has_spline and request.mode == PYRESIZE_CUBIC:
        invalid("warp: this library's cubic mode reads a spline's coefficients; give those, and set prefiltered")
    if not 2 <= own.axis_count <= library.most_rank or own.axes == NULL:
        invalid("warp: axis_count is {}; give from 2 to {} axes", own.axis_count, library.most_rank)
    if not 0 <= own.matrix_rows - own.axis_count <= 1 or own.matrices == NULL:
        invalid("warp: matrix_rows is {}; give matrices of {} rows, or one more", own.matrix_rows, own.axis_count)
    return 0


cdef int import_warp(Planner* planner, Layout* source, Layout* result, const void* given) except -1 nogil:
    cdef pyresize_warp_options own
    cdef WarpRequest request
    read_struct(&own, sizeof(own), given)
    import_warp_options(&request, &own)
    cdef const Layout* image = result if request.gradient else source
    cdef const Layout* warped = source if request.gradient else result
    cdef int i, stacked = is_on("warp: stacked", own.stacked), added = warped.rank - image.rank, axis = stacked - 1
    if not 0 <= added <= stacked:
        invalid("warp: the source has rank {} and the result rank {}", image.rank, warped.rank)
    request.channel_axis = own.channel_axis if is_on("warp: has_channels", own.has_channels) else -1
    for i in range(request.rank):
        if not axis < own.axes[i] < warped.rank or own.axes[i] == request.channel_axis:
            invalid("warp: axes must ascend, after a stack's and without the channels', but entry {} is {}", i,
                    own.axes[i])
        axis = request.axes[request.rank - 1 - i] = own.axes[i]
        request.extents[request.rank - 1 - i].size = image.shape[axis - added]
        request.extents[request.rank - 1 - i].result_size = warped.shape[axis]
    if own.has_channels == PYRESIZE_ON and not stacked <= own.channel_axis < warped.rank:
        invalid("warp: channel_axis is {}, but must be from {} to {}", own.channel_axis, stacked, warped.rank - 1)
    request.value_dtype, request.warped_dtype = image.item.dtype, warped.item.dtype
    request.fill = Fill(<const char*>own.fill,
                        request.channel_axis if is_on("warp: fill_per_channel", own.fill_per_channel) else -1)
    request.coordinate_steps[0] = stacked * sizeof(Matrix)
    cdef Py_ssize_t index, count = warped.shape[0] if stacked else 1
    if count > MAX_AXIS:
        invalid("warp: a stack of {} is past the limit of 2**40", count)
    cdef Matrix* matrices = <Matrix*>allocate(planner.memory.temporary, count * sizeof(Matrix))
    for index in range(count):
        read_matrix(&matrices[index], own.matrices + index * own.matrix_rows * (request.rank + 1), own.matrix_rows,
                    &request)
    return plan_warp(planner, image[0], warped, &request, matrices, count)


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


cdef int api_plan_fused(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                        const pyresize_fused_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_fused, plan, source, result, options, error)


cdef int api_plan_warp(pyresize_plan** plan, const pyresize_layout* source, const pyresize_layout* result,
                       const pyresize_warp_options* options, pyresize_error* error) noexcept nogil:
    return plan_for_c(import_warp, plan, source, result, options, error)


cdef size_t api_scratch_bytes(const pyresize_plan* plan) noexcept nogil:
    return (<const Plan*>plan).scratch_bytes if plan else 1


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
    api_plan_fused, api_plan_warp, api_scratch_bytes, api_part_count, api_run, api_free_plan, api_status_message,
)
c_api = PyCapsule_New(&api, PYRESIZE_CAPSULE, NULL)
