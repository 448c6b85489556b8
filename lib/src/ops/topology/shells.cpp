#include "ops/topology/shells.hpp"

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

/// The orientation double cover as a union-find forest: entry 2f is face f as it is, and 2f + 1 is that face turned.
/// A shell is orientable if its two sides stay apart. Empty if all partners are wound alike.
Array<u32> double_cover(const Adjacency& adjacency, const Partners& partners, bool has_flips) {
  if (!has_flips) return {};
  Array<u32> parents = counting(2 * adjacency.faces().size());
  const UnionFind sides{parents.data()};
  for_each_joint(adjacency, partners, [&](u32 face, u32 other, bool run_alike) {
    sides.join(2 * face, 2 * other + (run_alike ? 1 : 0));
    sides.join(2 * face + 1, 2 * other + (run_alike ? 0 : 1));
  });
  return parents;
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

}  // namespace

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
  Array<u32> cover = double_cover(adjacency, partners, has_flips != 0);
  const UnionFind sides{cover.data()};

  // The sums run in the order of the faces, so that they do not depend on the threads.
  shell_of_face.assign(faces.size(), no_index);
  is_against.assign(faces.size(), 0);
  for (u32 face = 0, count = static_cast<u32>(faces.size()); face < count; ++face) {
    bool is_joined = false;
    bool is_surrounded = true;
    for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half) {
      is_joined = is_joined || partners[half] != no_index;
      is_surrounded = is_surrounded && (partners[half] != no_index || adjacency.is_collapsed(half));
    }
    if (!is_joined) continue;
    if (parents[face] == face) {
      shell_of_face[face] = static_cast<u32>(all.size());
      const bool is_orientable = cover.empty() || sides.find(2 * face) != sides.find(2 * face + 1);
      all.push_back({.first_face = face, .is_orientable = is_orientable, .is_wound_alike = is_orientable});
    }
    shell_of_face[face] = shell_of_face[parents[face]];  // A parent is lower than its child.
    Shell& shell = all[shell_of_face[face]];
    shell.is_closed = shell.is_closed && is_surrounded;
    is_against[face] = !cover.empty() && sides.find(2 * face) != 2 * shell.first_face ? 1 : 0;
    add_face_to(shell, positions, faces, face, is_against[face] != 0);
  }
}

}  // namespace meshweld
