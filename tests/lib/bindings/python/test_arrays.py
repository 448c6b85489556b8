"""`weld` and `bounds`, on every kind of array."""

import os
import signal
import threading
import time

import meshweld
import numpy as np
import pytest

QUAD = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize("real", ["float32", "float64"])
@pytest.mark.parametrize("index", ["int64", "int32", "int16", "uint8"])
def test_kinds_and_dtypes_come_back(kind, real, index):
    points, faces = kind(QUAD, real), kind([[0, 1, 2], [3, 4, 5]], index)
    vertices, new_faces = meshweld.weld(points, faces)
    assert kind.list(vertices) == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
    assert kind.list(new_faces) == [[0, 1, 2], [1, 3, 2]]
    assert (vertices.dtype, new_faces.dtype) == (points.dtype, faces.dtype)
    assert str(getattr(vertices, "device", "")) == str(getattr(points, "device", ""))
    assert kind.list(faces) == [[0, 1, 2], [3, 4, 5]]


def test_agrees_with_numpy_unique(kind):
    points = np.random.default_rng(1).integers(-20, 20, (200_000, 3)).astype("float32")
    distinct, first, inverse = np.unique(points, axis=0, return_index=True, return_inverse=True)
    result = meshweld.weld(kind(points), order="sorted")
    assert np.array_equal(kind.back(result.vertices), distinct)
    assert np.array_equal(kind.back(result.remap), inverse.ravel())
    result = meshweld.weld(kind(points))
    assert np.array_equal(kind.back(result.sources), np.sort(first))
    assert np.array_equal(kind.back(result.vertices[result.remap]), points)
    assert result.faces is None


def test_a_tolerance_drops_the_faces_that_collapse(kind):
    soup = kind([[[0, 0, 0], [0.01, 0, 0], [0, 1, 0]], [[0, 0, 0], [1, 0, 0], [0, 1.01, 0]]], "float64")
    result = meshweld.weld(soup, tolerance=0.05)
    assert (kind.list(result.faces), kind.list(result.face_sources)) == ([[0, 2, 1]], [1])
    result = meshweld.weld(soup, tolerance=0.05, keep_degenerate=True)
    assert (kind.list(result.faces), result.face_sources) == ([[0, 0, 1], [0, 2, 1]], None)
    result.faces[:] = 9
    result.anchors[:] = 9
    assert (kind.list(result.remap), kind.list(result.sources)) == ([0, 0, 1, 0, 2, 1], [0, 2, 4])
    quads = meshweld.weld(kind(QUAD, "float32"), [[0, 1, 3, 2], [1, 2, 3, 5]]).faces
    assert kind.list(quads) == [[0, 1, 1, 2]]


def test_attributes_split_a_cluster_but_open_no_crack(kind):
    points = kind([[0, 0, 0], [0.01, 0, 0], [0, 0, 0], [5, 0, 0]], "float32")
    normals = kind([[0, 0, 1], [0, 1, 1], [0, 0, 1], [0, 0, 1]], "float16")
    result = meshweld.weld(points, [[0, 1, 3]], tolerance=0.1, attributes={"normal": normals})
    assert kind.list(result.vertices) == [[0, 0, 0], [0, 0, 0], [5, 0, 0]]
    assert kind.list(result.attributes["normal"]) == [[0, 0, 1], [0, 1, 1], [0, 0, 1]]
    assert result.attributes["normal"].dtype == normals.dtype
    assert (kind.list(result.sources), kind.list(result.anchors), kind.list(result.faces)) == ([0, 1, 3], [0, 0, 3], [])
    for loose in [{"normal_angle": 46}, {"ignore": "normal"}, {"attribute_tolerances": {"all": 1}}]:
        assert len(meshweld.weld(points, tolerance=0.1, attributes={"normal": normals}, **loose).vertices) == 2


def test_no_digit_is_lost(kind):
    assert len(meshweld.weld(kind([[1, 0], [1 + 1e-12, 0]], "float64")).vertices) == 2
    labels = kind([2**60, 2**60 + 1], "int64")
    assert kind.list(meshweld.weld(kind([[0, 0]] * 2, "float32"), attributes={"id": labels}).attributes["id"]) == [
        2**60,
        2**60 + 1,
    ]


def test_sorted_output_does_not_depend_on_which_zero_came_first(kind):
    vertices = kind.back(meshweld.weld(kind([[-0.0, -np.nan], [0.0, np.nan]], "float32"), order="sorted").vertices)
    assert vertices.view("uint32").tolist() == [[0, 0x7FC00000]]


