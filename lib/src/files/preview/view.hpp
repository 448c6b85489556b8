// One shaded view of a mesh, with its defects marked.
#pragma once

#include "base/vec3.hpp"
#include "files/preview/canvas.hpp"
#include "meshweld/preview.hpp"

namespace meshweld::io {

inline constexpr int view_size = 480;

/// Later ones are drawn over earlier ones.
enum class Mark { open_edge, non_manifold_edge, flipped_edge, t_junction, non_manifold_vertex };
inline constexpr std::array<Colour, 5> mark_colours{
    {{225, 20, 20}, {0, 90, 255}, {0, 150, 60}, {240, 130, 0}, {170, 0, 200}}};
using MarkCounts = std::array<std::uint64_t, mark_colours.size()>;

inline constexpr Colour front_colour{205, 210, 215};
inline constexpr Colour back_colour{215, 190, 120};

/// How a hidden edge shows through what covers it.
inline Colour paler(Colour edge, Colour cover) {
  for (int c = 0; c < 3; ++c) cover[c] = static_cast<std::uint8_t>((edge[c] + 3 * cover[c]) / 4);
  return cover;
}

/// A parallel projection.
struct Camera {
  std::array<double, 3> centre{};
  double scale = 1;  ///< Takes the mesh into a ball of radius 1.
  Vec3<double> right{};
  Vec3<double> up{};
  Vec3<double> towards_eye{};
  std::array<double, 2> shift{};  ///< With `zoom`, fits the projection to the view.
  double zoom = 1;
};

/// Throws `invalid_argument` for one that is no direction.
void check_view_direction(const ViewDirection& view);
Camera camera_for(const Mesh& mesh, const ViewDirection& view);

MarkCounts draw_view(const Mesh& mesh, const Mesh& marked, const Camera& camera, Canvas& canvas, int left, int top);

}  // namespace meshweld::io
