"""The lines and records that both commands print."""

from __future__ import annotations

import json
import platform
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyresize as pr

from . import peers
from .measure import Measurement

COLUMNS = f"{'ours':>9}{'new shape':>10}{'floor':>9}{'peer':>10}{'ratio':>8}{'new':>7}  {'fastest peer':<27}"


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def machine() -> dict[str, Any]:
    return {"cpu": cpu_name(), "target": pr.cpu_target(), "missing_peers": peers.missing()}


def print_heading() -> None:
    print(f"{cpu_name()}, target {pr.cpu_target()}; least times in microseconds, on one thread")
    if peers.missing():
        print("not installed, so left out:", ", ".join(peers.missing()))


def microseconds(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def columns(times: Measurement) -> str:
    """The values under COLUMNS."""
    ours, new_shape, floor, peer = map(microseconds, (times.ours, times.new_shape, times.floor, times.peer))
    ratios = f"{times.peer / times.ours:>7.2f}x{times.peer / times.new_shape:>6.2f}x"
    name = (times.fastest_peer or "none") + ("" if times.checked_against else " (unchecked)")
    if not times.peers:
        peer, ratios = "-", f"{'-':>8}{'-':>7}"
    return f"{ours:>9}{new_shape:>10}{floor:>9}{peer:>10}{ratios}  {name:<27}"


def print_peers(times: Measurement) -> None:
    print("      " + ", ".join(f"{name} {microseconds(time)}" for name, time in times.peers.items()))
    for name, reason in times.refusals.items():
        print(f"      {name} refused: {reason}")


def record(description: str, times: Measurement) -> dict[str, Any]:
    return {"case": description, "fastest_peer": times.fastest_peer, **asdict(times)}


def write_json(path: Path, content: dict[str, Any]) -> None:
    # JSON has no NaN, which stands for "no peer" here.
    plain = json.loads(json.dumps(machine() | content), parse_constant=lambda _: None)
    path.write_text(json.dumps(plain, indent=1) + "\n")
