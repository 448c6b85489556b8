// Repeats are found by a hash of their sides. Whether one may go is a matter of parity: each edge of a closed surface
// has an even number of faces. So repeats are joined into patches through their edges, and a patch goes if that leaves
// no more odd edges than there were.
//
// A *fin* is a sheet that is doubled back to back, has a free edge, and so encloses nothing. A wall between two solids
// is doubled too, but has no free edge. Fins are found by peeling them from their free edges inward.
#include "ops/repair/repeats.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/hash.hpp"
#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/orient.hpp"
#include "ops/repair/stitch.hpp"
#include "rules/faces.hpp"

namespace meshweld::repair {
namespace {

/// In order. A repeated face has its copy across every edge: either an edge has more faces, or the two are alone.
std::vector<u32> faces_that_may_be_repeated(const Adjacency& adjacency) {
  const FaceView& faces = adjacency.faces();
  std::vector<u32> found = parallel_select(faces.size(), [&](u32 face) {
    const auto first = static_cast<u32>(faces.start(face));
    const u32 neighbour = adjacency.face_of(adjacency.radial(first));
    return neighbour != face && neighbour == adjacency.face_of(adjacency.radial(first + 1));
  });
  for (const u32 half : adjacency.irregular_halves()) {
    if (adjacency.is_non_manifold(half)) found.push_back(adjacency.face_of(half));
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

u64 hash_of_side(u32 a, u32 b) { return Hasher().add(std::min(a, b)).add(std::max(a, b)).wide(); }

/// The same for any rotation or reversal.
u64 hash_of_sides(std::span<const u32> face) {
  u64 sum = 0;
  for_each_side(face, [&](u32 a, u32 b) { sum += hash_of_side(a, b); });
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

std::vector<Repeat> find_same_cycles(const Adjacency& adjacency) {
  using Hashed = std::pair<u64, u32>;
  const FaceView& faces = adjacency.faces();
  std::vector<Hashed> hashed;
  for (const u32 face : faces_that_may_be_repeated(adjacency)) hashed.emplace_back(hash_of_sides(faces[face]), face);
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

/// Faces that hang together through edges of two faces, and have only non-manifold edges around them.
struct RimmedPatch {
  u64 hash_of_rim = 0;
  std::vector<u32> faces;
  Point3 normal{};            ///< The sum of the faces'.
  double sum_of_lengths = 0;  ///< Of their normals.
  bool is_whole = true;
};

/// Only the patches with no vertex inside, and no face that is taken.
std::vector<RimmedPatch> find_flat_patches(const Adjacency& adjacency, const Positions& positions,
                                           const FaceSet& is_taken) {
  constexpr double least_flatness = 0.9;  // Two halves that bend by 50 degrees.
  const FaceView& faces = adjacency.faces();
  std::vector<bool> is_on_rim(adjacency.vertex_count(), false);
  for (const u32 edge : adjacency.non_manifold_edges()) {
    is_on_rim[adjacency.from(edge)] = true;
    is_on_rim[adjacency.to(edge)] = true;
  }
  const auto may_belong = [&](u32 face) {
    return !is_taken[face] && std::ranges::all_of(faces[face], [&](u32 place) { return is_on_rim[place]; });
  };

  std::vector<RimmedPatch> patches;
  FaceSet is_seen(faces.size(), false);
  for (const u32 first_half : adjacency.irregular_halves()) {
    const u32 seed = adjacency.face_of(first_half);
    if (is_seen[seed] || !may_belong(seed)) continue;
    is_seen[seed] = true;
    RimmedPatch patch{.faces = {seed}};
    for (std::size_t next = 0; next < patch.faces.size(); ++next) {
      const u32 face = patch.faces[next];
      patch.normal += face_normal(positions, faces[face]);
      patch.sum_of_lengths += length(face_normal(positions, faces[face]));
      for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half) {
        if (adjacency.is_non_manifold(half)) {
          patch.hash_of_rim += hash_of_side(adjacency.from(half), adjacency.to(half));
        } else if (!adjacency.is_paired(half) || !may_belong(adjacency.face_of(adjacency.radial(half)))) {
          patch.is_whole = false;
        } else if (const u32 neighbour = adjacency.face_of(adjacency.radial(half)); !is_seen[neighbour]) {
          is_seen[neighbour] = true;
          patch.faces.push_back(neighbour);
        }
      }
    }
    if (patch.is_whole && length(patch.normal) > least_flatness * patch.sum_of_lengths)
      patches.push_back(std::move(patch));
  }
  return patches;
}

void add_recut_repeats(const Adjacency& adjacency, const Positions& positions, std::vector<Repeat>& repeats) {
  FaceSet is_taken(adjacency.faces().size(), false);
  for (const Repeat& repeat : repeats) {
    is_taken[repeat.face] = true;
    is_taken[repeat.original] = true;
  }
  std::vector<RimmedPatch> patches = find_flat_patches(adjacency, positions, is_taken);
  std::ranges::stable_sort(patches, {}, &RimmedPatch::hash_of_rim);
  for (std::size_t k = 0; k + 1 < patches.size(); ++k) {
    const RimmedPatch& original = patches[k];
    const RimmedPatch& copy = patches[k + 1];
    if (copy.hash_of_rim != original.hash_of_rim || copy.faces.size() != original.faces.size()) continue;
    const bool is_reversed = dot(copy.normal, original.normal) < 0;
    for (std::size_t face = 0; face < copy.faces.size(); ++face)
      repeats.push_back({copy.faces[face], original.faces[face], is_reversed, !is_reversed});
    ++k;
  }
}

/// Two faces with the same places. A broken winding may make them run alike.
struct BackToBack {
  u32 front;
  u32 back;
};

struct Fins {
  std::vector<bool> holds_face;
  /// The pairs of those fins that lie on the faces around them, or are lower than the widest gap, and so cannot be
  /// seen.
  std::vector<BackToBack> flush;
};

/// Takes away pairs with a free edge, which can free the edges of others, until none is left that has one.
class Peeling {
 public:
  Peeling(const Adjacency& adjacency, std::span<const BackToBack> pairs)
      : adjacency_(adjacency),
        pairs_(pairs),
        pair_of_face_(adjacency.faces().size(), no_index),
        is_peeled_(pairs.size(), false),
        parents_(counting(pairs.size())) {
    for (u32 pair = 0; pair < pairs.size(); ++pair) {
      pair_of_face_[pairs[pair].front] = pair;
      pair_of_face_[pairs[pair].back] = pair;
    }
    std::vector<u32> waiting(parents_.begin(), parents_.end());
    while (!waiting.empty()) {
      const u32 pair = waiting.back();
      waiting.pop_back();
      if (!is_peeled_[pair] && has_free_edge(pair)) peel(pair, waiting);
    }
  }

  [[nodiscard]] bool is_in_fin(u64 face) const {
    return pair_of_face_[face] != no_index && is_peeled_[pair_of_face_[face]];
  }
  /// The lowest pair of a pair's fin.
  [[nodiscard]] u32 fin_of(u32 pair) { return UnionFind{parents_.data()}.find(pair); }

 private:
  /// Where more sheets meet than any real mesh has, looking round the edge for each of them would take too long.
  static constexpr u32 most_faces_on_edge = 64;

  /// The faces on a side's edge that are not of its own pair, or nothing if there are too many.
  [[nodiscard]] std::optional<std::vector<u32>> neighbours_across(u32 side) const {
    const u32 own_pair = pair_of_face_[adjacency_.face_of(side)];
    std::vector<u32> faces;
    for (u32 half = adjacency_.radial(side); half != side; half = adjacency_.radial(half)) {
      if (pair_of_face_[adjacency_.face_of(half)] != own_pair) faces.push_back(adjacency_.face_of(half));
      if (faces.size() > most_faces_on_edge) return std::nullopt;
    }
    return faces;
  }

  [[nodiscard]] std::pair<u32, u32> sides_of(u32 pair) const {
    const u64 face = pairs_[pair].front;
    return {static_cast<u32>(adjacency_.faces().start(face)), static_cast<u32>(adjacency_.faces().start(face + 1))};
  }

  [[nodiscard]] bool has_free_edge(u32 pair) const {
    for (auto [side, end] = sides_of(pair); side < end; ++side) {
      const auto neighbours = neighbours_across(side);
      if (neighbours && std::ranges::all_of(*neighbours, [&](u32 face) { return is_in_fin(face); })) return true;
    }
    return false;
  }

  void peel(u32 pair, std::vector<u32>& waiting) {
    is_peeled_[pair] = true;
    for (auto [side, end] = sides_of(pair); side < end; ++side) {
      for (const u32 face : neighbours_across(side).value_or(std::vector<u32>{})) {
        if (is_in_fin(face)) {
          UnionFind{parents_.data()}.join(pair, pair_of_face_[face]);
        } else if (pair_of_face_[face] != no_index) {
          waiting.push_back(pair_of_face_[face]);
        }
      }
    }
  }

  const Adjacency& adjacency_;
  std::span<const BackToBack> pairs_;
  Array<u32> pair_of_face_;
  std::vector<bool> is_peeled_;
  Array<u32> parents_;
};

/// For each place of a fin, the faces at it that are in no fin.
using Surroundings = std::unordered_map<u32, std::vector<u32>>;

Surroundings surroundings_of(const FaceView& faces, const Peeling& peeling, std::span<const BackToBack> pairs) {
  Surroundings around;
  for (const BackToBack& pair : pairs) {
    if (!peeling.is_in_fin(pair.front)) continue;
    for (const u32 place : faces[pair.front]) around.try_emplace(place);
  }
  if (around.empty()) return around;
  const auto is_on_fin = [&](u32 place) { return around.contains(place); };
  const auto touches_fin = [&](u32 f) { return !peeling.is_in_fin(f) && std::ranges::any_of(faces[f], is_on_fin); };
  for (const u32 face : parallel_select(faces.size(), touches_fin)) {
    for (const u32 place : faces[face]) {
      if (is_on_fin(place)) around[place].push_back(face);
    }
  }
  return around;
}

/// Whether all of a face is near the faces around it.
bool is_flush(const Surface& surface, std::span<const u32> face, const Surroundings& around, double widest_gap) {
  const Positions positions = surface.positions();
  const auto is_near = [&](const Point3& point) {
    for (const u32 place : face) {
      for (const u32 neighbour : around.at(place)) {
        const std::span<const u32> other = surface.view()[neighbour];
        for (std::size_t k = 1; k + 1 < other.size(); ++k) {
          const std::array corners{positions[other[0]], positions[other[k]], positions[other[k + 1]]};
          if (distance_to_triangle(point, corners) <= widest_gap) return true;
        }
      }
    }
    return false;
  };
  return holds_all_over(positions, face, is_near);
}

Fins find_fins(const Surface& surface, const Adjacency& adjacency, std::span<const BackToBack> pairs,
               const Gaps& gaps) {
  const FaceView faces = surface.view();
  Peeling peeling(adjacency, pairs);
  const Surroundings around = surroundings_of(faces, peeling, pairs);
  const std::vector<u32> peeled =
      parallel_select(pairs.size(), [&](u32 p) { return peeling.is_in_fin(pairs[p].front); });

  std::vector<bool> stands_out(pairs.size(), false);
  for (const u32 pair : peeled) {
    const u32 fin = peeling.fin_of(pair);
    const std::span<const u32> front = faces[pairs[pair].front];
    stands_out[fin] = stands_out[fin] || !is_flush(surface, front, around, gaps.widest_at(front[0]));
  }
  Fins fins{std::vector<bool>(faces.size(), false), {}};
  for (const u32 pair : peeled) {
    fins.holds_face[pairs[pair].front] = true;
    fins.holds_face[pairs[pair].back] = true;
    if (!stands_out[peeling.fin_of(pair)]) fins.flush.push_back(pairs[pair]);
  }
  return fins;
}

/// What becomes of some edges if faces go.
struct EdgeChange {
  u64 made_even = 0;
  u64 made_odd = 0;
  u64 borders_opened = 0;  ///< Of a doubled sheet that nothing else touches. They do not count as made odd.

  void add_edge(u32 faces, u32 removed) {
    if (removed % 2 == 0) return;
    if (faces % 2 == 1) {
      ++made_even;
    } else {
      ++(faces - removed == 1 ? borders_opened : made_odd);
    }
  }

  void add(const EdgeChange& more) {
    made_even += more.made_even;
    made_odd += more.made_odd;
    borders_opened += more.borders_opened;
  }

  /// A part of a doubled sheet does not go without the rest.
  [[nodiscard]] bool does_harm() const { return made_odd > (borders_opened != 0 ? 0 : made_even); }
};

/// One half-edge for each.
std::vector<u32> edges_of(const std::vector<Repeat>& repeats, const Adjacency& adjacency) {
  std::vector<bool> is_seen(adjacency.size(), false);
  std::vector<u32> edges;
  for (const Repeat& repeat : repeats) {
    for (auto half = static_cast<u32>(adjacency.faces().start(repeat.face));
         half < adjacency.faces().start(repeat.face + 1); ++half) {
      if (is_seen[half] || adjacency.is_collapsed(half)) continue;
      edges.push_back(half);
      adjacency.for_each_on_edge(half, [&](u32 other) { is_seen[other] = true; });
    }
  }
  return edges;
}

/// The repeats in those patches whose removal leaves no more odd edges.
std::vector<Repeat> in_needless_patches(const Adjacency& adjacency, std::vector<Repeat> repeats) {
  if (repeats.empty()) return repeats;
  std::vector<u32> repeat_of_face(adjacency.faces().size(), no_index);
  for (u32 k = 0; k < repeats.size(); ++k) repeat_of_face[repeats[k].face] = k;

  Array<u32> parents = counting(repeats.size());
  const UnionFind patches{parents.data()};
  std::vector<EdgeChange> changes(repeats.size());  // First at some repeat on each edge, and then for each patch.
  for (const u32 edge : edges_of(repeats, adjacency)) {
    u32 faces = 0;
    u32 removed = 0;
    u32 last_repeat = no_index;
    adjacency.for_each_on_edge(edge, [&](u32 half) {
      ++faces;
      const u32 repeat = repeat_of_face[adjacency.face_of(half)];
      if (repeat == no_index) return;
      if (removed != 0) patches.join(last_repeat, repeat);
      last_repeat = repeat;
      ++removed;
    });
    if (removed != 0) changes[last_repeat].add_edge(faces, removed);
  }
  for (u32 k = 0; k < repeats.size(); ++k) {
    if (patches.find(k) != k) changes[patches.find(k)].add(changes[k]);
  }
  const auto change_at = [&](const Repeat& repeat) { return changes[patches.find(repeat_of_face[repeat.face])]; };
  std::erase_if(repeats, [&](const Repeat& repeat) { return change_at(repeat).does_harm(); });
  const bool is_open_anyway = !adjacency.open_edges().empty();
  for (Repeat& repeat : repeats) {
    const EdgeChange change = change_at(repeat);
    repeat.would_open = change.borders_opened > (is_open_anyway ? change.made_even : 0);
  }
  return repeats;
}

FaceSet set_of(std::span<const Repeat> repeats, u64 face_count) {
  FaceSet set(face_count, false);
  for (const Repeat& repeat : repeats) set[repeat.face] = true;
  return set;
}

/// The faces that `orient` would turn if some others were gone.
FaceSet inward_faces_without(const Surface& surface, const FaceSet& left_out) {
  const CleanFaces rest = faces_without(surface, left_out);
  const Adjacency adjacency({rest.indices, rest.offsets}, surface.place_count());
  const Winding winding = find_winding(adjacency, {}, surface.positions());
  FaceSet inward(left_out.size(), false);
  for (u64 face = 0, kept = 0; face < left_out.size(); ++face) {
    if (!left_out[face]) inward[face] = winding.turns[kept++];
  }
  return inward;
}

/// The repeats, but where an original faces inward and has a reversed copy, the original in that copy's stead.
FaceSet inner_copies(const Surface& surface, const std::vector<Repeat>& repeats, const Fins& fins) {
  FaceSet dropped = set_of(repeats, surface.view().size());
  if (std::ranges::none_of(repeats, &Repeat::is_reversed)) return dropped;
  FaceSet left_out = dropped;
  if (!fins.holds_face[repeats.front().face]) {
    for (u64 face = 0; face < dropped.size(); ++face) left_out[face] = dropped[face] || fins.holds_face[face];
  }
  const FaceSet inward = inward_faces_without(surface, left_out);
  for (const Repeat& repeat : repeats) {
    if (!repeat.is_reversed || !inward[repeat.original] || dropped[repeat.original]) continue;
    dropped[repeat.original] = true;
    dropped[repeat.face] = false;
  }
  return dropped;
}

/// Each original with its first copy.
std::vector<BackToBack> first_pairs(const std::vector<Repeat>& repeats) {
  std::vector<BackToBack> pairs;
  for (const Repeat& repeat : repeats) {
    if (pairs.empty() || pairs.back().front != repeat.original) pairs.push_back({repeat.original, repeat.face});
  }
  return pairs;
}

struct Needless {
  FaceSet faces;
  std::vector<Backs::Dropped> on_trial{};
};

Needless inner_copies_on_trial(const Surface& surface, const std::vector<Repeat>& repeats, const Fins& fins) {
  Needless needless{inner_copies(surface, repeats, fins)};
  const Array<u64>& sources = surface.faces.face_sources;
  for (const Repeat& repeat : repeats) {
    const bool looks_different = !surface.look_alike(repeat.face, repeat.original);
    if (!repeat.is_reversed || !(repeat.would_open || looks_different)) continue;
    const bool drops_copy = needless.faces[repeat.face];
    needless.on_trial.push_back({sources[drops_copy ? repeat.face : repeat.original],
                                 sources[drops_copy ? repeat.original : repeat.face], looks_different});
  }
  return needless;
}

/// The needless faces of the first of four kinds that has any.
std::optional<Needless> find_needless_faces(const Surface& surface, const Adjacency& adjacency, const Gaps& gaps,
                                            const std::vector<u64>& staying) {
  std::vector<Repeat> repeats = find_repeats(adjacency, surface.positions());
  const auto stays = [&](u32 face) { return std::ranges::binary_search(staying, surface.faces.face_sources[face]); };
  std::erase_if(repeats, [&](const Repeat& repeat) { return stays(repeat.face) || stays(repeat.original); });
  if (repeats.empty()) return std::nullopt;
  const u64 face_count = surface.view().size();
  const auto needless_among = [&](const auto& is_candidate) {
    std::vector<Repeat> candidates;
    for (const Repeat& repeat : repeats) {
      if (is_candidate(repeat)) candidates.push_back(repeat);
    }
    return in_needless_patches(adjacency, std::move(candidates));
  };

  // 1. Copies that are wound alike, so that a wall between solids survives in a mesh that is doubled as a whole.
  std::vector<Repeat> needless = needless_among([](const Repeat& repeat) { return repeat.has_earlier_alike; });
  if (!needless.empty()) return Needless{set_of(needless, face_count)};

  // 2. Both sides of the fins that cannot be seen.
  const Fins fins = find_fins(surface, adjacency, first_pairs(repeats), gaps);
  if (!fins.flush.empty()) {
    FaceSet both_sides(face_count, false);
    for (const BackToBack& pair : fins.flush) {
      both_sides[pair.front] = true;
      both_sides[pair.back] = true;
    }
    return Needless{both_sides};
  }

  // 3. The inner side of a doubled solid, judged without the fins that stand on it.
  needless = needless_among([&](const Repeat& repeat) { return !fins.holds_face[repeat.face]; });
  // 4. One side of whatever else is doubled.
  if (needless.empty()) needless = in_needless_patches(adjacency, repeats);
  if (needless.empty()) return std::nullopt;
  return inner_copies_on_trial(surface, needless, fins);
}

}  // namespace

std::vector<Repeat> find_repeats(const Adjacency& adjacency, const Positions& positions) {
  std::vector<Repeat> repeats = find_same_cycles(adjacency);
  if (!adjacency.non_manifold_edges().empty()) add_recut_repeats(adjacency, positions, repeats);
  return repeats;
}

bool drop_repeats(Surface& surface, const Gaps& gaps, Backs& backs) {
  const std::optional<Needless> needless = find_needless_faces(surface, surface.adjacency(), gaps, backs.staying);
  if (!needless) return false;
  if (stitch(surface, gaps.times(0))) return true;
  if (!needless->on_trial.empty() && !backs.before_trial) backs.before_trial.emplace(surface);
  backs.on_trial.insert(backs.on_trial.end(), needless->on_trial.begin(), needless->on_trial.end());
  for (const u64 source : surface.drop_faces(needless->faces)) surface.repeats.push_back(source);
  return true;
}

}  // namespace meshweld::repair
