#!/usr/bin/env python3
"""How fast `contend litmus` explores and runs, beside herd7 where that is installed.

usage: litmus.py CONTEND [FOLDER...]     each folder holds .litmus files
"""
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path


def median_seconds(command, rounds):
    times = []
    for _ in range(rounds):
        start = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.monotonic() - start)
    return statistics.median(times)


def compare(contend, name, files):
    ours = median_seconds([contend, "litmus", *files], 7)
    line = f"{name:24} {ours * 1000:8.1f} ms"
    if shutil.which("herd7"):
        line += f"  {median_seconds(['herd7', '-optace', 'true', *files], 1) / ours:6.0f} times as fast as herd7"
    print(line)


def native_rates(contend, test, rounds):
    rates = []
    for _ in range(rounds):
        out = subprocess.run([contend, "litmus", "--json", "--run", test], check=True, capture_output=True).stdout
        run = json.loads(out)["tests"][0]["run"]
        rates.append(run["asked_count"] / run["seconds"])
    print(f"{test:24} (0,0) a second: median {statistics.median(rates):,.0f}, {min(rates):,.0f} to {max(rates):,.0f}")


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    contend = sys.argv[1]
    for folder in map(Path, sys.argv[2:]):
        files = sorted(folder.glob("*.litmus"))
        compare(contend, f"{folder.name} ({len(files)} files)", files)
        for file in files if len(files) <= 10 else []:
            compare(contend, f"  {file.stem}", [file])
    native_rates(contend, "SB", 7)
    for test in ("SB+sfence", "SB+lfence", "SB+mfence", "SB+lockadd"):
        native_rates(contend, test, 1)


if __name__ == "__main__":
    main()
