#!/usr/bin/env python3
"""What `contend record` costs, beside no profiler and beside perf with DWARF stacks.

usage: record_cost.py CONTEND [ROUNDS]       slowdown, wall time and disk
       record_cost.py CONTEND --memory SECONDS   resident memory over a long recording
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).with_name("record_cost.c")
PERF = "perf record -q -F 1000 --call-graph dwarf -o perf.data --".split()


def timed(command, folder):
    start = time.monotonic()
    out = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return time.monotonic() - start, out


def compare(contend, folder, rounds):
    target = ["./target", "steady"]
    ratios = {name: [] for name in ("slowdown, contend", "slowdown, perf", "wall, contend / perf", "disk, contend / perf")}
    for _ in range(rounds):
        alone = float(timed(target, folder)[1])
        our_wall, ours = timed([contend, "record", "-o", "ours", "--", *target], folder)
        our_wall += timed([contend, "report", "ours"], folder)[0]
        perf_wall, perfs = timed([*PERF, *target], folder)
        perf_wall += timed(["perf", "report", "--stdio"], folder)[0]
        disk = os.path.getsize(folder / "ours") / os.path.getsize(folder / "perf.data")
        for values, value in zip(ratios.values(), (float(ours) / alone, float(perfs) / alone, our_wall / perf_wall, disk)):
            values.append(value)
    for name, values in ratios.items():
        print(f"{name:22} {statistics.median(values):.3f}  ({min(values):.3f} to {max(values):.3f})")


def watch_memory(contend, folder, seconds):
    command = [contend, "record", "-o", "ours", "--", "./target", "churning", str(seconds)]
    recorder = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    for tenth in range(1, 10):
        time.sleep(seconds / 10)
        pages = int(Path(f"/proc/{recorder.pid}/statm").read_text().split()[1])
        print(f"{tenth * seconds / 10:6.0f} s  {pages * os.sysconf('SC_PAGE_SIZE') / 1e6:6.1f} MB", flush=True)
    print(f"peak      {os.wait4(recorder.pid, 0)[2].ru_maxrss / 1e3:6.1f} MB")
    print(f"file      {os.path.getsize(folder / 'ours') / 1e6:6.1f} MB")


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    contend = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["gcc", "-O2", "-g", "-pthread", SOURCE, "-o", folder / "target"], check=True)
        if sys.argv[2:3] == ["--memory"]:
            watch_memory(contend, folder, int(sys.argv[3]))
        else:
            compare(contend, folder, int(sys.argv[2]) if sys.argv[2:] else 9)


if __name__ == "__main__":
    main()
