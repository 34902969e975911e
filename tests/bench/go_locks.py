#!/usr/bin/env python3
"""Contend's total for a Go mutex beside Go's own block profile, and the throughput that is kept.

usage: go_locks.py CONTEND [ROUNDS] [GO]

Run it as root on an idle machine. Both totals are of the same run. The throughput is that of a
recorded run over that of a plain one just before.
"""
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

from loaded_servers import output_of

# Goroutines, steps inside and outside the lock, and milliseconds.
WORKLOADS = {
    "2 goroutines that mostly spin": (2, 200, 200, 1000),
    "8 goroutines, long holds": (8, 100_000, 1000, 1000),
    "8 goroutines, brief holds": (8, 3000, 3000, 1000),
    "200 goroutines, brief holds": (200, 3000, 3000, 3000),
}


def rounds_in(output: str) -> float:
    return float(re.findall(r"^rounds (\d+)", output, re.M)[0])


def blocked_ns(output: str) -> float:
    records = [record for record in output.split("\n\n") if "Mutex" in record]
    cycles = sum(int(re.findall(r"^(\d+) \d+ @", record, re.M)[0]) for record in records)
    return 1e9 * cycles / int(re.findall(r"cycles/second=(\d+)", output)[0])


def measure(contend: str, command: list[object], recording: Path) -> tuple[float, float, float, float]:
    plain = output_of(*command)
    recorded = output_of(contend, "record", "-o", recording, "--", *command)
    locks = json.loads(output_of(contend, "report", "--json", recording))["locks"]
    return (sum(lock["waits"] for lock in locks), blocked_ns(recorded),
            sum(lock["wait_ns"] for lock in locks) / blocked_ns(recorded), rounds_in(recorded) / rounds_in(plain))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rounds = int(sys.argv[2]) if sys.argv[2:] else 5
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "one_lock"
        output_of(sys.argv[3] if sys.argv[3:] else "go", "build", "-o", program, Path(__file__).parent / "go/one_lock.go")
        for name, numbers in WORKLOADS.items():
            runs = [measure(sys.argv[1], [program, *numbers], Path(scratch) / "run.contend") for _ in range(rounds)]
            waits, total_ns, ratio, kept = (statistics.median(column) for column in zip(*runs))
            print(f"{name:30} {waits:8.0f} waits, {total_ns / 1e6:7.0f} ms; Contend has {ratio:.1%} of it "
                  f"({min(run[2] for run in runs):.0%} to {max(run[2] for run in runs):.0%}); kept {kept:.0%}", flush=True)


if __name__ == "__main__":
    main()
