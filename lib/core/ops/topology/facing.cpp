// A shell lies inside another if its box does, and a ray from a point of it crosses the other an odd number of times.
#include "ops/topology/facing.hpp"

#include <algorithm>

#include "mesh/face_geometry.hpp"
#include "mesh/face_tree.hpp"

namespace meshweld {
namespace {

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

/// Larger shells come first, and only an earlier shell can be around a later one.
bool is_larger_shell(const Shells& shells, u32 a, u32 b) {
  const double size_of_a = shells.all[a].box.diagonal();
  const double size_of_b = shells.all[b].box.diagonal();
  return size_of_a != size_of_b ? size_of_a > size_of_b : a < b;
}

u32 container_of(u32 inner, const Shells& shells, const FaceTree& tree, const Point3& inside) {
  const auto could_be_around = [&](u32 face) {
    const u32 outer = shells.shell_of_face[face];
    return outer != inner && shells.all[outer].box.holds(shells.all[inner].box);
  };
  std::vector<u32> passed;
  tree.for_each_on_ray(inside, could_be_around,
                       [&](u32 face, bool /*leaves*/) { passed.push_back(shells.shell_of_face[face]); });
  std::sort(passed.begin(), passed.end());

  u32 container = no_index;
  for (auto first = passed.begin(); first != passed.end();) {
    const u32 outer = *first;
    const auto end = std::find_if(first, passed.end(), [&](u32 shell) { return shell != outer; });
    const bool is_around = (end - first) % 2 == 1 && is_larger_shell(shells, outer, inner);
    if (is_around && (container == no_index || is_larger_shell(shells, container, outer))) container = outer;
    first = end;
  }
  return container;
}

/// The faces of the shells whose boxes hold that of a closed one.
std::vector<u32> faces_of_possible_containers(const Shells& shells, const std::vector<u32>& closed) {
  const BoxTree inner_boxes(closed.size(), [&](u32 k) { return shells.all[closed[k]].box; });
  Array<u8> holds_another(shells.all.size());
  parallel_for(shells.all.size(), [&](u64 outer) {
    const AlignedBox& box = shells.all[outer].box;
    const auto is_held = [&](u32 k) { return closed[k] != outer && box.holds(shells.all[closed[k]].box); };
    holds_another[outer] = inner_boxes.any_in(box, is_held) ? 1 : 0;
  });
  return parallel_select(shells.shell_of_face.size(), [&](u32 face) {
    return shells.shell_of_face[face] != no_index && holds_another[shells.shell_of_face[face]] != 0;
  });
}

bool is_intact_solid(const Shell& shell) { return shell.is_wound_alike && shell.volume > 0; }

}  // namespace

std::vector<u32> find_containers(const Shells& shells, const std::vector<u32>& closed, const FaceView& faces,
                                 const Positions& positions) {
  constexpr u64 shells_in_a_task = 64;
  const FaceTree tree(faces, positions, faces_of_possible_containers(shells, closed));
  std::vector<u32> containers(shells.all.size(), no_index);
  const auto find_for_block = [&](u64 begin, u64 end) {
    for (const u32 shell : std::span(closed).subspan(begin, end - begin))
      containers[shell] = container_of(shell, shells, tree, point_inside(shells, shells.all[shell], faces, positions));
  };
  parallel_blocks(closed.size(), find_for_block, shells_in_a_task);
  return containers;
}

std::vector<bool> shells_to_turn(const Shells& shells, const FaceView& faces, const Positions& positions,
                                 std::span<const u32> body_faces) {
  std::vector<bool> turns(shells.all.size());
  std::vector<u32> closed;
  for (u32 shell = 0; shell < turns.size(); ++shell) {
    turns[shell] = shells.all[shell].is_mostly_against();
    if (shells.all[shell].encloses_space()) closed.push_back(shell);
  }
  if (std::ranges::all_of(closed, [&](u32 shell) { return is_intact_solid(shells.all[shell]); })) return turns;

  std::vector<u32> containers = find_containers(shells, closed, faces, positions);
  for (const u32 face : body_faces) {
    if (shells.shell_of_face[face] != no_index) containers[shells.shell_of_face[face]] = no_index;
  }
  std::sort(closed.begin(), closed.end(), [&](u32 a, u32 b) { return is_larger_shell(shells, a, b); });
  for (const u32 number : closed) {
    const Shell& shell = shells.all[number];
    bool faces_inward = false;
    if (const u32 around = containers[number]; around != no_index) {
      const Shell& container = shells.all[around];
      if (!container.encloses_space()) continue;
      const bool is_in_material = (container.volume > 0) != turns[around];
      const bool container_was_inside_out = turns[around] != container.is_mostly_against();
      faces_inward = is_in_material && (container_was_inside_out || !shell.faces_mostly_outward());
    }
    turns[number] = (shell.volume > 0) == faces_inward;
  }
  return turns;
}

}  // namespace meshweld
