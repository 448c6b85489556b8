#pragma once

#include <optional>

#include "mesh/face_geometry.hpp"
#include "preview/colours.hpp"
#include "preview/depth_buffer.hpp"
#include "preview/surface_look.hpp"

namespace meshweld::io {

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

  bool operator==(const TriangleShader&) const = default;

  /// Nothing if the colour varies across the triangle.
  [[nodiscard]] std::optional<PackedColour> even_colour() const { return even_colour_; }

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

}  // namespace meshweld::io
