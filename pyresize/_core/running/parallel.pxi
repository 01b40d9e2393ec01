# Running a plan's parts on the calling thread and on the pool's.

cdef enum:
    SPINS = 4000  # polls of a helper's last part, about as long as it takes to wake a sleeping thread


cdef int run_watching(const Plan* plan, char* source, char* result, char* scratch, int part,
                      int parts) noexcept nogil:
    """Returns whether a sum overflowed."""
    if plan.may_overflow and fetestexcept(FE_OVERFLOW):
        feclearexcept(FE_OVERFLOW)
    run_part(plan, source, result, scratch, part, parts)
    return plan.may_overflow and fetestexcept(FE_OVERFLOW) != 0


@cython.final
@cython.no_gc
cdef class Task:
    """One run of a plan, which any number of threads can join. It keeps alive all that they touch."""

    cdef const Plan* plan
    cdef object owners
    cdef char* source
    cdef char* result
    cdef int parts, taken, finished
    cdef bint overflowed
    cdef PyThread_type_lock counters, running  # `running` is held until the last part is finished

    def __cinit__(self):
        self.counters, self.running = PyThread_allocate_lock(), PyThread_allocate_lock()
        if self.counters == NULL or self.running == NULL:
            raise MemoryError
        PyThread_acquire_lock(self.running, WAIT_LOCK)

    def __dealloc__(self):
        if self.counters != NULL:
            PyThread_free_lock(self.counters)
        if self.running != NULL:
            PyThread_free_lock(self.running)

    cdef void take_parts(self, char* scratch) noexcept nogil:
        cdef int part = -1
        cdef bint overflowed = False
        while part < self.parts:
            PyThread_acquire_lock(self.counters, WAIT_LOCK)
            if part >= 0:
                self.overflowed |= overflowed
                self.finished += 1
                if self.finished == self.parts:
                    PyThread_release_lock(self.running)
            part = self.taken
            self.taken += part < self.parts
            PyThread_release_lock(self.counters)
            if part < self.parts:
                overflowed = run_watching(self.plan, self.source, self.result, scratch, part, self.parts)

    cdef void wait(self) noexcept nogil:
        cdef int _spin
        for _spin in range(SPINS):
            if PyThread_acquire_lock(self.running, NOWAIT_LOCK):
                return
        PyThread_acquire_lock(self.running, WAIT_LOCK)

    def help(self) -> None:
        cdef char* scratch
        if self.taken == self.parts:
            return
        cdef object owners = self.owners  # the caller drops them when it is done
        with nogil:
            scratch = <char*>malloc(self.plan.scratch_bytes)
            if scratch != NULL:  # otherwise the caller does the work
                self.take_parts(scratch)
            free(scratch)
        del owners


cdef int run_plan(const Plan* plan, char* source, char* result, int threads, object owners) except -1:
    """Returns whether a sum overflowed."""
    cdef int parts = part_count(plan, threads), overflowed
    cdef Task task
    cdef char* scratch = <char*>malloc(plan.scratch_bytes + 1)
    if scratch == NULL:
        out_of_memory(plan.scratch_bytes)
    try:
        if parts == 1 and plan.nanoseconds < 2000:  # giving up the GIL would cost more than the work
            return run_watching(plan, source, result, scratch, 0, 1)
        if parts == 1:
            with nogil:
                overflowed = run_watching(plan, source, result, scratch, 0, 1)
            return overflowed
        task = Task()
        task.plan, task.owners, task.source, task.result, task.parts = plan, owners, source, result, parts
        try:
            _threads.start_helpers(task.help, min(parts, threads) - 1)
        finally:
            with nogil:
                task.take_parts(scratch)
                task.wait()
            task.owners = None
        return task.overflowed
    finally:
        free(scratch)
