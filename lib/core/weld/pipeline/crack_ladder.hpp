// The ladder of round tolerances, and the climb that judges its steps on one mesh.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "weld/crack_search.hpp"
#include "weld/pipeline/crack_verdict.hpp"

namespace meshweld::pipeline {

inline constexpr std::array ladder_tenths{10, 15, 20, 30, 40, 50, 70};
inline constexpr u32 steps_in_a_decade = ladder_tenths.size();

/// From 1e-150 to 1e150. Parsed, so that it is the very number that a user would type.
inline double ladder(u32 step) {
  constexpr int least_exponent = -151;
  const int exponent = least_exponent + static_cast<int>(step / steps_in_a_decade);
  const std::string text = std::to_string(ladder_tenths[step % steps_in_a_decade]) + 'e' + std::to_string(exponent);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

struct Steps {
  u32 begin;
  u32 end;

  /// The first at which `holds`, which then does at all later ones, or the end.
  template <class Holds>
  [[nodiscard]] u32 first_that(const Holds& holds) const {
    return begin + static_cast<u32>(first_not(end - begin, [&](u64 k) { return !holds(begin + static_cast<u32>(k)); }));
  }
};

inline Steps steps_up_to(double widest) {
  constexpr u32 decades = 300;
  constexpr u32 decades_tried = 16;
  const u32 end = Steps{0, decades * steps_in_a_decade}.first_that([&](u32 step) { return ladder(step) > widest; });
  return {end - std::min(end, decades_tried * steps_in_a_decade), end};
}

/// What the whole mesh tells about its parts.
struct CrackScales {
  Steps steps;
  double median_edge;
  bool is_soup;  ///< It has no topology yet that a weld could spoil.
};

template <WeldEngine Engine, class T>
class Climb {
 public:
  /// `open_elsewhere` counts open sides that were left out of the mesh. A sample has an empty `pinches`.
  Climb(Engine& engine, const CrackMesh<Engine, T>& mesh, u32 open_elsewhere, const CrackScales& scales,
        const PinchTest& pinches)
      : engine_(engine),
        mesh_(mesh),
        open_elsewhere_(open_elsewhere),
        scales_(scales),
        pinches_(pinches),
        remap_(engine.template allocate<u32>(mesh.vertex_count)),
        anchors_(engine.template allocate<u32>(mesh.vertex_count)) {}

  /// For a step that is known to close cracks: whether it spares all detail, and leaves nothing to do.
  bool is_final(u32 step) { return !weld_eats_detail(step) && is_last_change({step + 1, scales_.steps.end}); }

  /// Into those of the buffers that are not null. Returns the number of new vertices.
  u32 copy_last_weld(const WeldBuffers& out) {
    look_up(engine_, remap_.data(), nullptr, mesh_.vertex_count, out.remap);
    look_up(engine_, anchors_.data(), nullptr, cluster_count_, out.sources);
    look_up(engine_, anchors_.data(), nullptr, cluster_count_, out.anchors);
    return cluster_count_;
  }

  std::optional<u32> best_step(std::optional<u32> guess) {
    Steps steps = scales_.steps;
    if (guess) {
      if (const auto best = best_of({*guess, steps.end}, scales_.is_soup)) return best;
      // The whole has finer detail than the sample had. In noise, the last step that spares it closes the most.
      const u32 eating = Steps{steps.begin, *guess + 1}.first_that([&](u32 step) { return weld_eats_detail(step); });
      if (eating <= *guess) steps.end = eating;
      if (steps.end >= steps.begin + 2 && best_of({steps.end - 2, steps.end}, false) == steps.end - 1)
        return steps.end - 1;
    }
    if (is_sample()) {
      // A guess is of use only if it closes much, so the steps that merge few vertices need no verdict.
      const u32 many = mesh_.open_sides.count / 4;
      steps.begin = steps.first_that([&](u32 step) { return count_merges(step) >= many; });
    } else {
      steps.begin = first_merging_step(mesh_.positions, steps);
    }
    return best_of(steps, false);
  }

 private:
  /// An edge below this share of the median edge is noise, unless it belongs to a well-shaped face with no open edge.
  static constexpr double widest_sliver = 0.001;

  [[nodiscard]] Merges merges() const { return {remap_.data(), anchors_.data()}; }

  void weld(u32 step) {
    const Stage stage(0.2);
    cluster_count_ = engine_.weld({mesh_.positions}, {remap_.data(), anchors_.data()}, {.tolerance = ladder(step)});
  }

  u32 count_merges(u32 step) {
    weld(step);
    return mesh_.vertex_count - cluster_count_;
  }

  bool last_weld_eats_detail() {
    return eats_detail(engine_, mesh_.view(), merges(), widest_sliver * scales_.median_edge);
  }

  bool weld_eats_detail(u32 step) {
    weld(step);
    return last_weld_eats_detail();
  }

  bool weld_pinches(u32 step) {
    weld(step);
    const FaceView faces = mesh_.face_view();
    const auto indices = engine_.download(faces.indices.data(), faces.indices.size());
    const auto offsets = engine_.download(faces.offsets.data(), faces.offsets.size());
    const auto remap = engine_.download(merges().remap, mesh_.vertex_count);
    const FaceView on_host{{indices.data(), faces.indices.size()}, {offsets.data(), faces.offsets.size()}};
    return pinches_(on_host, {remap.data(), mesh_.vertex_count});
  }

  u32 first_merging_step(const View& points, Steps steps) {
    constexpr bool chain = Engine::sweeps_elsewhere;  // Either kind of weld finds a pair if there is one.
    const auto unused_remap = engine_.template allocate<u32>(points.count);
    const auto merges_any = [&](u32 step) {
      const Stage stage(0.05);
      return engine_.weld({points}, {unused_remap.data()}, {ladder(step), chain}) != points.count;
    };
    if (steps.begin >= steps.end || !merges_any(steps.end - 1)) return steps.end;
    return Steps{steps.begin, steps.end - 1}.first_that(merges_any);
  }

  /// A wider weld has the same anchors as the last one for as long as no two of those are within its tolerance.
  u32 next_change(Steps later) {
    const auto points = gather_points(engine_, mesh_.view().points, anchors_.data(), cluster_count_);
    return first_merging_step(view_of(reinterpret_cast<const T*>(points.data()), cluster_count_, 3), later);
  }

  Verdict judge_last_weld() {
    if (open_sides_.data() == nullptr)
      open_sides_ = select(engine_, mesh_.open_sides, nullptr, mesh_.faces.corners.count);
    return judge_seams(engine_, mesh_.view(), merges(), open_sides_.data(), mesh_.open_sides.count);
  }

  [[nodiscard]] bool is_sample() const { return !pinches_; }

  /// Whether the last weld leaves the later steps nothing to do. For a sample it is enough that the next one has none.
  bool is_last_change(Steps later) {
    if (is_sample()) later.end = std::min(later.end, later.begin + 1);
    if (!is_sample() && open_elsewhere_ == 0 && closes_all_edges(engine_, mesh_.view(), merges())) return true;
    return next_change(later) == later.end;
  }

  /// The first step needs no verdict if it is known to close cracks, and no later one changes anything.
  std::optional<u32> best_of(Steps steps, bool first_closes_cracks) {
    std::vector<u32> improvements;
    i64 best_score = 0;
    u32 count_before = mesh_.vertex_count;
    bool is_mostly_closed = false;
    for (u32 step = steps.begin; step < steps.end;) {
      weld(step);
      const Steps later{step + 1, steps.end};
      if (cluster_count_ == std::exchange(count_before, cluster_count_)) {
        if (is_sample() && is_mostly_closed) break;  // The rims of its patches never close.
        step = next_change(later);
        continue;
      }
      if (last_weld_eats_detail()) break;
      if (first_closes_cracks && step == steps.begin && is_last_change(later)) return step;
      const Verdict verdict = judge_last_weld();
      if (verdict.score > best_score) {
        best_score = verdict.score;
        improvements.push_back(step);
      }
      if (verdict.still_open + open_elsewhere_ == 0) break;
      is_mostly_closed = verdict.still_open < mesh_.open_sides.count / 2;
      ++step;
    }
    while (!is_sample() && !scales_.is_soup && !improvements.empty() && weld_pinches(improvements.back()))
      improvements.pop_back();
    if (improvements.empty()) return std::nullopt;
    return improvements.back();
  }

  Engine& engine_;
  const CrackMesh<Engine, T>& mesh_;
  u32 open_elsewhere_;
  const CrackScales& scales_;
  const PinchTest& pinches_;
  Buffer<Engine, u32> open_sides_;
  Buffer<Engine, u32> remap_;  ///< This and the next two are the last weld's.
  Buffer<Engine, u32> anchors_;
  u32 cluster_count_ = 0;
};

}  // namespace meshweld::pipeline
