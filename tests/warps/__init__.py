"""Warps against the libraries, and among the other ops."""
