"""The tables of whole runs on real shapes: copies of the meshes of each folder in MESHWELD_BENCH_MESHES."""

import json
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from mesh_files import count_distinct, read_stl_corners
from processes import Processes, Row, count_vertices, run

GRID_OF_2M_TRIANGLES = 1000
GRID_OF_8M_TRIANGLES = 2000
DECIMALS_IN_OBJ = 6


def folders() -> list[Path]:
    names = [name for name in os.environ.get("MESHWELD_BENCH_MESHES", "").split(os.pathsep) if name]
    if not names:
        sys.exit("set MESHWELD_BENCH_MESHES to one or more folders of meshes")
    return [Path(name).resolve() for name in names]


def count_in(soup: Path, decimals: int | None) -> int:
    corners = read_stl_corners(soup)
    return count_distinct(corners if decimals is None else corners.astype("float64").round(decimals))


def distinct_vertices(processes: Processes, folder: Path, extension: str) -> int:
    """By NumPy, in another process: the peak memory of this one would count as that of each contender."""
    soup = processes.soup(GRID_OF_2M_TRIANGLES, "stl", folder)
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(count_in, soup, DECIMALS_IN_OBJ if extension == "obj" else None).result()


def files(processes: Processes) -> Iterator[Row]:
    """Some peers keep touching sheets apart, or round, so their counts may be a little off."""
    libraries = ["vtk", "open3d", "trimesh", "meshlib", "assimp"]
    for folder in folders():
        for extension, case, peers in [("stl", "STL to PLY", [*libraries, "admesh"]), ("obj", "OBJ to OBJ", libraries)]:
            vertices = distinct_vertices(processes, folder, extension)
            source = processes.soup(GRID_OF_2M_TRIANGLES, extension, folder)
            for peer in peers:
                row = processes.measure(f"{folder.name}, {case}", peer, source, vertices, 1)
                if row.milliseconds < 3000:
                    row = processes.measure(row.case, peer, source, vertices, 3)
                row.right = abs(row.counters["vertices"] / vertices - 1) < 0.2
                yield row
            yield processes.measure(f"{folder.name}, {case}", "meshweld", source, vertices, 9)


def open_edges(report: Any, when: str = "after") -> int:
    return int(report["topology"][when]["open_edges"])


def cost_of_options(processes: Processes, folder: Path) -> Iterator[Row]:
    """The contenders take turns, so that a slow spell of the machine slows all alike."""
    meshweld, output = processes.binaries / "meshweld", processes.folder / "out.ply"
    vertices = distinct_vertices(processes, folder, "stl")
    source = processes.folder / "soup.stl"
    weld: list[object] = [meshweld, source, "-o", output]
    opened = open_edges(json.loads(run([*weld, "--topology", "--json"]).output))
    contenders: dict[str, tuple[list[object], Callable[[Any], bool]]] = {
        "plain_weld": (weld, lambda _: count_vertices(output) == vertices),
        "--topology": ([*weld, "--topology"], lambda _: count_vertices(output) == vertices),
        "-t auto": ([*weld, "-t", "auto"], lambda report: open_edges(report) <= opened),
        "--repair": ([*weld, "--repair"], lambda report: report["topology"]["after"]["manifold"]),
        "--fill-holes all": ([*weld, "--fill-holes", "all"], lambda report: open_edges(report) < opened / 100),
        "--require clean": ([*weld, "--require", "clean"], lambda report: report["self_intersections"] is not None),
        "info": ([meshweld, "info", source], lambda report: open_edges(report, "merged") == opened),
    }
    peers = ["meshlib_crossings", "meshlib_fill"]
    # A quiet repair makes no survey for its summary. It is right if it writes the same bytes.
    quiet = {name: f"{name} --quiet" for name in ["--repair", "--fill-holes all"]}
    seconds: dict[str, list[float]] = {name: [] for name in [*contenders, *quiet.values(), *peers]}
    wrong = set()
    for _ in range(3):
        run([*weld, "--quiet"])  # The first run after a large peer waits for memory, which would flatter the ratios.
        for name, (command, is_right) in contenders.items():
            output.unlink(missing_ok=True)
            result = run([*command, "--json"], highest_status=1)
            seconds[name].append(result.seconds)
            if not is_right(json.loads(result.output)):
                wrong.add(name)
            if name in quiet:
                written = output.read_bytes()
                output.unlink()
                seconds[quiet[name]].append(run([*command, "--quiet"]).seconds)
                if output.read_bytes() != written:
                    wrong.add(quiet[name])
        for peer in peers:
            seconds[peer].append(float(run(processes.command(peer, source, output, "0")).output.split()[-1]))
    if open_edges(json.loads(run([meshweld, "info", output, "--json"]).output), "stored") > opened / 100:
        wrong.add("meshlib_fill")
    for name, times in seconds.items():
        ratio = statistics.median(times) / statistics.median(seconds["plain_weld"])
        yield Row(folder.name, name, 1000 * statistics.median(times), name not in wrong, {"times_as_long": ratio})


def options(processes: Processes) -> Iterator[Row]:
    for folder in folders():
        yield from cost_of_options(processes, folder)


def threads(processes: Processes) -> Iterator[Row]:
    """Right if all threads write the bytes that one does."""
    for folder in folders():
        source = processes.soup(GRID_OF_8M_TRIANGLES, "stl", folder)
        for case, flags in [("weld", []), ("--repair", ["--repair"])]:
            for name, count, runs in [("one_thread", 1, 1), ("all_threads", len(os.sched_getaffinity(0)), 3)]:
                output = processes.folder / f"{name}.ply"
                command = [processes.binaries / "meshweld", source, "-o", output, "-q", "--device", "cpu", *flags]
                times = []
                for _ in range(runs):
                    output.unlink(missing_ok=True)  # Replacing a file would cost only the repeated runs.
                    times.append(run([*command, "--threads", count]).seconds)
                is_right = output.read_bytes() == (processes.folder / "one_thread.ply").read_bytes()
                yield Row(f"{folder.name}, {case}", name, 1000 * statistics.median(times), is_right)
