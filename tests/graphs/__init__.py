"""Ops, gradients, graphs and ONNX."""
