#include "ops/repair/fins.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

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

/// Whether a face's corners, the middles of its sides and its centre are all near the faces around it.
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
  Point3 centre{};
  bool outline_is_near = true;
  for_each_side(face, [&](u32 from, u32 to) {
    centre += positions[from] / static_cast<double>(face.size());
    outline_is_near = outline_is_near && is_near(positions[from]) && is_near(positions[from] / 2 + positions[to] / 2);
  });
  return outline_is_near && is_near(centre);
}

}  // namespace

Fins find_fins(const Surface& surface, const Adjacency& adjacency, std::span<const BackToBack> pairs,
               double widest_gap) {
  const FaceView faces = surface.view();
  Peeling peeling(adjacency, pairs);
  const Surroundings around = surroundings_of(faces, peeling, pairs);
  const std::vector<u32> peeled =
      parallel_select(pairs.size(), [&](u32 p) { return peeling.is_in_fin(pairs[p].front); });

  std::vector<bool> stands_out(pairs.size(), false);
  for (const u32 pair : peeled) {
    const u32 fin = peeling.fin_of(pair);
    stands_out[fin] = stands_out[fin] || !is_flush(surface, faces[pairs[pair].front], around, widest_gap);
  }
  Fins fins{std::vector<bool>(faces.size(), false), {}};
  for (const u32 pair : peeled) {
    fins.holds_face[pairs[pair].front] = true;
    fins.holds_face[pairs[pair].back] = true;
    if (!stands_out[peeling.fin_of(pair)]) fins.flush.push_back(pairs[pair]);
  }
  return fins;
}

}  // namespace meshweld::repair
