# The commonest calls, planned without binding an op, which takes longer than a small image does. A short cut raises
# nothing of its own: it declines any call that is not plainly valid, and the op deals with that.

cdef enum:
    LONGEST_USUAL_AXIS = 3 << 20
    MOST_USUAL_ITEMS = 1 << 30
    MOST_USUAL_RANK = 5
    LENT_WORDS = 1536  # of the stack, to each arena

# A usual layout: perhaps N, then the last letters of DHW, with perhaps C before or after those.
cdef struct Letters:
    int rank  # 0 for no layout, and -1 for one that is not usual
    int first, count  # of the spatial axes
    int channel  # or -1

cdef struct Lengths:
    int count  # 0 if they are not plainly valid
    Py_ssize_t items[MOST_USUAL_RANK]


cdef extern from "Python.h":
    const char* utf8_or_null "PyUnicode_AsUTF8AndSize"(object text, Py_ssize_t* size)


cdef Letters read_letters(layout) except *:
    cdef Letters letters = Letters(0 if layout is None else -1, 0, 0, -1)
    cdef Py_ssize_t size = 0
    cdef const char* text = utf8_or_null(layout, &size) if type(layout) is str else <const char*>b""
    if text == NULL:
        PyErr_Clear()
    if text == NULL or not 0 < size <= MOST_USUAL_RANK:
        return letters
    cdef int first = text[0] == c"N", stop = <int>size
    if text[first] == c"C":
        letters.channel, first = first, first + 1
    elif text[stop - 1] == c"C":
        letters.channel = stop = stop - 1
    if 0 < stop - first <= 3 and memcmp(text + first, <const char*>b"DHW" + 3 - (stop - first), stop - first) == 0:
        letters.rank, letters.first, letters.count = <int>size, first, stop - first
    return letters


cdef inline Letters all_spatial(int rank) noexcept:
    return Letters(rank, 0, rank, -1)


cdef inline Py_ssize_t read_length(value) except -2:
    """-1 unless it is an int from 0 up to the usual."""
    cdef int overflow
    cdef long length = PyLong_AsLongAndOverflow(value, &overflow) if type(value) is int else -1
    return length if 0 <= length <= LONGEST_USUAL_AXIS else -1


cdef inline tuple as_tuple(values):
    """Empty unless it is a tuple or a list."""
    return <tuple>values if type(values) is tuple else tuple(values) if type(values) is list else ()


cdef Lengths read_lengths(tuple values, Py_ssize_t least) except *:
    cdef Lengths lengths
    cdef int i
    lengths.count = <int>len(values) if len(values) <= MOST_USUAL_RANK else 0
    for i in range(lengths.count):
        lengths.items[i] = read_length(values[i])
        if lengths.items[i] < least:
            lengths.count = 0
    return lengths


cdef inline void sign_letters(Signature* signature, Letters letters) noexcept:
    sign_four(signature, letters.rank, letters.first, letters.count, letters.channel)


