# Patches, cut directly or by way of a band.


cdef int plan_patches(Planner* planner, const Layout* image, const Layout* patches,
                      const PatchesRequest* request) except -1 nogil:
    cdef int rank = request.spatial_rank, batch_rank = image.rank - rank - 1, axis, i
    check_copy(image, patches, rank, request.adds)
    if batch_rank < 0:
        invalid("patches: a source of rank {} has no room for {} spatial axes and the channels", image.rank, rank)
    for i in range(batch_rank + 1):
        axis = i if i < batch_rank else patches.rank - 1
        if patches.shape[axis] != image.shape[i if i < batch_rank else image.rank - 1]:
            invalid("patches: axis {} of the result has size {}, unlike the source's", axis, patches.shape[axis])
    if is_empty(patches) or is_empty(image):
        return 0 if request.adds else plan_fill(planner, patches, request.fill)
    if request.adds and plan_small_folds(planner, image[0], patches[0], request):
        return 0
    if not request.adds and should_stage(image, patches[0], request):
        return plan_staged(planner, image[0], patches[0], request)
    return plan_windows_of(planner, image, patches, request)
