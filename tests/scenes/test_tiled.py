"""tiled."""

import threading
import tracemalloc

import numpy as np
import pytest
import torch
import zarr
from monai.inferers import sliding_window_inference

import pyresize as pr

from ..memory import GuardedBuffer
from ..support import assert_close, assert_same, cases, length, noise, pick


def model(batch, factor=1):
    """Its result depends on where the tile lies, so a wrong tile or weight shows."""
    tiles = torch.as_tensor(batch)
    scores = torch.cat([tiles.cumsum(-1).sin(), tiles[:, :1].flip(2)], 1)
    return torch.nn.functional.interpolate(scores, scale_factor=factor)


@pytest.mark.parametrize("rank", [2, 3])
def test_it_agrees_with_monai(rank):
    for rng in cases(("tiled", rank), 40):
        tile = [length(rng, {2: 24, 3: 9}[rank], 4) for _ in range(rank)]
        x = noise(rng, [2, *[length(rng, {2: 60, 3: 17}[rank], 3) for _ in tile]], "float32")
        overlap, blend = pick(rng, (0.0, 0.25, 0.5, 0.7)), pick(rng, ("gaussian", "constant"))
        factor = pick(rng, (1, 1, 2))
        expected = sliding_window_inference(torch.from_numpy(x)[None], tile, 64, model, overlap, blend, factor=factor)
        options = {"overlap": overlap, "blend": blend, "batch_size": length(rng, 30), "layout": "C" + "DHW"[-rank:]}
        result = pr.tiled(lambda batch, factor=factor: model(batch, factor), x, tile, **options)
        assert_close(result, expected[0].numpy(), 2e-6, f"{x.shape} {tile} {options}")


@pytest.mark.parametrize("layout", ["HWC", "HCW"])
def test_other_layouts_and_argmax(rng, layout):
    x, order = noise(rng, (2, 45, 50), "float32"), ["CHW".index(letter) for letter in layout]
    expected = pr.tiled(model, x, (16, 20), overlap=(4, 15), layout="CHW")

    def run(**options):
        def moved(batch):
            return np.moveaxis(model(np.moveaxis(batch, 1 + layout.index("C"), 1)).numpy(), 1, 1 + layout.index("C"))

        return pr.tiled(moved, x.transpose(order), (16, 20), overlap=(4, 15), layout=layout, batch_size=3, **options)

    assert_close(run(), expected.transpose(order), 1e-6)
    assert_same(run(argmax=True), expected.argmax(0).astype(np.uint8))


@pytest.mark.parametrize("dtype", ["uint8", "int32", ">u2"])
def test_the_identity_gives_the_scene(rng, dtype):
    x = noise(rng, (37, 50), dtype)
    assert np.array_equal(pr.tiled(lambda batch: batch, x, (16, 16), overlap=5, blend=rng.random((16, 16)) + 0.1), x)
    assert np.array_equal(pr.tiled(lambda batch: batch[:, ::2, ::2], x[1:], (16, 16), overlap=4), x[1::2, ::2])


def test_any_rank_and_any_out_between_guard_pages(target):
    guarded = GuardedBuffer()
    for rng in cases("tiled out", 60):
        spatial = "DHW"[-int(rng.integers(1, 4)) :]
        place = int(rng.integers(len(spatial) + 1))
        layout = spatial[:place] + pick(rng, ("", "C", "C")) + spatial[place:]
        x = noise(rng, [length(rng, 4 if letter == "C" else 20) for letter in layout], pick(rng, ("f4", "f8")))
        out = np.zeros(x.shape, pick(rng, ("f4", "f8", x.dtype)), pick(rng, "CCCF"))
        out = guarded.holding(np.flip(out) if rng.random() < 0.2 else out, pick(rng, ("start", "end")))
        tile, overlap = [length(rng, 12, 3) for _ in spatial], pick(rng, (0, 1, 0.5, 0.8))
        assert_close(pr.tiled(lambda batch: batch, x, tile, overlap=overlap, layout=layout, out=out), x, 2e-6, layout)


def test_a_small_scene_is_padded():
    seen = []
    result = pr.tiled(lambda batch: seen.append(batch) or batch, np.ones((1, 2, 2)), (4, 2), fill=(7, 8))
    assert seen[0][0, :, 0].tolist() == [[7, 8], [1, 1], [7, 8], [7, 8]] and result.shape == (1, 2, 2)


def test_stores_and_progress(rng):
    x, totals = noise(rng, (2, 70, 50), "float32"), []
    out = zarr.zeros((70, 50), chunks=(16, 16), dtype=">i2")
    options = {"layout": "CHW", "argmax": True, "batch_size": 4}
    result = pr.tiled(
        model, zarr.array(x), (32, 32), out=out, progress=lambda each: totals.append(len(each)) or each, **options
    )
    assert result is out and totals == [2]
    assert np.array_equal(out[:], pr.tiled(model, torch.from_numpy(x), (32, 32), **options))


def test_only_the_overlaps_are_held(tmp_path):
    scene = np.memmap(tmp_path / "scene", np.uint8, "w+", shape=(2000, 1000, 3))
    out, scores = np.memmap(tmp_path / "out", np.uint8, "w+", shape=(2000, 1000)), np.zeros((1, 64, 64, 20), np.float32)
    scores[..., 13] = 1
    tracemalloc.start()
    pr.tiled(lambda batch: scores, scene, (64, 64), overlap=16, argmax=True, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (out == 13).all() and peak < 64 * 1000 * 20 * 4


def test_the_next_tiles_are_read_while_the_function_runs():
    reads = threading.Semaphore(0)

    class Scene:
        shape, dtype = (8, 4), np.dtype("f4")

        def __getitem__(self, index):
            reads.release()
            return np.zeros((4, 4), "f4")

    waits = iter([2, 0])
    pr.tiled(
        lambda x: x if all(reads.acquire(timeout=30) for _ in range(next(waits))) else None, Scene(), (4, 4), overlap=0
    )
    assert next(waits, None) is None


def test_a_wrong_result_names_its_tile():
    x = np.arange(400.0).reshape(20, 20)
    with pytest.raises(ValueError, match=r"shape \(1, 7, 8\) .* tile at \(6, 12\)"):
        pr.tiled(lambda batch: batch[:, 1:] if batch[0, 0, 0] == 132 else batch, x, (8, 8))
    for wrong in (lambda batch: batch[0], lambda batch: batch[:, 1:], lambda batch: batch[:, ::4, ::4]):
        with pytest.raises(ValueError, match=r"tile at \(0, 0\)"):
            pr.tiled(wrong, x, (8, 8))


@pytest.mark.parametrize(
    "options",
    [
        {"overlap": 8},
        {"overlap": 1.0},
        {"overlap": (1, 2, 3)},
        {"blend": "hann"},
        {"blend": np.zeros((8, 8))},
        {"layout": "NHW"},
        {"tile": (8,)},
        {"batch_size": 0},
        {"out": np.zeros((20, 20))},
        {"out": np.zeros((20, 20)), "argmax": True},
        {"out": [0]},
        {"out": np.broadcast_to(0.0, (20, 20, 3))},
        {"scene": np.zeros((4,) * 4), "tile": (2,) * 4},
        {"progress": lambda batches: batches[:1]},
        {"scene": np.ma.zeros((20, 20, 3))},
        {"function": lambda batch: {"scores": batch}},
    ],
)
def test_bad_arguments_are_refused(options):
    with pytest.raises((TypeError, ValueError), match="tiled: "):
        pr.tiled(**{"function": lambda batch: batch, "scene": np.zeros((20, 20, 3)), "tile": (8, 8)} | options)
