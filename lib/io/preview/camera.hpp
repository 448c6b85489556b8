#pragma once

#include "base/point_tree.hpp"
#include "meshweld/preview.hpp"

namespace meshweld::io {

/// A parallel projection.
struct Camera {
  std::array<double, 3> centre{};
  double scale = 1;  ///< Takes the mesh into a ball of radius 1.
  Point3 right{};
  Point3 up{};
  Point3 towards_eye{};
  std::array<double, 2> shift{};  ///< With `zoom`, fits the projection to the view.
  double zoom = 1;

  [[nodiscard]] Point3 turn_direction(const Point3& direction) const {
    return {dot(direction, right), dot(direction, up), dot(direction, towards_eye)};
  }
  /// Right, up and towards the eye, each from -1 to 1.
  [[nodiscard]] Point3 turn(const Point3& position) const {
    return turn_direction((position - Point3{centre[0], centre[1], centre[2]}) * scale);
  }
};

/// Throws `invalid_argument` for one that is no direction.
void check_view_direction(const ViewDirection& view);
Camera camera_for(const Mesh& mesh, const ViewDirection& view);

}  // namespace meshweld::io
