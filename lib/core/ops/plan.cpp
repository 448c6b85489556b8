#include "ops/plan.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "base/number.hpp"
#include "mesh/floats.hpp"
#include "ops/repair/close_gaps.hpp"
#include "platform/progress.hpp"

namespace meshweld {
namespace {

void check_scale(double scale) {
  if (scale == 0 || !is_finite(scale)) fail(ErrorCode::invalid_argument, "`scale` takes a finite number other than 0");
  // Readers hold coordinates in floats, whatever the file does.
  if (!std::isnormal(narrow(scale))) fail(ErrorCode::invalid_argument, "`scale` is too large or too small for a float");
}

bool edits_surface(Step step) { return step > Step::search && step < Step::merge; }

}  // namespace

Plan::Plan(const MeshWeldOptions& options) {
  repair::check_max_gap(options.max_gap);
  check_crease_angle(options.normals.angle);
  check_scale(options.scale);

  if (options.scale != 1 || options.up) steps_.push_back({Step::reframe, 0.05});
  steps_.push_back({Step::search, 1});
  if (repairs_fully(options) || options.stitch) steps_.push_back({Step::close_gaps, 3});
  if (repairs_fully(options) || options.orient) steps_.push_back({Step::orient, 1});
  if (repairs_fully(options) || options.manifold) steps_.push_back({Step::split, 0.5});
  if (options.fill_holes != FillHoles::none) steps_.push_back({Step::fill_holes, 2});
  if (options.separate_sheets && has(Step::split)) steps_.push_back({Step::separate_sheets, 0.3});
  steps_.push_back({Step::merge, 0.15});
  steps_.push_back({Step::clean_faces, 0.05});
  if (repairs_fully(options)) steps_.push_back({Step::shade_patches, 0.01});
  steps_.push_back({Step::merge_corner_values, 0.05});
  if (options.drop_unused || repairs_fully(options)) steps_.push_back({Step::drop_unused, 0.05});
  if (options.normals.kind != Normals::Kind::keep) steps_.push_back({Step::normals, 1});
}

bool Plan::has(Step step) const { return std::ranges::find(steps_, step, &PlannedStep::step) != steps_.end(); }

bool Plan::repairs() const { return std::ranges::any_of(steps_, edits_surface, &PlannedStep::step); }

void Plan::run(Callback<Step> carry_out, const ProgressHandler& on_progress) const {
  const auto run_steps = [&](std::span<const PlannedStep> steps) {
    double work_left = 0;
    for (const PlannedStep& planned : steps) work_left += planned.work;
    for (const PlannedStep& planned : steps) {
      const Stage stage(std::min(1.0, planned.work / work_left));
      carry_out(planned.step);
      work_left -= planned.work;
    }
  };
  if (!on_progress) return run_steps(steps_);

  const auto search = std::ranges::find(steps_, Step::search, &PlannedStep::step);
  const auto merge = std::ranges::find(steps_, Step::merge, &PlannedStep::step);
  run_steps({steps_.begin(), search});
  {
    ProgressScope progress(on_progress);
    run_steps({search, merge});
    progress.finish();
  }
  run_steps({merge, steps_.end()});
}

void refuse_step(Step step, const char* where) {
  fail(ErrorCode::unsupported, "{} cannot work {}", edits_surface(step) ? "a repair" : "a step of this weld", where);
}

}  // namespace meshweld
