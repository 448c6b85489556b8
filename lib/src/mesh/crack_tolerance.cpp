// Tries tolerances from small to large and judges each by what it does to the open edges.
//
// A crack is two open edges that lie much closer to each other than they are long. An open edge counts as closed when
// a weld pairs it with another by moving its ends a small part of its length; shrinking a real hole does not do that.
// An edge counts as eaten when a weld collapses it, unless it is only a sliver's width.
#include <array>
#include <charconv>
#include <cmath>

#include "core/arguments.hpp"
#include "mesh/columns.hpp"
#include "mesh/edges.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/weld_mesh.hpp"
#include "rules/distance.hpp"

namespace meshweld {
namespace {

/// A crack is at most this share of its edges' length.
constexpr double widest_crack = 0.1;
/// An edge shorter than this share of the typical edge is noise.
constexpr double widest_sliver = 0.001;

/// Step 0 is 1, and three steps make a decade. Parsed, so that it is the very number that a user would type.
double ladder(int step) {
  const int decade = (step + 3000) / 3 - 1000;
  const std::string text = std::to_string(std::array{1, 2, 5}[step - 3 * decade]) + "e" + std::to_string(decade);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// Faces after a weld.
CleanFaces welded_faces(const FaceView& faces, const Weld& merges) {
  Array<u32> indices(faces.indices.begin(), faces.indices.end());
  reindex(indices, merges.remap);
  return clean_faces({indices, faces.offsets, faces.arity});
}

class Search {
 public:
  Search(const View& positions, const FaceView& faces, const Execution& execution)
      : Search(positions, faces, weld({positions}, {.execution = execution}), execution) {}

  double run() {
    std::vector<double> lengths = edge_lengths(true);
    if (lengths.empty()) return 0;
    const double widest = widest_crack * std::sqrt(quantile(lengths, 0.9));
    const u64 open = lengths.size();
    lengths = edge_lengths(false);
    const double sliver = widest_sliver * widest_sliver * quantile(lengths, 0.5);

    // Steps -450 to 450 span every tolerance whose square is an ordinary double.
    const auto step_of = [](u64 k) { return static_cast<int>(k) - 450; };
    const u64 end = first_not(900, [&](u64 k) { return ladder(step_of(k)) <= widest; });
    const u64 begin = end - std::min<u64>(end, 48);
    u64 count = points_.rows();
    const u64 idle =
        first_not(end - begin, [&](u64 k) { return merge(ladder(step_of(begin + k))).sources.size() == count; });

    double best = 0;
    u64 most_closed = 0;
    for (u64 k = begin + idle; k < end && most_closed < open; ++k) {
      const Weld merges = merge(ladder(step_of(k)));
      if (std::exchange(count, merges.sources.size()) == merges.sources.size()) continue;
      const auto eaten = [&](u32 a, u32 b, u64 /*uses*/) {
        return merges.remap[a] == merges.remap[b] && length(a, b) > sliver;
      };
      if (edges_.count(eaten) != 0) break;
      const auto [closed, still_open] = judge(merges);
      if (closed > most_closed) most_closed = closed, best = ladder(step_of(k));
      if (still_open == 0) break;
    }
    return best;
  }

 private:
  Search(const View& positions, const FaceView& faces, const Weld& exact, const Execution& execution)
      : execution_(execution),
        points_(take_rows(make_column("position", positions), exact.sources)),
        positions_(points_.view()),
        faces_(welded_faces(faces, exact)),
        edges_({faces_.indices, faces_.offsets}, points_.rows()) {}

  /// Squared, as all lengths here are.
  [[nodiscard]] double length(u32 a, u32 b) const { return squared_distance(positions_[a], positions_[b]); }

  [[nodiscard]] Weld merge(double tolerance) const {
    return weld({points_.view()}, {.tolerance = tolerance, .execution = execution_});
  }

  [[nodiscard]] std::vector<double> edge_lengths(bool only_open) const {
    std::vector<double> lengths;
    for (u32 low = 0; low < points_.rows(); ++low) {
      edges_.from(low, [&](u32 high, u64 uses) {
        if ((uses == 1 || !only_open) && is_finite(length(low, high))) lengths.push_back(length(low, high));
      });
    }
    return lengths;
  }

  static double quantile(std::vector<double>& values, double share) {
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), at, values.end());
    return *at;
  }

  /// How many of the open edges a weld closes as cracks, and how many edges are open after it.
  [[nodiscard]] std::pair<u64, u64> judge(const Weld& merges) const {
    const CleanFaces faces = welded_faces({faces_.indices, faces_.offsets}, merges);
    const Edges after({faces.indices, faces.offsets}, merges.sources.size());
    const auto move = [&](u32 v) { return length(v, merges.anchors[merges.remap[v]]); };
    const auto closed = [&](u32 a, u32 b, u64 uses) {
      const double moved = std::max(move(a), move(b));
      return uses == 1 && moved != 0 && moved <= widest_crack * widest_crack * length(a, b) &&
             after.uses(merges.remap[a], merges.remap[b]) >= 2;
    };
    return {edges_.count(closed), after.count([](u32 /*a*/, u32 /*b*/, u64 uses) { return uses == 1; })};
  }

  Execution execution_;
  Column points_;
  Positions positions_;
  CleanFaces faces_;
  Edges edges_;
};

}  // namespace

double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution) {
  double tolerance = 0;
  with_threads(execution.threads, [&] { tolerance = Search(positions, faces, execution).run(); });
  return tolerance;
}

}  // namespace meshweld
