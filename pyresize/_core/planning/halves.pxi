# Halving both axes by two equal taps takes one step, with no ring.

cdef enum:
    MOST_HALVED_ROW_ITEMS = 1 << 18  # a longer row needs tiles


cdef double weight_of_pairs(const Taps* taps) noexcept nogil:
    """The one weight, if each output has the next two samples; else 0."""
    cdef double weight = taps.weights[0]
    cdef Py_ssize_t d
    if taps.source_size != 2 * taps.size or taps.width < 2 or weight not in (0.5, 1):
        return 0
    for d in range(taps.size):
        if (taps.first[d] != 2 * d or taps.count[d] != 2 or taps.weights[d * taps.width] != weight
                or taps.weights[d * taps.width + 1] != weight):
            return 0
    return weight


cdef bint is_halving(const Resampling* problem) noexcept nogil:
    """Integers have exact sums in each of these arithmetics, and round once."""
    cdef int dtype = problem.source.dtype
    if (problem.pass_count != 2 or problem.arithmetic not in (SINGLE, FIXED_HALVES) or problem.source.swapped
            or dtype != problem.resized_dtype or problem.divisor != 1 or problem.alpha or problem.round_between
            or problem.headroom):
        return False
    cdef double weight = weight_of_pairs(&problem.passes[0].taps)
    if weight != 0.5 and not (weight and is_integer(dtype)):
        return False
    return weight == weight_of_pairs(&problem.passes[1].taps) and weight * weight * problem.factor == 0.25


cdef int plan_halving(Planner* planner, Resampling* problem) except -1 nogil:
    """Returns 1 if it has planned the problem."""
    cdef Roles roles
    cdef ChainBuilder builder
    if not is_halving(problem):
        return 0
    assign_roles(&roles, problem)
    cdef RowFormat format = RowFormat(problem.source.dtype, problem.source.size, roles.pixels.count,
                                      roles.channels.count, roles.pixels.source_step, roles.channels.source_step, False)
    if not is_dense(&format) or not 1 < format.width <= MOST_HALVED_ROW_ITEMS // format.channels:
        return 0
    cdef Halving halving = Halving(roles.rows.source_step, problem.vertical_first)
    begin_chain(&builder, planner, format, turns(&roles.batch) * roles.rows.count)
    cdef Step step = dense_step(&builder)
    step.ties_away = problem.ties_away or problem.arithmetic == FIXED_HALVES
    if not planner.kernels.plan_halves(&planner.memory, &step, &halving):
        return 0
    append(&builder, step)
    problem.factor, roles.rows.source_step = 1, 2 * halving.row_step
    add_row_job(&builder, problem, &roles, problem.source_offset)
    return 1
