# An argmax of a fused pass's result, which is made one tile at a time in scratch memory.

cdef enum:
    SCORES_BYTES = 3 << 18  # a tile stays in the second cache
    ROW_WEIGHT = 16  # how many times as long as its other sides a tile's rows are

cdef struct ScoredTile:
    Plan scores, labels
    Py_ssize_t buffer


cdef void run_scored_tile(const void* work, char* source, char* result, char* scratch, Py_ssize_t _start,
                          Py_ssize_t _stop) noexcept nogil:
    cdef const ScoredTile* tile = <const ScoredTile*>work
    run_inner_plan(&tile.scores, source, scratch + tile.buffer, scratch)
    run_inner_plan(&tile.labels, scratch + tile.buffer, result, scratch)


cdef Py_ssize_t choose_score_tile(Py_ssize_t* lengths, const Fused* fused, int class_axis) noexcept nogil:
    """Returns how many tiles there are. Axes that are not resized are cut first, as no tiles then share samples."""
    cdef int axis, longest, last = fused.resize.axes[fused.resize.axis_count - 1].index
    cdef double size, most, weighed
    cdef Py_ssize_t count = 1
    for axis in range(fused.rank):
        lengths[axis] = fused.frame[axis].size
    while True:
        size, most, longest = fused.resized.size, 0, -1
        for axis in range(fused.rank):
            size *= lengths[axis]
            weighed = lengths[axis] * (1e18 if place_of(&fused.resize, axis) < 0 else 1 if axis == last else ROW_WEIGHT)
            if weighed > most and lengths[axis] > 1 and axis != class_axis and not must_stay_whole(fused, axis):
                most, longest = weighed, axis
        if size <= SCORES_BYTES or longest < 0:
            break
        lengths[longest] = divide_up(lengths[longest], 2)
    for axis in range(fused.rank):
        count *= divide_up(fused.frame[axis].size, lengths[axis])
    return count


cdef Py_ssize_t lay_out_scores(Layout* scores, int class_axis, bint classes_last) noexcept nogil:
    """Densely, with the classes first or last. Returns their bytes."""
    cdef Py_ssize_t step = scores.item.size * (scores.shape[class_axis] if classes_last else 1)
    cdef int axis
    for axis in range(scores.rank - 1, -1, -1):
        scores.strides[axis] = step
        step *= 1 if axis == class_axis else scores.shape[axis]
    step = step if classes_last else round_up(step, 64) | 64
    scores.strides[class_axis] = scores.item.size if classes_last else step
    return step if classes_last else step * scores.shape[class_axis]


cdef int plan_scored_tile(Planner* planner, const Layout* source, Layout labels, const Fused* whole, int class_axis,
                          const Py_ssize_t* lengths, Py_ssize_t number) except -1 nogil:
    cdef ScoredTile* tile = <ScoredTile*>allocate(planner.memory.kept, sizeof(ScoredTile))
    cdef Layout scores
    cdef Fused fused
    cdef Py_ssize_t count, start
    copy_fused(&fused, whole)
    cdef int axis, last = fused.resize.axes[fused.resize.axis_count - 1].index
    memset(tile, 0, sizeof(ScoredTile))
    scores.item, scores.rank, scores.offset = fused.resized, fused.rank, 0
    for axis in range(fused.rank - 1, -1, -1):
        count = divide_up(fused.frame[axis].size, lengths[axis])
        start, number = number % count * lengths[axis], number // count
        scores.shape[axis] = min(lengths[axis], fused.frame[axis].size - start)
        add_frame(&fused, axis, start, 1, scores.shape[axis])
        if axis != class_axis:
            narrow_axis(&labels, axis - (axis > class_axis), start, start + scores.shape[axis])
    cdef bint classes_last = (magnitude(source.strides[class_axis]) < magnitude(source.strides[last])
                              and scores.shape[class_axis] >= FEWEST_ADJACENT_CLASSES)
    cdef Py_ssize_t size = lay_out_scores(&scores, class_axis, classes_last)
    cdef Arena temporary = Arena(NULL, 0)
    cdef Planner inner = planner[0]
    inner.plan, inner.memory.temporary = &tile.scores, &temporary
    try:
        plan_fused(&inner, source[0], scores, &fused)
        inner.plan = &tile.labels
        plan_largest(&inner, &scores, &labels, class_axis)
    finally:
        release(&temporary)
    planner.plan.may_overflow |= tile.scores.may_overflow
    tile.buffer = round_up(max(tile.scores.scratch_bytes, tile.labels.scratch_bytes), 64)
    return add_job(planner, Job(run_scored_tile, tile, 1, 0, labels.offset, NULL), tile.buffer + size,
                   tile.scores.nanoseconds + tile.labels.nanoseconds)


cdef int plan_resized_argmax(Planner* planner, const Layout* source, const Layout* labels, const Fused* fused,
                             int class_axis) except -1 nogil:
    cdef Py_ssize_t[PYRESIZE_MAX_RANK] lengths
    cdef Py_ssize_t number
    for number in range(choose_score_tile(lengths, fused, class_axis)):
        plan_scored_tile(planner, source, labels[0], fused, class_axis, lengths, number)
    return 0
