"""Normals, means and topology on arrays and on meshes."""

import meshweld
import numpy as np
import pytest

ROOF = [[[0, 0, 1], [1, 0, 0], [0, 1, 1]], [[0, 0, 1], [0, 1, 1], [-1, 0, 0]]]


def test_a_crease_splits_vertices_and_the_tables_follow(kind):
    smooth = meshweld.weld(kind(ROOF, "float32"), normals=100, topology=True)
    assert kind.list(smooth.attributes["normal"])[0] == [0, 0, 1]
    assert smooth.topology == meshweld.reports.Topology(5, 4, 0, 1, False)

    sharp = meshweld.weld(kind(ROOF, "float32"), normals=30)
    assert kind.list(sharp.faces) == [[0, 1, 2], [4, 5, 3]]
    assert kind.list(sharp.sources) == [0, 1, 2, 5, 0, 2]
    assert kind.list(sharp.vertices)[4] == [0, 0, 1]
    assert sharp.report.vertices.at_creases == 2


def test_seams_are_smooth_and_old_normals_keep_nothing_apart(kind):
    points = kind(np.reshape(ROOF, (6, 3)), "float64")
    sides = kind([0, 0, 0, 1, 1, 1], "int32")
    faces = kind([[0, 1, 2], [3, 4, 5]], "int64")
    seam = meshweld.weld(points, faces, attributes={"side": sides}, normals=100)
    assert kind.list(seam.attributes["normal"])[3] == [0, 0, 1]
    assert len(meshweld.weld(points, faces, attributes={"normal": sides}, normals=100).vertices) == 4
    assert meshweld.weld(points, faces, attributes={"normal": sides}, normals="drop").attributes == {}
    flat = meshweld.weld(points, faces, normals="flat")
    assert flat.faces.dtype == faces.dtype
    assert len(flat.vertices) == 6


def test_arrays_and_meshes_get_the_same_bytes(kind, data):
    mesh = meshweld.load(data / "cracked.stl")
    options = {"tolerance": 0.01, "merge": "mean", "normals": 25}
    expected = mesh.weld(**options)
    found = meshweld.weld(kind(mesh.vertices), kind(mesh.faces, "int32"), **options)
    assert kind.list(found.vertices) == expected.vertices.tolist()
    assert kind.list(found.attributes["normal"]) == expected.attributes["normal"].tolist()
    assert found.report.largest_move == expected.report.largest_move


def test_a_cloud_is_thinned_to_means(kind):
    attributes = {
        "color": kind([[0], [9], [100]], "uint8"),
        "class": kind([1, 2, 3], "int32"),
        "heat": kind([1, 2, 4], "float16"),
    }
    points = kind([[0, 0], [9, 0], [1, 0]], "float32")
    cloud = meshweld.weld(points, tolerance=2, attributes=attributes, ignore="all", merge="mean")
    assert kind.list(cloud.vertices) == [[0.5, 0], [9, 0]]
    assert [kind.list(values) for values in cloud.attributes.values()] == [[[50], [9]], [1, 2], [2.5, 2]]
    assert cloud.report.largest_move == 0.5


def test_means_come_before_unused_vertices_go(kind):
    points = kind([[7, 7], [0, 0], [9, 0], [0, 9], [1, 0]], "float32")
    found = meshweld.weld(points, kind([[1, 2, 3]], "int32"), tolerance=2, merge="mean", drop_unused=True)
    assert kind.list(found.vertices) == [[0.5, 0], [9, 0], [0, 9]]


def test_what_cannot_be_done_is_refused(data):
    with pytest.raises(ValueError, match="needs faces"):
        meshweld.weld([[0.0, 0, 0]], normals=30)
    with pytest.raises(ValueError, match="normals"):
        meshweld.weld(np.array(ROOF, float), normals="round")
    torus = meshweld.load(data / "torus.stl").weld()
    with pytest.raises(ValueError, match="uint8"):
        meshweld.weld(torus.vertices, torus.faces.astype("uint8"), normals="flat")
    assert len(meshweld.weld(np.zeros((0, 3, 3)), normals=30, merge="mean", topology=True).attributes["normal"]) == 0


def test_a_mesh_is_scaled_and_turned():
    assert meshweld.Mesh([[0.0, 0, 3000]]).weld(scale=0.001, up="z:y").vertices.tolist() == [[0, 3, 0]]
