"""Scenes, rasters and volumes."""
