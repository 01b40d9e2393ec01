# Warps by one matrix or by a map, with zeros outside if anything, and no spline.


@cython.final
@cython.no_gc
cdef class WarpCut(ShortCut):
    cdef WarpRequest options  # with no axes yet
    cdef Lengths sizes  # of none for the input's
    cdef object numbers  # the matrix or the map
    cdef Py_ssize_t[MOST_USUAL_RANK] map_steps  # along the spatial axes
    cdef Py_ssize_t stack_count, stack_step  # 0 for a map that serves the whole batch

    cdef Letters guess(self, const Layout* source, bint is_image) noexcept:
        if source.rank == self.options.rank or self.options.library.array_order:
            return all_spatial(self.options.rank)
        return ShortCut.guess(self, source, is_image)

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef bint has_batch = letters.rank > letters.count + (letters.channel >= 0)
        cdef int i
        if letters.count != self.options.rank or self.stack_count and not (
            has_batch and source.shape[0] == self.stack_count
        ):
            return False
        for i in range(letters.count):
            if source.shape[letters.first + i] > LONGEST_USUAL_AXIS:
                return False
            if self.sizes.count:
                result.shape[letters.first + i] = self.sizes.items[i]
        return True

    cdef void request(self, WarpRequest* request, const Layout* source, const Layout* result,
                      Letters letters) noexcept:
        cdef int i, axis
        request[0] = self.options
        request.channel_axis, request.coordinate_steps[0] = letters.channel, self.stack_step
        request.value_dtype = request.warped_dtype = source.item.dtype
        for i in range(letters.count):
            axis = request.axes[i] = letters.first + letters.count - 1 - i
            request.extents[i].size, request.extents[i].result_size = source.shape[axis], result.shape[axis]
            request.coordinate_steps[axis] = self.map_steps[axis - letters.first]

    cdef object coordinates(self, const Layout* source, const Layout* result, Letters letters):
        cdef WarpRequest request
        if self.options.map.dtype:
            return self.numbers
        self.request(&request, source, result, letters)
        return read_matrices(self.numbers, &request)

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef WarpRequest request
        self.request(&request, source, result, letters)
        return plan_warp(&plan.planner, source[0], result, &request, NULL, 0)


cdef WarpCut begin_warp_cut(CutKind kind, tuple options, numbers, layout):
    """None where a spline comes first."""
    cdef WarpCut cut = WarpCut.__new__(WarpCut)
    read_warp_options(&cut.options, options)
    cut.name, cut.stated = "warp" if kind == WARP_CUT else "sample", read_letters(layout)
    cut.numbers, cut.options.fill = numbers, Fill(NULL, -1)
    sign_four(&cut.signature, kind, cut.options.mode, cut.options.edge,
              2 * cut.options.align_corners + cut.options.inverse)
    sign(&cut.signature, <size_t>cut.options.library)
    return None if cut.options.library.has_spline and cut.options.mode == PYRESIZE_CUBIC else cut


def warp_cut(tuple options, matrix, size, layout) -> ShortCut:
    """`options` are as WarpPass takes them, or None. `matrix` is a float64 array of a shape that the library takes."""
    cdef WarpCut cut = None if options is None else begin_warp_cut(WARP_CUT, options, matrix, layout)
    cdef tuple sizes = as_tuple(size)
    if cut is None or PyArray_NDIM(checked_array(matrix)) != 2:
        return no_short_cut
    cut.options.rank, cut.sizes = <int>PyArray_DIMS(<PyArrayObject*>matrix)[1] - 1, read_lengths(sizes, 1)
    sign_four(&cut.signature, cut.options.rank, cut.sizes.count, 0, 0)
    sign_each(&cut.signature, cut.sizes.items, cut.sizes.count)
    return cut if size is None or cut.sizes.count == cut.options.rank else no_short_cut


def sample_cut(tuple options, coordinates, layout) -> ShortCut:
    """`options` are as WarpPass takes them, or None."""
    cdef WarpCut cut = None if options is None else begin_warp_cut(SAMPLE_CUT, options, coordinates, layout)
    cdef Layout points
    if cut is None or not (cut.options.library.has_map and PyArray_CheckExact(coordinates)
                           and 3 <= PyArray_NDIM(<PyArrayObject*>coordinates) <= MOST_USUAL_RANK):
        return no_short_cut
    read_layout(&points, coordinates)
    cdef bint leads = cut.options.library.array_order
    cdef int axis = 0 if leads else points.rank - 1, rank = <int>min(points.shape[axis], 4), i
    cdef int stacks = points.rank - 1 - rank
    if (not 2 <= rank <= cut.options.library.most_rank or not 0 <= stacks <= (not leads) or is_empty(&points)
            or points.item.dtype not in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64) or points.item.swapped):
        return no_short_cut
    cut.options.rank = cut.sizes.count = rank
    set_map(&cut.options, points.item.dtype, points.strides[axis])
    cut.stack_count, cut.stack_step = stacks * points.shape[0], stacks * points.strides[0]
    for i in range(rank):
        cut.sizes.items[i], cut.map_steps[i] = points.shape[leads + stacks + i], points.strides[leads + stacks + i]
    sign_layout(&cut.signature, &points)
    return cut
