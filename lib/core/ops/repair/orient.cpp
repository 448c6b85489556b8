// 1. Faces are paired across their edges. Around a non-manifold edge they are sorted by angle; each then leads either
//    into a solid or out of one, so they match like brackets.
// 2. The pairs join faces into shells, and the orientation double cover tells which faces are wound against the first
//    of their shell (topology/shells.hpp).
// 3. Each shell faces by the sign of its volume and by what lies around it (topology/facing.hpp).
#include "ops/repair/orient.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "mesh/face_geometry.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/topology/facing.hpp"

namespace meshweld::repair {
namespace {

constexpr double full_turn = 4;

/// The diamond angle, which rises with the true angle from 0 to `full_turn`, and rounds alike on every platform.
double diamond_angle(double x, double y) {
  const double share = x / (std::abs(x) + std::abs(y));
  if (!is_finite(share)) return 0;
  return y >= 0 ? 1 - share : 3 + share;
}

/// Calls `use` with the two half-edges of each key that has just two.
template <class Key, class Use>
void for_each_group_of_two(std::vector<std::pair<Key, u32>>& keyed, const Use& use) {
  std::sort(keyed.begin(), keyed.end());
  for (std::size_t first = 0, end = 0; first < keyed.size(); first = end) {
    while (end < keyed.size() && keyed[end].first == keyed[first].first) ++end;
    if (end - first == 2) use(keyed[first].second, keyed[first + 1].second);
  }
}

class EdgePairing {
 public:
  EdgePairing(const Surface& surface, const Adjacency& adjacency, const Winding& winding, Partners& partners)
      : surface_(surface),
        adjacency_(adjacency),
        positions_(surface.positions()),
        winding_(winding),
        partners_(partners) {}

  void pair_around(u32 edge) {
    std::vector<u32> halves;
    adjacency_.for_each_on_edge(edge, [&](u32 half) { halves.push_back(half); });
    pair_as_in_input(halves);
    std::erase_if(halves, [&](u32 half) { return partners_[half] != no_index; });
    if (halves.size() > 1) pair_as_brackets(wings_by_angle(adjacency_, positions_, halves, winding_.turns));
  }

 private:
  void pair(u32 a, u32 b) {
    partners_[a] = b;
    partners_[b] = a;
  }

  void pair_as_in_input(const std::vector<u32>& halves) {
    std::vector<std::pair<u64, u32>> by_input_edge;
    for (const u32 half : halves) {
      if (const auto edge = surface_.input_edge(adjacency_, half)) by_input_edge.emplace_back(*edge, half);
    }
    for_each_group_of_two(by_input_edge, [&](u32 a, u32 b) { pair(a, b); });
  }

  /// Faces that find no match are wound against their neighbours, and are paired as they come.
  void pair_as_brackets(const std::vector<Wing>& wings) {
    std::vector<u32> opened;
    for (const bool is_first_lap : {true, false}) {
      for (const Wing& wing : wings) {
        if (wing.opens && is_first_lap) opened.push_back(wing.half);
        if (wing.opens || opened.empty() || partners_[wing.half] != no_index) continue;
        pair(opened.back(), wing.half);
        opened.pop_back();
      }
    }
    u32 waiting = no_index;
    for (const Wing& wing : wings) {
      if (partners_[wing.half] != no_index) continue;
      if (waiting != no_index) pair(waiting, wing.half);
      waiting = waiting == no_index ? wing.half : no_index;
    }
  }

