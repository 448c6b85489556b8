"""What follows a weld of arrays, against the same weld of a `Mesh`, on every kind of array."""

from types import SimpleNamespace

import meshweld
import numpy as np
import pytest

QUAD = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]

# The cases of tests/support/entry_points.hpp.
NUMBERS = np.array([0.0, -0.0, 0.0, -0.0, 0.01, 1.0, np.nan, -np.nan], "float32")
WAYS = [
    {},
    {"order": "sorted"},
    {"tolerance": 0.02},
    {"tolerance": 0.02, "order": "sorted"},
    {"tolerance": 0.995, "chain": True},
]


def shaded_soup(seed):
    """Triangles with seams, cracks, and both spellings of zeros and NaNs."""
    numbers = NUMBERS[np.random.default_rng(seed).integers([8, 6, 2, 8, 2, 1], size=(3 * (1 + seed * 7 % 40), 6))]
    numbers[:, 5] = 1
    return numbers[:, :3].copy(), numbers[:, 3:].copy()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(
    "clean_up", [{"keep_degenerate": True}, {}, {"drop_duplicate_faces": True, "drop_unused": True}]
)
def test_the_shared_cases_give_the_bits_of_a_mesh(kind, seed, clean_up):
    points, normals = shaded_soup(seed)
    faces = np.arange(len(points)).reshape(-1, 3)
    options = WAYS[seed % len(WAYS)] | clean_up
    want = meshweld.Mesh(points, faces, attributes={"normal": normals}).weld(**options)
    indexed = meshweld.weld(kind(points), kind(faces), attributes={"normal": kind(normals)}, **options)
    soup = meshweld.weld(kind(points[faces]), attributes={"normal": kind(normals[faces])}, **options)
    for got in [indexed, soup]:
        assert kind.back(got.vertices).tobytes() == want.vertices.tobytes()
        assert kind.back(got.attributes["normal"]).tobytes() == want.attributes["normal"].tobytes()
        assert kind.list(got.faces) == want.faces.tolist()
        assert got.report == want.report


def test_sorted_attributes_of_any_type_and_shape_have_one_zero(kind):
    attributes = {
        "half": kind([-0.0, 0.0], "float16"),
        "frame": kind([[[-0.0, 1], [2, -0.0]], [[0, 1], [2, 0]]], "float64"),
        "flag": kind([True, True], "bool"),
    }
    result = meshweld.weld(kind([[0, 0]] * 2, "float32"), attributes=attributes, order="sorted")
    assert kind.back(result.attributes["half"]).view("uint16").tolist() == [0]
    assert kind.back(result.attributes["frame"]).tobytes() == np.array([0.0, 1, 2, 0]).tobytes()
    assert kind.list(result.attributes["flag"]) == [True]
    for name, array in attributes.items():
        assert (result.attributes[name].dtype, result.attributes[name].shape[1:]) == (array.dtype, array.shape[1:])


def test_the_report(kind):
    points = kind([[0, 0], [3, 4], [0, 0], [9, 9], [20, 0], [50, 50]], "float64")
    attributes = {"same": kind([1] * 6, "int32"), "Heat": kind([1, 1, 2, 1, 1, 1], "uint8")}
    faces = [[0, 1, 3], [0, 3, 4], [3, 4, 1], [2, 4, 3]]
    options = {"tolerance": 5, "drop_duplicate_faces": True, "drop_unused": True}
    result = meshweld.weld(points, faces, attributes=attributes, **options)
    report = result.report
    assert (report.tolerance, report.largest_move) == (5, 5)
    assert (report.kept_apart.vertices, report.kept_apart.attributes) == (1, ["Heat"])
    assert (report.vertices.before, report.vertices.after, report.vertices.unused) == (6, 4, 1)
    assert (report.faces.before, report.faces.after, report.faces.degenerate, report.faces.duplicate) == (4, 2, 1, 1)
    assert (kind.list(result.remap), kind.list(result.face_sources)) == ([0, 0, 1, 2, 3, -1], [1, 3])
    assert (kind.list(result.sources), kind.list(result.anchors)) == ([0, 2, 3, 4], [0, 0, 3, 4])
    assert meshweld.weld(points, attributes=attributes, ignore="heat").report.kept_apart.vertices == 0


