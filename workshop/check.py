#!/usr/bin/env python3
"""Checks your fixes, by verdicts and counts and never by speed.

Exit status: 0 all solved, 3 something is not yet solved, 4 this machine could not tell.
"""
import argparse
import sys
from pathlib import Path

from checker.exercises import LABS, Exercise
from checker.tools import Inconclusive, NotYet

WORKSHOP = Path(__file__).resolve().parent
SOLVED, NOT_YET, INCONCLUSIVE = "solved", "NOT YET", "INCONCLUSIVE"
TRIES = 3  # a moment's load on the machine should not cost a verdict


def judge(exercise: Exercise, file: Path) -> tuple[str, str]:
    if not file.is_file():
        return NOT_YET, "The file is missing. `contend workshop` writes it again."
    doubt = ""
    for _ in range(TRIES):
        try:
            return SOLVED, exercise(file)
        except NotYet as fault:
            return NOT_YET, str(fault)
        except Inconclusive as reason:
            doubt = str(reason)
    return INCONCLUSIVE, doubt


def chosen_labs(parser: argparse.ArgumentParser, names: list[str]) -> dict[str, list[str]]:
    """The files to check, by lab."""
    everything = {lab: list(exercises) for lab, exercises in LABS.items()}
    if not names:
        here = Path.cwd().name
        return {here: everything[here]} if here in everything else everything
    chosen: dict[str, list[str]] = {}
    for name in (Path(name).name for name in names):
        matches = [
            (lab, file)
            for lab, files in everything.items()
            for file in files
            if name in (lab, lab.split("-")[0], file)
        ]
        if not matches:
            parser.error(f"there is no lab or exercise '{name}'. The labs are {', '.join(LABS)}.")
        for lab, file in matches:
            chosen.setdefault(lab, []).append(file)
    return chosen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="LAB_OR_FILE",
        help="such as 2 or stats.h (default: the lab that you are in, or all)",
    )
    parser.add_argument(
        "--solutions",
        action="store_true",
        help="check the teacher's solutions, to try out a machine",
    )
    arguments = parser.parse_args()
    root = WORKSHOP / "teacher/solutions" if arguments.solutions else WORKSHOP
    verdicts = set()
    for lab, files in chosen_labs(parser, arguments.names).items():
        for file in files:
            verdict, why = judge(LABS[lab][file], root / lab / file)
            verdicts.add(verdict)
            print(f"{verdict}: {lab}/{file}\n  " + why.replace("\n", "\n  "), flush=True)
    return 3 if NOT_YET in verdicts else 4 if INCONCLUSIVE in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
