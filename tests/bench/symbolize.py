#!/usr/bin/env python3
"""Whether names added later are those that -g gives, and what they add to a recording's size.

usage: symbolize.py CONTEND FOLDER SOURCE...
Each C, C++ or Rust program is recorded with -g, and again stripped. Then it is deleted, and the second
recording is named from the debug file alone. Recordings that FOLDER has already are used again.
"""
import json
import re
import subprocess
import sys
from pathlib import Path

COMPILERS = {".c": "gcc -O2 -pthread", ".cpp": "g++ -std=c++20 -O2 -pthread", ".rs": "rustc --edition=2021 -O"}


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def record(contend: str, source: Path, folder: Path) -> None:
    def header(key: str) -> list[str]:
        return " ".join(re.findall(rf"^// {key}: (.*)$", source.read_text(), re.M)).split()

    program = folder / source.stem
    compiler = COMPILERS[source.suffix].split()
    compiler[0] = (header("cc") or compiler)[0]
    includes = [] if source.suffix == ".rs" else [f"-I{source.parent}", f"-I{source.parent.parent}", "-Wl,--build-id"]
    run(*compiler, "-g", *includes, source, *header("flags"), "-o", program)
    if not (folder / "g.contend").exists():
        run(contend, "record", "-o", folder / "g.contend", "--", program)
    run("objcopy", "--only-keep-debug", program, folder / "debug/file")
    run("strip", program)
    run(contend, "record", "-o", folder / "stripped.contend", "--", program)
    program.unlink()


def first_findings(contend: str, recording: Path) -> list[object]:
    report = json.loads(run(contend, "report", "--json", recording))
    found: list[object] = [(line["verdict"], sorted({access["name"] or "?" for access in line["accesses"]}))
                           for line in report["lines"][:1]]
    return found + [(lock["kind"], lock["name"]) for lock in report["locks"][:1] if lock["wait_ns"] > 20e6]


def main() -> None:
    contend, sources = sys.argv[1], [Path(name) for name in sys.argv[3:]]
    same = 0
    for source in sources:
        folder = Path(sys.argv[2]) / source.stem
        (folder / "debug").mkdir(parents=True, exist_ok=True)
        if not (folder / "stripped.contend").exists():
            record(contend, source, folder)
        named = subprocess.run([contend, "symbolize", folder / "stripped.contend", "--debug-dir", folder / "debug",
                                "-o", folder / "named.contend"], capture_output=True, text=True)
        if named.returncode != 0:
            print(f"{source.name}: {named.stderr}")
            continue
        wanted, got = (first_findings(contend, folder / f"{name}.contend") for name in ("g", "named"))
        sizes = [(folder / f"{name}.contend").stat().st_size // 1000 for name in ("g", "stripped")]
        same += wanted == got
        print(f"{source.name}: {sizes[0]} KB with -g, {sizes[1]} KB stripped, ", end="")
        print(f"same: {got}" if wanted == got else f"DIFFERENT\n  -g:    {wanted}\n  later: {got}", flush=True)
    print(f"{same} of {len(sources)} are the same")


if __name__ == "__main__":
    main()
