#include "ops/topology/pinches.hpp"

#include <algorithm>

#include "meshweld/faces.hpp"
#include "ops/topology/fans.hpp"

namespace meshweld {
namespace {

struct Pinches {
  u64 edges;
  u64 fans;
};

template <class IsMerged>
Pinches count_pinches(const CleanFaces& faces, u64 vertex_count, const IsMerged& is_merged) {
  const CleanFaces proper = clean_faces({faces.indices, faces.offsets});
  const Adjacency adjacency({proper.indices, proper.offsets}, vertex_count);
  const auto starts_at_merged = [&](u32 half) { return is_merged(adjacency.from(half)); };
  const auto touches_merged = [&](u32 half) { return starts_at_merged(half) || is_merged(adjacency.to(half)); };
  const auto is_pinch = [&](const FanCorner& fan) { return fan.corner == fan.first && starts_at_merged(fan.corner); };
  return {static_cast<u64>(std::ranges::count_if(adjacency.non_manifold_edges(), touches_merged)),
          static_cast<u64>(std::ranges::count_if(further_fans(adjacency), is_pinch))};
}

}  // namespace

bool merging_pinches(const FaceView& faces, std::span<const u32> remap) {
  constexpr u32 several = 2;
  Array<u32> members(remap.size(), 0);
  parallel_for(remap.size(), [&](u64 vertex) {
    if (remap[vertex] != no_index && atomic_replace(members[remap[vertex]], 0, 1) != 0)
      atomic_store(members[remap[vertex]], several);
  });
  const auto is_merged_after = [&](u32 vertex) { return members[vertex] == several; };
  const auto is_merged_before = [&](u32 vertex) { return remap[vertex] != no_index && is_merged_after(remap[vertex]); };

  CleanFaces near;
  if (!faces.offsets.empty() || faces.arity != 3) near.offsets.push_back(0);
  const auto is_near = [&](u32 face) { return std::ranges::any_of(faces[face], is_merged_before); };
  for (const u32 face : parallel_select(faces.size(), is_near)) {
    const auto is_dropped = [&](u32 vertex) { return remap[vertex] == no_index; };
    if (std::ranges::any_of(faces[face], is_dropped)) continue;
    near.indices.insert(near.indices.end(), faces[face].begin(), faces[face].end());
    if (!near.offsets.empty()) near.offsets.push_back(near.indices.size());
  }
  CleanFaces merged = near;
  for (u32& vertex : merged.indices) vertex = remap[vertex];

  const Pinches after = count_pinches(merged, remap.size(), is_merged_after);
  if (after.edges + after.fans == 0) return false;
  const Pinches before = count_pinches(near, remap.size(), is_merged_before);
  return after.edges > before.edges || after.fans > before.fans;
}

}  // namespace meshweld
