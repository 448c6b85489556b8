#include "jobs/scene_units.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

bool is_distance(const Tolerance& tolerance) {
  return tolerance.kind() == Tolerance::Kind::distance && tolerance.value() != 0;
}

/// 0 if they give none.
double distance_given_by(const MeshWeldOptions& options) {
  if (options.tolerance.is_exact()) return options.weld.tolerance;
  return is_distance(options.tolerance) ? options.tolerance.value() : 0;
}

Column corners_of(const Bounds& box) {
  std::vector<double> corners;
  for (const double x : {box.min[0], box.max[0]}) {
    for (const double y : {box.min[1], box.max[1]}) {
      for (const double z : {box.min[2], box.max[2]}) corners.insert(corners.end(), {x, y, z});
    }
  }
  return make_column("position", view_of(corners.data(), corners.size() / 3, 3));
}

}  // namespace

std::vector<SceneUnits> SceneUnits::of_groups(Contents& contents, const MeshWeldOptions& options) {
  constexpr double rounding_of_a_turn = 1e-6;
  std::vector<SceneUnits> all(contents.groups().size());
  std::vector<Showing> showings;
  try {
    showings = contents.showings();
  } catch (const Error& error) {
    const bool needs_scene = distance_given_by(options) != 0 || is_distance(options.max_gap);
    if (needs_scene || error.code() == ErrorCode::cancelled) throw;
  }
  const auto is_shown = [](const Showing& showing) { return !showing.placements.empty(); };
  const bool shows_any = std::ranges::any_of(showings, is_shown);
  for (std::size_t group = 0; group < showings.size(); ++group) {
    if (shows_any) all[group].placements_ = std::move(showings[group].placements);
    const double stretch = showings[group].stretch;
    if (std::isnormal(stretch) && std::abs(stretch - 1) > rounding_of_a_turn) all[group].stretch_ = stretch;
  }
  return all;
}

MeshWeldOptions SceneUnits::to_own(MeshWeldOptions options) const {
  options.weld.tolerance /= stretch_;
  for (Tolerance* tolerance : {&options.tolerance, &options.max_gap}) {
    if (is_distance(*tolerance)) *tolerance = tolerance->value() / stretch_;
  }
  return options;
}

void SceneUnits::to_scene(MeshWeldReport& report, const MeshWeldOptions& given) const {
  report.tolerance = distance_given_by(given) != 0 ? distance_given_by(given) : report.tolerance * stretch_;
  report.largest_move *= stretch_;
  report.repair.widest_gap *= stretch_;
  report.repair.widest_filled_hole *= stretch_;
}

void SceneUnits::to_scene(MeshTopology& topology) const {
  double factor = 0;
  for (const Placement& placement : placements_) factor += placement.volume_factor();
  topology.volume *= factor;
}

void SceneUnits::to_scene(Diagnosis& diagnosis) const {
  to_scene(diagnosis.topology);
  diagnosis.remedy.max_gap *= stretch_;
  for (Defect& defect : diagnosis.defects) defect.size *= stretch_;
  if (placements_.empty() || placements_.front() == Placement{}) return;
  for (Defect& defect : diagnosis.defects) {
    const auto [x, y, z] = placements_.front().moved({defect.position[0], defect.position[1], defect.position[2]});
    defect.position = {x, y, z};
  }
}

/// Of a mesh that is placed many times, only its box is placed.
Bounds SceneUnits::bounds_of(const Mesh& mesh) const {
  constexpr std::size_t most_exact_placements = 16;
  const Bounds own = bounds(mesh.positions.view());
  if (own.empty() || mesh.positions.components != 3 || placements_ == std::vector{Placement{}}) return own;
  const Column box = corners_of(own);
  Bounds total;
  for (const Placement& placement : placements_) {
    poll_progress();
    Mesh placed{.positions = placements_.size() <= most_exact_placements ? mesh.positions : box};
    place(placed, placement);
    add_bounds(total, bounds(placed.positions.view()));
  }
  if (!total.empty()) total.count = own.count;
  return total;
}

void add_bounds(Bounds& total, const Bounds& more) {
  if (more.empty()) return;
  if (total.empty()) {
    total = more;
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    total.min[axis] = std::min(total.min[axis], more.min[axis]);
    total.max[axis] = std::max(total.max[axis], more.max[axis]);
  }
  total.count += more.count;
}

}  // namespace meshweld::io
