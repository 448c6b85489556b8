#include "preview/mark_layer.hpp"

namespace meshweld::io {

MarkLayer::MarkLayer(const DepthBuffer& surface) : surface_(surface) {
  for (int level = 0; level < level_count; ++level)
    levels_[level].assign((screen_size >> level) * (screen_size >> level), 0);
}

// Values only rise, so a minimum that misses another thread's change is too low, which is safe.
void MarkLayer::raise(int sample, u32 depth) {
  const u32 least_visible = surface_.least_visible_depth(sample);
  u32 value = depth < least_visible ? least_visible : settled;
  int column = sample % screen_size;
  int row = sample / screen_size;
  for (int level = 0; level < level_count; ++level) {
    if (atomic_max(cell(level, column, row), value) >= value || level + 1 == level_count) return;
    value = std::min({value, atomic_load(cell(level, column ^ 1, row)), atomic_load(cell(level, column, row ^ 1)),
                      atomic_load(cell(level, column ^ 1, row ^ 1))});
    column /= 2;
    row /= 2;
  }
}

bool MarkLayer::may_change(Interval columns, Interval rows, u32 depth) {
  constexpr int most_cells_across = 5;
  if (columns.empty() || rows.empty()) return false;
  int level = 0;
  while (level + 1 < level_count && std::max(columns.size(), rows.size()) > most_cells_across << level) ++level;
  for (int row = rows.begin >> level; row <= (rows.end - 1) >> level; ++row) {
    for (int column = columns.begin >> level; column <= (columns.end - 1) >> level; ++column) {
      if (depth >= atomic_load(cell(level, column, row))) return true;
    }
  }
  return false;
}

void MarkLayer::draw_ring(const Point3& centre) {
  constexpr int radius = 14;
  constexpr int thickness = 3;
  if (!is_finite(centre)) return;
  const Stroke middle(centre, centre);
  draw(middle, middle.steps());
  const auto nearest = [](double at) { return std::min(first_sample(at), screen_size - 1); };
  const bool is_hidden =
      depth_of(centre.z) < surface_.least_visible_depth(sample_at(nearest(centre.x), nearest(centre.y)));
  const u32 depth = depth_of(is_hidden ? -1 : 1);
  const Interval rows = samples_between(centre.y - radius, centre.y + radius);
  const Interval columns = samples_between(centre.x - radius, centre.x + radius);
  if (!may_change(columns, rows, depth)) return;
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int column = columns.begin; column < columns.end; ++column) {
      const double distance = length(Point3{column - centre.x, row - centre.y, 0});
      if (distance <= radius && distance > radius - thickness) mark(sample_at(column, row), depth);
    }
  }
}

}  // namespace meshweld::io
