"""Whatever a call is given comes through it, or is refused. The tests of another library skip without it."""

import pickle
import pydoc

import meshweld
import numpy as np
import pytest

SOUP = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
FACES = np.arange(6).reshape(2, 3)
# The second triangle has other UVs at one of the two corners that it shares.
UVS = np.array([[0, 0], [1, 0], [0, 1], [0.5, 0], [1, 1], [0, 1]])


@pytest.fixture
def quad(tmp_path):
    lines = [f"v {x} {y} {z}" for x, y, z in SOUP] + [f"vt {u} {v}" for u, v in UVS]
    (tmp_path / "quad.obj").write_text("\n".join([*lines, "f 1/1 2/2 3/3", "f 4/4 5/5 6", ""]))
    return meshweld.load(tmp_path / "quad.obj")


def test_corner_attributes_are_shown_and_survive_the_function_weld(quad, tmp_path):
    expected = np.vstack([UVS[:5], [np.nan, np.nan]])
    np.testing.assert_array_equal(quad.corner_attributes["uv"], expected)
    welded = meshweld.weld(quad)
    welded.vertices[:] *= 2
    welded.attributes["color"] = np.ones((4, 3))
    meshweld.save(tmp_path / "out.obj", welded)
    saved = meshweld.load(tmp_path / "out.obj")
    np.testing.assert_array_equal(saved.corner_attributes["uv"], expected)
    np.testing.assert_array_equal(saved.vertices[saved.faces.ravel()], 2 * SOUP)
    assert len(saved.vertices) == 4 and "color" in saved.attributes


def test_normals_may_be_plural_and_another_name_is_warned_of():
    normals = np.repeat([[0, 0, 1], [0, 0.1, 1]], 3, axis=0)
    assert len(meshweld.weld(SOUP, FACES, attributes={"normals": normals}, normal_angle=10).vertices) == 4
    assert list(meshweld.weld(SOUP, FACES, attributes={"normals": normals}, normals=30).attributes) == ["normal"]
    with pytest.warns(meshweld.MeshWarning, match="does nothing for 'nrm'"):
        assert len(meshweld.weld(SOUP, FACES, attributes={"nrm": normals}, normal_angle=10).vertices) == 6


def test_a_pair_of_arrays_is_a_mesh():
    assert meshweld.diff((SOUP, FACES), meshweld.weld((SOUP, FACES)))
    assert len(meshweld.weld((SOUP[:3], SOUP[3:])).faces) == 2


def test_help_names_the_options_and_a_notebook_gets_a_picture():
    assert "fill_holes: 'auto', 'all'" in pydoc.plain(pydoc.render_doc(meshweld.weld_file))
    assert "normal_angle" in meshweld.Mesh.weld.__doc__
    assert meshweld.preview((SOUP, FACES))._repr_png_().startswith(b"\x89PNG")
    assert meshweld.Welded[np.ndarray].__origin__ is meshweld.Welded


def test_trimesh(quad, tmp_path):
    trimesh = pytest.importorskip("trimesh")
    material = trimesh.visual.material.PBRMaterial(name="brick")
    mesh = trimesh.Trimesh(SOUP, FACES, visual=trimesh.visual.TextureVisuals(UVS, material), process=False)
    mesh.face_attributes["id"] = np.array([7, 8])
    back = pickle.loads(pickle.dumps(meshweld.weld(mesh).mesh)).to_trimesh()
    assert (len(back.vertices), back.visual.material.name, back.face_attributes["id"].tolist()) == (5, "brick", [7, 8])
    np.testing.assert_array_equal(back.visual.uv[back.faces.ravel()], UVS)
    mesh.face_attributes.clear()
    with pytest.warns(meshweld.MeshWarning, match="material of a trimesh mesh"):
        meshweld.save(tmp_path / "out.obj", mesh)

    red = trimesh.Trimesh(SOUP, FACES, face_colors=[255, 0, 0, 255], process=False)
    assert meshweld.repair(red).to_trimesh().visual.face_colors.tolist() == [[255, 0, 0, 255]] * 2
    assert not meshweld.diff(red, trimesh.Trimesh(SOUP, FACES, face_colors=[0, 0, 255, 255]))
    split = quad.weld().to_trimesh()
    np.testing.assert_array_equal(split.vertices[split.faces.ravel()], SOUP)
    np.testing.assert_array_equal(split.visual.uv[split.faces.ravel()[:5]], UVS[:5])
    with pytest.raises(TypeError, match="not a Scene"):
        meshweld.weld(trimesh.Scene(red))


def test_open3d():
    open3d = pytest.importorskip("open3d")
    vectors = open3d.utility.Vector3dVector
    mesh = open3d.geometry.TriangleMesh(vectors(SOUP), open3d.utility.Vector3iVector(FACES))
    mesh.vertex_colors = vectors(SOUP / 2)
    mesh.triangle_uvs = open3d.utility.Vector2dVector(UVS)
    back = meshweld.weld(mesh).to_open3d()
    assert len(back.vertices) == 4
    np.testing.assert_array_equal(back.vertex_colors, np.asarray(back.vertices) / 2)
    np.testing.assert_array_equal(back.triangle_uvs, UVS)
    assert len(meshweld.weld(open3d.geometry.PointCloud(vectors(SOUP))).to_open3d().points) == 4


def test_pyvista():
    pyvista = pytest.importorskip("pyvista")
    mesh = pyvista.PolyData(SOUP[[0, 1, 4, 2, 0, 2]].tolist() + [[-1.0, 0, 0]], [4, 0, 1, 2, 3, 3, 4, 5, 6])
    mesh.point_data["heat"] = mesh.points[:, 0]
    mesh.active_texture_coordinates = mesh.points[:, :2]
    mesh.cell_data["id"] = [7, 8]
    mesh.field_data["time"] = [1.5]
    back = meshweld.weld(mesh).to_pyvista()
    assert back.faces.tolist() == [4, 0, 1, 2, 3, 3, 0, 3, 4]
    assert (back.cell_data["id"].tolist(), back.field_data["time"].tolist()) == ([7, 8], [1.5])
    np.testing.assert_array_equal(back.point_data["heat"], back.points[:, 0])
    np.testing.assert_array_equal(back.active_texture_coordinates, back.points[:, :2])
    with pytest.raises(meshweld.Error, match="lines"):
        meshweld.weld(pyvista.Line())
    with pytest.raises(TypeError, match="not a ImageData"):
        meshweld.weld(pyvista.ImageData())
