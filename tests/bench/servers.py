#!/usr/bin/env python3
"""The throughput that servers keep under `contend record`, beside `perf record`.

usage: servers.py CONTEND [ROUNDS] [postgres|redis|memcached|ping-pong...]

Run it as root on an idle machine, with Debian's postgresql, redis-server, memcached and
libmemcached-tools. Each ratio is a recorded run over the mean of the plain runs on either side.
Servers and their load stay on this machine, and every run is bounded.
"""
import contextlib
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SETTLE_S = 0.5
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def figure(pattern, *command):
    done = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True, timeout=30)
    return float(re.findall(pattern, done.stdout)[-1])


@contextlib.contextmanager
def running(*command, stop=signal.SIGTERM, **options):
    with subprocess.Popen([str(word) for word in command], **QUIET, **options) as process:
        try:
            time.sleep(SETTLE_S)
            if process.poll() is not None:
                sys.exit(f"{command[0]} ended at once")
            yield process.pid
        finally:
            process.send_signal(stop)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


# Each server yields its process and a function that loads it and returns the operations a second.
@contextlib.contextmanager
def postgres(folder):
    tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
    owner = {"user": "postgres", "cwd": folder}
    subprocess.run(["chown", "postgres", folder], check=True)
    subprocess.run([tools / "initdb", "-N", "-A", "trust", "data"], check=True, **QUIET, **owner)
    with running(tools / "postgres", "-D", "data", "-h", "", "-k", folder, stop=signal.SIGINT, **owner) as pid:
        bench = [tools / "pgbench", "-h", folder, "-U", "postgres", "postgres"]
        subprocess.run([*bench, "-i", "-s", "2"], check=True, **QUIET)
        yield pid, lambda: figure(r"tps = ([\d.]+)", *bench, "-n", "-M", "prepared", "-S", "-c", 16, "-T", 1)


@contextlib.contextmanager
def redis(folder):
    port = free_port()
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", cwd=folder) as pid:
        load = ["redis-benchmark", "-h", "127.0.0.1", "-p", port, "-t", "set", "-n", 80_000, "-q"]
        yield pid, lambda: figure(r"([\d.]+) requests per second", *load)


@contextlib.contextmanager
def memcached(_folder):
    port = free_port()
    with running("memcached", "-u", "nobody", "-l", "127.0.0.1", "-p", port, "-t", 2) as pid:
        load = ["memcaslap", "-s", f"127.0.0.1:{port}", "-T", 1, "-c", 16, "-X", 64, "-t", "1s"]
        yield pid, lambda: figure(r"TPS: (\d+)", *load)


# Two processes pass a byte back and forth on one CPU, so all is system calls and switches.
@contextlib.contextmanager
def ping_pong(_folder):
    yield None, lambda *profiler: figure(r"(\d+) ops/sec", *profiler, "taskset", "-c", 0, "perf", "bench", "sched",
                                         "pipe", "-l", 150_000)


def measure(name, server, profilers, rounds):
    with tempfile.TemporaryDirectory() as scratch, server(Path(scratch)) as (pid, load):

        def plain():
            time.sleep(SETTLE_S / 2)
            return load()

        def recorded(profiler):
            profiler = [*profiler, "-o", f"{scratch}/{Path(profiler[0]).name}.out"]
            if pid is None:
                return load(*profiler, "--")
            with running(*profiler, "-p", pid, stop=signal.SIGINT):
                return load()

        kept = {label: [] for label in profilers}
        before = plain()
        for _ in range(rounds):
            rates = {label: recorded(profiler) for label, profiler in profilers.items()}
            after = plain()
            for label, rate in rates.items():
                kept[label].append(2 * rate / (before + after))
            before = after
    for label, ratios in kept.items():
        print(f"{name:10} {label:19} {statistics.median(ratios):6.1%}  ({min(ratios):.0%} to {max(ratios):.0%})", flush=True)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    servers = {"postgres": postgres, "redis": redis, "memcached": memcached, "ping-pong": ping_pong}
    record = [str(Path(sys.argv[1]).resolve()), "record"]
    profilers = {
        "contend": record,
        "contend --no-locks": [*record, "--no-locks"],
        "perf record": ["perf", "record", "-F", "997", "--call-graph", "dwarf"],
    }
    for name in sys.argv[3:] or servers:
        measure(name, servers[name], profilers, int(sys.argv[2]) if sys.argv[2:] else 9)


if __name__ == "__main__":
    main()
