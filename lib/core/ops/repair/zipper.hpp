// One greedy pass over a `BoundaryMesh`, which closes the narrowest gaps first.
#pragma once

#include "ops/repair/boundary_mesh.hpp"

namespace meshweld::repair {

/// A gap is a crack only if it is this much narrower than an odd edge at it is long. Anything wider is a hole.
inline constexpr double widest_share_of_edge = 0.25;

/// What the zipper may do with each boundary vertex.
struct ZipRules {
  std::vector<bool> takes_part;
  /// If not empty, only vertices of one chain join, but across gaps as wide as their edges are long.
  std::vector<u32> chain{};
};

/// An edit that was made.
struct Stitch {
  u32 vertex;
  u32 into;  ///< `no_index` for a cut at the vertex.
  double gap;
};

/// At rising gaps, merges vertices of odd edges, and then cuts odd edges at the vertices of others. Ties go by
/// position, so the result does not depend on the numbering.
std::vector<Stitch> zip(BoundaryMesh& boundary, const Surface& surface, const ZipRules& rules, const Gaps& gaps);

}  // namespace meshweld::repair
