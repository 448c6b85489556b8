"""The tables of docs/scale.md."""

import filecmp
import json
import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from processes import JITTER, TOLERANCE, Processes, Row, run

RUN_RANKS = Path(__file__).parents[1] / "lib" / "bindings" / "mpi" / "run-ranks"
LIMIT_BYTES = 128 << 20
GRID = 3600
RUNS = 3


def limit_rows(processes: Processes) -> Iterator[Row]:
    """A 1.3 GB soup in memory and under a limit. A row is right if the bytes are the same and the limit is kept."""
    for order, jitter in [("scattered", "0"), ("scattered", JITTER), ("coherent", "0"), ("coherent", JITTER)]:
        source = processes.soup(GRID, "stl", jitter, order)
        for tolerance in ["0", TOLERANCE] if jitter == "0" else [TOLERANCE]:
            for contender, flags in [("in_memory", []), ("limited", ["--memory-limit", LIMIT_BYTES])]:
                target = processes.folder / f"{contender}.ply"
                command = [processes.binaries / "meshweld", source, "-o", target, "-t", tolerance, "--device", "cpu"]
                runs = []
                for _ in range(RUNS):
                    target.unlink(missing_ok=True)
                    runs.append(run([*command, "--json", *flags]))
                report = json.loads(runs[0].output)
                peak = max(one.peak_bytes for one in runs)
                counters = {"peak_MiB": peak / (1 << 20)}
                right = report["vertices"]["after"] == GRID**2
                if flags:
                    counters["temporary_over_file"] = report["in_parts"]["temporary_bytes"] / source.stat().st_size
                    right = peak < LIMIT_BYTES and filecmp.cmp(target, target.with_stem("in_memory"), shallow=False)
                milliseconds = 1000 * statistics.median(one.seconds for one in runs)
                yield Row(f"{order}, jitter {jitter}, tolerance {tolerance}", contender, milliseconds, right, counters)


def rank_rows(processes: Processes) -> Iterator[Row]:
    """About 100M vertices on one rank and on one for each core, or on MESHWELD_BENCH_RANKS."""
    rank_counts = [1, int(os.environ.get("MESHWELD_BENCH_RANKS", len(os.sched_getaffinity(0))))]
    for shape, patches_across in [("tiles", 100), ("coherent", 41), ("scattered", 41)]:
        for jitter in ["0", "2e-6"]:
            case = f"{shape}, jitter {jitter}"
            for ranks in rank_counts:
                command = [RUN_RANKS, ranks, processes.binaries / "meshweld_ranks", shape, patches_across, jitter]
                result = json.loads(run(command).output)
                counters = {"bytes_for_each_vertex": result["bytes_for_each_vertex"]}
                contender = "one_rank" if ranks == 1 else f"{ranks}_ranks"
                yield Row(case, contender, result["milliseconds"], result["right"], counters)
                yield Row(case, f"{contender}_without_exchange", result["plain_milliseconds"])
