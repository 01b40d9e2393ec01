# The commonest calls of `resize` and `pad`, planned without an op. Making and binding one takes longer than a small
# image does. These raise nothing of their own: they give None for any call that is not plainly valid, and the op
# deals with it.

cdef enum:
    LONGEST_USUAL_AXIS = 1 << 20
    MOST_USUAL_ITEMS = 1 << 30


cdef inline bint are_lengths(values, Py_ssize_t least) except -1:
    if type(values) is not tuple:
        return False
    for value in <tuple>values:
        if type(value) is not int or not least <= value <= LONGEST_USUAL_AXIS:
            return False
    return True


@cython.final
cdef class ShortCuts:
    """`resizes` has the codes for each `like` and `mode`, `pads` that of each mode, and `layouts` the spatial axes.

    `read` turns what is no array, and its stated layout, into both; `form` makes what `Prepared` takes.
    """

    cdef dict resizes, pads, layouts
    cdef object read, form

    def __cinit__(self, dict resizes, dict pads, dict layouts, read, form):
        self.resizes, self.pads, self.layouts, self.read, self.form = resizes, pads, layouts, read, form

    cdef tuple axes_of(self, x, layout):
        """All, for no layout. None unless `x` is an array of numbers that is not empty, and has this layout."""
        if x.ndim > 5 or x.size == 0 or code_of(x.dtype) == PYRESIZE_OPAQUE:
            return None
        if layout is None:
            return (0, 1, 2, 3, 4)[:x.ndim]
        return self.layouts.get(layout) if len(<str>layout) == x.ndim else None

    cdef object memory(self, list shape, dtype):
        cdef double items = 1
        for size in shape:
            items *= size
        return empty(shape, dtype) if items <= MOST_USUAL_ITEMS else None

    cdef object keep_and_run(self, str name, tuple key, NativePlan plan, x, out, threads):
        cdef int count = thread_count(name, threads)
        Prepared(name, plan, self.form(out.shape, out.dtype), None).keep_as(key, 0)
        plan.run(x, out, count)
        return out

    def resize(self, x, size, mode, like, layout, antialias, threads):
        if type(x) is not ndarray:
            x, layout = self.read(x, layout)
        if x is None or not (type(mode) is type(like) is str and (layout is None or type(layout) is str)
                             and (antialias is None or type(antialias) is bool) and are_lengths(size, 1)):
            return None
        cdef tuple key = call_key((size, mode, like, layout, antialias), x, None, None)
        if (prepared := plans.get(key)) is not None:
            return (<Prepared>prepared).run(x, None, threads)
        if layout is None and len(size) == 2 and x.ndim == 3 and x.shape[2] <= 4:
            layout = "HWC"
        cdef tuple codes = self.resizes.get((like, mode)), axes = self.axes_of(x, layout)
        if codes is None or not axes or len(axes) != len(size):
            return None
        cdef list shape = list(x.shape), fields = []
        for i, axis in enumerate(axes):
            fields.append((axis, shape[axis], size[i], 0.0, None))
            shape[axis] = size[i]
        options = (codes[0], codes[1], 0 if antialias is None else 1 + antialias, 0, 0, 0, 0, NAN)
        cdef FusedPass fused = FusedPass(x.shape, x.dtype).resized(options, fields, x.dtype, layout is not None)
        if fused.largest_table()[0] > MOST_PLAN_BYTES // 30 or (out := self.memory(shape, x.dtype)) is None:
            return None
        return self.keep_and_run("resize", key, fused.plan(x, out), x, out, threads)

    def pad(self, x, widths, mode, layout, threads):
        if type(x) is not ndarray:
            x, layout = self.read(x, layout)
        if x is None or not (type(mode) is str and (layout is None or type(layout) is str)):
            return None
        cdef bint is_for_each = type(widths) is tuple
        pairs = widths if is_for_each else ((widths, widths),)
        for pair in pairs:
            if not (are_lengths(pair, 0) and len(pair) == 2):
                return None
        cdef tuple key = call_key((widths, mode, layout), x, None, None)
        if (prepared := plans.get(key)) is not None:
            return (<Prepared>prepared).run(x, None, threads)
        cdef tuple axes = self.axes_of(x, layout)
        if mode not in self.pads or not axes or is_for_each and len(pairs) != len(axes):
            return None
        cdef list shape = list(x.shape), before = [0] * x.ndim
        for i, axis in enumerate(axes):
            before[axis], after = pairs[i * is_for_each]
            shape[axis] += before[axis] + after
        if (out := self.memory(shape, x.dtype)) is None:
            return None
        return self.keep_and_run("pad", key, pad_plan(x, out, self.pads[mode], before), x, out, threads)
