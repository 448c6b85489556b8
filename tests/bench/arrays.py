"""The table of the Python package on a GPU, against torch.unique. It needs the package and PyTorch."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from processes import Row


def torus_soup(torch: Any, grid: int, scattered: bool) -> Any:
    """The torus of tests/support/shapes.hpp, of shape (triangles, 3, 3)."""
    angles = torch.arange(grid, device="cuda", dtype=torch.float64) * (2 * torch.pi / grid)
    b, a = torch.meshgrid(angles, angles, indexing="ij")
    r = 1 + 0.1 * (7 * a).sin() * (5 * b).cos()
    points = torch.stack([(3 + r * a.cos()) * b.cos(), (3 + r * a.cos()) * b.sin(), r * a.sin()], -1).float()
    steps = [(0, 0), (1, 1), (1, 0), (0, 0), (0, 1), (1, 1)]
    soup = torch.stack([points.roll((-dv, -du), (0, 1)) for du, dv in steps], 2).reshape(-1, 3, 3)
    return soup[torch.randperm(len(soup), device="cuda")] if scattered else soup


def rows() -> Iterator[Row]:
    import meshweld
    import torch

    def measure(case: str, contender: str, corners: Any, call: Callable[[], tuple[Any, Any]]) -> Row:
        seconds = []
        for _ in range(10):
            torch.cuda.synchronize()
            start = time.perf_counter()
            vertices, indices = call()
            torch.cuda.synchronize()
            seconds.append(time.perf_counter() - start)
        right = len(vertices) == grid * grid and torch.equal(vertices[indices.reshape(-1)], corners)
        return Row(case, contender, 1000 * statistics.median(seconds[1:]), right)

    def contest(case: str, soup: Any) -> Iterator[Row]:
        corners = soup.reshape(-1, 3)
        faces = torch.arange(len(corners), device="cuda").reshape(-1, 3)

        def points() -> tuple[Any, Any]:
            result = meshweld.weld(corners)
            return result.vertices, result.remap

        def with_faces(*arguments: Any) -> tuple[Any, Any]:
            vertices, new_faces = meshweld.weld(*arguments)
            return vertices, new_faces

        yield measure(case, "torch_unique", corners, lambda: torch.unique(corners, dim=0, return_inverse=True))
        yield measure(case, "vertices", corners, points)
        yield measure(case, "soup", corners, lambda: with_faces(soup))
        yield measure(case, "int64_faces", corners, lambda: with_faces(corners, faces))

    grid = int(os.environ.get("MESHWELD_BENCH_GRID", 4083))
    torch.manual_seed(1)
    for case in ["coherent", "scattered"]:
        yield from contest(case, torus_soup(torch, grid, case == "scattered"))
