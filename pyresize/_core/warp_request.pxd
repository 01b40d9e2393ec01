# What can be asked of the planner of warps, and what a library answers.
from pyresize._core.plans cimport MAX_DIMS, Fill
from pyresize._kernels.interface cimport Scaling
from pyresize._kernels.warps cimport Map, Matrix, WarpAxis, Warping

cdef enum:
    MAX_WARP_AXIS = 4000000  # below FARTHEST

cdef struct WarpRequest:
    const WarpLibrary* library
    int mode, edge  # a pyresize_warp_edge
    bint align_corners, inverse, alpha, gradient
    int rank
    # Axes are the result's. With one axis more than the source, it starts with a stack of warps of that one source.
    int axes[3]  # x first
    WarpAxis extents[3]  # their size, result_size, origin and start
    int margin  # samples that were put before each axis of the source, which the coordinates do not count
    int channel_axis  # or -1
    int value_dtype  # what the library would be given
    int warped_dtype  # the result's, unless `scaling` follows
    Fill fill  # in the source's dtype
    const Scaling* scaling
    # The matrices, or the map, go along the result's axes by these steps.
    Py_ssize_t coordinate_steps[MAX_DIMS]
    Map map

cdef struct WarpLibrary:
    int most_rank
    bint has_perspective, has_map
    bint has_corners  # align_corners, and coordinates from -1 to 1
    bint goes_forwards  # its matrices map input to output, unless `inverse` is set
    bint array_order  # its coordinates are in the order of an array's axes, and a map has them along its first
    bint has_spline  # its cubic mode reads a spline's coefficients
    double centre  # of pixel 0
    # Changes what `choose_warping` has preset.
    void (*choose)(Warping* warping, const WarpRequest* request) noexcept nogil
    # Changes a matrix, which has the given numbers in the kernels' order, to what the library computes with.
    int (*adapt)(Matrix* matrix, const WarpRequest* request) except -1 nogil
    # Its own words for edges, each with ours.
    dict (*edges)(bint align_corners)
