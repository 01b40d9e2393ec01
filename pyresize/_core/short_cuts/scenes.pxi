# Resizes to given sizes that leave out no-data, or vote among labels.


@cython.final
@cython.no_gc
cdef class TappedCut(ResizeCut):
    cdef bint votes, has_lobes
    cdef double nodata

    cdef bint takes(self, int dtype) noexcept:
        if self.votes or not is_integer(dtype):
            return is_integer(dtype) if self.votes else size_of(dtype) >= 4
        least, most = integer_limits(dtype)
        return least <= self.nodata <= most and self.nodata == floor(self.nodata)

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef int axis, changing = 0
        if not (self.takes(source.item.dtype) and ResizeCut.describe(self, result, source, letters)):
            return False
        for axis in range(letters.first, letters.first + letters.count):
            changing += result.shape[axis] != source.shape[axis]
            if max(result.shape[axis], source.shape[axis]) > 4 * PIECE_OUTPUTS:
                return False
        return changing == letters.count or changing == 1 and letters.count == 2

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef AxisTaps taps = AxisTaps.__new__(AxisTaps)
        cdef int i, dtype = source.item.dtype
        cdef double marker = <float>self.nodata if dtype == PYRESIZE_FLOAT32 else self.nodata
        self.request(&taps.request, source, letters)
        taps.request.resized_dtype = PYRESIZE_FLOAT64 if self.votes else exact_sums_dtype(dtype)
        for i in range(letters.count):
            taps.options[i] = taps.request.options
        if self.votes:
            return taps.add_votes(plan, None, integer_limits(dtype)[0] < 0)
        return taps.add_valid_sums(plan, marker, marker, self.has_lobes)


def votes_cut(tuple options, size, layout) -> ShortCut:
    """`options` are those of the linear taps."""
    cdef TappedCut cut = TappedCut.__new__(TappedCut)
    cut.votes = True
    return cut.begin(VOTES_CUT, options, size, layout)


def valid_sums_cut(tuple options, size, layout, nodata, bint has_lobes) -> ShortCut:
    cdef TappedCut cut = TappedCut.__new__(TappedCut)
    if not (type(nodata) is float or type(nodata) is int) or abs(nodata) > 3e38:
        return no_short_cut
    cut.nodata, cut.has_lobes = nodata, has_lobes
    begun = cut.begin(VALID_SUMS_CUT, options, size, layout)
    sign_real(&cut.signature, cut.nodata)
    return begun
