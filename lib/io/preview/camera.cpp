#include "preview/camera.hpp"

#include "base/message.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/origin.hpp"
#include "meshweld/bounds.hpp"

namespace meshweld::io {
namespace {

void aim(Camera& camera, bool z_is_up, const ViewDirection& view) {
  const Point3 up = z_is_up ? Point3{0, 0, 1} : Point3{0, 1, 0};
  const Point3 front = z_is_up ? Point3{0, -1, 0} : Point3{0, 0, 1};
  Point3 eye = Point3{0.41, 0, 0} + up * 0.574 + front * 0.709;
  if (view) {
    const auto [x, y, z] = *view;
    eye = Point3{x, y, z} / std::max({std::abs(x), std::abs(y), std::abs(z)});
  }
  camera.towards_eye = unit_or_zero(eye);
  camera.right = unit_or_zero(cross(up, camera.towards_eye));
  if (camera.right == Point3{}) camera.right = {1, 0, 0};  // From straight above or below.
  camera.up = cross(camera.towards_eye, camera.right);
}

}  // namespace

void check_view_direction(const ViewDirection& view) {
  if (!view) return;
  const Point3 eye{(*view)[0], (*view)[1], (*view)[2]};
  if (!is_finite(eye) || eye == Point3{})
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
    const Point3 p = camera.turn(positions[v]);
    seen[v] = {static_cast<float>(p.x), static_cast<float>(p.y)};
  });
  const Bounds outline = bounds({seen.data(), seen.size(), Scalar::float32, 2});
  camera.shift = {(outline.min[0] + outline.max[0]) / 2, (outline.min[1] + outline.max[1]) / 2};
  camera.zoom = 1.9 / std::max({outline.max[0] - outline.min[0], outline.max[1] - outline.min[1], 0.01});
  return camera;
}

}  // namespace meshweld::io
