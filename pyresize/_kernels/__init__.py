"""The loops, compiled once for each CPU target. `_core` imports the one that the CPU can run."""
