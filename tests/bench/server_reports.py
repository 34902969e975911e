#!/usr/bin/env python3
"""Attaches to Debian's servers under load, keeps the recordings and prints their reports.

usage: server_reports.py CONTEND FOLDER [redis|postgres|mariadb|memcached|rocksdb|tomcat...]

Run it as root, with Debian's redis-server, postgresql, mariadb-server, sysbench, memcached,
libmemcached-tools, rocksdb-tools, tomcat10-common and wrk. Servers and their load stay on this
machine, and every run is bounded.
"""
import functools
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from loaded_servers import Server, mariadb, memcached, postgres, redis, rocksdb, tomcat

SECONDS = 3
SERVERS: dict[str, Server] = {
    "redis": functools.partial(redis, io_threads=2),
    "postgres": functools.partial(postgres, script="tpcb-like"),
    "mariadb": mariadb,
    "memcached": memcached,
    "rocksdb": rocksdb,
    "tomcat": tomcat,
}


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[3:] or SERVERS:
        with tempfile.TemporaryDirectory() as scratch, SERVERS[name](Path(scratch)) as (pid, load):
            with ThreadPoolExecutor() as pool:
                loading = pool.submit(load, SECONDS + 1)
                subprocess.run([sys.argv[1], "record", "-p", str(pid), "--duration", str(SECONDS),
                                "-o", folder / f"{name}.contend"], check=True, timeout=120)
                loading.result()


if __name__ == "__main__":
    main()
