#include "ops/repair/close_gaps.hpp"

#include <algorithm>
#include <optional>

#include "base/arguments.hpp"
#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_tree.hpp"
#include "ops/repair/batches.hpp"
#include "ops/repair/candidates.hpp"
#include "ops/repair/junctions.hpp"
#include "ops/repair/pinched.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/repair/soup.hpp"
#include "ops/repair/split.hpp"
#include "ops/repair/stitch.hpp"
#include "ops/repair/walls.hpp"
#include "ops/topology/openings.hpp"

namespace meshweld::repair {
namespace {

// ---- The rounds on one batch ----

bool is_automatic(const Tolerance& max_gap) { return max_gap.kind() == Tolerance::Kind::automatic; }

double distance_of(const Tolerance& max_gap, const Surface& surface) {
  return is_automatic(max_gap) ? AlignedBox::far : max_gap.distance_for(surface.points.view());
}

void take_turns(Surface& surface, const GapClosing& how, const Gaps& gaps, Backs& backs) {
  constexpr int most_rounds = 24;  // A guard: each round closes edges or drops faces, and few are needed.
  for (int round = 0; round < most_rounds; ++round) {
    if (how.drops_flat_faces) {
      cut_pinched_polygons(surface);
      drop_faces_without_area(surface);
    }
    if (!(how.drops_repeats && drop_repeats(surface, gaps, backs)) && !stitch(surface, gaps)) return;
  }
}

/// A gap that was given is reached in stages, each of which works on what the last has left. So a wider one closes no
/// less.
void close_in_stages(Surface& surface, const GapClosing& how, Gaps gaps, Backs& backs) {
  constexpr double widening = 4;
  constexpr int most_stages = 5;  // By then a gap is as wide as a crack can be.
  const auto could_reach_further = [&](u32 edge) {
    return gaps.widest_at(surface.adjacency().from(edge)) < gaps.widest;
  };
  take_turns(surface, how, gaps, backs);
  for (int stage = 1; stage < most_stages && !is_automatic(how.max_gap); ++stage) {
    if (std::ranges::none_of(surface.adjacency().odd_edges(), could_reach_further)) return;
    gaps = gaps.times(widening);
    take_turns(surface, how, gaps, backs);
  }
}

/// In order, the backs on trial whose fronts belong to a part that stays open.
std::vector<u64> backs_in_view(Surface& surface, const std::vector<Backs::Dropped>& on_trial, FillHoles filling) {
  const Components parts(surface.adjacency());
  const Openings openings(surface.adjacency(), parts, surface.adjacency().odd_edges(), surface.positions());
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

void close_gaps_of_batch(Surface& surface, const GapClosing& how, const Gaps& gaps) {
  Backs backs;
  close_in_stages(surface, how, gaps, backs);
  if (backs.before_trial) {
    Backs judged{.on_trial = {}, .before_trial = {}, .staying = backs_in_view(surface, backs.on_trial, how.filling)};
    if (!judged.staying.empty()) {
      surface = std::move(*backs.before_trial);
      close_in_stages(surface, how, gaps, judged);
    }
  }
  if (how.drops_repeats) settle_single_walls(surface);
  if (how.splits && !surface.adjacency().non_manifold_edges().empty()) split(surface);
}

// ---- Choosing the batches ----

/// The cracks of a doubled surface run along edges that have just a face and its copy.
std::vector<u32> possible_crack_edges(const Adjacency& adjacency, const std::vector<Repeat>& repeats) {
  std::vector<u32> edges = adjacency.odd_edges();
  for (const Repeat& repeat : repeats) {
    for (auto half = static_cast<u32>(adjacency.faces().start(repeat.face));
         half < adjacency.faces().start(repeat.face + 1); ++half) {
      if (adjacency.is_paired(half)) edges.push_back(half);
    }
  }
  return edges;
}

std::vector<bool> find_parts_to_mend(Surface& surface, const GapClosing& how, const Gaps& gaps,
                                     const std::vector<Repeat>& repeats) {
  const Adjacency& adjacency = surface.adjacency();
  std::vector<bool> needs_work(gaps.sizes.size(), false);
  const auto note = [&](u32 place) { needs_work[gaps.part_of_place[place]] = true; };
  for (const u32 half : adjacency.irregular_halves()) {
    if (!adjacency.is_open(half)) note(adjacency.from(half));
  }
  for (const Repeat& repeat : repeats) note(surface.view()[repeat.face][0]);
  if (how.drops_flat_faces) {
    for (const u32 face : pinched_polygons(surface)) note(surface.view()[face][0]);
    for (const u32 face : faces_without_area(surface.view(), surface.positions())) note(surface.view()[face][0]);
  }

  // Where a part has few open edges, a search among those costs less than taking it out.
  constexpr u64 places_for_an_open_edge = 16;
  std::vector<u64> open_edges(needs_work.size(), 0);
  std::vector<u32> edges = adjacency.open_edges();
  const auto part_at = [&](u32 edge) { return gaps.part_of_place[adjacency.from(edge)]; };
  for (const u32 edge : edges) ++open_edges[part_at(edge)];
  for (const u32 edge : edges) {
    if (open_edges[part_at(edge)] * places_for_an_open_edge > gaps.sizes[part_at(edge)].places)
      note(adjacency.from(edge));
  }
  std::erase_if(edges, [&](u32 edge) { return needs_work[part_at(edge)]; });
  const Gaps widest = is_automatic(how.max_gap) ? gaps : gaps.times(1 / usual_gap_share);
  for (const Candidate& one : find_crack_candidates(surface.positions(), surface.objects, adjacency, edges, widest).all)
    note(one.place);
  for (const Candidate& one : find_pinhole_candidates(surface, adjacency, edges, gaps_for_pinholes(widest)).all)
    note(one.place);
  return needs_work;
}

struct Batching {
  Array<u32> batch_of_part;
  u32 count = 0;
};

/// Small parts share a batch. So do doubled ones that lie in each other, since one may be the other's cavity.
Batching choose_batches(const Surface& surface, const CrackedParts& parts, const std::vector<bool>& needs_work,
                        const std::vector<Repeat>& repeats) {
  constexpr u64 places_in_a_batch = 256;
  std::vector<u32> doubled;
  for (const Repeat& repeat : repeats) {
    if (repeat.is_reversed) doubled.push_back(parts.part_of_place[surface.view()[repeat.face][0]]);
  }
  std::sort(doubled.begin(), doubled.end());
  doubled.erase(std::unique(doubled.begin(), doubled.end()), doubled.end());
  std::erase_if(doubled, [&](u32 part) { return parts.sizes[part].diagonal == 0; });
  Array<u32> parents = counting(needs_work.size());
  const UnionFind together{parents.data()};
  const BoxTree tree(doubled.size(), [&](u32 k) { return parts.boxes[doubled[k]]; });
  for (const u32 inner : doubled) {
    static_cast<void>(tree.any_in({parts.boxes[inner].low, parts.boxes[inner].low}, [&](u32 k) {
      const bool is_around = doubled[k] != inner && parts.boxes[doubled[k]].holds(parts.boxes[inner]);
      if (is_around) together.join(inner, doubled[k]);
      return is_around;
    }));
  }

  Batching batching{filled(needs_work.size(), no_index)};
  u64 places_in_last = places_in_a_batch;
  for (u32 part = 0; part < needs_work.size(); ++part) {
    if (!needs_work[part]) continue;
    if (together.find(part) != part) {
      batching.batch_of_part[part] = batching.batch_of_part[together.find(part)];
      continue;
    }
    if (places_in_last + parts.sizes[part].places > places_in_a_batch) {
      ++batching.count;
      places_in_last = 0;
    }
    batching.batch_of_part[part] = batching.count - 1;
    places_in_last += parts.sizes[part].places;
  }
  return batching;
}

/// The faces that a stitch in one batch could run into, and that belong to another batch or to none.
std::vector<u32> faces_near_other_batches(Surface& surface, const CrackedParts& parts, const Batching& batching,
                                          const Gaps& gaps) {
  const std::vector<u32> sized =
      parallel_select(parts.sizes.size(), [&](u32 part) { return parts.sizes[part].diagonal != 0; });
  const BoxTree tree(sized.size(), [&](u32 k) { return parts.boxes[sized[k]]; });
  const auto batch_of = [&](u32 k) { return batching.batch_of_part[sized[k]]; };
  const auto differ = [&](u32 a, u32 b) { return batch_of(a) != batch_of(b); };
  std::vector<bool> meets_another(parts.sizes.size(), false);
  for (const u32 k : tree.items_in_pairs(differ, differ).found) meets_another[sized[k]] = true;

  const Adjacency& adjacency = surface.adjacency();
  std::vector<AlignedBox> boxes;
  for (const u32 edge : adjacency.odd_edges()) {
    const u32 part = parts.part_of_place[adjacency.from(edge)];
    if (!meets_another[part] || batching.batch_of_part[part] == no_index) continue;
    // The other faces at its ends are about as large.
    const AlignedBox box = box_of(surface.positions(), surface.view()[adjacency.face_of(edge)]);
    boxes.push_back(box.grown(box.diagonal() + gaps.widest_at(adjacency.from(edge))));
  }
  return boxes.empty() ? std::vector<u32>() : faces_near(surface.view(), surface.positions(), std::move(boxes));
}

}  // namespace

void check_max_gap(const Tolerance& max_gap) { check_tolerance(max_gap.value(), "`max_gap`"); }

void close_gaps(Surface& surface, const GapClosing& how) {
  const double widest = distance_of(how.max_gap, surface);
  stitch_soup(surface, widest);

  const Adjacency& adjacency = surface.adjacency();
  const std::vector<Repeat> repeats =
      how.drops_repeats ? find_repeats(adjacency, surface.positions()) : std::vector<Repeat>();
  const CrackedParts parts(adjacency, Components(adjacency), surface.points.view(),
                           possible_crack_edges(adjacency, repeats), widest);
  const Gaps gaps{parts.part_of_place, parts.sizes, usual_gap_share, widest};
  const Batching batching = choose_batches(surface, parts, find_parts_to_mend(surface, how, gaps, repeats), repeats);
  if (batching.count == 0) return;

  Array<u32> batch_of_place(surface.place_count());
  parallel_for(batch_of_place.size(), [&](u64 place) {
    const u32 part = parts.part_of_place[place];
    batch_of_place[place] = part == no_index ? no_index : batching.batch_of_part[part];
  });
  const FaceView faces = surface.view();
  const FaceTree outside(faces, surface.positions(), faces_near_other_batches(surface, parts, batching, gaps));
  edit_in_batches(surface, batch_of_place, batching.count, [&](const Batch& batch) {
    batch.surface.crosses_outside = [&](const Positions& positions, std::span<const u32> face) {
      return outside.crosses(positions, face,
                             [&](u32 other) { return batch_of_place[faces[other][0]] != batch.number; });
    };
    const Array<u32> part_of_place = look_up(batch.places, parts.part_of_place);
    close_gaps_of_batch(batch.surface, how, {part_of_place, parts.sizes, usual_gap_share, widest});
  });
}

double widest_gap_at_open_edges(Surface& surface, const Tolerance& max_gap) {
  if (!is_automatic(max_gap)) return distance_of(max_gap, surface);
  const Adjacency& adjacency = surface.adjacency();
  const CrackedParts parts(adjacency, Components(adjacency), surface.points.view(), adjacency.odd_edges(),
                           AlignedBox::far);
  const Gaps gaps{parts.part_of_place, parts.sizes, usual_gap_share, AlignedBox::far};
  double widest = 0;
  for (const u32 edge : adjacency.open_edges()) widest = std::max(widest, gaps.widest_at(adjacency.from(edge)));
  return widest;
}

}  // namespace meshweld::repair
