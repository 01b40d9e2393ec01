# A row's coordinates in the source, from a matrix or a map. The loops are simple enough for compilers to vectorise.

# A row of a matrix, for one row of the result. `rest` is the sum of all but x's term.
cdef struct RowTerms:
    double slope, down, deep, last, rest

# The columns after the last whole 16.
cdef struct Tail:
    Py_ssize_t column
    int vector  # no earlier one has such a column


cdef inline real fused_sum(real a, real b, real c) noexcept nogil:
    if real is any_f32:
        return fmaf(a, b, c)
    else:
        return fma(a, b, c)


cdef inline real whole_part(real value) noexcept nogil:
    if real is any_f32:
        return truncf(value)
    else:
        return trunc(value)


cdef inline real grid_value(Grid grid, int index, int size, real _type) noexcept nogil:
    cdef real one = 1, step, unit
    if grid != UNIT_EDGES and grid != UNIT_CENTRES:
        return <real>index + <real>(0.5 if grid == CENTRES else 0)
    if size == 1:
        return 0
    step = (one + one) / <real>(size - 1)
    unit = fused_sum(step, <real>index, -one) if index < size // 2 else fused_sum(-step, <real>(size - 1 - index), one)
    return unit * <real>(size - 1) / <real>size if grid == UNIT_EDGES else unit