def test_any_strides(kind):
    wide = kind(np.hstack([QUAD, np.arange(6)[:, None]]), "float32")
    assert kind.list(meshweld.weld(wide[:, :3]).remap) == [0, 1, 2, 1, 3, 2]
    assert kind.list(meshweld.weld(wide[1::2, :3]).remap) == [0, 0, 1]
    assert kind.list(meshweld.weld(kind(np.transpose(QUAD).copy(), "float32").T).remap) == [0, 1, 2, 1, 3, 2]
    faces = kind([[3, 4, 5, 99], [0, 1, 2, 99]], "int64")[:, :3]
    assert kind.list(meshweld.weld(wide[:, :3], faces).faces) == [[1, 3, 2], [0, 1, 2]]


def test_odd_numpy_layouts():
    points = np.array(QUAD, "float32")
    packed = np.zeros(6, [("flag", "u1"), ("xyz", "f4", 3)])
    packed["xyz"] = points
    frozen = points.copy()
    frozen.flags.writeable = False
    for odd in [points.astype(">f4"), packed["xyz"], frozen, points[::-1].copy()[::-1], QUAD]:
        assert meshweld.weld(odd).remap.tolist() == [0, 1, 2, 1, 3, 2]
    assert len(meshweld.weld(np.broadcast_to(points[0], (4, 3))).vertices) == 1


def test_empty(kind):
    vertices, faces = meshweld.weld(kind(np.zeros((0, 3))), kind(np.zeros((0, 3), "int64")))
    assert (tuple(vertices.shape), tuple(faces.shape)) == ((0, 3), (0, 3))
    assert meshweld.bounds(vertices).count == 0


@pytest.mark.parametrize("bad", [-1, 6, 2**32, 2**32 + 1])
def test_a_bad_index_is_not_wrapped_or_narrowed(kind, bad):
    with pytest.raises(IndexError, match="index 4 ") as error:
        meshweld.weld(kind(QUAD, "float32"), kind([[0, 1, 2], [3, bad, 5]], "int64"))
    assert error.value.code == "index_out_of_range"


def test_bad_arguments(kind):
    points = kind(QUAD, "float32")
    for arguments, message in [
        ({"tolerance": -1}, "finite distance"),
        ({"order": "last"}, "first or sorted, not 'last'"),
        ({"faces": [0, 1, 2]}, "faces must have the shape"),
        ({"attributes": {"uv": points[:2]}}, "a row for each vertex"),
        ({"ignore": ["uvs"]}, "no attribute 'uvs'"),
        ({"tolerance": "auto"}, "is a distance"),
    ]:
        with pytest.raises(ValueError, match=message):
            meshweld.weld(points, **arguments)
    for dtype in ["float16", "int64"]:
        with pytest.raises(TypeError, match=f"float32 or float64, not {dtype}"):
            meshweld.weld(kind(QUAD, dtype))
    with pytest.raises(TypeError, match="faces must be integers"):
        meshweld.weld(points, points)


def test_bounds(kind):
    box = meshweld.bounds(kind([[np.nan, 9], [1, 5], [3, 5], [2, 2]], "float64"))
    assert box == meshweld.Bounds(min=(1, 2), max=(3, 5), centroid=(2, 4), min_index=(1, 3), max_index=(2, 1), count=3)


def test_gradients_flow(torch_cpu):
    points = torch_cpu.tensor(QUAD, dtype=torch_cpu.float32, requires_grad=True)
    meshweld.weld(points).vertices.sum().backward()
    assert points.grad[:, 0].tolist() == [1, 1, 1, 0, 1, 0]
    with pytest.raises(TypeError, match="faces is a NumPy array, but the vertices are a tensor on cpu"):
        meshweld.weld(points, np.array([[0, 1, 2]]))


def test_another_thread_runs_during_a_weld_and_a_signal_ends_it():
    class Stop(Exception):
        pass

    inside = threading.Event()
    row = np.zeros((2_000_000, 2))
    row[:, 0] = np.arange(len(row))

    def stop(_number, frame):
        # A handler that runs in this frame while only `result` is unset was called from inside the native call.
        if frame.f_code.co_name == "weld_arrays" and "matrices" in frame.f_locals and "result" not in frame.f_locals:
            raise Stop

    def pester():
        while not inside.is_set():
            os.kill(os.getpid(), signal.SIGUSR1)
            time.sleep(0.01)

    earlier = signal.signal(signal.SIGUSR1, stop)
    thread = threading.Thread(target=pester)
    thread.start()
    try:
        with pytest.raises(Stop):
            for _ in range(5):
                meshweld.weld(row, tolerance=1.5, threads=1)
                row = np.vstack([row, row + len(row)])
    finally:
        inside.set()
        thread.join()
        signal.signal(signal.SIGUSR1, earlier)
