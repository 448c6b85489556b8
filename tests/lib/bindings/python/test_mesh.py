"""`Mesh` and `Document`: making, editing and pickling them."""

import copy
import gc
import json
import pickle
import struct
import subprocess

import meshweld
import numpy as np
import pytest
from test_files import command

QUAD = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]

ODD_PLY = b"""ply
format ascii 1.0
comment caf\xe9
element vertex 4
property float x
property float y
property float z
property list uchar short tags
element face 2
property list uchar int vertex_indices
property uchar label
element edge 1
property int vertex1
property int vertex2
end_header
0 0 0 1 5
1 0 0 0
1 1 0 2 6 7
0 1 0 0
4 0 1 2 3 9
3 2 1 0 8
0 2
"""


def skinned_glb():
    """A quad of six vertices, with a skin and an animation."""
    arrays = [
        (np.array(QUAD, "float32"), {"type": "VEC3", "componentType": 5126, "min": [0, 0, 0], "max": [1, 1, 0]}),
        (np.zeros((6, 4), "uint8"), {"type": "VEC4", "componentType": 5121}),
        (np.array([[1, 0, 0, 0]] * 6, "float32"), {"type": "VEC4", "componentType": 5126}),
        (np.array([0, 1], "float32"), {"type": "SCALAR", "componentType": 5126, "min": [0], "max": [1]}),
        (np.array([[0, 0, 0], [0, 0, 2]], "float32"), {"type": "VEC3", "componentType": 5126}),
    ]
    buffer, views, accessors = b"", [], []
    for array, accessor in arrays:
        accessors.append(accessor | {"bufferView": len(views), "count": len(array)})
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": array.nbytes})
        buffer += array.tobytes()
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"name": "bone"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        "skins": [{"joints": [1]}],
        "animations": [{"samplers": [{"input": 3, "output": 4}], "channels": [channel]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(buffer)}],
    }
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def tree_of(glb):
    return json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])


def test_a_mesh_from_arrays(kind):
    mesh = meshweld.Mesh(kind(QUAD, "float32"), kind([[0, 1, 2], [3, 4, 5]], "uint8"), attributes={"id": [7] * 6})
    welded = mesh.weld()
    assert (welded.faces.tolist(), welded.attributes["id"].tolist()) == ([[0, 1, 2], [1, 3, 2]], [[7]] * 4)
    assert (mesh.report, welded.report.vertices.before, welded.report.vertices.after) == (None, 6, 4)
    meshweld.Mesh(mesh).vertices[:] = 9
    assert mesh.vertices.tolist() == QUAD
    with pytest.raises(IndexError, match="index 1 is -1"):
        meshweld.Mesh(QUAD, [[0, -1, 2]])
    with pytest.raises(TypeError, match="no option 'tolerence'"):
        mesh.weld(tolerence=1)


def test_boundary_only_leaves_closed_parts(data):
    torus = meshweld.load(data / "torus.stl").weld()
    assert len(torus.weld(tolerance="50%", boundary_only=True).vertices) == len(torus.vertices)
    assert len(torus.weld(tolerance="50%").vertices) < len(torus.vertices)


@pytest.mark.parametrize("name", ["crate.obj", "torus.stl"])
def test_a_new_attribute_is_saved(data, tmp_path, name):
    mesh = meshweld.load(data / name).weld()
    mesh.attributes["normal"] = np.tile([0.6, 0, 0.8], (len(mesh.vertices), 1))
    meshweld.save(tmp_path / "a.obj", mesh)
    assert {line for line in (tmp_path / "a.obj").read_text().splitlines() if line[:3] == "vn "} == {"vn 0.6 0 0.8"}
    with pytest.raises(ValueError, match="a row for each vertex"):
        mesh.attributes["normal"] = [[0, 0, 1]]


def test_arrays_outlive_their_columns(data):
    mesh = meshweld.load(data / "flat_cube.ply")
    normals, colours, vertices = mesh.attributes["normal"], mesh.attributes["color"], mesh.vertices
    before = [array.copy() for array in (normals, colours, vertices)]
    for number in range(20):
        mesh.attributes[f"extra{number}"] = np.arange(24)
    mesh.attributes["normal"] *= 1
    mesh.vertices *= 1
    assert np.shares_memory(normals, mesh.attributes["normal"]) and np.shares_memory(vertices, mesh.vertices)

    mesh.attributes["normal"] = -normals
    del mesh.attributes["color"]
    mesh.vertices = vertices + 1
    assert "color" not in mesh.attributes and b"red" not in mesh.to_bytes()
    assert np.array_equal(mesh.attributes["normal"], -normals) and np.array_equal(mesh.vertices, vertices + 1)
    with pytest.raises(KeyError):
        del mesh.attributes["color"]
    del mesh
    gc.collect()
    for array, values in zip((normals, colours, vertices), before, strict=True):
        assert np.array_equal(array, values)


