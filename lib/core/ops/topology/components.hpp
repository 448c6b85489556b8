// The parts of a mesh: its faces, joined through their vertices.
#pragma once

#include <vector>

#include "base/point_tree.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

struct Components {
  explicit Components(const Adjacency& adjacency);

  /// The box of each part's finite vertices.
  [[nodiscard]] std::vector<AlignedBox> boxes(const Positions& positions) const;
  /// The area of each part's finite faces.
  [[nodiscard]] std::vector<double> areas(const FaceView& faces, const Positions& positions) const;

  Array<u32> corner_of_vertex;      ///< Any one of its corners, or `no_index` if it has none.
  Array<u32> part_of_vertex;        ///< Unset for a vertex without a corner.
  std::vector<u32> first_vertices;  ///< Of each part.
};

}  // namespace meshweld
