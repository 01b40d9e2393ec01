"""Draw what six libraries each call a linear resize, and how far each is from Pillow's."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from skimage import data

import pyresize as pr

LIKES = ("pillow", "opencv", "torch", "tensorflow", "onnx", "scipy")
SIZE, ZOOM, GAP, CAPTION = 56, 3, 6, 24
TILE = SIZE * ZOOM


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    photo = data.astronaut()
    pillows = pr.resize(photo, (SIZE, SIZE)).astype(int)
    sheet = Image.new("RGB", (len(LIKES) * (TILE + GAP) - GAP, 2 * (TILE + CAPTION)), "white")
    for column, like in enumerate(LIKES):
        result = pr.resize(photo, (SIZE, SIZE), like=like)
        difference = np.abs(result - pillows).max(-1).astype(np.uint8)
        tiles = {f'like="{like}"': result, f"up to {difference.max()} from Pillow": 255 - difference}
        for row, (caption, pixels) in enumerate(tiles.items()):
            left, top = column * (TILE + GAP), row * (TILE + CAPTION)
            ImageDraw.Draw(sheet).text((left + 2, top + 4), caption, "black", font_size=14)
            sheet.paste(Image.fromarray(pr.resize(pixels, scale=ZOOM, mode="nearest")), (left, top + CAPTION))
    sheet.save(output, optimize=True)


if __name__ == "__main__":
    main()
