#include "ops/repair/steps.hpp"

#include "base/arguments.hpp"
#include "ops/repair/loose_faces.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/repair/shared_edges.hpp"
#include "ops/repair/sheets.hpp"
#include "ops/repair/split.hpp"
#include "ops/repair/stitch.hpp"

namespace meshweld::repair {
namespace {

/// What rounding to six digits, or a chain of float arithmetic, does to a coordinate. In percent of the diagonal.
constexpr double rounding_noise = 0.001;

/// The limits for an automatic `max_gap`, in percent of the diagonal. Where two sides of a crack follow one curve with
/// different numbers of chords, a few slits come out wider than the rest. That they close completely shows that they
/// are no holes by design, so they get more room.
constexpr double usual_widest_gap = 0.1;
constexpr double usual_widest_pinhole = 0.2;

bool make_next_change(Surface& surface, const Adjacency& adjacency, const Steps& steps, const Gaps& gaps) {
  const std::vector<bool> needless =
      steps.drop_repeats ? needless_faces(surface, adjacency, gaps.widest) : std::vector<bool>{};
  if (needless.empty()) return steps.stitch && stitch(surface, adjacency, gaps);
  // T-junctions along a wall between solids can make its faces look needless.
  if (!steps.stitch || !stitch(surface, adjacency, {gaps.noise, gaps.noise})) drop_repeats(surface, needless);
  return true;
}

}  // namespace

void check_max_gap(const Tolerance& max_gap) { check_tolerance(max_gap.value(), "`max_gap`"); }

Gaps gaps_for(const Surface& surface, const Tolerance& max_gap) {
  const double one_percent = Tolerance::percent(1).distance_for(surface.points.view());
  const double noise = rounding_noise * one_percent;
  if (max_gap.kind() == Tolerance::Kind::automatic)
    return {noise, usual_widest_gap * one_percent, usual_widest_pinhole * one_percent};
  const double widest = max_gap.kind() == Tolerance::Kind::distance ? max_gap.value() : max_gap.value() * one_percent;
  return {std::min(widest, noise), widest};
}

Steps steps_of(const MeshWeldOptions& options) {
  check_max_gap(options.max_gap);
  return {.drop_repeats = options.repair,
          .stitch = options.repair || options.stitch,
          .orient = options.repair || options.orient,
          .split = options.repair || options.manifold,
          .max_gap = options.max_gap};
}

Adjacency close_gaps(Surface& surface, const Steps& steps) {
  constexpr int most_rounds = 16;  // A guard: each round closes edges or drops faces, and few are needed.
  const Gaps gaps = steps.stitch ? gaps_for(surface, steps.max_gap) : Gaps{};
  Adjacency adjacency = steps.stitch ? join_loose_faces(surface, gaps) : surface.adjacency();
  for (int round = 0; round < most_rounds && make_next_change(surface, adjacency, steps, gaps); ++round)
    adjacency = surface.adjacency();
  return adjacency;
}

void run_steps(Surface& surface, const Steps& steps) {
  if (!steps.any()) return;
  Adjacency adjacency = in_stage(0.7, [&] { return close_gaps(surface, steps); });
  if (!steps.orient && !steps.split) return;
  constexpr int most_rounds = 4;
  for (int round = 1;; ++round) {
    Partners partners = pair_sheets(surface, adjacency);
    Winding winding = find_winding(adjacency, partners, surface.positions());
    if (steps.split) {
      const std::vector<u32> still_shared = trade_partners(surface, adjacency, partners, winding);
      if (!still_shared.empty() && round < most_rounds) {
        bisect_edges(surface, adjacency, partners, still_shared);
        adjacency = surface.adjacency();
        continue;
      }
      split_sheets(surface, adjacency, partners);
    }
    if (steps.orient) turn_faces(surface, std::move(winding));
    return;
  }
}

}  // namespace meshweld::repair
