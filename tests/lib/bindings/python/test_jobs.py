"""`weld_file`, `weld_batch`, `info`, `diff` and the like, against the command."""

import contextlib
import dataclasses
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import typing
from unittest.mock import ANY

import meshweld
import numpy as np
import pytest
from test_files import command


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if key not in ("seconds", "stages")}
    return [without_times(item) for item in value] if isinstance(value, list | tuple) else value


def reported(*arguments):
    return without_times(json.loads(subprocess.run([command(), *arguments, "--json"], stdout=subprocess.PIPE).stdout))


def fields(report):
    return without_times(dataclasses.asdict(report))


@pytest.fixture
def folder(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in ["cracked.stl", "flat_cube.ply"]:
        shutil.copy(data / name, "in")
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("names", "options", "flags"),
    [
        (["flat_cube.ply"], {"topology": True, "encoding": "binary"}, ["--topology", "--binary"]),
        (["flat_cube.ply"], {"ignore": "all", "order": "sorted"}, ["--ignore", "all", "--order", "sorted"]),
        (["cracked.stl"], {"tolerance": "auto"}, ["-t", "auto"]),
        (["cracked.stl", "torus.stl"], {"tolerance": "0.1%", "per_object": True}, ["-t", "0.1%", "--per-object"]),
    ],
)
def test_weld_file_gives_the_files_and_the_report_of_the_command(data, tmp_path, names, options, flags):
    inputs = [data / name for name in names]
    output, remap, picture = files = [tmp_path / name for name in ["a.ply", "a.npy", "a.png"]]
    report = meshweld.weld_file(inputs, output, remap=remap, preview=picture, **options)
    written = [file.read_bytes() for file in files]
    assert fields(report) == reported(*inputs, "-o", output, "--remap", remap, "--preview", picture, *flags)
    assert written == [file.read_bytes() for file in files]


def test_check_and_in_place(folder):
    path = folder / "flat_cube.ply"
    before = path.read_bytes()
    assert meshweld.weld_file(path, check=True, ignore="all").changed and path.read_bytes() == before
    assert meshweld.weld_file(path, in_place=True, ignore="all").changed and len(meshweld.load(path).vertices) == 8
    assert meshweld.weld_file(path, check=True, ignore="all").changed is False
    for wrong in [{}, {"output": "a.ply", "check": True}]:
        with pytest.raises(ValueError, match="exactly one of `output`, `in_place` and `check`"):
            meshweld.weld_file(path, **wrong)


def test_a_loss_is_a_warning_and_is_in_the_report(data, tmp_path):
    with pytest.warns(meshweld.MeshWarning, match="cannot hold"):
        report = meshweld.weld_file(data / "crate.obj", tmp_path / "a.stl")
    assert "cannot hold" in report.losses[0].what


def test_a_batch_goes_on_after_a_bad_file(folder):
    (folder / "bad.obj").write_text("f 1 2 3\n")
    report = meshweld.weld_batch(folder, "out", format="ply")
    assert (report.files_changed, report.files_failed) == (2, 1)
    assert [file.error is None for file in report.files] == [False, True, True]
    assert fields(report) == reported(folder, "--out-dir", "out", "--format", "ply")


def test_info_topology_fingerprint_and_preview(data, tmp_path):
    path = data / "crate.obj"
    mesh = meshweld.load(path)
    info = meshweld.info(path, preview=tmp_path / "a.png")
    assert fields(info) == reported("info", path)
    of_no_file = {"inputs": [], "format": None, "encoding": None, "stored_diagnosis": None, "stored_defects": None}
    assert fields(meshweld.info(mesh)) == fields(info) | of_no_file
    for source in [path, mesh, meshweld.Document.open(path)]:
        assert (meshweld.topology(source), meshweld.fingerprint(source)) == (info.topology.stored, info.fingerprint)
        assert meshweld.preview(source) == (tmp_path / "a.png").read_bytes()
    assert meshweld.preview(mesh, mesh.weld()).startswith(b"\x89PNG")
    assert meshweld.topology(np.eye(3), [[0, 1, 2]]) == meshweld.reports.MeshTopology(
        3, 3, 0, 1, False, 0, 0, 1, 0, ANY, True, False
    )


def test_the_topology_of_an_stl_file_is_that_of_the_command(data):
    path = data / "torus.stl"
    assert meshweld.topology(path) == meshweld.info(path).topology.merged
    assert meshweld.topology(path).solid
    assert not meshweld.topology(meshweld.load(path)).watertight
    assert isinstance(meshweld.topology(path), meshweld.reports.Topology)


def test_every_type_in_a_report_is_exported():
    def dataclasses_in(annotation):
        own = [annotation] if dataclasses.is_dataclass(annotation) else []
        return own + [inner for argument in typing.get_args(annotation) for inner in dataclasses_in(argument)]

    exported = [getattr(meshweld, name) for name in meshweld.__all__] + list(vars(meshweld.reports).values())
    reports = set(filter(dataclasses.is_dataclass, exported))
    held = {kind for report in reports for field in dataclasses.fields(report) for kind in dataclasses_in(field.type)}
    assert meshweld.reports.Mismatch in held
    assert held <= reports


