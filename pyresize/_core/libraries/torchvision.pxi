# torchvision's v2.Resize on tensors: torch with antialiasing, in torchvision/transforms/v2/functional/_geometry.py.


cdef Options torchvision_defaults(Options given) noexcept nogil:
    given.antialias = given.antialias if given.antialias else PYRESIZE_ON
    return torch_defaults(given)


cdef void torchvision_choose(Convention* convention, const ResizeRequest* request) noexcept nogil:
    torch_choose(convention, request)
    if convention.value_dtype not in (PYRESIZE_UINT8, PYRESIZE_FLOAT64):  # it resizes these as float32
        convention.path |= TORCH_SINGLE


cdef list torchvision_variants(str _mode):
    return []  # each of its results is one of torch's


cdef Library torchvision = library_of(PYRESIZE_TORCH)[0]
torchvision.name, torchvision.variants = b"torchvision", torchvision_variants
torchvision.defaults, torchvision.choose = torchvision_defaults, torchvision_choose
torchvision.size_rounding, torchvision.scale_use = SIZE_WHOLE_PART, SCALE_DROPPED  # it takes only sizes
add_library(PYRESIZE_TORCHVISION, torchvision)
