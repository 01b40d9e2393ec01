# Normalising, perhaps with the channels moved.

cdef dict NORMALIZED_DTYPES = {
    spelling: np.dtype(name) for name in ("float32", "float16") for spelling in (name, np.dtype(name).type)
}


cdef inline double read_constant(value, double least) except? -1:
    """NaN unless it is a plain number whose magnitude is at least this, and fits float32."""
    cdef double number = value if type(value) is float or read_length(value) >= 0 else NAN
    return number if least <= fabs(number) < 3e38 else NAN


cdef bytes read_constants(tuple values, Py_ssize_t count, double least):
    """`count` of float32, from as many or from one. None unless they are plainly valid."""
    cdef bytes constants = PyBytes_FromStringAndSize(NULL, count * sizeof(float))
    cdef float* items = <float*><char*>constants
    cdef Py_ssize_t i, given = len(values)
    if given != 1 and given != count:
        return None
    for i in range(count):
        items[i] = <float>read_constant(values[i if given > 1 else 0], least)
        if isnan(items[i]):
            return None
    return constants


@cython.final
@cython.no_gc
cdef class NormalizeCut(ShortCut):
    cdef Scaling scaling  # it points into the constants
    cdef Letters to
    cdef bint needs_bytes

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef Letters to = self.to
        cdef int i
        if self.needs_bytes and source.item.dtype != PYRESIZE_UINT8 or self.scaling.channels > 1 and (
            letters.channel < 0 or source.shape[letters.channel] != self.scaling.channels
        ):
            return False
        if to.rank == 0:
            return True
        if to.rank != letters.rank or to.count != letters.count or to.channel < 0 or letters.channel < 0:
            return False
        for i in range(to.count):
            result.shape[to.first + i] = source.shape[letters.first + i]
        result.shape[to.channel] = source.shape[letters.channel]
        return True

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        cdef Letters to = self.to if self.to.rank else letters
        cdef Layout in_order = result[0]
        cdef ResizeRequest request
        cdef int i
        memcpy(in_order.shape, source.shape, source.rank * sizeof(Py_ssize_t))
        for i in range(to.count):
            in_order.strides[letters.first + i] = result.strides[to.first + i]
        if to.channel >= 0:
            in_order.strides[letters.channel] = result.strides[to.channel]
        begin_request(&request, Options(0, 0, 0, 0, 0, 0, 0, NAN), source.item.dtype)
        set_scaling(&request, &self.scaling, letters.channel, &in_order)
        return plan_resize(&plan.planner, source[0], in_order, &request)


def normalize_cut(mean, std, max_value, layout, to, dtype) -> ShortCut:
    cdef NormalizeCut cut = NormalizeCut.__new__(NormalizeCut)
    cdef tuple means = as_tuple(mean) or (mean,), stds = as_tuple(std) or (std,)
    cdef Py_ssize_t count = max(len(means), len(stds))
    cdef double divisor = 255 if max_value is None else read_constant(max_value, 1e-37)
    cdef bytes mean_items = read_constants(means, count, 0), std_items = read_constants(stds, count, 1e-37)
    if PyArray_DescrCheck(dtype) and dtype.isnative:
        dtype = dtype.type
    cut.dtype = NORMALIZED_DTYPES.get(dtype) if type(dtype) is str or type(dtype) is type else None
    cut.name, cut.stated, cut.to = "normalize", read_letters(layout), read_letters(to)
    cut.needs_bytes = max_value is None
    if mean_items is None or std_items is None or cut.dtype is None or not divisor > 0:
        return no_short_cut
    cut.constants = mean_items + std_items
    cdef const float* items = <const float*><const char*>cut.constants
    cut.scaling = Scaling(items, items + count, <float>divisor, count)
    sign_four(&cut.signature, NORMALIZE_CUT, cut.to.rank and cut.to.channel + 1, item_of(cut.dtype).size, 0)
    sign_real(&cut.signature, divisor)
    sign(&cut.signature, hash(cut.constants))
    return cut
