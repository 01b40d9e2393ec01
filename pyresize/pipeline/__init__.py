"""A model's preprocessing, and the model itself, as one chain of stages."""

from pyresize.pipeline.geometry import Geometry
from pyresize.pipeline.pipeline import Pipeline
from pyresize.pipeline.stream import Stream

__all__ = ["Geometry", "Pipeline", "Stream"]
