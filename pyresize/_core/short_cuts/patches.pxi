# Patches with no dilation, that pad with zeros if at all.

cdef enum PatchOrder:
    CHANNELS_LAST
    CHANNELS_FIRST
    UNFOLDED_PATCHES

cdef dict PATCH_ORDERS = {"hwc": CHANNELS_LAST, "chw": CHANNELS_FIRST, "unfold": UNFOLDED_PATCHES}


@cython.final
@cython.no_gc
cdef class PatchesCut(ShortCut):
    cdef Lengths kernel, stride  # one for all axes, or one for each
    cdef bint is_same
    cdef PatchOrder order

    cdef inline Py_ssize_t along(self, const Lengths* lengths, int i) noexcept:
        return lengths.items[i if lengths.count > 1 else 0]

    cdef Py_ssize_t positions(self, Py_ssize_t size, int i) noexcept:
        cdef Py_ssize_t room = size if self.is_same else size - self.along(&self.kernel, i) + 1
        return divide_up(room, self.along(&self.stride, i)) if room > 0 else 0

    cdef bint describe(self, Layout* result, const Layout* source, Letters letters) except -1:
        cdef int count = letters.count, lead = letters.rank - count - (letters.channel >= 0), i
        cdef int first_kernel = lead + count + (self.order != CHANNELS_LAST)
        cdef double all_positions = 1, patch = source.shape[letters.channel] if letters.channel >= 0 else 1
        if max(self.kernel.count, self.stride.count) > 1 and count != max(self.kernel.count, self.stride.count):
            return False
        result.rank = lead + 2 * count + 1
        result.shape[result.rank - 1 if self.order == CHANNELS_LAST else lead + count] = <Py_ssize_t>patch
        for i in range(count):
            result.shape[lead + i] = self.positions(source.shape[letters.first + i], i)
            result.shape[first_kernel + i] = self.along(&self.kernel, i)
            all_positions, patch = all_positions * result.shape[lead + i], patch * self.along(&self.kernel, i)
        if not 0 < all_positions * patch <= MOST_USUAL_ITEMS:
            return False
        if self.order == UNFOLDED_PATCHES:
            result.rank = lead + 2
            result.shape[lead], result.shape[lead + 1] = <Py_ssize_t>patch, <Py_ssize_t>all_positions
        return True

    cdef int plan(self, NativePlan plan, const Layout* source, const Layout* result, Letters letters,
                  bint transposed) except -1:
        """The planner takes both with their channels last."""
        cdef int count = letters.count, lead = letters.rank - count - (letters.channel >= 0), i
        cdef int last = lead + 2 * count, first_kernel = lead + count + (self.order != CHANNELS_LAST)
        cdef Layout image = source[0], patches = result[0]
        cdef PatchesRequest request
        cdef Py_ssize_t size, spare, position_step = result.strides[lead + 1], kernel_step = result.strides[lead]
        request.spatial_rank, request.fill, request.adds, request.window = count, Fill(NULL, -1), transposed, NULL
        image.rank, patches.rank = lead + count + 1, last + 1
        for i in range(count - 1, -1, -1):
            size = image.shape[lead + i] = source.shape[letters.first + i]
            image.strides[lead + i] = source.strides[letters.first + i]
            patches.shape[lead + i] = self.positions(size, i)
            patches.shape[lead + count + i] = self.along(&self.kernel, i)
            if self.order == UNFOLDED_PATCHES:
                patches.strides[lead + i], patches.strides[lead + count + i] = position_step, kernel_step
                position_step *= patches.shape[lead + i]
                kernel_step *= patches.shape[lead + count + i]
            else:
                patches.strides[lead + count + i] = result.strides[first_kernel + i]
            request.stride[i], request.dilation[i] = self.along(&self.stride, i), 1
            spare = (patches.shape[lead + i] - 1) * request.stride[i] + patches.shape[lead + count + i] - size
            request.before[i] = max(spare, 0) // 2
        image.shape[lead + count] = patches.shape[last] = source.shape[letters.channel] if letters.channel >= 0 else 1
        image.strides[lead + count] = source.strides[letters.channel] if letters.channel >= 0 else source.item.size
        patches.strides[last] = kernel_step if self.order == UNFOLDED_PATCHES else result.strides[
            last if self.order == CHANNELS_LAST else lead + count
        ]
        plan.needs_zeros = plan_patches(&plan.planner, &image, &patches, &request)
        return 0


def patches_cut(kernel, stride, padding, layout, order) -> ShortCut:
    cdef PatchesCut cut = PatchesCut.__new__(PatchesCut)
    cdef tuple kernels = as_tuple(kernel), strides = as_tuple(stride)
    if len(kernels) == 1 or len(strides) == 1 or kernels and strides and len(kernels) != len(strides):
        return no_short_cut
    kernels, strides = kernels or (kernel,), strides or (stride,)
    cut.kernel, cut.stride = read_lengths(kernels, 1), read_lengths(strides, 1)
    if not (cut.kernel.count and cut.stride.count and type(padding) is type(order) is str
            and padding in ("valid", "same") and order in PATCH_ORDERS):
        return no_short_cut
    cut.name, cut.stated, cut.has_transpose = "patches", read_letters(layout), True
    cut.is_same, cut.order = padding == "same", PATCH_ORDERS[order]
    sign_four(&cut.signature, PATCHES_CUT, cut.kernel.count, cut.stride.count, 2 * cut.order + cut.is_same)
    sign_each(&cut.signature, cut.kernel.items, cut.kernel.count)
    sign_each(&cut.signature, cut.stride.items, cut.stride.count)
    return cut


@cython.final
@cython.no_gc
cdef class FoldCut(Transposed):
    """The batch and the channels are those of the patches."""

    cdef void complete(self, Layout* dx, const Layout* dy) noexcept:
        cdef PatchesCut patches = <PatchesCut>self.forward
        cdef int i, count = self.letters.count, lead = dx.rank - count - (self.letters.channel >= 0)
        cdef int axis = lead + count * ((patches.order != UNFOLDED_PATCHES) + (patches.order == CHANNELS_LAST))
        cdef Py_ssize_t channels = dy.shape[axis] if axis < dy.rank else 0
        for i in range(count if patches.order == UNFOLDED_PATCHES else 0):
            channels //= patches.along(&patches.kernel, i)
        if lead and dy.rank:
            dx.shape[0] = dy.shape[0]
        if self.letters.channel >= 0:
            dx.shape[self.letters.channel] = channels


def fold_cut(size, kernel, stride, padding, layout, order) -> ShortCut:
    """For sums, in a stated layout."""
    cdef ShortCut forward = patches_cut(kernel, stride, padding, layout, order)
    cdef Letters letters = forward.stated
    cdef Lengths sizes = read_lengths(as_tuple(size), 1), shape
    if forward is no_short_cut or letters.rank <= 0 or sizes.count != letters.count:
        return no_short_cut
    shape.count, shape.items = letters.rank, [1, 1, 1, 1, 1]
    memcpy(&shape.items[letters.first], sizes.items, sizes.count * sizeof(Py_ssize_t))
    cdef FoldCut cut = FoldCut.__new__(FoldCut)
    return cut.begin("fold", forward, shape)
