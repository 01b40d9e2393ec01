# Patches, cut directly or by way of a band.


cdef inline bint has_planes(const Layout* layout, int spatial_axis) noexcept nogil:
    """Whether its channels lie further apart than the samples of this axis."""
    return magnitude(layout.strides[layout.rank - 1]) > magnitude(layout.strides[spatial_axis])


cdef Layout with_channels_in_batch(Layout layout, int batch_rank) noexcept nogil:
    cdef int axis, last = layout.rank - 1
    cdef Py_ssize_t channels = layout.shape[last], stride = layout.strides[last]
    ensure(layout.rank < MAX_DIMS)
    for axis in range(last, batch_rank, -1):
        layout.shape[axis], layout.strides[axis] = layout.shape[axis - 1], layout.strides[axis - 1]
    layout.shape[batch_rank], layout.strides[batch_rank] = channels, stride
    layout.rank, layout.shape[last + 1], layout.strides[last + 1] = last + 2, 1, layout.item.size
    return layout


cdef int plan_patches(Planner* planner, const Layout* image, const Layout* patches,
                      const PatchesRequest* request) except -1 nogil:
    """Returns 1 if the plan adds to the image, which must then be zero."""
    cdef int rank = request.spatial_rank, batch_rank = image.rank - rank - 1, axis, i
    check_copy(image, patches, rank, request.adds)
    if batch_rank < 0:
        invalid("patches: a source of rank {} has no room for {} spatial axes and the channels", image.rank, rank)
    for i in range(batch_rank + 1):
        axis = i if i < batch_rank else patches.rank - 1
        if patches.shape[axis] != image.shape[i if i < batch_rank else image.rank - 1]:
            invalid("patches: axis {} of the result has size {}, unlike the source's", axis, patches.shape[axis])
    if is_empty(patches) or is_empty(image):
        return 1 if request.adds else plan_fill(planner, patches, request.fill)
    if request.adds and (plan_small_folds(planner, image[0], patches[0], request)
                         or plan_phased_folds(planner, image, patches, request)):
        return 0
    if not request.adds and should_stage(image, patches[0], request):
        # A band of whole planes is written in one long run, where one of rows would be many short ones.
        if has_planes(image, batch_rank) and has_planes(patches, batch_rank) and request.fill.axis < 0:
            return plan_staged(planner, with_channels_in_batch(image[0], batch_rank),
                               with_channels_in_batch(patches[0], batch_rank), request)
        return plan_staged(planner, image[0], patches[0], request)
    plan_windows_of(planner, image, patches, request)
    return request.adds