def test_everything_can_be_unused(kind):
    result = meshweld.weld(kind(QUAD, "float32"), [[1, 3, 2]], drop_unused=True)
    assert (tuple(result.vertices.shape), tuple(result.faces.shape)) == ((0, 3), (0, 3))
    assert kind.list(result.remap) == [-1] * 6
    with pytest.raises(ValueError, match="`drop_unused` needs faces"):
        meshweld.weld(kind(QUAD, "float32"), drop_unused=True)


def test_a_deformable_face_collapses_only_if_its_vertices_merge(kind):
    points, joints = kind([[0, 0], [0, 0], [1, 0]], "float32"), kind([1, 2, 1], "uint8")
    assert len(meshweld.weld(points, [[0, 1, 2]], attributes={"joint": joints}).faces) == 0
    assert len(meshweld.weld(points, [[0, 1, 2]], attributes={"joint": joints}, deformable=True).faces) == 1


def test_a_percentage_is_of_the_diagonal(kind):
    result = meshweld.weld(kind([[0, 0], [0.4, 0], [np.inf, 0], [30, 40]], "float32"), tolerance="1%")
    assert (result.report.tolerance, kind.list(result.remap)) == (0.5, [0, 0, 1, 2])
    with pytest.raises(ValueError, match="a percentage or auto, not 'wide'"):
        meshweld.weld(kind(QUAD, "float32"), tolerance="wide")


def test_auto_closes_cracks(kind, data):
    vertices, faces = meshweld.load(data / "cracked.stl")
    for arguments in [(kind(vertices), kind(faces)), (kind(vertices[faces]),)]:
        result = meshweld.weld(*arguments, tolerance="auto")
        assert len(result.vertices) == 144
        assert result.report.tolerance == meshweld.info(data / "cracked.stl").auto_tolerance
        assert meshweld.topology(result).watertight


def test_an_object_with_vertices_and_faces(kind, data):
    thing = SimpleNamespace(vertices=kind(QUAD, "float64"), faces=kind([[0, 1, 2], [3, 4, 5]], "int64"))
    assert kind.list(meshweld.weld(thing).faces) == [[0, 1, 2], [1, 3, 2]]
    assert meshweld.bounds(thing).max == (1, 1, 0)
    assert meshweld.diff(thing, meshweld.Mesh(thing).weld())
    assert meshweld.weld(meshweld.load(data / "flat_cube.ply")).report.kept_apart.vertices == 16


def assert_gradients_flow(torch, device, order):
    points = torch.tensor([[1, -0.0], [0, 2], [1, 0], [7, 7], [5, 5]], device=device, requires_grad=True)
    heat = torch.tensor([-0.0, 1, 0, 2, 3], dtype=torch.float16, device=device, requires_grad=True)
    result = meshweld.weld(points, [[0, 1, 4]], attributes={"heat": heat}, order=order, drop_unused=True)
    (result.vertices.square().sum() + result.attributes["heat"].sum()).backward()
    assert points.grad.tolist() == [[2, 0], [0, 4], [0, 0], [0, 0], [10, 10]]
    assert heat.grad.tolist() == [1, 1, 0, 0, 1]
    assert (
        bool(result.vertices.signbit().any()) == bool(result.attributes["heat"].signbit().any()) == (order == "first")
    )


@pytest.mark.parametrize("order", ["first", "sorted"])
def test_gradients_flow_through_every_step(torch_cpu, order):
    assert_gradients_flow(torch_cpu, "cpu", order)


def test_boundary_only_leaves_a_closed_part_alone():
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], "float32")
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2], [4, 5, 6], [7, 8, 9]])
    points = np.concatenate([corners, corners[:3], corners[1:]])
    assert len(meshweld.weld(points, faces).vertices) == 4
    assert len(meshweld.weld(points, faces, boundary_only=True).vertices) == 8