  const Surface& surface_;
  const Adjacency& adjacency_;
  Positions positions_;
  const Winding& winding_;
  Partners& partners_;
};

/// Also joins the two faces that a shell has on a non-manifold edge, so that it is closed whatever touches it.
Partners with_own_sheets(Partners partners, const Adjacency& adjacency, const Positions& positions,
                         const std::vector<u32>& edges) {
  const Shells shells(adjacency, partners, positions);
  parallel_for(edges.size(), [&](u64 k) {
    std::vector<std::pair<u32, u32>> by_shell;
    adjacency.for_each_on_edge(edges[k], [&](u32 half) {
      if (const u32 shell = shells.shell_of_face[adjacency.face_of(half)]; shell != no_index)
        by_shell.emplace_back(shell, half);
    });
    for_each_group_of_two(by_shell, [&](u32 a, u32 b) {
      const bool are_wound_alike = shells.is_against[adjacency.face_of(a)] == shells.is_against[adjacency.face_of(b)];
      if (are_wound_alike == (adjacency.from(a) == adjacency.from(b))) return;
      partners[a] = b;
      partners[b] = a;
    });
  });
  return partners;
}

std::vector<u32> faces_of_bodies(const Surface& surface) {
  if (surface.places_of_bodies.empty()) return {};
  std::vector<bool> is_of_body(surface.place_count(), false);
  for (const u32 place : surface.places_of_bodies) is_of_body[place] = true;
  return parallel_select(surface.view().size(), [&, faces = surface.view()](u32 face) {
    return std::ranges::any_of(faces[face], [&](u32 place) { return is_of_body[place]; });
  });
}

u64 count_one_sided_faces(const Adjacency& adjacency, const Partners& partners) {
  const auto runs_alike = [&](u64 half) {
    return partners[half] != no_index && adjacency.from(static_cast<u32>(half)) == adjacency.from(partners[half]);
  };
  if (std::ranges::none_of(adjacency.irregular_halves(), runs_alike)) return 0;
  DoubleCover cover(adjacency, partners);
  return parallel_sum(adjacency.faces().size(), [&](u64 face) { return !cover.is_orientable(static_cast<u32>(face)); });
}

/// Whether two faces that run along an edge the same way are folded over on purpose, as a cuff is: each is wound as its
/// normals say, and those point the same way.
bool is_authored_fold(const Surface& surface, const Adjacency& adjacency, u32 half, u32 other) {
  constexpr double cosine_of_same_way = 0.1;
  const auto authored_at = [&](u32 side) {
    return unit_or_zero(surface.looks.normal_at(surface.input_corner(side)) +
                        surface.looks.normal_at(surface.input_corner(adjacency.next(side))));
  };
  const auto is_wound_as_authored = [&](u32 side) {
    return dot(authored_at(side), face_normal(surface.positions(), adjacency.faces()[adjacency.face_of(side)])) > 0;
  };
  return is_wound_as_authored(half) && is_wound_as_authored(other) &&
         dot(authored_at(half), authored_at(other)) > cosine_of_same_way;
}

/// Without the partners at such folds in open shells. Nothing if there are none.
std::optional<Partners> without_authored_folds(const Surface& surface, const Adjacency& adjacency,
                                               const Partners& partners) {
  if (!surface.looks.has_normals() || adjacency.irregular_halves().empty()) return std::nullopt;
  Partners rest = partners.empty() ? plain_partners(adjacency) : partners;
  std::vector<u32> folds = adjacency.irregular_halves();
  std::erase_if(folds, [&](u32 half) {
    const u32 other = rest[half];
    return other == no_index || adjacency.from(half) != adjacency.from(other) ||
           !is_authored_fold(surface, adjacency, half, other);
  });
  if (folds.empty()) return std::nullopt;
  const Shells shells(adjacency, partners, surface.positions());
  for (const u32 half : folds) {
    if (!shells.all[shells.shell_of_face[adjacency.face_of(half)]].is_closed) rest[half] = no_index;
  }
  return rest;
}

Winding winding_of(const Shells& shells, const FaceView& faces, const Positions& positions,
                   std::span<const u32> body_faces) {
  const std::vector<bool> shell_turns = shells_to_turn(shells, faces, positions, body_faces);
  Winding winding{std::vector<bool>(faces.size(), false)};
  const auto has_to_turn = [&](u32 face) {
    const u32 shell = shells.shell_of_face[face];
    return shell != no_index && shells.all[shell].is_orientable && shell_turns[shell] != (shells.is_against[face] != 0);
  };
  for (const u32 face : parallel_select(winding.turns.size(), has_to_turn)) winding.turns[face] = true;
  winding.unorientable_parts = std::ranges::count(shells.all, false, &Shell::is_orientable);
  return winding;
}

void set_turns(Surface& surface, std::vector<bool> turns) {
  surface.is_turned = std::move(turns);
  surface.report.turned_faces = parallel_sum(surface.is_turned.size(), [&](u64 face) {
    return surface.is_turned[face] && surface.faces.face_sources[face] < added_face;
  });
}

}  // namespace

std::vector<Wing> wings_by_angle(const Adjacency& adjacency, const Positions& positions, const std::vector<u32>& halves,
                                 const FaceSet& turns) {
  // Where faces lie on each other, as at a wall between solids, one solid has to close before the next one opens.
  constexpr double lead_of_closing = 0.03;  // About two degrees.
  const u32 start = std::min(adjacency.from(halves[0]), adjacency.to(halves[0]));
  const u32 end = std::max(adjacency.from(halves[0]), adjacency.to(halves[0]));
  const Point3 axis = unit_or_zero(positions[end] - positions[start]);
  const Point3 across = unit_or_zero(cross(axis, std::abs(axis.x) < 0.5 ? Point3{1, 0, 0} : Point3{0, 1, 0}));
  const Point3 upward = cross(axis, across);

  std::vector<Wing> wings;
  for (const u32 half : halves) {
    const u32 face = adjacency.face_of(half);
    const bool runs_forward = adjacency.from(half) == start;
    const Point3 into_face = cross(face_normal(positions, adjacency.faces()[face]), runs_forward ? axis : -axis);
    const bool opens = runs_forward == turns[face];
    const double angle = diamond_angle(dot(into_face, across), dot(into_face, upward));
    wings.push_back({std::fmod(angle + (opens ? lead_of_closing : 0), full_turn), opens, half});
  }
  std::sort(wings.begin(), wings.end());
  return wings;
}

Partners pair_sheets(const Surface& surface, const Adjacency& adjacency) {
  const std::vector<u32> edges = adjacency.non_manifold_edges();
  if (edges.empty()) return {};
  const Partners partners = plain_partners(adjacency);
  const Positions positions = surface.positions();
  Winding winding = find_winding(adjacency, with_own_sheets(partners, adjacency, positions, edges), positions);
  // The two faces of a wall belong to solids on either side of it, however they are wound.
  for (const Repeat& repeat : find_repeats(adjacency, positions))
    winding.turns[repeat.face] = winding.turns[repeat.original] == repeat.is_reversed;
  const auto paired_by = [&](const Winding& guess) {
    Partners all = partners;
    EdgePairing pairing(surface, adjacency, guess, all);
    parallel_for(edges.size(), [&](u64 k) { pairing.pair_around(edges[k]); });
    return all;
  };
  Partners best = paired_by(winding);
  const u64 one_sided = count_one_sided_faces(adjacency, best);
  if (one_sided == 0) return best;
  // A wrong guess at the winding of one piece twists a whole shell. The input's own winding may know better.
  Partners as_wound = paired_by({FaceSet(adjacency.faces().size(), false)});
  return count_one_sided_faces(adjacency, as_wound) < one_sided ? as_wound : best;
}

Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  return winding_of(Shells(adjacency, partners, positions), adjacency.faces(), positions, {});
}

