#include "ops/repair/repeats.hpp"

#include <algorithm>
#include <tuple>

#include "base/hash.hpp"
#include "base/union_find.hpp"
#include "ops/repair/fins.hpp"
#include "ops/repair/orient.hpp"
#include "rules/faces.hpp"

namespace meshweld::repair {
namespace {

/// A repeated face has its copy across every edge.
bool may_be_repeated(const Adjacency& adjacency, u32 face) {
  const auto first = static_cast<u32>(adjacency.faces().start(face));
  const u32 neighbour = adjacency.face_of(adjacency.radial(first));
  bool has_one_neighbour = true;
  for (u32 half = first; half < adjacency.faces().start(face + 1); ++half) {
    if (adjacency.is_open(half)) return false;
    if (adjacency.is_crowded(half)) return true;
    has_one_neighbour = has_one_neighbour && adjacency.face_of(adjacency.radial(half)) == neighbour;
  }
  return has_one_neighbour;
}

/// The same for any rotation or reversal.
u64 hash_of_sides(std::span<const u32> face) {
  u64 sum = 0;
  for_each_side(face, [&](u32 a, u32 b) { sum += Hasher().add(std::min(a, b)).add(std::max(a, b)).wide(); });
  return sum;
}

bool is_rotation_of(std::span<const u32> a, std::span<const u32> b) {
  if (a.size() != b.size()) return false;
  const std::size_t start_a = least_rotation(a);
  const std::size_t start_b = least_rotation(b);
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (a[(start_a + k) % a.size()] != b[(start_b + k) % b.size()]) return false;
  }
  return true;
}

/// The repeats in those patches whose removal leaves no more odd edges. The rim of a doubled sheet that nothing else
/// touches is no closed edge, and does not count.
std::vector<Repeat> in_needless_patches(const Adjacency& adjacency, std::vector<Repeat> repeats) {
  if (repeats.empty()) return repeats;
  const FaceView& faces = adjacency.faces();
  std::vector<u32> repeat_of_face(faces.size(), no_index);
  for (u32 k = 0; k < repeats.size(); ++k) repeat_of_face[repeats[k].face] = k;

  Array<u32> parents = counting(repeats.size());
  const UnionFind patches{parents.data()};
  std::vector<i64> more_odd_edges(repeats.size(), 0);
  for (const u32 edge : adjacency.edges_where([&](u32 half) { return !adjacency.is_open(half); })) {
    u32 uses = 0;
    u32 removed = 0;
    u32 patch = no_index;
    adjacency.for_each_on_edge(edge, [&](u32 half) {
      ++uses;
      const u32 repeat = repeat_of_face[adjacency.face_of(half)];
      if (repeat == no_index) return;
      if (removed++ != 0) patches.join(patch, repeat);
      patch = repeat;
    });
    const bool is_free_rim = uses - removed == 1 && uses % 2 == 0;
    if (removed % 2 == 1 && !is_free_rim) more_odd_edges[patch] += uses % 2 == 0 ? 1 : -1;
  }
  for (u32 k = 0; k < repeats.size(); ++k) {
    if (patches.find(k) != k) more_odd_edges[patches.find(k)] += more_odd_edges[k];
  }
  std::erase_if(repeats,
                [&](const Repeat& repeat) { return more_odd_edges[patches.find(repeat_of_face[repeat.face])] > 0; });
  return repeats;
}

CleanFaces faces_without(const Surface& surface, const std::vector<bool>& is_dropped) {
  FaceList list(surface);
  for (u64 face = 0; face < is_dropped.size(); ++face) {
    if (is_dropped[face]) list.replace(face);
  }
  return list.take();
}

/// Orients what would be left, and keeps the reversed copy of each face that this would turn.
void keep_outer_sides(const Surface& surface, const std::vector<Repeat>& repeats, const Fins& fins,
                      std::vector<bool>& is_dropped) {
  if (std::ranges::none_of(repeats, &Repeat::is_reversed)) return;
  std::vector<bool> is_left_out = is_dropped;
  if (!fins.holds_face[repeats.front().face]) {
    for (u64 face = 0; face < is_dropped.size(); ++face) is_left_out[face] = is_dropped[face] || fins.holds_face[face];
  }
  const CleanFaces rest = faces_without(surface, is_left_out);
  const Adjacency adjacency({rest.indices, rest.offsets}, surface.place_count());
  const Winding winding = find_winding(adjacency, plain_partners(adjacency), surface.positions());
  std::vector<bool> faces_inward(is_dropped.size(), false);
  for (u64 face = 0, kept = 0; face < is_dropped.size(); ++face) {
    if (!is_left_out[face]) faces_inward[face] = winding.turns[kept++];
  }
  for (const Repeat& repeat : repeats) {
    if (!repeat.is_reversed || !faces_inward[repeat.original] || is_dropped[repeat.original]) continue;
    is_dropped[repeat.original] = true;
    is_dropped[repeat.face] = false;
  }
}

}  // namespace

