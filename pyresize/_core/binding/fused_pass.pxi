# The fused pass as Python builds it. Each step gives a new FusedPass, or None where it needs a pass of its own.


cdef Axis read_axis(fields) except *:
    """From (index, source size, size, scale or 0, box or None)."""
    index, source_size, size, scale, box = fields
    cdef Axis axis = whole_axis(index, source_size, size)
    axis.scale, axis.boxed = scale, box is not None
    if axis.boxed:
        axis.box_start, axis.box_stop = box
    return axis


@cython.final
@cython.no_gc
cdef class FusedPass:
    """At first it copies an array of this shape and dtype."""

    cdef Fused fused
    cdef int source_rank, source_dtype
    cdef tuple order  # for each axis of the result, the source's, or None; itself None until they are rearranged
    cdef tuple constants  # the bytes that `fused` points into
    cdef bytes fill

    def __init__(self, tuple shape, dtype):
        cdef Py_ssize_t[PYRESIZE_MAX_RANK] sizes
        cdef int axis
        if len(shape) > PYRESIZE_MAX_RANK:
            raise ValueError(f"an array has rank {len(shape)}, and the limit is {PYRESIZE_MAX_RANK}")
        for axis in range(len(shape)):
            sizes[axis] = shape[axis]
        begin_fused(&self.fused, len(shape), sizes, item_of(dtype))
        self.source_rank, self.source_dtype, self.constants = len(shape), self.fused.resized.dtype, ()

    cdef FusedPass copy(self):
        cdef FusedPass other = FusedPass.__new__(FusedPass)
        copy_fused(&other.fused, &self.fused)
        other.source_rank, other.source_dtype = self.source_rank, self.source_dtype
        other.order, other.constants, other.fill = self.order, self.constants, self.fill
        return other

    cdef int own_axis(self, int axis) except -2:
        """The place in `fused` of an axis of the result, or -1 if it has none."""
        if self.order is None:
            return axis
        return -1 if self.order[axis] is None else self.order[axis]

    @property
    def shape(self) -> tuple:
        """The result's."""
        if self.order is None:
            return tuple([self.fused.frame[axis].size for axis in range(self.fused.rank)])
        return tuple([1 if axis is None else self.fused.frame[<int>axis].size for axis in self.order])

    def stays_whole(self, int axis) -> bool:
        """Whether no step can be added that cuts or moves this axis of the result."""
        return self.own_axis(axis) < 0 or must_stay_whole(&self.fused, self.own_axis(axis))

    def with_last_axis(self):
        """The result gains an axis of size 1."""
        if self.order is not None or self.fused.rank == PYRESIZE_MAX_RANK:
            return None
        cdef FusedPass other = self.copy()
        other.fused.window[self.fused.rank] = other.fused.frame[self.fused.rank] = whole_span(1)
        other.fused.rank += 1
        return other

    def framed(self, spans, bytes fill=None, int fill_axis=-1):
        """For each (axis, first, step, size): index i of the result reads first + i * step, or else is the fill."""
        cdef FusedPass other = self.copy()
        cdef Fused* fused = &other.fused
        cdef Py_ssize_t first, step, size
        cdef int axis, own
        cdef bint pads = False, is_scaled = fused.scaling.channels > 0
        for axis, first, step, size in spans:
            own = self.own_axis(axis)
            if first == 0 and step == 1 and size == (1 if own < 0 else fused.frame[own].size):
                continue
            if own < 0 or must_stay_whole(&self.fused, own):
                return None
            pads |= add_frame(fused, own, first, step, size)
        if pads:
            fill_axis = self.own_axis(fill_axis) if fill_axis >= 0 else -1
            if fused.padded and (fill, fill_axis, is_scaled) != (self.fill, fused.fill.axis, fused.fill_is_scaled):
                return None
            fused.padded, fused.fill_is_scaled = True, is_scaled
            fused.fill, other.fill = read_fill(fill, fill_axis), fill
        return other if is_one_pass(fused) else None

    def resized(self, tuple options, axes, dtype, bint are_named, int horizontal=-1, int alpha_axis=-1,
                bytes fill=None, int fill_axis=-1):
        """`axes` ascend, and each is as `read_axis` takes it.

        `horizontal` names the one that the library would call so, if that may not be the last.
        """
        if self.fused.resize.axis_count or self.fused.padded or self.fused.scaling.channels:
            return None
        cdef FusedPass other = self.copy()
        cdef Fused* fused = &other.fused
        cdef ResizeRequest* request = &fused.resize
        cdef Axis* axis
        cdef Py_ssize_t[PYRESIZE_MAX_RANK] shape
        cdef int i
        frame_to_window(fused)
        fused.resized = item_of(dtype)
        begin_request(request, read_options(options), fused.resized.dtype)
        for entry in axes:
            axis = &request.axes[request.axis_count]
            axis[0] = read_axis(entry)
            fused.frame[axis.index] = whole_span(axis.size)
            request.axis_count += 1
        for i in range(fused.rank):
            shape[i] = fused.window[i].size
        settle_axes(request, fused.rank, shape, are_named)
        if request.axis_count == 2 and request.axes[0].index == horizontal:
            request.axes[0], request.axes[1] = request.axes[1], request.axes[0]
        request.alpha, request.channel_axis, request.fill = alpha_axis >= 0, alpha_axis, read_fill(fill, fill_axis)
        other.constants += (fill,)
        return other

    def resized_as(self, FusedPass model, tuple axes, sizes):
        """`model` is a resize of two axes to given sizes. `sizes` has the new ones, or works them out from the old."""
        if self.fused.resize.axis_count or self.fused.padded or self.fused.scaling.channels:
            return None
        cdef FusedPass other = self.copy()
        cdef Fused* fused = &other.fused
        cdef ResizeRequest* request = &fused.resize
        cdef Axis* axis
        cdef int first = axes[0], second = axes[1], i
        frame_to_window(fused)
        if fused.window[first].size == 0 or fused.window[second].size == 0:
            return None
        sizes = sizes if type(sizes) is tuple else sizes((fused.window[first].size, fused.window[second].size))
        copy_request(request, &model.fused.resize)
        fused.resized, request.channels = model.fused.resized, 1
        for i in range(2):
            axis = &request.axes[i]
            axis.box_stop = axis.source_size = fused.window[axis.index].size
            axis.count = axis.size = sizes[0] if axis.index == first else sizes[1]
            fused.frame[axis.index] = whole_span(axis.size)
        for i in range(max(first, second) + 1, fused.rank):
            request.channels *= fused.window[i].size
        other.constants += model.constants
        return other

    def with_source(self, tuple shape):
        """For one that begins with a resize to given sizes. None unless only resized axes differ, and none is empty."""
        cdef FusedPass other = self.copy()
        cdef Axis* resized
        cdef Py_ssize_t size
        cdef int axis, place
        for axis in range(self.source_rank):
            size, place = shape[axis], place_of(&self.fused.resize, axis)
            if place < 0 and size != self.fused.window[axis].size or size == 0:
                return None
            if place >= 0:
                resized, other.fused.window[axis] = &other.fused.resize.axes[place], whole_span(size)
                resized.box_stop = resized.source_size = size
        return other

    def scaled(self, int axis, float max_value, bytes mean, bytes std, tuple order):
        """`mean` and `std` are float32, for each index of `axis`, or single if that is -1."""
        if self.fused.scaling.channels:
            return None
        cdef FusedPass other = self.copy()
        other.fused.scaling = Scaling(<const float*><const char*>mean, <const float*><const char*>std, max_value,
                                      len(mean) // 4)
        other.fused.scaling_axis, other.order = axis, order
        other.constants += (mean, std)
        return other if is_one_pass(&other.fused) else None

    def narrowed(self) -> tuple:
        """The region of the source that it reads, and the FusedPass that takes just that region."""
        cdef FusedPass other = self.copy()
        cdef Arena arena = Arena(NULL, 0)
        cdef int axis
        if is_all_fill(&self.fused):
            return ((0, 0),) * self.source_rank, other
        try:
            needs = [narrow_source(&arena, &other.fused, axis, self.source_dtype) for axis in range(self.fused.rank)]
        finally:
            release(&arena)
        return tuple(needs[:self.source_rank]), other

    def changes_values(self) -> bool:
        """Whether the resize does anything."""
        cdef Convention convention
        choose_convention(&convention, &self.fused.resize, self.source_dtype)
        return changes_any_axis(&convention, &self.fused.resize)

    def rounds_each_pass(self) -> bool:
        """Whether the resize takes its axes in the library's order, and holds the source's dtype in between."""
        cdef Convention convention
        choose_convention(&convention, &self.fused.resize, self.source_dtype)
        return convention.round_between or convention.arithmetic == FIXED_BYTES

    def largest_table(self) -> tuple:
        """An estimate of its bytes, and the axis of the result along which a part needs a smaller one."""
        cdef ResizeRequest request
        cdef int i
        copy_request(&request, &self.fused.resize)
        for i in range(request.axis_count):
            request.axes[i].count = count_of(self.fused.frame[request.axes[i].index])
        cdef TableSize table = largest_table(&request, self.source_dtype)
        return table.nbytes, table.axis if self.order is None or not table.nbytes else self.order.index(table.axis)

    cdef int add_jobs(self, NativePlan plan, bint headroom, bint gradient) except -1:
        cdef Layout* given = &plan.layouts[0]
        cdef Layout in_order = plan.layouts[1]
        cdef Fused fused
        cdef int axis
        copy_fused(&fused, &self.fused)
        for axis in range(self.source_rank, fused.rank):
            given.shape[axis], given.strides[axis] = 1, 0
        given.rank = in_order.rank = fused.rank
        for axis, own in enumerate(self.order or ()):
            if own is not None:
                in_order.shape[own], in_order.strides[own] = plan.layouts[1].shape[axis], plan.layouts[1].strides[axis]
        fused.resize.headroom, fused.resize.gradient = headroom, gradient
        with nogil:
            if gradient:
                plan_resize(&plan.planner, given[0], in_order, &fused.resize)
            else:
                plan_fused(&plan.planner, given[0], in_order, &fused)
        return 0

    def plan(self, source, result, bint headroom=False, bint gradient=False, bint once=False) -> NativePlan:
        """With `gradient`, for a resize alone: the transpose, from dy to dx. With `once`, it is for one run."""
        cdef NativePlan plan = NativePlan(source, result)
        plan.planner.may_allocate, plan.planner.memory.runs_once = True, once
        self.add_jobs(plan, headroom, gradient)
        if plan.planner.plan.may_overflow and not headroom:
            plan.with_headroom = partial(self.plan, headroom=True, gradient=gradient, once=True)
        return plan.finished()
