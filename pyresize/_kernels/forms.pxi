# The names under which `explain` shows the kernels.

cdef dict FORMS = {
    <size_t>windowed_fixed: b"windowed across, integers",
    <size_t>windowed_single: b"windowed across, float32",
    <size_t>windowed_integers: b"windowed across, float32 from integers",
    <size_t>windowed_double: b"windowed across, float64",
    <size_t>paired: b"paired across, integers",
    <size_t>transposed_fixed: b"transposed across, integers",
    <size_t>transposed_single: b"transposed across, float32",
    <size_t>transposed_double: b"transposed across, float64",
    <size_t>channels_fixed: b"channels across, integers",
    <size_t>channels_single: b"channels across, float32",
    <size_t>channels_double: b"channels across, float64",
    <size_t>pixelwise_fixed: b"pixelwise across, integers",
    <size_t>pixelwise_single: b"pixelwise across, float32",
    <size_t>pixelwise_double: b"pixelwise across, float64",
    <size_t>planes_single: b"small planes, float32",
    <size_t>planes_double: b"small planes, float64",
    <size_t>halve: b"means of 2x2 pixels",
    <size_t>down_bytes: b"down, bytes",
    <size_t>down_wide: b"down, int32",
    <size_t>down_halves: b"down, high halves",
    <size_t>down_single: b"down, float32",
    <size_t>down_double: b"down, float64",
    <size_t>move_framed: b"framed copy",
    <size_t>move_cells: b"copy of cells",
    <size_t>move_repeated: b"repeated copy",
    <size_t>move_permuted: b"permuted copy",
    <size_t>move_transposed: b"transposed copy",
    <size_t>convert: b"convert",
    <size_t>swap_bytes: b"swap bytes",
    <size_t>rescale: b"rescale",
    <size_t>premultiply: b"premultiply",
    <size_t>unpremultiply: b"unpremultiply",
    <size_t>normalize: b"normalize",
}


def form_names() -> list:
    return [name.decode() for name in FORMS.values()]


cdef bytes form_of(const void* run):
    return FORMS[<size_t>run]
