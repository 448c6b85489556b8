// The triangles that close one hole.
#pragma once

#include <optional>
#include <vector>

#include "mesh/face_tree.hpp"

namespace meshweld::repair {

enum class HoleShape {
  bent,  ///< One rim.
  flat,  ///< One rim, and those of any islands.
  band,  ///< Two rims side by side.
};

/// The corners of each rim, in the order in which the patch is wound.
struct Hole {
  std::vector<u32> places;
  std::vector<Point3> points;
  std::vector<Point3> normals;  ///< Unit ones, of the face beyond the side from each corner to the next.
  std::vector<u32> loop_ends;
  HoleShape shape = HoleShape::bent;
};

/// What a patch has to keep clear of.
struct Obstacles {
  const FaceTree& faces;
  std::span<const u32> part_of_face;
  std::span<const std::pair<u32, u32>> edges;  ///< Between places of rims, each from its lower end, in order.
};

struct Patch {
  std::vector<CornerTriple> triangles;
  std::optional<Point3> centre{};  ///< A further corner, after the hole's.
  Point3 lift{};                   ///< How far that stands off the middle of the rim.

  /// Counts of its triangles, the worst kind first.
  struct Flaws {
    u64 on_old_edge = 0;  ///< With a chord that is an edge already, and would become non-manifold.
    u64 without_area = 0;
    u64 crossing_own_part = 0;
    u64 crossing_other_parts = 0;
    auto operator<=>(const Flaws&) const = default;
  };
  Flaws flaws{};

  [[nodiscard]] Triangle triangle(const Hole& hole, const CornerTriple& corners) const;
};

/// The first of several kinds of patch that has no flaw, or else the one with the fewest. No chord of it
/// is an edge already. It is empty if the rims of the hole are better patched one by one.
Patch patch_for(const Hole& hole, u32 part, const Obstacles& obstacles);

/// No patch of the hole reaches beyond this.
AlignedBox room_for_patch(const Hole& hole);

}  // namespace meshweld::repair
