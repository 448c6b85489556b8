#pragma once

#include "compare/positions.hpp"
#include "meshweld/compare.hpp"

namespace meshweld::comparing {

/// Removes from two checked meshes the differences that only their formats made, and notes those that cost something.
/// Afterwards their positions have one type, lines are segments, and an attribute has one name and place in both.
Rounding level_formats(MeshPair& meshes, std::vector<std::string>& notes);

/// The one spelling of an attribute's name: in lower case, without glTF's mark for custom ones.
std::string plain_name(std::string_view name);

}  // namespace meshweld::comparing
