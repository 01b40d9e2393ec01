# A plan is a list of independent jobs, each a number of units that can be computed in any order.

cdef enum:
    SCRATCH_HEAD_BYTES = 128  # for its Head, and for aligning what follows
    MOST_PLAN_BYTES = 30 << 20  # that are kept between calls

cdef enum:  # flags of a run's outcome
    OVERFLOWED = 1
    OUT_OF_MEMORY = 2

cdef struct Head:  # it lies just before the scratch memory that a job is given
    Watch* watch
    int outcome

cdef const Kernels* chosen_kernels = NULL


cdef int begin_plan(Planner* planner) except -1 nogil:
    """end_plan must follow, whatever happens in between."""
    memset(planner, 0, sizeof(Planner))
    planner.plan = <Plan*>calloc(1, sizeof(Plan))
    if planner.plan == NULL:
        out_of_memory(sizeof(Plan))
    planner.plan.scratch_bytes = SCRATCH_HEAD_BYTES
    planner.kernels, planner.repeats = chosen_kernels, 1
    planner.memory = Memory(&planner.plan.arena, &planner.temporary, False)
    return 0


cdef void end_plan(Planner* planner) noexcept nogil:
    release(&planner.temporary)


cdef void free_plan(Plan* plan) noexcept nogil:
    if plan != NULL:
        release(&plan.arena)
        free(plan)


cdef void* keep(Planner* planner, const void* data, Py_ssize_t size) except NULL nogil:
    return memcpy(allocate(planner.memory.kept, size), data, size)


cdef int add_job(Planner* planner, Job job, Py_ssize_t scratch_bytes, double nanoseconds) except -1 nogil:
    cdef Plan* plan = planner.plan
    cdef Job* kept = <Job*>keep(planner, &job, sizeof(Job))
    if plan.last == NULL:
        plan.first = kept
    else:
        plan.last.next = kept
    plan.last = kept
    plan.units += job.units
    plan.scratch_bytes = max(plan.scratch_bytes, scratch_bytes + SLACK_BYTES + SCRATCH_HEAD_BYTES)
    plan.nanoseconds += nanoseconds
    return 0


cdef int part_count(const Plan* plan, int threads) noexcept nogil:
    """Waking a thread costs tens of microseconds, and neighbouring parts repeat some rows, so parts are few."""
    cdef double parts = min(<double>threads, plan.nanoseconds / chosen_kernels.costs.worth_a_thread)
    if threads > 1 and parts == threads:
        parts *= min(max(floor(plan.nanoseconds / (threads * chosen_kernels.costs.worth_another_part)), 1), 4)
    return <int>max(min(parts, <double>plan.units, 65536), 1)


cdef inline Py_ssize_t share(Py_ssize_t total, int part, int parts) noexcept nogil:
    return total // parts * part + total % parts * part // parts


cdef inline Head* head_of(const char* scratch) noexcept nogil:
    return <Head*>scratch - 1


cdef inline bint should_stop(const char* scratch) noexcept nogil:
    """A job asks this every few rows, with the scratch memory that it was given."""
    cdef Watch* watch = head_of(scratch).watch
    return watch != NULL and watch.poll(watch)


cdef void run_jobs(const Plan* plan, char* source, char* result, char* scratch, Py_ssize_t start,
                   Py_ssize_t stop) noexcept nogil:
    cdef const Job* job = plan.first
    while job != NULL and stop > 0 and not should_stop(scratch):
        if max(start, 0) < min(stop, job.units):
            job.run(job.work, source + job.source_offset, result + job.result_offset, scratch, max(start, 0),
                    min(stop, job.units))
        start -= job.units
        stop -= job.units
        job = job.next


cdef inline void run_inner_plan(const Plan* plan, char* source, char* result, char* scratch) noexcept nogil:
    run_jobs(plan, source, result, scratch, 0, plan.units)


cdef inline bint flushes_denormals() noexcept nogil:
    cdef volatile double tiny = DBL_MIN / 4
    return tiny + tiny == 0


cdef int run_part(const Plan* plan, char* source, char* result, char* scratch, int part, int parts,
                  Watch* watch=NULL) noexcept nogil:
    """Flushing denormals is a setting of each thread, so it is put aside: the bytes must not depend on the thread."""
    cdef fenv_t environment
    cdef bint flushes = flushes_denormals()
    if flushes:
        fegetenv(&environment)
        fesetenv(FE_DFL_ENV)
    scratch = cache_aligned(scratch + sizeof(Head))
    head_of(scratch)[0] = Head(watch, 0)
    run_jobs(plan, source, result, scratch, share(plan.units, part, parts), share(plan.units, part + 1, parts))
    if flushes:
        feupdateenv(&environment)
    return head_of(scratch).outcome
