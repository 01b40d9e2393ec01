"""The processors that cut an image into tiles or patches: one file for each, on the bounds of `tiles` and `patch_rows`.

Each gives a dict, which for one image is a batch of one.
"""
