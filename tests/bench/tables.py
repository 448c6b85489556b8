"""tables.py BINARIES OUTPUT TABLE...: runs tables of benchmarks, prints them, and writes JSON and a chart for each."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import arrays
import real
import scale
from processes import Processes, Row

IN_PROCESS = ["gpu", "too_large", "cpu", "scaling", "read"]
WHOLE_PROCESSES = ["start", "devices", "batch"]
IN_MODULES = {
    "files": real.files,
    "options": real.options,
    "threads": real.threads,
    "limit": scale.limit_rows,
    "ranks": scale.rank_rows,
}
TABLES = [*IN_PROCESS, *WHOLE_PROCESSES, *IN_MODULES, "python"]
PEERS = {"recipe", "copy", "pinned_copies", "meshoptimizer", "tinyobjloader", "1M", "meshweld_cpu", "plain_weld"}
PEERS |= {"vtk", "open3d", "trimesh", "meshlib", "assimp", "admesh", "torch_unique", "shell_loop"}
PEERS |= {"in_memory", "one_rank", "cpu"}
TITLES = {
    "gpu": "On the GPU, against Thrust sort, unique and lower_bound",
    "files": "From file to file, against the fastest other tool",
}


def run_in_process(binaries: Path, table: str) -> tuple[list[Row], dict[str, object]]:
    command = [str(binaries / "meshweld_bench"), f"--benchmark_filter=^{table}/", "--benchmark_format=json"]
    text = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    if not text:
        sys.exit(f"the table '{table}' cannot run on this machine")
    result = json.loads(text)
    rows = []
    for entry in result["benchmarks"]:
        _, case, contender = entry["name"].split("/")[:3]
        counters = {key: value for key, value in entry.items() if key.startswith("scratch")}
        rows.append(Row(case, contender, entry["real_time"], not entry.get("error_occurred"), counters))
    return rows, result["context"]


def speed_ups(rows: list[Row]) -> list[float]:
    """Against the fastest peer in the same case whose result was right, or else against its first row."""

    def baseline(case: str) -> float:
        own = [row for row in rows if row.case == case and row.right]
        peers = [row for row in own if row.contender in PEERS] or own[:1]
        return min((row.milliseconds for row in peers), default=float("nan"))

    return [baseline(row.case) / row.milliseconds if row.milliseconds else float("nan") for row in rows]


def draw(rows: list[Row], table: str, path: Path) -> None:
    from matplotlib.figure import Figure

    ours = [(row, ratio) for row, ratio in zip(rows, speed_ups(rows), strict=True) if row.contender not in PEERS]
    if table == "gpu":
        ours = [(row, ratio) for row, ratio in ours if row.contender in ("first", "tolerance")]
        shapes = [Path(name).name for name in os.environ.get("MESHWELD_BENCH_MESHES", "").split(os.pathsep)]
        ours = [(row, ratio) for row, ratio in ours if row.case.split(",")[0] in shapes] or ours
    figure = Figure(figsize=(7, 1 + 0.3 * len(ours)), layout="constrained")
    axes = figure.subplots()
    labels = [
        f"{row.case.removesuffix(', near')}, {row.contender}".removesuffix(", first").removesuffix(", meshweld")
        for row, _ in ours
    ]
    bars = axes.barh([label.replace("_", " ") for label in labels], [ratio for _, ratio in ours], color="#2b6cb0")
    axes.bar_label(bars, [f"{ratio:.1f}x" for _, ratio in ours], padding=3)
    axes.axvline(1, color="#444444", linewidth=1)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set(title=TITLES.get(table, table), xlabel="times as fast")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> int:
    binaries, output, tables = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    if not tables or not set(tables) <= set(TABLES):
        sys.exit("name one or more tables: " + " ".join(TABLES))
    output.mkdir(parents=True, exist_ok=True)
    wrong = False
    for table in tables:
        context: dict[str, object] = {}
        if table in IN_PROCESS:
            rows, context = run_in_process(binaries, table)
        elif table == "python":
            rows = list(arrays.rows())
        else:
            with tempfile.TemporaryDirectory() as folder:
                processes = Processes(binaries, Path(folder))
                rows = list(IN_MODULES[table](processes) if table in IN_MODULES else getattr(processes, table)())
        for row, ratio in zip(rows, speed_ups(rows), strict=True):
            notes = [
                f"{key} {value:.8g}" if key == "vertices" else f"{key} {value:.3g}"
                for key, value in row.counters.items()
            ]
            verdict = [] if row.right else ["WRONG RESULT"]
            print(
                f"{row.case} | {row.contender} | {row.milliseconds:.4g} ms | {ratio:.3g}x |",
                *notes,
                *verdict,
                flush=True,
            )
        result = {"context": context, "rows": [asdict(row) for row in rows]}
        (output / f"{table}.json").write_text(json.dumps(result, indent=1) + "\n")
        draw(rows, table, output / f"{table}.png")
        wrong = wrong or any(not row.right and row.contender not in PEERS for row in rows)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
