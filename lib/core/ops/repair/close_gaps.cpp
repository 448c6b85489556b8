#include "ops/repair/close_gaps.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/arguments.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/junctions.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/repair/soup.hpp"
#include "ops/repair/stitch.hpp"
#include "ops/repair/walls.hpp"
#include "ops/topology/openings.hpp"

namespace meshweld::repair {
namespace {

// ---- Pinched polygons ----

/// The loops of corners into which a polygon falls where it names a place again.
std::vector<std::vector<u32>> loops_of(const FaceView& faces, u32 face) {
  std::vector<std::vector<u32>> loops;
  std::vector<u32> path;
  std::unordered_map<u32, std::size_t> step_at_place;
  for (auto corner = static_cast<u32>(faces.start(face)); corner < faces.start(face + 1); ++corner) {
    const auto [earlier, is_new] = step_at_place.try_emplace(faces.indices[corner], path.size());
    if (is_new) {
      path.push_back(corner);
      continue;
    }
    const std::size_t start = earlier->second;
    loops.emplace_back(path.begin() + static_cast<std::ptrdiff_t>(start), path.end());
    for (std::size_t step = start + 1; step < path.size(); ++step) step_at_place.erase(faces.indices[path[step]]);
    path.resize(start + 1);
  }
  loops.push_back(std::move(path));
  return loops;
}

/// A keyhole is none: its inner loop runs the other way, around a hole.
bool is_pinched(const Surface& surface, u32 face) {
  const FaceView faces = surface.view();
  if (faces[face].size() <= 3) return false;
  std::vector<u32> places(faces[face].begin(), faces[face].end());
  std::sort(places.begin(), places.end());
  if (std::adjacent_find(places.begin(), places.end()) == places.end()) return false;
  const Positions positions = surface.positions();
  const Point3 normal = face_normal(positions, faces[face]);
  return std::ranges::all_of(loops_of(faces, face), [&](const std::vector<u32>& loop) {
    return dot(normal, polygon_normal(loop.size(), [&](std::size_t k) { return positions[faces.indices[loop[k]]]; })) >=
           0;
  });
}

bool cut_pinched_polygons(Surface& surface) {
  const FaceView faces = surface.view();
  if (faces.offsets.empty()) return false;
  const std::vector<u32> pinched = parallel_select(faces.size(), [&](u32 face) { return is_pinched(surface, face); });
  if (pinched.empty()) return false;
  FaceList list(surface);
  for (const u32 face : pinched) {
    list.replace(face);
    for (const std::vector<u32>& loop : loops_of(faces, face)) {
      if (loop.size() < 3) continue;
      for (const u32 corner : loop) list.add_corner(faces.indices[corner], surface.faces.corner_sources[corner]);
      list.end_face(surface.faces.face_sources[face]);
    }
  }
  surface.set_faces(list.take());
  return true;
}

// ---- Rounds ----

bool is_automatic(const Tolerance& max_gap) { return max_gap.kind() == Tolerance::Kind::automatic; }

double distance_of(const Tolerance& max_gap, const Surface& surface) {
  return is_automatic(max_gap) ? AlignedBox::far : max_gap.distance_for(surface.points.view());
}

void take_turns(Surface& surface, const GapClosing& how, double share, double widest, Backs& backs) {
  constexpr int most_rounds = 24;  // A guard: each round closes edges or drops faces, and few are needed.
  std::optional<PartSizes> sizes;
  for (int round = 0; round < most_rounds; ++round) {
    if (how.drops_flat_faces) {
      cut_pinched_polygons(surface);
      drop_faces_without_area(surface);
    }
    if (!sizes) sizes.emplace(surface);
    const Gaps gaps{&*sizes, share, widest};
    if (how.drops_repeats && drop_repeats(surface, gaps, backs)) {
      sizes.reset();  // The cracks of a doubled surface show only now.
    } else if (!stitch(surface, gaps)) {
      return;
    }
  }
}

/// A gap that was given is tried only on what the automatic one leaves, so that it closes no less.
void close_up_to(double widest, Surface& surface, const GapClosing& how, Backs& backs) {
  take_turns(surface, how, usual_gap_share, widest, backs);
  if (is_automatic(how.max_gap) || surface.adjacency().odd_edges().empty()) return;
  take_turns(surface, how, std::numeric_limits<double>::max(), widest, backs);
}

/// In order, the backs on trial whose fronts belong to a part that stays open.
std::vector<u64> backs_in_view(Surface& surface, const std::vector<Backs::Dropped>& on_trial, FillHoles filling) {
  const Openings openings(surface.adjacency(), surface.adjacency().odd_edges(), surface.positions());
  const Array<u64>& sources = surface.faces.face_sources;
  std::vector<u64> backs;
  for (const Backs::Dropped& dropped : on_trial) {
    const auto front = std::ranges::lower_bound(sources, dropped.front);
    if (front == sources.end() || *front != dropped.front) continue;
    const u32 place = surface.view()[front - sources.begin()][0];
    const FillHoles needed = openings.filling_at(place);
    const bool will_close = needed != FillHoles::none && needed <= filling && !dropped.looks_different;
    if (openings.is_open_at(place) && !will_close) backs.push_back(dropped.back);
  }
  std::sort(backs.begin(), backs.end());
  return backs;
}

}  // namespace

void check_max_gap(const Tolerance& max_gap) { check_tolerance(max_gap.value(), "`max_gap`"); }

void close_gaps(Surface& surface, const GapClosing& how) {
  const double widest = distance_of(how.max_gap, surface);
  const double diagonal = Tolerance::percent(100).distance_for(surface.points.view());
  stitch_soup(surface, std::min(widest, noise_share * diagonal),
              is_automatic(how.max_gap) ? usual_gap_share * diagonal : widest);

  Backs backs;
  close_up_to(widest, surface, how, backs);
  if (backs.before_trial) {
    Backs judged{.on_trial = {}, .before_trial = {}, .staying = backs_in_view(surface, backs.on_trial, how.filling)};
    if (!judged.staying.empty()) {
      surface = std::move(*backs.before_trial);
      close_up_to(widest, surface, how, judged);
    }
  }
  if (how.drops_repeats) settle_single_walls(surface);
}

double widest_gap_at_open_edges(Surface& surface, const Tolerance& max_gap) {
  if (!is_automatic(max_gap)) return distance_of(max_gap, surface);
  const PartSizes sizes(surface);
  const Gaps gaps{&sizes, usual_gap_share, AlignedBox::far};
  double widest = 0;
  for (const u32 edge : surface.adjacency().open_edges())
    widest = std::max(widest, gaps.widest_at(surface.adjacency().from(edge)));
  return widest;
}

}  // namespace meshweld::repair
