"""Repair, diagnosis and requirements."""

import meshweld
import numpy as np
import pytest
from test_jobs import fields, reported

TETRAHEDRON = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
INSIDE_OUT = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]


def test_arrays_become_a_solid_whose_normals_turn():
    inward = 0.25 - TETRAHEDRON
    solid = meshweld.repair(TETRAHEDRON, INSIDE_OUT, attributes={"normal": inward})
    assert solid.report.repair.turned_faces == 4
    assert meshweld.topology(solid).solid
    assert meshweld.topology(solid).volume == pytest.approx(1 / 6)
    assert solid.attributes["normal"].tolist() == (-inward).tolist()
    assert solid.vertices.dtype == np.float32


def test_a_hole_is_filled_if_asked():
    assert meshweld.info(meshweld.repair(TETRAHEDRON, INSIDE_OUT[1:])).diagnosis.remedy_fill_holes == "all"
    solid = meshweld.repair(TETRAHEDRON, INSIDE_OUT[1:], fill_holes="all")
    assert solid.report.repair.filled_holes == 1
    assert meshweld.topology(solid).solid
    assert meshweld.info(solid).self_intersections == 0


def test_a_step_can_be_picked_and_the_input_stays(data):
    broken = meshweld.load(data / "broken.stl")
    stitched = meshweld.topology(meshweld.repair(broken, stitch=True))
    assert (stitched.open_edges, stitched.solid) == (0, False)
    assert meshweld.topology(meshweld.repair(broken, max_gap=0.001)).open_edges > 0
    assert len(broken.vertices) == 3 * len(broken.faces)


def test_a_file_is_repaired_as_by_the_command(data, tmp_path):
    output = tmp_path / "solid.ply"
    report = meshweld.weld_file(data / "broken.stl", output, repair=True, require="solid")
    written = output.read_bytes()
    assert report.requirement_met
    assert fields(report) == reported(data / "broken.stl", "-o", output, "--repair", "--require", "solid")
    assert output.read_bytes() == written


def test_info_tells_what_is_wrong(data):
    info = meshweld.info(data / "broken.stl")
    assert {"crack", "t_junction", "flipped_edge"} <= {defect.kind for defect in info.defects}
    assert info.diagnosis.real_holes == 0
    assert meshweld.info(data / "broken.stl", max_gap=0.001).diagnosis.real_holes > 0
    assert meshweld.weld_batch(data / "broken.stl", check=True, require="watertight").files_unmet == 1


def test_info_judges_a_file(data):
    info = meshweld.info(data / "broken.stl", require="solid")
    assert info.requirement_met is False
    assert info.stored_defects == info.defects
    assert meshweld.info(data / "torus.stl", require="solid").requirement_met
    with pytest.raises(ValueError, match="path"):
        meshweld.info(meshweld.load(data / "torus.stl"), require="solid")


def test_a_view_changes_the_preview(data):
    assert meshweld.preview(data / "broken.stl", view=(0, 0, -1)) != meshweld.preview(data / "broken.stl")
    with pytest.raises(ValueError, match="view"):
        meshweld.preview(data / "broken.stl", view=(0, 0, 0))
