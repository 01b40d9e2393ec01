"""A bad argument is refused by name."""

import numpy as np
import pytest

import pyresize as pr

IMAGE = np.zeros((8, 9, 3), np.uint8)
PATCHES = np.zeros((6, 7, 3, 3, 3), np.float32)
NAN, INF = float("nan"), float("inf")
GOOD = {
    pr.resize: {"x": IMAGE, "size": (4, 5)},
    pr.pad: {"x": IMAGE, "widths": 1},
    pr.patches: {"x": IMAGE, "kernel": 3},
    pr.fold: {"patches": PATCHES, "size": (8, 9)},
    pr.normalize: {"x": IMAGE, "mean": (0.5, 0.5, 0.5), "std": (1, 1, 1)},
}
BAD = {
    pr.resize: [
        ("size.*scale|scale.*size", {"size": None}),
        ("size.*scale|scale.*size", {"scale": 2}),
        *(("size", {"size": size}) for size in [(0, 5), (4, -1), (4.5, 5), (NAN, 5), (), "big", (1, 2, 3, 4)]),
        ("size", {"size": (4, 5, 6), "axes": (0, 1)}),
        ("size", {"size": (4, 5, 6), "layout": "HWC"}),
        (r"(?s)Shortest.*Longest", {"size": 4, "layout": "HWC"}),
        (r"(?s)Shortest.*Longest", {"size": 4}),
        *(("scale", {"size": None, "scale": scale}) for scale in [NAN, INF, 0, -2, (2, NAN), "two"]),
        ("scale", {"size": None, "scale": 0.01, "like": "torch"}),
        ("mode", {"mode": "cubbic"}),
        ("mode", {"mode": 2}),
        ("mode.*did you mean 'area'", {"mode": "INTER_AREA"}),
        ("mode", {"mode": "mks2021", "like": "opencv"}),
        ("like", {"like": "pilow"}),
        ("coordinates", {"coordinates": "corners"}),
        ("nearest_mode", {"mode": "nearest", "nearest_mode": "round"}),
        ("cubic_a", {"mode": "cubic", "cubic_a": NAN}),
        ("edge", {"like": "scipy", "edge": "bounce"}),
        *(("layout", {"layout": layout}) for layout in ["NCHW", "HW", "HHC", "HWX"]),
        ("layout", {"x": np.zeros((3, 8, 9))}),
        ("layout.*axes|axes.*layout", {"layout": "HWC", "axes": (0, 1)}),
        *(("axes", {"axes": axes}) for axes in [(0, 3), (0, -4), (1, 1), (1, -2)]),
        *(("box", {"box": (rows, (0, 9))}) for rows in [(-1, 8), (0, 8.5), (5, 3), (0, NAN), (0, 1, 2)]),
        ("box", {"box": ((0, 8),)}),
        ("box", {"box": ((0, INF), (0, 9)), "like": "onnx", "coordinates": "tf_crop_and_resize"}),
        (
            "fill",
            {"fill": 300, "box": ((-2, 8), (0, 9)), "like": "onnx", "coordinates": "tf_crop_and_resize"},
        ),
        ("alpha", {"x": IMAGE[..., 0], "alpha": True}),
        ("dtype", {"dtype": "complex64"}),
        *((dtype, {"x": IMAGE.astype(dtype)}) for dtype in ["bool", "int64", "complex64"]),
        ("empty|length 0", {"x": IMAGE[:0]}),
        ("out", {"out": [0]}),
    ],
    pr.pad: [
        *(("widths", {"widths": w}) for w in [1.5, "wide", ((1, 1), (1, 1)), ((1, 2, 3),) * 3, None]),
        ("widths", {"widths": ((-5, -4), (0, 0), (0, 0))}),
        ("mode", {"mode": "mirror"}),
        ("mode.*did you mean 'edge'", {"mode": "replicate"}),
        *(("fill", {"fill": fill}) for fill in [-1, 0.5, 256, NAN, (1, 2), (1, 2, 300)]),
        ("fill", {"x": IMAGE.astype(np.float16), "fill": 1e6}),
        ("layout", {"layout": "NCHW"}),
        ("axes", {"axes": (5,)}),
        ("empty|length 0", {"x": IMAGE[:0], "mode": "reflect"}),
    ],
    pr.patches: [
        *(("kernel", {"kernel": kernel}) for kernel in [0, (3, -1), 2.5, (), (1, 1, 1, 1)]),
        *(("stride", {"stride": stride}) for stride in [0, -1, [2, 1, 1, 1], [1, 1, 1, 2]]),
        ("stride", {"kernel": (3, 3), "stride": (1, 1, 1)}),
        ("dilation", {"dilation": 0}),
        ("padding", {"padding": "full"}),
        *(("fill", {"padding": "same", "fill": fill}) for fill in [-1, 0.5]),
        ("order", {"order": "whc"}),
        ("layout", {"layout": "NCHW"}),
    ],
    pr.fold: [
        *(("size", {"size": size}) for size in [(8, 12), (0, 9), (-8, 9)]),
        ("stride", {"stride": 0}),
        ("reduce", {"reduce": "max"}),
        ("reduce|window", {"reduce": np.ones((2, 3))}),
        ("kernel", {"patches": np.zeros((27, 42), np.float32), "order": "unfold"}),
        ("patches", {"patches": np.zeros((6, 7), np.float32)}),
    ],
    pr.normalize: [
        ("mean", {"mean": (0.5, 0.5)}),
        ("std", {"std": (1, 1, 1, 1)}),
        ("std", {"std": (1, 0, 1)}),
        *(("max_value", {"x": IMAGE.astype(dtype)}) for dtype in ["float32", "uint16"]),
        ("max_value", {"max_value": 0}),
        ("dtype", {"dtype": "uint8"}),
        (r"\bto\b", {"to": "NCHW"}),
        (r"\bto\b", {"to": "CHH"}),
        ("layout", {"layout": "NCHW"}),
    ],
}
TOO_LARGE = [
    (pr.resize, "size", {"size": (10**8, 10**8)}),
    (pr.resize, "size", {"size": (2**32, 2**32)}),
    (pr.resize, "size", {"size": (2**70, 1)}),
    (pr.resize, "scale", {"size": None, "scale": 1e7}),
    (pr.resize, "scale", {"size": None, "scale": 1e300}),
    (pr.pad, "widths", {"widths": 10**6}),
    (pr.pad, "widths", {"widths": 2**62}),
    (pr.pad, "widths", {"widths": 2**70}),
    (pr.patches, "kernel", {"kernel": 10**7, "padding": "same"}),
    (pr.patches, "padding", {"padding": ((2**62, 2**62), (0, 0))}),
    (pr.fold, "size", {"patches": PATCHES[:1, :1], "size": (10**8, 10**8), "stride": 10**8}),
]


