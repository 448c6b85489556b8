#include "mesh/face_tree.hpp"

#include <algorithm>
#include <numeric>

#include "mesh/adjacency.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/partition.hpp"

namespace meshweld {
namespace {

/// Whether a ring of neighbours, each measured from their vertex, goes once around it when seen along some direction.
/// The margin is far above rounding.
bool is_plain_ring(std::span<const Point3> ring) {
  constexpr double least_squared_sine = 1e-8;
  Point3 direction{};
  Point3 last = ring.back();
  for (const Point3& next : ring) {
    direction += cross(last, next);
    last = next;
  }
  direction = unit_or_zero(direction);
  const Point3 sideways = cross(direction, last);
  int turns = 0;
  for (const Point3& next : ring) {
    const double sine = dot(direction, cross(last, next));
    const double least = least_squared_sine * dot(last, last) * dot(next, next);
    if (!(sine > 0 && sine * sine > least && least >= std::numeric_limits<double>::min())) return false;
    turns += static_cast<int>(dot(sideways, last) < 0) & static_cast<int>(dot(sideways, next) >= 0);
    last = next;
  }
  return turns == 1;
}

/// For each corner of some triangles, its vertex if it belongs to a closed fan with such a ring, and otherwise
/// `no_index`. No two triangles of that fan can cross. A vertex has one at most.
Array<u32> hubs_of_plain_fans(const FaceView& triangles, const Positions& positions) {
  const Adjacency adjacency(triangles, positions.size());
  Array<u32> corner_at = filled(positions.size(), no_index);
  parallel_for(adjacency.size(), [&](u64 c) { atomic_store(corner_at[triangles.indices[c]], static_cast<u32>(c)); });
  for (const u32 half : adjacency.irregular_halves()) {
    corner_at[adjacency.from(half)] = no_index;
    corner_at[adjacency.to(half)] = no_index;
  }
  Array<u32> hubs = filled(adjacency.size(), no_index);
  parallel_blocks(positions.size(), [&](u64 begin, u64 end) {
    std::vector<u32> corners;
    std::vector<Point3> ring;
    for (auto vertex = static_cast<u32>(begin); vertex < end; ++vertex) {
      if (corner_at[vertex] == no_index) continue;
      corners.clear();
      ring.clear();
      const Point3 centre = positions[vertex];
      u32 corner = corner_at[vertex];
      do {
        corners.push_back(corner);
        ring.push_back(positions[adjacency.to(corner)] - centre);
        corner = adjacency.next(adjacency.radial(corner));
      } while (corner != corner_at[vertex]);
      if (!is_plain_ring(ring)) continue;
      for (const u32 member : corners) hubs[member] = vertex;
    }
  });
  return hubs;
}

}  // namespace

FaceTree::FaceTree(const FaceView& faces, const Positions& positions, std::span<const u32> chosen)
    : positions_(positions),
      pieces_(pieces_of(faces, positions, chosen)),
      tree_(pieces_.faces.size(), [&](u32 piece) { return box_of(triangle_of(piece)); }) {}

FaceTree::Pieces FaceTree::pieces_of(const FaceView& faces, const Positions& positions, std::span<const u32> chosen) {
  std::vector<u64> starts(divide_up(chosen.size(), block_size()) + 1, 0);
  parallel_blocks(chosen.size(), [&](u64 begin, u64 end) {
    u64 triangles = 0;
    for (const u32 face : chosen.subspan(begin, end - begin)) triangles += std::max<u64>(faces[face].size(), 2) - 2;
    starts[begin / block_size() + 1] = triangles;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Pieces pieces{Array<u32>(3 * starts.back()), Array<u32>(starts.back())};
  const std::vector<u64> ends = map_blocks(chosen.size(), [&](u64 begin, u64 end) {
    u64 piece = starts[begin / block_size()];
    PolygonCutter cutter;
    for (const u32 number : chosen.subspan(begin, end - begin)) {
      const std::span<const u32> face = faces[number];
      for (const auto [a, b, c] : cutter.cut(positions, face)) {
        if (!has_area({positions[face[a]], positions[face[b]], positions[face[c]]})) continue;
        std::ranges::copy(std::array{face[a], face[b], face[c]}, &pieces.vertices[3 * piece]);
        pieces.faces[piece++] = number;
      }
    }
    return piece;
  });

  // Triangles without area have left gaps.
  u64 count = 0;
  for (std::size_t block = 0; block < ends.size(); ++block) {
    const u64 size = ends[block] - starts[block];
    if (count != starts[block] && size != 0) {
      std::memmove(&pieces.vertices[3 * count], &pieces.vertices[3 * starts[block]], 3 * size * sizeof(u32));
      std::memmove(&pieces.faces[count], &pieces.faces[starts[block]], size * sizeof(u32));
    }
    count += size;
  }
  pieces.vertices.resize(3 * count);
  pieces.faces.resize(count);
  return pieces;
}

FaceTree::Spine::Spine(const Triangle& corners) {
  const auto squared_side = [&](std::size_t k) {
    const Point3 side = corners[(k + 1) % 3] - corners[k];
    return dot(side, side);
  };
  const auto longest = static_cast<std::size_t>(largest_axis({squared_side(0), squared_side(1), squared_side(2)}));
  from = corners[longest];
  to = corners[(longest + 1) % 3];
  margin = distance_to_segment(corners[(longest + 2) % 3], from, to);
}

std::vector<u32> FaceTree::crossing_faces() const {
  const Array<u32> hubs = hubs_of_plain_fans({pieces_.vertices}, positions_);
  const auto share_no_plain_fan = [all = hubs.data()](u64 a, u64 b) {
    unsigned shared = 0;
    for (const u32 hub : std::span(all + 3 * a, 3)) {
      const unsigned is_in_other =
          unsigned{hub == all[3 * b]} | unsigned{hub == all[3 * b + 1]} | unsigned{hub == all[3 * b + 2]};
      shared |= is_in_other & unsigned{hub != no_index};
    }
    return shared == 0;
  };
  constexpr u64 items_for_a_test = 128;  // The limit goes by the block size, so that tests can make it small.
  const auto most_tests = static_cast<u32>(block_size() / items_for_a_test);
  const auto cross = [&](u32 a, u32 b) { return triangles_cross(triangle_of(a), triangle_of(b)); };
  const BoxTree::InPairs pieces = tree_.items_in_pairs(share_no_plain_fan, cross, most_tests);

  std::vector<Triangle> crowded(pieces.crowded.size());
  std::vector<u8> is_crossing(crowded.size());
  parallel_for(crowded.size(), [&](u64 k) {
    crowded[k] = triangle_of(pieces.crowded[k]);
    is_crossing[k] = std::ranges::binary_search(pieces.found, pieces.crowded[k]) ? 1 : 0;
  });
  mark_crossings_by_partition(crowded, is_crossing);
  std::vector<u32> more = parallel_select(crowded.size(), [&](u32 k) { return is_crossing[k] != 0; });
  for (u32& piece : more) piece = pieces.crowded[piece];

  std::vector<u32> faces;
  std::ranges::set_union(pieces.found, more, std::back_inserter(faces));
  for (u32& piece : faces) piece = pieces_.faces[piece];
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  return faces;
}

/// Two triangles judge the edge between them alike, so a ray through it passes just one.
int FaceTree::passage_of_ray(const Point3& origin, const Triangle& corners) {
  bool is_inside = false;
  for (std::size_t k = 0; k < 3; ++k) {
    Point3 low = corners[k];
    Point3 high = corners[(k + 1) % 3];
    if (high.y < low.y) std::swap(low, high);
    if (origin.y < low.y || origin.y >= high.y) continue;
    const double z = low.z + (high.z - low.z) * ((origin.y - low.y) / (high.y - low.y));
    if (origin.z < z) is_inside = !is_inside;
  }
  const Point3 normal = winding_normal(corners[0], corners[1], corners[2]);
  if (!is_inside || (dot(corners[0] - origin, normal) > 0) != (normal.x > 0)) return 0;
  return normal.x > 0 ? 1 : -1;
}

AlignedBox box_of(const Positions& positions, std::span<const u32> face) {
  AlignedBox box;
  Point3 sum{};
  for (const u32 vertex : face) {
    const Point3 corner = positions[vertex];
    box.add(corner);
    sum += corner;
  }
  if (is_finite(sum)) return box;
  box = {};
  for (const u32 vertex : face) {
    if (const Point3 corner = positions[vertex]; is_finite(corner)) box.add(corner);
  }
  return box;
}

std::vector<u32> faces_near(const FaceView& faces, const Positions& positions, std::vector<AlignedBox> boxes) {
  std::erase_if(boxes, [](const AlignedBox& box) { return !is_finite(box.low) || !is_finite(box.high); });
  const BoxTree tree(boxes.size(), [&](u32 box) { return boxes[box]; });
  const auto is_near = [&](const AlignedBox& box) { return tree.any_in(box, [](u32 /*box*/) { return true; }); };
  constexpr u32 faces_in_a_run = 16;  // Most runs of faces are far from every box.
  return collect_blocks<u32>(
      divide_up(faces.size(), faces_in_a_run),
      [&](u64 run, std::vector<u32>& near) {
        const auto first = static_cast<u32>(run * faces_in_a_run);
        const auto end = static_cast<u32>(std::min<u64>(faces.size(), first + u64{faces_in_a_run}));
        if (!is_near(
                box_of(positions, faces.indices.subspan(faces.start(first), faces.start(end) - faces.start(first)))))
          return;
        for (u32 face = first; face < end; ++face) {
          if (is_near(box_of(positions, faces[face]))) near.push_back(face);
        }
      },
      block_size() / faces_in_a_run);
}

}  // namespace meshweld
