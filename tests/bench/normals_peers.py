"""normals_peers.py PEER INPUT OUTPUT: gives a file normals with creases at 30 degrees, with VTK or trimesh.

It prints, as JSON, the seconds for the whole job without the import, and for the normals alone.
"""

import importlib
import json
import math
import sys
import time
from typing import Any

from peers import vtk_read, vtk_write

ANGLE = 30


def with_vtk(vtk: Any, source: str, target: str) -> float:
    vtk.vtkSMPTools.SetBackend("STDThread")
    normals = vtk.vtkPolyDataNormals()
    normals.SetInputData(vtk_read(vtk, source))
    normals.SetFeatureAngle(ANGLE)
    normals.ConsistencyOff()  # It would also orient the faces, which `--normals` does not.
    start = time.perf_counter()
    normals.Update()
    seconds = time.perf_counter() - start
    vtk_write(vtk, normals.GetOutput(), target)
    return seconds


def with_trimesh(trimesh: Any, source: str, target: str) -> float:
    mesh = trimesh.load_mesh(source, process=source.endswith(".stl"))
    start = time.perf_counter()
    mesh = trimesh.graph.smooth_shade(mesh, angle=math.radians(ANGLE), facet_minarea=None)
    _ = mesh.vertex_normals
    seconds = time.perf_counter() - start
    mesh.export(target, vertex_normal=True)
    return seconds


def main() -> None:
    peer, source, target = sys.argv[1:]
    library = importlib.import_module(peer)
    start = time.perf_counter()
    alone = (with_vtk if peer == "vtk" else with_trimesh)(library, source, target)
    print(json.dumps({"whole": time.perf_counter() - start, "alone": alone}))


if __name__ == "__main__":
    main()
