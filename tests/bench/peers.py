"""peers.py PEER INPUT OUTPUT: welds a file with another library, and prints the seconds that it took.

The time does not count the import. "meshlib_fill" also fills the holes, and "meshlib_crossings" times only the search
for self-intersections, and prints their number first.
"""

import importlib
import sys
import time
from pathlib import Path
from typing import Any

GAP = 5e-5


def vtk_read(vtk: Any, source: str) -> Any:
    reader = getattr(vtk, f"vtk{Path(source).suffix[1:].upper()}Reader")()
    reader.SetFileName(source)
    reader.Update()
    return reader.GetOutput()


def vtk_clean(vtk: Any, mesh: Any) -> Any:
    cleaner = vtk.vtkStaticCleanPolyData()
    cleaner.SetInputData(mesh)
    cleaner.Update()
    return cleaner.GetOutput()


def vtk_write(vtk: Any, mesh: Any, target: str) -> None:
    writer = getattr(vtk, f"vtk{Path(target).suffix[1:].upper()}Writer")()
    writer.SetFileName(target)
    writer.SetInputData(mesh)
    writer.Write()


def weld(peer: str, library: Any, source: str, target: str) -> None:
    if peer == "vtk":
        mesh = vtk_read(library, source)  # Its STL reader merges as it reads.
        vtk_write(library, mesh if source.endswith(".stl") else vtk_clean(library, mesh), target)
    elif peer.startswith("meshlib"):
        mesh = library.loadMesh(source)  # So does this one.
        if peer == "meshlib_fill" or not source.endswith(".stl"):
            library.uniteCloseVertices(mesh, GAP if peer == "meshlib_fill" else 0, True)
        if peer == "meshlib_fill":
            library.fillHoles(mesh, mesh.topology.findHoleRepresentiveEdges())
        library.saveMesh(mesh, target)
    elif peer == "open3d":
        mesh = library.io.read_triangle_mesh(source)
        mesh.vertex_normals = mesh.triangle_normals = library.utility.Vector3dVector()
        library.io.write_triangle_mesh(target, mesh.remove_duplicated_vertices())
    else:
        mesh = library.load_mesh(source, process=False)
        mesh.merge_vertices()
        mesh.export(target)


def main() -> None:
    peer, source, target = sys.argv[1:]
    library = importlib.import_module("meshlib.mrmeshpy" if peer.startswith("meshlib") else peer)
    if peer == "vtk":
        library.vtkSMPTools.SetBackend("STDThread")  # The wheel is single-threaded unless told.
    mesh = library.loadMesh(source) if peer == "meshlib_crossings" else None
    start = time.perf_counter()
    if mesh is None:
        weld(peer, library, source, target)
    else:
        print(library.findSelfCollidingTrianglesBS(mesh).count())
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
