# What the jobs of this folder share. Each makes a row of the result straight from all the source rows that it reads.

cdef enum:
    TILE_ROW_BYTES = 16384

cdef struct RowWalk:  # a unit is a row of the result
    const Pass* passes  # the resized axes across the rows
    int pass_count
    const Loop* batch
    int batch_count
    Py_ssize_t units, most_rows, ahead


cdef int keep_taps(Planner* planner, Taps* taps) except -1 nogil:
    taps.first = <Py_ssize_t*>keep(planner, taps.first, taps.size * sizeof(Py_ssize_t))
    taps.count = <int32_t*>keep(planner, taps.count, taps.size * sizeof(int32_t))
    taps.weights = <double*>keep(planner, taps.weights, taps.size * taps.width * sizeof(double))
    return 0


cdef int plan_walk(Planner* planner, RowWalk* walk, const Pass* given, int count, const Loops* batch) except -1 nogil:
    cdef Pass* passes = <Pass*>keep(planner, given, count * sizeof(Pass))
    cdef int i
    walk[0] = RowWalk(passes, count, <Loop*>keep(planner, batch.items, batch.count * sizeof(Loop)), batch.count,
                      turns(batch), 1, 0)
    for i in range(count):
        keep_taps(planner, &passes[i].taps)
        walk.units *= passes[i].taps.size
        walk.most_rows *= min(passes[i].taps.width, passes[i].taps.source_size)
    return 0


cdef void look_ahead(RowWalk* walk, Py_ssize_t row_bytes) noexcept nogil:
    """Has the kernels prefetch the next unit's rows, if the source is beyond the caches."""
    cdef const Pass* down = &walk.passes[max(walk.pass_count - 1, 0)]
    if walk.pass_count and <double>walk.units * walk.most_rows * row_bytes > FAR_BYTES:
        walk.ahead = divide_up(down.taps.source_size, down.taps.size) * down.source_step


cdef inline Py_ssize_t row_list_bytes(const RowWalk* walk) noexcept nogil:
    return walk.most_rows * (sizeof(char*) + sizeof(double))


cdef inline WeightedRows row_list(const RowWalk* walk, char* memory) noexcept nogil:
    return WeightedRows(<char**>(memory + walk.most_rows * sizeof(double)), <double*>memory, 0, walk.ahead)


cdef Py_ssize_t rows_of_unit(const RowWalk* walk, Py_ssize_t unit, char* source, WeightedRows* rows) noexcept nogil:
    """Each has the product of its axes' weights, none of which is 0. Returns the offset of the result's row."""
    cdef Py_ssize_t d, k, r, count, earlier, offset = 0
    cdef const Pass* axis
    cdef double weight
    cdef int i
    rows.rows[0], rows.weights[0], rows.count = source, 1, 1
    for i in range(walk.pass_count - 1, -1, -1):
        axis = &walk.passes[i]
        d, unit = unit % axis.taps.size, unit // axis.taps.size
        offset, earlier = offset + d * axis.result_step, rows.count
        count = earlier
        for k in range(1, axis.taps.count[d] + 1):  # the first tap comes last, as it overwrites the earlier rows
            k = k if k < axis.taps.count[d] else 0
            weight = axis.taps.weights[d * axis.taps.width + k]
            for r in range(earlier if weight or not k else 0):
                rows.rows[count + r if k else r] = rows.rows[r] + (axis.taps.first[d] + k) * axis.source_step
                rows.weights[count + r if k else r] = rows.weights[r] * weight
            count += earlier if k and weight else 0
        rows.count = count
    cdef Loop at = offsets_at(walk.batch, walk.batch_count, unit)
    for r in range(rows.count):
        rows.rows[r] += at.source_step
    return offset + at.result_step


# A chain that brings source rows to dense ones of a kernel's dtype. It has no steps if they can be read in place.
cdef struct Loader:
    Chain chain
    Py_ssize_t buffer, pitch


cdef int begin_loader(ChainBuilder* builder, Planner* planner, Item item, Loop pixels, Loop channels,
                      Py_ssize_t total_rows) except -1 nogil:
    begin_chain(builder, planner, RowFormat(item.dtype, item.size, pixels.count, channels.count, pixels.source_step,
                                            channels.source_step, False), total_rows)
    require_dense(builder)
    return add_swap(builder) if item.swapped else 0


cdef int end_loader(ChainBuilder* builder, Loader* loader, Scratch* scratch, Py_ssize_t most_rows) except -1 nogil:
    end_chain(builder, &loader.chain, scratch, most_rows)
    if loader.chain.count == 0:
        loader.chain.batch = MAX_BATCH
    loader.pitch = row_pitch(&builder.format)
    loader.buffer = reserve(scratch, loader.chain.batch * loader.pitch + SLACK_BYTES if loader.chain.count else 0)
    return 0


cdef inline char** loaded(const Loader* loader, char** rows, char** staged, int count,
                          const Context* context) noexcept nogil:
    """At most a batch. `staged` has room for its pointers."""
    cdef int i
    if loader.chain.count == 0:
        return rows
    for i in range(count):
        staged[i] = context.scratch + loader.buffer + i * loader.pitch
    run_chain(&loader.chain, rows, staged, count, context)
    return staged


cdef void run_in_batches(const Chain* chain, char** sources, char** results, int count,
                         const Context* context) noexcept nogil:
    cdef int batch
    while count:
        batch = min(count, chain.batch)
        run_chain(chain, sources, results, batch, context)
        sources, results, count = sources + batch, results + batch, count - batch


cdef int store_as(ChainBuilder* builder, Item item, Loop pixels, Loop channels) except -1 nogil:
    """Ends a chain in rows of the result. Integers round, ties away from zero."""
    add_conversion(builder, item.dtype, True)
    if item.swapped:
        add_swap(builder)
    return write_to(builder, RowFormat(item.dtype, item.size, builder.format.width, channels.count, pixels.result_step,
                                       channels.result_step, False), False)
