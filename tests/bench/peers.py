"""peers.py PEER INPUT OUTPUT TOLERANCE: welds a file with another library, and prints the seconds that it took.

The time does not count the import. The peer "vtk_weld" times VTK's filter alone.
"""

import importlib
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from mesh_files import read_stl_corners, write_ply

MODULES = {"vtk_weld": "vtk", "meshlib": "meshlib.mrmeshpy", "meshlib_repair": "meshlib.mrmeshpy"}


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


def manifold_repair(manifold3d: Any, source: str, target: str, tolerance: float) -> None:
    """It has no reader or writer, so NumPy does that. What it refuses is written as merged."""
    points = np.ascontiguousarray(read_stl_corners(Path(source)))
    faces: Any = np.arange(len(points), dtype=np.uint32).reshape(-1, 3)
    mesh = manifold3d.Mesh(points, faces).merge(tolerance)
    try:
        mesh = manifold3d.Manifold(mesh).to_mesh()
        points, faces = mesh.vert_properties, mesh.tri_verts
    except manifold3d.ManifoldError:
        remap = np.arange(len(points), dtype=np.uint32)
        remap[mesh.merge_from_vert] = mesh.merge_to_vert
        faces = remap[faces]
    write_ply(Path(target), points, faces)


def weld(peer: str, library: Any, source: str, target: str, tolerance: float) -> None:
    if peer == "vtk":
        mesh = vtk_read(library, source)  # Its STL reader merges as it reads.
        vtk_write(library, mesh if source.endswith(".stl") else vtk_clean(library, mesh, tolerance), target)
    elif peer == "manifold3d":
        manifold_repair(library, source, target, tolerance)
    elif peer == "meshlib":
        mesh = library.loadMesh(source)  # Its STL reader merges as it reads.
        if not source.endswith(".stl"):
            library.uniteCloseVertices(mesh, tolerance, True)
        library.saveMesh(mesh, target)
    elif peer == "meshlib_repair":
        mesh = library.loadMesh(source)
        library.uniteCloseVertices(mesh, tolerance, True)
        library.fillHoles(mesh, mesh.topology.findHoleRepresentiveEdges())  # Its way to close a T-junction.
        library.saveMesh(mesh, target)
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
    library = importlib.import_module(MODULES.get(peer, peer))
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
