"""The tables that time whole processes, from file to file. Files are in the page cache, and every output is checked."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

JITTER = "1e-5"
TOLERANCE = "5e-5"


@dataclass
class Row:
    case: str
    contender: str
    milliseconds: float
    right: bool = True
    counters: dict[str, float] = field(default_factory=dict)


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(command: Sequence[object], highest_status: int = 0) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        words = [str(word) for word in command]
        start = time.perf_counter()
        child = os.posix_spawnp(words[0], words, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, output.fileno(), 1)])
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if not 0 <= os.waitstatus_to_exitcode(status) <= highest_status:
            raise subprocess.CalledProcessError(status, words)
        output.seek(0)
        return Run(seconds, usage.ru_maxrss * 1024, output.read())


def count_vertices(path: Path) -> int:
    with path.open("rb") as file:
        if path.suffix == ".obj":
            return sum(line.startswith(b"v ") for line in file)
        if path.suffix == ".off":
            return int(file.read(80).split()[1])
        return next(int(line.split()[2]) for line in file if line.startswith(b"element vertex"))


class Processes:
    def __init__(self, binaries: Path, folder: Path) -> None:
        self.binaries, self.folder = binaries, folder

    def soup(self, grid: int, extension: str, kind: object = "0", order: str = "coherent") -> Path:
        """Of 2 grid^2 triangles. The kind is a folder of meshes, or the jitter of a torus in that order."""
        for earlier in self.folder.iterdir():
            earlier.unlink()
        path = self.folder / f"soup.{extension}"
        run([self.binaries / "meshweld_soup", grid, path, kind, order])
        return path

    def command(self, contender: str, source: Path, target: Path, tolerance: str) -> list[object]:
        if contender.startswith("meshweld"):
            flags = ["-q"] if contender == "meshweld" else ["-q", "--device", contender.removeprefix("meshweld_")]
            return [self.binaries / "meshweld", source, "-o", target, "-t", tolerance, *flags]
        if contender == "admesh":
            return ["admesh", "--exact", f"--write-off={target}", source]
        if contender == "assimp":
            return ["assimp", "export", source, target, "-jiv", *(["-fplyb"] if target.suffix == ".ply" else [])]
        return [sys.executable, Path(__file__).with_name("peers.py"), contender, source, target]

    def measure(self, case: str, contender: str, source: Path, vertices: int, runs: int, tolerance: str = "0") -> Row:
        """Right if the output has so many vertices."""
        extension = "off" if contender == "admesh" else "obj" if source.suffix == ".obj" else "ply"
        target = self.folder / f"out.{extension}"
        command = self.command(contender, source, target, tolerance)
        seconds = []
        for _ in range(runs):
            target.unlink(missing_ok=True)
            last = run(command)
            seconds.append(float(last.output.split()[-1]) if command[0] == sys.executable else last.seconds)
        counters = {"vertices": float(count_vertices(target))}
        if source.stat().st_size > 10**7:  # Below that, the peak is this interpreter's, which the child starts from.
            counters["peak_memory_over_file"] = last.peak_bytes / source.stat().st_size
        return Row(case, contender, 1000 * statistics.median(seconds), counters["vertices"] == vertices, counters)

    def start(self) -> Iterator[Row]:
        source = self.soup(1, "stl")
        run([self.binaries / "meshweld", Path(__file__).parents[2] / "data/crate.obj", "-q", "-o", source])
        for contender in ["admesh", "meshweld"]:
            yield self.measure("12 triangles", contender, source, 8, 301)

    def devices(self) -> Iterator[Row]:
        for jitter, tolerance in [("0", "0"), (JITTER, TOLERANCE)]:
            for grid in [409, 1291, 4083]:
                source = self.soup(grid, "stl", jitter)
                case = f"{6 * grid * grid:.0e} corners, -t {tolerance}"
                for device in ["cpu", "cuda", "auto"]:
                    runs = 3 if grid > 2000 or device == "cuda" else 9
                    yield self.measure(case, f"meshweld_{device}", source, grid**2, runs, tolerance)

    def batch(self) -> Iterator[Row]:
        sample = self.soup(12, "stl").read_bytes()
        inputs, outputs = self.folder / "in", self.folder / "out"
        inputs.mkdir()
        for number in range(1000):
            (inputs / f"{number}.stl").write_bytes(sample)
        meshweld = self.binaries / "meshweld"
        loop = 'for f in "$1"/*; do n=${f##*/}; "$0" -q "$f" -o "$2/${n%.stl}.ply" || exit; done'
        commands: dict[str, list[object]] = {
            "shell_loop": ["bash", "-c", loop, meshweld, inputs, outputs],
            "one_call": [meshweld, "-q", inputs, "--out-dir", outputs, "--format", "ply"],
        }
        for contender, command in commands.items():
            seconds = []
            for _ in range(5):
                shutil.rmtree(outputs, ignore_errors=True)
                outputs.mkdir()
                seconds.append(run(command).seconds)
            right = [count_vertices(path) for path in outputs.iterdir()] == [144] * 1000
            yield Row("1,000 files", contender, 1000 * statistics.median(seconds), right)
