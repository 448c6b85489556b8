"""`load`, `save`, the example and the command."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import meshweld
import numpy as np
import pytest


def command():
    return shutil.which("meshweld", path=Path(sys.executable).parent) or shutil.which("meshweld")


def test_a_loaded_mesh_keeps_what_the_command_keeps(data, tmp_path):
    meshweld.save(tmp_path / "a.obj", meshweld.load(data / "crate.obj").weld(order="sorted"))
    subprocess.run([command(), data / "crate.obj", "-o", tmp_path / "b.obj", "--order", "sorted"], check=True)
    assert (tmp_path / "a.obj").read_bytes() == (tmp_path / "b.obj").read_bytes()
    assert b"usemtl" in (tmp_path / "a.obj").read_bytes()


def test_views_of_a_mesh(data):
    mesh = meshweld.load(data / "flat_cube.ply")
    assert (mesh.vertices.shape, mesh.attributes["normal"].shape, mesh.faces.shape) == ((24, 3), (24, 3), (12, 3))
    assert np.diff(mesh.polygons[1]).tolist() == [4] * 6
    assert len(mesh.weld(ignore="all").vertices) == 8
    assert len(mesh.weld(normal_angle=91, attribute_tolerances={"color": 500}).vertices) == 8
    assert not mesh.faces.flags.writeable
    vertices = mesh.vertices
    vertices[:] = 7
    assert len(mesh.weld(ignore="all").vertices) == 1
    del mesh
    assert vertices[0].tolist() == [7, 7, 7]


def test_auto_closes_cracks(data):
    assert (
        repr(meshweld.load(data / "cracked.stl").weld(tolerance="auto"))
        == "<meshweld.Mesh of 144 vertices and 288 faces>"
    )


def test_arrays_round_trip(kind, tmp_path):
    points, heat = [[0.1, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0]], kind([1, 2, 3, 2], "uint8")
    result = meshweld.weld(kind(points, "float64"), kind([[0, 3, 2]], "int64"), attributes={"heat": heat})
    meshweld.save(tmp_path / "a.ply", result)
    mesh = meshweld.load(tmp_path / "a.ply")
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (points[:3], [[0, 1, 2]])
    assert mesh.attributes["heat"].tolist() == [[1], [2], [3]]


def test_a_soup_and_a_point_cloud(tmp_path):
    meshweld.save(tmp_path / "a", np.eye(3)[None], format="stl", binary=False)
    assert (tmp_path / "a").read_text().count("vertex") == 3
    meshweld.save(tmp_path / "b.obj", np.eye(3))
    assert meshweld.load(tmp_path / "b.obj").faces.shape == (0, 3)


def test_errors_and_warnings(data, tmp_path):
    with pytest.raises(FileNotFoundError):
        meshweld.load(tmp_path / "absent.obj")
    with pytest.raises(OSError, match=r"\\xff/a.obj: cannot write"):
        meshweld.save(bytes(tmp_path) + b"/\xff/a.obj", np.eye(3))
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(meshweld.Error, match="bad.obj:2: face uses vertex 2") as error:
        meshweld.load(tmp_path / "bad.obj")
    assert error.value.code == "bad_file"
    with pytest.raises(IndexError, match="index 2 is 4294967296"):
        meshweld.save(tmp_path / "a.ply", np.eye(3), [[0, 1, 2**32]])
    assert not (tmp_path / "a.ply").exists()
    with pytest.warns(meshweld.MeshWarning, match="cannot hold"):
        meshweld.save(tmp_path / "a.stl", meshweld.load(data / "crate.obj"))


def test_the_example(data, tmp_path, monkeypatch, capsys):
    shutil.copy(data / "cracked.stl", tmp_path / "part.stl")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(data.parent / "docs/examples/weld.py"))
    assert capsys.readouterr().out.splitlines()[0] == "[[0, 1, 2], [1, 3, 2]]"
    assert len(meshweld.load("closed.ply").vertices) == 144


def test_the_example_for_a_gpu(torch_gpu, data, capsys):
    runpy.run_path(str(data.parent / "docs/examples/weld_torch.py"))
    assert capsys.readouterr().out == "watertight: True, outward: True, on cuda:0\n"
