#pragma once

#include <string_view>

#include "meshweld/error.hpp"

// The options of `MeshWeldOptions` that decide how a welded mesh looks.
namespace meshweld {

/// Which values a merged vertex takes.
enum class Merge { first, mean };

/// What becomes of a mesh's normals.
struct Normals {
  enum class Kind { keep, compute, drop };

  Kind kind = Kind::keep;
  double angle = 0;  ///< Faces are smooth across an edge that bends by less, in degrees.
  bool on_corners =
      false;  ///< As OBJ has them, so that no vertex is split. Files and documents choose by their format.

  static constexpr Normals smooth(double degrees) { return {Kind::compute, degrees}; }
  static constexpr Normals flat() { return {Kind::compute, 0}; }
  static constexpr Normals drop() { return {Kind::drop}; }
  /// From an angle such as "30", or "flat", "drop" or "keep". Throws `invalid_argument` for other text.
  MESHWELD_API static Normals parse(std::string_view text);
  bool operator==(const Normals&) const = default;
};

enum class Axis { x, y, z };

/// A turn that takes one up axis to another. From z to y, (x, y, z) becomes (x, z, -y).
struct UpChange {
  Axis from;
  Axis to;

  /// From such as "z:y". Throws `invalid_argument` for other text.
  MESHWELD_API static UpChange parse(std::string_view text);
  bool operator==(const UpChange&) const = default;
};

}  // namespace meshweld
