"""Private instances of Debian's servers, each with a bounded load that stays on this machine."""
import contextlib
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

SETTLE_S = 0.5
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

# A server's process, and a function that loads it for about so many seconds and returns the
# operations a second.
Loaded = tuple[int, Callable[[int], float]]
Server = Callable[[Path], contextlib.AbstractContextManager[Loaded]]


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True, timeout=60).stdout


def figure(pattern: str, *command: object) -> float:
    return float(re.findall(pattern, output_of(*command))[-1])


@contextlib.contextmanager
def running(*command: object, stop: int = signal.SIGTERM, **options: Any) -> Iterator[int]:
    with subprocess.Popen([str(word) for word in command], **QUIET, **options) as process:
        try:
            time.sleep(SETTLE_S)
            if process.poll() is not None:
                sys.exit(f"{command[0]} ended at once")
            yield process.pid
        finally:
            process.send_signal(stop)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def postgres(folder: Path, script: str = "select-only") -> Iterator[Loaded]:
    tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
    owner: dict[str, Any] = {"user": "postgres", "cwd": folder}
    output_of("chown", "postgres", folder)
    subprocess.run([tools / "initdb", "-N", "-A", "trust", "data"], check=True, **QUIET, **owner)
    with running(tools / "postgres", "-D", "data", "-h", "", "-k", folder, stop=signal.SIGINT, **owner) as pid:
        bench = [tools / "pgbench", "-h", folder, "-U", "postgres", "postgres"]
        output_of(*bench, "-i", "-s", 2)
        yield pid, lambda seconds: figure(r"tps = ([\d.]+)", *bench, "-n", "-M", "prepared", "-b", script, "-c", 16,
                                          "-T", seconds)


@contextlib.contextmanager
def redis(folder: Path, io_threads: int = 1) -> Iterator[Loaded]:
    port = free_port()
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--io-threads", io_threads,
                 "--io-threads-do-reads", "yes", cwd=folder) as pid:
        load = ["redis-benchmark", "-h", "127.0.0.1", "-p", port, "-t", "set", "-q"]
        yield pid, lambda seconds: figure(r"([\d.]+) requests per second", *load, "-n", 80_000 * seconds)


@contextlib.contextmanager
def memcached(_folder: Path) -> Iterator[Loaded]:
    port = free_port()
    with running("memcached", "-u", "nobody", "-l", "127.0.0.1", "-p", port, "-t", 2) as pid:
        load = ["memcaslap", "-s", f"127.0.0.1:{port}", "-T", 1, "-c", 16, "-X", 64]
        yield pid, lambda seconds: figure(r"TPS: (\d+)", *load, "-t", f"{seconds}s")


@contextlib.contextmanager
def mariadb(folder: Path) -> Iterator[Loaded]:
    output_of("chown", "mysql", folder)
    place = folder / "socket"
    own = ["--no-defaults", "--user=mysql", f"--datadir={folder}/data"]
    output_of("mariadb-install-db", *own, "--auth-root-authentication-method=normal")
    with running("mariadbd", *own, "--skip-networking", f"--socket={place}", "--innodb-flush-log-at-trx-commit=0") as pid:
        output_of("mariadb-admin", "--no-defaults", f"--socket={place}", "--user=root", "--wait=3", "ping")
        bench = ["sysbench", "oltp_read_write", f"--mysql-socket={place}", "--mysql-user=root", "--mysql-db=test",
                 "--table-size=20000"]
        output_of(*bench, "prepare")
        yield pid, lambda seconds: figure(r"transactions: +\d+ +\(([\d.]+)", *bench, "--threads=8", f"--time={seconds}", "run")


@contextlib.contextmanager
def rocksdb(folder: Path) -> Iterator[Loaded]:
    """db_bench is its own load. The one shard of its block cache makes the readers meet."""
    bench = ["db_bench", f"--db={folder}/data", "--num=200000", "--compression_type=none"]
    output_of(*bench, "--benchmarks=fillseq,flush")
    with running(*bench, "--benchmarks=readrandom", "--use_existing_db", "--threads=4", "--duration=30",
                 "--cache_size=100000000", "--cache_numshardbits=0") as pid:

        def wait(seconds: int) -> float:
            time.sleep(seconds)
            return float("nan")  # it prints its rate only when it ends

        yield pid, wait


@contextlib.contextmanager
def tomcat(folder: Path) -> Iterator[Loaded]:
    """It serves one small file, and is warm before it is handed over."""
    port = free_port()
    for name, text in {
        "conf/server.xml": f"""<Server port="-1"><Service name="Catalina">
            <Connector address="127.0.0.1" port="{port}" maxThreads="8" minSpareThreads="8" maxKeepAliveRequests="-1"/>
            <Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
            </Service></Server>""",
        "conf/web.xml": """<web-app><servlet><servlet-name>files</servlet-name>
            <servlet-class>org.apache.catalina.servlets.DefaultServlet</servlet-class></servlet>
            <servlet-mapping><servlet-name>files</servlet-name><url-pattern>/</url-pattern></servlet-mapping></web-app>""",
        "webapps/ROOT/page.txt": "text\n" * 100,
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    home = "/usr/share/tomcat10"
    with running("java", "-cp", f"{home}/bin/bootstrap.jar:{home}/bin/tomcat-juli.jar", f"-Dcatalina.home={home}",
                 f"-Dcatalina.base={folder}", "org.apache.catalina.startup.Bootstrap", "start") as pid:

        def load(seconds: int) -> float:
            return figure(r"Requests/sec: +([\d.]+)", "wrk", "-t", 1, "-c", 16, "-d", seconds,
                          f"http://127.0.0.1:{port}/page.txt")

        time.sleep(2)
        load(10)
        yield pid, load


@contextlib.contextmanager
def etcd(folder: Path) -> Iterator[Loaded]:
    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    output_of("go", "build", "-o", folder / "load", Path(__file__).parent / "go/etcd_load.go")
    with running("etcd", "--data-dir", folder / "data", "--unsafe-no-fsync", "--heartbeat-interval", 10,
                 "--election-timeout", 100, "--listen-client-urls", clients, "--advertise-client-urls", clients,
                 "--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers,
                 "--initial-cluster", f"default={peers}") as pid:
        yield pid, lambda seconds: figure(r"([\d.]+) requests", folder / "load", clients, seconds)
