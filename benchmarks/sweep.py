"""Race pyresize against the installed peers on seeded random cases, and print the worst."""

from __future__ import annotations

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import peers, report
from .check import WrongResult
from .draw import draw_case
from .goals import geometric_mean
from .groups import goal
from .jobs import Resize, Warp
from .measure import FLOOR_MARGIN, Case, Measurement, measure
from .timing import settle_allocator

SHORT_CALL_US = 5  # Below this a call is all overhead, and may lose to a peer.


class Result(NamedTuple):
    number: int
    case: Case
    times: Measurement

    @property
    def ratio(self) -> float:
        """On a new shape."""
        return self.times.peer / self.times.new_shape

    def line(self) -> str:
        return f"{self.number:>5}{report.columns(self.times)}{self.case.describe(with_like=True)}"


HEADING = f"{'case':>5}{report.COLUMNS}"
KINDS: dict[str, Callable[[Case], object]] = {
    "job": lambda case: type(case.job).__name__.lower(),
    "like": lambda case: case.job.like if type(case.job) in (Resize, Warp) else None,
    "filter": lambda case: case.job.filter if type(case.job) is Resize else None,
    "dtype": lambda case: case.job.dtype,
    "layout": lambda case: case.job.layout,
    "channels": lambda case: case.job.channels,
    "view": lambda case: case.view,
    "route": lambda case: case.route,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=500, help="how many to draw")
    parser.add_argument("--case", type=int, nargs="+", metavar="NUMBER", help="run these alone, in full detail")
    parser.add_argument("-k", "--words", default="", help="only cases with all these words")
    parser.add_argument("--budget", type=float, default=0.25, metavar="SECONDS", help="for each case")
    parser.add_argument("--worst", type=int, default=20, help="how many of the worst to print")
    parser.add_argument("--verbose", action="store_true", help="print each case as it ends")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    return parser.parse_args()


def print_worst(results: list[Result], count: int) -> None:
    raced = [result for result in results if result.times.peers]
    long_enough = [result for result in results if result.times.ours >= SHORT_CALL_US]
    for title, ranked in (
        ("the fastest peer, on a new shape", sorted(raced, key=lambda result: result.ratio)),
        ("the floor", sorted(long_enough, key=lambda result: result.times.floor / result.times.ours)),
    ):
        print(f"\nworst against {title}\n{HEADING}")
        for result in ranked[:count]:
            print(result.line())


def print_kinds(results: list[Result]) -> None:
    print("\ngeometric means on a new shape by kind, worst first, with the number of cases")
    for title, kind_of in KINDS.items():
        ratios = defaultdict(list)
        for result in results:
            if result.times.peers and (kind := kind_of(result.case)) is not None:
                ratios[kind].append(result.ratio)
        means = sorted((geometric_mean(values), str(kind), len(values)) for kind, values in ratios.items())
        print(f"  {title + ':':<10}" + ", ".join(f"{kind} {mean:.1f}x ({n})" for mean, kind, n in means))


def print_goals(results: list[Result]) -> None:
    raced = [result for result in results if result.times.peers]
    unchecked = sum(result.times.checked_against is None for result in results)
    print(f"\n{len(results)} cases: {len(results) - len(raced)} had no peer, {unchecked} went unchecked")
    if not raced:
        return
    for label, least in (("repeated shape", goal(4, 3.5)), ("new shape", goal(2.5, 2.2))):
        pairs = [(each.times, each.times.new_shape if label == "new shape" else each.times.ours) for each in raced]
        mean = geometric_mean(times.peer / ours for times, ours in pairs)
        good = sum(ours <= max(times.peer / 1.5, FLOOR_MARGIN * times.floor) for times, ours in pairs) / len(raced)
        behind = sum(times.peer / ours < 0.9 and ours >= SHORT_CALL_US for times, ours in pairs)
        for figure, wanted, met in (
            (f"geometric mean {mean:.2f}x", f"{least}x", mean >= least),
            (f"{good:.1%} at 1.5x or at the floor", "90%", good >= 0.9),
            (f"{behind} below 0.9x, calls under {SHORT_CALL_US} microseconds aside", "none", behind == 0),
        ):
            print(f"  {label}: {figure}; goal {wanted}: {'met' if met else 'NOT MET'}")


def main() -> int:
    arguments = parse_arguments()
    settle_allocator()
    report.print_heading()
    verbose = arguments.verbose or arguments.case
    if verbose:
        print(HEADING)
    results, failures = [], []
    for number in arguments.case or range(arguments.cases):
        case = draw_case(arguments.seed, number, has_torch="torch" not in peers.missing())
        description = case.describe(with_like=True)
        if not all(word in description for word in arguments.words.split()):
            continue
        try:
            results.append(Result(number, case, measure(case, arguments.budget)))
        except Exception as error:
            if arguments.case and not isinstance(error, WrongResult):
                raise
            failures.append(f"{number:>5}  FAILED {description}: {type(error).__name__}: {error}")
            print(failures[-1], flush=True)
            continue
        if verbose:
            print(results[-1].line(), flush=True)
        if arguments.case:
            report.print_peers(results[-1].times)
    if not arguments.case:
        print_worst(results, arguments.worst)
        print_kinds(results)
        print_goals(results)
        print(f"  {len(failures)} failed")
    if arguments.json:
        records = [
            {"number": number} | report.record(case.describe(with_like=True), times) for number, case, times in results
        ]
        report.write_json(arguments.json, {"seed": arguments.seed, "cases": records, "failures": failures})
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
