"""Whether a case and a group meet their goals."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from .groups import Group
from .measure import FLOOR_MARGIN, Case, Measurement


def geometric_mean(values: Iterable[float]) -> float:
    """Of the values that are known: a case without a peer has NaN for its ratio."""
    logs = [math.log(value) for value in values if not math.isnan(value)]
    return math.exp(sum(logs) / len(logs)) if logs else math.nan


def goal_us(group: Group, case: Case, times: Measurement) -> float:
    if group.ratio is None:
        return case.limit_us or math.nan
    return max(times.peer / group.ratio, FLOOR_MARGIN * times.floor)


@dataclass(frozen=True)
class Verdict:
    ratio: float  # The fastest peer's time over ours.
    to_goal: float  # The goal's time over ours: 1 or more meets it.
    met: bool


def verdict(group: Group, results: list[tuple[Case, Measurement]], new_shape: bool) -> Verdict:
    ratios, to_goals = [], []
    for case, times in results:
        ours = times.new_shape if new_shape else times.ours
        ratios.append(times.peer / ours)
        to_goals.append(goal_us(group, case, times) / ours)
    to_goal = geometric_mean(to_goals)
    none_behind = not any(value < 1 for value in (ratios if group.ratio else to_goals))
    return Verdict(geometric_mean(ratios), to_goal, to_goal >= 1 and none_behind and results != [])
