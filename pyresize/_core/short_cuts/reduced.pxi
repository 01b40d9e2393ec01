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

    cdef object run_read(self, x, Layout* layouts, Letters letters, out, threads):
        cdef const Layout* source = &layouts[0]
        cdef BlockMeansCut first = BlockMeansCut.__new__(BlockMeansCut)
        cdef FromMeansCut second = FromMeansCut.__new__(FromMeansCut)
        cdef Py_ssize_t longest = 1
        cdef int i
        if letters.count != self.sizes.count or letters.count > 2:
            return None
        for i in range(letters.count):
            second.axes[i] = whole_axis(letters.first + i, source.shape[letters.first + i], self.sizes.items[i])
            first.blocks[i] = reduce_axis(&second.axes[i], self.options.mode, self.gap)
            longest = max(longest, first.blocks[i].length)
        if longest == 1:
            return ResizeCut.run_read(self, x, layouts, letters, out, threads)
        first.name = second.name = self.name
        second.options, second.sizes = self.options, self.sizes
        sign(&first.signature, BLOCK_MEANS_CUT)
        sign_also(&first.signature, &self.signature)
        sign(&second.signature, FROM_MEANS_CUT)
        sign_also(&second.signature, &self.signature)
        sign_each(&second.signature, &source.shape[letters.first], letters.count)
        if (means := first.run_read(x, layouts, letters, None, threads)) is None:
            return None
        read_layout(layouts, means)
        return second.run_read(means, layouts, letters, out, threads)


def reduced_cut(tuple options, size, layout, double gap) -> ShortCut:
    cdef ReducedCut cut = ReducedCut.__new__(ReducedCut)
    cut.gap = gap
    begun = cut.begin(REDUCED_CUT, options, size, layout)
    sign_real(&cut.signature, gap)
    return begun
