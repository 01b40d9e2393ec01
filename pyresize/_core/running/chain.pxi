# A chain takes a batch of rows through a few steps, by way of small buffers in scratch memory.

cdef struct Link:
    Step step
    Py_ssize_t pitch, buffer  # of its result, unless it is the last

cdef struct Chain:
    Link* links
    int count, batch
    # The steps from `split` on run once for each channel, to write it as a plane of its own.
    int split
    Py_ssize_t planes, plane_source_step, plane_result_step

cdef struct Context:
    char* scratch
    char* kernel_scratch
    Py_ssize_t channel


cdef inline char** run_links(const Chain* chain, int start, int stop, Rows rows, char** results, char* scratch,
                             char** buffers) noexcept nogil:
    """Returns the last step's rows. `buffers` has room for two batches of pointers."""
    cdef const Link* link
    cdef int i, row
    for i in range(start, stop):
        link = &chain.links[i]
        if i == chain.count - 1:
            rows.result = results
        else:
            rows.result = buffers + (i & 1) * MAX_BATCH
            for row in range(rows.count):
                rows.result[row] = scratch + link.buffer + row * link.pitch
        link.step.run(&link.step, &rows)
        rows.source = rows.result
    return rows.source


cdef void run_chain(const Chain* chain, char** sources, char** results, int count,
                    const Context* context) noexcept nogil:
    cdef char* buffers[4 * MAX_BATCH]
    cdef char* plane_sources[MAX_BATCH]
    cdef char* plane_results[MAX_BATCH]
    cdef Rows rows = Rows(sources, NULL, count, context.kernel_scratch, context.channel)
    cdef Py_ssize_t plane
    cdef int row
    ensure(count <= chain.batch)
    sources = run_links(chain, 0, chain.split, rows, results, context.scratch, buffers)
    rows.source = plane_sources
    for plane in range(chain.planes):
        for row in range(count):
            plane_sources[row] = sources[row] + plane * chain.plane_source_step
            plane_results[row] = results[row] + plane * chain.plane_result_step
        rows.channel = plane
        run_links(chain, chain.split, chain.count, rows, plane_results, context.scratch, buffers + 2 * MAX_BATCH)
