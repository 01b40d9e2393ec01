# ONNX's Resize as its specification has it, with ties decided exactly. The formulas are in taps/general.pxi.


cdef Options onnx_defaults(Options given) noexcept nogil:
    cdef Options own = plain_options(given)
    own.nearest_mode = PYRESIZE_ROUND_PREFER_FLOOR
    return own


cdef list onnx_variants(str mode):
    grids = [{"coordinates": name} for name in ("half_pixel", "asymmetric", "align_corners")]
    if mode == "nearest":
        roundings = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
        return [{}] + [{**grid, "nearest_mode": rounding} for grid in grids for rounding in roundings]
    if mode == "cubic":
        return [{}, {"antialias": True}, *grids, {"cubic_a": -0.5, "exclude_outside": True}]
    return [{}, {"antialias": True}, *grids] if mode == "linear" else []


add_library(PYRESIZE_ONNX, Library(
    name=b"onnx",
    modes=mode_set([]),
    size_rounding=SIZE_FLOOR_OF_FLOAT32,
    scale_use=SCALE_KEPT_AS_FLOAT32,
    channels_first=True,
    scales_every_axis=False,
    keeps_named_axes=False,
    has_box=False,
    bytes_need_whole_axis=False,
    is_onnx=True,
    habits=0,
    defaults=onnx_defaults,
    choose=keep_preset,
    place=place_general,
    variants=onnx_variants,
    onnx_gaps=no_onnx_gaps,
))
