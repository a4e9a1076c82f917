#!/usr/bin/env python3
"""Judge the CSV of `exactmat-bench --all-lowerings sweep` by three rules.

cliffs   Between neighbours on a line, time rises by at most twice the ratio of the work.
planner  The planner's choice takes at most 1.3 times as long as the best forced lowering.
flint    Once FLINT needs 10 microseconds, exactmat takes at most twice as long.

Work is m k n (bytes of A + bytes of B): the multiplications of the schoolbook product times the
width of one, in the whole bytes that the hardware multiplies. It is only linear in
the width, so the quadratic cost of wide entries has to fit within the factor of two.

The exit status is 1 if a rule is broken or a result was wrong, and 2 if the input is unreadable.
"""

import argparse
import csv
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

CLIFF_LIMIT = 2.0
PLANNER_LIMIT = 1.3
FLINT_LIMIT = 2.0
FLINT_SECONDS = 10e-6


@dataclass
class Point:
    """One case as the planner ran it, with the times of its rival lowerings."""

    line: str
    size: str
    work: float
    lowering: str
    seconds: float
    flint: float | None
    rivals: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.size} {self.lowering} {duration(self.seconds)}"


@dataclass(frozen=True, order=True)
class Finding:
    """A ratio that a rule limits, and where it was seen."""

    ratio: float
    line: str
    detail: str


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it."""
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= scale:
            return f"{seconds / scale:.4g} {unit}"
    return f"{seconds / 1e-9:.4g} ns"


def read_points(rows: Iterable[dict[str, str]]) -> tuple[list[Point], list[str]]:
    """Return the points in the order of their measurement, and the wrong results."""
    points: list[Point] = []
    wrong: list[str] = []
    for row in rows:
        line, lowering, seconds = row["case"], row["lowering"], float(row["seconds"])
        size = "{m}x{k}x{n}:{bits_a}x{bits_b}".format_map(row)
        if row["equal"] == "no":
            wrong.append(f"{line} at {size} by {lowering}")
        if row["choice"] == "auto":
            flint = float(row["flint"]) if row["flint"] else None
            points.append(
                Point(line, size, float(row["work"]), lowering, seconds, flint)
            )
        elif points and (points[-1].line, points[-1].size) == (line, size):
            points[-1].rivals[lowering] = seconds
    return points, wrong


def cliffs(points: list[Point]) -> Iterator[Finding]:
    """Yield the rise in time over the rise in work, for each pair of neighbours."""
    for before, after in pairwise(points):
        if before.line == after.line and before.work < after.work:
            ratio = (after.seconds / before.seconds) / (after.work / before.work)
            yield Finding(ratio, after.line, f"{before} -> {after}")


def against_rivals(points: list[Point]) -> Iterator[Finding]:
    """Yield the time of the planner's choice over that of the best other lowering."""
    for point in points:
        if point.rivals:
            seconds, name = min(
                (seconds, name) for name, seconds in point.rivals.items()
            )
            detail = f"{point}, {name} {duration(seconds)}"
            yield Finding(point.seconds / seconds, point.line, detail)


def against_flint(points: list[Point]) -> Iterator[Finding]:
    """Yield exactmat's time over FLINT's, where FLINT's is long enough to count."""
    for point in points:
        if point.flint is not None and point.flint >= FLINT_SECONDS:
            detail = f"{point}, FLINT {duration(point.flint)}"
            yield Finding(point.seconds / point.flint, point.line, detail)


def report(title: str, limit: float, findings: Iterable[Finding], shown: int) -> int:
    """Print a rule's verdict and its worst cases, and return how many break it."""
    ranked = sorted(findings, reverse=True)
    broken = sum(finding.ratio > limit for finding in ranked)
    verdict = f"{broken} of {len(ranked)} above {limit:g}" if ranked else "not measured"
    print(f"{title}: {verdict}")
    for finding in ranked[:shown]:
        mark = "!" if finding.ratio > limit else " "
        print(f"  {mark} {finding.ratio:6.2f}  {finding.line:<24}  {finding.detail}")
    return broken


def main() -> int:
    """Judge the files on the command line, and return the exit status."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="CSV")
    parser.add_argument(
        "--worst", type=int, default=10, help="cases to list for each rule (10)"
    )
    arguments = parser.parse_args()

    rows: list[dict[str, str]] = []
    try:
        for path in arguments.files:
            rows += csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        points, wrong = read_points(rows)
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"cannot read the benchmark's CSV: {error!r}")

    for case in wrong:
        print(f"wrong result: {case}")
    rules = (
        ("cliffs (rise in time / rise in work)", CLIFF_LIMIT, cliffs),
        ("planner (auto / best other lowering)", PLANNER_LIMIT, against_rivals),
        ("flint (auto / FLINT)", FLINT_LIMIT, against_flint),
    )
    broken = sum(
        report(title, limit, rule(points), arguments.worst)
        for title, limit, rule in rules
    )
    return 1 if broken or wrong else 0


if __name__ == "__main__":
    sys.exit(main())
