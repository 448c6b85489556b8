#pragma once

#include <vector>

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// What becomes of an open sheet that is folded over, and is wound on both sides of the fold as its normals say.
enum class Folds { keep, wind_alike };

/// Marks the faces to turn so that neighbours are wound alike and closed shells face out of their solids. A shell that
/// has only one side is left. The marks refer to the input's winding, so a second call replaces those of the first.
void orient(Surface& surface, Folds folds);

/// Drops whole parts that lie around no other, and keeps the marks of the rest. Returns the sources of their faces.
std::vector<u64> drop_oriented_parts(Surface& surface, const FaceSet& dropped, Folds folds);

/// A face as seen along an edge.
struct Wing {
  double angle;
  bool opens;  ///< Its back, and so its solid, lies at greater angles.
  u32 half;
  auto operator<=>(const Wing&) const = default;
};

/// For some half-edges of one edge. `turns` marks the faces that are wound the wrong way.
std::vector<Wing> wings_by_angle(const Adjacency& adjacency, const Positions& positions, const std::vector<u32>& halves,
                                 const FaceSet& turns);

/// The half-edges that continue each other across each edge. Where an edge has more than two, faces that shared their
/// vertices in the input stay together, and the rest are paired so that each pair has a solid between its faces.
/// Empty if no edge has.
Partners pair_sheets(const Surface& surface, const Adjacency& adjacency);

struct Winding {
  std::vector<bool> turns;  ///< For each face, whether it has to be turned over.
  u64 unorientable_parts = 0;
};

/// Winds partners alike, with each shell facing as `shells_to_turn` says.
Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions);

}  // namespace meshweld::repair
