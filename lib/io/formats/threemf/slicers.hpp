// The settings in which PrusaSlicer, Bambu Studio, OrcaSlicer and their kin number or count triangles.
#pragma once

#include <vector>

#include "formats/threemf/project.hpp"

namespace meshweld::io::threemf {

/// Fills `Project::settings`, `Object::volumes` and the roles, and notes an obstacle where the numbers could not be
/// kept right.
void read_slicer_settings(Package& package, Project& project);

/// For each object, the triangles of each of its volumes as they will be written; an object without volumes has one
/// range. An object that has not changed has none.
using NewVolumes = std::vector<std::vector<Range>>;

/// The parts whose numbers have to change.
std::vector<EditedPart> update_slicer_settings(const Project& project, const NewVolumes& volumes);

}  // namespace meshweld::io::threemf
