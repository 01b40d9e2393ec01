# Resizes to given sizes.


@cython.no_gc
cdef class ResizeCut(ShortCut):
    cdef Options options
    cdef Lengths sizes

    cdef ShortCut begin(self, CutKind kind, tuple places, size, layout):
        cdef Options options = read_options(places)
        self.name, self.stated, self.has_transpose = "resize", read_letters(layout), kind == RESIZE_CUT
        self.options, self.sizes = options, read_lengths(as_tuple(size), 1)
        sign_four(&self.signature, kind, self.sizes.count, options.like, options.mode)
        sign_four(&self.signature, options.coordinates, options.nearest_mode, options.edge, 0)
        sign_four(&self.signature, options.antialias, options.exclude_outside, 0, 0)
        sign_real(&self.signature, options.cubic_a)
        sign_each(&self.signature, self.sizes.items, self.sizes.count)
        return self if self.sizes.count else no_short_cut

    cdef Letters guess(self, const Layout* source, bint is_image) noexcept:
        if self.sizes.count == source.rank <= 2:  # of more, some libraries ask which ones were named
            return all_spatial(source.rank)
        return ShortCut.guess(self, source, is_image)

    cdef int request(self, ResizeRequest* request, const Layout* source, Letters letters) except -1:
        cdef int i, axis
        begin_request(request, self.options, source.item.dtype)
        request.axis_count = letters.count
        for i in range(letters.count):
            axis = letters.first + i
            request.axes[i] = whole_axis(axis, source.shape[axis], self.sizes.items[i])
        settle_axes(request, source.rank, source.shape, True)
        return 0

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef ResizeRequest request
        cdef Py_ssize_t longest = 0
        cdef int i
        if letters.count != self.sizes.count:
            return False
        for i in range(letters.count):
            result.shape[letters.first + i] = self.sizes.items[i]
            longest = max(longest, self.sizes.items[i], source.shape[letters.first + i])
        if longest <= PIECE_OUTPUTS:
            return True
        self.request(&request, source, letters)
        return largest_table(&request, source.item.dtype).nbytes <= MOST_PLAN_BYTES

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef ResizeRequest request
        self.request(&request, source, letters)
        request.gradient = transposed
        return plan_resize(&plan.planner, (result if transposed else source)[0], (source if transposed else result)[0],
                           &request)


cpdef ShortCut resize_cut(tuple options, size, layout):
    """`options` are as FusedPass takes them, for one weighted sum that does not extrapolate."""
    return (<ResizeCut>ResizeCut.__new__(ResizeCut)).begin(RESIZE_CUT, options, size, layout)


def named_resize_cut(dict table, size, mode, like, layout, antialias) -> ShortCut:
    """`table` has the options for each `like`, `mode` and `antialias`."""
    if not (type(mode) is type(like) is str and (antialias is None or type(antialias) is bool)):
        return no_short_cut
    options = table.get((like, mode, antialias))
    return no_short_cut if options is None else resize_cut(options, size, layout)
