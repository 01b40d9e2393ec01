"""Comparisons with libraries that cannot be installed beside the others, through their recorded results."""