void orient(Surface& surface, Folds folds) {
  const Adjacency& adjacency = surface.adjacency();
  surface.cache.partners = pair_sheets(surface, adjacency);
  std::optional<Partners> unfolded;
  if (folds == Folds::keep) unfolded = without_authored_folds(surface, adjacency, surface.cache.partners);
  const Partners& partners = unfolded ? *unfolded : surface.cache.partners;
  const auto wind = [&](const Shells& shells) {
    return winding_of(shells, surface.view(), surface.positions(), faces_of_bodies(surface));
  };
  Winding winding =
      partners.empty() ? wind(surface.plain_shells()) : wind(Shells(adjacency, partners, surface.positions()));
  set_turns(surface, std::move(winding.turns));
  surface.report.unorientable_parts = winding.unorientable_parts;
}

std::vector<u64> drop_oriented_parts(Surface& surface, const FaceSet& dropped, Folds folds) {
  const bool drops_one_sided = std::ranges::any_of(surface.plain_shells().all, [&](const Shell& shell) {
    return !shell.is_orientable && dropped[shell.first_face];
  });
  const std::vector<u32> gone = faces_in(dropped);
  std::vector<bool> turns(dropped.size() - gone.size(), false);
  for (const u32 face : faces_in(surface.is_turned)) {
    if (!dropped[face]) turns[face - (std::ranges::lower_bound(gone, face) - gone.begin())] = true;
  }
  std::vector<u64> sources = surface.drop_faces(dropped);
  set_turns(surface, std::move(turns));
  if (drops_one_sided) orient(surface, folds);
  return sources;
}

}  // namespace meshweld::repair
