// One shaded view of a mesh, with its open and non-manifold edges.
#pragma once

#include "files/preview/canvas.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io {

inline constexpr int view_size = 480;
inline constexpr Colour open_colour{225, 20, 20};
inline constexpr Colour non_manifold_colour{0, 90, 255};
inline constexpr Colour front_colour{205, 210, 215};
inline constexpr Colour back_colour{215, 190, 120};

/// How a hidden edge shows through what covers it.
inline Colour paler(Colour edge, Colour cover) {
  for (int c = 0; c < 3; ++c) cover[c] = static_cast<std::uint8_t>((edge[c] + 3 * cover[c]) / 4);
  return cover;
}

/// A parallel projection from above and to the side.
struct Camera {
  std::array<double, 3> centre;
  double scale;  ///< Takes the mesh into a ball of radius 1.
  bool z_is_up;
  std::array<double, 2> shift;  ///< With `zoom`, fits the projection to the view.
  double zoom;
};

Camera camera_for(const Mesh& mesh);

/// Returns the counts of open and non-manifold edges.
Topology draw_view(const Mesh& mesh, const Camera& camera, Canvas& canvas, int left, int top);

}  // namespace meshweld::io
