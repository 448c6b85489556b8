#include "preview/paint.hpp"

#include <array>
#include <optional>

#include "mesh/attributes.hpp"
#include "mesh/colour_space.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/triangulate.hpp"
#include "preview/colours.hpp"
#include "preview/screen.hpp"

namespace meshweld::io {
namespace {

// ---- Scan conversion ----
//
// Scan conversion: which samples a triangle covers, and at what depth.

class ScreenTriangle {
 public:
  /// Barycentric: those of the second and the third corner.
  struct Weights {
    double second;
    double third;
  };

  ScreenTriangle(const Point3& a, const Point3& b, const Point3& c)
      : a_(a), to_b_(b - a), to_c_(c - a), area_(to_b_.x * to_c_.y - to_b_.y * to_c_.x), top_(a), middle_(b), low_(c) {
    if (middle_.y < top_.y) std::swap(top_, middle_);
    if (low_.y < middle_.y) std::swap(middle_, low_);
    if (middle_.y < top_.y) std::swap(top_, middle_);
  }

  [[nodiscard]] Interval rows() const {
    return area_ == 0 || !is_finite(area_) ? Interval{} : samples_between(top_.y, low_.y);
  }

  [[nodiscard]] Interval columns_in(int row) const {
    const double one = crossing(top_, low_, row);
    const double other = row < middle_.y ? crossing(top_, middle_, row) : crossing(middle_, low_, row);
    return samples_between(std::min({double{screen_size}, one, other}), std::max({0.0, one, other}));
  }

  [[nodiscard]] Weights weights_at(int column, int row) const {
    const double x = column - a_.x;
    const double y = row - a_.y;
    return {(x * to_c_.y - y * to_c_.x) / area_, (to_b_.x * y - to_b_.y * x) / area_};
  }

  [[nodiscard]] u32 depth_at(const Weights& weights) const {
    return depth_of(a_.z + to_b_.z * weights.second + to_c_.z * weights.third);
  }

 private:
  /// From the upper end, so that both faces of an edge cut it at the same place.
  static double crossing(const Point3& upper, const Point3& lower, int row) {
    return upper.x + (lower.x - upper.x) * (row - upper.y) / (lower.y - upper.y);
  }

  Point3 a_;
  Point3 to_b_;
  Point3 to_c_;
  double area_;  ///< Signed, and doubled.
  Point3 top_;
  Point3 middle_;
  Point3 low_;
};

// ---- What a surface looks like ----

/// A mesh as triangles, with the normals and the sRGB colours that it stores. It may point at the mesh.
class SurfaceLook {
 public:
  explicit SurfaceLook(const Mesh& mesh);
  SurfaceLook(const SurfaceLook&) = delete;
  SurfaceLook& operator=(const SurfaceLook&) = delete;

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  /// Zero where there is none.
  [[nodiscard]] Vec3<double> normal_at(u64 corner) const { return normals_.at(corner); }
  /// These are from 0 to 1, and `plain` where there is none.
  [[nodiscard]] Vec3<double> colour_at(u64 corner, const Vec3<double>& plain) const;
  [[nodiscard]] Vec3<double> colour_of_vertex(u64 vertex, const Vec3<double>& plain) const;

