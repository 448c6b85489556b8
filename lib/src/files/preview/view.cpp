// A depth buffer that threads share: each sample keeps the greatest of the words offered to it, whatever their order.
#include "files/preview/view.hpp"

#include <cmath>

#include "mesh/columns.hpp"
#include "mesh/edges.hpp"
#include "mesh/origin.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/triangulate.hpp"

namespace meshweld::io {
namespace {

using Point = Vec3<double>;

constexpr int side = 2 * view_size;  // Four samples to a pixel.
constexpr double depth_steps = (1 << 20) - 2;
/// How far behind a surface an edge still counts as on it.
constexpr u32 depth_slack = 1 << 13;

/// Right, up and towards the eye, each from -1 to 1.
Point turn(const Camera& camera, const Point& p) {
  Point q{(p.x - camera.centre[0]) * camera.scale, (p.y - camera.centre[1]) * camera.scale,
          (p.z - camera.centre[2]) * camera.scale};
  if (camera.z_is_up) q = {q.x, q.z, -q.y};
  const double forward = 0.5 * q.x + 0.866 * q.z;
  return {0.866 * q.x - 0.5 * q.z, 0.819 * q.y - 0.574 * forward, 0.574 * q.y + 0.819 * forward};
}

enum class Layer { open_edges, non_manifold_edges, surface };

class Raster {
 public:
  Raster(const Mesh& mesh, const Camera& camera)
      : positions_(mesh.positions.view()),
        camera_(camera),
        surfaces_(mesh.faces.size() != 0),
        surface_(side * side, 0) {
    for (Array<u32>& layer : edges_) layer.assign(side * side, 0);
  }

  void triangle(std::span<const u32> corners) {
    const std::array turned{turn(camera_, positions_[corners[0]]), turn(camera_, positions_[corners[1]]),
                            turn(camera_, positions_[corners[2]])};
    const Point a = on_screen(turned[0]), b = on_screen(turned[1]), c = on_screen(turned[2]);
    const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (area == 0 || !is_finite(area)) return;
    const double slope_x = ((b.z - a.z) * (c.y - a.y) - (c.z - a.z) * (b.y - a.y)) / area;
    const double slope_y = ((c.z - a.z) * (b.x - a.x) - (b.z - a.z) * (c.x - a.x)) / area;
    u32 look = 0;
    for (int y = first_sample(std::min({a.y, b.y, c.y})); y < first_sample(std::max({a.y, b.y, c.y})); ++y) {
      double from = side, to = 0;
      for (auto [p, q] : {std::pair{&a, &b}, {&b, &c}, {&c, &a}}) {
        if (q->y < p->y) std::swap(p, q);  // Both faces of an edge then cut it at the same place.
        if (!(p->y <= y && y < q->y)) continue;
        const double x = p->x + (q->x - p->x) * (y - p->y) / (q->y - p->y);
        from = std::min(from, x);
        to = std::max(to, x);
      }
      const int end = first_sample(to);
      if (look == 0 && first_sample(from) < end) look = look_of(turned);
      const double row_z = a.z + (y - a.y) * slope_y;
      u32* row = &surface_[y * side];
      for (int x = first_sample(from); x < end; ++x) atomic_max(row[x], depth(row_z + (x - a.x) * slope_x) << 9 | look);
    }
  }

  void stroke(u32 from, u32 to, Layer layer) {
    const Point a = on_screen(turn(camera_, positions_[from]));
    const Point b = on_screen(turn(camera_, positions_[to]));
    const double length = std::max(std::abs(b.x - a.x), std::abs(b.y - a.y));
    if (!is_finite(a) || !is_finite(b) || length > 4 * side) return;
    for (int step = 0, steps = static_cast<int>(length) + 1; step <= steps; ++step) {
      const double t = static_cast<double>(step) / steps;
      const double x = a.x + t * (b.x - a.x), y = a.y + t * (b.y - a.y);
      const u32 z = depth(a.z + t * (b.z - a.z));
      for (int row = first_sample(y - 1.5); row < first_sample(y + 1.5); ++row) {
        for (int column = first_sample(x - 1.5); column < first_sample(x + 1.5); ++column) {
          if (layer == Layer::surface) {
            atomic_max(surface_[row * side + column], z << 9 | (40 + (z >> 14) * 2));
          } else {
            atomic_max(edges_[static_cast<int>(layer)][row * side + column], z);
          }
        }
      }
    }
  }

  [[nodiscard]] Colour pixel(int x, int y) const {
    std::array<int, 3> sum{};
    for (int k = 0; k < 4; ++k) {
      const Colour colour = sample((2 * y + k / 2) * side + 2 * x + k % 2);
      for (int c = 0; c < 3; ++c) sum[c] += colour[c];
    }
    return {static_cast<u8>(sum[0] / 4), static_cast<u8>(sum[1] / 4), static_cast<u8>(sum[2] / 4)};
  }

 private:
  static int first_sample(double from) { return static_cast<int>(std::ceil(std::clamp(from, 0.0, double{side}))); }
  static u32 depth(double z) { return 1 + static_cast<u32>(depth_steps * std::min(1.0, std::max(0.0, (z + 1) / 2))); }

