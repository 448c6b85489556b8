#include "preview/view.hpp"

#include "platform/parallel.hpp"
#include "preview/defect_marks.hpp"
#include "preview/paint.hpp"

namespace meshweld::io {
namespace {

/// The mean of its four samples.
Colour pixel_at(int x, int y, const Painting& painting, const DefectMarks& marks) {
  constexpr Colour outline_colour{60, 60, 60};
  std::array<int, 3> sum{};
  for (int k = 0; k < 4; ++k) {
    const int sample = sample_at(2 * x + k % 2, 2 * y + k / 2);
    const bool is_outline = painting.has_faces && painting.buffer.is_outline(sample);
    const Colour colour = marks.over(is_outline ? outline_colour : painting.buffer.colour_at(sample), sample);
    for (int c = 0; c < 3; ++c) sum[c] += colour[c];
  }
  return {static_cast<u8>(sum[0] / 4), static_cast<u8>(sum[1] / 4), static_cast<u8>(sum[2] / 4)};
}

}  // namespace

MarkCounts draw_view(const Mesh& mesh, const Mesh& marked, const Camera& camera, ShapeCache& cache, Canvas& canvas,
                     int left, int top) {
  cache.turn_to(marked);
  const auto painting = &mesh == &marked ? cache.painting_of(mesh, camera) : std::make_shared<Painting>(mesh, camera);
  const DefectMarks marks(marked, camera, painting->buffer, cache);
  parallel_for(view_size * view_size, [&](u64 pixel) {
    const auto x = static_cast<int>(pixel % view_size);
    const auto y = static_cast<int>(pixel / view_size);
    canvas.fill(left + x, top + y, 1, 1, pixel_at(x, y, *painting, marks));
  });
  return marks.counts();
}

}  // namespace meshweld::io
