"""Race pyresize against the installed peers, and say which goals are met."""

from __future__ import annotations

import argparse
import math
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

import pyresize as pr

from . import report
from .check import WrongResult
from .goals import geometric_mean, goal_us, verdict
from .groups import Group, groups
from .jobs import moved
from .measure import Case, Measurement, measure
from .timing import settle_allocator


def parse_arguments() -> argparse.Namespace:
    names = [group.name for group in groups()]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(names)}; default all")
    parser.add_argument("-k", "--case", default="", metavar="WORDS", help="only cases with all these words")
    parser.add_argument("--seed", type=int, help="move every shape by a few percent")
    parser.add_argument("--budget", type=float, default=1.6, metavar="SECONDS", help="for each case")
    parser.add_argument("--all-peers", action="store_true", help="print every peer's time")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios here (needs matplotlib)")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(names):
        parser.error(f"no group {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    return arguments


def chosen_cases(group: Group, arguments: argparse.Namespace) -> list[Case]:
    cases = []
    for index, case in enumerate(group.cases):
        if all(word in case.describe() for word in arguments.case.split()):
            if arguments.seed is not None:
                case = replace(case, job=moved(case.job, np.random.default_rng([arguments.seed, index])))
            cases.append(case)
    return cases


def run_group(group: Group, cases: list[Case], arguments: argparse.Namespace) -> dict[str, Any]:
    width = max(len(text) for text in (group.title, *(case.describe() for case in cases))) + 2
    print(f"\n{group.title:<{width}}{report.COLUMNS}{'goal':>8}  met, new shape")
    results, records, wrong = [], [], []
    for case in cases:
        name = f"  {case.describe()}".ljust(width)
        try:
            times = measure(case, arguments.budget)
        except WrongResult as error:
            print(f"{name}  WRONG: {error}")
            wrong.append(case.describe())
            continue
        goal = goal_us(group, case, times)
        met = ", ".join("yes" if time <= goal else "NO" for time in (times.ours, times.new_shape))
        pillow = f"  {to_pillow(times):.1f}x Pillow" if group.name == "pillow" else ""
        print(f"{name}{report.columns(times)}{report.microseconds(goal):>8}  {met:<8}{pillow}", flush=True)
        if arguments.all_peers:
            report.print_peers(times)
        results.append((case, times))
        records.append(report.record(case.describe(), times) | {"goal": goal})
    return {"title": group.title, "goal": group.ratio, "cases": records, "wrong": wrong} | summarize(group, results)


def to_pillow(times: Measurement) -> float:
    return times.peers.get("Pillow", math.nan) / times.ours


def summarize(group: Group, results: list[tuple[Case, Measurement]]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    goal = f"goal {group.ratio}x or the floor" if group.ratio else "goal in microseconds"
    for label in ("repeated shape", "new shape") if group.ratio else ["repeated shape"]:
        found = verdict(group, results, new_shape=label == "new shape")
        print(
            f"  {label + ':':<16}geometric mean {found.ratio:.2f}x; {goal}, reached {found.to_goal:.1%}: "
            + ("met" if found.met else "NOT MET")
        )
        summary[label.replace(" ", "_")] = asdict(found)
    if group.name == "pillow":
        summary["to_pillow"] = geometric_mean(to_pillow(times) for _, times in results)
        print(f"  Pillow itself:  geometric mean {summary['to_pillow']:.1f}x; goal 10x")
    return summary


def main() -> int:
    arguments = parse_arguments()
    settle_allocator()
    report.print_heading()
    summaries = {}
    for group in groups():
        if group.name in (arguments.groups or [group.name]) and (cases := chosen_cases(group, arguments)):
            summaries[group.name] = run_group(group, cases, arguments)
    if not summaries:
        sys.exit(f"no case has the words {arguments.case!r}")
    if arguments.json:
        report.write_json(arguments.json, {"seed": arguments.seed, "groups": summaries})
    if arguments.chart:
        from .chart import draw

        headline = (summary for name, summary in summaries.items() if name not in ("threads", "calls"))
        ratios = {summary["title"]: summary["new_shape"]["ratio"] for summary in headline}
        draw(
            arguments.chart,
            ratios,
            f"Geometric means on a new shape, one thread; {report.cpu_name()}, {pr.cpu_target()}",
        )
    return any(summary["wrong"] for summary in summaries.values())


if __name__ == "__main__":
    sys.exit(main())
