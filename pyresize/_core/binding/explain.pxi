# A plan in words.


cdef list chain_lines(const Kernels* kernels, const Chain* chain):
    cdef int i
    lines = [kernels.form_of(<void*>chain.links[i].step.run).decode() for i in range(chain.count)]
    return lines[:chain.split] + [f"{line}, for each of {chain.planes} planes" for line in lines[chain.split:]]


cdef list resample_lines(const Kernels* kernels, const Resample* job):
    """In the order that a row goes through them."""
    cdef const Level* level
    cdef int depth
    if job.level_count == 0:
        return chain_lines(kernels, &job.only)
    lines = chain_lines(kernels, &job.levels[job.level_count - 1].before)
    for depth in range(job.level_count - 1, -1, -1):
        level = &job.levels[depth]
        items = "rows" if depth == job.level_count - 1 else f"slabs of {job.band_rows} rows"
        source = f"a ring of {level.capacity} {items}" if level.ring_pitch else "the source's own rows"
        lines.append(f"{kernels.form_of(<void*>level.down.run).decode()}: {level.size} outputs of up to "
                     f"{level.down.width} taps, from {source}")
        lines += chain_lines(kernels, &level.after)
    return lines


cdef list remap_lines(const Kernels* kernels, const Remap* job):
    cdef Py_ssize_t i
    forms = [kernels.form_of(<void*>job.shards[i].step.run).decode() for i in range(job.shard_count)]
    return list(dict.fromkeys(forms))


cdef tuple warp_lines(const Kernels* kernels, const Warp* job, Py_ssize_t units):
    if job.gradient:
        return f"add samples back into {units} images", []
    return (f"sample {units} rows of up to {job.strips[0].width} pixels",
            [kernels.warps.path_of(job.sampler).decode(), *chain_lines(kernels, &job.strips[1].finish)])


cdef tuple describe_job(const Kernels* kernels, const Job* job):
    """A title, and the lines under it."""
    cdef const Staged* staged = <const Staged*>job.work
    cdef const Grouped* grouped = <const Grouped*>job.work
    cdef const LongPass* long_pass = <const LongPass*>job.work
    if job.run == run_resample:
        return f"compute {job.units} rows", resample_lines(kernels, <const Resample*>job.work)
    if job.run == run_remap:
        verb = "fill" if (<const Remap*>job.work).fills else "copy"
        return f"{verb} {job.units} rows", remap_lines(kernels, <const Remap*>job.work)
    if job.run == run_add_back:
        return f"add into {job.units} rows", []
    if job.run == run_staged:
        return f"stage {job.units} bands", job_lines(kernels, &staged.fetch) + job_lines(kernels, &staged.spread)
    if job.run == run_grouped:
        return f"fold {job.units} groups of planes", (
            job_lines(kernels, &grouped.fetch) + job_lines(kernels, &grouped.add) + job_lines(kernels, &grouped.spread)
        )
    if job.run == run_phased:
        return f"fold {job.units} bands by phase", job_lines(kernels, &(<const Phased*>job.work).spread)
    if job.run == run_long_pass:
        return (f"sum {job.units} windows of up to {long_pass.footprints.width} taps, in blocks of {long_pass.block}",
                job_lines(kernels, &long_pass.fetch) + job_lines(kernels, &long_pass.finish))
    if job.run == run_warp:
        return warp_lines(kernels, <const Warp*>job.work, job.units)
    if job.run == run_pieces:
        return f"plan and run {job.units} pieces", []
    if job.run == run_spline:
        return f"filter {job.units} blocks of lines into a spline's coefficients", []
    return f"run {job.units} units", []


cdef list job_lines(const Kernels* kernels, const Plan* plan):
    """Jobs that read alike are tiles of one."""
    cdef const Job* job = plan.first
    tiles = {}
    while job != NULL:
        title, details = describe_job(kernels, job)
        tiles[title, tuple(details)] = tiles.get((title, tuple(details)), 0) + 1
        job = job.next
    lines = []
    for (title, details), count in tiles.items():
        lines += [title if count == 1 else f"{title}, in each of {count} tiles", *[f"  {line}" for line in details]]
    return lines


cdef list explain_plan(const Planner* planner):
    cdef const Plan* plan = planner.plan
    return job_lines(planner.kernels, plan) + [
        f"{divide_up(plan.arena.total_bytes, 1024)} KiB of tables, and {divide_up(plan.scratch_bytes, 1024)} KiB of "
        "scratch for each thread"
    ]
