"""What only arrays on a GPU can show: streams, and that nothing is copied."""

import meshweld
import numpy as np
import pytest
from test_steps import assert_gradients_flow

SPIN = 'extern "C" __global__ void spin() { long long t = clock64(); while (clock64() - t < 200000000) {} }'


def test_torch_works_on_the_current_stream(torch_gpu):
    torch = torch_gpu
    points, distinct = torch.zeros(3000, 3, device="cuda"), torch.arange(9000.0, device="cuda").reshape(-1, 3)
    assert len(meshweld.weld(points).vertices) == 1
    with torch.cuda.stream(torch.cuda.Stream()):
        assert len(meshweld.weld(points).vertices) == 1  # So that the next call allocates nothing, which would wait.
        torch.cuda._sleep(200_000_000)
        points.copy_(distinct)
        assert len(meshweld.weld(points).vertices) == 3000


def test_cupy_works_on_the_current_stream(cupy):
    points, distinct = cupy.zeros((3000, 3)), cupy.arange(9000.0).reshape(-1, 3)
    assert len(meshweld.weld(points).vertices) == 1
    with cupy.cuda.Stream(non_blocking=True):
        assert len(meshweld.weld(points).vertices) == 1
        cupy.RawKernel(SPIN, "spin")((1,), (1,), ())
        points[:] = distinct
        assert len(meshweld.weld(points).vertices) == 3000


def test_a_strided_tensor_is_not_copied_and_scratch_goes_back(torch_gpu):
    torch = torch_gpu
    wide = torch.zeros(1_000_000, 4, dtype=torch.float64, device="cuda")
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    meshweld.weld(wide[:, :3])
    # Two tables and the scratch memory take under 24 bytes a corner; a copy would take 24 more.
    assert 8 * len(wide) < torch.cuda.max_memory_allocated() - before < 30 * len(wide)
    assert torch.cuda.memory_allocated() == before


def test_faces_on_another_device_are_refused(torch_gpu):
    with pytest.raises(TypeError, match="faces is a tensor on cpu, but the vertices are a tensor on cuda:0"):
        meshweld.weld(torch_gpu.zeros(3, 3, device="cuda"), torch_gpu.tensor([[0, 1, 2]]))


def test_the_gpu_gives_the_bytes_of_the_cpu(cupy):
    random = np.random.default_rng(2)
    points = (random.integers(0, 30, (90_000, 3)) + random.normal(0, 0.02, (90_000, 3))).astype("float32")
    faces = (np.arange(60_000)[:, None] + random.integers(0, 4, (60_000, 3))).astype("uint32")
    uv = random.integers(0, 2, (90_000, 3)).astype("uint8")
    want = meshweld.weld(points, faces, tolerance=0.1, attributes={"uv": uv})
    got = meshweld.weld(cupy.asarray(points), cupy.asarray(faces), tolerance=0.1, attributes={"uv": cupy.asarray(uv)})
    for name in ["vertices", "faces", "remap", "sources", "anchors", "face_sources"]:
        assert getattr(got, name).get().tobytes() == getattr(want, name).tobytes()
    assert np.array_equal(got.attributes["uv"].get(), want.attributes["uv"])


@pytest.mark.parametrize("order", ["first", "sorted"])
def test_gradients_flow_on_the_gpu(torch_gpu, order):
    assert_gradients_flow(torch_gpu, "cuda", order)


@pytest.mark.parametrize("order", ["first", "sorted"])
@pytest.mark.parametrize("tolerance", [0, 0.1, "0.2%"])
def test_every_step_gives_the_bytes_and_the_report_of_the_cpu(kind, order, tolerance):
    random = np.random.default_rng(4)
    points = (random.integers(0, 30, (90_000, 3)) + random.choice([0, 0.02, -0.03], (90_000, 3))).astype("float32")
    faces = random.integers(0, 30_000, (40_000, 1)) + random.integers(0, 4, (40_000, 3))
    uv = random.choice([0.0, -0.0, 1.0], (90_000, 2))
    options = {"tolerance": tolerance, "order": order, "drop_duplicate_faces": True, "drop_unused": True}
    want = meshweld.weld(points, faces, attributes={"uv": uv}, **options)
    got = meshweld.weld(kind(points), kind(faces), attributes={"uv": kind(uv)}, **options)
    assert got.report == want.report
    assert min(want.report.faces.duplicate, want.report.vertices.unused, want.report.kept_apart.vertices) > 0
    for name in ["vertices", "faces", "remap", "sources", "anchors", "face_sources"]:
        assert kind.back(getattr(got, name)).tobytes() == getattr(want, name).tobytes()
    assert kind.back(got.attributes["uv"]).tobytes() == want.attributes["uv"].tobytes()


def test_a_mesh_is_welded_on_the_gpu_on_request(torch_gpu, data, tmp_path):
    assert meshweld.weld_file(data / "torus.stl", tmp_path / "gpu.ply", device="cuda").device == "cuda:0"
    assert meshweld.weld_file(data / "torus.stl", tmp_path / "cpu.ply").device == "cpu"
    assert (tmp_path / "gpu.ply").read_bytes() == (tmp_path / "cpu.ply").read_bytes()
