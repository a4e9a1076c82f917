#!/usr/bin/env python3
"""Run the studies that compare algorithms, and write each as CSV and as a plot.

A study's rows on a device go to OUTPUT/STUDY-DEVICE.csv, and its plot draws every such
file that is there. So the devices may be measured in separate runs, or on other machines.

The exit status is 1 if a program failed or a result was wrong.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from study import floats, jobs, scaling
from study.frame import DEVICES, Bench, Study, read_rows

STUDIES: list[Study] = [
    jobs.WHOLE_JOBS,
    scaling.SCALING,
    floats.LADDER,
    floats.GEMM,
    floats.BANDWIDTH,
]


def parse_arguments() -> argparse.Namespace:
    names = [study.name for study in STUDIES]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{study.name:10} {study.summary}" for study in STUDIES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("studies", nargs="*", metavar="STUDY", help="all by default")
    add("--build", type=Path, default=Path(), help="the build folder; . by default")
    add("--output", type=Path, default=Path("studies"), help="studies by default")
    add("--device", choices=DEVICES, help="by default, each that is present")
    add("--quick", action="store_true", help="small sizes, to see that it works")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--no-plots", action="store_true", help="needs no matplotlib")
    step.add_argument("--only-plots", action="store_true", help="from existing CSV")
    arguments = parser.parse_args()
    for name in arguments.studies:
        if name not in names:
            parser.error(f"unknown study {name}: use {', '.join(names)}")
    return arguments


def measure(study: Study, bench: Bench, devices: list[str], output: Path) -> None:
    for device in devices:
        if device in study.devices:
            path = output / f"{study.name}-{device}.csv"
            print(path, file=sys.stderr)
            path.write_text(study.measure(bench, device))


def plot(study: Study, output: Path) -> None:
    paths = {device: output / f"{study.name}-{device}.csv" for device in study.devices}
    rows = {device: read_rows(path) for device, path in paths.items() if path.exists()}
    if rows:
        study.plot(rows, output)


def main() -> int:
    arguments = parse_arguments()
    bench = Bench(arguments.build, arguments.quick)
    chosen = [s for s in STUDIES if s.name in arguments.studies] or STUDIES
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
        if not arguments.only_plots:
            devices = [arguments.device] if arguments.device else bench.devices()
            for study in chosen:
                measure(study, bench, devices, arguments.output)
        if not arguments.no_plots:
            for study in chosen:
                plot(study, arguments.output)
    except (OSError, ImportError, subprocess.CalledProcessError) as error:
        print(f"studies.py: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
