#include "preview/paint.hpp"

#include <deque>

#include "preview/shader.hpp"
#include "preview/span_buffer.hpp"

namespace meshweld::io {
namespace {

/// Paints triangles on one thread, and skips what those before have hidden.
class TrianglePainter {
 public:
  TrianglePainter(const SurfaceLook& look, const Camera& camera, DepthBuffer& buffer)
      : look_(look), positions_(look.mesh().positions.view()), camera_(camera), buffer_(buffer) {}

  void paint(u64 face) {
    const std::span<const u32> corners = look_.mesh().faces.view()[face];
    const std::array turned{camera_.turn(positions_[corners[0]]), camera_.turn(positions_[corners[1]]),
                            camera_.turn(positions_[corners[2]])};
    const ScreenTriangle triangle(on_screen(camera_, turned[0]), on_screen(camera_, turned[1]),
                                  on_screen(camera_, turned[2]));
    if (triangle.rows().empty()) return;
    if (triangle.width() >= shortest_kept_span) return paint_wide({triangle, {look_, face, camera_, turned}});

    std::optional<TriangleShader> shader;  // Most triangles of a large mesh cover no sample.
    triangle.for_each_row([&](int row) {
      const Interval columns = triangle.columns_in(row);
      if (columns.empty()) return;
      if (!shader) shader.emplace(look_, face, camera_, turned);
      paint_run(triangle, *shader, row, columns);
    });
  }

 private:
  static constexpr int shortest_kept_span = 16;

  struct ShadedTriangle {
    ScreenTriangle triangle;
    TriangleShader shader;
    bool operator==(const ShadedTriangle&) const = default;
  };

  void paint_run(const ScreenTriangle& triangle, const TriangleShader& shader, int row, Interval columns) {
    for (int column = columns.begin; column < columns.end; ++column) {
      const ScreenTriangle::Weights weights = triangle.weights_at(column, row);
      buffer_.paint(sample_at(column, row), triangle.depth_at(weights),
                    [&] { return shader.colour_at(weights.second, weights.third); });
    }
  }

  /// Notes the triangle if it is none of the last few.
  bool is_repeat(const ShadedTriangle& shaded) {
    constexpr std::size_t most_remembered = 32;
    if (std::ranges::find(recent_, shaded) != recent_.end()) return true;
    if (recent_.size() == most_remembered) recent_.pop_front();
    recent_.push_back(shaded);
    return false;
  }

  void paint_wide(const ShadedTriangle& shaded) {
    constexpr int kept_if_one_in = 4;  // Of its samples are exposed. A span that is mostly hidden would hide little.
    if (is_repeat(shaded)) return;
    spans_in_row_.resize(screen_size);
    const ScreenTriangle& triangle = shaded.triangle;
    const ScreenTriangle::Plane plane = triangle.plane();
    triangle.for_each_row([&](int row) {
      Span span{triangle.columns_in(row), plane.in_row(row), shaded.shader.even_colour()};
      span.ceiling.at_zero += plane.error;
      int exposed = 0;
      spans_in_row_[row].for_each_exposed(span, [&](Interval columns) {
        paint_run(triangle, shaded.shader, row, columns);
        exposed += columns.size();
      });
      if (exposed != 0 && kept_if_one_in * exposed >= span.columns.size()) keep(span, triangle, row, plane.error);
    });
  }

  /// Raises the span's line as far as its rounded depths allow, so that it also hides others in its own plane.
  void keep(Span span, const ScreenTriangle& triangle, int row, double error) {
    double headroom = 1;
    for (int column = span.columns.begin; column < span.columns.end; ++column) {
      const u32 depth = triangle.depth_at(triangle.weights_at(column, row));
      if (depth == depth_of(-1)) return;  // All that lies further back ties with it.
      headroom = std::min(headroom, depth + 1 - span.ceiling.at(column));
    }
    span.ceiling.at_zero += headroom - error;
    spans_in_row_[row].add(span);
  }

  const SurfaceLook& look_;
  Positions positions_;
  const Camera& camera_;
  DepthBuffer& buffer_;
  std::deque<ShadedTriangle> recent_;
  std::vector<SpanBuffer> spans_in_row_;
};

void paint_triangles(const SurfaceLook& look, const Camera& camera, DepthBuffer& buffer) {
  constexpr u64 fewest_in_a_task = 4096;  // Each task starts with nothing hidden.
  const auto paint_block = [&](u64 begin, u64 end) {
    TrianglePainter painter(look, camera, buffer);
    for (u64 face = begin; face < end; ++face) painter.paint(face);
  };
  const u64 faces = look.mesh().faces.size();
  const u64 for_each_thread = std::max(fewest_in_a_task, divide_up(faces, thread_count()));
  parallel_blocks(faces, paint_block, std::min(block_size(), for_each_thread));
}

/// A line or a point without a colour is a grey that pales towards the eye.
void paint_line(const SurfaceLook& look, const Camera& camera, u32 from, u32 to, DepthBuffer& buffer) {
  const Positions positions(look.mesh().positions.view());
  const Stroke stroke(seen_by(camera, positions[from]), seen_by(camera, positions[to]));
  stroke.for_each_sample(stroke.steps(), [&](int sample, u32 depth) {
    buffer.paint(sample, depth, [&] {
      const Point3 grey = as_shares(front_colour) * (0.15 + 0.5 * depth / depth_steps);
      return packed_colour(look.colour_of_vertex(from, grey));
    });
  });
}

}  // namespace

Painting::Painting(const Mesh& mesh, const Camera& camera) {
  const SurfaceLook look(mesh);
  has_faces = look.mesh().faces.size() != 0;
  paint_triangles(look, camera, buffer);
  const FaceView lines = mesh.lines.view();
  parallel_for(lines.size(), [&](u64 l) {
    for (u64 k = 1; k < lines[l].size(); ++k) paint_line(look, camera, lines[l][k - 1], lines[l][k], buffer);
  });
  const bool is_cloud = mesh.faces.size() + lines.size() == 0;
  parallel_for(is_cloud ? mesh.vertex_count() : mesh.points.indices.size(), [&](u64 p) {
    const u32 vertex = is_cloud ? static_cast<u32>(p) : mesh.points.indices[p];
    paint_line(look, camera, vertex, vertex, buffer);
  });
}

}  // namespace meshweld::io
