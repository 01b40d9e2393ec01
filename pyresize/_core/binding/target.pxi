# Which CPU target's kernels new plans use.


def use_kernels(capsule) -> None:
    global chosen_kernels
    chosen_kernels = <const Kernels*>PyCapsule_GetPointer(capsule, "pyresize.kernels")
    clear_caches()