def test_a_batch_names_its_output_and_a_document_has_one_way_to_open(data, tmp_path):
    assert meshweld.weld_batch(data / "torus.stl", out_dir=tmp_path).files_changed == 1
    assert (tmp_path / "torus.stl").exists()
    with pytest.raises(TypeError, match=r"Document\.open"):
        meshweld.Document(data / "torus.stl")


def test_diff(data):
    a, b = data / "torus.stl", data / "cracked.stl"
    result = meshweld.diff(a, b)
    assert not result and not result.same and str(result).startswith(f"{a} and {b} differ\n")
    want = reported("diff", a, b)
    assert fields(result).keys() - want.keys() == {"explanation", "summary"}
    assert all(want[key] == value for key, value in fields(result).items() if key in want)
    assert meshweld.diff(a, meshweld.load(b), tolerance="1%").same


@pytest.mark.parametrize("claim", ["meshweld.diff(a, b)", "meshweld.diff(a, b).same"])
def test_pytest_explains_a_difference(tmp_path, claim):
    (tmp_path / "test_it.py").write_text(
        "import meshweld\n"
        "def test_it():\n"
        "    a, b = (meshweld.Mesh([[0, 0], [1, 0], [0, 1]], [face]) for face in ([0, 1, 2], [0, 2, 1]))\n"
        f"    assert {claim}\n"
    )
    run = subprocess.run([sys.executable, "-m", "pytest", "-p", "no:cacheprovider"], cwd=tmp_path, capture_output=True)
    assert b"<A and B differ; faces that differ: 1 of 1 in A, 1 of 1 in B; face 0 of A" in run.stdout
    assert b"is flipped from face 0 of B>" in run.stdout


def write_row(path, count):
    row = np.zeros((count, 3), "<f4")
    row[:, 0] = np.arange(count)
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}end_header\n"
    path.write_bytes(header.encode() + row.tobytes())


@pytest.mark.parametrize(("job", "output"), [(meshweld.weld_file, "out/row.ply"), (meshweld.weld_batch, "out")])
def test_ctrl_c_ends_a_job_before_it_writes(tmp_path, job, output):
    def is_ended(count):
        write_row(tmp_path / "row.ply", count)
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        (tmp_path / "out").mkdir()
        with contextlib.suppress(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
            job(tmp_path / "row.ply", tmp_path / output, tolerance=1.5, threads=1)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return not any((tmp_path / "out").iterdir())

    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        assert any(is_ended(count) for count in [2**20, 2**22, 2**24])  # A short job may finish first.
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def test_ctrl_c_ends_the_jobs_of_a_batch_that_run_side_by_side(tmp_path):
    """Each input is a pipe that never runs dry, so only Ctrl-C can end its job."""
    pipes = [tmp_path / "a.obj", tmp_path / "b.obj"]
    feed = 'exec 3<>"$0"; while sleep 0.01; do echo v 0 0 0 >&3; done'
    for pipe in pipes:
        os.mkfifo(pipe)
    feeders = [subprocess.Popen(["sh", "-c", feed, pipe]) for pipe in pipes]
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            meshweld.weld_batch(pipes, tmp_path / "out", threads=2)
    finally:
        signal.signal(signal.SIGALRM, earlier)
        for feeder in feeders:
            feeder.kill()
            feeder.wait()
    assert not any((tmp_path / "out").iterdir())


@pytest.mark.filterwarnings("ignore::meshweld.MeshWarning")
def test_several_requirements_and_what_a_batch_skips(data, tmp_path):
    both = ["solid", "lossless"]
    assert meshweld.weld_file(data / "torus.stl", tmp_path / "a.stl", require=both).requirement_met
    assert meshweld.weld_file(data / "crate.obj", tmp_path / "b.stl", require="solid").requirement_met
    assert not meshweld.weld_file(data / "crate.obj", tmp_path / "b.stl", require=both).requirement_met
    (tmp_path / "c.dae").touch()
    assert [skipped.file for skipped in meshweld.weld_batch(tmp_path, check=True).skipped] == [str(tmp_path / "c.dae")]


def test_the_example(data, folder, capsys):
    shutil.copy(data / "cracked.stl", "part.stl")
    shutil.copy(data / "golden/crate.glb", "model.glb")
    shutil.copy(data / "broken.stl", "broken.stl")
    folder.rename("assets")
    runpy.run_path(str(data.parent / "docs/examples/weld_files.py"))
    assert capsys.readouterr().out.splitlines()[::2] == ["144 True", "True"]
    assert meshweld.info("larger.glb").bounds.max == tuple(2 * x for x in meshweld.info("model.glb").bounds.max)


def test_each_set_of_uvs_has_its_own_key(data):
    gltf = json.loads(meshweld.load(data / "crate.obj").to_bytes(format="gltf"))
    attributes = gltf["meshes"][0]["primitives"][0]["attributes"]
    attributes["TEXCOORD_1"] = attributes["TEXCOORD_0"]
    document = meshweld.Document.from_bytes(json.dumps(gltf).encode())
    before = document.meshes[0].attributes["uv"].copy()
    document.meshes[0].attributes["texcoord_1"] = before * 2
    saved = meshweld.Document.from_bytes(document.to_bytes()).meshes[0].attributes
    assert saved["uv"].tolist() == before.tolist() and saved["texcoord_1"].tolist() == (before * 2).tolist()
