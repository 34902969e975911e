#!/usr/bin/env python3
"""What naming costs in a binary with over 100 MB of DWARF, and what --heap costs an allocation.

usage: naming.py CONTEND [COMPILER...]
The large program is the small one linked with many copies of one unit. What its threads share is
defined in the last unit and used from the first, so Contend must read them all. gdb is the peer.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WANTED_DWARF_BYTES = 110e6
BALLAST = """#include <future>
#include <map>
#include <regex>
bool ballast(const std::string& text) {
  std::map<std::string, std::regex> patterns{{text, std::regex(text)}};
  return std::async([&] { return std::regex_match(text, patterns[text]); }).get();
}
"""
SHARED = "struct alignas(64) Totals { long parsed, indexed; };\n"
FIRST = "#include <thread>\n" + SHARED + """extern Totals totals;
void bump(long* n) { for (int i = 0; i < 20000000; i++) __sync_fetch_and_add(n, 1); }
int main() { std::jthread a(bump, &totals.parsed), b(bump, &totals.indexed); }
"""
ALLOCATING = """#include <chrono>
#include <cstdio>
int main() {
  const int count = 3000000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; i++) { long* volatile block = new long[i % 8 + 1]; delete[] block; }
  std::printf("%f", (std::chrono::steady_clock::now() - start).count() / double(count));
}
"""


def measured(command):
    """Seconds and peak resident MB."""
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def compiled(compiler, name, text, *flags):
    Path(f"{name}.cpp").write_text(text)
    subprocess.check_call([compiler, "-std=c++20", "-g", *flags, f"{name}.cpp", "-o", name])
    return f"./{name}"


def info_bytes(path):
    sizes = subprocess.check_output(["size", "-A", path], text=True).splitlines()
    return sum(int(line.split()[1]) for line in sizes if line.startswith(".debug_info"))


def large_binary(contend, compiler):
    first = compiled(compiler, "first", FIRST, "-O2", "-c")
    last = compiled(compiler, "last", SHARED + "Totals totals;", "-c")
    ballast = compiled(compiler, "ballast", BALLAST, "-c")
    copies = int(WANTED_DWARF_BYTES / info_bytes(ballast)) + 1
    link = [compiler, "-pthread", "-fuse-ld=lld", "-Wl,--allow-multiple-definition", first]
    subprocess.check_call([*link, last, "-o", "small"])
    subprocess.check_call([*link, *[ballast] * copies, last, "-o", "large"])
    small_s, small_mb = measured([contend, "record", "-o", "out", "--", "./small"])
    large_s, large_mb = measured([contend, "record", "-o", "out", "--", "./large"])
    report = json.loads(subprocess.check_output([contend, "report", "--json", "out"]))
    names = sorted({access["name"] for line in report["lines"] for access in line["accesses"]})
    if names != ["totals.indexed", "totals.parsed"]:
        sys.exit(f"named {names}; is the machine idle?")
    layout_s, layout_mb = measured([contend, "layout", "large", "Totals"])
    print(f"{compiler}: {info_bytes('large') / 1e6:.0f} MB of .debug_info in {copies} units")
    print(f"  record {large_s:.1f} s, {large_mb:.0f} MB (small binary: {small_s:.1f} s, {small_mb:.0f} MB)")
    print(f"  layout {layout_s:.1f} s, {layout_mb:.0f} MB")
    if shutil.which("gdb"):
        gdb_s, gdb_mb = measured(["gdb", "-nx", "-batch", "-ex", "ptype totals", "large"])
        print(f"  gdb    {gdb_s:.1f} s, {gdb_mb:.0f} MB; record takes {large_s / gdb_s:.2f} of its time")


def allocation_cost(contend):
    program = compiled("g++", "allocating", ALLOCATING, "-O2")
    plain, tracked = (
        float(subprocess.check_output([contend, "record", *flags, "-o", "out", "--", program],
                                      stderr=subprocess.DEVNULL))
        for flags in ([], ["--heap"]))
    print(f"new and delete: {plain:.0f} ns, and {tracked:.0f} ns with --heap ({tracked / plain:.1f}x)")


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    contend = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for compiler in sys.argv[2:] or ["g++", "clang++"]:
            large_binary(contend, compiler)
        allocation_cost(contend)


if __name__ == "__main__":
    main()
