# Between straight and premultiplied alpha, the last channel of dense rows. uint8 rounds as Pillow does.


cdef inline uint32_t weigh_byte(uint32_t value, uint32_t alpha, bint undo) noexcept nogil:
    cdef uint32_t product = value * alpha + 128
    if undo:
        # A quotient that is not whole is at least 1/255 from being so, which float32 resolves.
        return min(<int32_t>(<float><int32_t>(255 * value) / <float><int32_t>(alpha if alpha else 255)), 255)
    return (product + (product >> 8)) >> 8


cdef inline void weigh_bytes(uint8_t* result, const uint8_t* source, Py_ssize_t pixels, Py_ssize_t channels,
                             bint undo) noexcept nogil:
    cdef Py_ssize_t x, c
    cdef uint32_t pixel, alpha
    if channels == 4:  # a pixel in each lane; every supported CPU is little-endian
        for x in range(pixels):
            pixel = (<const any_u32*>source)[x]
            alpha = pixel >> 24
            (<any_u32*>result)[x] = (
                weigh_byte(pixel & 255, alpha, undo) | weigh_byte(pixel >> 8 & 255, alpha, undo) << 8
                | weigh_byte(pixel >> 16 & 255, alpha, undo) << 16 | alpha << 24
            )
    elif channels == 2:
        for x in range(pixels):
            pixel = (<const any_u16*>source)[x]
            (<any_u16*>result)[x] = <any_u16>(weigh_byte(pixel & 255, pixel >> 8, undo) | pixel & 0xff00)
    else:
        for x in range(pixels):
            alpha = source[(x + 1) * channels - 1]
            for c in range(x * channels, (x + 1) * channels - 1):
                result[c] = <uint8_t>weigh_byte(source[c], alpha, undo)
            result[(x + 1) * channels - 1] = <uint8_t>alpha


cdef inline void weigh_reals(real* result, const real* source, Py_ssize_t pixels, Py_ssize_t channels,
                             bint undo) noexcept nogil:
    cdef Py_ssize_t x, c
    cdef real alpha
    for x in range(pixels):
        alpha = source[(x + 1) * channels - 1]
        for c in range(x * channels, (x + 1) * channels - 1):
            result[c] = (0 if alpha <= 0 else source[c] / alpha) if undo else source[c] * alpha
        result[(x + 1) * channels - 1] = alpha


cdef inline void weigh_rows(const Step* step, const Rows* rows, bint undo) noexcept nogil:
    cdef Py_ssize_t channels = step.channels, pixels = step.elements // channels
    cdef int row
    for row in range(rows.count):
        if step.from_dtype == PYRESIZE_UINT8:
            weigh_bytes(<uint8_t*>rows.result[row], <const uint8_t*>rows.source[row], pixels, channels, undo)
        elif step.from_dtype == PYRESIZE_FLOAT32:
            weigh_reals(<any_f32*>rows.result[row], <const any_f32*>rows.source[row], pixels, channels, undo)
        else:
            weigh_reals(<any_f64*>rows.result[row], <const any_f64*>rows.source[row], pixels, channels, undo)


cdef void premultiply(const Step* step, const Rows* rows) noexcept nogil:
    weigh_rows(step, rows, False)


cdef void unpremultiply(const Step* step, const Rows* rows) noexcept nogil:
    weigh_rows(step, rows, True)