  [[nodiscard]] Point on_screen(const Point& p) const {
    return {side / 2.0 * (1 + (p.x - camera_.shift[0]) * camera_.zoom),
            side / 2.0 * (1 - (p.y - camera_.shift[1]) * camera_.zoom), p.z};
  }

  /// The brightness, and 256 more for the back of a face.
  static u32 look_of(const std::array<Point, 3>& p) {
    constexpr Point towards_light{-0.3, 0.5, 0.81};
    const Point n = winding_normal(p[0], p[1], p[2]);
    const double light = std::abs(dot(towards_light, n)) / length(n);
    return (n.z < 0 ? 256 : 0) + static_cast<u32>(100 + 155 * std::fmin(light, 1.0));
  }

  /// Where the depth jumps, so that parallel faces do not run into each other.
  [[nodiscard]] bool is_outline(int at) const {
    const auto jumps = [&](int step) {
      const auto z = [&](int k) {
        return static_cast<int>(surface_[std::clamp(at + k * step, 0, side * side - 1)] >> 9);
      };
      return z(0) != 0 && 2 * z(0) - z(-1) - z(1) > static_cast<int>(depth_slack);
    };
    return surfaces_ && (jumps(1) || jumps(side));
  }

  [[nodiscard]] Colour sample(int at) const {
    const u32 word = surface_[at];
    Colour colour{255, 255, 255};
    for (int c = 0; c < 3 && word != 0; ++c)
      colour[c] = static_cast<u8>(((word & 256) != 0 ? back_colour : front_colour)[c] * (word & 255) / 255);
    if (is_outline(at)) colour = {60, 60, 60};
    for (const bool hidden : {true, false}) {
      for (int layer = 0; layer < 2; ++layer) {
        const Colour edge = layer == 0 ? open_colour : non_manifold_colour;
        if (edges_[layer][at] != 0 && hidden == (edges_[layer][at] + depth_slack < word >> 9))
          colour = hidden ? paler(edge, colour) : edge;
      }
    }
    return colour;
  }

  Positions positions_;
  const Camera& camera_;
  bool surfaces_;
  Array<u32> surface_;  ///< A depth, above nine bits for the look.
  std::array<Array<u32>, 2> edges_;
};

}  // namespace

Camera camera_for(const Mesh& mesh) {
  const Bounds box = bounds(mesh.positions.view());
  Camera camera{{}, 1, origin_of(mesh).format.frame.up == UpAxis::z || box.min[2] == box.max[2], {}, 1};
  double radius = 0;
  for (int c = 0; c < 3; ++c) {
    camera.centre[c] = box.min[c] / 2 + box.max[c] / 2;
    radius = std::max(radius, box.max[c] / 2 - box.min[c] / 2);
  }
  if (radius < 1e-300) return camera;
  camera.scale = 0.577 / radius;

  const Positions positions(mesh.positions.view());
  Array<std::array<float, 2>> seen(mesh.vertex_count());
  parallel_for(seen.size(), [&](u64 v) {
    const Point p = turn(camera, positions[v]);
    seen[v] = {static_cast<float>(p.x), static_cast<float>(p.y)};
  });
  const Bounds outline = bounds({seen.data(), seen.size(), Scalar::float32, 2});
  camera.shift = {(outline.min[0] + outline.max[0]) / 2, (outline.min[1] + outline.max[1]) / 2};
  camera.zoom = 1.9 / std::max({outline.max[0] - outline.min[0], outline.max[1] - outline.min[1], 0.01});
  return camera;
}

Topology draw_view(const Mesh& mesh, const Camera& camera, Canvas& canvas, int left, int top) {
  Raster raster(mesh, camera);
  const bool has_polygons = !mesh.faces.offsets.empty() || mesh.faces.arity != 3;
  const Array<u32> cut = has_polygons ? triangles_of(mesh) : Array<u32>();
  const FaceView triangles{has_polygons ? cut : mesh.faces.indices};
  parallel_for(triangles.size(), [&](u64 f) { raster.triangle(triangles[f]); });
  const FaceView lines = mesh.lines.view();
  parallel_for(lines.size(), [&](u64 l) {
    for (u64 k = 1; k < lines[l].size(); ++k) raster.stroke(lines[l][k - 1], lines[l][k], Layer::surface);
  });
  const bool cloud = mesh.faces.size() + lines.size() == 0;
  parallel_for(cloud ? mesh.vertex_count() : mesh.points.indices.size(), [&](u64 p) {
    const u32 vertex = cloud ? static_cast<u32>(p) : mesh.points.indices[p];
    raster.stroke(vertex, vertex, Layer::surface);
  });

  const Edges edges(mesh.faces.view(), mesh.vertex_count());
  Topology counts;
  const auto draw_edges = [&](Layer layer, const auto& belongs) {
    return edges.count([&](u32 a, u32 b, u64 uses) {
      if (belongs(uses)) raster.stroke(a, b, layer);
      return belongs(uses);
    });
  };
  counts.open_edges = draw_edges(Layer::open_edges, [](u64 uses) { return uses == 1; });
  counts.non_manifold_edges = draw_edges(Layer::non_manifold_edges, [](u64 uses) { return uses > 2; });
  for (int p = 0; p < view_size * view_size; ++p)
    canvas.fill(left + p % view_size, top + p / view_size, 1, 1, raster.pixel(p % view_size, p / view_size));
  return counts;
}

}  // namespace meshweld::io
