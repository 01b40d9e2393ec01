# This folder's planners as Python sees them. The ops have checked the arguments.


@cython.final
cdef class AxisTaps:
    """The taps that a library would take for floats of `work_dtype`, with options of its own for each of `axes`.

    Each of these is as `read_axis` takes it, and the last is the horizontal one.
    """

    cdef ResizeRequest request
    cdef Options[PYRESIZE_MAX_RANK] options
    cdef bytes fill  # which the request points into

    def __init__(self, options, axes, Py_ssize_t channels, work_dtype, bytes fill):
        begin_request(&self.request, read_options(options[0]), item_of(work_dtype).dtype)
        self.request.channels, self.request.fill, self.fill = channels, read_fill(fill, -1), fill
        for own, entry in zip(options, axes[:PYRESIZE_MAX_RANK]):
            self.options[self.request.axis_count] = read_options(own)
            self.request.axes[self.request.axis_count] = read_axis(entry)
            self.request.axis_count += 1

    cdef Convention convention_of(self, int i) noexcept nogil:
        cdef ResizeRequest request = self.request
        cdef Convention convention
        request.options = self.options[i]
        choose_convention(&convention, &request, request.resized_dtype)
        return convention

    cdef bint moves(self, int i) noexcept nogil:
        cdef Convention convention = self.convention_of(i)
        return has_pass(&convention, &self.request, i)

    cdef int tabulate(self, Arena* arena, Taps* taps, int i, const Axis* axis) except -1 nogil:
        """They lie inside the axis, and sum to 1."""
        cdef Convention convention = self.convention_of(i)
        cdef Footprints footprints
        place_windows(arena, &footprints, &convention, axis, is_vertical(&self.request, i))
        tabulate_taps(arena, taps, &footprints)
        return finish_taps(arena, taps, PYRESIZE_PAD_EDGE, True)

    def moves_any(self) -> bool:
        return any([self.moves(i) for i in range(self.request.axis_count)])

    def narrowed(self, tuple region) -> tuple:
        """The region of the source that this region of the result reads, and the taps between just these two."""
        cdef AxisTaps other = AxisTaps.__new__(AxisTaps)
        cdef Arena arena = Arena(NULL, 0)
        cdef Axis* axis
        cdef Axis inside
        cdef Convention convention
        cdef Taps taps
        cdef Py_ssize_t low, high
        cdef list needs = list(region)
        other.request, other.options, other.fill = self.request, self.options, self.fill
        try:
            for i in range(self.request.axis_count):
                axis = &other.request.axes[i]
                low, high = region[axis.index]
                axis.start, axis.count = axis.start + low, high - low
                if axis.count and self.moves(i):
                    convention, inside, low, high = self.convention_of(i), axis[0], axis.origin, axis.origin + 1
                    skip_extrapolated(&convention, &inside)
                    if inside.count:
                        self.tabulate(&arena, &taps, i, &inside)
                        low, high = source_range(&taps)
                    needs[axis.index], axis.origin = (low - axis.origin, high - axis.origin), low
        finally:
            release(&arena)
        return tuple(needs), other

    cdef int describe(self, NativePlan plan, Resampling* problem) except -1:
        """Plans the fill of what lies outside the source. Returns 0 if nothing else is left."""
        cdef Layout source = plan.layouts[0], result = plan.layouts[1]
        cdef bint[MAX_DIMS] is_passed
        cdef Convention convention
        cdef Axis axis
        cdef Pass* added
        cdef Py_ssize_t low
        cdef int i
        check_resize(&self.request, &source, &result)
        if is_empty(&result):
            return 0
        memset(is_passed, 0, sizeof(is_passed))
        problem.pass_count = problem.plain.count = 0
        for i in range(self.request.axis_count):
            axis, added, convention = self.request.axes[i], &problem.passes[problem.pass_count], self.convention_of(i)
            if not self.moves(i):
                continue
            fill_extrapolated(&plan.planner, &result, &convention, &axis, &self.request)
            if axis.count == 0:
                return 0
            self.tabulate(plan.planner.memory.temporary, &added.taps, i, &axis)
            if coordinates_fall(&convention, &axis):
                reverse_outputs(&added.taps)
                flip_axis(&result, axis.index)
            low = crop_source(&added.taps) - axis.origin
            if low < 0 or low + added.taps.source_size > source.shape[axis.index]:
                invalid("resize: the samples of axis {} were not all given", axis.index)
            narrow_axis(&source, axis.index, low, low + added.taps.source_size)
            added.source_step, added.result_step = source.strides[axis.index], result.strides[axis.index]
            is_passed[axis.index] = True
            problem.pass_count += 1
        for i in range(result.rank):
            if not is_passed[i]:
                add_loop(&problem.plain, Loop(result.shape[i], result.strides[i], source.strides[i], 0))
        problem.source, problem.source_offset = source.item, source.offset
        problem.result, problem.result_offset = result.item, result.offset
        problem.work_dtype, problem.alpha, problem.scaling = self.request.resized_dtype, False, NULL
        return 1

    cdef int add_valid_sums(self, NativePlan plan, double given, double marker, bint has_lobes) except -1:
        cdef Resampling problem
        if self.describe(plan, &problem):
            plan_valid_sums(&plan.planner, &problem,
                            describe_nodata(given, marker, problem.result.dtype, problem.work_dtype, has_lobes))
        return 0

    cdef int add_votes(self, NativePlan plan, bytes nodata, bint is_signed) except -1:
        cdef Item item = plan.layouts[0].item
        cdef Resampling problem
        cdef Ballot ballot
        ballot.item_bytes, ballot.swapped, ballot.sign = <int>item.size, item.swapped, is_signed
        ballot.sign <<= 8 * item.size - 1
        ballot.has_nodata, ballot.nodata = nodata is not None, int.from_bytes(nodata, "little") if nodata else 0
        if self.describe(plan, &problem):
            plan_votes(&plan.planner, &problem, ballot)
        return 0

    def plan_valid_sums(self, source, result, double given, double marker, bint has_lobes) -> NativePlan:
        """`given` is no-data as the source holds it, and `marker` as the result does."""
        cdef NativePlan plan = NativePlan(source, result)
        self.add_valid_sums(plan, given, marker, has_lobes)
        return plan.finished()

    def plan_votes(self, source, result, bytes nodata) -> NativePlan:
        """For integers or booleans, of which at least one axis moves. `nodata` is an item, or None."""
        cdef NativePlan plan = NativePlan(source, result)
        self.add_votes(plan, nodata, source.dtype.kind == "i")
        return plan.finished()


