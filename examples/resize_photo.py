"""Resize a photograph, and compare the bytes and the time with Pillow's."""

import argparse
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import pyresize as pr


def microseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=30)) * 1e6


def shipped_photograph() -> Image.Image:
    from skimage import data

    return Image.fromarray(data.chelsea())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, help="default: the cat that scikit-image ships")
    parser.add_argument("--shortest", type=int, default=224, help="the new length of the shorter side")
    parser.add_argument("--output", type=Path, default=Path("resized.png"))
    arguments = parser.parse_args()
    try:
        image = (Image.open(arguments.photo) if arguments.photo else shipped_photograph()).convert("RGB")
    except OSError as error:
        parser.error(str(error))

    def ours() -> np.ndarray:
        return pr.resize(image, pr.Shortest(arguments.shortest), mode="cubic", like="pillow", threads=1)

    height, width, _ = ours().shape

    def pillows() -> Image.Image:
        return image.resize((width, height), Image.Resampling.BICUBIC)

    same = np.array_equal(ours(), pillows())
    our_time, pillow_time = microseconds(ours), microseconds(pillows)
    Image.fromarray(ours()).save(arguments.output)
    print(f"{image.height}x{image.width} to {height}x{width}, cubic, saved as {arguments.output}")
    print(f"The same bytes as Pillow: {'yes' if same else 'NO'}")
    print(f"pyresize ({pr.cpu_target()}, one thread) {our_time:.0f} us, Pillow {pillow_time:.0f} us")
    print(f"{pillow_time / our_time:.1f} times as fast")
    return not same


if __name__ == "__main__":
    sys.exit(main())
