// A shell lies inside another if its box does, and a ray from a point of it crosses the other an odd number of times.
#include "ops/topology/facing.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "mesh/bulk.hpp"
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

/// Only a shell of a higher rank can be around another.
std::pair<double, u32> rank_of(const Shells& shells, u32 shell) { return {shells.all[shell].box.diagonal(), ~shell}; }

/// The shells, among some, whose boxes hold that of a shell of a lower rank.
class BoxesAround {
 public:
  BoxesAround(const Shells& shells, std::vector<u32> outer)
      : shells_(shells),
        outer_(without_empty(shells, std::move(outer))),
        tree_(outer_.size(), [&](u32 k) { return shells.all[outer_[k]].box; }) {}

  template <class Use>
  void for_each(u32 inner, const Use& use) const {
    const AlignedBox& box = shells_.all[inner].box;
    const auto own_rank = rank_of(shells_, inner);
    tree_.for_each_around(box, [&](u32 k) {
      if (!shells_.all[outer_[k]].box.holds(box)) return;
      if (const auto rank = rank_of(shells_, outer_[k]); rank > own_rank) use(outer_[k], rank);
    });
  }

 private:
  static std::vector<u32> without_empty(const Shells& shells, std::vector<u32> some) {
    std::erase_if(some, [&](u32 shell) { return !is_finite(shells.all[shell].box.low); });
    return some;
  }

  const Shells& shells_;
  std::vector<u32> outer_;
  BoxTree tree_;
};

/// For each shell, a tree of its faces if it may be around one of the `inner` shells.
std::vector<std::optional<FaceTree>> trees_of_possible_containers(const Shells& shells, const BoxesAround& around,
                                                                  const std::vector<u32>& inner, const FaceView& faces,
                                                                  const Positions& positions) {
  Array<u32> is_needed = filled<u32>(shells.all.size(), 0);
  parallel_for(inner.size(), [&](u64 k) {
    around.for_each(inner[k], [&](u32 outer, const auto& /*rank*/) { atomic_store(is_needed[outer], 1); });
  });
  std::vector<std::vector<u32>> faces_of_shell(shells.all.size());
  const auto is_of_needed = [&](u32 face) {
    return shells.shell_of_face[face] != no_index && is_needed[shells.shell_of_face[face]] != 0;
  };
  for (const u32 face : parallel_select(faces.size(), is_of_needed))
    faces_of_shell[shells.shell_of_face[face]].push_back(face);
  std::vector<std::optional<FaceTree>> trees(shells.all.size());
  const std::vector<u32> needed = parallel_select(is_needed.size(), [&](u32 shell) { return is_needed[shell] != 0; });
  parallel_tasks(needed.size(), [&](u64 k) { trees[needed[k]].emplace(faces, positions, faces_of_shell[needed[k]]); });
  return trees;
}

bool is_around(const FaceTree& shell, const Point3& point) {
  bool is_odd = false;
  shell.for_each_on_ray(
      point, [](u32 /*face*/) { return true; }, [&](u32 /*face*/, bool /*leaves*/) { is_odd = !is_odd; });
  return is_odd;
}

/// For each of the `inner` shells, the smallest of the `outer` ones around it.
std::vector<u32> containers_among(const Shells& shells, std::vector<u32> outer, const std::vector<u32>& inner,
                                  const FaceView& faces, const Positions& positions) {
  constexpr u64 shells_in_a_task = 64;
  const BoxesAround around(shells, std::move(outer));
  const std::vector<std::optional<FaceTree>> trees =
      trees_of_possible_containers(shells, around, inner, faces, positions);
  std::vector<u32> containers(shells.all.size(), no_index);
  const auto find_for_block = [&](u64 begin, u64 end) {
    std::vector<std::pair<double, u32>> ranks;
    for (const u32 shell : std::span(inner).subspan(begin, end - begin)) {
      ranks.clear();
      around.for_each(shell, [&](u32 /*outer*/, const auto& rank) { ranks.push_back(rank); });
      const Point3 inside = point_inside(shells, shells.all[shell], faces, positions);
      std::make_heap(ranks.begin(), ranks.end(), std::greater());
      for (; !ranks.empty() && containers[shell] == no_index; ranks.pop_back()) {
        std::pop_heap(ranks.begin(), ranks.end(), std::greater());
        const u32 smallest = ~ranks.back().second;
        if (const std::optional<FaceTree>& tree = trees[smallest]; tree && is_around(*tree, inside))
          containers[shell] = smallest;
      }
    }
  };
  parallel_blocks(inner.size(), find_for_block, shells_in_a_task);
  return containers;
}

bool is_intact_solid(const Shell& shell) { return shell.is_wound_alike && shell.volume > 0; }

}  // namespace

std::vector<u32> find_containers(const Shells& shells, const std::vector<u32>& closed, const FaceView& faces,
                                 const Positions& positions) {
  std::vector<u32> all(shells.all.size());
  std::iota(all.begin(), all.end(), 0);
  return containers_among(shells, std::move(all), closed, faces, positions);
}

std::vector<bool> shells_to_turn(const Shells& shells, const FaceView& faces, const Positions& positions,
                                 std::span<const u32> body_faces) {
  std::vector<bool> turns(shells.all.size());
  std::vector<u32> closed;
  for (u32 shell = 0; shell < turns.size(); ++shell) {
    turns[shell] = shells.all[shell].is_mostly_against();
    if (shells.all[shell].encloses_space()) closed.push_back(shell);
  }
  std::vector<u32> intact;
  std::vector<u32> doubtful;
  for (const u32 shell : closed) (is_intact_solid(shells.all[shell]) ? intact : doubtful).push_back(shell);
  if (doubtful.empty()) return turns;

  // An intact solid stays as it is, unless one of the others is around it.
  const std::vector<u32> doubtful_around = containers_among(shells, doubtful, intact, faces, positions);
  std::erase_if(closed,
                [&](u32 shell) { return is_intact_solid(shells.all[shell]) && doubtful_around[shell] == no_index; });
  std::vector<u32> containers = find_containers(shells, closed, faces, positions);
  for (const u32 face : body_faces) {
    if (shells.shell_of_face[face] != no_index) containers[shells.shell_of_face[face]] = no_index;
  }
  std::sort(closed.begin(), closed.end(), [&](u32 a, u32 b) { return rank_of(shells, a) > rank_of(shells, b); });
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
