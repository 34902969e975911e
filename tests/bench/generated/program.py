"""Builds, times and records one seed's program in a folder that a later run can use again."""
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

from generate import source_of
from traits import draw

Report = dict[str, Any]

TIMING_ROUNDS = 5
TIMING_MS = 40


class Program:
    def __init__(self, seed: int, parent: Path) -> None:
        self.seed = seed
        self.traits = draw(seed)
        self.folder = parent / str(seed)
        self.recording = self.folder / "recorded" / "run.contend"
        self._gain_file = self.folder / "gain"

    def build(self) -> None:
        source, text = self.folder / "program.c", source_of(self.traits)
        builds: dict[str, list[str]] = {"plain": []} if self.traits.healthy else {"plain": [], "cured": ["-DCURED"]}
        if all((self.folder / name).exists() for name in [source.name, *builds]) and source.read_text() == text:
            return
        self.recording.parent.mkdir(parents=True, exist_ok=True)
        for stale in [self._gain_file, self.recording] + [self.folder / name for name in builds]:
            stale.unlink(missing_ok=True)
        source.write_text(text)
        for name, defines in builds.items():
            flags = [f"-O{self.traits.optimisation}", "-g", "-pthread", *defines]
            subprocess.run([self.traits.compiler, *flags, source, "-o", self.folder / name], check=True)

    def _steps(self, build: str) -> list[int]:
        output = subprocess.check_output([self.folder / build, str(TIMING_MS)], timeout=60)
        return [int(word) for word in output.split()]

    def _gain_in_one_round(self) -> float:
        return statistics.harmonic_mean([c / p for p, c in zip(self._steps("plain"), self._steps("cured"))])

    def gain(self) -> float | None:
        """The plain build's CPU time over the cured build's, for the same steps. None if healthy."""
        if self.traits.healthy:
            return None
        if not self._gain_file.exists():
            self._gain_file.write_text(str(statistics.median(self._gain_in_one_round() for _ in range(TIMING_ROUNDS))))
        return float(self._gain_file.read_text())

    def record(self, contend: Path, milliseconds: int, user: int | None) -> None:
        self.recording.unlink(missing_ok=True)
        if user is not None:
            os.chown(self.recording.parent, user, user)
        subprocess.run(
            [contend, "record", "-o", self.recording, "--", self.folder / "plain", str(milliseconds)],
            check=True, capture_output=True, timeout=60, cwd=self.recording.parent,
            user=user, group=user, extra_groups=None if user is None else [],
        )

    def report(self, contend: Path) -> Report:
        report: Report = json.loads(subprocess.check_output([contend, "report", "--json", self.recording]))
        return report
