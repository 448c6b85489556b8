"""The table of what options cost: each command against the same one without the option."""

import json
import os
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mesh_files import count_distinct, write_ply
from processes import JITTER, TOLERANCE, Processes, Row, count_vertices, run

RUNS = 7


@dataclass
class Contender:
    name: str
    arguments: list[object]
    is_right: Callable[[Any], bool]  # Given the JSON report.


def slivers(count: int) -> Any:
    """The side of a tilted cylinder, each triangle as long as the cylinder."""
    angles = np.arange(count // 2) * (4 * np.pi / count)
    low = np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], 1)
    beside, height = np.roll(low, -1, 0), np.array([0, 0, 5])
    halves = [np.stack([low, beside, low + height], 1), np.stack([beside, beside + height, low + height], 1)]
    return np.concatenate(halves) @ np.array([[1, 0, 0], [0, 0.8, 0.6], [0.6, -0.48, 0.64]])


def coincident(count: int, jitter: float) -> Any:
    return np.eye(3) + jitter * np.random.default_rng(1).normal(size=(count, 3, 3))


def count_glb_vertices(path: Path) -> int:
    with path.open("rb") as file:
        scene = json.loads(file.read(int.from_bytes(file.read(20)[12:16], "little")))
    return int(scene["accessors"][scene["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]["count"])


def shows_open_edges(picture: Path) -> bool:
    from matplotlib.image import imread

    first_view = imread(picture)[40:520, 16:496, :3]
    is_red = (np.round(255 * first_view) == [225, 20, 20]).all(axis=2)
    return bool(is_red.sum() > 500)


class OptionCosts:
    def __init__(self, processes: Processes) -> None:
        self.processes = processes
        self.grid = int(os.environ.get("MESHWELD_BENCH_GRID", 1000))
        self.output = processes.folder / "out.ply"

    def race(self, case: str, contenders: list[Contender]) -> Iterator[Row]:
        """They take turns, so that a slow spell of the machine slows all alike. The first is the baseline."""
        seconds: dict[str, list[float]] = {contender.name: [] for contender in contenders}
        wrong = set()
        for _ in range(RUNS):
            for contender in contenders:
                for earlier in self.processes.folder.glob("out.*"):
                    earlier.unlink()
                result = run([self.processes.binaries / "meshweld", *contender.arguments, "--json"])
                seconds[contender.name].append(result.seconds)
                if not contender.is_right(json.loads(result.output)):
                    wrong.add(contender.name)
        baseline = statistics.median(seconds[contenders[0].name])
        for name, times in seconds.items():
            median = statistics.median(times)
            yield Row(case, name, 1000 * median, name not in wrong, {"times_as_long": median / baseline})

    def is_welded(self, _report: Any) -> bool:
        return count_vertices(self.output) == self.grid**2

    def is_welded_and_solid(self, report: Any) -> bool:
        return self.is_welded(report) and report["topology"]["after"]["solid"]

    def weld_and_topology(self, source: Path, *flags: str) -> list[Contender]:
        weld: list[object] = [source, "-o", self.output, *flags]
        return [
            Contender("plain_weld", weld, self.is_welded),
            Contender("--topology", [*weld, "--topology"], self.is_welded_and_solid),
        ]

    def exact(self) -> Iterator[Row]:
        source, glb = self.processes.soup(self.grid, "stl"), self.output.with_suffix(".glb")
        to_glb = Contender("to GLB", [source, "-o", glb], lambda _: count_glb_vertices(glb) == self.grid**2)
        yield from self.race("STL", [*self.weld_and_topology(source), to_glb])
        source, indexed = self.processes.soup(self.grid, "ply"), self.processes.folder / "indexed.ply"
        yield from self.race("soup PLY", self.weld_and_topology(source))
        run([self.processes.binaries / "meshweld", source, "-o", indexed, "-q"])
        yield from self.race("indexed PLY", self.weld_and_topology(indexed))

    def jittered(self) -> Iterator[Row]:
        def finds_only_cracks(report: Any) -> bool:
            diagnosis = report["diagnosis"]
            return bool(diagnosis["crack_vertices"] and not diagnosis["real_holes"] and report["auto_tolerance"])

        for extension in ["ply", "stl"]:
            source = self.processes.soup(self.grid, extension, JITTER)
            contenders = self.weld_and_topology(source, "-t", TOLERANCE)
            contenders.append(Contender("-t auto", [source, "-o", self.output, "-t", "auto"], self.is_welded))
            contenders.append(Contender("info", ["info", source], finds_only_cracks))
            yield from self.race(f"jittered {extension.upper()}", contenders)

    def preview(self, case: str, triangles: Any) -> Iterator[Row]:
        source, picture = self.processes.folder / "shape.ply", self.output.with_suffix(".png")
        points = triangles.reshape(-1, 3).astype("<f4")
        write_ply(source, points, np.arange(len(points)).reshape(-1, 3))
        distinct = count_distinct(points)
        weld: list[object] = [source, "-o", self.output]
        plain = Contender("plain_weld", weld, lambda _: count_vertices(self.output) == distinct)
        drawn = Contender("--preview", [*weld, "--preview", picture], lambda _: shows_open_edges(picture))
        yield from self.race(case, [plain, drawn])


def rows(processes: Processes) -> Iterator[Row]:
    costs = OptionCosts(processes)
    yield from costs.exact()
    yield from costs.jittered()
    yield from costs.preview("200,000 slivers", slivers(200_000))
    yield from costs.preview("10,000 coincident faces", coincident(10_000, 0))
    yield from costs.preview("10,000 nearly coincident faces", coincident(10_000, 1e-7))
