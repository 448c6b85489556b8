// Strokes are split as in a k-d tree. Interval arithmetic bounds where a bundle of them is during a run of steps, and
// only the runs that might still change the layer are handed down to its halves.
#include "preview/stroke_bundles.hpp"

#include "platform/parallel.hpp"

namespace meshweld::io {
namespace {

class Bundle {
 public:
  explicit Bundle(std::span<Stroke> strokes) : strokes_(strokes) {
    for (const Stroke& stroke : strokes) {
      starts_.add(stroke.start);
      runs_.add(stroke.run);
      fewest_steps_ = std::min(fewest_steps_, stroke.last_step);
      most_steps_ = std::max(most_steps_, stroke.last_step);
    }
    for (const auto& [member, box] : {std::pair{&Stroke::start, starts_}, {&Stroke::run, runs_}}) {
      consider_cut(member, &Point3::x, box, 1);
      consider_cut(member, &Point3::y, box, 1);
      consider_cut(member, &Point3::z, box, screen_size / 2.0);
    }
  }

  [[nodiscard]] std::span<Stroke> strokes() const { return strokes_; }
  [[nodiscard]] bool is_in_step() const { return fewest_steps_ == most_steps_; }
  /// How far its strokes lie apart, in samples.
  [[nodiscard]] double spread() const { return spread_; }
  [[nodiscard]] bool can_split() const {
    constexpr double least_spread = 1.0 / 1024;
    return !is_in_step() || spread_ > least_spread;
  }

  [[nodiscard]] std::array<std::span<Stroke>, 2> split() const {
    const auto is_in_first = [&](const Stroke& stroke) {
      if (is_in_step()) return stroke.*cut_member_.*cut_axis_ > cut_at_;
      return stroke.last_step > (fewest_steps_ + most_steps_) / 2;
    };
    const auto middle = std::partition(strokes_.begin(), strokes_.end(), is_in_first);
    return {std::span(strokes_.begin(), middle), std::span(middle, strokes_.end())};
  }

  /// For a bundle that is in step. Rounding keeps the order of values, so the bounds need no margin.
  [[nodiscard]] bool may_change(MarkLayer& layer, Interval steps) const {
    AlignedBox box;
    for (const int step : {steps.begin, steps.end - 1}) {
      const double share = Stroke::share_at(step, most_steps_);
      box.add(AlignedBox{starts_.low + runs_.low * share, starts_.high + runs_.high * share});
    }
    return layer.may_change(Stroke::under_pen(box.low.x, box.high.x), Stroke::under_pen(box.low.y, box.high.y),
                            depth_of(box.high.z));
  }

 private:
  void consider_cut(Point3 Stroke::*member, double Point3::*axis, const AlignedBox& box, double samples_in_unit) {
    const double spread = (box.high.*axis - box.low.*axis) * samples_in_unit;
    if (spread <= spread_) return;
    spread_ = spread;
    cut_member_ = member;
    cut_axis_ = axis;
    cut_at_ = (box.low.*axis + box.high.*axis) / 2;
  }

  std::span<Stroke> strokes_;
  AlignedBox starts_;
  AlignedBox runs_;
  int fewest_steps_ = std::numeric_limits<int>::max();
  int most_steps_ = 0;
  double spread_ = 0;
  Point3 Stroke::*cut_member_ = &Stroke::start;
  double Point3::*cut_axis_ = &Point3::x;
  double cut_at_ = 0;
};

/// Calls `use` with the parts of a run that may change the layer, halved until they are `shortest` steps or fewer.
template <class Use>
void for_each_live_run(const Bundle& bundle, Interval steps, double shortest, MarkLayer& layer, const Use& use) {
  if (!bundle.may_change(layer, steps)) return;
  if (steps.size() <= shortest) return use(steps);
  const int middle = steps.begin + steps.size() / 2;
  for_each_live_run(bundle, {steps.begin, middle}, shortest, layer, use);
  for_each_live_run(bundle, {middle, steps.end}, shortest, layer, use);
}

void draw_runs(const Bundle& bundle, std::span<const Interval> runs, MarkLayer& layer) {
  constexpr double fewest_stamps_to_test = 8;  // A test costs as much as a few stamps of the pen.
  const double shortest = std::max(1.0, fewest_stamps_to_test / static_cast<double>(bundle.strokes().size()));
  if (!bundle.can_split()) {
    const auto draw = [&](Interval steps) {
      for (const Stroke& stroke : bundle.strokes()) {
        layer.draw(stroke, steps);
        if (&stroke == bundle.strokes().data() && bundle.strokes().size() > 1 && !bundle.may_change(layer, steps))
          break;
      }
    };
    for (const Interval steps : runs) for_each_live_run(bundle, steps, shortest, layer, draw);
    return;
  }
  std::vector<Interval> live;
  const auto keep = [&](Interval steps) { live.push_back(steps); };
  for (const Interval steps : runs)
    for_each_live_run(bundle, steps, std::max(shortest, 2 * bundle.spread()), layer, keep);
  if (live.empty()) return;
  for (const std::span<Stroke> half : bundle.split()) draw_runs(Bundle(half), live, layer);
}

/// Splits until the bundles are in step, and small enough to share among threads.
void gather_bundles(std::span<Stroke> strokes, std::size_t most_strokes, std::vector<Bundle>& bundles) {
  const Bundle bundle(strokes);
  if (!bundle.can_split() || (bundle.is_in_step() && strokes.size() <= most_strokes)) {
    bundles.push_back(bundle);
    return;
  }
  for (const std::span<Stroke> half : bundle.split()) gather_bundles(half, most_strokes, bundles);
}

}  // namespace

bool is_worth_bundling(const Stroke& stroke) {
  constexpr int fewest_steps = 16;
  constexpr double farthest = 8 * screen_size;  // It bounds the depth of the tree.
  return stroke.last_step >= fewest_steps && length(stroke.start) + length(stroke.run) < farthest;
}

void draw_in_bundles(std::span<Stroke> strokes, MarkLayer& layer) {
  constexpr std::size_t tasks_for_a_thread = 4;
  if (strokes.empty()) return;
  std::vector<Bundle> bundles;
  gather_bundles(strokes, divide_up(strokes.size(), tasks_for_a_thread * thread_count()), bundles);
  parallel_tasks(bundles.size(), [&](u64 k) {
    const std::array all_steps{bundles[k].strokes().front().steps()};
    draw_runs(bundles[k], all_steps, layer);
  });
}

}  // namespace meshweld::io
