"""Graphs from ONNX models, and ONNX models from graphs and pipelines."""

from pyresize.onnx.exporter import export
from pyresize.onnx.loader import load
from pyresize.onnx.nodes import Arithmetic, LateNode
from pyresize.onnx.warps import AffineGrid, GridSample

__all__ = ["AffineGrid", "Arithmetic", "GridSample", "LateNode", "export", "load"]
