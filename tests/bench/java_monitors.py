#!/usr/bin/env python3
"""The waiting for each monitor in one run, by Contend and by the JVM's own Flight Recorder.

usage: java_monitors.py CONTEND [JAVA...]

Run it as root on an idle machine. Each JAVA is the path of a JDK's java.
"""
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from loaded_servers import output_of

SOURCE = """
public class Monitors {
  static final class Brief { long state; }
  static final class Slow { long state; }
  static long work(long state, int steps) {
    for (int i = 0; i < steps; i++) state = state * 6364136223846793005L + i;
    return state;
  }
  static long total;
  static synchronized void count() { total = work(total, 400_000); }
  public static void main(String[] arguments) throws Exception {
    Brief brief = new Brief();
    Slow slow = new Slow();
    Runnable loop = () -> {
      for (int n = 0; n < 2000; n++) synchronized (brief) { brief.state = work(brief.state, 50_000); }
      for (int n = 0; n < 100; n++) synchronized (slow) { slow.state = work(slow.state, 1_000_000); }
      for (int n = 0; n < 1000; n++) count();
    };
    Thread[] threads = {new Thread(loop), new Thread(loop), new Thread(loop)};
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
  }
}
"""
SETTINGS = """<configuration version="2.0"><event name="jdk.JavaMonitorEnter">
<setting name="enabled">true</setting><setting name="threshold">0 ms</setting></event></configuration>"""
# As Contend and the Flight Recorder name them.
CLASSES = {"Monitors$Brief": "Monitors$Brief", "Monitors$Slow": "Monitors$Slow", "Monitors.class": "java/lang/Class"}


def compare(contend: str, java: str, folder: Path) -> None:
    flight = f"-XX:StartFlightRecording=settings={folder}/monitors.jfc,filename={folder}/run.jfr"
    output_of(contend, "record", "-o", folder / "run.contend", "--", java, flight, "-cp", folder, "Monitors")
    locks = json.loads(output_of(contend, "report", "--json", folder / "run.contend"))["locks"]
    printed = output_of(java.removesuffix("java") + "jfr", "print", "--json", "--events", "jdk.JavaMonitorEnter", folder / "run.jfr")
    nanos: Counter[str] = Counter()
    for event in json.loads(printed)["recording"]["events"]:
        values = event["values"]
        nanos[values["monitorClass"]["name"]] += round(1e9 * float(re.sub("[PTS]", "", values["duration"])))
    for ours, theirs in CLASSES.items():
        wait_ns = sum(lock["wait_ns"] for lock in locks if lock["name"].endswith(f", on {ours}"))
        print(f"{java} {ours:15} Contend {wait_ns / 1e6:6.0f} ms, JFR {nanos[theirs] / 1e6:6.0f} ms", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "Monitors.java").write_text(SOURCE)
        (folder / "monitors.jfc").write_text(SETTINGS)
        output_of("javac", "-d", folder, folder / "Monitors.java")
        for java in sys.argv[2:] or ["java"]:
            compare(sys.argv[1], java, folder)


if __name__ == "__main__":
    main()
