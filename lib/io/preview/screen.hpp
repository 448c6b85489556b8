// The grid of samples behind a view. A point on the screen has x and y in samples, and z from -1 to 1 towards the eye.
#pragma once

#include <algorithm>
#include <cmath>

#include "preview/camera.hpp"

namespace meshweld::io {

inline constexpr int view_size = 480;
inline constexpr int screen_size = 2 * view_size;  // Four samples to a pixel.
inline constexpr double depth_steps = (1 << 20) - 2;

inline Point3 on_screen(const Camera& camera, const Point3& turned) {
  return {screen_size / 2.0 * (1 + (turned.x - camera.shift[0]) * camera.zoom),
          screen_size / 2.0 * (1 - (turned.y - camera.shift[1]) * camera.zoom), turned.z};
}

inline Point3 seen_by(const Camera& camera, const Point3& position) { return on_screen(camera, camera.turn(position)); }

/// From 1 up, and greater for what is nearer.
inline u32 depth_of(double z) { return 1 + static_cast<u32>(depth_steps * std::min(1.0, std::max(0.0, (z + 1) / 2))); }

inline int sample_at(int column, int row) { return row * screen_size + column; }

inline int first_sample(double from) { return static_cast<int>(std::ceil(std::clamp(from, 0.0, double{screen_size}))); }

/// Consecutive rows, columns or steps.
struct Interval {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
};

inline Interval samples_between(double from, double to) { return {first_sample(from), first_sample(to)}; }

/// A line on the screen, drawn by stamping a square pen at even steps (a digital differential analyser).
struct Stroke {
  Point3 start;
  Point3 run;
  int last_step = -1;  ///< Negative for a line that is not drawn.

  Stroke(const Point3& from, const Point3& to) : start(from), run(to - from) {
    constexpr double longest = 4 * screen_size;
    const double extent = std::max(std::abs(run.x), std::abs(run.y));
    if (is_finite(from) && is_finite(to) && extent <= longest) last_step = static_cast<int>(extent) + 1;
  }

  /// Calls `use(sample, depth)`.
  template <class Use>
  void for_each_sample(const Use& use) const {
    constexpr double pen_radius = 1.5;
    for (int step = 0; step <= last_step; ++step) {
      const Point3 centre = start + run * (static_cast<double>(step) / last_step);
      const u32 depth = depth_of(centre.z);
      const Interval rows = samples_between(centre.y - pen_radius, centre.y + pen_radius);
      const Interval columns = samples_between(centre.x - pen_radius, centre.x + pen_radius);
      for (int row = rows.begin; row < rows.end; ++row) {
        for (int column = columns.begin; column < columns.end; ++column) use(sample_at(column, row), depth);
      }
    }
  }
};

}  // namespace meshweld::io
