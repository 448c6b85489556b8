"""The tables that time whole processes, from file to file. Files are in the page cache, and every output is checked."""

import json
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
DAMAGE = {"sound": ["0"], "jittered": [JITTER], "T-junctions": ["0", "t-junctions"]}
REPAIR_PEERS = ["manifold3d", "meshlib_repair"]
FLAGS = {
    "meshweld": ["-q"],
    "meshweld_weld": ["--json"],
    "meshweld_one_thread": ["-q", "--device", "cpu", "--threads", "1"],
}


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


def run(command: Sequence[object], expected_status: int = 0) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        words = [str(word) for word in command]
        start = time.perf_counter()
        child = os.posix_spawnp(words[0], words, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, output.fileno(), 1)])
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) != expected_status:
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

    def soup(self, grid: int, extension: str, jitter: str = "0", *kind: str) -> Path:
        for earlier in self.folder.iterdir():
            earlier.unlink()
        path = self.folder / f"soup.{extension}"
        run([self.binaries / "meshweld_soup", grid, path, jitter, *kind])
        return path

    def command(self, contender: str, source: Path, target: Path, tolerance: str) -> list[object]:
        if contender.startswith("meshweld"):
            flags = FLAGS.get(contender, ["-q", "--device", contender.removeprefix("meshweld_")])
            return [self.binaries / "meshweld", source, "-o", target, "-t", tolerance, *flags]
        if contender == "admesh":
            return ["admesh", "--exact", f"--write-off={target}", source]
        if contender == "assimp":
            return ["assimp", "export", source, target, "-jiv", *(["-fplyb"] if target.suffix == ".ply" else [])]
        return [sys.executable, Path(__file__).with_name("peers.py"), contender, source, target, tolerance]

    def measure(self, case: str, contender: str, source: Path, vertices: int, runs: int, tolerance: str = "0") -> Row:
        """Right if the output has so many vertices."""
        extension = "off" if contender == "admesh" else "obj" if source.suffix == ".obj" else "ply"
        target = self.folder / f"out.{extension}"
        command = self.command(contender, source, target, tolerance)
        seconds = []
        for _ in range(runs):
            target.unlink(missing_ok=True)
            last = run(command)
            if contender == "meshweld_weld":
                last.seconds = json.loads(last.output)["stages"]["weld"]
            seconds.append(float(last.output.split()[-1]) if command[0] == sys.executable else last.seconds)
        counters = {"vertices": float(count_vertices(target))}
        if source.stat().st_size > 10**7:  # Below that, the peak is this interpreter's, which the child starts from.
            counters["peak_memory_over_file"] = last.peak_bytes / source.stat().st_size
        return Row(case, contender, 1000 * statistics.median(seconds), counters["vertices"] == vertices, counters)

    def files(self) -> Iterator[Row]:
        libraries = ["vtk", "open3d", "trimesh", "meshlib"]
        for case, extension, jittered, peers in [
            ("STL to PLY", "stl", False, [*libraries, "assimp", "admesh"]),
            ("PLY to PLY", "ply", False, [*libraries, "assimp"]),
            ("OBJ to OBJ", "obj", False, [*libraries, "assimp"]),
            ("jittered PLY", "ply", True, libraries),
        ]:
            source = self.soup(1000, extension, JITTER if jittered else "0")
            for contender in [*peers, "meshweld"]:
                runs = 9 if contender == "meshweld" else 1 if extension == "obj" else 3
                yield self.measure(case, contender, source, 1000**2, runs, TOLERANCE if jittered else "0")

    def start(self) -> Iterator[Row]:
        source = self.soup(1, "stl")
        run([self.binaries / "meshweld", Path(__file__).parents[2] / "data/crate.obj", "-q", "-o", source])
        for contender in ["admesh", "meshweld"]:
            yield self.measure("12 triangles", contender, source, 8, 301)

    def tolerance(self) -> Iterator[Row]:
        source = self.soup(1000, "ply", JITTER)
        for contender in ["vtk_weld", "meshweld_weld"]:
            yield self.measure("jittered", contender, source, 1000**2, 5, TOLERANCE)

    def devices(self) -> Iterator[Row]:
        for jitter, tolerance in [("0", "0"), (JITTER, TOLERANCE)]:
            for grid in [13, 409, 1291, 2236, 4083]:
                source = self.soup(grid, "stl", jitter)
                case = f"{6 * grid * grid:.0e} corners, -t {tolerance}"
                for device in ["cpu", "cuda", "auto"]:
                    runs = 7 if grid > 2000 else 3 if device == "cuda" else 15
                    yield self.measure(case, f"meshweld_{device}", source, grid**2, runs, tolerance)

    def growth(self) -> Iterator[Row]:
        for grid in [1000, 3162]:
            row = self.measure("STL to PLY", "meshweld", self.soup(grid, "stl"), grid**2, 5)
            row.contender = f"{2 * grid * grid / 1e6:.0f}M"
            yield row

    def threads(self) -> Iterator[Row]:
        grid = int(os.environ.get("MESHWELD_BENCH_GRID", 2000))
        source = self.soup(grid, "stl")
        case = f"STL to PLY, {2 * grid * grid:,} triangles, {len(os.sched_getaffinity(0))} cores"
        for contender in ["meshweld_one_thread", "meshweld_cpu"]:
            row = self.measure(case, contender, source, grid**2, 7)
            row.contender = "one_thread" if contender == "meshweld_one_thread" else "all_threads"
            yield row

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

    def diff(self) -> Iterator[Row]:
        meshweld, source = self.binaries / "meshweld", self.soup(1000, "stl")
        other, output = self.folder / "other.stl", self.folder / "out.ply"
        for case, jitter, order, tolerance, status in [
            ("same order", "0", [], "0", 0),
            ("shuffled", "0", ["scattered"], "0", 0),
            ("jittered, -t", JITTER, [], TOLERANCE, 0),
            ("jittered and shuffled, -t", JITTER, ["scattered"], TOLERANCE, 0),
            ("all differ", JITTER, [], "0", 1),
            ("all differ, shuffled", JITTER, ["scattered"], "0", 1),
        ]:
            run([self.binaries / "meshweld_soup", 1000, other, jitter, *order])
            welds = [[meshweld, "-q", path, "-o", output, "-t", tolerance] for path in (source, other)]
            seconds = statistics.median(sum(run(weld).seconds for weld in welds) for _ in range(5))
            yield Row(case, "two_welds", 1000 * seconds, status == 1 or count_vertices(output) == 1000**2)
            command = [meshweld, "diff", "-q", source, other, "-t", tolerance]
            yield Row(case, "diff", 1000 * statistics.median(run(command, status).seconds for _ in range(5)))

    def repaired(self, case: str, contender: str, source: Path, runs: int) -> Row:
        """Right if the result is a solid."""
        meshweld, target = self.binaries / "meshweld", self.folder / "out.ply"
        command: list[object] = [meshweld, source, "-o", target, "-q", "--repair"]
        if contender == "plain_weld":
            command.pop()
        elif contender in REPAIR_PEERS:
            command = [sys.executable, Path(__file__).with_name("peers.py"), contender, source, target, TOLERANCE]
        results = [run(command) for _ in range(runs)]
        seconds = [float(r.output.split()[-1]) if contender in REPAIR_PEERS else r.seconds for r in results]
        topology = json.loads(run([meshweld, "info", target, "--json"]).output)["topology"]["stored"]
        counters = {"open_edges": float(topology["open_edges"])}
        return Row(case, contender, 1000 * statistics.median(seconds), topology["solid"], counters)

    def repair(self) -> Iterator[Row]:
        for case, (jitter, *kind) in DAMAGE.items():
            source = self.soup(1000, "stl", jitter, *kind)
            for contender in ["plain_weld"] if case == "sound" else REPAIR_PEERS:
                yield self.repaired(case, contender, source, 9 if case == "sound" else 3)
            yield self.repaired(case, "meshweld", source, 9)

    def repair_growth(self) -> Iterator[Row]:
        for case, (jitter, *kind) in DAMAGE.items():
            for name, grid in [("200k", 316), ("2M triangles", 1000)]:
                yield self.repaired(case, name, self.soup(grid, "stl", jitter, *kind), 9)

    def shaded(self, case: str, contender: str, source: Path, stage: str) -> Row:
        """Right if the torus is welded, and its normals are meshweld's to within a degree."""
        meshweld, target, expected = self.binaries / "meshweld", self.folder / "out.ply", self.folder / "expected.ply"
        run([meshweld, source, "-o", expected, "-q", "--normals", "30"])
        if contender == "meshweld":
            results = [run([meshweld, source, "-o", target, "--json", "--normals", "30"]) for _ in range(9)]
            seconds = [json.loads(r.output)["stages"]["weld"] if stage == "alone" else r.seconds for r in results]
        else:
            command = [sys.executable, Path(__file__).with_name("normals_peers.py"), contender, source, target]
            seconds = [json.loads(run(command).output)[stage] for _ in range(3)]
        comparison = subprocess.run([meshweld, "diff", target, expected, "-q", "--normal-angle", "1"], check=False)
        right = comparison.returncode == 0 and count_vertices(target) == 1000 * 1000
        return Row(case, contender, 1000 * statistics.median(seconds), right)

    def normals(self) -> Iterator[Row]:
        soup, indexed = self.soup(1000, "stl"), self.folder / "indexed.ply"
        run([self.binaries / "meshweld", soup, "-o", indexed, "-q"])
        for case, source, stage in [
            ("STL to PLY", soup, "whole"),
            ("indexed PLY to PLY", indexed, "whole"),
            ("without reading and writing", indexed, "alone"),
        ]:
            for contender in ["vtk", "trimesh", "meshweld"]:
                yield self.shaded(case, contender, source, stage)

    def huge(self) -> Iterator[Row]:
        yield self.measure("300M triangles", "meshweld", self.soup(12248, "stl"), 12248**2, 1)
