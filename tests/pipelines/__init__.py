"""Chains, fusion, batches, streams, geometry and presets."""
