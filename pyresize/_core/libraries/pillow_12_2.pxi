# Pillow 12.2 and 12.3, which shrink a very tall image vertically first.


cdef void pillow_12_2_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    cdef const Axis* y = &request.axes[0]
    cdef const Axis* x = &request.axes[1]
    pillow_arithmetic(convention, request)
    if pillow_orders_passes(convention, request) and y.source_size > 100 * x.source_size and y.size < y.source_size:
        convention.order = VERTICAL_FIRST


vertical_leads["pillow-12.2"] = lambda y, x, call: y.source_size - call("max", 100 * x.source_size, y.size)
cdef Library pillow_12_2 = library_of(PYRESIZE_PILLOW_12)[0]
pillow_12_2.name, pillow_12_2.choose = b"pillow-12.2", pillow_12_2_choose
add_library(PYRESIZE_PILLOW_12_2, pillow_12_2)
