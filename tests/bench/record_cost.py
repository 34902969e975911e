#!/usr/bin/env python3
"""What `contend record` costs, beside no profiler and beside perf with DWARF stacks.

usage: record_cost.py CONTEND [ROUNDS]                  slowdown, wall time and disk
       record_cost.py CONTEND --memory SECONDS [RATE]   memory over a long recording of contended
                                                        locks and RATE processes a second (as root)
       record_cost.py CONTEND --mappings                time and memory for 30,000 regions of code
"""
import ctypes
import os
import statistics
import struct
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


def count_entries(pid, fd):
    """Walks one of another process's eBPF hash tables."""
    pidfd_getfd, bpf, get_next_key = 438, 321, 4
    syscall = ctypes.CDLL(None).syscall
    process = os.pidfd_open(pid)
    table = syscall(pidfd_getfd, process, fd, 0)
    key = ctypes.create_string_buffer(64)
    place = ctypes.addressof(key)
    count = 0
    while syscall(bpf, get_next_key, struct.pack("IQQ", table, place if count else 0, place), 24) == 0:
        count += 1
    os.close(table)
    os.close(process)
    return count


def kernel_tables(pid):
    """The entries of the process's eBPF hash tables, and the bytes of their keys and values."""
    tables = {}
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        try:
            info = dict(line.split(":", 1) for line in path.read_text().splitlines() if ":" in line)
        except FileNotFoundError:  # it closed the file meanwhile
            continue
        if int(info.get("map_type", 0)) == 1:
            entries = count_entries(pid, int(path.name))
            tables[info["map_id"]] = entries, entries * (int(info["key_size"]) + int(info["value_size"]))
    return [sum(column) for column in zip((0, 0), *tables.values())]


def peak_megabytes(recorder):
    _, status, usage = os.wait4(recorder.pid, 0)
    if status != 0:
        sys.exit("the recording failed")
    return usage.ru_maxrss * 1024 / 1e6


def watch_memory(contend, folder, seconds, rate):
    # The target runs a little longer, so that the last look finds it still being recorded.
    command = [contend, "record", "-o", "ours", "--", "./target", "server", str(seconds + 2), str(rate)]
    recorder = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    start = time.monotonic()
    step = min(60, seconds / 10)
    print("  time    resident   kernel tables")
    for look in range(1, round(seconds / step) + 1):
        time.sleep(max(0, start + look * step - time.monotonic()))
        resident = int(Path(f"/proc/{recorder.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        entries, size = kernel_tables(recorder.pid)
        print(f"{look * step:4.0f} s  {resident / 1e6:7.1f} MB  {size / 1e6:5.1f} MB in {entries} entries", flush=True)
    print(f"peak    {peak_megabytes(recorder):7.1f} MB, with the naming at the end")
    print(f"file    {os.path.getsize(folder / 'ours') / 1e6:7.1f} MB", flush=True)
    subprocess.run([contend, "report", "ours"], cwd=folder, check=False)


def time_mappings(contend, folder):
    for kind, file in (("anonymous", []), ("of a file", ["code"])):
        for count in (15_000, 30_000):
            target = ["./target", "mapping", str(count), *file]
            alone = timed(target, folder)[0]
            start = time.monotonic()
            command = [contend, "record", "-o", "ours", "--", *target]
            peak = peak_megabytes(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            took = time.monotonic() - start
            print(f"{count} regions, {kind}: {alone:.2f} s alone, {took:.2f} s recorded, {peak:.0f} MB", flush=True)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    contend = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["gcc", "-O2", "-g", "-pthread", SOURCE, "-o", folder / "target"], check=True)
        if sys.argv[2:3] == ["--memory"]:
            watch_memory(contend, folder, int(sys.argv[3]), int(sys.argv[4]) if sys.argv[4:] else 30)
        elif sys.argv[2:3] == ["--mappings"]:
            time_mappings(contend, folder)
        else:
            compare(contend, folder, int(sys.argv[2]) if sys.argv[2:] else 9)


if __name__ == "__main__":
    main()
