// Tries tolerances from small to large and judges each by what it does to the open edges.
//
// A crack is two open edges that lie much closer to each other than they are long, with their faces on different sides.
// Shrinking a real hole does not close one, and neither does pressing two sheets together.
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/message.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/columns.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/tolerance.hpp"
#include "meshweld/weld.hpp"
#include "ops/topology/pinches.hpp"
#include "rules/distance.hpp"

namespace meshweld {
namespace {

using Vector = Vec3<double>;

/// A crack is at most this share of its edges' length.
constexpr double widest_crack = 0.1;
/// An edge below this share of the median edge is noise, unless it belongs to a well-shaped face with no open edge.
constexpr double widest_sliver = 0.001;
/// Faces whose directions from a shared edge average to more than this lie on each other, within about 10 degrees.
constexpr double folded = 0.996;
/// With this share of its sides open, a mesh has no topology yet that a weld could spoil.
constexpr double open_share_of_soup = 0.9;

constexpr std::array tenths{10, 15, 20, 30, 40, 50, 70};
constexpr u64 ladder_steps = 300 * tenths.size();

/// From 1e-150 to 1e150. Parsed, so that it is the very number that a user would type.
double ladder(u64 step) {
  constexpr int least_exponent = -151;
  const int exponent = least_exponent + static_cast<int>(step / tenths.size());
  const std::string text = message("{}e{}", tenths[step % tenths.size()], exponent);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

double quantile(std::vector<double>& values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

class Search {
 public:
  Search(const View& positions, const FaceView& faces, const Execution& execution)
      : Search(positions, faces, in_stage(0.1, [&] { return weld({positions}, {.execution = execution}); }),
               execution) {}

  double run() {
    if (open_.empty()) return 0;
    const u64 end = first_not(ladder_steps, [&](u64 step) { return ladder(step) <= widest_; });
    const u64 begin = end - std::min<u64>(end, 16 * tenths.size());
    u64 count = points_.rows();
    const u64 idle = first_not(end - begin, [&](u64 k) { return merge(ladder(begin + k)).sources.size() == count; });

    std::vector<double> improvements;
    i64 best_score = 0;
    for (u64 step = begin + idle; step < end; ++step) {
      const Weld merges = merge(ladder(step));
      if (merges.sources.size() == count) continue;
      count = merges.sources.size();
      if (eats_detail(merges)) break;
      const auto [score, still_open] = judge(merges);
      if (score > best_score) {
        best_score = score;
        improvements.push_back(ladder(step));
      }
      if (still_open == 0) break;
    }
    while (!is_soup_ && !improvements.empty() && merging_pinches(faces(), merge(improvements.back()).remap))
      improvements.pop_back();
    return improvements.empty() ? 0 : improvements.back();
  }

 private:
  struct OpenEdge {
    u32 from, to;
    Vector inward;  ///< A unit vector across the edge into its face, or zero.
  };

  Search(const View& positions, const FaceView& faces, const Weld& exact, Execution execution)
      : execution_(std::move(execution)),
        points_(take_rows(make_column("position", positions), exact.sources)),
        positions_(points_.view()) {
    Array<u32> indices(faces.indices.begin(), faces.indices.end());
    reindex(indices, exact.remap);
    faces_ = clean_faces({indices, faces.offsets, faces.arity});
    survey();
  }

  [[nodiscard]] FaceView faces() const { return {faces_.indices, faces_.offsets}; }
  [[nodiscard]] double distance(u32 a, u32 b) const {
    return std::sqrt(squared_distance(positions_[a], positions_[b]));
  }
  [[nodiscard]] Weld merge(double tolerance) const {
    const Stage stage(0.1);
    return weld({points_.view()}, {.tolerance = tolerance, .execution = execution_});
  }

  void survey() {
    const Adjacency adjacency(faces(), points_.rows());
    intact_.assign(faces().size(), true);
    std::vector<double> all_lengths;
    std::vector<double> open_lengths;
    for (u64 f = 0; f < faces().size(); ++f) {
      Vector centre{};
      for (const u32 v : faces()[f]) centre += positions_[v] * (1 / static_cast<double>(faces()[f].size()));
      for (auto half = static_cast<u32>(faces().start(f)); half < faces().start(f + 1); ++half) {
        const u32 a = adjacency.from(half);
        const u32 b = adjacency.to(half);
        if (!is_finite(distance(a, b))) continue;
        all_lengths.push_back(distance(a, b));
        if (!adjacency.is_open(half)) continue;
        open_lengths.push_back(distance(a, b));
        intact_[f] = false;
        const Vector along = positions_[b] - positions_[a];
        const Vector to_centre = centre - positions_[a];
        const Vector across = to_centre - along * (dot(to_centre, along) / dot(along, along));
        const Vector unit = across * (1 / length(across));
        open_.push_back({a, b, is_finite(unit) ? unit : Vector{}});
      }
    }
    if (open_.empty()) return;
    is_soup_ = static_cast<double>(open_.size()) >= open_share_of_soup * static_cast<double>(all_lengths.size());
    widest_ = widest_crack * quantile(open_lengths, 0.9);
    sliver_ = widest_sliver * quantile(all_lengths, 0.5);
  }

  [[nodiscard]] bool eats_detail(const Weld& merges) const {
    return faces().size() != parallel_find(faces().size(), [&](u64 f) {
             double collapsed = 0;
             for_each_side(faces()[f], [&](u32 a, u32 b) {
               if (merges.remap[a] == merges.remap[b]) collapsed = std::max(collapsed, distance(a, b));
             });
             if (collapsed == 0) return false;
             double longest = 0;
             for_each_side(faces()[f], [&](u32 a, u32 b) { longest = std::max(longest, distance(a, b)); });
             return collapsed > sliver_ || (intact_[f] && collapsed > widest_crack * longest);
           });
  }

  /// The open edges that a weld closes as cracks less those that it folds together, and the number that it leaves open.
  [[nodiscard]] std::pair<i64, u64> judge(const Weld& merges) const {
    // Open edges that get the same ends are duplicates, which is one more job for a weld.
    Array<std::array<double, 2>> ends(open_.size());
    parallel_for(open_.size(), [&](u64 e) {
      const auto [low, high] = std::minmax(merges.remap[open_[e].from], merges.remap[open_[e].to]);
      ends[e] = {static_cast<double>(low), static_cast<double>(high)};
    });
    const Stage stage(0.05);
    const Weld seams = weld({view_of(ends[0].data(), ends.size(), 2)}, {.execution = on_this_cpu()});
    struct Seam {
      Vector inward{};
      u32 edges = 0;
      bool narrow = true;
    };
    std::vector<Seam> all(seams.sources.size());
    const auto move = [&](u32 v) { return distance(v, merges.anchors[merges.remap[v]]); };
    for (std::size_t e = 0; e < open_.size(); ++e) {
      if (ends[e][0] == ends[e][1]) continue;
      const auto& [from, to, inward] = open_[e];
      Seam& seam = all[seams.remap[e]];
      seam = {seam.inward + inward, seam.edges + 1,
              seam.narrow && std::max(move(from), move(to)) <= widest_crack * distance(from, to)};
    }
    i64 score = 0;
    u64 still_open = 0;
    for (const Seam& seam : all) {
      still_open += seam.edges == 1 ? 1 : 0;
      if (seam.edges > 1 && seam.narrow) score += length(seam.inward) > folded * seam.edges ? -1 : 1;
    }
    return {score, still_open};
  }

  Execution execution_;
  Column points_;
  Positions positions_;
  CleanFaces faces_;
  std::vector<OpenEdge> open_;
  std::vector<bool> intact_;
  bool is_soup_ = false;
  double widest_ = 0;
  double sliver_ = 0;
};

}  // namespace

double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution) {
  double tolerance = 0;
  ProgressScope progress(execution.on_progress);
  Execution inner = execution;
  inner.on_progress = nullptr;
  with_threads(execution.threads, [&] { tolerance = Search(positions, faces, inner).run(); });
  progress.finish();
  return tolerance;
}

}  // namespace meshweld
