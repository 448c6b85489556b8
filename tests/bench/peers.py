"""peers.py PEER INPUT OUTPUT TOLERANCE: welds a file with another library, and prints the seconds that it took.

The time does not count the import. The peer "vtk_weld" times VTK's filter alone.
"""

import importlib
import sys
import time
from pathlib import Path
from typing import Any


def vtk_read(vtk: Any, source: str) -> Any:
    reader = getattr(vtk, f"vtk{Path(source).suffix[1:].upper()}Reader")()
    reader.SetFileName(source)
    reader.Update()
    return reader.GetOutput()


def vtk_clean(vtk: Any, mesh: Any, tolerance: float) -> Any:
    cleaner = vtk.vtkStaticCleanPolyData()
    cleaner.SetInputData(mesh)
    cleaner.ToleranceIsAbsoluteOn()
    cleaner.SetAbsoluteTolerance(tolerance)
    cleaner.Update()
    return cleaner.GetOutput()


def vtk_write(vtk: Any, mesh: Any, target: str) -> None:
    writer = getattr(vtk, f"vtk{Path(target).suffix[1:].upper()}Writer")()
    writer.SetFileName(target)
    writer.SetInputData(mesh)
    writer.Write()


def weld(peer: str, library: Any, source: str, target: str, tolerance: float) -> None:
    if peer == "vtk":
        mesh = vtk_read(library, source)  # Its STL reader merges as it reads.
        vtk_write(library, mesh if source.endswith(".stl") else vtk_clean(library, mesh, tolerance), target)
    elif peer == "open3d":
        mesh = library.io.read_triangle_mesh(source)
        mesh.vertex_normals = mesh.triangle_normals = library.utility.Vector3dVector()
        mesh = mesh.merge_close_vertices(tolerance) if tolerance else mesh.remove_duplicated_vertices()
        library.io.write_triangle_mesh(target, mesh)
    else:
        mesh = library.load_mesh(source, process=False)
        mesh.merge_vertices(digits_vertex=4 if tolerance else None)
        mesh.export(target)


def main() -> None:
    peer, source, target, tolerance = sys.argv[1:]
    library = importlib.import_module(peer.removesuffix("_weld"))
    if peer.startswith("vtk"):
        library.vtkSMPTools.SetBackend("STDThread")  # The wheel is single-threaded unless told.
    mesh = vtk_read(library, source) if peer == "vtk_weld" else None
    start = time.perf_counter()
    if mesh is None:
        weld(peer, library, source, target, float(tolerance))
    else:
        mesh = vtk_clean(library, mesh, float(tolerance))
    print(time.perf_counter() - start)
    if mesh is not None:
        vtk_write(library, mesh, target)


if __name__ == "__main__":
    main()
