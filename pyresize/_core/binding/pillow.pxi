# Pillow's pixels without a copy. `Image.getim()` offers extensions a struct with a pointer to each row.

cdef struct PillowImage:  # the struct, from its third field on
    int depth, bands, width, height

cdef struct PillowStorage:  # what follows, at the next aligned address
    void* palette
    char** rows8
    char** rows32
    char** rows
    void* block
    void* blocks
    int pixel_bytes, row_bytes


cdef const PillowStorage* find_storage(const char* image, int bands, int width, int height) noexcept:
    """NULL unless all the fields are what they must be. The mode is a number from Pillow 12 on, and text before."""
    cdef const PillowImage* head
    cdef const PillowStorage* storage
    cdef int mode_bytes
    for mode_bytes in (4, 8):
        head = <const PillowImage*>(image + mode_bytes + sizeof(int))
        storage = <const PillowStorage*>round_up(<Py_ssize_t>(head + 1), sizeof(void*))
        if (head.bands == bands and head.width == width and head.height == height and storage.rows != NULL
                and storage.rows == (storage.rows32 if storage.pixel_bytes == 4 else storage.rows8)
                and storage.row_bytes == <Py_ssize_t>width * storage.pixel_bytes):
            return storage
    return NULL


def pillow_blocks(core, dtype, int channels, int channel_step):
    """Arrays over the rows of a Pillow core image, from the top, or None if its struct is not one that we know.

    Pillow keeps a large image in several blocks. With 0 channels an array has no axis for them.
    """
    cdef int width, height, top = 0, count
    width, height = core.size
    capsule = core.ptr
    cdef const PillowStorage* storage = find_storage(
        <const char*>PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)), max(channels, 1), width, height
    )
    if storage == NULL or width == 0 or height == 0 or item_of(dtype).size > storage.pixel_bytes:
        return None
    cdef char** rows = storage.rows
    cdef Py_ssize_t step
    cdef Py_ssize_t[3] shape = [0, width, channels], strides = [0, storage.pixel_bytes, channel_step]
    cdef list arrays = []
    while top < height:
        count, step = 1, rows[top + 1] - rows[top] if top + 1 < height else 0
        if magnitude(step) < storage.row_bytes + 4096:  # else there may be no memory between them
            while top + count < height and rows[top + count] - rows[top + count - 1] == step:
                count += 1
        shape[0], strides[0] = count, step if count > 1 else storage.row_bytes
        arrays.append(read_only_view(core, rows[top], 3 if channels else 2, shape, strides, dtype))
        top += count
    return arrays
