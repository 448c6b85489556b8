// A depth buffer that threads share: each sample keeps the greatest of the words offered to it, whatever their order.
#include "files/preview/view.hpp"

#include <cmath>

#include "base/message.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/origin.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/triangulate.hpp"
#include "ops/diagnosis.hpp"
#include "ops/topology/survey.hpp"

namespace meshweld::io {
namespace {

using Point = Vec3<double>;

constexpr int side = 2 * view_size;  // Four samples to a pixel.
constexpr double depth_steps = (1 << 20) - 2;
/// How far behind a surface an edge still counts as on it.
constexpr u32 depth_slack = 1 << 13;

/// Right, up and towards the eye, each from -1 to 1.
Point turn(const Camera& camera, const Point& p) {
  const Point q{(p.x - camera.centre[0]) * camera.scale, (p.y - camera.centre[1]) * camera.scale,
                (p.z - camera.centre[2]) * camera.scale};
  return {dot(q, camera.right), dot(q, camera.up), dot(q, camera.towards_eye)};
}

void aim(Camera& camera, bool z_is_up, const ViewDirection& view) {
  const Point up = z_is_up ? Point{0, 0, 1} : Point{0, 1, 0};
  const Point front = z_is_up ? Point{0, -1, 0} : Point{0, 0, 1};
  Point eye = Point{0.41, 0, 0} + up * 0.574 + front * 0.709;
  if (view) {
    const auto [x, y, z] = *view;
    eye = Point{x, y, z} / std::max({std::abs(x), std::abs(y), std::abs(z)});
  }
  camera.towards_eye = unit_or_zero(eye);
  camera.right = unit_or_zero(cross(up, camera.towards_eye));
  if (camera.right == Point{}) camera.right = {1, 0, 0};  // From straight above or below.
  camera.up = cross(camera.towards_eye, camera.right);
}

class Raster {
 public:
  Raster(const Mesh& mesh, const Camera& camera)
      : positions_(mesh.positions.view()),
        camera_(camera),
        surfaces_(mesh.faces.size() != 0),
        surface_(side * side, 0) {
    for (Array<u32>& layer : marks_) layer.assign(side * side, 0);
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

  [[nodiscard]] Point seen(const Point& position) const { return on_screen(turn(camera_, position)); }
  [[nodiscard]] Point seen(u32 vertex) const { return seen(positions_[vertex]); }

  /// A mark or, without one, a line of the mesh itself. The ends are on the screen.
  void stroke(const Point& a, const Point& b, std::optional<Mark> mark = {}) {
    const double length = std::max(std::abs(b.x - a.x), std::abs(b.y - a.y));
    if (!is_finite(a) || !is_finite(b) || length > 4 * side) return;
    for (int step = 0, steps = static_cast<int>(length) + 1; step <= steps; ++step) {
      const double t = static_cast<double>(step) / steps;
      const double x = a.x + t * (b.x - a.x), y = a.y + t * (b.y - a.y);
      const u32 z = depth(a.z + t * (b.z - a.z));
      for (int row = first_sample(y - 1.5); row < first_sample(y + 1.5); ++row) {
        for (int column = first_sample(x - 1.5); column < first_sample(x + 1.5); ++column) {
          if (mark) {
            atomic_max(marks_[static_cast<int>(*mark)][row * side + column], z);
          } else {
            atomic_max(surface_[row * side + column], z << 9 | (40 + (z >> 14) * 2));
          }
        }
      }
    }
  }

  /// A dot in a ring, which is as pale or as strong as the dot is.
  void ring(const Point& centre, Mark mark) {
    constexpr int radius = 14;
    constexpr int thickness = 3;
    if (!is_finite(centre)) return;
    stroke(centre, centre, mark);
    const int at = std::min(first_sample(centre.y), side - 1) * side + std::min(first_sample(centre.x), side - 1);
    const u32 z = is_hidden(depth(centre.z), at) ? 1 : depth(1);
    for (int row = first_sample(centre.y - radius); row < first_sample(centre.y + radius); ++row) {
      for (int column = first_sample(centre.x - radius); column < first_sample(centre.x + radius); ++column) {
        const double distance = length(Point{column - centre.x, row - centre.y, 0});
        if (distance <= radius && distance > radius - thickness)
          atomic_max(marks_[static_cast<int>(mark)][row * side + column], z);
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

  [[nodiscard]] bool is_hidden(u32 z, int at) const { return z + depth_slack < surface_[at] >> 9; }

  [[nodiscard]] Colour sample(int at) const {
    const u32 word = surface_[at];
    Colour colour{255, 255, 255};
    for (int c = 0; c < 3 && word != 0; ++c)
      colour[c] = static_cast<u8>(((word & 256) != 0 ? back_colour : front_colour)[c] * (word & 255) / 255);
    if (is_outline(at)) colour = {60, 60, 60};
    for (const bool hidden : {true, false}) {
      for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
        if (marks_[mark][at] != 0 && hidden == is_hidden(marks_[mark][at], at))
          colour = hidden ? paler(mark_colours[mark], colour) : mark_colours[mark];
      }
    }
    return colour;
  }

  Positions positions_;
  const Camera& camera_;
  bool surfaces_;
  Array<u32> surface_;                                 ///< A depth, above nine bits for the look.
  std::array<Array<u32>, mark_colours.size()> marks_;  ///< Depths.
};

/// A chain of edges that is too small to see gets a ring, unless there are so many that rings would hide the mesh.
void mark_edges(Raster& raster, const Adjacency& adjacency, const std::vector<u32>& edges, Mark mark) {
  constexpr double least_visible_size = 16;
  constexpr std::size_t most_rings = 200;
  parallel_for(edges.size(), [&](u64 k) {
    raster.stroke(raster.seen(adjacency.from(edges[k])), raster.seen(adjacency.to(edges[k])), mark);
  });
  const Chains chains(adjacency, edges);
  std::vector<AlignedBox> boxes(chains.count);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    boxes[chains.chain_of_edge[k]].add(raster.seen(adjacency.from(edges[k])));
    boxes[chains.chain_of_edge[k]].add(raster.seen(adjacency.to(edges[k])));
  }
  std::erase_if(boxes, [](const AlignedBox& box) {
    return std::max(box.high.x - box.low.x, box.high.y - box.low.y) >= least_visible_size;
  });
  if (boxes.size() > most_rings) return;
  for (const AlignedBox& box : boxes) raster.ring((box.low + box.high) / 2, mark);
}

MarkCounts mark_defects(Raster& raster, const Mesh& mesh) {
  const Adjacency adjacency(mesh.faces.view(), mesh.vertex_count());
  const Survey survey(adjacency, mesh.positions.view());
  mark_edges(raster, adjacency, survey.open_edges, Mark::open_edge);
  mark_edges(raster, adjacency, survey.non_manifold_edges, Mark::non_manifold_edge);
  mark_edges(raster, adjacency, survey.flipped_edges, Mark::flipped_edge);
  for (const u32 vertex : survey.non_manifold_vertices) raster.ring(raster.seen(vertex), Mark::non_manifold_vertex);
  u64 t_junctions = 0;
  if (!survey.open_edges.empty()) {
    const repair::Surface stitched = stitched_copy(mesh, default_max_gap);
    for (const u32 place : stitched.cut_at) raster.ring(raster.seen(stitched.positions()[place]), Mark::t_junction);
    t_junctions = stitched.cut_at.size();
  }
  return {survey.open_edges.size(), survey.non_manifold_edges.size(), survey.flipped_edges.size(), t_junctions,
          survey.non_manifold_vertices.size()};
}

}  // namespace

void check_view_direction(const ViewDirection& view) {
  if (!view) return;
  const Point eye{(*view)[0], (*view)[1], (*view)[2]};
  if (!is_finite(eye) || eye == Point{})
    fail(ErrorCode::invalid_argument, "`view` takes a finite direction other than 0");
}

Camera camera_for(const Mesh& mesh, const ViewDirection& view) {
  const Bounds box = bounds(mesh.positions.view());
  Camera camera;
  aim(camera, origin_of(mesh).format.frame.up == UpAxis::z || box.min[2] == box.max[2], view);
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

MarkCounts draw_view(const Mesh& mesh, const Camera& camera, Canvas& canvas, int left, int top) {
  Raster raster(mesh, camera);
  const bool has_polygons = !mesh.faces.offsets.empty() || mesh.faces.arity != 3;
  const Array<u32> cut = has_polygons ? triangles_of(mesh) : Array<u32>();
  const FaceView triangles{has_polygons ? cut : mesh.faces.indices};
  parallel_for(triangles.size(), [&](u64 f) { raster.triangle(triangles[f]); });
  const FaceView lines = mesh.lines.view();
  parallel_for(lines.size(), [&](u64 l) {
    for (u64 k = 1; k < lines[l].size(); ++k) raster.stroke(raster.seen(lines[l][k - 1]), raster.seen(lines[l][k]));
  });
  const bool cloud = mesh.faces.size() + lines.size() == 0;
  parallel_for(cloud ? mesh.vertex_count() : mesh.points.indices.size(), [&](u64 p) {
    const u32 vertex = cloud ? static_cast<u32>(p) : mesh.points.indices[p];
    raster.stroke(raster.seen(vertex), raster.seen(vertex));
  });

  const MarkCounts counts = mark_defects(raster, mesh);
  for (int p = 0; p < view_size * view_size; ++p)
    canvas.fill(left + p % view_size, top + p / view_size, 1, 1, raster.pixel(p % view_size, p / view_size));
  return counts;
}

}  // namespace meshweld::io
