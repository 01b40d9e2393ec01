"""Import this before torchvision, timm or transformers.

PyPI's torchvision is built for CUDA torch. Beside CPU torch its extension does not load, and its import then fails on
two detection ops that nothing here calls.
"""

from importlib.metadata import version

import torch

if "+cpu" in torch.__version__ and "+cpu" not in version("torchvision"):
    for name in ("nms", "qnms"):
        torch.library.define(f"torchvision::{name}", "(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
