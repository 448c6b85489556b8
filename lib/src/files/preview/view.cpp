// A depth buffer that threads share: each sample keeps the greatest of the words offered to it, whatever their order.
#include "files/preview/view.hpp"

#include <cmath>

#include "base/message.hpp"
#include "files/preview/surface_look.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/origin.hpp"
#include "meshweld/bounds.hpp"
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

constexpr int colour_bits = 24;

Point as_shares(const Colour& colour) { return vec3_cast<double>(Vec3<u8>{colour[0], colour[1], colour[2]}) / 255; }

u64 packed_colour(const Point& shares) {
  const auto byte = [](double share) { return static_cast<u64>(std::round(255 * std::fmin(std::fmax(share, 0), 1))); };
  return byte(shares.x) << 16 | byte(shares.y) << 8 | byte(shares.z);
}

/// Lights one triangle by its stored normals and colours, where it has them. Its back is plain.
class TriangleShader {
 public:
  TriangleShader(const SurfaceLook& look, u64 face, const Camera& camera, const std::array<Point, 3>& turned)
      : facing_(unit_or_zero(winding_normal(turned[0], turned[1], turned[2]))) {
    for (u64 k = 0; k < 3; ++k) {
      const Point normal = unit_or_zero(look.normal_at(3 * face + k));
      normals_[k] = {dot(normal, camera.right), dot(normal, camera.up), dot(normal, camera.towards_eye)};
      colours_[k] = look.colour_at(3 * face + k, as_shares(front_colour));
    }
    const auto is_even = [](const std::array<Point, 3>& values) {
      return values[0] == values[1] && values[0] == values[2];
    };
    if (facing_.z < 0 || (is_even(normals_) && is_even(colours_))) even_colour_ = shade(0, 0);
  }

  /// The weights are those of the second and the third corner.
  [[nodiscard]] u64 colour_at(double second, double third) const {
    return even_colour_ ? *even_colour_ : shade(second, third);
  }

 private:
  [[nodiscard]] u64 shade(double second, double third) const {
    const auto mixed = [&](const std::array<Point, 3>& v) {
      return v[0] + (v[1] - v[0]) * second + (v[2] - v[0]) * third;
    };
    if (facing_.z < 0) return lit(as_shares(back_colour), -facing_);
    const Point stored = unit_or_zero(mixed(normals_));
    return lit(mixed(colours_), stored == Point{} ? facing_ : stored);
  }

  static u64 lit(const Point& colour, const Point& normal) {
    constexpr Point towards_light{-0.3, 0.5, 0.81};
    constexpr double ambient = 0.4;
    return packed_colour(colour * (ambient + (1 - ambient) * std::max(0.0, dot(towards_light, normal))));
  }

  Point facing_;
  std::array<Point, 3> normals_{};
  std::array<Point, 3> colours_{};
  std::optional<u64> even_colour_;
};

class Raster {
 public:
  Raster(const SurfaceLook& look, const Camera& camera)
      : look_(look),
        positions_(look.mesh().positions.view()),
        camera_(camera),
        surfaces_(look.mesh().faces.size() != 0),
        surface_(side * side, 0) {
    for (Array<u32>& layer : marks_) layer.assign(side * side, 0);
  }

