"""Warps: ops that sample an image at coordinates from a matrix or a map."""
