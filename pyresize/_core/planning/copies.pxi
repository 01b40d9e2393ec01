# Pad and patches, forwards and transposed, as mappings. When adding, `image` is the plan's result, and must be zero.


cdef int check_copy(const Layout* image, const Layout* copy, int extra_rank, bint adds) except -1 nogil:
    if not same_item(image.item, copy.item):
        unsupported("source and result must have one dtype")
    if adds and (image.item.swapped or image.item.dtype not in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64)):
        unsupported("sums need float32 or float64")
    if copy.rank != image.rank + extra_rank:
        invalid("the result has rank {}, but needs rank {}", copy.rank, image.rank + extra_rank)
    return 0


cdef int plan_pad(Planner* planner, Layout image, const Layout* padded, int mode, const Py_ssize_t* before, Fill fill,
                  bint adds) except -1 nogil:
    cdef Mapping mapping
    cdef Py_ssize_t after, start, stop
    cdef Loop loop
    cdef bint repeats_one
    cdef int axis
    check_copy(&image, padded, 0, adds)
    begin_mapping(&mapping, &image, padded)
    for axis in range(image.rank):
        after = padded.shape[axis] - image.shape[axis] - before[axis]
        start, stop = max(-before[axis], 0), image.shape[axis] + min(after, 0)
        if stop <= start:
            start = stop = 0
        narrow_axis(&image, axis, start, stop)
        if stop == start and padded.shape[axis] and mode != PYRESIZE_PAD_CONSTANT:
            invalid("pad: axis {} of x is empty or cropped away, so only mode='constant' can extend it", axis)
        loop = Loop(padded.shape[axis], padded.strides[axis], image.strides[axis],
                    use_fill(&mapping, fill, padded, axis))
        if before[axis] > 0 or after > 0:
            loop.source_step = 1
            repeats_one = mode != PYRESIZE_PAD_CONSTANT and stop - start == 1
            add_mapped(&mapping, Mapped(stop - start, image.strides[axis], -max(before[axis], 0),
                                        PYRESIZE_PAD_EDGE if repeats_one else mode, NULL, loop, Loop(1, 0, 1, 0)))
        else:
            add_loop(&mapping.plain, loop)
    if is_empty(padded) or is_empty(&image):
        return 0 if adds else plan_fill(planner, padded, fill)
    mapping.source_offset, mapping.adds = image.offset, adds
    return plan_mapping(planner, &mapping)


cdef inline Py_ssize_t covered(const Layout* patches, const PatchesRequest* request, int i) noexcept nogil:
    """The padded samples that the patches span along spatial axis i."""
    cdef int rank = request.spatial_rank, axis = patches.rank - 1 - 2 * rank + i
    return (patches.shape[axis] - 1) * request.stride[i] + (patches.shape[axis + rank] - 1) * request.dilation[i] + 1


cdef inline bint is_padded(const Layout* image, const Layout* patches, const PatchesRequest* request,
                           int i) noexcept nogil:
    cdef Py_ssize_t size = image.shape[image.rank - 1 - request.spatial_rank + i]
    return request.before[i] > 0 or covered(patches, request, i) - request.before[i] > size


cdef int plan_windows_of(Planner* planner, const Layout* image, const Layout* patches,
                         const PatchesRequest* request) except -1 nogil:
    cdef Mapping mapping
    cdef int rank = request.spatial_rank, batch_rank = image.rank - rank - 1, axis, i
    begin_mapping(&mapping, image, patches)
    for i in range(batch_rank + 1):
        axis = i if i < batch_rank else patches.rank - 1
        add_loop(&mapping.plain, Loop(patches.shape[axis], patches.strides[axis],
                                      image.strides[i if i < batch_rank else image.rank - 1],
                                      use_fill(&mapping, request.fill, patches, axis)))
    cdef Py_ssize_t step, window_step = 0
    cdef Loop position, kernel
    mapping.adds = request.adds
    if request.window:
        window_step = image.item.size
        for i in range(rank):
            window_step *= patches.shape[batch_rank + rank + i]
        mapping.side, mapping.side_bytes = request.window, window_step
    for i in range(rank):
        axis, step = batch_rank + i, image.strides[batch_rank + i]
        window_step //= patches.shape[axis + rank]
        position = Loop(patches.shape[axis], patches.strides[axis], request.stride[i], 0)
        kernel = Loop(patches.shape[axis + rank], patches.strides[axis + rank], request.dilation[i], window_step)
        if request.adds or request.before[i] or is_padded(image, patches, request, i):
            add_mapped(&mapping, Mapped(image.shape[axis], step, -request.before[i], PYRESIZE_PAD_CONSTANT, NULL,
                                        position, kernel))
        else:
            add_loop(&mapping.plain, shortened(position, position.count, position.source_step * step))
            add_loop(&mapping.plain, shortened(kernel, kernel.count, kernel.source_step * step))
    return plan_mapping(planner, &mapping)
