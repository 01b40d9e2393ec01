"""Draws each group's ratio to the fastest peer."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


def draw(path: Path, ratios: dict[str, float], subtitle: str) -> None:
    figure = Figure(figsize=(7, 1.2 + 0.34 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), height=0.62, color="#2f6db3")
    axes.bar_label(bars, fmt="%.1fx", padding=4)
    axes.axvline(1, color="#333333", linewidth=1, linestyle="--")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set_title("Times faster than the fastest other library (dashed)", loc="left", fontweight="bold")
    axes.set_xlabel(subtitle, color="#555555", fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without a date or random ids, the same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "pyresize", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
