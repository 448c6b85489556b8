// DejaVu Sans, which the build puts into the library so that a picture is the same everywhere.
#pragma once

#include <cstdint>
#include <vector>

namespace meshweld::io {

struct Glyph {
  int left = 0;  ///< From the pen on the baseline,
  int top = 0;   ///< and downward.
  int width = 0;
  int height = 0;
  float advance = 0;
  std::vector<std::uint8_t> coverage{};  ///< Row by row, from 0 to 255.
};

/// `shift` is how far the pen is past a whole pixel.
Glyph draw_glyph(char letter, float line_height, float shift);

}  // namespace meshweld::io
