# A resize of labels: every sample votes for its own, with its weight.

cdef struct Votes:
    RowWalk walk
    Ballot ballot
    Guard* guards
    const Kernels* kernels
    Py_ssize_t listed, slots, flags


cdef void run_votes(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                    Py_ssize_t stop) noexcept nogil:
    cdef const Votes* job = <const Votes*>work
    cdef WeightedRows rows = row_list(&job.walk, scratch + job.listed)
    cdef Slot* slots = <Slot*>memset(scratch + job.slots, 0, sizeof(Slot) << job.ballot.slot_bits)
    cdef Py_ssize_t offset
    set_guards(job.guards, scratch, True)
    while start < stop and not should_stop(scratch):
        offset = rows_of_unit(&job.walk, start, source, &rows)
        job.kernels.scenes.vote(&job.ballot, &rows, result + offset, slots, scratch + job.flags)
        start += 1
    set_guards(job.guards, scratch, False)


cdef Py_ssize_t pair_step_of(const Taps* taps) noexcept nogil:
    cdef Py_ssize_t d, step = taps.first[1] - taps.first[0] if taps.size > 1 else 0
    for d in range(taps.size):
        if (taps.count[d] != 2 or taps.first[d] != taps.first[0] + d * step
                or taps.weights[d * taps.width] != taps.weights[d * taps.width + 1]):
            return 0
    return step


cdef int find_heaviest(Planner* planner, Ballot* ballot) except -1 nogil:
    cdef Py_ssize_t d, k, most
    cdef const double* weights
    ballot.heaviest = <Py_ssize_t*>allocate(planner.memory.kept, ballot.size * sizeof(Py_ssize_t))
    for d in range(ballot.size):
        weights, most = ballot.weights + d * ballot.width, 0
        for k in range(ballot.count[d]):
            most = k if weights[k] > weights[most] else most
        ballot.heaviest[d] = (ballot.first[d] + most) * ballot.source_step
    return 0


cdef int plan_votes(Planner* planner, Resampling* problem, Ballot ballot) except -1 nogil:
    """`ballot` says what the labels are. A row lies along the resized axis whose samples are closest."""
    cdef Votes* job = <Votes*>allocate(planner.memory.kept, sizeof(Votes))
    cdef Scratch scratch = new_scratch(planner)
    cdef Pass* passes = problem.passes
    cdef int i, last = problem.pass_count - 1
    for i in range(last):
        if pass_spacing(&passes[i]) < pass_spacing(&passes[last]):
            passes[i], passes[last] = passes[last], passes[i]
    arrange(&problem.plain, True)
    plan_walk(planner, &job.walk, passes, last, &problem.plain)
    cdef Taps taps = passes[last].taps
    keep_taps(planner, &taps)
    ballot.size, ballot.source_size, ballot.width = taps.size, taps.source_size, taps.width
    ballot.first, ballot.count, ballot.weights = taps.first, taps.count, taps.weights
    ballot.source_step, ballot.result_step = passes[last].source_step, passes[last].result_step
    find_heaviest(planner, &ballot)
    look_ahead(&job.walk, taps.source_size * ballot.item_bytes)
    cdef bint is_dense_row = ballot.source_step == ballot.result_step == ballot.item_bytes
    ballot.pair_step = pair_step_of(&taps) if is_dense_row and not ballot.swapped else 0

    cdef Py_ssize_t window = job.walk.most_rows * min(taps.width, taps.source_size)
    cdef Py_ssize_t labels = min(window, 1 << 8 * ballot.item_bytes) if ballot.item_bytes < 4 else window
    ballot.slot_bits = 6
    while <Py_ssize_t>1 << ballot.slot_bits < 2 * labels:
        ballot.slot_bits += 1
    job.ballot, job.kernels = ballot, planner.kernels
    job.listed = reserve(&scratch, row_list_bytes(&job.walk))
    job.slots = reserve(&scratch, (sizeof(Slot) << ballot.slot_bits) + (labels + 1) * sizeof(Slot*))
    job.flags = reserve(&scratch, taps.size * sizeof(int32_t) + taps.source_size + 8)
    job.guards = scratch.guards
    return add_job(planner, Job(run_votes, job, job.walk.units, problem.source_offset, problem.result_offset, NULL),
                   scratch.buffer_bytes,
                   job.walk.units * (0.03 * job.walk.most_rows * taps.source_size + 4 * taps.size))
