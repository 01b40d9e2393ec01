"""Random ops, files, masks, and recipes from torchvision."""
