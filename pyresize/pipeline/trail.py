"""One image's way through the stages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyresize._base.dice import Dice
from pyresize.ops.random import Step


class Leg(NamedTuple):
    """The plain ops of one stage. The image is on `axes` of their input."""

    steps: Sequence[Step]
    axes: Sequence[int]


class Trail:
    """It has the image's dice, and keeps what moved its pixels, for masks and boxes to follow."""

    def __init__(self, dice: Dice, is_followed: bool = False) -> None:
        self.dice, self.is_followed = dice, is_followed
        self.legs: list[Leg] = []
        self.drafted: Sequence[Step] | None = None  # the first stage's steps, if they were drawn before decoding
