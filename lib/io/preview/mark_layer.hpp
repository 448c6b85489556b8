// Marks of one colour over a finished surface. Each sample holds the least depth at which a further mark would change
// it, and a pyramid of minima (hierarchical Z) answers that for whole boxes.
#pragma once

#include "preview/depth_buffer.hpp"

namespace meshweld::io {

/// Any number of threads may mark it at once, in any order.
class MarkLayer {
 public:
  enum class State { unmarked, hidden, visible };

  explicit MarkLayer(const DepthBuffer& surface);

  void mark(int sample, u32 depth) {
    if (depth >= atomic_load(levels_[0][sample])) raise(sample, depth);
  }
  void draw(const Stroke& stroke, Interval steps) {
    stroke.for_each_sample(steps, [&](int sample, u32 depth) { mark(sample, depth); });
  }
  /// A dot in a ring, which is as pale or as strong as the dot is.
  void draw_ring(const Point3& centre);

  /// False only if no mark in the box at this depth or behind it would change anything.
  [[nodiscard]] bool may_change(Interval columns, Interval rows, u32 depth);

  [[nodiscard]] State state_at(int sample) const {
    if (levels_[0][sample] == 0) return State::unmarked;
    return levels_[0][sample] == settled ? State::visible : State::hidden;
  }

 private:
  static constexpr u32 settled = ~u32{0};
  static constexpr int level_count = 7;
  static_assert(screen_size % (1 << (level_count - 1)) == 0);

  u32& cell(int level, int column, int row) { return levels_[level][row * (screen_size >> level) + column]; }
  void raise(int sample, u32 depth);

  const DepthBuffer& surface_;
  std::array<Array<u32>, level_count> levels_;
};

}  // namespace meshweld::io
