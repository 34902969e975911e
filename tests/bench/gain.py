#!/usr/bin/env python3
"""Sets each case's predicted gain beside its measured one, and diffs its two builds.

usage: gain.py CONTEND [CASE_OR_FOLDER...] [--rounds N] [--same-build TRIES]

A case is a C or C++ file that has a fix under -DFIXED. In a folder, those count that have a
"// fixed:" line. The measured gain is the plain build's time over the fixed build's. A host may move
virtual CPUs between runs, so each round times both builds and makes a recording, and the medians
of the rounds are compared. --same-build instead diffs that many pairs of recordings of plain builds.
"""
import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILERS = {".c": ["gcc"], ".cpp": ["g++", "-std=c++20"]}


def cases_in(paths):
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        yield from (c for c in sorted(path.iterdir()) if c.suffix in COMPILERS and "// fixed:" in c.read_text())


def build(case, folder, *defines):
    flags = " ".join(re.findall(r"^// flags: (.*)$", case.read_text(), re.M)).split()
    program = folder / "".join([case.stem, *defines])
    command = [*COMPILERS[case.suffix], "-O2", "-g", "-pthread", f"-I{HERE.parent / 'cases'}", *flags, *defines]
    subprocess.run([*command, case, "-o", program], check=True)
    return program


def seconds(program):
    start = time.monotonic()
    subprocess.run([program], check=True)
    return time.monotonic() - start


def record(contend, program, suffix=""):
    path = f"{program}{suffix}.contend"
    subprocess.run([contend, "record", "-o", path, "--", program], check=True, capture_output=True)
    return path


def document(contend, *words):
    return json.loads(subprocess.run([contend, *words, "--json"], check=True, capture_output=True).stdout)


def score(contend, case, folder, rounds):
    """Prints one row. Returns whether the gain was in range, and whether diff said fixed."""
    plain, fixed = build(case, folder), build(case, folder, "-DFIXED")
    plain_times, fixed_times, ranges, recordings = [], [], [], []
    for number in range(rounds):
        plain_times.append(seconds(plain))
        recording = record(contend, plain, f".{number}")
        fixed_times.append(seconds(fixed))
        lines = document(contend, "report", recording)["lines"]
        recordings.append((lines[0]["share"] if lines else 0, recording))
        if lines and lines[0]["gain"]:
            ranges.append((lines[0]["gain"]["low"], lines[0]["gain"]["high"]))
    measured = statistics.median(plain_times) / statistics.median(fixed_times)
    counts = document(contend, "diff", statistics.median_high(recordings)[1], record(contend, fixed))["counts"]
    proved = counts["fixed"] > 0 and counts["new"] == 0
    inside, predicted = False, "none"
    if len(ranges) > rounds / 2:
        low, high = statistics.median_high(ranges)
        inside = low <= measured <= high
        predicted = f"{low:.2f} to {high:.2f}"
    said = ", ".join(name for name, count in counts.items() if count) or "nothing"
    print(f"{case.stem:20}{predicted:>16}{measured:10.2f}  {'inside' if inside else 'OUTSIDE':9}{said}", flush=True)
    return inside, proved


def new_findings_in_one_build(contend, cases, folder, tries):
    programs = [build(case, folder) for case in cases[:tries]]
    alarms = 0
    for number in range(tries):
        program = programs[number % len(programs)]
        counts = document(contend, "diff", record(contend, program, ".a"), record(contend, program, ".b"))["counts"]
        print(f"{program.name:20}{', '.join(name for name, count in counts.items() if count)}", flush=True)
        alarms += counts["new"] > 0
    print(f"something was new in {alarms} of {tries} diffs of one build")
    return alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contend")
    parser.add_argument("cases", nargs="*", type=Path, default=[HERE / "gain_cases"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--same-build", type=int, metavar="TRIES")
    args = parser.parse_args()
    cases = list(cases_in(args.cases))
    with tempfile.TemporaryDirectory() as name:
        if args.same_build:
            return int(new_findings_in_one_build(args.contend, cases, Path(name), args.same_build) > 0)
        print(f"{'case':20}{'predicted':>16}{'measured':>10}  {'':9}diff")
        inside, proved = map(sum, zip(*(score(args.contend, case, Path(name), args.rounds) for case in cases)))
    print(f"{inside} of {len(cases)} measured gains are in range; diff said fixed for {proved}")
    return int(inside < 0.8 * len(cases) or proved < len(cases))


if __name__ == "__main__":
    sys.exit(main())
