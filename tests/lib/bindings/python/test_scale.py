"""The test starts this same file on each rank."""

import os
import pathlib
import shutil
import subprocess
import sys

import meshweld
import numpy
import pytest

RUN_RANKS = pathlib.Path(__file__).parents[1] / "mpi" / "run-ranks"


def on_each_rank():
    import meshweld.mpi
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
    random = numpy.random.default_rng(1)
    points = random.integers(0, 9, (3000, 3)) + random.integers(0, 3, (3000, 3)) * 0.01
    labels = random.integers(0, 2, 3000)
    cuts = [0, *[700] * (comm.size - 1), 3000]  # The ranks in the middle have nothing.
    own = slice(cuts[comm.rank], cuts[comm.rank + 1])
    for tolerance in (0, 0.015, "0.2%"):
        serial = meshweld.weld(points, tolerance=tolerance, attributes={"label": labels})
        found = meshweld.mpi.weld(comm, points[own], tolerance=tolerance, attributes={"label": labels[own]})
        assert found.count == len(serial.vertices)
        assert numpy.array_equal(found.ids, serial.remap[own])
        assert numpy.array_equal(found.owned, numpy.isin(numpy.arange(3000), serial.sources)[own])

    soup = points.reshape(-1, 3, 3)
    assert numpy.array_equal(meshweld.mpi.weld(comm, soup).ids, meshweld.weld(soup, keep_degenerate=True).faces)
    assert meshweld.mpi.bounds(comm, points[own]).max_index == meshweld.bounds(points).max_index

    is_last = comm.rank == comm.size - 1
    with pytest.raises(ValueError, match="must have the shape"):
        meshweld.mpi.weld(comm, numpy.zeros((2, 7)) if is_last else points)
    with pytest.raises(meshweld.Error, match="tolerance"):
        meshweld.mpi.weld(comm, points, tolerance=-1 if is_last else 0)
    print("passed")


@pytest.mark.parametrize("ranks", [1, 3])
def test_ranks_get_the_numbering_of_a_serial_weld(ranks):
    pytest.importorskip("mpi4py")
    if shutil.which("mpirun") is None:
        pytest.skip("there is no mpirun")
    command = [RUN_RANKS, str(ranks), sys.executable, "-m", "mpi4py", __file__]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ, check=False)
    assert (run.returncode, run.stdout.count("passed")) == (0, ranks), run.stderr


@pytest.mark.filterwarnings("ignore:.*may be exceeded")
@pytest.mark.parametrize("limit", ["64K", 1 << 16])
def test_a_memory_limit_changes_no_byte(tmp_path, limit):
    torus = pathlib.Path(__file__).parents[4] / "data" / "torus.stl"
    assert meshweld.weld_file(torus, tmp_path / "whole.ply").in_parts is None
    report = meshweld.weld_file(torus, tmp_path / "parts.ply", memory_limit=limit, temp_dir=tmp_path)
    assert report.in_parts.memory_limit == 1 << 16
    assert meshweld.weld_file(torus, tmp_path / "whole.3mf", memory_limit="1G", repair=True).in_parts is None
    assert (tmp_path / "parts.ply").read_bytes() == (tmp_path / "whole.ply").read_bytes()


if __name__ == "__main__":
    on_each_rank()
