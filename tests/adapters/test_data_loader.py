import sys

import numpy as np
import pytest
import torch

import pyresize as pr

from ..support import assert_same, noise


class Photos(torch.utils.data.Dataset):
    def __init__(self, images, transform):
        self.images, self.transform = images, transform

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.transform(self.images[index]), pr.get_num_threads()


@pytest.mark.filterwarnings("ignore:.*(fork|worker)")
@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn"])
def test_a_pipeline_is_a_transform_in_workers(rng, method):
    images, transform = [noise(rng, (900 + i, 1200, 3), "uint8") for i in range(4)], pr.presets.imagenet()
    expected = np.stack([transform(image, threads=2) for image in images])
    loader = torch.utils.data.DataLoader(
        Photos(images, transform), 2, num_workers=2, multiprocessing_context=method, timeout=300
    )
    batches, threads = map(torch.cat, zip(*loader, strict=True))
    assert_same(batches.numpy(), expected)
    assert threads.tolist() == [1] * 4


class OneImage:
    def __len__(self):
        return 12

    def __getitem__(self, index):
        return pr.presets.imagenet_train(16)(np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_of_a_data_loader_never_repeat_each_other(start):
    OneImage()[0]
    loader = torch.utils.data.DataLoader(OneImage(), num_workers=2, multiprocessing_context=start)
    epochs = [loader] * (2 if start == "fork" else 1)
    assert len({image.numpy().tobytes() for epoch in epochs for image in epoch}) == 12 * len(epochs)
