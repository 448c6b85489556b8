// Levels the positions of two checked meshes: their frames first, and then their types.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "meshweld/mesh.hpp"

namespace meshweld::comparing {

using MeshPair = std::array<Mesh, 2>;

/// What became of the doubles of one mesh, if the other has floats.
struct Rounding {
  int side = -1;
  Column before{};
  double largest = 0;  ///< Of one coordinate.
};

/// Converts the second mesh to the unit and up axis of the first, where both declare them.
///
/// Returns how far corners may lie apart because one mesh was rounded to float in another unit or about another origin,
/// which cannot be repeated here. That is never far enough to show.
double level_frames(MeshPair& meshes, std::vector<std::string>& notes);

/// Gives the positions one type. That is float if one mesh has floats, unless rounding the other would show.
Rounding level_precision(MeshPair& meshes, std::vector<std::string>& notes);

}  // namespace meshweld::comparing
