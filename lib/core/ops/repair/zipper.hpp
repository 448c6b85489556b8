// One greedy pass over a `BoundaryMesh`, which closes the narrowest gaps first.
#pragma once

#include "ops/repair/boundary_mesh.hpp"
#include "ops/repair/candidates.hpp"

namespace meshweld::repair {

/// Makes the candidates name vertices of the boundary, and puts them in the order in which they are tried. Ties go by
/// position, so the result does not depend on the numbering.
void prepare(Candidates& candidates, const BoundaryMesh& boundary, u64 place_count);

/// What the zipper may do with each boundary vertex.
struct ZipRules {
  std::vector<bool> takes_part;
  /// In a merge the vertex with fewer faces moves, and in a cut the edge bends. Here it is the other way round.
  std::vector<bool> goes_other_way;
};

/// An edit that was made.
struct Stitch {
  u32 vertex;
  u32 into;  ///< `no_index` for a cut at the vertex.
  double gap;
};

/// At rising gaps, merges vertices of odd edges, and then cuts odd edges at the vertices of others.
std::vector<Stitch> zip(BoundaryMesh& boundary, const Candidates& prepared, const ZipRules& rules, const Gaps& gaps);

}  // namespace meshweld::repair
