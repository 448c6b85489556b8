// A shell lies inside another if its box does, and a ray from a point of it crosses the other an odd number of times.
// All rays run along x. Their origins go in a tree, and each face looks up the rays that can meet it.
#include "ops/topology/facing.hpp"

#include <algorithm>
#include <array>

#include "mesh/face_geometry.hpp"

namespace meshweld {
namespace {

/// Whether the ray from `origin` towards +x crosses a triangle. Two triangles judge the edge between them alike, so a
/// ray through it crosses just one.
bool ray_crosses(const Point3& origin, const std::array<Point3, 3>& corners) {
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
  return is_inside && (dot(corners[0] - origin, normal) > 0) == (normal.x > 0);
}

/// A point just inside a closed shell, and so not on a wall that it shares with a neighbour.
Point3 point_inside(const Shells& shells, const Shell& shell, const FaceView& faces, const Positions& positions) {
  constexpr double share_of_thickness = 1e-3;
  const std::span<const u32> face = faces[shell.largest_face];
  Point3 centre{};
  for (const u32 vertex : face) centre += positions[vertex] / static_cast<double>(face.size());
  const double thickness = shell.volume / (shell.area_with + shell.area_against);
  const double depth = share_of_thickness * (shells.is_against[shell.largest_face] != 0 ? -thickness : thickness);
  return centre - unit_or_zero(face_normal(positions, face)) * depth;
}

struct Crossing {
  u32 inner;
  u32 outer;
  auto operator<=>(const Crossing&) const = default;
};

/// Larger shells come first, and only an earlier shell can be around a later one.
bool is_larger_shell(const Shells& shells, u32 a, u32 b) {
  const auto size_of_shell = [&](u32 shell) { return length(shells.all[shell].box.high - shells.all[shell].box.low); };
  return size_of_shell(a) != size_of_shell(b) ? size_of_shell(a) > size_of_shell(b) : a < b;
}

std::vector<Crossing> find_crossings(const Shells& shells, const PointTree& origins, const FaceView& faces,
                                     const Positions& positions) {
  constexpr u64 faces_between_polls = 256;
  std::vector<Crossing> crossings = collect_blocks<Crossing>(faces.size(), [&](u64 f, std::vector<Crossing>& found) {
    const u32 outer = shells.shell_of_face[f];
    if (outer == no_index) return;
    if (f % faces_between_polls == 0) poll_progress();
    const AlignedBox& outer_box = shells.all[outer].box;
    const std::span<const u32> face = faces[f];
    for (std::size_t k = 1; k + 1 < face.size(); ++k) {
      const std::array corners{positions[face[0]], positions[face[k]], positions[face[k + 1]]};
      AlignedBox shadow;
      for (const Point3& corner : corners) shadow.add(corner);
      shadow.low.x = outer_box.low.x;
      const auto is_in_shadow = [&](const AlignedBox& box) { return box.meets(shadow); };
      origins.search(corners[0], is_in_shadow, [&](const PointTree::Item& origin) {
        const u32 inner = origin.number;
        const bool fits = inner != outer && outer_box.holds(shells.all[inner].box);
        if (fits && ray_crosses(origin.point, corners)) found.push_back({inner, outer});
      });
    }
  });
  std::sort(crossings.begin(), crossings.end());
  return crossings;
}

bool is_intact_solid(const Shell& shell) { return shell.is_wound_alike && shell.volume > 0; }

}  // namespace

std::vector<u32> find_containers(const Shells& shells, const std::vector<u32>& closed, const FaceView& faces,
                                 const Positions& positions) {
  std::vector<PointTree::Item> origins;
  origins.reserve(closed.size());
  for (const u32 shell : closed) origins.push_back({point_inside(shells, shells.all[shell], faces, positions), shell});
  const std::vector<Crossing> crossings = find_crossings(shells, PointTree(std::move(origins)), faces, positions);

  std::vector<u32> containers(shells.all.size(), no_index);
  for (auto first = crossings.begin(); first != crossings.end();) {
    const auto [inner, outer] = *first;
    const auto end = std::upper_bound(first, crossings.end(), *first);
    const bool is_around = (end - first) % 2 == 1 && is_larger_shell(shells, outer, inner);
    if (is_around && (containers[inner] == no_index || is_larger_shell(shells, containers[inner], outer)))
      containers[inner] = outer;
    first = end;
  }
  return containers;
}

std::vector<bool> shells_to_turn(const Shells& shells, const FaceView& faces, const Positions& positions) {
  std::vector<bool> turns(shells.all.size());
  std::vector<u32> closed;
  for (u32 shell = 0; shell < turns.size(); ++shell) {
    turns[shell] = shells.all[shell].is_mostly_against();
    if (shells.all[shell].encloses_space()) closed.push_back(shell);
  }
  if (std::ranges::all_of(closed, [&](u32 shell) { return is_intact_solid(shells.all[shell]); })) return turns;

  const std::vector<u32> containers = find_containers(shells, closed, faces, positions);
  std::sort(closed.begin(), closed.end(), [&](u32 a, u32 b) { return is_larger_shell(shells, a, b); });
  for (const u32 number : closed) {
    const Shell& shell = shells.all[number];
    bool faces_inward = false;
    if (const u32 around = containers[number]; around != no_index) {
      const Shell& container = shells.all[around];
      if (!container.encloses_space()) continue;
      const bool is_in_material = (container.volume > 0) != turns[around];
      const bool container_was_inside_out = turns[around] != container.is_mostly_against();
      faces_inward = is_in_material && (container_was_inside_out || !is_intact_solid(shell));
    }
    turns[number] = (shell.volume > 0) == faces_inward;
  }
  return turns;
}

}  // namespace meshweld
