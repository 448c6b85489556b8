#pragma once

#include <array>

#include "meshweld/compare.hpp"

namespace meshweld::comparing {

using MeshPair = std::array<Mesh, 2>;

/// What became of the doubles of one mesh, if the other has floats.
struct Rounding {
  int side = -1;
  Column before{};
  double largest = 0;  ///< Of one coordinate.
};

/// Removes from two checked meshes the differences that only their formats made, and notes those that cost something.
/// Afterwards their positions have one type, lines are segments, and an attribute has one name and place in both.
Rounding level_formats(MeshPair& meshes, std::vector<std::string>& notes);

/// The one spelling of an attribute's name: in lower case, without glTF's mark for custom ones.
std::string plain_name(std::string_view name);

}  // namespace meshweld::comparing
