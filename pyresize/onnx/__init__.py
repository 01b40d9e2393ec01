"""Graphs from ONNX models, and ONNX models from graphs and pipelines."""

from pyresize.onnx.exporter import export
from pyresize.onnx.loader import load

__all__ = ["export", "load"]
