#!/usr/bin/env python3
"""Holds Contend's split of a server's time against what Linux and PostgreSQL say of themselves.

usage: time_split.py CONTEND [SECONDS]

Run it as root, with Debian's postgresql, memcached and libmemcached-tools. Servers and their load
stay on this machine, and every run is bounded.
"""
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from loaded_servers import QUIET, memcached, output_of, postgres, running

CLIENTS = 8


# In clock ticks, with those of the children that live and those that have been waited for.
def user_and_kernel(pid: int) -> tuple[int, int]:
    user = kernel = 0
    for process in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
        own_user, own_kernel, child_user, child_kernel = map(
            int, Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15])
        user += own_user + child_user
        kernel += own_kernel + child_kernel
    return user, kernel


def report_on(contend: Path, pid: int, load: Callable[[], object], user: str = "root") -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.chown(scratch, user)
        recording = f"{scratch}/server.contend"
        with running(contend, "record", "-o", recording, "-p", pid, stop=signal.SIGINT, user=user):
            load()
        return json.loads(output_of(contend, "report", "--json", recording))


def compare_split(name: str, contend: Path, pid: int, load: Callable[[], object], user: str = "root") -> None:
    before = user_and_kernel(pid)
    split = report_on(contend, pid, load, user)["time"]
    user_ticks, kernel_ticks = (now - then for now, then in zip(user_and_kernel(pid), before))
    print(f"{name:10} as {user:9} kernel: Contend {split['kernel_ns'] / (split['kernel_ns'] + split['user_ns']):.1%} "
          f"({split['kernel_source']}), Linux {kernel_ticks / (kernel_ticks + user_ticks):.1%}", flush=True)


def compare_waits(contend: Path, pid: int, folder: Path, seconds: int) -> None:
    server = ["-h", folder, "-U", "postgres"]
    events: Counter[str] = Counter()

    def load() -> None:
        bench = ["pgbench", *server, "-n", "-M", "prepared", "-c", CLIENTS, "-T", seconds, "postgres"]
        with subprocess.Popen([str(word) for word in bench], **QUIET):
            time.sleep(0.1)
            look = ("select coalesce(wait_event_type || ':' || wait_event, 'none') from pg_stat_activity "
                    "where application_name = 'pgbench'")
            looks = [word for _ in range(seconds * 18) for word in ("-c", look, "-c", "select pg_sleep(0.05)")]
            events.update(output_of("psql", *server, "-At", *looks).split())

    report = report_on(contend, pid, load)
    for event, count in events.most_common(6):
        print(f"pg_stat_activity {count / events.total():6.1%}  {event}")
    waits = [wait for wait in report["locks"] + report["other_waits"]
             if "PostgresMain" in wait["waiters"][0]["stack"] and "pg_sleep" not in wait["waiters"][0]["stack"]]
    for wait in sorted(waits, key=lambda each: -each["wait_ns"])[:6]:
        print(f"Contend          {wait['wait_ns'] / (CLIENTS * seconds * 1e9):6.1%}  {wait['name']}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    seconds = int(sys.argv[2]) if sys.argv[2:] else 5
    with tempfile.TemporaryDirectory() as programs, tempfile.TemporaryDirectory() as scratch:
        os.chmod(programs, 0o755)
        contend = Path(shutil.copy(sys.argv[1], programs))
        with memcached(Path(scratch)) as (pid, load):
            compare_split("memcached", contend, pid, partial(load, seconds))
        with postgres(Path(scratch)) as (pid, load):
            for user in ("root", "postgres"):
                compare_split("postgres", contend, pid, partial(load, seconds), user)
            compare_waits(contend, pid, Path(scratch), seconds)


if __name__ == "__main__":
    main()