def test_arrays_outlive_a_weld_in_place(data):
    document = meshweld.Document.open(data / "torus.stl")
    (mesh,) = document.meshes
    vertices, faces = mesh
    before = vertices.copy()
    report = document.weld()
    assert len(mesh.vertices) == report.vertices.after == 144
    assert np.array_equal(mesh.vertices[mesh.faces], before[faces])
    del document, mesh
    gc.collect()
    assert np.array_equal(vertices, before)


@pytest.mark.filterwarnings("ignore::meshweld.MeshWarning")
@pytest.mark.parametrize("name", ["crate.obj", "flat_cube.ply", "torus.stl", "cracked.stl", "golden/crate.glb", None])
def test_an_unpickled_mesh_saves_to_the_same_bytes(data, name):
    mesh = (meshweld.load(data / name) if name else meshweld.Mesh.from_bytes(ODD_PLY)).weld()
    for other in [pickle.loads(pickle.dumps(mesh)), copy.deepcopy(mesh), copy.copy(mesh)]:
        assert other.report == mesh.report and not np.shares_memory(other.vertices, mesh.vertices)
        for extension in [None, "obj", "ply", "stl", "glb"]:
            assert other.to_bytes(format=extension) == mesh.to_bytes(format=extension)


def test_a_damaged_pickle_is_refused():
    pickled = pickle.dumps(meshweld.Mesh(QUAD))
    with pytest.raises(meshweld.Error, match="damaged"):
        pickle.loads(pickled.replace(b"position", b"p0sition"))


def test_a_mesh_from_bytes(data):
    content = (data / "flat_cube.ply").read_bytes()
    for buffer in [content, bytearray(content), memoryview(content)]:
        assert meshweld.diff(meshweld.Mesh.from_bytes(buffer), data / "flat_cube.ply")
    with pytest.raises(meshweld.Error, match="upload.obj:2"):
        meshweld.Mesh.from_bytes(b"v 0 0 0\nf 1 2 3\n", "upload.obj")


def test_a_scene_keeps_its_skin_and_gives_the_bytes_of_the_command(tmp_path):
    (tmp_path / "in.glb").write_bytes(skinned_glb())
    subprocess.run([command(), tmp_path / "in.glb", "-o", tmp_path / "command.glb"], check=True)
    want = (tmp_path / "command.glb").read_bytes()
    assert {"skins", "animations"} <= tree_of(want).keys()

    assert meshweld.weld_file(tmp_path / "in.glb", tmp_path / "file.glb").vertices.after == 4
    assert (tmp_path / "file.glb").read_bytes() == want
    for document in [meshweld.Document.open(tmp_path / "in.glb"), meshweld.Document.from_bytes(skinned_glb())]:
        assert (document.format, document.losses, document.weld().vertices.after) == ("glb", [], 4)
        assert meshweld.save(tmp_path / "document.glb", document) == meshweld.reports.WriteReport(4, 2, [])
        assert (tmp_path / "document.glb").read_bytes() == document.to_bytes() == want


def test_edits_to_a_scene_are_saved():
    document = meshweld.Document.from_bytes(skinned_glb())
    (mesh,) = document.meshes
    mesh.vertices *= 2
    mesh.attributes["normal"] = np.tile(np.float32([0, 0, 1]), (6, 1))
    tree = tree_of(document.to_bytes())
    attributes = tree["meshes"][0]["primitives"][0]["attributes"]
    assert attributes.keys() == {"POSITION", "NORMAL", "JOINTS_0", "WEIGHTS_0"} and "skins" in tree
    assert tree["accessors"][attributes["POSITION"]]["max"] == [2, 2, 0]


def test_loading_a_scene_says_what_is_lost_and_how_to_keep_it(tmp_path):
    with pytest.warns(meshweld.MeshWarning, match=r"skin.*meshweld\.Document") as heard:
        mesh = meshweld.Mesh.from_bytes(skinned_glb())
    assert heard[0].filename == __file__
    assert "skin" in meshweld.save(tmp_path / "a.glb", mesh).losses[0].what
