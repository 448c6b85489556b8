// 1. Faces are paired across their edges. Around a non-manifold edge they are sorted by angle; each then leads either
//    into a solid or out of one, so they match like brackets.
// 2. The pairs join faces into shells, and the orientation double cover tells which faces are wound against the first
//    of their shell (topology/shells.hpp).
// 3. Each shell faces by the sign of its volume and by what lies around it (topology/facing.hpp).
#include "ops/repair/orient.hpp"

#include <algorithm>
#include <cmath>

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
    if (halves.size() > 1) pair_as_brackets(wings_by_angle(halves));
  }

 private:
  /// A face as seen along the edge.
  struct Wing {
    double angle;
    bool opens;  ///< Its solid lies at greater angles.
    u32 half;
    auto operator<=>(const Wing&) const = default;
  };

  void pair(u32 a, u32 b) {
    partners_[a] = b;
    partners_[b] = a;
  }

  void pair_as_in_input(const std::vector<u32>& halves) {
    std::vector<std::pair<u64, u32>> by_input_edge;
    for (const u32 half : halves) {
      if (const auto edge = surface_.input_edge(adjacency_, half)) by_input_edge.emplace_back(*edge, half);
    }
    std::sort(by_input_edge.begin(), by_input_edge.end());
    for (std::size_t first = 0, end = 0; first < by_input_edge.size(); first = end) {
      while (end < by_input_edge.size() && by_input_edge[end].first == by_input_edge[first].first) ++end;
      if (end - first == 2) pair(by_input_edge[first].second, by_input_edge[first + 1].second);
    }
  }

  [[nodiscard]] std::vector<Wing> wings_by_angle(const std::vector<u32>& halves) const {
    // Where faces lie on each other, as at a wall between solids, one solid has to close before the next one opens.
    constexpr double lead_of_closing = 0.03;  // About two degrees.
    const u32 start = std::min(adjacency_.from(halves[0]), adjacency_.to(halves[0]));
    const u32 end = std::max(adjacency_.from(halves[0]), adjacency_.to(halves[0]));
    const Point3 axis = unit_or_zero(positions_[end] - positions_[start]);
    const Point3 across = unit_or_zero(cross(axis, std::abs(axis.x) < 0.5 ? Point3{1, 0, 0} : Point3{0, 1, 0}));
    const Point3 upward = cross(axis, across);

    std::vector<Wing> wings;
    for (const u32 half : halves) {
      const u32 face = adjacency_.face_of(half);
      const bool runs_forward = adjacency_.from(half) == start;
      const Point3 into_face = cross(face_normal(positions_, adjacency_.faces()[face]), runs_forward ? axis : -axis);
      const bool opens = runs_forward == winding_.turns[face];
      const double angle = diamond_angle(dot(into_face, across), dot(into_face, upward));
      wings.push_back({std::fmod(angle + (opens ? lead_of_closing : 0), full_turn), opens, half});
    }
    std::sort(wings.begin(), wings.end());
    return wings;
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

}  // namespace

Partners pair_sheets(const Surface& surface, const Adjacency& adjacency) {
  Partners partners = plain_partners(adjacency);
  const std::vector<u32> edges = adjacency.non_manifold_edges();
  if (edges.empty()) return partners;
  Winding winding = find_winding(adjacency, partners, surface.positions());
  // The two faces of a wall belong to solids on either side of it, however they are wound.
  for (const Repeat& repeat : find_repeats(adjacency))
    winding.turns[repeat.face] = winding.turns[repeat.original] == repeat.is_reversed;
  EdgePairing pairing(surface, adjacency, winding, partners);
  parallel_for(edges.size(), [&](u64 k) { pairing.pair_around(edges[k]); });
  return partners;
}

Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const Shells shells(adjacency, partners, positions);
  const std::vector<bool> shell_turns = shells_to_turn(shells, adjacency.faces(), positions);
  Winding winding{std::vector<bool>(adjacency.faces().size(), false)};
  for (u64 face = 0; face < winding.turns.size(); ++face) {
    const u32 shell = shells.shell_of_face[face];
    if (shell == no_index || !shells.all[shell].is_orientable) continue;
    if (shell_turns[shell] == (shells.is_against[face] != 0)) continue;
    winding.turns[face] = true;
    ++winding.turned_faces;
  }
  winding.unorientable_parts = std::ranges::count(shells.all, false, &Shell::is_orientable);
  return winding;
}

void orient(Surface& surface) {
  const Adjacency& adjacency = surface.adjacency();
  surface.cache.partners = pair_sheets(surface, adjacency);
  Winding winding = find_winding(adjacency, surface.cache.partners, surface.positions());
  surface.is_turned = std::move(winding.turns);
  surface.report.turned_faces = winding.turned_faces;
  surface.report.unorientable_parts = winding.unorientable_parts;
}

}  // namespace meshweld::repair
