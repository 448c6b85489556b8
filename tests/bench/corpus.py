"""The table of real meshes: the STL and PLY files below the folders in MESHWELD_BENCH_CORPUS, grouped by size.

admesh reads only plain STL, so the rest are converted first. A row gives the mean over its files of each one's median.
"""

import bisect
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from mesh_files import count_distinct, read_stl_corners
from processes import Processes, Row, run

ENDINGS = (".stl", ".stl.gz", ".ply", ".ply.gz")
RUNS = 5
GROUP_STARTS = [0, 1_000, 10_000, 100_000, 1_000_000]


def find_files() -> list[Path]:
    folders = [Path(name) for name in os.environ.get("MESHWELD_BENCH_CORPUS", "").split(os.pathsep) if name]
    paths = [path for folder in folders for path in folder.rglob("*") if path.name.lower().endswith(ENDINGS)]
    if not paths:
        sys.exit("set MESHWELD_BENCH_CORPUS to a folder of STL or PLY files")
    return sorted(paths)


def group_name(group: int) -> str:
    if group + 1 == len(GROUP_STARTS):
        return f"{GROUP_STARTS[group]:,} triangles or more"
    return f"{GROUP_STARTS[group]:,} to {GROUP_STARTS[group + 1] - 1:,} triangles"


def summarise(case: str, pairs: list[tuple[Row, Row]]) -> Iterator[Row]:
    """admesh merges along edges, so its count differs where faces touch at a vertex. It is timed all the same."""
    theirs, ours = zip(*pairs, strict=True)
    counters: dict[str, float] = {"files": len(pairs), "with_the_right_count": sum(row.right for row in theirs)}
    yield Row(case, "admesh", statistics.mean(row.milliseconds for row in theirs), True, counters)
    ratios = [peer.milliseconds / row.milliseconds for peer, row in pairs]
    counters = {"least_ratio": min(ratios), "median_ratio": statistics.median(ratios), "greatest_ratio": max(ratios)}
    milliseconds = statistics.mean(row.milliseconds for row in ours)
    yield Row(case, "meshweld", milliseconds, all(row.right for row in ours), counters)


def rows(processes: Processes) -> Iterator[Row]:
    source = processes.folder / "input.stl"
    groups: dict[int, list[tuple[Row, Row]]] = {}
    for path in find_files():
        if path.suffix.lower() == ".stl":
            source.write_bytes(path.read_bytes())
        else:
            run([processes.binaries / "meshweld", "-q", path, "-o", source, "--keep-degenerate"])
        corners = read_stl_corners(source)
        vertices = count_distinct(corners)
        ours = processes.measure(path.name, "meshweld", source, vertices, RUNS)
        if not ours.right:
            print(f"{path}: meshweld did not give {vertices} vertices", file=sys.stderr)
        try:
            theirs = processes.measure(path.name, "admesh", source, vertices, RUNS)
        except (subprocess.CalledProcessError, FileNotFoundError):
            print(f"{path}: left out, since admesh fails on it", file=sys.stderr)
            continue
        groups.setdefault(bisect.bisect(GROUP_STARTS, len(corners) // 3) - 1, []).append((theirs, ours))
    for group, pairs in sorted(groups.items()):
        yield from summarise(group_name(group), pairs)