 private:
  std::optional<Mesh> converted_;
  const Mesh& mesh_;
  CornerValues normals_;
  CornerValues colours_;
  const Column* face_colours_;
  const Column* vertex_colours_;
};

/// Puts colours on a scale from 0 to 1, and drops a column that is called so but holds none.
void keep_unit_colours(std::vector<Column>& columns) {
  std::optional<Column> colours = take_colours(columns);
  std::erase_if(columns, [](const Column& column) { return usage_of(column) == Usage::color; });
  if (colours) columns.push_back(std::move(*colours));
}

/// Nothing if the mesh will do as it is.
std::optional<Mesh> converted_for_drawing(const Mesh& mesh) {
  const bool has_polygons = !mesh.faces.offsets.empty() || mesh.faces.arity != 3;
  const bool has_values =
      !mesh.attributes.empty() || !mesh.faces.attributes.empty() || !mesh.faces.corner_attributes.empty();
  if (!has_polygons && !has_values) return std::nullopt;
  Mesh copy = mesh;
  make_portable(copy);
  convert_colours(copy, ColourSpace::srgb);
  cut_polygons(copy);
  keep_unit_colours(copy.attributes);
  keep_unit_colours(copy.faces.attributes);
  if (CornerColumn* colours = find_column(copy.faces.corner_attributes, Usage::color))
    colours->values = unit_colours(colours->values);
  return copy;
}

SurfaceLook::SurfaceLook(const Mesh& mesh)
    : converted_(converted_for_drawing(mesh)),
      mesh_(converted_ ? *converted_ : mesh),
      normals_(mesh_, Usage::normal),
      colours_(mesh_, Usage::color),
      face_colours_(find_column(mesh_.faces.attributes, Usage::color)),
      vertex_colours_(find_column(mesh_.attributes, Usage::color)) {}

Vec3<double> SurfaceLook::colour_at(u64 corner, const Vec3<double>& plain) const {
  return colours_.at(corner, face_colours_ != nullptr ? vector_in(*face_colours_, corner / 3) : plain);
}

Vec3<double> SurfaceLook::colour_of_vertex(u64 vertex, const Vec3<double>& plain) const {
  return vertex_colours_ != nullptr ? vector_in(*vertex_colours_, vertex) : plain;
}

// ---- Shading ----

inline Point3 as_shares(const Colour& colour) {
  return vec3_cast<double>(Vec3<u8>{colour[0], colour[1], colour[2]}) / 255;
}

inline PackedColour packed_colour(const Point3& shares) {
  const auto byte = [](double share) { return static_cast<u32>(std::round(255 * std::fmin(std::fmax(share, 0), 1))); };
  return byte(shares.x) << 16 | byte(shares.y) << 8 | byte(shares.z);
}

/// Lights one triangle by its stored normals and colours, where it has them. Its back is plain.
class TriangleShader {
 public:
  TriangleShader(const SurfaceLook& look, u64 face, const Camera& camera, const std::array<Point3, 3>& turned)
      : facing_(unit_or_zero(winding_normal(turned[0], turned[1], turned[2]))) {
    for (u64 k = 0; k < 3; ++k) {
      normals_[k] = camera.turn_direction(unit_or_zero(look.normal_at(3 * face + k)));
      colours_[k] = look.colour_at(3 * face + k, as_shares(front_colour));
    }
    const auto is_even = [](const std::array<Point3, 3>& values) {
      return values[0] == values[1] && values[0] == values[2];
    };
    if (facing_.z < 0 || (is_even(normals_) && is_even(colours_))) even_colour_ = shade(0, 0);
  }

  /// The weights are those of the second and the third corner.
  [[nodiscard]] PackedColour colour_at(double second, double third) const {
    return even_colour_ ? *even_colour_ : shade(second, third);
  }

 private:
  [[nodiscard]] PackedColour shade(double second, double third) const {
    const auto mixed = [&](const std::array<Point3, 3>& v) {
      return v[0] + (v[1] - v[0]) * second + (v[2] - v[0]) * third;
    };
    if (facing_.z < 0) return lit(as_shares(back_colour), -facing_);
    const Point3 stored = unit_or_zero(mixed(normals_));
    return lit(mixed(colours_), stored == Point3{} ? facing_ : stored);
  }

  static PackedColour lit(const Point3& colour, const Point3& normal) {
    constexpr Point3 towards_light{-0.3, 0.5, 0.81};
    constexpr double ambient = 0.4;
    return packed_colour(colour * (ambient + (1 - ambient) * std::max(0.0, dot(towards_light, normal))));
  }

  Point3 facing_;
  std::array<Point3, 3> normals_{};
  std::array<Point3, 3> colours_{};
  std::optional<PackedColour> even_colour_;
};

// ---- Painting ----

void paint_triangle(const SurfaceLook& look, const Camera& camera, u64 face, DepthBuffer& buffer) {
  const Positions positions(look.mesh().positions.view());
  const std::span<const u32> corners = look.mesh().faces.view()[face];
  const std::array turned{camera.turn(positions[corners[0]]), camera.turn(positions[corners[1]]),
                          camera.turn(positions[corners[2]])};
  const ScreenTriangle triangle(on_screen(camera, turned[0]), on_screen(camera, turned[1]),
                                on_screen(camera, turned[2]));
  std::optional<TriangleShader> shader;  // Most triangles of a large mesh cover no sample.
  const Interval rows = triangle.rows();
  for (int row = rows.begin; row < rows.end; ++row) {
    const Interval columns = triangle.columns_in(row);
    for (int column = columns.begin; column < columns.end; ++column) {
      const ScreenTriangle::Weights weights = triangle.weights_at(column, row);
      buffer.paint(sample_at(column, row), triangle.depth_at(weights), [&] {
        if (!shader) shader.emplace(look, face, camera, turned);
        return shader->colour_at(weights.second, weights.third);
      });
    }
  }
}

/// A line or a point without a colour is a grey that pales towards the eye.
void paint_line(const SurfaceLook& look, const Camera& camera, u32 from, u32 to, DepthBuffer& buffer) {
  const Positions positions(look.mesh().positions.view());
  const Stroke stroke(seen_by(camera, positions[from]), seen_by(camera, positions[to]));
  stroke.for_each_sample([&](int sample, u32 depth) {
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
  constexpr u64 faces_in_a_task = 256;  // One may cover the whole screen.
  const auto paint_faces = [&](u64 begin, u64 end) {
    for (u64 face = begin; face < end; ++face) paint_triangle(look, camera, face, buffer);
  };
  parallel_blocks(look.mesh().faces.size(), paint_faces, faces_in_a_task);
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