@cython.no_gc
cdef class ShortCut:
    """An op's arguments, for inputs whose axes are beyond doubt. This one declines every call."""

    cdef str name
    cdef Signature signature  # of the arguments; it has no words for one that declines every call
    cdef bytes constants  # arguments that are too many for that
    cdef Letters stated
    cdef object dtype  # the result's, unless it is the input's
    cdef bint has_transpose

    cdef Letters guess(self, const Layout* source, bint is_image) noexcept:
        """For an input that comes with no layout."""
        if source.rank == 3 and source.shape[2] <= 4:
            return Letters(3, 0, 2, 2)
        return all_spatial(2)

    cdef Letters letters_of(self, const Layout* source, facts) except *:
        cdef Letters known = read_letters(<object>PyTuple_GetItem(facts, 0))
        cdef bint alpha = <object>PyTuple_GetItem(facts, 1), is_image = <object>PyTuple_GetItem(facts, 3)
        if alpha or known.rank and self.stated.rank and memcmp(&known, &self.stated, sizeof(Letters)):
            return Letters(-1, 0, 0, -1)
        return self.stated if self.stated.rank else known if known.rank else self.guess(source, is_image)

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        """Changes a copy of the source's layout to the result's shape, or declines."""
        return False

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        """A transposed plan runs from `result` to `source`."""
        raise NotImplementedError

    cdef object coordinates(self, const Layout* source, const Layout* result, Letters letters):
        """What a warp's plan takes with each run."""
        return None

    def run(self, x, facts, out, threads):
        """The result, or None if the op must make it."""
        cdef Layout[2] layouts
        if not (self.signature.count and PyArray_CheckExact(x)) or PyArray_NDIM(<PyArrayObject*>x) > MAX_DIMS:
            return None
        read_layout(layouts, x)
        cdef Letters letters = self.letters_of(layouts, facts)
        if letters.rank != layouts[0].rank or layouts[0].item.dtype == PYRESIZE_OPAQUE or is_empty(layouts):
            return None
        return self.run_read(x, layouts, letters, out, threads)

    cdef object run_read(self, x, Layout* layouts, Letters letters, out, threads):
        """`layouts` has that of x, and room for the result's."""
        cdef Layout* source = &layouts[0]
        cdef Layout* result = &layouts[1]
        cdef Signature signature
        result.item, result.rank = source.item, source.rank
        memcpy(result.shape, source.shape, source.rank * sizeof(Py_ssize_t))
        if not self.describe(result, source, letters) or count_items(result) > MOST_USUAL_ITEMS:
            return None
        cdef int count = thread_count(self.name, threads)
        dtype = dtype_of(x) if self.dtype is None else self.dtype
        if out is None:
            out = new_array(result.rank, result.shape, dtype)
        elif not is_plain_out(out, result, dtype) or may_overlap(x, out):
            return None
        coordinates = self.coordinates(source, result, letters)
        copy_signature(&signature, &self.signature)
        sign_letters(&signature, letters)
        sign_layout(&signature, source)
        cdef NativePlan plan = find_signed(&signature, self.constants)
        cdef bint overflowed
        if plan is None:
            read_layout(result, out)
            overflowed = self.plan_and_run(x, coordinates, out, count, layouts, letters, &signature)
        else:
            overflowed = plan.run_on(x, coordinates, out, count)
        return None if overflowed else out  # the op knows what to do then

    @cython.final
    cdef bint plan_and_run(self, x, coordinates, out, int threads, Layout* layouts, Letters letters,
                           const Signature* signature) except -1:
        """What is not kept is on the stack, as far as it fits."""
        cdef NativePlan plan = NativePlan.__new__(NativePlan)
        cdef bint once = is_new(hash_of(signature))
        cdef uint64_t[2][LENT_WORDS] memory
        plan.layouts, plan.planner.may_allocate, plan.planner.memory.runs_once = layouts, True, once
        lend(&plan.planner.temporary, <char*>memory[0], 8 * LENT_WORDS)
        if once:
            lend(&plan.planner.plan.arena, <char*>memory[1], 8 * LENT_WORDS)
        try:
            self.plan(plan, &layouts[0], &layouts[1], letters, False)
            plan.finished()
            if not once:
                keep_signed(signature, self.constants, plan)
            return plan.run_on(x, coordinates, out, threads)
        finally:
            plan.finished()
            if once:
                release(&plan.planner.plan.arena)

    def transposed(self, tuple shape) -> ShortCut:
        """That of the gradient, for an input of this shape."""
        cdef Lengths lengths = read_lengths(shape, 1)
        if not (self.has_transpose and lengths.count):
            return NO_SHORT_CUT
        return (<Transposed>Transposed.__new__(Transposed)).begin(f"the gradient of {self.name}", self, lengths)


cdef ShortCut no_short_cut = ShortCut()
NO_SHORT_CUT = no_short_cut


cdef inline bint has_shape(const Layout* layout, int rank, const Py_ssize_t* shape) noexcept:
    return layout.rank == rank and memcmp(layout.shape, shape, rank * sizeof(Py_ssize_t)) == 0


cdef bint is_plain_out(out, const Layout* result, dtype) except -1:
    cdef PyArrayObject* array = <PyArrayObject*>out
    return (PyArray_CheckExact(out) and is_contiguous(out) and PyArray_FLAGS(array) & NPY_ARRAY_WRITEABLE != 0
            and has_shape(result, PyArray_NDIM(array), PyArray_DIMS(array))
            and (dtype_of(out) is dtype or dtype_of(out) == dtype))


@cython.no_gc
cdef class Transposed(ShortCut):
    """From dy to dx."""

    cdef ShortCut forward
    cdef Layout dx
    cdef Letters letters  # of dx

    cdef ShortCut begin(self, str name, ShortCut forward, Lengths shape):
        self.name, self.forward = name, forward
        self.dx.rank = shape.count
        memcpy(self.dx.shape, shape.items, sizeof(shape.items))
        self.letters = forward.stated if forward.stated.rank else forward.guess(&self.dx, False)
        sign_four(&self.signature, TRANSPOSED_CUT, shape.count, 0, 0)
        sign_also(&self.signature, &forward.signature)
        sign_letters(&self.signature, self.letters)
        sign_each(&self.signature, shape.items, shape.count)
        return self

    cdef Letters letters_of(self, const Layout* source, facts) except *:
        return all_spatial(source.rank if source.rank < 8 else -1)

    cdef void complete(self, Layout* dx, const Layout* dy) noexcept:
        """Fills in the sizes that are left to dy."""

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef Layout dy
        result[0] = self.dx
        result.item = source.item
        self.complete(result, source)
        dy = result[0]
        return (source.item.dtype in (PYRESIZE_FLOAT32, PYRESIZE_FLOAT64) and not source.item.swapped
                and self.letters.rank == result.rank and self.forward.describe(&dy, result, self.letters)
                and has_shape(&dy, source.rank, source.shape))

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        return self.forward.plan(plan, result, source, self.letters, True)