def run(function, changes):
    arguments = GOOD[function] | changes
    return function(arguments.pop(next(iter(arguments))), **arguments)


def short(value):
    if isinstance(value, dict):
        return ",".join(f"{k}={getattr(v, 'shape', v)}" for k, v in value.items()).replace(" ", "")
    return getattr(value, "__name__", "")


@pytest.mark.parametrize(
    ("function", "named", "changes"),
    [(function, *row) for function in BAD for row in BAD[function]],
    ids=short,
)
def test_a_bad_argument_is_named(function, named, changes):
    run(function, {})
    with pytest.raises((ValueError, TypeError), match=named):
        run(function, changes)


@pytest.mark.parametrize(("function", "named", "changes"), TOO_LARGE, ids=short)
def test_an_output_that_cannot_be_allocated_names_its_cause(function, named, changes):
    with pytest.raises((ValueError, MemoryError), match=named):
        run(function, changes)


@pytest.mark.parametrize("function", GOOD, ids=short)
@pytest.mark.parametrize("threads", [0, -2, 1.5])
def test_a_bad_thread_count_is_named(function, threads):
    with pytest.raises((ValueError, TypeError), match="threads"):
        run(function, {"threads": threads})


@pytest.mark.parametrize("kind", [pr.Shortest, pr.Longest])
@pytest.mark.parametrize("edge", [0, -3, 2.5])
def test_a_bad_edge_length_is_refused(kind, edge):
    with pytest.raises((ValueError, TypeError), match=f"{kind.__name__}|size"):
        pr.resize(IMAGE, kind(edge))
