# From coordinates to taps and fractions.


cdef inline vec split_point(reals x, const WarpRules* rules, bint one_tap, bint double_sums, double* fractions,
                            int vector) noexcept nogil:
    """Returns the floor, or the nearest tap. Either is far outside for NaN."""
    cdef reals whole
    if reals is Doubles:
        x = plus(x, each(rules.shift, x))
        if one_tap and rules.nearest_even:
            x = minus(plus(x, each(6755399441055744.0, x)), each(6755399441055744.0, x))
    elif one_tap:
        return as_index(x)
    whole = floored(x)
    if not one_tap and double_sums:
        store_reals(fractions, vector, converted(minus(x, whole), DOUBLES))
    elif not one_tap:
        store_reals(fractions, vector, converted(minus(x, whole), SINGLES))
    return as_index(whole)


cdef inline vec unless_within(vec index, int32_t most) noexcept nogil:
    """Negative unless 0 <= index <= most."""
    return v_or(index, v_sub32(v_set32(most), index))


cdef inline vec locate_vector(Points* points, const InnerBox* box, const WarpRules* rules, const reals* point,
                              int vector, int rank, bint one_tap, bint double_sums) noexcept nogil:
    """Returns what is negative unless the vector is inner."""
    cdef vec index, offset = v_set32(0), stray = v_set32(0)
    cdef int axis
    for axis in range(rank):
        index = split_point(point[axis], rules, one_tap, double_sums, points.fractions[axis], vector)
        index = v_sub32(index, v_set32(box.lowest[axis]))
        stray = v_or(stray, unless_within(index, box.spread[axis]))
        offset = v_add32(offset, v_mul32(index, v_set32(box.steps[axis])))
    store_reals(points.offsets, vector, offset)
    return stray


cdef inline void locate_vectors(Points* points, const Sampler* sampler, int vectors, int rank,
                                reals _type) noexcept nogil:
    cdef WarpRules rules = sampler.warping.rules
    cdef InnerBox box = sampler.box
    cdef bint one_tap = sampler.taps == 1
    cdef reals[3] point
    cdef int vector, axis
    for vector in range(vectors):
        for axis in range(rank):
            point[axis] = load_reals(points.coordinates[axis], vector, _type)
        points.inner[vector] = not v_signs(locate_vector(points, &box, &rules, &point[0], vector, rank, one_tap,
                                                         rules.double_sums))
    points.inner[vectors] = False


cdef inline void locate_stored(Points* points, const Sampler* sampler, int vectors, reals _type) noexcept nogil:
    if sampler.warping.rank == 3:
        locate_vectors(points, sampler, vectors, 3, _type)
    else:
        locate_vectors(points, sampler, vectors, 2, _type)


cdef inline void find_row(Points* points, const Warping* warping, const WarpRow* row) noexcept nogil:
    if warping.rules.double_coordinates:
        find_coordinates(points, warping, row, <any_f64>0)
    else:
        find_coordinates(points, warping, row, <any_f32>0)


cdef inline vec extended(vec index, const Period* period) noexcept nogil:
    """As extended_index, for the borders that repeat."""
    cdef vec turns = v_index_f32(v_mul_f32(v_to_f32(index), v_set_f32(period.reciprocal)))
    index = v_sub32(index, v_mul32(turns, v_set32(period.length)))  # less than a period from 0
    index = v_select(index, v_add32(index, v_set32(period.length)), index)
    return v_min32(index, v_sub32(v_set32(period.turn), index))


cdef inline bint find_taps(Edge* edge, Points* points, const Sampler* sampler, int vector, int rank, int taps,
                           reals _type) noexcept nogil:
    """Returns False, with only `outside` set, if every pixel is the fill."""
    cdef const WarpRules* rules = &sampler.warping.rules
    cdef const WarpAxis* axis
    cdef int i, tap, border = rules.border
    cdef vec outside = v_set32(0), index, first
    for i in range(rank):
        axis = &sampler.warping.axes[i]
        outside = v_or(outside, beyond(load_reals(points.coordinates[i], vector, _type), axis.least, axis.most))
    edge.outside = outside
    if v_signs(outside) == (1 << LANES) - 1:
        return False
    for i in range(rank):
        axis = &sampler.warping.axes[i]
        first = split_point(held_within(load_reals(points.coordinates[i], vector, _type), FARTHEST), rules, taps == 1,
                            rules.double_sums, points.fractions[i], vector)
        for tap in range(taps):
            index = v_add32(first, v_set32(tap - (taps == 4)))
            edge.missing[i][tap] = outside
            if border == PYRESIZE_PAD_CONSTANT:
                edge.missing[i][tap] = v_or(outside, unless_within(index, <int32_t>axis.size - 1))
            elif border != PYRESIZE_PAD_EDGE:
                index = extended(index, &sampler.periods[i])
            index = v_sub32(index, v_set32(<int32_t>axis.origin))
            edge.indexes[i][tap] = v_min32(v_max32(index, v_set32(0)), v_set32(<int32_t>axis.count - 1))
    return True


cdef bint locate_edge(Edge* edge, Points* points, const Sampler* sampler, int vector) noexcept nogil:
    if sampler.warping.rules.double_coordinates:
        return find_taps(edge, points, sampler, vector, sampler.warping.rank, sampler.taps, DOUBLES)
    if HAS_VECTORS and sampler.warping.rank == 2 == sampler.taps:
        return find_taps(edge, points, sampler, vector, 2, 2, SINGLES)
    if HAS_VECTORS and sampler.path == BY_WORDS:
        return find_taps(edge, points, sampler, vector, 2, 1, SINGLES)
    return find_taps(edge, points, sampler, vector, sampler.warping.rank, sampler.taps, SINGLES)


cdef inline int32_t lane_of(const vec* values, int lane) noexcept nogil:
    return (<const any_i32*>values)[lane]


cdef inline bint offset_of_tap(Py_ssize_t* offset, const Edge* edge, const Sampler* sampler, int lane, int tap,
                               int line) noexcept nogil:
    """Returns False if the tap reads the fill."""
    cdef int[3] taps = [tap, line & (sampler.taps - 1), line >> (sampler.taps >> 1)]
    cdef int axis, missing = 0
    offset[0] = 0
    for axis in range(sampler.warping.rank):
        offset[0] += lane_of(&edge.indexes[axis][taps[axis]], lane) * sampler.warping.axes[axis].step
        missing |= lane_of(&edge.missing[axis][taps[axis]], lane)
    return missing >= 0
