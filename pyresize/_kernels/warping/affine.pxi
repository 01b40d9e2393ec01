# A shorter way to locate the rows of a 2-D affine, for the quickest samplers. Which vectors are inner, and which are
# all fill, follows from where the row crosses the source's sides.


cdef inline void find_crossings(Line* crossings, const double* row, double low, double high,
                                double column) noexcept nogil:
    """As functions of y: the first and the last x, counted from `column`, with a coordinate from `low` to `high`."""
    cdef double inverse = 1 / row[0] if fabs(row[0]) > 1e-30 else 1e30, start = row[3] + row[0] * column
    crossings[inverse < 0] = Line((low - start) * inverse, -row[1] * inverse)
    crossings[inverse >= 0] = Line((high - start) * inverse, -row[1] * inverse)


cdef inline Range vectors_between(const Line* crossings, double y, const WarpRow* row, bint wholly) noexcept nogil:
    """Those that lie wholly, or else partly, between the crossings of both axes."""
    cdef double low = 0, high = row.width - 1
    cdef int i
    for i in range(2):
        low = max(low, crossings[2 * i].start + crossings[2 * i].slope * y)
        high = min(high, crossings[2 * i + 1].start + crossings[2 * i + 1].slope * y)
    if not low <= high:
        return Range(0, 0)
    cdef size_t first = ceil_index(low), stop = <Py_ssize_t>high + 1, last = last_start(row)
    if not wholly:
        return Range(<int>(first // LANES), vectors_in(row) if stop > last else <int>((stop + LANES - 1) // LANES))
    if first > last:
        return Range(0, 0)
    return Range(<int>((first + LANES - 1) // LANES), vectors_in(row) if stop == row.width else <int>(stop // LANES))


cdef inline void find_ranges(Points* points, const WarpRow* row, double y) noexcept nogil:
    points.inner_range = vectors_between(points.inner_crossings, y, row, True)
    points.seen_range = vectors_between(points.seen_crossings, y, row, False)


cdef bint begin_affine(Points* points, const Sampler* sampler, const WarpRow* row) noexcept nogil:
    """For the first of the rows that continue each other. Returns whether they can go the shorter way."""
    cdef const Warping* warping = &sampler.warping
    cdef const WarpRules* rules = &warping.rules
    cdef const Matrix* matrix = <const Matrix*>row.coordinates
    cdef const WarpAxis* axes = &warping.axes[0]
    cdef bint rounds = sampler.taps == 1 and (rules.nearest_even or not rules.double_coordinates)
    cdef double doubt, low, column = axes[0].start + row.column
    cdef int i
    if (warping.map.dtype or matrix.perspective or matrix.grid != INDEXES or warping.rank == 3
            or rules.fold != UNFOLDED or rules.unit_coordinates or rules.double_sums and sampler.taps > 1):
        return False
    if matrix.order != (X_LAST if rules.double_coordinates else X_FUSED) or (
        rules.double_coordinates and sampler.taps > 1
    ):
        return False
    for i in range(2):  # rounding moves a coordinate by less than `doubt`
        doubt = 1e-6 * (1 + fabs(matrix.rows[i][0]) * axes[0].result_size
                        + fabs(matrix.rows[i][1]) * axes[1].result_size + fabs(matrix.rows[i][3]))
        if not doubt < 0.25:
            return False
        low = sampler.box.lowest[i] - rules.shift - (0.5 if rounds else 0)
        find_crossings(&points.inner_crossings[2 * i], matrix.rows[i], low + doubt,
                       low + sampler.box.spread[i] + 1 - doubt, column)
        find_crossings(&points.seen_crossings[2 * i], matrix.rows[i], axes[i].least - doubt, axes[i].most + doubt,
                       column)
    find_ranges(points, row, axes[1].start + row.y)
    if rules.double_coordinates:
        fill_columns(<any_f64*>points.columns, matrix, &axes[0], row)
    else:
        fill_columns(<any_f32*>points.columns, matrix, &axes[0], row)
    return True


cdef inline Range locate_affine(Points* points, const Sampler* sampler, const WarpRow* row, Order order, bint one_tap,
                                real _real, reals _type) noexcept nogil:
    cdef const Matrix* matrix = <const Matrix*>row.coordinates
    cdef Range inner = points.inner_range, seen = points.seen_range
    cdef Py_ssize_t y = sampler.warping.axes[1].start + row.y
    cdef WarpRules rules = sampler.warping.rules
    cdef InnerBox box = sampler.box
    cdef Tail tail = tail_of(&sampler.warping.axes[0], row)
    cdef RowTerms[2] terms
    cdef reals[2] point
    cdef int vector, i
    for i in range(2):
        terms[i] = terms_of(matrix.rows[i], <real>y, <real>0)
    if inner.stop <= inner.start:
        inner = Range(seen.stop, seen.stop)
    for vector in range(inner.start, inner.stop):
        for i in range(2):
            point[i] = product_at(load_reals(points.columns, vector, _type), vector, terms[i], tail, order)
        locate_vector(points, &box, &rules, &point[0], vector, 2, one_tap, False)
        points.inner[vector] = True
    vector = seen.start
    while True:
        vector = inner.stop if vector == inner.start else vector
        points.inner[vector] = False
        if vector >= seen.stop:
            break
        for i in range(2):
            store_reals(points.coordinates[i], vector,
                        product_at(load_reals(points.columns, vector, _type), vector, terms[i], tail, order))
        vector += 1
    find_ranges(points, row, y + 1)  # a row ahead, so that nothing waits for them
    return seen


cdef Range locate_row(Points* points, const Sampler* sampler, const WarpRow* row) noexcept nogil:
    """Returns the vectors outside of which all is fill."""
    cdef bint double_coordinates = sampler.warping.rules.double_coordinates
    if HAS_VECTORS and not row.continues:
        points.is_affine = begin_affine(points, sampler, row)
    cdef bint is_affine = HAS_VECTORS and points.is_affine
    if is_affine and double_coordinates:
        return locate_affine(points, sampler, row, X_LAST, True, <any_f64>0, DOUBLES)
    if is_affine and sampler.taps == 1:
        return locate_affine(points, sampler, row, X_FUSED, True, <any_f32>0, SINGLES)
    if is_affine:
        return locate_affine(points, sampler, row, X_FUSED, False, <any_f32>0, SINGLES)
    find_row(points, &sampler.warping, row)
    if double_coordinates:
        locate_stored(points, sampler, vectors_in(row), DOUBLES)
    else:
        locate_stored(points, sampler, vectors_in(row), SINGLES)
    return Range(0, vectors_in(row))
