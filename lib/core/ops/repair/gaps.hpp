// How far stitching may reach, which goes by the size of the part at hand.
#pragma once

#include <algorithm>
#include <vector>

#include "ops/repair/surface.hpp"
#include "ops/topology/components.hpp"

namespace meshweld::repair {

/// A gap is a crack only if it is this much narrower than an odd edge at it is long. Anything wider is a hole.
inline constexpr double widest_share_of_edge = 0.25;

// Shares of a part's diagonal.
inline constexpr double noise_share = 1e-5;  ///< What rounding to six digits, or a chain of float arithmetic, does.
inline constexpr double usual_gap_share = 1e-3;

/// A search in a tree costs far more than the usual work on an item.
inline constexpr u64 searches_in_a_task = 4096;

struct PartSize {
  double diagonal = 0;
  double noise = 0;  ///< Places this close differ only by rounding.
  u64 places = 0;
};

/// Here a part also takes in those whose open edges lie beside its own, as the pieces of a cracked surface do. No
/// crack runs between two parts.
struct CrackedParts {
  /// `open_edges` are those at which a crack could run. `widest_gap` is not finite unless the user gave it.
  CrackedParts(const Adjacency& adjacency, Components pieces, const View& points, const std::vector<u32>& open_edges,
               double widest_gap);

  Array<u32> part_of_place;  ///< `no_index` for a place that no face uses.
  std::vector<PartSize> sizes;
  std::vector<AlignedBox> boxes;
};

struct Gaps {
  std::span<const u32> part_of_place;
  std::span<const PartSize> sizes;
  double share;   ///< Of the diagonal. Noise is always within reach.
  double widest;  ///< Whatever the size.

  [[nodiscard]] bool are_of_one_part(u32 a, u32 b) const { return part_of_place[a] == part_of_place[b]; }
  [[nodiscard]] double noise_at(u32 place) const { return std::min(widest, sizes[part_of_place[place]].noise); }
  /// Nothing moves further.
  [[nodiscard]] double widest_at(u32 place) const {
    return std::max(noise_at(place), std::min(widest, share * sizes[part_of_place[place]].diagonal));
  }
  [[nodiscard]] Gaps times(double factor) const { return {part_of_place, sizes, share * factor, widest}; }
};

}  // namespace meshweld::repair
