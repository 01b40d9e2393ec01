# The body of every target's module: all the kernels, and the table through which `_core` calls them.
from cpython.pycapsule cimport PyCapsule_New
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.float cimport DBL_MAX, FLT_MAX
from libc.math cimport M_PI, copysign, cos, exp, fabs, fma, fmaf, sin, sqrt, trunc, truncf
from libc.stdint cimport INT32_MAX, INT32_MIN, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memmove, memset

from pyresize._kernels.arena cimport *
from pyresize._kernels.checks cimport *
from pyresize._kernels.interface cimport *
from pyresize._kernels.numbers cimport *
from pyresize._kernels.scenes cimport *
from pyresize._kernels.simd cimport *
from pyresize._kernels.warps cimport *
from pyresize.c_api cimport *

cdef enum:
    LANES = VECTOR_BYTES // 4
    HAS_MASKS = VECTOR_BYTES // 64  # so loading or storing part of a vector is quick
    SEGMENTS = VECTOR_BYTES // SEGMENT_BYTES

ctypedef fused real:
    any_f32
    any_f64

include "costs.pxi"
include "taps/filters.pxi"
include "taps/weights.pxi"
include "taps/transpose.pxi"
include "vectors/windows.pxi"
include "vectors/bytes.pxi"
include "vectors/lanes.pxi"
include "vectors/transpose.pxi"
include "sums/fixed.pxi"
include "sums/pairs.pxi"
include "sums/real.pxi"
include "down/down.pxi"
include "across/shared.pxi"
include "across/windowed.pxi"
include "across/paired.pxi"
include "across/transposed_bytes.pxi"
include "across/transposed.pxi"
include "across/channels.pxi"
include "across/pixelwise.pxi"
include "across/choice.pxi"
include "across/planes.pxi"
include "across/halves.pxi"
include "copying/permute.pxi"
include "copying/move.pxi"
include "copying/framed.pxi"
include "copying/add_back.pxi"
include "pixels/convert.pxi"
include "pixels/alpha.pxi"
include "pixels/normalize.pxi"
include "warping/reals.pxi"
include "warping/sampler.pxi"
include "warping/coordinates.pxi"
include "warping/locate.pxi"
include "warping/affine.pxi"
include "warping/fetch.pxi"
include "warping/edge_runs.pxi"
include "warping/blend.pxi"
include "warping/cells.pxi"
include "warping/fill.pxi"
include "warping/word_pixels.pxi"
include "warping/lane_pixels.pxi"
include "warping/rows.pxi"
include "warping/scatter.pxi"
include "warping/plan.pxi"
include "forms.pxi"

include "scenes/nodata.pxi"
include "scenes/votes.pxi"
include "scenes/blocks.pxi"
include "scenes/argmax.pxi"
include "scenes/tiles.pxi"

cdef Kernels table = Kernels(
    vector_bytes=VECTOR_BYTES,
    costs=&costs,
    scenes=SceneKernels(add_valid, divide_valid, vote, add_rows, average_blocks, find_largest, blend_tile),
    form_of=form_of,
    weigh_taps=weigh_taps,
    weigh_cells=weigh_cells,
    space_evenly=space_evenly,
    divide_places=divide_places,
    shift_places=shift_places,
    place_nearest=place_nearest,
    place_from=place_from,
    place_around=place_around,
    place_cells=place_cells,
    cover_samples=cover_samples,
    window_range=window_range,
    count_from=count_from,
    transpose_taps=transpose_taps,
    divide_by_sums=divide_by_sums,
    trim_short_windows=trim_short_windows,
    round_to_single=round_to_single,
    round_to_steps=round_to_steps,
    largest_weight=largest_weight,
    quantise_taps=quantise_taps,
    plan_across=plan_across,
    plan_planes=plan_planes,
    plan_halves=plan_halves,
    plan_down=plan_down,
    plan_move=plan_move,
    plan_permuted=plan_permuted,
    plan_framed=plan_framed,
    plan_normalize=plan_normalize,
    convert=convert,
    swap_bytes=swap_bytes,
    rescale=rescale,
    premultiply=premultiply,
    unpremultiply=unpremultiply,
    add_back=add_back,
    warps=WarpKernels(plan_sampler, sample_row, scatter_row, path_of),
)
capsule = PyCapsule_New(&table, "pyresize.kernels", NULL)
