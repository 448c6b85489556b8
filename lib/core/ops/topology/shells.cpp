#include "ops/topology/shells.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld {
namespace {

u32 partner_of(const Adjacency& adjacency, const Partners& partners, u32 half) {
  if (!partners.empty()) return partners[half];
  return adjacency.is_paired(half) ? adjacency.radial(half) : no_index;
}

bool runs_like_partner(const Adjacency& adjacency, const Partners& partners, u32 half) {
  const u32 other = partner_of(adjacency, partners, half);
  return other != no_index && adjacency.from(half) == adjacency.from(other);
}

/// A union-find forest of the faces, joined where partners run against each other.
Array<u32> patches_wound_alike(const Adjacency& adjacency, const Partners& partners) {
  Array<u32> parents = counting(adjacency.faces().size());
  const UnionFind patches{parents.data()};
  parallel_blocks(adjacency.size(), [&](u64 begin, u64 end) {
    const std::vector<u32>& irregular = adjacency.irregular_halves();
    auto next_irregular = std::lower_bound(irregular.begin(), irregular.end(), begin);
    for (auto half = static_cast<u32>(begin); half < end; ++half) {
      u32 other = partners.empty() ? adjacency.radial(half) : partners[half];
      if (next_irregular != irregular.end() && *next_irregular == half) {
        ++next_irregular;
        other = runs_like_partner(adjacency, partners, half) ? no_index : partner_of(adjacency, partners, half);
      }
      if (other < half) patches.join(adjacency.face_of(half), adjacency.face_of(other));
    }
  });
  return parents;
}

void add_face_to(Shell& shell, const Point3& apex, const Positions& positions, std::span<const u32> corners, u32 face,
                 bool is_against) {
  const Point3 first = positions[corners[0]];
  Point3 last = positions[corners[1]];
  AlignedBox box{first, first};
  box.add(last);
  Point3 normal{};
  for (const u32 vertex : corners.subspan(2)) {
    const Point3 next = positions[vertex];
    normal += winding_normal(first, std::exchange(last, next), next);
    box.add(next);
  }
  const double area = length(normal) / 2;
  if (is_against) shell.is_wound_alike = false;
  if (!is_finite(area)) return;
  const double volume = cone_volume(apex, first, normal);
  shell.volume += is_against ? -volume : volume;
  (is_against ? shell.area_against : shell.area_with) += area;
  if (area > shell.largest_area) {
    shell.largest_area = area;
    shell.largest_face = face;
  }
  shell.box.add(box);
}

void add_part_to(Shell& shell, const Shell& part) {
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

void measure(Shells& shells, const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const FaceView& faces = adjacency.faces();
  std::vector<std::map<u32, Shell>> parts(divide_up(faces.size(), faces_in_a_sum));
  const auto measure_block = [&](u64 begin, u64 end) {
    std::map<u32, Shell>& own = parts[begin / faces_in_a_sum];
    for (auto face = static_cast<u32>(begin); face < end;) {
      const u32 shell = shells.shell_of_face[face];
      if (shell == no_index) {
        ++face;
        continue;
      }
      const Point3 apex = positions[faces[shells.all[shell].first_face][0]];
      Shell part = own[shell];
      for (; face < end && shells.shell_of_face[face] == shell; ++face)
        add_face_to(part, apex, positions, faces[face], face, shells.is_against[face] != 0);
      own[shell] = part;
    }
  };
  parallel_blocks(faces.size(), measure_block, faces_in_a_sum);
  for (const std::map<u32, Shell>& block : parts) {
    for (const auto& [shell, part] : block) add_part_to(shells.all[shell], part);
  }
  const auto note_if_loose = [&](u32 half) {
    const u32 shell = shells.shell_of_face[adjacency.face_of(half)];
    if (shell != no_index && !adjacency.is_collapsed(half) && partner_of(adjacency, partners, half) == no_index)
      shells.all[shell].is_closed = false;
  };
  std::ranges::for_each(adjacency.irregular_halves(), note_if_loose);
}

}  // namespace

DoubleCover::DoubleCover(const Adjacency& adjacency, const Partners& partners)
    : parents_(2 * adjacency.faces().size()) {
  Array<u32> patches = patches_wound_alike(adjacency, partners);
  parallel_for(patches.size(), [&](u64 face) {
    const u32 first = UnionFind{patches.data()}.find(static_cast<u32>(face));
    parents_[2 * face] = 2 * first;
    parents_[2 * face + 1] = 2 * first + 1;
  });
  for (const u32 half : adjacency.irregular_halves()) {
    if (runs_like_partner(adjacency, partners, half))
      join({adjacency.face_of(half), adjacency.face_of(partner_of(adjacency, partners, half)), true});
  }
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
  parallel_for(partners.size(), [&](u64 half) { partners[half] = adjacency.radial(static_cast<u32>(half)); });
  for (const u32 half : adjacency.irregular_halves()) partners[half] = partner_of(adjacency, {}, half);
  return partners;
}

bool Shell::encloses_space() const {
  constexpr double thinnest = 1e-9;  // Of its diagonal. Below this, rounding would decide the sign.
  const double least_volume = thinnest * (area_with + area_against) * length(box.high - box.low);
  return is_closed && is_orientable && std::abs(volume) > least_volume;
}

Shells::Shells(const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const FaceView& faces = adjacency.faces();
  const auto runs_alike = [&](u32 half) { return runs_like_partner(adjacency, partners, half); };
  // Without flips, the sides of the double cover are the shells twice over.
  std::optional<DoubleCover> cover;
  Array<u32> parents;
  if (std::ranges::any_of(adjacency.irregular_halves(), runs_alike)) {
    cover.emplace(adjacency, partners);
  } else {
    parents = patches_wound_alike(adjacency, partners);
  }
  Array<u32> first_of_face(faces.size());
  is_against.resize(faces.size());
  parallel_for(faces.size(), [&](u64 number) {
    const auto face = static_cast<u32>(number);
    const u32 side = cover ? cover->side_of(face, false) : 0;
    first_of_face[face] = cover ? side / 2 : UnionFind{parents.data()}.find(face);
    is_against[face] = side % 2;
  });

  const auto is_joined = [&](u32 face) {
    for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half) {
      if (partner_of(adjacency, partners, half) != no_index) return true;
    }
    return false;
  };
  shell_of_face.resize(faces.size());
  for (const u32 face : parallel_select(faces.size(), [&](u32 f) { return first_of_face[f] == f; })) {
    shell_of_face[face] = is_joined(face) ? static_cast<u32>(all.size()) : no_index;
    const bool is_orientable = !cover || cover->is_orientable(face);
    if (is_joined(face))
      all.push_back({.first_face = face, .is_orientable = is_orientable, .is_wound_alike = is_orientable});
  }
  parallel_for(faces.size(), [&](u64 face) {
    if (first_of_face[face] != face) shell_of_face[face] = shell_of_face[first_of_face[face]];
  });
  measure(*this, adjacency, partners, positions);
}

}  // namespace meshweld
