# torchvision's v1 Resize on tensors, in torchvision/transforms/_functional_tensor.py.


cdef void torchvision_v1_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    convention.is_byte_image = False  # it resizes bytes as float32 too, and rounds once
    torchvision_choose(convention, request)
    if convention.value_dtype == PYRESIZE_UINT8:
        convention.path |= TORCH_SINGLE


cdef list torchvision_v1_variants(str mode):
    return [{}, {"antialias": False}] if mode in ("linear", "cubic") else []


cdef Library torchvision_v1 = library_of(PYRESIZE_TORCHVISION)[0]
torchvision_v1.name, torchvision_v1.choose = b"torchvision-v1", torchvision_v1_choose
torchvision_v1.variants, torchvision_v1.bytes_need_whole_axis = torchvision_v1_variants, False
add_library(PYRESIZE_TORCHVISION_V1, torchvision_v1)