cdef inline double running_sum(double start, double step, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t _turn
    for _turn in range(count):
        start += step
    return start


cdef inline void overlap_last(real* values, const WarpRow* row) noexcept nogil:
    """From a value for each pixel to one for each lane of each vector."""
    cdef Py_ssize_t i, width = row.width
    if width >= LANES:
        memmove(values + (vectors_in(row) - 1) * LANES, values + width - LANES, LANES * sizeof(real))
    for i in range(width, LANES):
        values[i] = values[width - 1]


cdef void fill_columns(real* columns, const Matrix* matrix, const WarpAxis* axis, const WarpRow* row) noexcept nogil:
    cdef int i, first = <int>(axis.start + row.column), size = <int>axis.result_size, count = vectors_in(row) * LANES
    cdef Grid grid = matrix.grid
    cdef double x
    if grid == RUNNING:
        x = running_sum(matrix.rows[0][3], matrix.rows[0][0], first)
        for i in range(count):
            columns[i] = <real>x
            x += matrix.rows[0][0]
    else:
        for i in range(count):
            columns[i] = grid_value(grid, first + i, size, <real>0)
    overlap_last(columns, row)


cdef inline RowTerms terms_of(const double* row, real y, real z) noexcept nogil:
    cdef real down = y * <real>row[1], deep = z * <real>row[2], r = <real>row[3]
    return RowTerms(<real>row[0], down, deep, r, r + deep + down)


cdef inline Tail tail_of(const WarpAxis* axis, const WarpRow* row) noexcept nogil:
    cdef Py_ssize_t column = axis.result_size & -16
    return Tail(column, <int>(<size_t>max(column - axis.start - row.column, 0) // LANES))


cdef inline void find_terms(RowTerms* terms, Points* points, const Warping* warping, const WarpRow* row,
                            real _type) noexcept nogil:
    cdef const Matrix* matrix = <const Matrix*>row.coordinates
    cdef const WarpAxis* axes = &warping.axes[0]
    cdef real y = grid_value(matrix.grid, <int>(axes[1].start + row.y), <int>axes[1].result_size, _type), z = 0
    cdef int axis
    if warping.rank == 3:
        z = grid_value(matrix.grid, <int>(axes[2].start + row.z), <int>axes[2].result_size, _type)
    for axis in range(warping.rank + matrix.perspective):
        terms[axis] = terms_of(matrix.rows[axis], y, z)
    if matrix.grid == RUNNING:
        points.running_y = (points.running_y + matrix.rows[1][1] if row.continues
                            else running_sum(matrix.rows[1][3], matrix.rows[1][1], axes[1].start + row.y))
        terms[0], terms[1] = RowTerms(1, 0, 0, 0, 0), RowTerms(0, 0, 0, 0, points.running_y)


cdef inline reals product_at(reals x, int vector, RowTerms row, Tail tail, Order order) noexcept nogil:
    cdef reals p = each(row.slope, x), body
    if order == X_FIRST:
        return plus(plus(plus(times(x, p), each(row.down, x)), each(row.deep, x)), each(row.last, x))
    if reals is vec:  # no library fuses float64
        if order == X_FUSED:
            body = times_plus(x, p, each(row.rest, x))
            if vector < tail.vector:
                return body
            return v_select(minus(x, each(tail.column, x)), body,
                            plus(times_plus(x, p, each(row.down, x)), each(row.last, x)))
    return plus(times(x, p), each(row.rest, x))


cdef inline void multiply_row(double* result, const Points* points, RowTerms row, Tail tail, Order order, int vectors,
                              reals _type) noexcept nogil:
    cdef int vector
    for vector in range(vectors):
        store_reals(result, vector, product_at(load_reals(points.columns, vector, _type), vector, row, tail, order))


cdef inline void project_wide(real* xs, real* ys, const real* columns, int count, const RowTerms* rows) noexcept nogil:
    cdef double[3] slope, rest
    cdef double reciprocal
    cdef int i
    for i in range(3):
        slope[i], rest[i] = rows[i].slope, rows[i].rest
    for i in range(count):
        reciprocal = 1 / (rest[2] + columns[i] * slope[2])
        xs[i] = <real>((rest[0] + columns[i] * slope[0]) * reciprocal)
        ys[i] = <real>((rest[1] + columns[i] * slope[1]) * reciprocal)


cdef inline void from_matrix(Points* points, const Warping* warping, const WarpRow* row, real _type) noexcept nogil:
    cdef const Matrix* matrix = <const Matrix*>row.coordinates
    cdef real* xs = <real*>points.coordinates[0]
    cdef real* ys = <real*>points.coordinates[1]
    cdef real* thirds = <real*>points.coordinates[2]
    cdef int i, vectors = vectors_in(row)
    cdef Tail tail = tail_of(&warping.axes[0], row)
    cdef RowTerms[3] terms
    if not row.continues:
        fill_columns(<real*>points.columns, matrix, &warping.axes[0], row)
    find_terms(terms, points, warping, row, _type)
    if matrix.perspective and matrix.order == X_LAST_WIDE:
        project_wide(xs, ys, <real*>points.columns, vectors * LANES, terms)
        return
    for i in range(warping.rank + matrix.perspective):
        if real is any_f32:
            multiply_row(points.coordinates[i], points, terms[i], tail, matrix.order, vectors, SINGLES)
        else:
            multiply_row(points.coordinates[i], points, terms[i], tail, matrix.order, vectors, DOUBLES)
    if matrix.perspective:
        for i in range(vectors * LANES):
            xs[i], ys[i] = xs[i] / thirds[i], ys[i] / thirds[i]


cdef inline void read_strided(real* result, const char* source, Py_ssize_t step, Py_ssize_t count,
                              int dtype) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        if dtype == PYRESIZE_FLOAT32:
            result[i] = (<const any_f32*>(source + i * step))[0]
        else:
            result[i] = <real>(<const any_f64*>(source + i * step))[0]


cdef inline void from_map(Points* points, const Warping* warping, const WarpRow* row, real _type) noexcept nogil:
    cdef const Map* given = &warping.map
    cdef Py_ssize_t i, width = row.width
    cdef const real* pairs = <const real*>row.coordinates
    cdef real* xs = <real*>points.coordinates[0]
    cdef real* ys = <real*>points.coordinates[1]
    cdef bint as_given = size_of(given.dtype) == sizeof(real)
    cdef int axis
    if as_given and warping.rank == 2 and given.pixel_step == 2 * sizeof(real) and given.offsets[0] == 0 and (
        given.offsets[1] == sizeof(real)
    ):
        for i in range(width):
            xs[i], ys[i] = pairs[2 * i], pairs[2 * i + 1]
    else:
        for axis in range(warping.rank):
            if as_given and given.pixel_step == sizeof(real):
                memcpy(points.coordinates[axis], row.coordinates + given.offsets[axis], width * sizeof(real))
            else:
                read_strided(<real*>points.coordinates[axis], row.coordinates + given.offsets[axis], given.pixel_step,
                             width, given.dtype)
    if width % LANES:
        for axis in range(warping.rank):
            overlap_last(<real*>points.coordinates[axis], row)


cdef inline void to_pixels(real* values, int count, const WarpAxis* axis, bint fuses) noexcept nogil:
    cdef real scale = <real>axis.scale, offset = <real>axis.offset, one = 1
    cdef int i
    for i in range(count):
        values[i] = fused_sum(values[i] + one, scale, offset) if fuses else (values[i] + one) * scale + offset


cdef inline real clipped(real value, real low, real high) noexcept nogil:
    """NaN stays."""
    value = low if value < low else value
    return high if value > high else value


cdef inline real bounced(real value, real low, real period) noexcept nogil:
    value = value - low if value > low else low - value
    value = fused_sum(-whole_part(value / period), period, value)
    return (period - value if period - value < value else value) + low


cdef inline double folded_in(double x, double size, Fold fold) noexcept nogil:
    """For an x outside the samples, of which there are two or more."""
    cdef double period = 2 * size - 2 if fold == MIRRORED else 2 * size if fold == REFLECTED else (
        size - (fold == WRAPPED_SHORT))
    cdef double rest = x - period * trunc(x / period)
    if fold == MIRRORED:
        return (rest + period if rest <= 1 - size else -rest) if x < 0 else period - rest if rest >= size else rest
    if fold == REFLECTED and x < 0:
        x = rest if x < -period else x
        return x + period if x < -size else (1e-15 if x > -1e-15 else -x) - 1
    if fold == REFLECTED:
        return period - rest - 1 if rest >= size else rest
    return x + period * (trunc((-(fold == WRAPPED) - x) / period) + 1) if x < 0 else rest


cdef void fold_row(real* values, int vectors, const WarpAxis* axis, Fold fold) noexcept nogil:
    cdef real low = <real>axis.low, high = <real>axis.high, last = <real>(axis.size - 1)
    cdef int i, count = vectors * LANES
    if fold == CLIPPED:
        for i in range(count):
            values[i] = clipped(values[i], low, high)
    elif last == 0:
        for i in range(count):
            values[i] = clipped(values[i], last, last)
    elif fold == BOUNCED:
        for i in range(count):
            values[i] = clipped(bounced(values[i], low, <real>(2 * (high - low))), <real>0, last)
    else:
        for i in range(count):
            if values[i] < 0 or values[i] > last:
                values[i] = <real>folded_in(values[i], axis.size, fold)


cdef void find_coordinates(Points* points, const Warping* warping, const WarpRow* row, real _type) noexcept nogil:
    cdef int axis, vectors = vectors_in(row)
    if warping.map.dtype:
        from_map(points, warping, row, _type)
    else:
        from_matrix(points, warping, row, _type)
    for axis in range(warping.rank):
        if warping.rules.unit_coordinates:
            to_pixels(<real*>points.coordinates[axis], vectors * LANES, &warping.axes[axis], warping.rank == 2)
        if warping.rules.fold != UNFOLDED:
            fold_row(<real*>points.coordinates[axis], vectors, &warping.axes[axis], warping.rules.fold)
