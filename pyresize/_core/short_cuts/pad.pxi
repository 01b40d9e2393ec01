# Pads that crop nothing, and fill with zeros if at all.


@cython.final
@cython.no_gc
cdef class PadCut(ShortCut):
    cdef int mode, count  # of the pairs
    cdef Py_ssize_t[MOST_USUAL_RANK] before, after

    cdef Letters guess(self, const Layout* source, bint is_image) noexcept:
        is_beyond_doubt = self.count == source.rank or self.count == 1 and not (is_image and source.rank > 2)
        return all_spatial(source.rank if is_beyond_doubt and 0 < source.rank <= MOST_USUAL_RANK else -1)

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef int i, each = self.count > 1
        if self.count not in (1, letters.count):
            return False
        for i in range(letters.count):
            result.shape[letters.first + i] += self.before[i * each] + self.after[i * each]
        return True

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef Py_ssize_t[MOST_USUAL_RANK] before = [0, 0, 0, 0, 0]
        cdef int i
        for i in range(letters.count):
            before[letters.first + i] = self.before[i * (self.count > 1)]
        plan.needs_zeros = transposed
        return plan_pad(&plan.planner, source[0], result, self.mode, before, Fill(NULL, -1), transposed)


def pad_cut(dict modes, widths, mode, layout) -> ShortCut:
    """`modes` has the code of each."""
    cdef PadCut cut = PadCut.__new__(PadCut)
    cdef tuple pairs = ((widths, widths),) if type(widths) is int else as_tuple(widths)
    cdef Lengths pair
    cdef int i
    if pairs and type(pairs[0]) is int:
        pairs = (pairs,)
    if type(mode) is not str or (code := modes.get(mode)) is None or not 0 < len(pairs) <= MOST_USUAL_RANK:
        return no_short_cut
    cut.name, cut.stated, cut.has_transpose = "pad", read_letters(layout), True
    cut.mode, cut.count = PYRESIZE_PAD_CONSTANT + <int>code, <int>len(pairs)
    for i in range(cut.count):
        pair = read_lengths(as_tuple(pairs[i]), 0)
        if pair.count != 2:
            return no_short_cut
        cut.before[i], cut.after[i] = pair.items[0], pair.items[1]
    sign_four(&cut.signature, PAD_CUT, cut.count, cut.mode, 0)
    sign_each(&cut.signature, cut.before, cut.count)
    sign_each(&cut.signature, cut.after, cut.count)
    return cut
