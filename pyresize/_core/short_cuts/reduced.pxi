# Resizes to given sizes with a reducing_gap: one short cut to the means of blocks, and another from there.


@cython.final
@cython.no_gc
cdef class BlockMeansCut(ShortCut):
    cdef Reduction[2] blocks

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef int i
        for i in range(letters.count):
            result.shape[letters.first + i] = divide_up(self.blocks[i].stop - self.blocks[i].start,
                                                        self.blocks[i].length)
        return True

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef BlocksRequest request = BlocksRequest(-1, -1, -1, False, 1, 1)
        cdef Layout samples = source[0]
        cdef int i
        for i in range(letters.count):
            add_reduction(&request, &samples, letters.first + i, self.blocks[i])
        return plan_block_means(&plan.planner, &samples, result, &request)


@cython.final
@cython.no_gc
cdef class FromMeansCut(ResizeCut):
    cdef Axis[2] axes

    cdef int request(self, ResizeRequest* request, const Layout* source, Letters letters) except -1:
        ResizeCut.request(self, request, source, letters)
        memcpy(request.axes, self.axes, letters.count * sizeof(Axis))
        return 0


@cython.final
@cython.no_gc
cdef class ReducedCut(ResizeCut):
    cdef double gap

    cdef object run_read(self, x, const Layout* source, Letters letters, out, threads):
        cdef BlockMeansCut first = BlockMeansCut.__new__(BlockMeansCut)
        cdef FromMeansCut second = FromMeansCut.__new__(FromMeansCut)
        cdef Layout between
        cdef Py_ssize_t longest = 1
        cdef int i, mode = read_options(self.options).mode
        if letters.count != self.sizes.count or letters.count > 2:
            return None
        for i in range(letters.count):
            second.axes[i] = whole_axis(letters.first + i, source.shape[letters.first + i], self.sizes.items[i])
            first.blocks[i] = reduce_axis(&second.axes[i], mode, self.gap)
            longest = max(longest, first.blocks[i].length)
        if longest == 1:
            return ResizeCut.run_read(self, x, source, letters, out, threads)
        first.name, first.arguments = self.name, ("means", self.arguments)
        second.name, second.arguments = self.name, ("from means", self.arguments, signature_of(source, letters))
        second.options, second.sizes = self.options, self.sizes
        if (means := first.run_read(x, source, letters, None, threads)) is None:
            return None
        read_layout(&between, means)
        return second.run_read(means, &between, letters, out, threads)


def reduced_cut(tuple options, size, layout, double gap) -> ShortCut:
    cdef ReducedCut cut = ReducedCut.__new__(ReducedCut)
    cut.gap = gap
    return cut.begin(options, size, layout, ("reduced", gap))