def sums_are_single(dtype) -> bool:
    """For no-data."""
    return exact_sums_dtype(code_of(dtype)) == PYRESIZE_FLOAT32


def reduced_axis(fields, int mode, double gap) -> tuple:
    """For an axis as FusedPass takes it: the cut for `block_means_plan`, and the box in the means, or None."""
    cdef Axis axis = read_axis(fields)
    cdef Reduction blocks = reduce_axis(&axis, PYRESIZE_LINEAR + mode, gap)
    box = (axis.box_start, axis.box_stop) if axis.boxed else None
    return (axis.index, blocks.start, blocks.stop, blocks.length), box


def block_means_plan(source, result, list cuts, int alpha_axis, bint undoes_alpha) -> NativePlan:
    """The arrays have one dtype. Each of one or two cuts is (axis, start, stop, length); the last is horizontal."""
    cdef NativePlan plan = NativePlan(source, result)
    cdef BlocksRequest request = BlocksRequest(-1, -1, alpha_axis, undoes_alpha, 1, 1)
    for axis, start, stop, length in cuts:
        add_reduction(&request, &plan.layouts[0], axis, Reduction(start, stop, length))
    plan_block_means(&plan.planner, &plan.layouts[0], &plan.layouts[1], &request)
    return plan.finished()


def argmax_plan(source, result, int axis) -> NativePlan:
    """The result has integers in the machine's byte order."""
    cdef NativePlan plan = NativePlan(source, result)
    plan_largest(&plan.planner, &plan.layouts[0], &plan.layouts[1], axis)
    return plan.finished()


def score_tiles(FusedPass scores, int axis) -> int:
    """How many tiles `resized_argmax_plan` would make of this pass; 0 if it cannot take it."""
    cdef Py_ssize_t[PYRESIZE_MAX_RANK] lengths
    cdef const Fused* fused = &scores.fused
    if scores.order is not None or fused.rank != scores.source_rank or fused.scaling.channels:
        return 0
    return choose_score_tile(lengths, fused, axis) if fused.resize.axis_count else 0


def resized_argmax_plan(FusedPass scores, int axis, source, result, bint headroom=False) -> NativePlan:
    """For a result that is not empty."""
    cdef NativePlan plan = NativePlan(source, result)
    cdef Fused fused = scores.fused
    fused.resize.headroom = headroom
    plan_resized_argmax(&plan.planner, &plan.layouts[0], &plan.layouts[1], &fused, axis)
    if plan.planner.plan.may_overflow and not headroom:
        plan.with_headroom = partial(resized_argmax_plan, scores, axis, headroom=True)
    return plan.finished()
