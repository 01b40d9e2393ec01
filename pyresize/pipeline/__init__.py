"""A model's preprocessing, and the model itself, as one chain of stages."""

from pyresize.pipeline.companions import Boxes, Mask, Points
from pyresize.pipeline.geometry import Geometry
from pyresize.pipeline.pipeline import Pipeline
from pyresize.pipeline.stream import Stream
from pyresize.pipeline.transforms import Transform

__all__ = ["Boxes", "Geometry", "Mask", "Pipeline", "Points", "Stream", "Transform"]
