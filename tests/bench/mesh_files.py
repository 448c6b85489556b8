"""Reads STL with NumPy alone."""

import re
from pathlib import Path
from typing import Any

import numpy as np

STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
STL_HEADER_SIZE = 84


def read_stl_corners(path: Path) -> Any:
    """A row for each corner: floats from a binary file, and doubles from text."""
    data = path.read_bytes()
    count = int.from_bytes(data[STL_HEADER_SIZE - 4 : STL_HEADER_SIZE], "little")
    if len(data) >= STL_HEADER_SIZE + count * STL_FACET.itemsize:
        return np.frombuffer(data, STL_FACET, count, STL_HEADER_SIZE)["corners"].reshape(-1, 3)
    rows = re.findall(rb"vertex\s+(\S+)\s+(\S+)\s+(\S+)", data, re.IGNORECASE)
    return np.array(rows, dtype=np.float64).reshape(-1, 3)


def count_distinct(points: Any) -> int:
    rows = np.ascontiguousarray(points + 0.0)  # The sum turns -0 into 0.
    return len(np.unique(rows.view(f"V{3 * rows.itemsize}")))
