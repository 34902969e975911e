#!/usr/bin/env python3
"""How often `contend diff --fail-on-new` fails on a server that has not changed.

Each server is started afresh for each recording, as in CI, and gets the same load. Every ordered
pair of its recordings is then compared. The exit status is 1 if any pair fails the gate.

Run it as root on an idle machine, with Debian's redis-server, postgresql, mariadb-server and
sysbench. Servers and their load stay on this machine, and every run is bounded.
"""
import argparse
import functools
import itertools
import json
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from loaded_servers import Server, mariadb, postgres, redis, running

SERVERS: dict[str, Server] = {
    "redis": functools.partial(redis, io_threads=2),  # with one thread it shares nothing
    "postgres": postgres,
    "mariadb": mariadb,
}


def record(contend: Path, server: Server, seconds: int, path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, server(Path(scratch)) as (pid, load):
        with running(contend, "record", "-o", path, "-p", pid, stop=signal.SIGINT):
            load(seconds)


def judge(contend: Path, name: str, recordings: list[Path]) -> bool:
    outcomes: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    for before, after in itertools.permutations(recordings, 2):
        done = subprocess.run([contend, "diff", before, after, "--fail-on-new", "--json"], stdout=subprocess.PIPE,
                              check=False)
        if done.returncode not in (0, 3, 4):
            sys.exit(f"cannot compare {before} with {after}")
        diff = json.loads(done.stdout)
        gate = diff["gate"]
        outcomes[gate["outcome"]] += 1
        statuses.update(diff["counts"])
        if done.returncode != 0:
            print(f"  {before.stem} to {after.stem}: {gate['reason']}", *(each["entry"] for each in gate["offences"]))
    print(f"{name:9} {outcomes['failed']} failed, {outcomes['inconclusive']} inconclusive, {outcomes['passed']} passed;",
          "findings:", ", ".join(f"{count} {status}" for status, count in statuses.items() if count) or "none", flush=True)
    return outcomes["failed"] == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("contend", type=Path)
    parser.add_argument("--server", action="append", choices=SERVERS, help="only this one; may be repeated")
    parser.add_argument("--runs", type=int, default=6, help="recordings of each server (6)")
    parser.add_argument("--seconds", type=int, default=3, help="of load in each recording (3)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the recordings here")
    where.add_argument("--again", type=Path, metavar="FOLDER", help="record nothing, and judge those kept here")
    options = parser.parse_args()
    contend = options.contend.resolve()
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.again or options.keep or Path(scratch)
        for name in options.server or SERVERS:
            if options.again:
                recordings = sorted(folder.glob(f"{name}-*.contend"))
            else:
                folder.mkdir(parents=True, exist_ok=True)
                recordings = [folder / f"{name}-{run + 1}.contend" for run in range(options.runs)]
                for path in recordings:
                    record(contend, SERVERS[name], options.seconds, path)
            if len(recordings) < 2:
                sys.exit(f"{folder} has {len(recordings)} of the 2 recordings of {name} that a comparison needs")
            passed &= judge(contend, name, recordings)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
