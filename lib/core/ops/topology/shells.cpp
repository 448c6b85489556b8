#include "ops/topology/shells.hpp"

#include <map>
#include <optional>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld {
namespace {

/// Calls `use(face, other_face, run_alike)` for each pair of partners, in parallel.
template <class Use>
void for_each_joint(const Adjacency& adjacency, const Partners& partners, const Use& use) {
  parallel_for(partners.size(), [&](u64 corner) {
    const auto half = static_cast<u32>(corner);
    const u32 other = partners[half];
    if (other >= half) return;
    use(adjacency.face_of(half), adjacency.face_of(other), adjacency.from(half) == adjacency.from(other));
  });
}

void add_face_to(Shell& shell, const Positions& positions, const FaceView& faces, u32 face, bool is_against) {
  const Point3 normal = face_normal(positions, faces[face]);
  const double area = length(normal) / 2;
  if (is_against) shell.is_wound_alike = false;
  if (!is_finite(area)) return;
  const double volume = cone_volume(positions[faces[shell.first_face][0]], positions[faces[face][0]], normal);
  shell.volume += is_against ? -volume : volume;
  (is_against ? shell.area_against : shell.area_with) += area;
  if (area > shell.largest_area) {
    shell.largest_area = area;
    shell.largest_face = face;
  }
  for (const u32 vertex : faces[face]) shell.box.add(positions[vertex]);
}

void add_part_to(Shell& shell, const Shell& part) {
  shell.is_closed = shell.is_closed && part.is_closed;
  shell.is_wound_alike = shell.is_wound_alike && part.is_wound_alike;
  shell.area_with += part.area_with;
  shell.area_against += part.area_against;
  shell.volume += part.volume;
  if (part.largest_area > shell.largest_area) {
    shell.largest_area = part.largest_area;
    shell.largest_face = part.largest_face;
  }
  shell.box.add(part.box);
}

std::span<const u32> partners_of(const FaceView& faces, const Partners& partners, u32 face) {
  return std::span(partners).subspan(faces.start(face), faces[face].size());
}

void measure(Shells& shells, const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const FaceView& faces = adjacency.faces();
  std::vector<std::map<u32, Shell>> parts(divide_up(faces.size(), faces_in_a_sum));
  const auto measure_block = [&](u64 begin, u64 end) {
    std::map<u32, Shell>& own = parts[begin / faces_in_a_sum];
    for (auto face = static_cast<u32>(begin); face < end; ++face) {
      const u32 shell = shells.shell_of_face[face];
      if (shell == no_index) continue;
      Shell& part = own[shell];
      part.first_face = shells.all[shell].first_face;
      for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half)
        part.is_closed = part.is_closed && (partners[half] != no_index || adjacency.is_collapsed(half));
      add_face_to(part, positions, faces, face, shells.is_against[face] != 0);
    }
  };
  parallel_blocks(faces.size(), measure_block, faces_in_a_sum);
  for (const std::map<u32, Shell>& block : parts) {
    for (const auto& [shell, part] : block) add_part_to(shells.all[shell], part);
  }
}

}  // namespace

DoubleCover::DoubleCover(const Adjacency& adjacency, const Partners& partners)
    : parents_(counting(2 * adjacency.faces().size())) {
  for_each_joint(adjacency, partners, [&](u32 face, u32 other, bool run_alike) { join({face, other, run_alike}); });
}

void DoubleCover::join(const Joint& joint) {
  const UnionFind sides{parents_.data()};
  for (const bool turned : {false, true})
    sides.join(side_of(joint.face, turned), side_of(joint.other_face, turned != joint.run_alike));
}

u32 DoubleCover::side_of(u32 face, bool turned) { return UnionFind{parents_.data()}.find(2 * face + (turned ? 1 : 0)); }

bool DoubleCover::would_twist(const Joint& joint) {
  return is_orientable(joint.face) && side_of(joint.face, false) == side_of(joint.other_face, !joint.run_alike);
}

Partners plain_partners(const Adjacency& adjacency) {
  Partners partners(adjacency.size());
  parallel_for(partners.size(), [&](u64 corner) {
    const auto half = static_cast<u32>(corner);
    partners[half] = adjacency.is_paired(half) ? adjacency.radial(half) : no_index;
  });
  return partners;
}

bool Shell::encloses_space() const {
  constexpr double thinnest = 1e-9;  // Of its diagonal. Below this, rounding would decide the sign.
  const double least_volume = thinnest * (area_with + area_against) * length(box.high - box.low);
  return is_closed && is_orientable && std::abs(volume) > least_volume;
}

Shells::Shells(const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const FaceView& faces = adjacency.faces();
  Array<u32> parents = counting(faces.size());
  const UnionFind shells{parents.data()};
  u32 has_flips = 0;
  for_each_joint(adjacency, partners, [&](u32 face, u32 other, bool run_alike) {
    shells.join(face, other);
    if (run_alike) atomic_store(has_flips, 1);
  });
  std::optional<DoubleCover> cover;
  if (has_flips != 0) cover.emplace(adjacency, partners);

  const auto is_joined = [&](u32 face) {
    return std::ranges::any_of(partners_of(faces, partners, face), [](u32 other) { return other != no_index; });
  };
  shell_of_face.resize(faces.size());
  for (const u32 face : parallel_select(faces.size(), [&](u32 f) { return parents[f] == f && is_joined(f); })) {
    shell_of_face[face] = static_cast<u32>(all.size());
    const bool is_orientable = !cover || cover->is_orientable(face);
    all.push_back({.first_face = face, .is_orientable = is_orientable, .is_wound_alike = is_orientable});
  }
  is_against.resize(faces.size());
  parallel_for(faces.size(), [&](u64 number) {
    const auto face = static_cast<u32>(number);
    const u32 first = shells.find(face);
    if (first != face) {
      shell_of_face[face] = shell_of_face[first];
    } else if (!is_joined(face)) {
      shell_of_face[face] = no_index;
    }
    is_against[face] = cover && cover->side_of(face, false) != 2 * first ? 1 : 0;
  });
  measure(*this, adjacency, partners, positions);
}

}  // namespace meshweld
