// Defects and their remedies, in words.
#pragma once

#include <string>
#include <vector>

#include "meshweld/weld_mesh.hpp"

namespace meshweld::app {

std::string name_of(Requirement requirement);

/// A line for each kind that occurs, with its count and the place of the first, or if `verbose`, of the first few.
std::vector<std::string> describe_defects(const Diagnosis& diagnosis, bool verbose);

/// As in "not solid: 1 hole at (0, 0, 1)".
std::string explain_unmet(Requirement requirement, const Diagnosis& diagnosis);

/// Names the option that would help and has not been given. Empty if there is none.
std::string advise(const Diagnosis& diagnosis, const MeshWeldOptions& given = {});

}  // namespace meshweld::app
