# Running a plan's parts on the calling thread and on the pool's.

cdef enum:
    SPINS = 4000  # polls of a helper's last part, about as long as it takes to wake a sleeping thread
    WATCHED_NANOSECONDS = 1000000  # a plan that is guessed to take longer can be interrupted
    SIGNAL_MICROSECONDS = 60000  # between looks for Ctrl-C, each of which takes the GIL
    MOST_SKIPPED_POLLS = 64
    STACK_SCRATCH_BYTES = 16384


cdef int run_noting_overflow(const Plan* plan, char* source, char* result, char* scratch, int part, int parts,
                             Watch* watch) noexcept nogil:
    """Returns the outcome."""
    if plan.may_overflow and fetestexcept(FE_OVERFLOW):
        feclearexcept(FE_OVERFLOW)
    cdef int outcome = run_part(plan, source, result, scratch, part, parts, watch)
    return outcome | OVERFLOWED if plan.may_overflow and fetestexcept(FE_OVERFLOW) else outcome


cdef double clock_seconds() noexcept nogil:
    cdef timespec now
    timespec_get(&now, TIME_UTC)
    return now.tv_sec + now.tv_nsec * 1e-9


cdef bint poll_as_helper(Watch* watch) noexcept nogil:
    return (<Task>watch.task).stopped


cdef bint poll_as_caller(Watch* watch) noexcept nogil:
    """Where polls come so often that reading the clock would show, it skips more and more of them."""
    cdef double now
    watch.skipped += 1
    if watch.skipped > watch.to_skip:
        now = clock_seconds()
        watch.to_skip = min(2 * watch.to_skip + 1, MOST_SKIPPED_POLLS) if now - watch.clock_read < 20e-6 else 0
        watch.skipped, watch.clock_read = 0, now
        if fabs(now - watch.signals_handled) > SIGNAL_MICROSECONDS * 1e-6:
            (<Task>watch.task).handle_signals()
            watch.signals_handled = clock_seconds()
    return (<Task>watch.task).stopped


@cython.final
@cython.no_gc
cdef class Task:
    """One run of a plan, which any number of threads can join. It keeps alive all that they touch."""

    cdef const Plan* plan
    cdef object owners
    cdef char* source
    cdef char* result
    cdef int parts, taken, finished, outcome
    cdef bint is_watched
    cdef volatile int stopped
    cdef object error  # what a signal's handler raised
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

    cdef void handle_signals(self) noexcept with gil:
        cdef fenv_t environment  # a handler's own floats must not hide or feign an overflow
        fegetenv(&environment)
        try:
            if not self.stopped:
                PyErr_CheckSignals()
        except BaseException as error:
            self.error, self.stopped = error, True
        fesetenv(&environment)

    cdef void take_parts(self, char* scratch, Watch watch) noexcept nogil:
        cdef int part = -1, outcome = 0
        while part < self.parts:
            PyThread_acquire_lock(self.counters, WAIT_LOCK)
            if part >= 0:
                self.outcome |= outcome
                self.finished += 1
                if self.finished == self.parts:
                    PyThread_release_lock(self.running)
            part = self.taken
            self.taken += part < self.parts
            PyThread_release_lock(self.counters)
            if part < self.parts:
                outcome = run_noting_overflow(self.plan, self.source, self.result, scratch, part, self.parts,
                                              &watch if self.is_watched else NULL)

    cdef void wait(self) noexcept nogil:
        cdef int _spin
        for _spin in range(SPINS):
            if PyThread_acquire_lock(self.running, NOWAIT_LOCK):
                return
        while not PyThread_acquire_lock_timed(self.running, SIGNAL_MICROSECONDS, False):
            self.handle_signals()

    def help(self) -> None:
        cdef char* scratch
        with cython.critical_section(self):
            owners = self.owners  # the caller drops them when it is done
        if owners is None or self.taken == self.parts:
            return
        with nogil:
            scratch = <char*>malloc(self.plan.scratch_bytes)
            if scratch != NULL:  # otherwise the caller does the work
                self.take_parts(scratch, Watch(poll_as_helper, <void*>self, 0, 0, 0, 0))
            free(scratch)
        del owners


cdef int run_as_task(const Plan* plan, char* source, char* result, char* scratch, int parts, int helpers,
                     object owners) except -1:
    cdef Task task = Task()
    task.plan, task.owners, task.source, task.result, task.parts = plan, owners, source, result, parts
    task.is_watched = plan.nanoseconds > WATCHED_NANOSECONDS
    try:
        if helpers:
            _threads.start_helpers(task.help, helpers)
    except BaseException as error:
        task.error, task.stopped = error, True
    with nogil:
        task.take_parts(scratch, Watch(poll_as_caller, <void*>task, 0, 0, 0, clock_seconds()))
        task.wait()
    with cython.critical_section(task):
        task.owners = None
    if task.stopped:
        try:
            raise task.error
        finally:
            task.error = None
    return task.outcome


cdef int run_plan(const Plan* plan, char* source, char* result, int threads, object owners) except -1:
    """Returns whether a sum overflowed. If a signal's handler raises, no thread writes the result afterwards."""
    cdef int parts = part_count(plan, threads), outcome
    cdef char[STACK_SCRATCH_BYTES] on_stack
    cdef bint is_small = plan.scratch_bytes <= STACK_SCRATCH_BYTES and not IS_SANITIZED
    cdef char* scratch = &on_stack[0] if is_small else <char*>malloc(plan.scratch_bytes)
    if scratch == NULL:
        out_of_memory(plan.scratch_bytes)
    try:
        if parts > 1 or plan.nanoseconds > WATCHED_NANOSECONDS:
            outcome = run_as_task(plan, source, result, scratch, parts, min(parts, threads) - 1, owners)
        elif plan.nanoseconds < chosen_kernels.costs.worth_releasing_gil:
            outcome = run_noting_overflow(plan, source, result, scratch, 0, 1, NULL)
        else:
            with nogil:
                outcome = run_noting_overflow(plan, source, result, scratch, 0, 1, NULL)
    finally:
        if not is_small:
            free(scratch)
    if outcome & OUT_OF_MEMORY:
        raise MemoryError("cannot allocate the working memory for a piece of a long axis")
    return outcome & OVERFLOWED
