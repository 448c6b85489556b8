// What each colour of a preview stands for.
#pragma once

#include "preview/canvas.hpp"

namespace meshweld::io {

/// Later ones are drawn over earlier ones.
enum class Mark { crossing_face, open_edge, non_manifold_edge, flipped_edge, t_junction, non_manifold_vertex };
inline constexpr std::array<Colour, 6> mark_colours{
    {{0, 165, 175}, {225, 20, 20}, {0, 90, 255}, {0, 150, 60}, {240, 130, 0}, {170, 0, 200}}};
using MarkCounts = std::array<std::uint64_t, mark_colours.size()>;

inline constexpr Colour front_colour{205, 210, 215};
inline constexpr Colour back_colour{215, 190, 120};

/// How a hidden edge shows through what covers it.
inline Colour paler(Colour edge, Colour cover) {
  for (int c = 0; c < 3; ++c) cover[c] = static_cast<std::uint8_t>((edge[c] + 3 * cover[c]) / 4);
  return cover;
}

}  // namespace meshweld::io
