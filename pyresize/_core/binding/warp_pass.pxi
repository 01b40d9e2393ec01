# Warps as Python builds them. The ops have checked the arguments, and number each option by its place in its enum.


cdef bytes read_matrices(numbers, const WarpRequest* request):
    """From a float64 array (..., rows, rank + 1), which is checked."""
    cdef int rows = <int>PyArray_DIMS(checked_array(numbers))[PyArray_NDIM(<PyArrayObject*>numbers) - 2]
    cdef bytes given = numbers.tobytes()
    cdef Py_ssize_t i, each = rows * (request.rank + 1), count = len(given) // (each * sizeof(double))
    cdef bytes matrices = PyBytes_FromStringAndSize(NULL, count * sizeof(Matrix))
    for i in range(count):
        read_matrix(<Matrix*><char*>matrices + i, <const double*><const char*>given + i * each, rows, request)
    return matrices


cdef int read_warp_options(WarpRequest* request, tuple options) except -1:
    cdef int like, mode, edge
    like, mode, edge, request.align_corners, request.inverse = options
    request.library = warps_of(PYRESIZE_PILLOW + like)
    request.mode, request.edge = PYRESIZE_LINEAR + mode, PYRESIZE_WARP_CONSTANT + edge
    return 0


cdef void set_map(WarpRequest* request, int dtype, Py_ssize_t axis_step) noexcept:
    cdef int i
    request.map.dtype = dtype
    for i in range(request.rank):
        request.map.offsets[i] = (request.rank - 1 - i if request.library.array_order else i) * axis_step


cdef class WarpLibraryRow:
    """What a library with warps is like; `WarpLibrary` in warp_request.pxd explains the fields."""

    cdef const WarpLibrary* library
    cdef readonly int most_rank
    cdef readonly bint has_perspective, has_map, has_corners, goes_forwards, array_order, has_spline
    cdef readonly double centre

    def __cinit__(self, int code):
        if not 0 <= code < library_count:
            raise IndexError(f"there is no library {code}")
        cdef const WarpLibrary* library = &warp_libraries[code]
        self.library, self.most_rank, self.centre = library, library.most_rank, library.centre
        self.has_perspective, self.has_map = library.has_perspective, library.has_map
        self.goes_forwards, self.array_order = library.goes_forwards, library.array_order
        self.has_spline, self.has_corners = library.has_spline, library.has_corners

    def edges(self, bint align_corners) -> dict:
        return self.library.edges(align_corners) if self.most_rank else {}

    def check(self, numbers, bint inverse) -> None:
        """Raises what a run with these matrices would."""
        cdef WarpRequest request
        memset(&request, 0, sizeof(request))
        request.library, request.rank, request.inverse = self.library, numbers.shape[numbers.ndim - 1] - 1, inverse
        read_matrices(numbers, &request)


@cython.final
cdef class WarpPass:
    """`options` is (like, mode, edge, align_corners, inverse). `axes` are the result's, in the order of an array's."""

    cdef WarpRequest request
    cdef Scaling scaling
    cdef tuple constants  # the bytes that the request points into

    def __init__(self, tuple options, axes, sizes, result_sizes, int channel_axis, value_dtype, warped_dtype,
                 bytes fill, int fill_axis, bint alpha, int margin):
        cdef WarpRequest* request = &self.request
        cdef int i
        read_warp_options(request, options)
        request.rank, request.channel_axis = min(len(axes), 3), channel_axis
        request.alpha, request.margin = alpha, margin
        for i in range(request.rank):
            request.axes[i] = axes[request.rank - 1 - i]
            request.extents[i].size = sizes[request.rank - 1 - i]
            request.extents[i].result_size = result_sizes[request.rank - 1 - i]
        request.value_dtype, request.warped_dtype = code_of(value_dtype), code_of(warped_dtype)
        request.fill, self.constants = read_fill(fill, fill_axis), (fill,)

    def narrow(self, origins, starts) -> None:
        """For arrays that begin this far along each warped axis of the source and of the result."""
        cdef int i, rank = self.request.rank
        for i in range(rank):
            self.request.extents[i].origin, self.request.extents[i].start = origins[rank - 1 - i], starts[rank - 1 - i]

    def scale(self, float max_value, bytes mean, bytes std) -> None:
        """`mean` and `std` are float32: single, or one for each channel."""
        self.scaling = Scaling(<const float*><const char*>mean, <const float*><const char*>std, max_value,
                               len(mean) // 4)
        self.request.scaling = &self.scaling
        self.constants += (mean, std)

    def plan_for_matrices(self, source, result, bint is_stack, bint gradient) -> PairedPlan:
        """A stack has a matrix for each index of the warped array's first axis."""
        cdef WarpRequest request = self.request
        request.coordinate_steps[0] = sizeof(Matrix) if is_stack else 0
        return self.planned(&request, source, result, gradient)

    def plan_for_map(self, source, result, dtype, steps, Py_ssize_t axis_step, bint gradient) -> PairedPlan:
        """The map goes along the warped array's axes by `steps`, and from coordinate to coordinate by `axis_step`."""
        cdef WarpRequest request = self.request
        cdef int i
        set_map(&request, code_of(dtype), axis_step)
        for i in range(min(len(steps), MAX_DIMS)):
            request.coordinate_steps[i] = steps[i]
        return self.planned(&request, source, result, gradient)

    cdef PairedPlan planned(self, WarpRequest* request, source, result, bint gradient):
        cdef NativePlan plan = NativePlan(source, result)
        request.gradient = plan.needs_zeros = gradient
        plan_warp(&plan.planner, plan.layouts[<int>gradient], &plan.layouts[1 - gradient], request, NULL, 0)
        return PairedPlan(plan.finished(), None if request.map.dtype else self)


@cython.final
cdef class PairedPlan:
    """A plan that takes its coordinates with each run: a map in the planned layout, or else matrices for `warp`."""

    cdef NativePlan plan
    cdef WarpPass warp

    def __cinit__(self, NativePlan plan not None, WarpPass warp):
        self.plan, self.warp = plan, warp

    @property
    def nbytes(self) -> int:
        return self.plan.nbytes + sizeof(WarpRequest)

    def explain(self) -> list:
        return self.plan.explain()

    def run(self, x, coordinates, out, int threads) -> None:
        """As NativePlan.run."""
        if self.warp is not None:
            coordinates = read_matrices(coordinates, &self.warp.request)
        self.plan.run_on(x, coordinates, out, threads)


def spline_plan(array, int axis, int border, bint transposed) -> NativePlan:
    """It runs from the array to itself."""
    cdef NativePlan plan = NativePlan(array, array)
    plan_spline(&plan.planner, &plan.layouts[0], axis, PYRESIZE_PAD_CONSTANT + border, transposed)
    return plan.finished()