std::vector<Repeat> find_repeats(const Adjacency& adjacency) {
  using Hashed = std::pair<u64, u32>;
  const FaceView& faces = adjacency.faces();
  std::vector<Hashed> hashed = collect_blocks<Hashed>(faces.size(), [&](u64 face, std::vector<Hashed>& found) {
    if (may_be_repeated(adjacency, static_cast<u32>(face))) found.emplace_back(hash_of_sides(faces[face]), face);
  });
  std::sort(hashed.begin(), hashed.end());

  std::vector<Repeat> repeats;
  std::vector<u32> backwards;
  for (std::size_t first = 0, next = 1; first < hashed.size(); first = next++) {
    const u32 original = hashed[first].second;
    backwards.assign(faces[original].rbegin(), faces[original].rend());
    bool has_reversed_copy = false;
    for (; next < hashed.size() && hashed[next].first == hashed[first].first; ++next) {
      const u32 face = hashed[next].second;
      if (is_rotation_of(faces[face], faces[original])) {
        repeats.push_back({face, original, false, true});
      } else if (is_rotation_of(faces[face], backwards)) {
        repeats.push_back({face, original, true, std::exchange(has_reversed_copy, true)});
      }
    }
  }
  return repeats;
}

std::vector<bool> needless_faces(const Surface& surface, const Adjacency& adjacency, double widest_gap) {
  const std::vector<Repeat> repeats = find_repeats(adjacency);
  if (repeats.empty()) return {};
  std::vector<Repeat> alike;
  std::vector<BackToBack> pairs;
  for (const Repeat& repeat : repeats) {
    if (repeat.has_earlier_alike) alike.push_back(repeat);
    if (pairs.empty() || pairs.back().front != repeat.original) pairs.push_back({repeat.original, repeat.face});
  }
  std::vector<bool> is_dropped(surface.view().size(), false);

  // Copies that are wound alike go first, so that a wall between solids survives in a mesh that is doubled as a whole.
  alike = in_needless_patches(adjacency, std::move(alike));
  for (const Repeat& repeat : alike) is_dropped[repeat.face] = true;
  if (!alike.empty()) return is_dropped;

  const Fins fins = find_fins(surface, adjacency, pairs, widest_gap);
  for (const BackToBack& pair : fins.flush) {
    is_dropped[pair.front] = true;
    is_dropped[pair.back] = true;
  }
  if (!fins.flush.empty()) return is_dropped;

  // A doubled solid is judged without the fins that stand on it.
  std::vector<Repeat> needless = repeats;
  std::erase_if(needless, [&](const Repeat& repeat) { return fins.holds_face[repeat.face]; });
  needless = in_needless_patches(adjacency, std::move(needless));
  if (needless.empty()) needless = in_needless_patches(adjacency, repeats);
  for (const Repeat& repeat : needless) is_dropped[repeat.face] = true;
  keep_outer_sides(surface, needless, fins, is_dropped);
  return needless.empty() ? std::vector<bool>{} : is_dropped;
}

void drop_repeats(Surface& surface, const std::vector<bool>& is_dropped) {
  for (u64 face = 0; face < is_dropped.size(); ++face) {
    if (is_dropped[face]) surface.repeats.push_back(surface.faces.face_sources[face]);
  }
  surface.faces = faces_without(surface, is_dropped);
}

}  // namespace meshweld::repair
