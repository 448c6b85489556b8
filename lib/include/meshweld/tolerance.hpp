#pragma once

#include <string>
#include <string_view>

#include "meshweld/error.hpp"
#include "meshweld/execution.hpp"
#include "meshweld/face_view.hpp"
#include "meshweld/view.hpp"

namespace meshweld {

/// How far apart vertices may be: a distance, a percentage of the bounding-box diagonal, or what closes the cracks.
class MESHWELD_API Tolerance {
 public:
  enum class Kind { distance, percent, automatic };

  constexpr Tolerance(double distance = 0) : value_(distance) {}  // NOLINT(google-explicit-constructor)
  static constexpr Tolerance percent(double percentage) { return {Kind::percent, percentage}; }
  static constexpr Tolerance automatic() { return {Kind::automatic, 0}; }

  /// From text such as "1e-4", "0.01%" or "auto". Throws `invalid_argument` for any other, or a negative number.
  static Tolerance parse(std::string_view text);

  /// Text that `parse` turns back into this tolerance.
  [[nodiscard]] std::string text() const;

  /// The distance that it stands for on a mesh. Only `automatic` looks at the faces.
  [[nodiscard]] double distance_for(const View& positions, const FaceView& faces = {},
                                    const Execution& execution = {}) const;

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr double value() const { return value_; }  ///< The distance or the percentage.

  /// Whether it merges only equal positions, whatever the mesh.
  [[nodiscard]] constexpr bool is_exact() const { return kind_ != Kind::automatic && value_ == 0; }
  constexpr bool operator==(const Tolerance&) const = default;

 private:
  constexpr Tolerance(Kind kind, double value) : kind_(kind), value_(value) {}

  Kind kind_ = Kind::distance;
  double value_ = 0;
};

/// The smallest round tolerance that closes the cracks between open edges without eating real edges or holes.
/// 0 for a mesh without cracks.
MESHWELD_API double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution = {});

}  // namespace meshweld
