"""Tests that need only NumPy, pytest and hypothesis, so that they also run emulated and sanitized."""
