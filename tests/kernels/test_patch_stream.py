import tracemalloc

import numpy as np
import pytest

import pyresize as pr

from ..support import assert_same, cases, noise, pick, to_layout
from ..windows import draw_windows, layouts


@pytest.mark.parametrize("order", ["hwc", "chw"])
@pytest.mark.parametrize(("rank", "axis"), [(1, 0), (2, 0), (2, 1), (3, 1)])
def test_pieces_of_any_size_give_the_patches_of_the_whole(rank, axis, order):
    for rng in cases(("stream", rank, axis, order), 80):
        windows, layout = draw_windows(rng, rank), pick(rng, layouts(rank))
        x = noise(rng, (2, *windows.spatial, 3), pick(rng, ("uint8", "float32")))
        n = windows.spatial[axis]
        needs_length = windows.options["padding"] in ("same", "same_lower") and windows.stride[axis] > 1
        options = windows.options | {"fill": 5, "layout": layout, "order": order, "axis": axis}
        options["length"] = n if needs_length or rng.random() < 0.2 else None
        stream = pr.PatchStream(windows.kernel, **options)
        cuts = np.sort(rng.integers(0, n + 1, pick(rng, (0, 1, 4, 2 * n))))  # Repeats make empty pieces.
        pieces = np.split(to_layout(x, layouts(rank)[0], layout), cuts, layout.index("DHW"[-rank:][axis]))
        got = np.concatenate([*map(stream.push, pieces), stream.finish()], 1 + axis)
        expected = windows.in_order(windows.patches(x, 5), order)
        assert_same(got, expected, f"{x.shape} {windows.kernel} {options} cut at {cuts}")


def test_a_patch_is_returned_as_soon_as_it_is_complete():
    stream = pr.PatchStream((3,), 2, padding=((1, 1),))
    returned = [stream.push(np.array([value]))[..., 0].tolist() for value in range(1, 6)]
    assert returned == [[], [[0, 1, 2]], [], [[2, 3, 4]], []]
    assert stream.finish()[..., 0].tolist() == [[4, 5, 0]]


def test_the_caller_may_reuse_its_buffer(rng):
    x, buffer = noise(rng, (12, 5), "uint8"), np.empty((2, 5), np.uint8)
    stream, results = pr.PatchStream(3, 1), []
    for piece in np.split(x, 6):
        buffer[...] = piece
        results.append(stream.push(buffer))
    assert_same(np.concatenate([*results, stream.finish()]), pr.patches(x, 3))


def test_only_what_the_next_patch_needs_is_kept():
    stream = pr.PatchStream((3, 1000), 1)
    tracemalloc.start()
    try:
        for _ in range(20):
            stream.push(np.ones((500, 1000), np.uint8))
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 100_000  # Two rows are 2 kB; one piece is 500 kB.


@pytest.mark.parametrize(("kernel", "padding"), [(3, "same"), (4, "same_lower")])
def test_same_padding_that_depends_on_the_length_asks_for_it(kernel, padding):
    with pytest.raises(ValueError, match="length"):
        pr.PatchStream(kernel, 2, padding=padding).push(np.zeros((4, 4)))


@pytest.mark.parametrize("rows", [5, 7])
def test_a_length_that_turns_out_wrong_is_an_error(rows):
    stream = pr.PatchStream(3, 2, padding="same", length=6)
    with pytest.raises(ValueError, match="length"):
        stream.push(np.zeros((rows, 4)))
        stream.finish()


@pytest.mark.parametrize("piece", [np.zeros((2, 5)), np.zeros((2, 4), np.float32), np.zeros((2, 4, 1))])
def test_a_piece_that_does_not_continue_the_input_is_an_error(piece):
    stream = pr.PatchStream(3, 1)
    stream.push(np.zeros((2, 4)))
    with pytest.raises((ValueError, TypeError), match="piece"):
        stream.push(piece)


def test_nothing_can_be_pushed_after_the_finish():
    stream = pr.PatchStream(3, 1)
    stream.push(np.zeros((4, 4)))
    stream.finish()
    with pytest.raises(ValueError, match="finish"):
        stream.push(np.zeros((4, 4)))


def test_an_axis_that_is_not_spatial_is_an_error():
    with pytest.raises(ValueError, match="axis"):
        pr.PatchStream((3, 3), 1, axis=2).push(np.zeros((4, 4, 3)))
