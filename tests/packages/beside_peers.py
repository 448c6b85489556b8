"""Imports meshweld, PyTorch and Open3D in the order of the arguments, and gives each parallel work in turn."""

import importlib
import sys
from pathlib import Path

import numpy as np

POINTS = 200_000  # Enough for each library to start its threads.
TURNS = 3


def loaded_copies_of_tbb() -> set[str]:
    mappings = Path("/proc/self/maps").read_text().splitlines()
    files = {Path(mapping.split()[-1]) for mapping in mappings}
    return {file.parent.name for file in files if file.name.startswith(("libtbb.", "libtbb-"))}


def main() -> None:
    modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
    meshweld, torch, open3d = (modules[name] for name in ("meshweld", "torch", "open3d"))
    points = np.random.default_rng(1).random((POINTS, 3))
    soup = np.concatenate([points, points[::-1], points])

    for _ in range(TURNS):
        assert len(meshweld.weld(soup).vertices) == POINTS
        assert len(torch.unique(torch.from_numpy(soup[:, 0]))) == POINTS
        cloud = open3d.t.geometry.PointCloud(open3d.core.Tensor(soup))
        distinct, _ = cloud.remove_duplicated_points()  # It fills a hash table of oneTBB's.
        assert len(distinct.point.positions) == POINTS

    copies = loaded_copies_of_tbb()
    assert "meshweld.libs" in copies and len(copies) > 1, copies
    print(f"{', '.join(modules)}: oneTBB from {', '.join(sorted(copies))}")


if __name__ == "__main__":
    main()