  void triangle(u64 face) {
    const std::span<const u32> corners = look_.mesh().faces.view()[face];
    const std::array turned{turn(camera_, positions_[corners[0]]), turn(camera_, positions_[corners[1]]),
                            turn(camera_, positions_[corners[2]])};
    const Point a = on_screen(turned[0]), b = on_screen(turned[1]), c = on_screen(turned[2]);
    const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (area == 0 || !is_finite(area)) return;
    std::optional<TriangleShader> shader;  // Most triangles of a large mesh cover no sample.
    for (int y = first_sample(std::min({a.y, b.y, c.y})); y < first_sample(std::max({a.y, b.y, c.y})); ++y) {
      double from = side, to = 0;
      for (auto [p, q] : {std::pair{&a, &b}, {&b, &c}, {&c, &a}}) {
        if (q->y < p->y) std::swap(p, q);  // Both faces of an edge then cut it at the same place.
        if (!(p->y <= y && y < q->y)) continue;
        const double x = p->x + (q->x - p->x) * (y - p->y) / (q->y - p->y);
        from = std::min(from, x);
        to = std::max(to, x);
      }
      for (int x = first_sample(from); x < first_sample(to); ++x) {
        const double second = ((x - a.x) * (c.y - a.y) - (y - a.y) * (c.x - a.x)) / area;
        const double third = ((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) / area;
        if (!shader) shader.emplace(look_, face, camera_, turned);
        const u32 z = depth(a.z + (b.z - a.z) * second + (c.z - a.z) * third);
        paint(y * side + x, z, [&] { return shader->colour_at(second, third); });
      }
    }
  }

  [[nodiscard]] Point seen(const Point& position) const { return on_screen(turn(camera_, position)); }
  [[nodiscard]] Point seen(u32 vertex) const { return seen(positions_[vertex]); }

  /// A line or a point of the mesh itself. Without a colour, it is a grey that pales towards the eye.
  void line(u32 from, u32 to) {
    for_each_sample(seen(from), seen(to), [&](int at, u32 z) {
      const Point grey = as_shares(front_colour) * (0.15 + 0.5 * z / depth_steps);
      paint(at, z, [&] { return packed_colour(look_.colour_of_vertex(from, grey)); });
    });
  }

  /// The ends are on the screen.
  void stroke(const Point& a, const Point& b, Mark mark) {
    for_each_sample(a, b, [&](int at, u32 z) { atomic_max(marks_[static_cast<int>(mark)][at], z); });
  }

  template <class Use>
  static void for_each_sample(const Point& a, const Point& b, const Use& use) {
    const double length = std::max(std::abs(b.x - a.x), std::abs(b.y - a.y));
    if (!is_finite(a) || !is_finite(b) || length > 4 * side) return;
    for (int step = 0, steps = static_cast<int>(length) + 1; step <= steps; ++step) {
      const double t = static_cast<double>(step) / steps;
      const double x = a.x + t * (b.x - a.x), y = a.y + t * (b.y - a.y);
      const u32 z = depth(a.z + t * (b.z - a.z));
      for (int row = first_sample(y - 1.5); row < first_sample(y + 1.5); ++row) {
        for (int column = first_sample(x - 1.5); column < first_sample(x + 1.5); ++column) use(row * side + column, z);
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

  /// It asks for the colour only if nothing hides it yet.
  template <class FindColour>
  void paint(int at, u32 z, const FindColour& find_colour) {
    const std::atomic_ref word(surface_[at]);
    u64 found = word.load(std::memory_order_relaxed);
    if (z < found >> colour_bits) return;
    const u64 offered = u64{z} << colour_bits | find_colour();
    while (found < offered && !word.compare_exchange_weak(found, offered, std::memory_order_relaxed)) {
    }
  }

  /// Where the depth jumps, so that parallel faces do not run into each other.
  [[nodiscard]] bool is_outline(int at) const {
    const auto jumps = [&](int step) {
      const auto z = [&](int k) {
        return static_cast<int>(surface_[std::clamp(at + k * step, 0, side * side - 1)] >> colour_bits);
      };
      return z(0) != 0 && 2 * z(0) - z(-1) - z(1) > static_cast<int>(depth_slack);
    };
    return surfaces_ && (jumps(1) || jumps(side));
  }

  [[nodiscard]] bool is_hidden(u32 z, int at) const { return z + depth_slack < surface_[at] >> colour_bits; }

  [[nodiscard]] Colour sample(int at) const {
    const u64 word = surface_[at];
    Colour colour{255, 255, 255};
    for (int c = 0; c < 3 && word != 0; ++c) colour[c] = static_cast<u8>(word >> (16 - 8 * c));
    if (is_outline(at)) colour = {60, 60, 60};
    for (const bool hidden : {true, false}) {
      for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
        if (marks_[mark][at] != 0 && hidden == is_hidden(marks_[mark][at], at))
          colour = hidden ? paler(mark_colours[mark], colour) : mark_colours[mark];
      }
    }
    return colour;
  }

  const SurfaceLook& look_;
  Positions positions_;
  const Camera& camera_;
  bool surfaces_;
  Array<u64> surface_;                                 ///< A depth, above a colour.
  std::array<Array<u32>, mark_colours.size()> marks_;  ///< Depths.
};

/// A chain of edges that is too small to see gets a ring, unless there are so many that rings would hide the mesh.
void mark_edges(Raster& raster, const Positions& positions, const Adjacency& adjacency, const std::vector<u32>& edges,
                Mark mark) {
  constexpr double least_visible_size = 16;
  constexpr std::size_t most_rings = 200;
  parallel_for(edges.size(), [&](u64 k) {
    raster.stroke(raster.seen(positions[adjacency.from(edges[k])]), raster.seen(positions[adjacency.to(edges[k])]),
                  mark);
  });
  const Chains chains(adjacency, edges);
  std::vector<AlignedBox> boxes(chains.count);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    boxes[chains.chain_of_edge[k]].add(raster.seen(positions[adjacency.from(edges[k])]));
    boxes[chains.chain_of_edge[k]].add(raster.seen(positions[adjacency.to(edges[k])]));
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
  const Positions positions(mesh.positions.view());
  mark_edges(raster, positions, adjacency, survey.open_edges, Mark::open_edge);
  mark_edges(raster, positions, adjacency, survey.non_manifold_edges, Mark::non_manifold_edge);
  mark_edges(raster, positions, adjacency, survey.flipped_edges, Mark::flipped_edge);
  for (const u32 vertex : survey.non_manifold_vertices)
    raster.ring(raster.seen(positions[vertex]), Mark::non_manifold_vertex);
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

MarkCounts draw_view(const Mesh& mesh, const Mesh& marked, const Camera& camera, Canvas& canvas, int left, int top) {
  const SurfaceLook look(mesh);
  Raster raster(look, camera);
  parallel_for(look.mesh().faces.size(), [&](u64 f) { raster.triangle(f); });
  const FaceView lines = mesh.lines.view();
  parallel_for(lines.size(), [&](u64 l) {
    for (u64 k = 1; k < lines[l].size(); ++k) raster.line(lines[l][k - 1], lines[l][k]);
  });
  const bool cloud = mesh.faces.size() + lines.size() == 0;
  parallel_for(cloud ? mesh.vertex_count() : mesh.points.indices.size(), [&](u64 p) {
    const u32 vertex = cloud ? static_cast<u32>(p) : mesh.points.indices[p];
    raster.line(vertex, vertex);
  });

  const MarkCounts counts = mark_defects(raster, marked);
  for (int p = 0; p < view_size * view_size; ++p)
    canvas.fill(left + p % view_size, top + p / view_size, 1, 1, raster.pixel(p % view_size, p / view_size));
  return counts;
}

}  // namespace meshweld::io
