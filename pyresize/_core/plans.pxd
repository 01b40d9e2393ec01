# The types of every layer: how arrays lie in memory, and plans.
from pyresize._kernels.arena cimport Arena
from pyresize._kernels.interface cimport Kernels, Loop, Memory
from pyresize.c_api cimport PYRESIZE_MAX_RANK

cdef enum:
    MAX_DIMS = PYRESIZE_MAX_RANK + 8  # patches has more axes than its input
    BATCH_BYTES = 16384  # short rows come in larger batches, as long as these stay in the first cache

cdef struct Item:
    int dtype
    Py_ssize_t size
    bint swapped  # not in the machine's byte order

cdef struct Layout:
    Item item
    int rank
    Py_ssize_t offset  # of index (0, ..., 0), from the pointer that a plan is run on
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS]

cdef struct Loops:
    int count
    Loop items[MAX_DIMS]

cdef struct Fill:
    const char* items  # NULL for 0
    int axis  # the one along which the items differ, or -1

cdef struct Job:
    void (*run)(const void* work, char* source, char* result, char* scratch, Py_ssize_t start,
                Py_ssize_t stop) noexcept nogil
    const void* work
    Py_ssize_t units, source_offset, result_offset
    Job* next

cdef struct Plan:
    Arena arena
    Job* first
    Job* last
    Py_ssize_t units, scratch_bytes
    double nanoseconds  # a rough guess, to decide on threads
    bint may_overflow  # a sum of finite floats can overflow on the way to a finite result

# What every planning function is handed.
cdef struct Planner:
    Plan* plan
    const Kernels* kernels
    Memory memory
    Arena temporary
    bint may_allocate  # as it runs, which the C interface promises not to do
    Py_ssize_t repeats  # how often one run of the plan repeats the jobs being planned

# How one thread of a long call learns that it should give up. Jobs ask through `should_stop`.
cdef struct Watch:
    bint (*poll)(Watch* watch) noexcept nogil
    void* task
    int skipped, to_skip  # polls
    double clock_read, signals_handled  # when that last happened, in seconds
