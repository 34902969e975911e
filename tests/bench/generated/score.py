#!/usr/bin/env python3
"""Scores the detector on generated programs, whose sharing is known by construction.

usage: score.py CONTEND [--seeds FIRST-LAST,SEED...] [--keep DIR] [--stored] [--user UID]
       score.py --source SEED

Each program that shares a line is also built cured, and the two builds are timed in turns. Sharing
is costly when the cure gains 10%. Cheap sharing may go unreported, but must not get a wrong verdict.
The exit status is 1 unless 98% of the costly false sharing is right, none of it is called clean, and
at most 1% of the healthy programs gets a finding.
"""
import argparse
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from os import cpu_count
from pathlib import Path

from generate import source_of
from outcome import CALLED_CLEAN, COSTLY_FALSE, FALSE_ALARM, GROUPS, HEALTHY, RIGHT, Outcome, outcome_of
from program import Program
from traits import draw

Results = list[tuple[Program, Outcome]]


def seed_list(text: str) -> list[int]:
    ranges = [part.split("-") for part in text.split(",")]
    return [seed for ends in ranges for seed in range(int(ends[0]), int(ends[-1]) + 1)]


def run(programs: list[Program], contend: Path, args: argparse.Namespace) -> Results:
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(Program.build, programs))
    results = []
    for program in programs:
        gain = program.gain()
        if not (args.stored and program.recording.exists()):
            program.record(contend, args.milliseconds, args.user)
        outcome = outcome_of(program.traits, gain, program.report(contend))
        results.append((program, outcome))
        if args.verbose or outcome.result != RIGHT:
            measured = "" if gain is None else f"{gain:.2f}x"
            print(f"{program.seed:6} {program.traits.truth:15}{measured:>8}  {outcome.result:14}{outcome.detail}", flush=True)
    return results


def print_by_trait(results: Results) -> None:
    """One row for each trait, with its values in the order of their failure rates."""
    tallies: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for program, outcome in results:
        for trait, value in asdict(program.traits).items():
            tallies[trait][str(value)].append(outcome.result != RIGHT)
    del tallies["names"]
    for trait, values in tallies.items():
        if len(values) > 1:
            worst_first = sorted(values.items(), key=lambda item: -sum(item[1]) / len(item[1]))
            print(f"    {trait:13}", ", ".join(f"{value} {sum(failed)}/{len(failed)}" for value, failed in worst_first))


def summarise(results: Results) -> bool:
    """Prints each group's results, and returns whether they meet the targets."""
    counts: dict[str, Counter[str]] = {}
    for group in GROUPS:
        members = [(program, outcome) for program, outcome in results if outcome.group == group]
        counts[group] = Counter(outcome.result for _, outcome in members)
        shares = (f"{count} {result} ({count / len(members):.1%})" for result, count in counts[group].most_common())
        print(f"\n{group}, {len(members)} programs: {', '.join(shares)}")
        if failing := [str(program.seed) for program, outcome in members if outcome.result != RIGHT]:
            print(f"  failing seeds: {','.join(failing)}\n  failures by trait:")
            print_by_trait(members)
    costly, healthy = counts[COSTLY_FALSE], counts[HEALTHY]
    found = costly[RIGHT] >= 0.98 * costly.total() and not costly[CALLED_CLEAN]
    return found and healthy[FALSE_ALARM] <= 0.01 * healthy.total()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contend", nargs="?", type=Path)
    parser.add_argument("--seeds", type=seed_list, default="1-300")
    parser.add_argument("--source", type=int, metavar="SEED", help="print this seed's program")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep programs and gains here, and use those it has")
    parser.add_argument("--stored", action="store_true", help="also use the recordings that --keep has")
    parser.add_argument("--user", type=int, metavar="UID", help="record as this unprivileged user")
    parser.add_argument("--milliseconds", type=int, default=500, help="the length of a recorded run")
    parser.add_argument("--verbose", action="store_true", help="list the right results too")
    args = parser.parse_args()
    if args.source is not None:
        print(source_of(draw(args.source)), end="")
        return 0
    if not args.contend:
        parser.error("name the contend program to score")
    with tempfile.TemporaryDirectory() as name:
        # The copy is within another user's reach, and a rebuild during the run leaves it alone.
        scratch = Path(name)
        scratch.chmod(0o755)
        contend = Path(shutil.copy(args.contend, scratch / "contend"))
        programs = [Program(seed, (args.keep or scratch).resolve()) for seed in args.seeds]
        return int(not summarise(run(programs, contend, args)))


if __name__ == "__main__":
    sys.exit(main())
