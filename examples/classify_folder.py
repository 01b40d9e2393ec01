"""Classify a folder of photographs with a pretrained model, preparing the next batches while it runs.

Needs torch and transformers. By default it takes the photographs that scikit-image ships.
"""

import argparse
from pathlib import Path

import torch
from transformers import AutoModelForImageClassification

import pyresize as pr

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".webp"}


def shipped_photographs() -> Path:
    import skimage.data

    return Path(skimage.data.__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--model", default="microsoft/resnet-50", help="a name on the Hugging Face hub, or a folder")
    parser.add_argument("--batch-size", type=int, default=8)
    arguments = parser.parse_args()
    folder = arguments.folder or shipped_photographs()
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        parser.error(f"{folder} holds no {', '.join(sorted(SUFFIXES))} file")

    model = AutoModelForImageClassification.from_pretrained(arguments.model).eval()
    preprocess = pr.presets.from_huggingface(arguments.model)

    items = [(path, str(path.relative_to(folder))) for path in paths]
    for pixels, names in preprocess.stream(items, arguments.batch_size, on_error="skip"):
        with torch.inference_mode():
            best = model(torch.from_numpy(pixels)).logits.softmax(-1).max(-1)
        for name, chance, label in zip(names, best.values.tolist(), best.indices.tolist(), strict=True):
            print(f"{name}: {model.config.id2label[label]} ({chance:.0%})")


if __name__ == "__main__":
    main()
