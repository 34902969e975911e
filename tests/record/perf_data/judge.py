#!/usr/bin/env python3
"""Holds Contend's figures against those of `perf c2c report`, in total and line by line.

Usage: judge.py CONTEND PERF_DATA. It prints each difference, and exits with 1 if there is one.
"""

import json
import re
import subprocess
import sys

PERF_C2C = ["perf", "c2c", "report", "--stdio", "--no-source", "--show-all", "-f", "-i"]

TOTALS = {
    "Load Operations": "loads",
    "Store Operations": "stores",
    "Locked Load/Store Operations": "locked",
    "Store L1D Miss": "store_misses",
    "Load Local HITM": "local_hitm",
    "Load Remote HITM": "remote_hitm",
    "Load HIT Local Peer": "local_peer",
    "Load HIT Remote Peer": "remote_peer",
    "Load Fill Buffer Hit": "lfb",
    "Load L1D hit": "l1",
    "Load L2D hit": "l2",
    "Load LLC hit": "l3",
    "Load Local DRAM": "local_ram",
}
# Of perf's "Shared Data Cache Line Table", counted from the one after the percentage.
COLUMNS = {1: "local_hitm", 2: "remote_hitm", 5: "stores", 7: "store_misses",
           9: "lfb", 10: "l1", 11: "l2", 16: "local_ram"}


def perf_lines(text):
    table = text.partition("Shared Data Cache Line Table")[2].partition("Pareto")[0]
    lines = {}
    for address, figures in re.findall(r"^ +\d+ +(0x\w+) .*%(.*)$", table, re.M):
        numbers = [int(word) for word in figures.split()]
        if numbers[0] > 0:
            lines[address] = {name: numbers[column] for column, name in COLUMNS.items()}
            # perf sums its columns to get the loads, and can count a remote HITM in two of them.
            if lines[address]["remote_hitm"] == 0:
                lines[address]["loads"] = numbers[4]
            lines[address]["l3"] = numbers[12] + numbers[13]
    return lines


def differences(report, perf_text):
    def ours(figures, name):
        return {**figures, **figures["levels"]}[name]

    found = []
    for label, name in TOTALS.items():
        theirs = int(re.search(rf"^ +{label} +: +(\d+)", perf_text, re.M)[1])
        if ours(report["quality"], name) != theirs:
            found.append(f"{name}: {ours(report['quality'], name)} against perf's {theirs}")
    our_lines = {line["address"]: line for line in report["hitm_lines"] if line["hitm"] > 0}
    their_lines = perf_lines(perf_text)
    found += [f"{address}: only one tool lists it" for address in our_lines.keys() ^ their_lines]
    for address in our_lines.keys() & their_lines:
        for name, theirs in their_lines[address].items():
            if ours(our_lines[address], name) != theirs:
                found.append(f"{address} {name}: {ours(our_lines[address], name)} against {theirs}")
    return found


def main(contend, path):
    report = json.loads(subprocess.check_output([contend, "report", "--json", path]))
    found = differences(report, subprocess.check_output([*PERF_C2C, path], text=True))
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
