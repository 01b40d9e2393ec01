"""Ops joined into a graph with named inputs and outputs, and the ops that `Graph.grad` adds to one."""

from pyresize.graph.graph import Graph
from pyresize.graph.nodes import Node
from pyresize.ops.late import Describe, LateGradient, Zeros

__all__ = ["Describe", "Graph", "LateGradient", "Node", "Zeros"]
