#!/usr/bin/env python3
"""Time every verb of linear algebra beside FLINT, and judge it by two rules.

library  Once FLINT needs 10 microseconds, the library takes at most twice as long.
bridge   So does the bridge, from FLINT's matrices to FLINT's.

Run it in a build folder. Each line of cases grows until FLINT takes longer than the limit.
The exit status is 1 if a rule is broken or a result differs.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import product

from cases import Answer, Timer, compare
from sweep import FLINT_LIMIT, FLINT_SECONDS, Finding, duration, report

RULES = ("library", "bridge")
RINGS = {
    "fmpz": (3, 60, 1000),
    "fmpq": (3, 60),
    "nmod": (2, 16, 31, 62),
    "fmpz_mod": (62, 256),
}
SIDES = (2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300, 450, 700, 1000, 1500)


def shapes(verb: str) -> dict[str, list[tuple[int, int, int]]]:
    """Return the lines of shapes for a verb: rows, columns and right-hand sides."""
    lines = {"square": [(n, n, 1) for n in SIDES]}
    if verb == "solve":
        lines["many"] = [(n, n, n) for n in SIDES]
    if verb in ("rank", "rref", "nullspace"):
        lines["wide"] = [(n, 2 * n, 1) for n in SIDES]
        lines["tall"] = [(2 * n, n, 1) for n in SIDES]
        lines["flat"] = [(4, 4 * n, 1) for n in SIDES[::2]]
        lines["thin"] = [(4 * n, 4, 1) for n in SIDES[::2]]
    return lines


def lines_of_cases() -> Iterator[tuple[str, list[str]]]:
    """Yield the name and the cases of each line, in the syntax of flint/cases.h."""
    verbs = ("det", "rank", "inv", "solve", "rref", "nullspace")
    for (kind, widths), verb in product(RINGS.items(), verbs):
        inputs = list(product(widths, ("random", "low")))
        inputs += [(widths[1], "sparse"), (widths[1], "graph")]
        if kind == "fmpz":
            inputs.append((widths[0], "unlucky"))
        for (bits, like), (name, sizes) in product(inputs, shapes(verb).items()):
            cases = [f"{kind} {verb} {m} {k} {n} {bits} 1 {like}" for m, k, n in sizes]
            yield f"{kind} {verb} {name} {like} {bits}", cases


def is_comparable(name: str, case: str, theirs: Answer) -> bool:
    """Leave out the cases in which FLINT is asked for less than we are."""
    kind, verb = case.split()[:2]
    if name == "library" and kind == "fmpz" and verb in ("inv", "solve", "rref"):
        return False  # we give lowest terms, as on the lines of fmpq
    # FLINT refuses a singular system, which we solve.
    return verb != "solve" or theirs.value == "1"


def agree(name: str, case: str, ours: Answer, theirs: Answer) -> bool:
    """Compare the returned values, and for the bridge all the entries too."""
    kind, verb = case.split()[:2]
    # Over Z our denominators are the least, and FLINT's need not be.
    is_unique = kind != "fmpz" or verb in ("det", "rank")
    has_entries = name == "bridge" and (verb != "inv" or theirs.value == "1")
    same_entries = ours.digest == theirs.digest or not (is_unique and has_entries)
    return ours.value == theirs.value and same_entries


def main() -> int:
    """Run the sweep, and return the exit status."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "pattern", nargs="?", default="", help="only lines that match, as 'fmpz rank'"
    )
    parser.add_argument("--threads", default="1", help="for both sides (1)")
    parser.add_argument("--limit", type=float, default=0.02, help="seconds (0.02)")
    parser.add_argument("--worst", type=int, default=10, help="lines to list (10)")
    parser.add_argument("--rule", choices=RULES, action="append", help="only this one")
    parser.add_argument("--all", action="store_true", help="print every time")
    arguments = parser.parse_args()

    worst: dict[str, dict[str, Finding]] = {
        name: {} for name in arguments.rule or RULES
    }
    wrong = 0
    with ExitStack() as stack:
        # Idle threads of a BLAS spin, and would count as processor time.
        os.environ["OPENBLAS_NUM_THREADS"] = arguments.threads
        flint = Timer(stack, ["bench/plain-flint", arguments.threads])
        programs = {
            name: Timer(
                stack,
                ["bench/exactmat-verbs", name],
                EXACTMAT_THREADS=arguments.threads,
            )
            for name in worst
        }
        for line, cases in lines_of_cases():
            for case in cases if re.search(arguments.pattern, line) else ():
                if not (theirs := flint.ask(case)):
                    break
                for name, program in programs.items():
                    if not is_comparable(name, case, theirs):
                        continue
                    if theirs.seconds < FLINT_SECONDS or not (
                        ours := program.ask(case)
                    ):
                        continue
                    if not agree(name, case, ours, theirs):
                        print(f"wrong result: {name}, {case}")
                        wrong += 1
                    times = ours.seconds, theirs.seconds
                    mine, peer = compare(program, flint, case, times, FLINT_LIMIT)
                    detail = f"{case}: {duration(mine)}, FLINT {duration(peer)}"
                    found = Finding(mine / peer, line, detail)
                    worst[name][line] = max(found, worst[name].get(line, found))
                    if arguments.all:
                        print(f"{name:8}{found.ratio:6.2f}  {detail}", flush=True)
                if theirs.seconds > arguments.limit:
                    break

    broken = sum(
        report(
            f"{name} / FLINT, by lines", FLINT_LIMIT, found.values(), arguments.worst
        )
        for name, found in worst.items()
    )
    return 1 if broken or wrong else 0


if __name__ == "__main__":
    sys.exit(main())
