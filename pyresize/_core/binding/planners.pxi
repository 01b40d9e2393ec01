# The planners as Python sees them. The ops have checked the arguments and turned names into numbers.


cdef Fill read_fill(bytes items, int axis):
    return Fill(NULL, -1) if items is None else Fill(items, axis)


cpdef int thread_count(str name, threads) except -1:
    """0 for None."""
    if threads is None:
        return 0
    if type(threads) is not int and (isinstance(threads, bool) or not hasattr(threads, "__index__")) or threads < 1:
        raise ValueError(f"{name}: threads must be None or a whole number from 1 up, not {threads!r}")
    return min(threads, 1024)


@cython.final
cdef class NativePlan:
    """A plan for arrays with the layouts of two given ones."""

    cdef Planner planner
    cdef Layout* layouts  # the source's and the result's, while planning
    cdef object with_headroom  # makes the plan to run again with, if a sum overflows
    cdef bint needs_zeros

    def __cinit__(self):
        begin_plan(&self.planner)

    def __init__(self, source, result):
        self.layouts = <Layout*>allocate(&self.planner.temporary, 2 * sizeof(Layout))
        read_layout(&self.layouts[0], source)
        read_layout(&self.layouts[1], result)

    def __dealloc__(self):
        end_plan(&self.planner)
        free_plan(self.planner.plan)

    cdef NativePlan finished(self):
        end_plan(&self.planner)
        return self

    cdef Py_ssize_t count_bytes(self) noexcept:
        return self.planner.plan.arena.total_bytes + (0 if self.with_headroom is None else sizeof(Fused))

    @property
    def nbytes(self) -> int:
        return self.count_bytes()

    def explain(self) -> list:
        return explain_plan(&self.planner)

    cdef bint run_on(self, x, coordinates, out, int threads) except -1:
        """Returns whether a sum overflowed. A warp has `coordinates`: a map, or the bytes of its matrices."""
        cdef Operands operands = Operands(first_item(x), NULL)
        if coordinates is not None:
            operands.coordinates = <char*>coordinates if type(coordinates) is bytes else first_item(coordinates)
        if self.needs_zeros:
            clear(out, threads)
        if threads == 0:
            threads = _threads.get_num_threads() if part_count(self.planner.plan, 2) > 1 else 1
        return run_plan(self.planner.plan, operands.source if coordinates is None else <char*>&operands,
                        first_item(out), threads, (self, x, coordinates, out) if threads > 1 else None)

    cpdef run(self, x, out, int threads):
        """The arrays must have the planned layouts, and not overlap. 0 threads is the default number."""
        if self.run_on(x, None, out, threads) and self.with_headroom is not None:
            self.with_headroom(x, out).run(x, out, threads)


cdef int clear(out, int threads) except -1:
    """A large array by a plan, which threads share and Ctrl-C stops."""
    if out.nbytes <= 2 * LONGEST_ROW_BYTES:
        out.fill(0)
        return 0
    cdef NativePlan plan = NativePlan(out, out)
    plan_fill(&plan.planner, &plan.layouts[1], Fill(NULL, -1))
    plan.finished().run(out, out, threads)
    return 0


def settled_options(tuple options) -> tuple:
    """The options with the library's defaults filled in."""
    cdef ResizeRequest request
    cdef Convention convention
    begin_request(&request, read_options(options), PYRESIZE_FLOAT32)
    choose_options(&convention, &request)
    return places_of(convention.options)


def pad_plan(image, padded, int mode, before, *, bytes fill=None, int fill_axis=-1, bint adds=False) -> NativePlan:
    """With `adds` the plan runs from `padded` to `image`."""
    cdef NativePlan plan = NativePlan(image, padded)
    cdef Py_ssize_t[MAX_DIMS] widths
    cdef int axis
    for axis in range(plan.layouts[0].rank):
        widths[axis] = before[axis]
    plan_pad(&plan.planner, plan.layouts[0], &plan.layouts[1], PYRESIZE_PAD_CONSTANT + mode, widths,
             read_fill(fill, fill_axis), adds)
    plan.needs_zeros = adds
    return plan.finished()


def patches_plan(image, patches, stride, dilation, before, *, bytes fill=None, bint fill_per_channel=False,
                 bint adds=False, bytes window=None) -> NativePlan:
    """The arrays' axes are in the order of pyresize_patches_options. With `adds` it runs from `patches` to `image`."""
    cdef NativePlan plan = NativePlan(image, patches)
    cdef PatchesRequest request
    cdef int i
    request.spatial_rank, request.adds, request.window = min(len(stride), 3), adds, read_fill(window, -1).items
    request.fill = read_fill(fill, plan.layouts[1].rank - 1 if fill_per_channel else -1)
    for i in range(request.spatial_rank):
        request.stride[i], request.dilation[i], request.before[i] = stride[i], dilation[i], before[i]
    plan.needs_zeros = plan_patches(&plan.planner, &plan.layouts[0], &plan.layouts[1], &request)
    return plan.finished()
