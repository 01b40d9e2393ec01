"""Save a sheet of augmented copies of one image, each with its mask and boxes drawn on it.

It takes the photograph of coins that scikit-image ships, and finds the coins by their brightness.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data

import pyresize as pr

SIDE, COLUMNS, ROWS = 192, 6, 3


def drawn_on(pixels: np.ndarray, mask: np.ndarray, boxes: np.ndarray) -> Image.Image:
    image = Image.fromarray(np.where(mask[..., None], pixels // 2 + np.uint8([0, 100, 60]), pixels))
    for x0, y0, x1, y1 in boxes.tolist():
        if x1 > x0 and y1 > y0:  # a box that was cropped away is empty
            ImageDraw.Draw(image).rectangle((x0, y0, x1, y1), outline="yellow")
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=Path("contact_sheet.png"))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    photo = data.coins()
    coins = ndimage.binary_opening(ndimage.binary_fill_holes(photo > 120), iterations=8)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(ndimage.label(coins)[0])]

    augment = pr.Pipeline([pr.presets.ToRGB(), pr.RandomResizedCrop((SIDE, SIDE)), pr.RandomFlip()])
    batch = augment.batch([(photo, pr.Mask(coins), pr.Boxes(boxes))] * (COLUMNS * ROWS), seed=arguments.seed)

    sheet = Image.new("RGB", (COLUMNS * SIDE, ROWS * SIDE))
    for index, item in enumerate(zip(*batch, strict=True)):
        sheet.paste(drawn_on(*item), (index % COLUMNS * SIDE, index // COLUMNS * SIDE))
    sheet.save(arguments.output)
    print(f"saved {arguments.output}")


if __name__ == "__main__":
    main()
