"""Ops joined into a graph with named inputs and outputs."""

from pyresize.graph.graph import Graph
from pyresize.graph.nodes import Node

__all__ = ["Graph", "Node"]
