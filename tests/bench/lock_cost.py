#!/usr/bin/env python3
"""How much a lock-heavy program slows under `contend record`, beside bpftrace summing waits by stack.

usage: lock_cost.py CONTEND ROUNDS [WORKLOAD...]      (as root)

A WORKLOAD is a command line. Without any, three `sysbench` runs are used. Each run is timed by
the shell that the profiler starts, so no profiler's own start-up or report is counted.
"""
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

WORKLOADS = [
    "sysbench mutex --threads=4 --mutex-locks=20000 run",
    "sysbench mutex --threads=8 --mutex-num=4 --mutex-loops=50 --mutex-locks=300000 run",
    "sysbench threads --threads=8 --thread-locks=2 --thread-yields=100 --events=3000 run",
]
# Classic tracepoints need tracefs, so bpftrace gets a mount namespace of its own.
SCRIPT = """
tracepoint:syscalls:sys_enter_futex /comm == "%s" && ((args->op & 127) == 0 || (args->op & 127) == 9)/
{ @since[tid] = nsecs; }
tracepoint:syscalls:sys_exit_futex /@since[tid]/
{ @waits[ustack] = sum(nsecs - @since[tid]); delete(@since[tid]); }
interval:ms:100 /!@told/ { @told = 1; printf("ready\\n"); }
"""
BPFTRACE = ["unshare", "-m", "sh", "-c", 'mount -t tracefs none /sys/kernel/tracing; exec bpftrace -B none -e "$0"']


def seconds(workload, profiler=()):
    timed = f"s=$EPOCHREALTIME; {workload} >/dev/null; echo $s $EPOCHREALTIME"
    out = subprocess.run([*profiler, "bash", "-c", timed], check=True, capture_output=True, text=True).stdout
    start, end = map(float, out.split())
    return end - start


def seconds_under_bpftrace(workload):
    name = Path(workload.split()[0]).name[:15]
    with subprocess.Popen([*BPFTRACE, SCRIPT % name], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as tracer:
        if not any("ready" in line for line in tracer.stdout):
            sys.exit("bpftrace did not start. It needs root and tracefs.")
        try:
            return seconds(workload)
        finally:
            tracer.send_signal(signal.SIGINT)
            tracer.communicate()


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        record = [os.path.abspath(sys.argv[1]), "record", "-o", f"{folder}/run.contend"]
        ways = {
            "alone": seconds,
            "contend": lambda workload: seconds(workload, [*record, "--"]),
            "contend, sleeps": lambda workload: seconds(workload, [*record, "--futex", "sleeps", "--"]),
            "bpftrace": seconds_under_bpftrace,
        }
        for workload in sys.argv[3:] or WORKLOADS:
            rounds = [{name: way(workload) for name, way in ways.items()} for _ in range(int(sys.argv[2]))]
            print(f"{workload}  ({statistics.median(times['alone'] for times in rounds):.2f} s alone)")
            for name in list(ways)[1:]:
                ratios = [times[name] / times["alone"] for times in rounds]
                print(f"  {name:20} {statistics.median(ratios):.3f}  ({min(ratios):.3f} to {max(ratios):.3f})", flush=True)


if __name__ == "__main__":
    main()
