"""Ops: checked attributes, shape rules and gradients over the core."""
