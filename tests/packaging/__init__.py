"""The built package, and extensions built against it."""
