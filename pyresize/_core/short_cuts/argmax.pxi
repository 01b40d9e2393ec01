# A resize to given sizes, and the argmax along an axis that it leaves alone.

cdef enum:
    MOST_USUAL_SCORES = 1 << 20


@cython.final
@cython.no_gc
cdef class ResizedArgMaxCut(ShortCut):
    cdef ResizeCut scores
    cdef Py_ssize_t axis, most_classes

    cdef Letters letters_of(self, const Layout* source, facts) except *:
        return self.scores.letters_of(source, facts)

    cdef inline int class_axis(self, int rank) noexcept:
        return <int>(self.axis + rank if self.axis < 0 else self.axis)

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef int i, axis = self.class_axis(source.rank)
        if not (0 <= axis == letters.channel and source.shape[axis] <= self.most_classes
                and self.scores.describe(result, source, letters) and count_items(result) <= MOST_USUAL_SCORES):
            return False
        result.rank -= 1
        for i in range(axis, result.rank):
            result.shape[i] = result.shape[i + 1]
        return True

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef Fused fused
        cdef int i
        begin_fused(&fused, source.rank, source.shape, source.item)
        self.scores.request(&fused.resize, source, letters)
        for i in range(letters.count):
            fused.frame[letters.first + i] = whole_span(self.scores.sizes.items[i])
        return plan_resized_argmax(&plan.planner, source, result, &fused, self.class_axis(source.rank))


def argmax_cut(ShortCut scores, axis, dtype, Py_ssize_t most_classes) -> ShortCut:
    """For an ArgMax after the op that has `scores`."""
    if type(scores) is not ResizeCut or abs(axis) > MOST_USUAL_RANK:
        return no_short_cut
    cdef ResizedArgMaxCut cut = ResizedArgMaxCut.__new__(ResizedArgMaxCut)
    cut.name, cut.dtype, cut.scores, cut.axis, cut.most_classes = "argmax", dtype, scores, axis, most_classes
    sign_four(&cut.signature, ARGMAX_CUT, cut.axis, item_of(dtype).size, 0)
    sign_also(&cut.signature, &scores.signature)
    return cut
